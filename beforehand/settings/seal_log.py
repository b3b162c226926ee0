"""The tamper-evident log."""

from beforehand.settings.environment import DATA_DIR, setting

# The signing keys and the last checkpoint signed. Every worker must see the same folder; web nodes need none of it.
SIGNER_DIR = DATA_DIR / "log"
# RFC 3161 addresses, separated by commas or spaces. None is contacted unless the operator names it.
TIMESTAMP_AUTHORITIES = setting("TIMESTAMP_AUTHORITIES").replace(",", " ").split()
# How long a request for a bundle waits for the worker to sign the record's latest event.
CHECKPOINT_WAIT_SECONDS = 3.0
