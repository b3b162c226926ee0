"""Signs checkpoints, after commit, and never two that contradict each other."""

import logging
from dataclasses import replace
from datetime import timedelta
from functools import lru_cache

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from audit import clock, keys, log, nodes
from audit.evidence import current_vkey
from audit.keys import CannotSign, HeldKey
from audit.models import Bookmark, Checkpoint, Key
from audit.proofs import notes, tree
from audit.proofs.checkpoints import TreeHead, find_note
from audit.proofs.encoding import Malformed, to_timestamp
from audit.proofs.manifest import format_endorsement
from audit.proofs.notes import Note, SigningKey, VerifierKey

logger = logging.getLogger(__name__)

# The record to which `key` events belong. No trial's id is this short.
KEYS_RECORD = "log"
_NEW_ORIGIN = (
    "run `beforehand rotate-key --new-origin --reason TEXT`, which carries on under a new name and key."
    " Bundles already issued still verify with the old key."
)


def sign_checkpoint() -> None:
    """The worker's duty. It never reports more to do, so that under load one checkpoint covers many events."""
    try:
        with keys.locked():
            _sign(keys.read_keys() or _first_key())
    except CannotSign as refusal:
        _report_once(str(refusal))


def fault() -> str | None:
    """Why the signer refuses to sign, if it does."""
    try:
        with keys.locked():
            held = keys.read_keys()
            if held or Key.objects.exists():
                _next_head(held)
    except CannotSign as refusal:
        return str(refusal)
    return None


def rotate_key(*, reason: str, overlap: timedelta) -> str:
    """Add a key, and return its vkey. Earlier keys sign beside it for no longer than the overlap."""
    _check_clock()
    with keys.locked():
        held = keys.read_keys() or _first_key()
        _sign(held)
        until = timezone.now() + overlap
        held.append(keys.generate(held[-1].origin, follows=held[-1].vkey, reason=reason, previous_signs_until=until))
        keys.write_keys(held)
        _sign(held)
    return held[-1].vkey


def begin_new_origin(*, reason: str) -> str:
    """Carry the database's tree on under a new name and key, leaving the old name's history as it was signed."""
    _check_clock()
    with keys.locked():
        key = keys.generate(
            keys.new_origin(), follows=current_vkey(), reason=reason, previous_signs_until=timezone.now()
        )
        keys.write_last_signed(TreeHead(key.origin, 0, tree.EMPTY_ROOT))
        held = [*keys.read_keys(), key]
        keys.write_keys(held)
        _sign(held)
    return key.vkey


def remember(message: str) -> None:
    """Learn of a checkpoint that this log once signed, such as one in a receipt that is newer than a backup."""
    try:
        checkpoint = find_note(message)
        note, head = Note.parse(checkpoint), TreeHead.of_note(checkpoint)
    except Malformed as error:
        raise CannotSign(f"The checkpoint is malformed: {error}.") from None
    with keys.locked():
        ours = [VerifierKey.parse(key.vkey) for key in keys.read_keys() if key.origin == head.origin]
        if not any(note.is_signed_by(key) for key in ours):
            raise CannotSign("The checkpoint is not signed by any key of this log.")
        last = keys.read_last_signed(head.origin)
        if last is None or head.size >= last.size:
            keys.write_last_signed(head)


def _check_clock() -> None:
    """Before a new key is kept, since nothing more is signed until its event is in the log."""
    if refusal := clock.fault():
        raise CannotSign(refusal)


def _first_key() -> list[HeldKey]:
    if Key.objects.exists():
        return []
    key = keys.generate(keys.new_origin())
    keys.write_last_signed(TreeHead(key.origin, 0, tree.EMPTY_ROOT))
    keys.write_keys([key])
    return [key]


def _sign(held: list[HeldKey]) -> None:
    head, latest = _next_head(held)
    if not Key.objects.filter(vkey=held[-1].vkey).exists():
        _publish(held)
        head, latest = _next_head(held)
    signers = _signers(held)
    endorsement = notes.sign(format_endorsement(keys.bundle_key(held[-1].vkey).verifier), signers)
    if outdated := Key.objects.filter(vkey=held[-1].vkey).exclude(endorsement=endorsement):
        outdated.update(endorsement=endorsement)
    if head != latest:
        # The file comes first: no signature may exist that the signer could forget.
        keys.write_last_signed(head)
        Checkpoint.objects.create(size=head.size, note=notes.sign(head.to_text(), signers), signed_at=timezone.now())


