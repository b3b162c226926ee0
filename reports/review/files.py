"""The files that a reviewer takes away. Pages and the API serve them."""

from audit.evidence import read_evidence
from registry.permissions import Access
from registry.queries.sizes import is_large
from registry.records.record import Record
from registry.sealing.bundles import make_bundle
from reports.exports.files import CSV, ZIP, File, StreamedFile
from reports.review.trail import trail, trail_csv


def trail_file(access: Access, record: Record) -> File:
    name = "trail.csv" if access.nameless else f"{access.trial.public_id}-trail.csv"
    evidence = read_evidence(access.trial.public_id)
    # An event at a time, so that a large record's results are never all worded at once.
    entries = (entry for event in record.events for entry in trail(record, evidence, [event]))
    return File(name, CSV, trail_csv(entries))


def bundle_file(access: Access) -> File | StreamedFile:
    """Raises `audit.evidence.NotSignedYet`."""
    name, chunks = f"{access.trial.public_id}-bundle.zip", make_bundle(access)
    return StreamedFile(name, ZIP, chunks) if is_large(access.trial) else File(name, ZIP, b"".join(chunks))
