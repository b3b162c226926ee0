"""A row's cells as the numbers that they print, before anything is made of them."""

from dataclasses import dataclass
from typing import Any

from calculations import InvalidInput, parse_p
from calculations.inputs.finding import LARGEST_DF
from calculations.inputs.pvalues import PValue
from registry.errors import FieldError
from registry.importers.tables import words
from registry.importers.tables.agreement import Numbers, Span
from registry.importers.tables.context import Context
from registry.importers.tables.numbers import (
    PrintedResult,
    Rounded,
    as_text,
    has_per_cent,
    is_missing,
    is_number,
    is_reference,
    is_unbounded,
    split_interval,
    split_result,
    without_marks,
    without_per_cent,
)
from registry.importers.tables.roles import ARM_OUTCOMES, ESTIMATES, NAMED_SCALES, NUMBERS, P_VALUES, STATISTICS
from registry.importers.tables.rows import ParsedRow
from registry.importers.tables.sheets import Cell
from registry.inputs.result import PLAIN_NUMBERS

_LARGEST = 1e100


@dataclass
class Printed:
    role: str  # of the estimate's column, if there is one
    scale: str  # as a header or a cell names it
    in_per_cent: bool
    numbers: Numbers
    df: list[float]  # the statistic's
    null: float | None
    remarks: list[str]  # the row's own notes and footnotes
    said: str  # those and the table's: all the words that may bear on the row


def holds_result(parsed: ParsedRow, *, keyed: bool) -> bool:
    """SAS prints an estimate of 0, and nothing else, for a reference level. Journals print “1 [Reference]”."""
    numbers = {role: cell for role, cell in parsed.cells.items() if role in NUMBERS or role in ARM_OUTCOMES}
    if any(map(is_reference, numbers.values())):
        return False
    return any(keyed or role not in ESTIMATES or not is_number(cell) for role, cell in numbers.items())


def read_printed(parsed: ParsedRow, context: Context) -> Printed:
    """Fills the row's fields with its numbers as they stand, all but the statistic, whose kind may be open."""
    cells, notation = parsed.cells, context.notation
    role = next((role for role in ESTIMATES if role in cells), "")
    if role in ("ratio", "log_ratio") and "difference" in cells:
        detail = "The row gives both a ratio and a difference, and its other numbers could be either's. Keep one."
        parsed.problems.append(FieldError("/difference", detail, "inconsistent"))
    parts = _parts(cells[role], context) if role else PrintedResult("")
    in_per_cent = has_per_cent(parts.estimate) or context.in_per_cent

    def number(cell: Cell) -> Rounded:
        return notation.rounded(without_per_cent(cell) if in_per_cent else cell)

    estimate = parsed.value(role, number, parts.estimate) if role else None
    limits = [parsed.value(name, number, cell) for name, cell in _limits(parsed, role, parts)]
    se = parsed.value(role, number, parts.se) if parts.se else parsed.value("se", number)
    parsed.put("estimate", estimate and estimate.value)
    parsed.put("se", se and se.value)
    pair = (limits[0], limits[1]) if limits and limits[0] and limits[1] else None
    parsed.put("ci", pair and [limit.value for limit in pair])
    level = parsed.value("ci_level", notation.proportion, parts.level or None)
    if level is not None and level >= 50:
        level = round(level / 100, 10)  # no level is that high, so it is a percentage
    parsed.put("ci_level", level if level is not None else parsed.answers.ci_level or context.level)
    for name in filter(cells.__contains__, PLAIN_NUMBERS):
        parsed.put(name, parsed.value(name, notation.proportion if name == "information" else notation.number))
    _read_p(parsed, parts, context)

    kind = next((role for role in STATISTICS if role in cells), "")
    statistic = parsed.value(kind, notation.rounded)
    if kind == "statistic":
        kind = parsed.text("statistic_kind").lower() or parsed.answers.statistic_kind or ""
    finite = [name for name in ("df", "df2") if name in cells and parsed.text(name).lower() not in ("", "inf")]
    df = [each for name in finite for each in parsed.value(name, notation.numbers) or []]
    # Beside no statistic they are the interval's. SAS's “DF 1” counts parameters.
    if not statistic and len(df) == 1 and df[0] >= 2 and (pair or se):
        parsed.fields.setdefault("ci_df", df[0])
    if estimate and pair:
        estimate, *both = _with_dropped_zeros(estimate, *pair)
        pair = (both[0], both[1]) if both[0].value <= both[1].value else None
    numbers = Numbers(statistic=statistic, kind=kind, df=span_of_df(parsed.fields.get("ci_df")))
    # What cannot be checked is left for validation to judge.
    has_level = 0.5 <= parsed.fields.get("ci_level", 0.95) < 1
    if has_level and all(map(_is_ordinary, filter(None, [estimate, se, statistic, *(pair or ())]))):
        numbers.estimate, numbers.limits, numbers.p = estimate, pair, _p_of(parsed.fields)
        numbers.se = se if se and se.value > 0 else None
    named = words.scale_of_measure(parts.measure) or words.scale_of_measure(parsed.text("measure"))
    remarks = context.remarks_on(parsed)
    return Printed(
        role=role,
        scale=role if role in NAMED_SCALES else named,
        in_per_cent=in_per_cent,
        numbers=numbers,
        df=df,
        null=parsed.value("null", notation.number),
        remarks=remarks,
        said="\n".join([*remarks, context.notes]).strip(),
    )


