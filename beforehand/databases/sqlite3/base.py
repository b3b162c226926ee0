"""Writers queue on a file lock, which wakes the next at once. SQLite's own waiters poll, sleeping up to 100 ms."""

import fcntl
from functools import cached_property
from typing import IO

from django.conf import settings
from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    transaction_mode: str

    @cached_property
    def _queue(self) -> IO[str]:
        return (settings.DATA_DIR / "writers.lock").open("w")

    def _start_transaction_under_autocommit(self) -> None:
        if self.transaction_mode == "IMMEDIATE":
            fcntl.flock(self._queue, fcntl.LOCK_EX)
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            fcntl.flock(self._queue, fcntl.LOCK_UN)
            raise

    def _set_autocommit(self, autocommit: bool) -> None:
        """Django ends each transaction with this, or else by closing the connection."""
        fcntl.flock(self._queue, fcntl.LOCK_UN)
        super()._set_autocommit(autocommit)  # type: ignore[misc]

    def _close(self) -> None:
        try:
            super()._close()  # type: ignore[misc]
        finally:
            self._queue.close()
            del self._queue
