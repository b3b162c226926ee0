"""Mail goes to the server in BEFOREHAND_MAIL_URL or, with none, to files in the data folder."""

from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured

from beforehand.settings.environment import DATA_DIR, IS_PUBLIC_SITE, SITE_URL, env, setting

DEFAULT_FROM_EMAIL = setting(
    "MAIL_FROM", f"Beforehand <beforehand@{urlsplit(SITE_URL).hostname if IS_PUBLIC_SITE else 'localhost'}>"
)
EMAIL_TIMEOUT = 20

if setting("MAIL_URL"):
    if not setting("MAIL_URL").startswith(("smtp://", "smtp+tls://", "smtp+ssl://")):
        raise ImproperlyConfigured(
            "BEFOREHAND_MAIL_URL must begin with smtp://, smtp+tls:// or smtp+ssl://, "
            "as in smtp+tls://USER:PASSWORD@mail.example.org:587."
        )
    globals().update(env.email_url_config(setting("MAIL_URL")))
else:
    EMAIL_BACKEND = "accounts.mail.FolderBackend"
    EMAIL_FILE_PATH = DATA_DIR / "mail"
