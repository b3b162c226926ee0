"""A file opened as a table: its columns with their roles, its notes and its rows."""

import difflib
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import BinaryIO

from registry import limits
from registry.errors import Fault, Invalid, TooLarge
from registry.importers import hints
from registry.importers.questions import Question
from registry.importers.tables.headers import Column, Header, find_header
from registry.importers.tables.mapping import TableMapping
from registry.importers.tables.numbers import Notation, as_text, is_missing, is_number
from registry.importers.tables.roles import Vocabulary, squash
from registry.importers.tables.sheets import HEADER_ROWS, Row, Sheet, text_sheets

COLUMNS = 200
_STREAM_SAMPLE_BYTES = 1 << 20
_STREAM_SAMPLE_ROWS = 1_000
_PROSE = re.compile(r"[^\W\d]{2}\W* | \W*[^\W\d]{2}|^[*†‡§#]+ ?\w")
# Parts of headers that suggest a bearing on the reading, though not which.
_SUGGESTIVE = re.compile(
    "side|seit|tail|adj|correct|level|conf|look|interim|stage|log|scale|direct|sign|revers|ref|margin|null|prior|cost"
    "|low|high|upper|estim|err|stat|ratio|diff|pval|^p.?$|^ci|ci$|supers|observ|design|hypoth|unit"
)


@dataclass
class Table:
    vocabulary: Vocabulary
    mapping: TableMapping
    sheet: str
    sheets: list[str]  # those that hold a table
    columns: list[Column]
    width: int
    notation: Notation
    notes: list[str]  # titles and footnotes
    sample: list[Row]  # every row, unless the table is streamed
    rows: Iterator[Row]
    questions: list[Question]  # about the whole table; each name is a path in the mapping

    @property
    def ignored(self) -> list[str]:
        """Columns that were not recognised and show no sign of bearing on the reading."""
        return [column.name for column in self.columns if not column.role]

    def positions(self, role: str) -> list[int]:
        return [column.position for column in self.columns if column.role == role]


def read_table(data: bytes, vocabulary: Vocabulary, mapping: TableMapping | None = None) -> Table:
    """An upload, or pasted text in UTF-8: read whole, within the limits."""
    if len(data) > limits.REQUEST_BYTES:
        raise TooLarge(f"The file is larger than {limits.REQUEST_BYTES:,} bytes. Split it.", "/file")
    sheets = _sheets(io.BytesIO(data), sample_bytes=len(data) + 1)
    table = _open(sheets, vocabulary, mapping or TableMapping(), sample_rows=limits.BATCH_ROWS + HEADER_ROWS)
    if len(table.sample) - len(table.notes) > limits.BATCH_ROWS or len(table.sample) == limits.BATCH_ROWS + HEADER_ROWS:
        raise TooLarge(f"The table has more than {limits.BATCH_ROWS:,} rows. Split it.", "/file")
    if strays := sorted(table.mapping.rows.keys() - {row.number for row in table.sample}):
        raise Invalid(Fault(f"/mapping/rows/{number}", f"The table has no data in row {number}.") for number in strays)
    return table


def stream_table(stream: BinaryIO, vocabulary: Vocabulary, mapping: TableMapping | None = None) -> Table:
    """A seekable file of any length. Its first rows settle its columns and its decimal mark."""
    sheets = _sheets(stream, sample_bytes=_STREAM_SAMPLE_BYTES)
    return _open(sheets, vocabulary, mapping or TableMapping(), sample_rows=_STREAM_SAMPLE_ROWS)


def _sheets(stream: BinaryIO, *, sample_bytes: int) -> list[Sheet]:
    signature = stream.read(4)
    stream.seek(0)
    if signature == b"\xd0\xcf\x11\xe0":
        raise Invalid("This is an old XLS workbook, or has a password. Save it as plain XLSX or CSV.", "/file")
    if signature == b"PK\x03\x04":
        # Imported here so that the calculator starts quickly on text.
        from registry.importers.tables.workbooks import workbook_sheets

        return workbook_sheets(stream.read())
    return text_sheets(stream, sample_bytes=sample_bytes)


def _open(sheets: list[Sheet], vocabulary: Vocabulary, mapping: TableMapping, *, sample_rows: int) -> Table:
    sheet, header, candidates = _choose_sheet(sheets, vocabulary, mapping)
    rows = _aligned(islice(sheet.rows, header.last + 1, None), header, sheet)
    sample = list(islice(rows, sample_rows))
    if not sample:
        raise Invalid("The table has no rows under its header. The first row must name the columns.", "/file")
    columns = _settle_columns(header.columns, sample, vocabulary, mapping)
    numeric = [column.position for column in columns if column.role and vocabulary.roles[column.role].numeric]
    if mapping.decimal:
        notation = Notation("." if mapping.decimal == "point" else ",", groups=True)
    else:
        cells = {row.cells[position] for row in sample for position in numeric}
        notation = Notation.shown_by(cells, separator=sheet.separator)
    titles = [" ".join(map(as_text, row.cells)).strip() for row in sheet.top[: header.first]]
    table = Table(
        vocabulary=vocabulary,
        mapping=mapping,
        sheet=sheet.name,
        sheets=candidates,
        columns=columns,
        width=len(header.columns),
        notation=notation,
        notes=titles + [note for row in sample if (note := footnote(row))],
        sample=sample,
        rows=chain(sample, rows),
        questions=[],
    )
    if len(candidates) > 1 and mapping.sheet is None:
        options = {name: name for name in candidates}
        table.questions.append(Question("sheet", "Several sheets hold a table. Which should be read?", options))
    table.questions += _column_questions(table)
    return table


