"""The user's answers about a table: all that an upload's `mapping` may say."""

from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError

from registry.errors import Invalid
from registry.importers.questions import ScaleAnswer
from registry.inputs.base import Input, Text, faults_of

Sides = Annotated[Literal[1, 2], BeforeValidator(lambda value: int(value) if value in ("1", "2") else value)]


class Answers(Input):
    """Answers that may be given for one row or for all. A row's own `sides`, `look` or `ci_level` cell comes first."""

    # Not strict: the pages send every answer as text.
    model_config = ConfigDict(strict=False, frozen=True)

    scale: ScaleAnswer | None = Field(None, description="What the estimate is. `other` leaves it out.")
    se_scale: Literal["log_ratio", "ratio"] | None = Field(None, description="What a ratio's standard error is of.")
    comparison: Literal["as_printed", "reversed"] | None = Field(
        None, description="`as_printed` if the row is treated against control; `reversed` to turn it round."
    )
    control_arm: str | None = Field(None, max_length=200, description="Of two named arms, the name of the control.")
    sides: Sides | None = None
    adjustment: Literal["none", "adjusted", "use_statistic"] | None = Field(
        None, description="Whether p is adjusted for multiplicity. `use_statistic` sets the printed p and limits aside."
    )
    ci_adjustment: Literal["none", "adjusted"] | None = Field(
        None, description="Whether the limits beside an adjusted p are adjusted too. If so they are set aside."
    )
    tests: Literal["no_effect", "margin", "benchmark"] | None = Field(
        None, description="The null hypothesis of the p-value."
    )
    disagreement: Literal["keep", "drop_interval", "drop_se", "drop_test"] | None = Field(
        None, description="What to do with a row whose numbers disagree. Rows that agree are left alone."
    )
    per_cent: Literal["points", "proportion"] | None = Field(
        None, description="Whether a difference of 5% is 5 or 0.05 in the hypothesis's units."
    )
    units_confirmed: bool | None = Field(None, description="The numbers are in the hypothesis's units as they stand.")
    statistic_kind: Literal["z", "t", "f", "chi2", "deviance"] | None = None
    ci_level: float | None = Field(None, gt=0, lt=1)
    look: str | None = Field(None, max_length=20)


class RowAnswers(Answers):
    hypothesis: str | None = Field(None, description="The key of the hypothesis that the row reports.")
    skip: bool | None = Field(None, description="Leave the row out. `false` keeps one that looks like a total.")
    observed: Literal["as_predicted", "opposite"] | None = None
    cells: dict[str, Text] = Field({}, description="Text to read in place of the row's cells, by role, such as `p`.")


class TableMapping(Answers):
    sheet: str | None = Field(None, description="The workbook's sheet to read.")
    decimal: Literal["point", "comma"] | None = Field(None, description="The decimal mark, for numbers such as 1.250.")
    columns: dict[str, str] = Field({}, description="A role, or `ignore`, for each header that needs one.")
    skip_empty: bool = Field(False, description="Leave out rows that name a hypothesis and hold no result.")
    rows: dict[int, RowAnswers] = Field({}, description="Answers by row number, as a spreadsheet shows it.")

    def for_row(self, number: int) -> RowAnswers:
        own = self.rows.get(number)
        if own is None:
            return self._shared
        return self._shared.model_copy(update=own.model_dump(exclude_defaults=True))

    @cached_property
    def _shared(self) -> RowAnswers:
        return RowAnswers(**self.model_dump(include=set(Answers.model_fields)))


def read_mapping(given: str | bytes | dict[str, Any]) -> TableMapping:
    try:
        if isinstance(given, str | bytes):
            return TableMapping.model_validate_json(given.strip() or "{}")
        return TableMapping.model_validate(given)
    except ValidationError as error:
        raise Invalid(fault.under("/mapping") for fault in faults_of(error, TableMapping)) from None
