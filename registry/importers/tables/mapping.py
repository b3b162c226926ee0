"""The user's answers about a table: all that an upload's `mapping` may say."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from registry.errors import Fault, Invalid

Sides = Annotated[Literal[1, 2], BeforeValidator(lambda value: int(value) if value in ("1", "2") else value)]


class Answers(BaseModel):
    """Answers that may be given for one row or for all. A row's own `sides`, `look` or `ci_level` cell comes first."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    scale: Literal["ratio", "log_ratio", "difference"] | None = Field(None, description="What the estimate is.")
    se_scale: Literal["log_ratio", "ratio"] | None = Field(None, description="What a ratio's standard error is of.")
    comparison: Literal["as_printed", "reversed"] | None = Field(
        None, description="`as_printed` if the row is treated against control; `reversed` to turn it round."
    )
    sides: Sides | None = None
    adjustment: Literal["none", "adjusted", "use_statistic"] | None = Field(
        None, description="Whether p is adjusted for multiplicity. `use_statistic` sets the printed p and limits aside."
    )
    tests: Literal["no_effect", "margin"] | None = Field(None, description="The null hypothesis of the p-value.")
    statistic_kind: Literal["z", "t", "f", "chi2", "deviance"] | None = None
    ci_level: float | None = Field(None, gt=0, lt=1)
    look: str | None = Field(None, max_length=20)


class RowAnswers(Answers):
    hypothesis: str | None = Field(None, description="The key of the hypothesis that the row reports.")
    skip: bool = Field(False, description="Leave the row out.")
    observed: Literal["as_predicted", "opposite"] | None = None
    cells: dict[str, str] = Field({}, description="Text to read in place of the row's cells, by role, such as `p`.")


class TableMapping(Answers):
    sheet: str | None = Field(None, description="The workbook's sheet to read.")
    decimal: Literal["point", "comma"] | None = Field(None, description="The decimal mark, for numbers such as 1.250.")
    columns: dict[str, str] = Field({}, description="A role, or `ignore`, for each header that needs one.")
    skip_empty: bool = Field(False, description="Leave out rows that name a hypothesis and hold no result.")
    rows: dict[int, RowAnswers] = Field({}, description="Answers by row number, as a spreadsheet shows it.")

    def for_row(self, number: int) -> RowAnswers:
        shared = {name: value for name in Answers.model_fields if (value := getattr(self, name)) is not None}
        own = self.rows.get(number)
        if own is None:
            return RowAnswers(**shared) if shared else _NO_ANSWERS
        return own.model_copy(update={name: value for name, value in shared.items() if getattr(own, name) is None})


_NO_ANSWERS = RowAnswers()


def read_mapping(given: str | dict[str, Any]) -> TableMapping:
    try:
        if isinstance(given, str):
            return TableMapping.model_validate_json(given.strip() or "{}")
        return TableMapping.model_validate(given)
    except ValidationError as error:
        raise Invalid(
            Fault("/".join(["/mapping", *map(str, fault["loc"])]), f"{fault['msg']}.") for fault in error.errors()
        ) from None
