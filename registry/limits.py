"""Sizes past which input is refused. Read from the environment, since the calculator runs without Django."""

import os


def _limit(name: str, default: int) -> int:
    return int(os.environ.get(f"BEFOREHAND_MAX_{name}") or default)


HYPOTHESES = _limit("HYPOTHESES", 1_000)
BATCH_ROWS = _limit("BATCH_ROWS", 10_000)
TEXT_CHARACTERS = _limit("TEXT_CHARACTERS", 20_000)
REQUEST_BYTES = _limit("REQUEST_BYTES", 25 * 1024 * 1024)