def span_of_df(df: float | None) -> Span | None:
    """Programs round Welch's and Satterthwaite's degrees of freedom, some to a whole number."""
    return Span(max(df - 0.5, df * 0.9), df + 0.5) if df and 0.1 <= df <= LARGEST_DF else None


def _parts(cell: Cell, context: Context) -> PrintedResult:
    if is_number(cell):
        return PrintedResult(cell)
    if context.brackets_hold_se and isinstance(cell, str) and "±" in cell:
        estimate, _, se = cell.partition("±")
        return PrintedResult(estimate.strip(), se=se.strip())
    parts = split_result(cell)
    if parts.measure and not words.scale_of_measure(parts.measure):
        return PrintedResult(cell)  # words such as “about” or “fell by” are not ours to drop
    if context.brackets_hold_se and is_number(without_per_cent(parts.interval)):
        return parts._replace(interval="", se=parts.interval)
    return parts._replace(interval="") if is_missing(parts.interval) else parts


def _limits(parsed: ParsedRow, role: str, parts: PrintedResult) -> list[tuple[str, Cell]]:
    """Both limits, each with the role of its cell; or neither."""
    cells = parsed.cells
    whole = (role, parts.interval) if parts.interval else ("ci", cells["ci"]) if "ci" in cells else None
    apart: list[tuple[str, Cell]] = [(name, cells[name]) for name in ("ci_low", "ci_high") if name in cells]
    if any(is_unbounded(cell) for _, cell in ([whole] if whole else apart)):
        parsed.remarks.append("The interval is open at one end, and is not used.")
        return []
    if whole:
        return [(whole[0], limit) for limit in parsed.value(whole[0], split_interval, whole[1]) or ()]
    if len(apart) == 1:
        absent = "ci_low" if "ci_high" in cells else "ci_high"
        detail = "The interval has only one limit. Give both, or neither."
        parsed.problems.append(FieldError(f"/{absent}", detail, "missing"))
        return []
    return apart


def _read_p(parsed: ParsedRow, parts: PrintedResult, context: Context) -> None:
    role = next((role for role in P_VALUES if role in parsed.cells), "")
    p = parsed.cells.get(role, parts.p)
    if role and parts.p:
        parsed.problems.append(FieldError(f"/{role}", "The row gives its p-value twice. Keep one.", "duplicate"))
    if p == "0.0" and context.p_places > 1:
        # pandas drops the zeros that would show how small.
        p = "<0." + "1".rjust(context.p_places, "0")
        parsed.remarks.append(f"A p-value of 0.0 in a column with {context.p_places} decimals is read as {p}.")
    if p != "":
        parsed.fields["p"] = p if isinstance(p, float) else without_marks(p) or p
    by_header = {"p_two_sided": 2, "p_one_sided": 1}.get(role) or parts.sides
    by_cell = parsed.value("sides", words.sides)
    if by_header and by_cell and by_header != by_cell:
        detail = "This disagrees with the header of the p-value. Mend one of them."
        parsed.problems.append(FieldError("/sides", detail, "inconsistent"))
    parsed.put("sides", by_header or by_cell)
    parsed.put("multiplicity_adjusted", role == "p_adjusted" or parsed.value("multiplicity_adjusted", words.yes_or_no))
    parsed.put("discrete", parsed.value("discrete", words.yes_or_no))


def _p_of(fields: dict[str, Any]) -> PValue | None:
    try:
        return parse_p(as_text(fields["p"])) if "p" in fields else None
    except InvalidInput:
        return None


def _with_dropped_zeros(*numbers: Rounded) -> list[Rounded]:
    """R and spreadsheets write 1.00 as 1. An estimate and its limits differ in their digits by one place at most."""
    most = 10 * min(number.slack for number in numbers)
    return [Rounded(number.value, min(number.slack, max(most, abs(number.value) * 0.005))) for number in numbers]


def _is_ordinary(number: Rounded) -> bool:
    return abs(number.value) + number.slack < _LARGEST and number.slack > 1 / _LARGEST
