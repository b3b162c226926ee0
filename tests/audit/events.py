"""Events for tests of the log that need no trial."""

from audit import log


def write(record="T1", **parts):
    earlier = log.read_events(record)
    parts = {"plan": {"prior": "0.3"}, "signer": {"name": "Demo researcher"}} | parts
    return log.append(
        record=record,
        number=len(earlier),
        prev=earlier[-1].leaf_hash if earlier else None,
        kind="sealed",
        parts=log.salt_parts(parts.items(), {"signer": "user:1"}),
    )
