from allauth.account.models import EmailAddress
from allauth.mfa.models import Authenticator
from allauth.socialaccount.models import SocialAccount

from accounts.models import ApiToken, Letter, StoredAnswer, User


def forget(user: User) -> None:
    """Leaves only the account's number, which sealed rows refer to. Its sessions end, as the password is gone."""
    Letter.objects.filter(to=user.email).delete()
    for model in (EmailAddress, SocialAccount, Authenticator, ApiToken, StoredAnswer):
        model.objects.filter(user=user).delete()
    user.email = f"closed-{user.pk}@accounts.invalid"
    user.name = user.affiliation = user.orcid = ""
    user.is_active = user.is_staff = False
    user.last_login = None
    user.set_unusable_password()
    user.save()
