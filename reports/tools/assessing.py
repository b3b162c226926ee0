"""Assessments with their summaries. Apart from the other requests, so that `calc` need not load those."""

from collections.abc import Iterable

from registry.errors import Invalid
from registry.inputs import calculation as inputs
from registry.inputs.base import Fields
from reports.wording import summary


def worded(calculation: inputs.Calculation) -> Fields:
    return {**calculation.assessment, "summary": summary(calculation.assessment, calculation.fields.get("concerns"))}


def assess_one(sent: object) -> Fields:
    return worded(inputs.calculate(sent))


def assess_each(sent: Iterable[object]) -> list[Fields | Invalid]:
    return [each if isinstance(each, Invalid) else worded(each) for each in inputs.calculate_each(sent)]
