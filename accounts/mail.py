"""Mail is queued inside the caller's transaction and sent by the worker, so a dead mail server delays nothing else."""

from accounts.models import Letter


def queue(*, to: str, subject: str, body: str) -> None:
    # A trial's title may hold line breaks, which a header must not.
    Letter.objects.create(to=to, subject=" ".join(subject.split()), body=body)
