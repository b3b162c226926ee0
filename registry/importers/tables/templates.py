"""Empty tables to fill in, with the headers that need no mapping."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from registry.importers.questions import Target
from registry.queries.spreadsheets import csv_file

Format = Literal["csv", "xlsx"]
MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
_ROWS_TO_FILL = 1_000
_ESSENTIALS = 6  # the columns of hypotheses from the key to the direction


@dataclass(frozen=True)
class TemplateColumn:
    name: str
    help: str
    choices: Sequence[str] = ()
    width: int = 14


_ARM_HELP = {
    "name": "Optional. The name of the {} arm.",
    "events": "Instead of an estimate, or beside it: patients with the event in the {} arm.",
    "n": "Patients in the {} arm. A single arm leaves the control's columns empty.",
    "mean": "Instead of events: the mean in the {} arm.",
    "sd": "The standard deviation in the {} arm, not the standard error.",
}
RESULT_COLUMNS = (
    TemplateColumn("hypothesis", "The key of the hypothesis."),
    TemplateColumn("statement", "A reminder. It is not read.", width=50),
    TemplateColumn("p", "As printed: 0.03, <0.001 or 1.2e-8."),
    TemplateColumn("sides", "1 or 2. Empty means 2.", ("1", "2"), 8),
    TemplateColumn("estimate", "Treated against control. Give a ratio itself, not its logarithm."),
    TemplateColumn("ci_low", "The lower limit of the interval."),
    TemplateColumn("ci_high", "The upper limit of the interval."),
    TemplateColumn("ci_level", "Empty means 0.95."),
    TemplateColumn("se", "Instead of an interval. For a ratio, the standard error of its logarithm."),
    TemplateColumn("observed", "Only if there is no estimate: as_predicted or opposite.", ("as_predicted", "opposite")),
    TemplateColumn("multiplicity_adjusted", "true or false. Empty means false.", ("true", "false"), 22),
    TemplateColumn("look", "final, or interim-1, interim-2 and so on. If it is empty, an analyst is asked."),
    TemplateColumn("information", "At an interim look or an early stop, the share of the planned information: 0.5."),
    *(
        TemplateColumn(f"{side}_{part}", about.format(side))
        for side in ("treated", "control")
        for part, about in _ARM_HELP.items()
    ),
    TemplateColumn("reason", "Only to correct a recorded result: why.", width=30),
)
HYPOTHESIS_COLUMNS = (
    TemplateColumn("key", "A short name without spaces, such as H1.", width=8),
    TemplateColumn("statement", "The hypothesis, in a sentence.", width=45),
    TemplateColumn("prior", "The probability that it is true: 0.3 or 30%.", width=8),
    TemplateColumn("justification", "Why the prior is what it is.", width=45),
    TemplateColumn(
        "scale", "ratio, difference, or proportion for a single arm.", ("ratio", "difference", "proportion")
    ),
    TemplateColumn("direction", "Treated against control: lower, higher or either.", ("lower", "higher", "either")),
    TemplateColumn("outcome", "Optional. What is measured, and when.", width=30),
    TemplateColumn("measure", "Optional. Such as hazard ratio."),
    TemplateColumn("concerns", "benefit or harm. Empty means benefit.", ("benefit", "harm")),
    TemplateColumn(
        "design",
        "superiority, non_inferiority or equivalence. Empty means superiority.",
        ("superiority", "non_inferiority", "equivalence"),
    ),
    TemplateColumn("margin", "For non-inferiority and equivalence, on the natural scale, such as 1.3."),
    TemplateColumn("worthwhile", "Optional. The smallest worthwhile effect, on the natural scale."),
    TemplateColumn(
        "effect_prior_mean", "Optional. A normal prior on the effect; for a ratio, on its logarithm.", width=18
    ),
    TemplateColumn("effect_prior_sd", "That prior's standard deviation.", width=16),
    TemplateColumn("action", "Optional. What would be done if the hypothesis were believed.", width=30),
    TemplateColumn("false_positive_cost", "Optional. The cost of acting if it is false.", width=20),
    TemplateColumn("false_negative_cost", "The cost of not acting if it is true, in the same units.", width=20),
    TemplateColumn("planned_effect", "The effect that the trial was designed to find, on the natural scale.", width=16),
    TemplateColumn("benchmark", "The value to beat, if that is not no effect. A proportion needs one, such as 0.2."),
    TemplateColumn(
        "opposite_share", "Optional. If it is false, the chance of the opposite. Empty means 0.2.", width=16
    ),
    TemplateColumn("protocol", "Only if results have been seen: where the hypothesis was prespecified.", width=30),
)


def results_template(targets: Iterable[Target], extension: Format) -> bytes:
    return _write(RESULT_COLUMNS, [(target.key, target.statement) for target in targets], extension)


def hypotheses_template(extension: Format, begun: Iterable[Mapping[str, object]] = ()) -> bytes:
    rows = [[str(fields.get(column.name) or "") for column in HYPOTHESIS_COLUMNS[:_ESSENTIALS]] for fields in begun]
    return _write(HYPOTHESIS_COLUMNS, rows, extension)


def _write(columns: Sequence[TemplateColumn], rows: Sequence[Sequence[str]], extension: Format) -> bytes:
    if extension == "csv":
        padded = ([*row, *[""] * (len(columns) - len(row))] for row in rows)
        return csv_file([[column.name for column in columns], *padded])
    import xlsxwriter  # here, so that only a web process that is asked for a workbook holds it

    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Table")
        bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        sheet.freeze_panes(1, 1)
        for place, column in enumerate(columns):
            # As text, a key such as 1.10 and a p-value such as 0.050 keep the digits that were typed.
            sheet.set_column(place, place, column.width, text if column.name in ("hypothesis", "key", "p") else None)
            sheet.write_string(0, place, column.name, bold)
            rule = {"validate": "list", "source": list(column.choices)} if column.choices else {"validate": "any"}
            sheet.data_validation(1, place, max(len(rows), _ROWS_TO_FILL), place, rule | {"input_message": column.help})
        for number, row in enumerate(rows, 1):
            for place, cell in enumerate(row):
                sheet.write_string(number, place, cell)
    return file.getvalue()
