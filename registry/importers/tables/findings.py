"""A row's numbers as its hypothesis needs them: on the natural scale, treated against control."""

from collections.abc import Callable
from dataclasses import replace

from registry.errors import FieldError
from registry.importers import effects
from registry.importers.questions import SCALES, Target, scales_for
from registry.importers.tables import arms, doubts, readings, significance, words
from registry.importers.tables.agreement import Numbers, Reading
from registry.importers.tables.context import Context
from registry.importers.tables.mapping import RowAnswers
from registry.importers.tables.numbers import Rounded
from registry.importers.tables.printed import Printed, read_printed
from registry.importers.tables.rows import ParsedRow, start_rows
from registry.importers.tables.table import Table

_ROWS_COMPARED = 100


def context_of(table: Table, target_of: Callable[[ParsedRow], Target | None]) -> Context:
    """With what the first rows show of their columns, whatever has been answered about them."""
    context, rows = Context.of(table), []
    for parsed in start_rows(table, table.sample[:_ROWS_COMPARED]):
        target = target_of(parsed) or Target("", "", "either")
        parsed.answers = RowAnswers()
        printed = read_printed(parsed, context)
        is_plain = target.design == "superiority" and target.benchmark is None and not printed.in_per_cent
        if parsed.ready and is_plain and not context.is_spelt_out(parsed):
            proposal = readings.propose(parsed, printed, context, target)
            numbers = readings.with_statistic(printed, proposal)
            rows.append((replace(numbers, adjusted=bool(parsed.fields.get("multiplicity_adjusted"))), proposal))
    return replace(context, suspected=readings.suspected_of(rows))


def read_finding(parsed: ParsedRow, context: Context, target: Target) -> str:
    """Fill in the result's numbers, asking wherever the row leaves them in doubt. Returns their scale."""
    printed = read_printed(parsed, context)
    named = printed.scale or parsed.answers.scale or ""
    if not target.scale and named in SCALES:  # only the calculator's rows may lack one
        target = replace(target, scale="difference" if named == "difference" else "ratio")
    if parsed.ready and parsed.answers.scale == "other":
        effects.leave_out(parsed)
        printed.numbers = replace(printed.numbers, estimate=None, limits=None, se=None)
    elif parsed.ready and "estimate" in parsed.fields:
        _settle_units(parsed, printed, target)
        confirmed = parsed.value("units_confirmed", words.yes_or_no) or parsed.answers.units_confirmed
        parsed.confirm_units(confirmed, parsed.answers.scale)
    if not parsed.ready:
        return target.scale
    proposal = readings.propose(parsed, printed, context, target)
    numbers = readings.with_statistic(printed, proposal)
    significance.put_statistic(parsed, printed, numbers)
    if len(proposal["scale"].likely) == 1 and not _suits(parsed, printed, proposal["scale"].likely[0], target):
        return target.scale
    if context.is_spelt_out(parsed):
        reading, numbers = Reading(*(proposal[name].likely[0] for name in Reading._fields)), Numbers()
    else:
        reading, numbers = doubts.settle(parsed, numbers, proposal, context, target, printed.said)
    significance.check_null(parsed, printed, target)
    scale = target.scale or reading.scale.removeprefix("log_")
    if not parsed.asks("scale"):
        _apply(parsed, printed, numbers, reading)
        if parsed.answers.adjustment == "use_statistic" and "p" in parsed.fields:
            significance.unadjust(parsed, scale)
    target = target if target.scale else replace(target, scale=scale)
    arms.read_arms(parsed, context)
    _settle_sign(parsed, target, doubtful=context.leaves_order_open(parsed, printed.said))
    if "arms" in parsed.fields and not context.is_spelt_out(parsed):
        arms.compare_with_arms(parsed, target)
    return scale


