"""Apps, middleware and the database."""

from typing import Any

import environ
from django.core.exceptions import ImproperlyConfigured

from beforehand.runtime.folders import DATABASE_FILE
from beforehand.settings.environment import DATA_DIR, count_setting, setting, variable
from registry import limits

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django.forms",
    "allauth",
    "allauth.account",
    "allauth.mfa",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.orcid",
    "rest_framework",
    "drf_spectacular",
    "accounts",
    "audit",
    "registry",
    "reports",
    "beforehand",
]
_FOR_EVERY_REQUEST = [
    "beforehand.middleware.check_connection",
    "beforehand.middleware.readiness",
    "beforehand.middleware.request_log",
    "django.middleware.security.SecurityMiddleware",
    "beforehand.middleware.admission",
    "beforehand.middleware.size_limit",
    "beforehand.middleware.refuse_when_locked",
]
_FOR_PAGES_ONLY = [
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "beforehand.pages.middleware.PageMiddleware",
    "beforehand.middleware.size_limit",
]
MIDDLEWARE = [*_FOR_EVERY_REQUEST, "beforehand.api.middleware.skip_page_middleware", *_FOR_PAGES_ONLY]
ROOT_URLCONF = "beforehand.urls"
WSGI_APPLICATION = "beforehand.wsgi.application"


def _database() -> dict[str, Any]:
    url = variable("DATABASE_URL")
    if not url:
        return {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": DATA_DIR / DATABASE_FILE,
            "OPTIONS": {
                # A transaction that began by reading could not wait for the write lock: it would fail at once.
                "transaction_mode": "IMMEDIATE",
                "timeout": count_setting("SQLITE_TIMEOUT_SECONDS", 30),
                "init_command": (
                    "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA wal_autocheckpoint=4000;"
                    "PRAGMA secure_delete=ON;"  # erased personal data is overwritten, and not merely unlinked
                ),
            },
        }
    if not url.startswith(("postgres://", "postgresql://")):
        raise ImproperlyConfigured(
            "DATABASE_URL must begin with postgres://. Leave it unset to use SQLite in the data folder."
        )
    database = environ.Env.db_url_config(url)
    database["PASSWORD"] = setting("DATABASE_PASSWORD", database["PASSWORD"])
    # Planning these queries takes PostgreSQL longer than running them, so those that recur are prepared.
    options = {"connect_timeout": 5, "server_side_binding": True, "prepare_threshold": 5}
    return {**database, "OPTIONS": options | database.get("OPTIONS", {})}


DATABASES = {"default": {**_database(), "CONN_MAX_AGE": None}}
# The counts of failed sign-ins live here, so every node must share it and a flood of entries must not push them out.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.db.DatabaseCache",
        "LOCATION": "beforehand_cache",
        "OPTIONS": {"MAX_ENTRIES": 100_000},
    }
}
AUTH_USER_MODEL = "accounts.User"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

STATIC_URL = "/static/"
# Files are served from where they are installed, so nobody has to run collectstatic.
WHITENOISE_USE_FINDERS = True

DATA_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES
# An upload is never spooled to a shared temporary folder.
FILE_UPLOAD_MAX_MEMORY_SIZE = limits.REQUEST_BYTES
# The form that reviews an uploaded table has a few fields for each row.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 5 * limits.BATCH_ROWS

LANGUAGE_CODE = "en-gb"
TIME_ZONE = "UTC"
USE_I18N = False
