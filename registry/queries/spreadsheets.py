"""CSV that is safe to open in a spreadsheet. Needs no Django."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator

# Text that a spreadsheet would run, behind any apostrophes, so that adding one can always be undone.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?")


class _Echo:
    def write(self, line: str) -> str:
        return line


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """One line for each row, lazily. None is an empty cell; truth values are `true` and `false`."""
    writer = csv.writer(_Echo())
    for row in rows:
        yield writer.writerow([value if value is None or type(value) is float else _cell(value) for value in row])


def csv_file(rows: Iterable[Iterable[object]]) -> bytes:
    """A whole download, with the byte order mark by which Excel knows UTF-8."""
    file = io.BytesIO()
    file.write(codecs.BOM_UTF8)
    file.writelines(map(str.encode, csv_lines(rows)))
    return file.getvalue()


def unguard(cell: str) -> str:
    """The text that a cell held before `csv_lines` wrote it."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value
