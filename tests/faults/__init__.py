"""CI runs a short form. The full one prints its figures: BEFOREHAND_TEST_FAULTS=full scripts/test tests/faults -s"""

import os

IS_FULL = os.environ.get("BEFOREHAND_TEST_FAULTS") == "full"