def footnote(row: Row) -> str:
    """The row's text, if it is a line of prose rather than data."""
    if row.cells.count("") != len(row.cells) - 1 or len(row.cells) == 1:
        return ""
    text = as_text(next(cell for cell in row.cells if cell != ""))
    return text if _PROSE.search(text[:200]) else ""


def _choose_sheet(
    sheets: list[Sheet], vocabulary: Vocabulary, mapping: TableMapping
) -> tuple[Sheet, Header, list[str]]:
    named = {header.strip().casefold() for header in mapping.columns}
    narrow = [sheet for sheet in sheets if all(len(row.cells) <= COLUMNS for row in sheet.top)]
    if len(narrow) < len(sheets) and (not narrow or sheets[0].separator):
        raise TooLarge(f"The table has more than {COLUMNS} columns. Keep only those that it needs.", "/file")
    found = [(sheet, find_header(sheet.top, vocabulary, named=named)) for sheet in narrow if sheet.top]
    if not found:
        raise Invalid("The file is empty.", "/file")
    candidates = [sheet.name for sheet, header in found if sheet.name and header.recognised > 1]
    if mapping.sheet is not None:
        found = [(sheet, header) for sheet, header in found if sheet.name == mapping.sheet]
        if not found:
            raise Invalid(f"The file has no table on a sheet called “{mapping.sheet}”.", "/mapping/sheet")
    sheet, header = max(found, key=lambda pair: (pair[1].recognised, len(pair[1].columns)))
    return sheet, header, candidates


def _aligned(rows: Iterator[Row], header: Header, sheet: Sheet) -> Iterator[Row]:
    """Rows as wide as the header, or wider only if they hold more values than it has names."""
    width = len(header.columns)
    repeated = sheet.top[header.first].cells
    for row in rows:
        cells = row.cells
        if cells == repeated:
            continue
        # statsmodels does not quote a term such as C(arm, Treatment('Placebo')).
        while (
            len(cells) > width and as_text(cells[0]).count("(") > as_text(cells[0]).count(")") and len(cells) < COLUMNS
        ):
            cells[:2] = [f"{cells[0]}{sheet.separator} {cells[1]}"]
        while len(cells) > width and cells[-1] == "":
            cells.pop()
        cells += [""] * (width - len(cells))
        yield row


def _settle_columns(
    columns: list[Column], sample: list[Row], vocabulary: Vocabulary, mapping: TableMapping
) -> list[Column]:
    """Name the columns, drop those with neither header nor values, and apply the user's choices."""
    columns = [column for column in columns if column.header or any(row.cells[column.position] != "" for row in sample)]
    uses = Counter(column.header.casefold() for column in columns)
    is_our_export = "posterior_at_most" in uses
    for column in columns:
        place = f"column {column.position + 1}"
        unique = column.header and uses[column.header.casefold()] == 1
        column.name = column.header if unique else f"{column.header} ({place})" if column.header else place
        if is_our_export and not column.role:
            column.role = "ignore"
        elif not column.header and not column.role:
            values = [row.cells[column.position] for row in sample]
            if column.position == 0 and all(as_text(value).isdigit() for value in values):
                column.role = "ignore"  # the row numbers of R and pandas
            elif "label" in vocabulary.roles and not any(map(is_number, values)):
                column.role = "label"
    by_name = {column.name.casefold(): column for column in columns}
    faults = []
    for name, role in mapping.columns.items():
        pointer = column_pointer(name)
        if name.strip().casefold() not in by_name:
            names = ", ".join(column.name for column in columns)
            faults.append(Fault(f"/mapping/{pointer}", f"The table has no column “{name}”. It has: {names}."))
        elif role not in vocabulary.roles:
            faults.append(Fault(f"/mapping/{pointer}", f"“{role}” is not a role. Use: {', '.join(vocabulary.roles)}."))
        else:
            column = by_name[name.strip().casefold()]
            column.role, column.chosen = role, True
    if faults:
        raise Invalid(faults)
    return columns


def column_pointer(name: str) -> str:
    return "columns/" + name.replace("~", "~0").replace("/", "~1")


def _column_questions(table: Table) -> Iterator[Question]:
    roles = table.vocabulary.roles
    options = {name: role.label for name, role in roles.items()}
    first: dict[str, Column] = {}
    for column in table.columns:
        if not column.role:
            if _may_matter(column, table):
                text = f"The column “{column.name}” is not recognised and may change the reading. What does it hold?"
                yield Question(column_pointer(column.name), text, options)
        elif first.setdefault(column.role, column) is not column and not roles[column.role].repeats:
            text = (
                f"The columns “{first[column.role].name}” and “{column.name}” both seem to hold the same thing "
                f"({roles[column.role].label}). Use only one of them."
            )
            yield Question(column_pointer(column.name), text, options)


def _may_matter(column: Column, table: Table) -> bool:
    """Whether an unrecognised column looks like a misspelt field or a flag, or holds words such as “one-sided”."""
    values = {as_text(cell) for row in table.sample if not is_missing(cell := row.cells[column.position])}
    if not values:
        return False
    header = squash(column.header[:100])
    return bool(
        not header
        or _SUGGESTIVE.search(header)
        or difflib.get_close_matches(header, map(squash, table.vocabulary.roles), n=1, cutoff=0.75)
        or {value.lower() for value in values} <= {"0", "1", "2", "true", "false", "yes", "no", "y", "n", "x"}
        or any(pattern.search(value) for value in values for pattern in hints.ALL)
    )
