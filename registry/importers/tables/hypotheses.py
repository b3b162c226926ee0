"""A table of hypotheses, and the calculator's table, in which each row holds a hypothesis and its result."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from registry.errors import FieldError
from registry.importers.questions import Target
from registry.importers.tables import words
from registry.importers.tables.arms import pair_rows
from registry.importers.tables.findings import context_of, read_finding
from registry.importers.tables.numbers import Notation, as_text, from_per_cent
from registry.importers.tables.printed import holds_result
from registry.importers.tables.results import leave_out_empty
from registry.importers.tables.roles import squash
from registry.importers.tables.rows import ParsedRow, start_rows
from registry.importers.tables.sheets import Cell
from registry.importers.tables.table import Table
from registry.inputs.hypothesis import COSTS, DESCRIPTIVE

_TEXTS = ("key", "statement", *DESCRIPTIVE, "justification", "protocol")
_KEYWORDS = ("role", "scale", "direction", "concerns", "design")
_PROPORTIONS = ("prior", "alpha", "power", "opposite_share")
_PER_CENT = re.compile("[%％]|per ?cent|pct", re.IGNORECASE)
# What a spreadsheet's sums and averages are called, after `squash`. “Overall” is a result of its own.
_OF_OTHER_ROWS = re.compile(
    "(?:grand|sub|sous)?total[es]?|sum|somme|(?:gesamt|zwischen)?summe|(?:ins)?gesamt|average|mean|mittelwert|moyenne"
)


def read_hypotheses(table: Table) -> list[ParsedRow]:
    """Each row as a hypothesis of the API. Open the table with the vocabulary HYPOTHESES."""
    rows, in_percent = list(start_rows(table)), _in_percent(table)
    for parsed in rows:
        if parsed.left_out or parsed.problems:
            continue
        for name in _TEXTS:
            parsed.put(name, parsed.text(name) or None)
        _read_claim(parsed, table.notation, in_percent)
        parsed.put("sources", [line.strip() for line in parsed.text("sources").splitlines() if line.strip()] or None)
        for name in ("action", "false_positive", "false_negative"):
            if name in parsed.cells:
                parsed.fields.setdefault("consequences", {})[name] = parsed.text(name)
        # Under any other column the row lacks a statement, and is refused for that.
        _ask_if_totals(parsed, parsed.text("statement"))
    return rows


def read_calculations(table: Table, defaults: Mapping[str, object] | None = None) -> Iterator[ParsedRow]:
    """Each row as a body for the calculator, lazily. Open the table with the vocabulary CALCULATIONS."""
    in_percent, keyed = _in_percent(table), bool(table.positions("hypothesis") or table.positions("prior"))

    def read_target(parsed: ParsedRow) -> Target:
        _read_claim(parsed, table.notation, in_percent)
        for name in ("measure", "unit"):
            parsed.put(name, parsed.text(name) or None)
        parsed.fields = {**(defaults or {}), **parsed.fields}
        return Target.of("the row", parsed.fields)

    context = context_of(table, read_target)
    for parsed in pair_rows(start_rows(table), lambda parsed: read_target(replace(parsed, fields={}, problems=[]))):
        if parsed.ready and not holds_result(parsed, keyed=keyed):
            leave_out_empty(parsed, is_expected=keyed and not table.mapping.skip_empty)
        elif parsed.ready:
            _ask_if_totals(parsed, _name_of(parsed))
        if parsed.ready:
            parsed.put("scale", read_finding(parsed, context, read_target(parsed)) or None)
        yield parsed


def _name_of(parsed: ParsedRow) -> str:
    names = (parsed.text("hypothesis"), parsed.text("label"), *parsed.unread.values())
    return next((name for name in names if isinstance(name, str) and name), "")


def _ask_if_totals(parsed: ParsedRow, name: str) -> None:
    """A table of results needs no such rule, since a line of totals matches none of the trial's hypotheses."""
    if parsed.answers.skip is None and len(name) < 40 and _OF_OTHER_ROWS.fullmatch(squash(name)):
        why = f"“{name}” may sum up the other rows, and then its numbers mean nothing here."
        parsed.ask("skip", why, {"true": "Leave this row out", "false": "Read it as any other"})


def _in_percent(table: Table) -> set[str]:
    return {column.role for column in table.columns if _PER_CENT.search(column.header)}


def _percentage(notation: Notation, cell: Cell) -> float:
    """A cell under a header such as “Prior (%)”."""
    if as_text(cell).endswith(("%", "％")):
        return notation.proportion(cell)
    # A workbook stores 30% as 0.3, and people write probabilities under such a header too.
    if 0 < (number := notation.number(cell)) < 1:
        raise ValueError(
            f"Under a header in per cent, “{as_text(cell)}” could mean {number * 100:g}% or {number:g}%. "
            "Type it with its % sign, or take the per cent out of the header."
        )
    return from_per_cent(number)


def _read_claim(parsed: ParsedRow, notation: Notation, in_percent: set[str]) -> None:
    has = parsed.cells.__contains__  # most tables have few of these columns
    for name in filter(has, _KEYWORDS):
        parsed.put(name, words.keyword(parsed.text(name)) or None)
    for name in filter(has, _PROPORTIONS):
        read = partial(_percentage, notation) if name in in_percent else notation.proportion
        parsed.put(name, parsed.value(name, read))
    for name in filter(has, ("margin", "benchmark", "planned_effect", "worthwhile")):
        read = notation.number
        if parsed.fields.get("scale") == "proportion":
            read = partial(_percentage, notation) if name in in_percent else notation.proportion
        parsed.put(name, parsed.value(name, read))
    parsed.put("alpha_sides", parsed.value("alpha_sides", words.sides))
    for name in filter(has, COSTS):
        if (cost := parsed.value(name, notation.number)) is not None:
            parsed.fields.setdefault("consequences", {})[name] = cost
    parsed.put("effect_prior", parsed.value("effect_prior", _mixture))
    parts = {"effect_prior_mean", "effect_prior_sd"}
    if given := parts & parsed.cells.keys():
        if "effect_prior" in parsed.cells:
            parsed.problems.append(
                FieldError(
                    "/effect_prior", "Give the prior on the effect once: as JSON, or as a mean and SD.", "duplicate"
                )
            )
        elif given != parts:
            parsed.problems.append(
                FieldError(f"/{(parts - given).pop()}", "A prior on the effect needs both a mean and an SD.", "missing")
            )
        else:
            mean, sd = (parsed.value(f"effect_prior_{part}", notation.number) for part in ("mean", "sd"))
            parsed.put("effect_prior", [{"weight": 1.0, "mean": mean, "sd": sd}])


def _mixture(cell: Cell) -> object:
    try:
        return json.loads(str(cell))
    except ValueError, RecursionError:
        raise ValueError('Write the prior on the effect like [{"weight": 1, "mean": -0.22, "sd": 0.15}].') from None
