"""The real settings, on a throwaway data folder. DATABASE_URL selects PostgreSQL, as it does for a site."""

import atexit
import os
import shutil
import tempfile

for _name in [name for name in os.environ if name.startswith("BEFOREHAND_") and "_TEST_" not in name]:
    del os.environ[_name]
os.environ["BEFOREHAND_DATA"] = tempfile.mkdtemp(prefix="beforehand-tests-")
atexit.register(shutil.rmtree, os.environ["BEFOREHAND_DATA"], ignore_errors=True)
# Not an address at all, so a test that forgets its stand-in cannot reach any host. Child processes inherit it.
os.environ["BEFOREHAND_CTGOV_URL"] = "none://"
os.environ["BEFOREHAND_RATE_LIMITS"] = "off"

from beforehand.settings import *  # noqa: E402, F403
from beforehand.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in production: threads cannot share an in-memory database without tripping over its table locks.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += "PRAGMA synchronous=OFF;"
# The live server opens a thread for each request, whose connection would otherwise outlive it.
DATABASES["default"]["CONN_MAX_AGE"] = 0

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
