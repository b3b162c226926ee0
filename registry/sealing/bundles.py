"""The proof bundle of a trial, opening only the parts that its viewer may see."""

from collections.abc import Iterator

from audit import evidence, log
from audit.bundling import write_bundle
from audit.proofs.encoding import Malformed
from audit.proofs.entries import read_object
from audit.proofs.history import PartPlace
from audit.stored import adding_results, read_histories
from registry.enums import Status
from registry.errors import Conflict, Forbidden
from registry.inputs.result import FINAL
from registry.permissions import Access, check_can_read, is_open
from registry.sealing.summary import status_after


def make_bundle(access: Access) -> Iterator[bytes]:
    """In pieces. Raises `audit.evidence.NotSignedYet` if the latest event's checkpoint does not come in time."""
    check_can_read(access)
    if access.nameless:
        raise Forbidden("This link hides the authors' names, which the bundle would show.")
    if access.trial.status == Status.DRAFT:
        raise Conflict("A draft has no proof bundle. Seal it first.")
    trial_id = access.trial.public_id
    checkpoint, key = evidence.wait_for_checkpoint(covering=log.last_index(trial_id))

    # After the wait, because the checkpoint may cover events that came during it.
    closed = set() if access.sees_closed_results else _closed_results(trial_id)
    with_closed = {number for number, _ in closed}

    def is_closed(number: int, name: str) -> bool:
        # Even the digest of its file would let a closed result be guessed.
        return (number, name) in closed or (name == "notice" and number in with_closed)

    return write_bundle(trial_id, checkpoint, key, is_closed=is_closed)


def _closed_results(trial_id: str) -> set[PartPlace]:
    """By the log alone, so that edited rows can neither open a result nor keep a record from having a bundle."""
    events = read_histories([trial_id], with_results=False)[trial_id].events
    status = status_after({event.opened.kind for event in events if event.opened})
    results = {
        (event.number, name): _hypothesis_and_look(content)
        for event in adding_results(trial_id, events)
        for name, _, content in event.parts
        if name.startswith("result-")
    }
    finals = {key for key, look in results.values() if look == FINAL}
    return {
        place for place, (key, look) in results.items() if not is_open(look, has_final=key in finals, status=status)
    }


def _hypothesis_and_look(content: bytes) -> tuple[str, str]:
    try:
        result = read_object(content)
    except Malformed:
        return "", ""
    return str(result.get("hypothesis")), str(result.get("look"))
