"""Sizes past which input is refused. Read from the environment, since the calculator runs without Django."""

import os


def _limit(name: str, default: int) -> int:
    text = os.environ.get(f"BEFOREHAND_MAX_{name}") or str(default)
    if not text.isdecimal():
        raise SystemExit(f"BEFOREHAND_MAX_{name} is {text!r}. Give a whole number, such as {default}.")
    return int(text)


HYPOTHESES = _limit("HYPOTHESES", 1_000)
BATCH_ROWS = _limit("BATCH_ROWS", 10_000)
TEXT_CHARACTERS = _limit("TEXT_CHARACTERS", 20_000)
REQUEST_BYTES = _limit("REQUEST_BYTES", 25 * 1024 * 1024)
