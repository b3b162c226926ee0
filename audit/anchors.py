"""Has outside authorities timestamp the latest checkpoint, where the operator has named any."""

import logging

import httpx
from django.conf import settings

from audit.models import Anchor, Checkpoint
from audit.proofs import timestamps
from audit.proofs.encoding import Malformed
from audit.proofs.notes import Note

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
LARGEST_RESPONSE = 64 * 1024
_failing: set[str] = set()


def stamp_checkpoint() -> None:
    """The worker's duty. A stamp covers every earlier event too, so after an outage only the latest is needed."""
    checkpoint = Checkpoint.objects.filter(size__gt=0).last() if settings.TIMESTAMP_AUTHORITIES else None
    if checkpoint is None:
        return
    stamped = set(checkpoint.anchors.values_list("authority", flat=True))
    for url in settings.TIMESTAMP_AUTHORITIES:
        authority = _public_name(url)
        if authority in stamped:
            continue
        try:
            response, timestamp = _ask(url, Note.parse(checkpoint.note).text)
        except (httpx.HTTPError, Malformed) as error:
            if authority not in _failing:
                logger.warning("%s gave no timestamp, and will be asked again: %s", authority, error)
            _failing.add(authority)
            continue
        _failing.discard(authority)
        anchor = Anchor(checkpoint=checkpoint, authority=authority, stamped_at=timestamp.at, response=response)
        Anchor.objects.bulk_create([anchor], ignore_conflicts=True)  # another worker may have been quicker


def _public_name(url: str) -> str:
    """A paid authority's address may hold a password or a key."""
    return httpx.URL(url).netloc.decode()


def _ask(url: str, text: str) -> tuple[bytes, timestamps.Timestamp]:
    request, response = timestamps.request_for(text), b""
    headers = {"Content-Type": "application/timestamp-query", "Accept-Encoding": "identity"}
    with httpx.stream("POST", url, content=request.as_bytes(), headers=headers, timeout=TIMEOUT_SECONDS) as answer:
        if answer.status_code != 200:
            raise Malformed(f"it answered with status {answer.status_code}")
        for chunk in answer.iter_raw():
            response += chunk
            if len(response) > LARGEST_RESPONSE:
                raise Malformed("its answer is too long to be a timestamp")
    timestamp = timestamps.Timestamp.parse(response, text=text)
    if timestamp.nonce != request.nonce:
        raise Malformed("it answered another request")
    return response, timestamp
