from accounts.models import Letter, User


def forget(user: User) -> None:
    """Deletes the account, and with it its addresses, sign-in methods, tokens, stored answers and unsent mail."""
    Letter.objects.filter(to=user.email).delete()
    user.delete()
