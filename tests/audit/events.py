"""Events for tests of the log that need no trial."""

from django.utils import timezone

from audit import log


def write(record="T1", **parts):
    earlier = log.read_events(record)
    event = log.prepare(
        record=record,
        number=len(earlier),
        prev=earlier[-1].leaf_hash if earlier else None,
        kind="sealed",
        at=timezone.now(),
        parts={"plan": {"prior": "0.3"}, "signer": {"name": "Demo researcher"}} | parts,
        subjects={"signer": "user:1"},
    )
    log.append(event)
    return event
