"""A record's smaller files: its summary table as CSV, a chart as SVG, its citation. Pages and the API serve them."""

from collections.abc import Mapping
from typing import Any

from registry.enums import Status
from registry.errors import NotFound
from registry.inputs.result import ARM_FIELDS, flat_arms
from registry.queries.exports import LATER_ASSESSMENT, LATER_PLAN, POOLED, assessment_cells, pooled_cells
from registry.queries.spreadsheets import csv_file
from registry.records.record import HypothesisView, Record
from reports.blocks import charts_in
from reports.exports.citation import FILES, Style, address, citation
from reports.exports.files import CSV, File
from reports.presenter.hypothesis import present_hypothesis
from reports.presenter.terms import voice_of, why_unreported
from reports.wording import summary

_FROM_PLAN = ("statement", "role", "design", "measure", "scale", "direction")
_FROM_RESULT = ("look", "estimate", "ci_low", "ci_high", "ci_level", "p_as_printed")
_FROM_ASSESSMENT = ("kind", "posterior_at_most", "posterior_ceiling", "false_positive_at_least", "bound_at_limit")
_EXACT = ("as_predicted", "worthwhile", "opposite", "within_margin")
_FROM_ARMS = ("risk_difference", "number_needed_to_treat")
_COLUMNS = (
    *("hypothesis", *_FROM_PLAN, "timing", "retired", "prior_stated", "prior_used", *_FROM_RESULT),
    *("p_used_relation", "p_used", *_FROM_ASSESSMENT, *(f"exact_{name}" for name in _EXACT)),
    *("threshold", "verdict", "warnings", "reading"),
    # New columns go last, so that a program which counts columns keeps working.
    *(*LATER_PLAN, "information", *ARM_FIELDS, *_FROM_ARMS, *LATER_ASSESSMENT, *POOLED),
)
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def _named(record_id: str | None, ending: str) -> str:
    return "-".join(filter(None, ["beforehand", record_id, ending]))


def pdf_file(record_id: str | None, content: bytes) -> File:
    return File(_named(record_id, "report.pdf"), "application/pdf", content)


def _row(record: Record, hypothesis: HypothesisView) -> list[object]:
    fields, result = hypothesis.counted.fields, hypothesis.result
    row = {
        **{name: getattr(fields, name) for name in (*_FROM_PLAN, *LATER_PLAN)},
        "hypothesis": hypothesis.key,
        "timing": hypothesis.timing,
        "retired": hypothesis.retired,
        "prior_stated": fields.prior,
        "prior_used": hypothesis.prior,
        "reading": f"{why_unreported(record, hypothesis)}.",
    }
    if result:
        assessment: Mapping[str, Any] = result.assessment
        data, voice = assessment["data"], voice_of(hypothesis)
        low, high = data["ci"] or (None, None)
        row |= assessment_cells(assessment) | flat_arms(result.fields.arms) | pooled_cells(result.combined)
        row |= {name: (data["arms"] or {}).get(name) for name in _FROM_ARMS}
        row |= {
            "look": result.look,
            "information": result.fields.information,
            "estimate": data["estimate"],
            "ci_low": low,
            "ci_high": high,
            "ci_level": data["ci"] and data["ci_level"],
            "p_as_printed": data["p_printed"],
            # A bare "=" would be taken for a formula.
            "p_used_relation": {"=": "exactly", "<": "below", ">": "above"}.get(data["p_relation"]),
            "p_used": data["p"],
            "warnings": " ".join(warning["message"] for warning in assessment["warnings"]),
            "reading": summary(result.assessment, voice.concerns, voice.timing),
        }
    return [row.get(name) for name in _COLUMNS]


def summary_csv(record: Record) -> File:
    """A row for each hypothesis, with unrounded figures."""
    content = csv_file([_COLUMNS, *(_row(record, hypothesis) for hypothesis in record.hypotheses)])
    return File(_named(record.id, "summary.csv"), CSV, content)


def report_docx(record: Record) -> File:
    # python-docx and Pillow take a tenth of a second to load, which no other request should pay.
    from reports.exports.manuscript import manuscript

    return File(_named(record.id, "report.docx"), DOCX, manuscript(record))


def chart_svg(record: Record, key: str, name: str) -> File:
    if key not in record.by_key:
        raise NotFound("This record has no hypothesis with that key.")
    sections = present_hypothesis(record, record.by_key[key]).sections
    charts = {name: chart for section in sections for name, chart in charts_in(section.blocks) if name}
    if name not in charts:
        raise NotFound(f"This hypothesis has no such chart. It has: {', '.join(charts) or 'none'}.")
    source = f"Source: Beforehand, hypothesis {key}" + (f" of {address(record)}" if record.id else "")
    source += " (a draft)" if record.status == Status.DRAFT else ""
    return File(_named(record.id, f"{key}-{name}.svg"), "image/svg+xml", charts[name].captioned_svg(source).encode())


def citation_file(record: Record, style: Style) -> File:
    extension, media_type = FILES[style]
    content = citation(record, style).encode()
    return File(_named(record.id, f"citation.{extension}"), f"{media_type}; charset=utf-8", content)
