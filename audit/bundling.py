"""Writes the zip that `audit.proofs.bundle` reads."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain

from django.conf import settings
from django.utils import timezone

from audit import keys, nodes
from audit.evidence import NotSignedYet, read_evidence
from audit.models import Anchor, Checkpoint, Key
from audit.proofs import manifest as layout
from audit.proofs import notes, tree
from audit.proofs.checkpoints import InclusionProof, format_hashes
from audit.proofs.encoding import to_base64
from audit.proofs.entries import canonical
from audit.proofs.history import LoggedEvent, erased_parts
from audit.proofs.manifest import CheckpointFiles, EventFiles, Manifest
from audit.proofs.notes import Note
from audit.stored import adding_results, read_histories

# It says nothing about the record, so that there is nothing in it to mislead a reader who does not verify.
README = """This is a proof bundle from a Beforehand registry.

Believe nothing in it until you have checked it. This page has three lines to paste, which install the verifier and run
it, on Windows, macOS or Linux. They need Python 3.14 or later, and no account:

    {site}/verify/

Make sure that this is the registry that the paper cites. If you have the verifier already:

    beforehand verify THIS-FILE.zip --key "VKEY"

Take the verifier and VKEY from the registry itself, or VKEY from a receipt, never from whoever sent you this file.
The check needs no network. The sealed plans and results are the JSON files in events/*/parts/.
"""
_WORTH_DEFLATING = 2048


def write_bundle(
    record: str, checkpoint: Checkpoint, key: Key, *, is_closed: Callable[[int, str], bool]
) -> Iterator[bytes]:
    """The record as of this checkpoint, in pieces. `is_closed` picks the parts to withhold, by event number and name.

    Any refusal is raised here, and not while the pieces are being taken.
    """
    history = read_histories([record], with_results=False)[record].events
    events = [event for event in history if event.index < checkpoint.size]
    erased = erased_parts(events)
    if erased != erased_parts(history):
        raise NotSignedYet  # a name has just gone, and the event that says so is not covered

    files = {
        layout.README: README.format(site=settings.SITE_URL).encode(),
        layout.CHECKPOINT: checkpoint.note.encode(),
        layout.ENDORSEMENT: key.endorsement.encode(),
    }
    unopened = {EventFiles(number).part(name): layout.ERASED for number, name in erased}
    proofs = tree.prove_inclusion([event.index for event in events], checkpoint.size, nodes.read_hashes)
    for event, proof in zip(adding_results(record, events), proofs, strict=True):
        names, salts = EventFiles(event.number), {}
        for name, salt, _ in event.parts:
            if is_closed(event.number, name):
                unopened[names.part(name)] = layout.CLOSED
            else:
                salts[name] = to_base64(salt)
        files[names.leaf], files[names.envelope] = event.leaf, event.envelope
        files[names.proof] = InclusionProof(event.index, proof, checkpoint.note).to_text().encode()
        files[names.salts] = canonical({"envelope": to_base64(event.salt), "parts": salts})

    sizes = _earlier_sizes(record, events, checkpoint.size)
    files |= _checkpoint_files(sizes, checkpoint.size)
    digests = {name: layout.digest(content) for name, content in files.items()}
    count = max((event.number for event in events), default=0) + 1
    manifest = Manifest(record, count, timezone.now(), sizes, unopened, digests)
    files[layout.MANIFEST] = notes.sign(manifest.to_text(), [keys.bundle_key(key.vkey)]).encode()
    # Read again as they are packed, so that a large record's results are not in memory twice.
    parts = (
        (EventFiles(event.number).part(name), content)
        for event in adding_results(record, events)
        for name, _, content in event.parts
        if not is_closed(event.number, name)
    )
    return _zipped(chain(files.items(), parts), manifest.made_at)


def _earlier_sizes(record: str, events: Sequence[LoggedEvent], size: int) -> list[int]:
    """For each event, the checkpoint in its receipts and the first one that was stamped."""
    evidence = read_evidence(record)
    wanted = {each for e in events for each in (evidence[e.number].checkpoint_size, evidence[e.number].stamped_size)}
    return sorted(each for each in wanted if each and each <= size)


def _checkpoint_files(sizes: list[int], size: int) -> dict[str, bytes]:
    files, stamps = {}, dict.fromkeys(sizes, 0)
    proofs = dict(zip(sizes, tree.prove_consistency(sizes, size, nodes.read_hashes), strict=True))
    for earlier, note in Checkpoint.objects.filter(size__in=sizes).order_by("size").values_list("size", "note"):
        names = CheckpointFiles(earlier)
        files[names.text] = Note.parse(note).text.encode()
        files[names.consistency] = format_hashes(proofs[earlier]).encode()
    anchors = Anchor.objects.filter(checkpoint_id__in=sizes).order_by("id")
    for earlier, response in anchors.values_list("checkpoint_id", "response"):
        files[CheckpointFiles(earlier).timestamp(stamps[earlier])] = bytes(response)
        stamps[earlier] += 1
    return files


class _Window(io.BytesIO):
    """The end of a file, whose earlier bytes have been taken away.

    zipfile goes back only within the member that it is writing. Were it unable to, it would put each member's size
    after its bytes, which some readers refuse.
    """

    _taken = 0

    def tell(self) -> int:
        return self._taken + super().tell()

    def seek(self, position: int, whence: int = io.SEEK_SET, /) -> int:
        assert whence == io.SEEK_SET
        return self._taken + super().seek(position - self._taken)

    def take(self) -> bytes:
        piece = self.getvalue()
        self._taken += len(piece)
        self.seek(self._taken)
        self.truncate(0)
        return piece


def _zipped(members: Iterable[tuple[str, bytes]], made_at: datetime) -> Iterator[bytes]:
    buffer, date = _Window(), made_at.timetuple()[:6]
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members:
            member = zipfile.ZipInfo(name, date)
            member.external_attr = 0o644 << 16
            method = zipfile.ZIP_DEFLATED if len(content) > _WORTH_DEFLATING else zipfile.ZIP_STORED
            archive.writestr(member, content, method)
            yield buffer.take()
    yield buffer.take()
