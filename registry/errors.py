"""The ways in which the registry says no. Pages, the API and commands each show them in their own manner."""

from collections.abc import Iterable
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Fault:
    pointer: str  # RFC 6901, into what was sent; empty for the whole of it
    detail: str

    def under(self, prefix: str) -> "Fault":
        return replace(self, pointer=prefix + self.pointer)


@dataclass(frozen=True)
class OverLimit(Fault):
    """A field past a limit that the operator sets. It is listed with the other faults, unlike `TooLarge`."""


class Refusal(Exception):
    status = 400

    def __init__(self, faults: str | Iterable[Fault], pointer: str = "") -> None:
        self.faults = [Fault(pointer, faults)] if isinstance(faults, str) else list(faults)
        super().__init__(" ".join(fault.detail for fault in self.faults[:5]))


class Invalid(Refusal):
    """What was sent is wrong, whatever the record's state."""


class Forbidden(Refusal):
    status = 403


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    """What was sent is sound, but the record's state does not allow it."""

    status = 409


class TooLarge(Refusal):
    status = 413
