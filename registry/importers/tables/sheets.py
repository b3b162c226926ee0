"""Bytes to rows of cells. Text is read as it is needed, so that a long file takes no more memory than a short one."""

import csv
import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

from registry.errors import Invalid, TooLarge
from registry.importers.tables import listings
from registry.queries.spreadsheets import unguard

Cell = str | float  # a float is a spreadsheet's stored number, and so exact

SEPARATORS = ",;\t|"
COLUMNS = 200
HEADER_ROWS = 60  # how far down a header is looked for
_LONGEST_LINE = 1 << 20
_LONGEST_LISTING = 1 << 18  # bytes
_ENCODINGS = ["utf-8", "windows-1252"]
_RULES = "-=:+` "  # a row of nothing else is a line drawn across the table, or a Markdown fence
_NOT_TEXT = "This is not a table that can be read. Save it as XLSX, or as CSV in UTF-8."


class Row(NamedTuple):
    number: int  # as a spreadsheet would show it
    cells: list[Cell]


@dataclass(frozen=True)
class Sheet:
    """One way to see a file as rows: a workbook's sheet, or text split at one separator. Empty rows are left out."""

    name: str
    top: list[Row]
    rows: Iterator[Row]
    separator: str = ""
    # The last row of each cell that is merged down, by its first row and its position.
    merged: dict[tuple[int, int], int] = field(default_factory=dict)


def text_sheets(stream: BinaryIO, *, sample_bytes: int) -> list[Sheet]:
    """The text under each separator, and as a listing. They share the stream: only one may be read past its top."""
    from bs4 import UnicodeDammit  # here, so that only a web process that is sent a table holds it and lxml

    sample = stream.read(sample_bytes)
    if not sample:
        return []
    # Stop between two characters.
    sample += stream.readline(sample_bytes).removesuffix(b"\n")
    # A byte order mark comes first. Past our encodings the library would guess, and a guess could garble a plan.
    decoded = UnicodeDammit(sample, user_encodings=_ENCODINGS)
    encoding = decoded.original_encoding or "utf-8"
    if decoded.contains_replacement_characters or not (encoding in _ENCODINGS or encoding.startswith("utf-")):
        raise Invalid(_NOT_TEXT, "/file", code="unreadable")
    is_short = len(sample) <= _LONGEST_LISTING
    listed = listings.cut((decoded.unicode_markup or "").splitlines()) if is_short else []
    stream.seek(0)
    lines = _lines(stream, encoding)
    top = list(islice(lines, HEADER_ROWS))
    sheets = [
        Sheet("", list(_split(top, separator, strict=False)), _split(chain(top, lines), separator), separator)
        for separator in SEPARATORS
    ]
    for table in listed:
        rows = [Row(number, list(cells)) for number, cells in enumerate(table, 1) if cells]
        sheets.append(Sheet("", rows[:HEADER_ROWS], iter(rows), " "))
    return sheets


def tidy(text: str) -> str:
    """A cell's text without outer spaces, or what keeps a spreadsheet from taking it for a formula or a number."""
    text = text.strip()
    if text.startswith('="') and text.endswith('"') and text.count('"') == 2:  # Stata's esttab
        return text[2:-1].strip()
    return unguard(text).strip() if text.startswith("'") else text


def _lines(stream: BinaryIO, encoding: str) -> Iterator[str]:
    text = io.TextIOWrapper(stream, encoding=encoding, newline="")
    try:
        for line in text:
            if "\0" in line:
                raise Invalid(_NOT_TEXT, "/file", code="unreadable")
            if len(line) > _LONGEST_LINE:
                raise TooLarge(
                    f"A line is longer than {_LONGEST_LINE:,} characters. Keep only the columns needed.", "/file"
                )
            yield line.removeprefix("\ufeff")
    except UnicodeError:
        raise Invalid(
            "The file changes its encoding part of the way through. Save it as UTF-8.", "/file", code="unreadable"
        ) from None
    finally:
        if not stream.closed:
            text.detach()  # or it would close the caller's stream when it is collected


def _split(lines: Iterable[str], separator: str, *, strict: bool = True) -> Iterator[Row]:
    ended = False

    def watched() -> Iterator[str]:
        nonlocal ended
        yield from lines
        ended = True

    number = 0
    try:
        for number, cells in enumerate(csv.reader(watched(), delimiter=separator, skipinitialspace=True), 1):
            if ended and strict:
                # The reader looked past the last line to finish this row: every later row is inside one cell.
                raise Invalid(
                    f"Row {number} opens a quotation mark that is never closed. Close or remove it.",
                    "/file",
                    code="malformed",
                )
            if len(cells) > COLUMNS:
                # Excel may write thousands of empty columns. One filled cell past the limit shows a row to be too wide.
                cells[COLUMNS:] = islice(filter(None, cells[COLUMNS:]), 1)
            if "".join(cells).strip().strip(_RULES):
                yield Row(number, list(map(tidy, cells)))
    except csv.Error:
        if strict:
            raise Invalid(
                f"Row {number + 1} has a cell that is too long. Look for a quotation mark that is never closed.",
                "/file",
                code="malformed",
            ) from None
