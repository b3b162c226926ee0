"""What a web process has lately read and shown: records, their JSON and their pages, within one size.

Access is decided afresh before anything is looked up. All that is here was made from rows that matched the log.
"""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from operator import attrgetter
from typing import Any

from django.conf import settings

from registry.permissions import Access, today
from registry.sealing.summary import SealedFacts

_own_row = attrgetter("pk", "public_id", "label", "doi", "due_on", "awaited_count", *SealedFacts.__annotations__)


class Recent:
    """The least recently used entries are dropped to keep the whole under a size."""

    def __init__(self, most_bytes: int) -> None:
        self._room = most_bytes
        self._largest = most_bytes * 3 // 4
        self._entries: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable) -> Any:
        with self._lock:
            if (entry := self._entries.get(key)) is None:
                return None
            self._entries.move_to_end(key)
            return entry[0]

    def put(self, key: Hashable, value: object, size: int) -> None:
        if size > self._largest:
            return
        with self._lock:
            self._room += self._entries.pop(key, (None, 0))[1] - size
            self._entries[key] = value, size
            while self._room < 0:
                self._room += self._entries.popitem(last=False)[1][1]

    def drop(self, key: Hashable) -> None:
        with self._lock:
            self._room += self._entries.pop(key, (None, 0))[1]


kept = Recent(settings.JSON_CACHE_BYTES)


def key_for(access: Access) -> tuple[object, ...]:
    """All that a sealed record's appearance depends on, but for its surroundings.

    It holds the leaf hash, since a dry run's event is rolled back and another then takes its number. It holds the rest
    of the trial's own row, which decides who may read it, so that an edit to that is compared with the log at once.
    It holds the day, on which an embargo ends or results fall overdue, and so no copy outlasts one.
    """
    return _own_row(access.trial), access.audience, today()
