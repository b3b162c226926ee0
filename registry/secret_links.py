"""Links that are their own password: for reviewers, invited members and experts. Only a digest is stored."""

import secrets
from hashlib import sha256

from django.conf import settings


def digest(token: str) -> str:
    return sha256(token.encode(errors="replace")).hexdigest()


def new_token() -> str:
    return secrets.token_urlsafe(24)


def address(section: str, token: str) -> str:
    return f"{settings.SITE_URL}/{section}/{token}/"
