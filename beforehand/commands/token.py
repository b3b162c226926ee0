"""Print a new API token for an account, alone, on standard output."""

import argparse

from allauth.account.models import EmailAddress
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction

from accounts.models import User
from accounts.tokens import issue_token
from beforehand.commands import CommandFailed


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("email")
    parser.add_argument("--create", action="store_true", help="make the account if there is none")


@transaction.atomic
def run(args: argparse.Namespace) -> int:
    email = args.email.strip().lower()
    user = User.objects.filter(email=email, is_active=True).first()
    if user is None and not args.create:
        raise CommandFailed(f"No account has the address {email}. Add --create to make one.")
    user = user or create_account(email)
    secret = issue_token(user, name="Command line")
    transaction.on_commit(lambda: print(secret))
    return 0


def create_account(email: str, password: str | None = None, **fields: str) -> User:
    """An account whose address the operator vouches for."""
    try:
        validate_email(email)
    except ValidationError:
        raise CommandFailed(f"{email!r} is not an e-mail address.") from None
    user = User.objects.create_user(email, password, **fields)
    EmailAddress.objects.create(user=user, email=user.email, verified=True, primary=True)
    return user
