"""Closing an account. A person's parts are deleted from the log, and every proof still holds."""

from django.db import transaction
from django.utils import timezone

from accounts.closing import forget
from accounts.models import User
from audit import log
from registry import documents, permissions
from registry.actions.members import current_members
from registry.actions.steps import note, record_event
from registry.models import Invitation, Member, Trial
from registry.permissions import Viewer


def erase_subject(trial: Trial, subject: str) -> None:
    if erased := log.erase(trial.public_id, subject):
        record_event(trial, "erased", by=None, notice={"parts": [list(part) for part in erased]})


@transaction.atomic
def close_account(*, by: Viewer) -> None:
    """Sealed records stay, without the name. Drafts that nobody else could edit are deleted."""
    user = permissions.check_has_full_scope(by)
    subject = documents.subject_of(user)
    joined = Trial.objects.filter(member__user=user).values_list("public_id", flat=True)
    # Every lock is taken, in one order, before the first append takes the log's.
    trials = [permissions.find_trial(id_, lock=True) for id_ in sorted({*joined, *log.records_naming(subject)})]
    for trial in trials:
        erase_subject(trial, subject)
        _leave(trial, user)
    Invitation.objects.filter(email=user.email).delete()
    forget(user)


def _leave(trial: Trial, user: User) -> None:
    members = current_members(trial)
    members.filter(user=user).update(ended_at=timezone.now())
    if members.filter(role="owner").exists():
        return
    if heir := members.filter(role="editor").first():
        Member.objects.create(trial=trial, user=heir.user, role="owner", joined=heir.joined)
        note(trial, None, "member_added", user=heir.user_id, role="owner")
    elif trial.status == "draft":
        trial.delete()
