"""The one place that steers the allocator and the garbage collector, to keep a web process small."""

import ctypes
import gc
import os
import sys

from django.db import connection

LARGE_BYTES = 2**20
_LONG_ANSWER_BYTES = 5 * 2**20  # more than a batch of 1,000 results gets
_LONG_SECONDS = 0.5  # of a request's processor time

# Settings of glibc's malloc, which other systems ignore.
_MALLOC = {
    # Each thread would have a heap of its own, and each would grow to hold the largest request.
    "MALLOC_ARENA_MAX": 1,
    # Once one large block has been freed, later ones would come from the heap, which seldom shrinks.
    "MALLOC_MMAP_THRESHOLD_": LARGE_BYTES,
    # Setting that alone would have the heap shrink and grow again at every small request.
    "MALLOC_TRIM_THRESHOLD_": 2 * LARGE_BYTES,
}
_malloc_trim = getattr(ctypes.CDLL(None), "malloc_trim", None) if sys.platform == "linux" else None


def set_up_allocator() -> None:
    """For the processes that this one starts."""
    for name, value in _MALLOC.items():
        os.environ.setdefault(name, str(value))


def exempt_loaded_modules() -> None:
    """Call once, when a process has loaded its code. Walking that at each full collection slows a report by a fifth."""
    gc.freeze()


def clean_up_after(*, sent_bytes: int, answered_bytes: int, seconds: float, is_write: bool) -> None:
    """Free what a large or long request leaves behind. Beside any other, these steps would be slow."""
    # A short request can rewrite a long plan, which its answer then shows.
    is_large = sent_bytes > LARGE_BYTES or answered_bytes > _LONG_ANSWER_BYTES
    if is_large and is_write:
        # Each of SQLite's cached statements keeps its last values, and PostgreSQL's driver its largest buffer.
        connection.close()
    if is_large or seconds > _LONG_SECONDS:
        # Django and DRF tie a view, its request and its response into cycles. The collector counts objects and not
        # bytes, so it would let dozens of large bodies pile up before it looked for them.
        gc.collect()
        if _malloc_trim:
            _malloc_trim(0)  # gives the system the gaps in the heap, which are too short for the next large block
