from allauth.account.models import EmailAddress
from django.conf import settings

from accounts.models import User


def has_trusted_email(user: User) -> bool:
    """Whether the address may be taken as the user's own. A site on loopback takes their word."""
    if not settings.IS_PUBLIC_SITE:
        return True
    return bool(EmailAddress.objects.filter(user=user, email=user.email, verified=True).exists())
