"""`beforehand calc FILE`: a few rows in, a few rows out, so that memory stays flat however long the table is."""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import Any, BinaryIO

import orjson
from tqdm import tqdm

from beforehand.commands import CommandFailed
from beforehand.runtime.terminal import printable
from registry.errors import FieldError, Invalid
from registry.importers import tables
from registry.importers.questions import Question
from registry.inputs.base import Fields, refuse_if
from registry.queries.spreadsheets import csv_lines
from reports.tools.assessing import assess_each

# Each column of the answer, and where an assessment holds it.
COLUMNS = {
    "kind": ("kind",),
    "prior": ("prior",),
    "p_printed": ("data", "p_printed"),
    "p_relation": ("data", "p_relation"),
    "p_used": ("data", "p"),
    "log_p_used": ("data", "log_p"),
    "p_source": ("data", "p_source"),
    "bayes_factor_bound": ("bayes_factor_bound",),
    "log_bayes_factor_bound": ("log_bayes_factor_bound",),
    "posterior_at_most": ("posterior_at_most",),
    "posterior_ceiling": ("posterior_ceiling",),
    "false_positive_at_least": ("false_positive_at_least",),
    "bound_at_limit": ("bound_at_limit",),
    "exact_as_predicted": ("exact", "as_predicted"),
    "exact_worthwhile": ("exact", "worthwhile"),
    "exact_opposite": ("exact", "opposite"),
    "exact_within_margin": ("exact", "within_margin"),
    "threshold": ("decision", "threshold"),
    "verdict": ("decision", "verdict"),
    "summary": ("summary",),
}
# New columns go last, so that a program which counts columns keeps working.
LATER_COLUMNS = {
    "exact_no_effect": ("exact", "no_effect"),
    "exact_relation": ("exact", "relation"),
    "exact_sizes": ("exact", "sizes"),
    "exact_final_success": ("exact", "final_success"),
    "estimate_used": ("data", "estimate"),
}
# A spreadsheet takes a cell that starts with "=" for a formula.
RELATIONS = {"=": "equals", "<": "below", ">": "above", ">=": "at_least", "<=": "at_most"}
MOST_FAULTS_SHOWN = 10
ROWS_AT_ONCE = 500
SMALL_FILE = 100_000  # bytes: done a row at a time in less than it takes to load the libraries for arrays


@dataclass
class Tally:
    rows: int = 0
    refused: int = 0


def assess_table(path: Path, defaults: Fields, *, mapping: str, as_json: bool) -> int:
    """A refused row keeps its place in the answer, with its problem, and makes the exit status 1."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise CommandFailed(f"{path} cannot be read: {error.strerror}.") from None
    with stream:
        if not stream.seekable():
            raise CommandFailed(f"{path} is a pipe. Save the table as a file first.")
        table = tables.stream_table(stream, tables.CALCULATIONS, tables.read_mapping(mapping))
        refuse_if(tables.table_faults(table))
        if table.ignored:
            print(printable(f"Columns not used: {', '.join(table.ignored)}."), file=sys.stderr)
        tally = Tally()
        readings = _with_progress(tables.read_calculations(table, defaults), stream, path, is_text=not table.sheet)
        answers = _answers(readings, tally, at_once=1 if path.stat().st_size < SMALL_FILE else ROWS_AT_ONCE)
        output = sys.stdout.buffer
        if as_json:
            output.writelines(orjson.dumps(answer, option=orjson.OPT_APPEND_NEWLINE) for answer in answers)
        else:
            output.writelines(map(str.encode, csv_lines(_csv_rows(answers))))
        output.flush()
    if tally.refused or not tally.rows:
        raise CommandFailed(f"{tally.rows - tally.refused:,} of {tally.rows:,} rows could be assessed.")
    return 0


def _with_progress(
    readings: Iterable[tables.ParsedRow], stream: BinaryIO, path: Path, *, is_text: bool
) -> Iterator[tables.ParsedRow]:
    # Rows that scroll past on the terminal are their own progress. A workbook is read whole, so count its rows.
    size, unit = (path.stat().st_size, "B") if is_text else (None, " rows")
    with tqdm(
        total=size, unit=unit, unit_scale=True, delay=0.5, leave=False, disable=sys.stdout.isatty() or None
    ) as bar:
        for count, reading in enumerate(readings):
            # The reader closes the file at its last line, which it reaches ahead of us.
            if count % 256 == 0 and not (is_text and stream.closed):
                bar.update((stream.tell() if is_text else count) - bar.n)
            yield reading


def _answers(readings: Iterable[tables.ParsedRow], tally: Tally, *, at_once: int) -> Iterator[dict[str, Any]]:
    for reading, answer in _assessed((reading for reading in readings if not reading.left_out), at_once):
        tally.rows += 1
        place = {
            "row": reading.row,
            "label": " · ".join(filter(None, map(reading.text, ("hypothesis", "label")))) or None,
        }
        if isinstance(answer, Invalid):
            tally.refused += 1
            if tally.refused <= MOST_FAULTS_SHOWN:
                tqdm.write(printable(f"Row {reading.row}: {answer}"), file=sys.stderr)
            yield place | {"errors": answer.faults}
        else:
            yield place | answer


def _assessed(
    readings: Iterable[tables.ParsedRow], at_once: int
) -> Iterator[tuple[tables.ParsedRow, Fields | Invalid]]:
    for batch in batched(readings, at_once, strict=False):
        answers = iter(assess_each(reading.fields for reading in batch if reading.ready))
        for reading in batch:
            yield reading, next(answers) if reading.ready else _refusal(reading)


def _refusal(reading: tables.ParsedRow) -> Invalid:
    return Invalid([*reading.problems, *(_as_fault(question, reading.row) for question in reading.questions)])


def _as_fault(question: Question, row: int) -> FieldError:
    """With the pointer that an upload gives, and the option that would answer it."""
    answer: dict[str, object] = {question.name: "…"}
    if question.name not in tables.TableMapping.model_fields:
        answer = {"rows": {str(row): answer}}
    advice = f"Use --mapping '{json.dumps(answer, ensure_ascii=False)}'"
    advice += ", or add a column of that name." if question.name in tables.CALCULATIONS.roles else "."
    return FieldError(tables.answer_pointer(question, row), f"{question} {advice}", "answer_needed")


def _csv_rows(answers: Iterable[dict[str, Any]]) -> Iterator[list[object]]:
    yield ["row", "label", *COLUMNS, "warnings", "problem", *LATER_COLUMNS]
    places = [(column, name, "".join(inner)) for column, (name, *inner) in (COLUMNS | LATER_COLUMNS).items()]
    for answer in answers:
        cells = {
            column: (answer.get(name) or {}).get(inner) if inner else answer.get(name) for column, name, inner in places
        }
        for column in ("p_relation", "exact_relation"):
            cells[column] = RELATIONS.get(cells[column] or "")
        warnings = " ".join(warning["message"] for warning in answer.get("warnings", ()))
        yield [
            answer["row"],
            answer["label"],
            *map(cells.get, COLUMNS),
            warnings,
            " ".join(fault.detail for fault in answer.get("errors", ())),
            *map(cells.get, LATER_COLUMNS),
        ]
