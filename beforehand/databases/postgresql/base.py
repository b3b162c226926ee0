"""A connection that was in use a moment ago is spared its health check, which is a round trip for each request."""

import time

from django.db.backends.postgresql import base

TRUSTED_SECONDS = 1


class DatabaseWrapper(base.DatabaseWrapper):
    _used_at = 0.0

    def close_if_health_check_failed(self) -> None:
        """Django calls this before each query, and checks at a request's first."""
        now = time.monotonic()
        if now - self._used_at < TRUSTED_SECONDS:
            self.health_check_done = True
        self._used_at = now
        super().close_if_health_check_failed()
