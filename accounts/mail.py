"""Mail is queued inside the caller's transaction and sent by the worker, so a dead mail server delays nothing else."""

import logging
import re
import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.mail.backends.base import BaseEmailBackend
from django.utils import timezone

from accounts.models import Letter

logger = logging.getLogger(__name__)

FIRST_RETRY = timedelta(minutes=1)
LONGEST_RETRY = timedelta(hours=4)
# About a week of trying.
MOST_ATTEMPTS = 50


def queue(*, to: str, subject: str, body: str) -> None:
    # A trial's title may hold line breaks, which a header must not.
    Letter.objects.create(to=to, subject=" ".join(subject.split()), body=body)


def send_due() -> bool:
    """Send the letter that has waited longest. One that is sent just before a crash is sent again, never lost."""
    letter = Letter.objects.filter(due_at__lte=timezone.now()).order_by("due_at", "pk").first()
    if letter is None:
        return False
    if _claim(letter):
        _send(letter)
    return True


def _claim(letter: Letter) -> bool:
    """Book the next attempt before making this one, which keeps other workers off the letter meanwhile."""
    wait = FIRST_RETRY * min(2**letter.attempts, LONGEST_RETRY / FIRST_RETRY)
    unclaimed = Letter.objects.filter(pk=letter.pk, attempts=letter.attempts)
    letter.attempts += 1
    return bool(unclaimed.update(attempts=letter.attempts, due_at=timezone.now() + wait))


def _send(letter: Letter) -> None:
    try:
        EmailMessage(letter.subject, letter.body, to=[letter.to]).send()
    except (OSError, ValueError) as error:
        # The server's own words often quote the address, which does not belong in a log.
        reason = re.sub(re.escape(letter.to), "<recipient>", str(error), flags=re.IGNORECASE)
        if letter.attempts < MOST_ATTEMPTS:
            logger.warning("Letter %d was not sent, and will be tried again: %s", letter.pk, reason)
            return
        logger.error("Letter %d is dropped after %d attempts: %s", letter.pk, letter.attempts, reason)
    letter.delete()


class FolderBackend(BaseEmailBackend):
    """For a site with no mail server. Plain text, since the encoding of real mail would break long links."""

    def send_messages(self, email_messages: Sequence[EmailMessage]) -> int:
        settings.EMAIL_FILE_PATH.mkdir(mode=0o700, exist_ok=True)
        for message in email_messages:
            path = settings.EMAIL_FILE_PATH / f"{timezone.now():%Y%m%d-%H%M%S}-{secrets.token_hex(3)}.txt"
            path.write_text(f"To: {', '.join(message.to)}\nSubject: {message.subject}\n\n{message.body}\n", "utf-8")
            logger.warning("No mail server is set, so a message was saved as %s", path)
        return len(email_messages)