def _next_head(held: list[HeldKey]) -> tuple[TreeHead, TreeHead | None]:
    """The head that it is safe to sign now, and that of the latest checkpoint in the database."""
    _check_keys_are_this_logs(held)
    origin = held[-1].origin
    last_signed = keys.read_last_signed(origin)
    if last_signed is None:
        raise CannotSign(
            f"The signer's record of its last checkpoint is missing from {settings.SIGNER_DIR}, or damaged, so it"
            f" cannot rule out signing a fork. Put back a copy of that folder, or {_NEW_ORIGIN}"
        )
    note = Checkpoint.objects.values_list("note", flat=True).last()
    try:
        latest = TreeHead.of_note(note) if note else None
        size = log.size()
        head = TreeHead(origin, size, tree.root(size, nodes.read_hashes))
        for earlier in {last_signed, latest}:
            if earlier and earlier.origin == origin and not _extends(head, earlier):
                raise CannotSign(
                    f"The database's log, of {size} events, does not continue the checkpoint that was signed at"
                    f" {earlier.size} events. A backup older than that checkpoint was restored, or the log was altered."
                    " Signing would give one log two histories, so new events get no checkpoint, receipt or bundle."
                    f" Put back the newer database if you have it. Otherwise {_NEW_ORIGIN}"
                )
    except nodes.MissingNode, Malformed:
        raise CannotSign("The log in the database is damaged. Run `beforehand audit` to see how.") from None
    return head, latest


def _extends(head: TreeHead, earlier: TreeHead) -> bool:
    grew = 0 < earlier.size < head.size
    return head.extends(
        earlier, tree.prove_consistency([earlier.size], head.size, nodes.read_hashes)[0] if grew else []
    )


def _check_keys_are_this_logs(held: list[HeldKey]) -> Key | None:
    published = Key.objects.last()
    if published and not any(published.vkey in (key.vkey, key.follows) for key in held):
        raise CannotSign(
            f"The log is signed by {published.vkey}, whose private half is not in {settings.SIGNER_DIR}. Every worker"
            f" must share that folder. If it is lost for good, {_NEW_ORIGIN}"
        )
    return published


@transaction.atomic
def _publish(held: list[HeldKey]) -> None:
    """Enter the newest key in the database, and in the log if it replaces another."""
    # Two workers that were wrongly given folders of their own must not each publish a first key.
    Bookmark.objects.select_for_update().get_or_create(duty="keys")
    previous = _check_keys_are_this_logs(held)
    key, now = held[-1], timezone.now()
    until = key.previous_signs_until or now
    Key.objects.exclude(signs_until__lt=until).update(signs_until=until)
    Key.objects.create(vkey=key.vkey, added_at=now, reason=key.reason)
    if previous:
        events = log.read_events(KEYS_RECORD)
        notice = {
            "vkey": key.vkey,
            "follows": previous.vkey,
            "reason": key.reason,
            "previous_signs_until": to_timestamp(until),
        }
        prev = events[-1].leaf_hash if events else None
        parts = log.salt_parts([("notice", notice)])
        log.append(record=KEYS_RECORD, number=len(events), prev=prev, kind="key", parts=parts)


def _signers(held: list[HeldKey]) -> list[SigningKey]:
    """The keys that still sign, newest first. The private half of any other is destroyed."""
    now, signers = timezone.now(), []
    for key in reversed(held):
        if key.seed:
            signers.append(SigningKey(key.origin, key.seed))
        if key.previous_signs_until and key.previous_signs_until <= now:
            break
    signing = {str(signer.verifier) for signer in signers}
    kept = [key if key.vkey in signing else replace(key, seed=None) for key in held]
    if kept != held:
        keys.write_keys(kept)
    return signers


@lru_cache(maxsize=1)
def _report_once(refusal: str) -> None:
    logger.error("No checkpoint can be signed. %s", refusal)
