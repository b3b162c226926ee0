import atexit
import os
import secrets
import shutil
import tempfile

# Tests never touch the user's own data folder.
os.environ["BEFOREHAND_DATA"] = tempfile.mkdtemp(prefix="beforehand-tests-")
atexit.register(shutil.rmtree, os.environ["BEFOREHAND_DATA"], ignore_errors=True)
os.environ["BEFOREHAND_SECRET_KEY"] = secrets.token_urlsafe(50)

from beforehand.settings import *  # noqa: F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
