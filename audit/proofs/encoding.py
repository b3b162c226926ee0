"""How the log writes bytes, counts and times as text. Each has one spelling, and reading refuses any other."""

import binascii
import re
from contextlib import suppress
from datetime import UTC, datetime


class Malformed(ValueError):
    """Text that does not follow its format. The message completes the sentence "X is malformed: ..."."""


def to_base64(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def from_base64(text: str) -> bytes:
    try:
        data = binascii.a2b_base64(text)
    except ValueError:
        data = b""
    if to_base64(data) != text:
        raise Malformed("a value is not standard base64")
    return data


def from_decimal(text: str) -> int:
    if not re.fullmatch(r"0|[1-9][0-9]{0,17}", text):
        raise Malformed("a count is not a plain decimal number")
    return int(text)


def from_utf8(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        raise Malformed("it is not UTF-8 text") from None


def to_timestamp(moment: datetime) -> str:
    return moment.astimezone(UTC).isoformat(timespec="microseconds").replace("+00:00", "Z")


def from_timestamp(text: str) -> datetime:
    with suppress(ValueError):
        if text.endswith("Z") and to_timestamp(moment := datetime.fromisoformat(text)) == text:
            return moment
    raise Malformed("a time is not in the form 2026-01-31T12:00:00.000000Z")


def format_time(moment: datetime) -> str:
    """For people to read."""
    return f"{moment:%Y-%m-%d %H:%M:%S} UTC"