def _settle_units(parsed: ParsedRow, printed: Printed, target: Target) -> None:
    answers, scale = parsed.answers, printed.scale or target.scale
    if target.scale == "proportion":
        if printed.in_per_cent:
            _from_per_cent(parsed, printed)
        if not all(0 < limit < 1 for limit in parsed.fields.get("ci", ())):
            printed.numbers = replace(printed.numbers, limits=None)  # a logit cannot hold them
    elif answers.scale == "per_cent_ratio" and printed.scale in ("", "ratio"):
        parsed.fields.pop("se", None)  # it may be on any of three scales
        printed.scale, printed.numbers = "ratio", replace(printed.numbers, se=None)
        _from_per_cent(parsed, printed)
    elif scale == "ratio" == target.scale and printed.in_per_cent:
        # It could as well be an efficacy, which is one minus the ratio.
        parsed.doubt("scale", "The estimate is in per cent.", without=("ratio", "log_ratio", "difference"))
    elif printed.scale == "ratio" == target.scale and not answers.scale and effects.may_be_per_cent(parsed.fields):
        parsed.doubt_per_cent()
    elif printed.in_per_cent and answers.per_cent == "proportion":
        _from_per_cent(parsed, printed)
    elif printed.in_per_cent and target.unit_in_doubt and not answers.per_cent:
        parsed.doubt("per_cent", "The estimate is in per cent.")
    elif printed.in_per_cent:
        parsed.remarks.append("Read in percentage points.")


def _from_per_cent(parsed: ParsedRow, printed: Printed) -> None:
    def shrunk(number: Rounded) -> Rounded:
        return Rounded(number.value / 100, number.slack / 100)

    effects.divide_by_100(parsed.fields)
    parsed.remarks.append("Turned from per cent.")
    estimate, limits, se = printed.numbers.estimate, printed.numbers.limits, printed.numbers.se
    printed.numbers = replace(
        printed.numbers,
        estimate=estimate and shrunk(estimate),
        limits=limits and (shrunk(limits[0]), shrunk(limits[1])),
        se=se and shrunk(se),
    )


def _suits(parsed: ParsedRow, printed: Printed, scale: str, target: Target) -> bool:
    if target.scale == "proportion":
        scale = printed.scale or scale
    if not target.scale or scale == target.scale or scale in scales_for(target.scale):
        return True
    detail = f"The row gives a {scale.replace('_', ' ')}, but {target.key} is registered as a {target.scale}."
    parsed.problems.append(
        FieldError(f"/{printed.role}", detail + " Check the row and the hypothesis.", "inconsistent")
    )
    return False


def _apply(parsed: ParsedRow, printed: Printed, numbers: Numbers, reading: Reading) -> None:
    fields = parsed.fields
    if "ci" in fields and reading.ci_level != 0.95:
        fields["ci_level"] = reading.ci_level
    if "p" in fields and reading.sides == 1 and "sides" not in fields and not parsed.asks("sides"):
        fields["sides"] = 1
        parsed.remarks.append("The p-value is one tail of the statistic, and is read as one-sided.")
    if "estimate" not in fields:
        return
    if reading.scale == "ratio" == reading.se_scale and "se" in fields and fields["estimate"] > 0:
        fields["se"] /= fields["estimate"]
        parsed.remarks.append("The standard error was the ratio's, and is now its logarithm's.")
    logarithms = ["estimate"] if reading.scale == "log_ratio" else []
    if "ci" in fields and numbers.effect(reading.scale).scale_of_limits == "log_ratio":
        logarithms.append("ci")
    if logarithms:
        parts = {name: fields[name] for name in logarithms}
        parsed.value(printed.role, lambda _: effects.exponentiate(parts))
        fields.update(parts)
        what = "The limits were the logarithm's, and are now the ratio's."
        parsed.remarks.append(what if logarithms == ["ci"] else "Turned from a logarithm into a ratio.")


def _settle_sign(parsed: ParsedRow, target: Target, *, doubtful: bool) -> None:
    fields = parsed.fields
    parsed.put("observed", words.keyword(parsed.text("observed")) or parsed.answers.observed)
    if "estimate" not in fields:
        # Limits without their estimate are a fault that validation names.
        if target.direction != "either" and not fields.keys() & {"observed", "ci", "se", "arms"}:
            parsed.doubt("observed", "There is no estimate.")
    elif target.scale == "proportion":
        return
    elif parsed.answers.comparison == "reversed":
        effects.reverse(parsed, target.scale)
    elif doubtful and not parsed.answers.comparison:
        parsed.doubt("comparison")
