"""The shapes that all inputs share, and their faults in our own words."""

import re
from collections.abc import Iterable, Mapping
from datetime import date
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
    with_config,
)
from pydantic_core import ErrorDetails

from calculations.errors import Problem
from registry import limits
from registry.errors import Code, FieldError, Invalid, OverLimit, json_pointer
from registry.inputs.spellings import plain_date, respelt

#: JSON as it was sent or typed, in whole or in part. Once it is checked it becomes a typed record.
Fields = dict[str, Any]

# More than any shape has. Past it, listing each unknown field would take long and help nobody.
MOST_FIELDS = 60
MOST_SUGGESTIONS = 5
# Enough to get from `["NA"]` through `"NA"` and null to a field left out.
MOST_RESPELLINGS = 3


class CodedValueError(ValueError):
    """For a validator to raise. A plain `ValueError` gets the code `malformed`."""

    def __init__(self, message: str, code: Code) -> None:
        super().__init__(message)
        self.code = code


class Input(BaseModel):
    # Strict, so that `true` is never a prior of 1. Built on first use, so that `calc` pays only for its own.
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _has_few_fields(cls, sent: object) -> object:
        if isinstance(sent, dict) and len(sent) > MOST_FIELDS:
            raise CodedValueError(
                f"This has {len(sent):,} fields. Keep only these: {', '.join(cls.model_fields)}.", "unknown_field"
            )
        return sent


def _few_fields(sent: object) -> object:
    if isinstance(sent, dict) and len(sent) > MOST_FIELDS:
        raise CodedValueError(f"This has {len(sent):,} fields, nearly all of them unknown.", "unknown_field")
    return sent


#: A value inside an input is a TypedDict, so that it is plain JSON. Decorate it with this, and annotate its uses so.
nested = with_config(ConfigDict(extra="forbid", strict=True, allow_inf_nan=False))
FewFields = BeforeValidator(_few_fields)


def text(*, at_most: int, at_least: int = 0) -> StringConstraints:
    # PostgreSQL cannot store NUL, and SVG and PDF metadata cannot hold the other control characters.
    return StringConstraints(
        strip_whitespace=True, min_length=at_least, max_length=at_most, pattern=r"^[^\x00-\x08\x0b\x0c\x0e-\x1f]*$"
    )


def _day(value: object) -> object:
    try:
        return date.fromisoformat(plain_date(value)) if isinstance(value, str) else value
    except ValueError:
        raise ValueError("Give a real date as year-month-day, such as 2027-03-31.") from None


Text = Annotated[str, text(at_most=limits.TEXT_CHARACTERS)]
RequiredText = Annotated[str, text(at_least=1, at_most=limits.TEXT_CHARACTERS)]
Line = Annotated[str, text(at_least=1, at_most=500)]
Day = Annotated[date, BeforeValidator(_day)]
Email = Annotated[str, text(at_least=3, at_most=254), Field(examples=["colleague@example.org"])]

_WHEN_MISSING = {
    "key": "Give the hypothesis a short key, such as H1.",
    "hypothesis": "Give the key of the hypothesis, such as H1.",
    "statement": "State the hypothesis in a sentence.",
    "justification": "Give a justification: say why the prior is what it is.",
    "scale": "Give the scale of the effect: ratio or difference.",
    "direction": "Give the direction that the hypothesis predicts: lower, higher or either.",
    "data_seen": "Declare what outcome data have been seen: none, blinded or unblinded.",
    "title": "Give the trial a title.",
    "reason": "Give a reason.",
    "accept": "Say whether you accept the invitation: true or false.",
}
_WHEN_MISTYPED = {
    "float_type": "a number",
    "finite_number": "a finite number",
    "int_type": "a whole number",
    "string_type": "text",
    "string_unicode": "valid Unicode text",
    "string_pattern_mismatch": "text without control characters",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "an object with named fields",
    "model_type": "an object with named fields",
    "date_type": "a date such as 2027-03-31",
}
_BAD_TEXT = ("string_unicode", "string_pattern_mismatch")
_PAST_A_BOUND = ("greater_than", "greater_than_equal", "less_than", "less_than_equal")


def missing(name: str) -> str:
    return _WHEN_MISSING.get(name, f"Give the {name.replace('_', ' ')}.")


@lru_cache(maxsize=1_000)  # every row of a batch tends to have the same unknown fields
def _nearest_field(name: str, shape: type[Input]) -> str | None:
    stem = re.split(r"[\W_]", name)[0]  # as in p.value and ci_low
    if stem in shape.model_fields:
        return next(iter(get_close_matches(name, shape.model_fields, n=1, cutoff=0.8)), stem)
    return next(iter(get_close_matches(name, shape.model_fields, n=1)), None)


def _explained(error: ErrorDetails, suggest_from: type[Input] | None) -> tuple[str, Code]:
    name = next((str(step) for step in reversed(error["loc"]) if isinstance(step, str)), "")
    subject = f"“{name}”" if name else "This"
    kind, context = error["type"], error.get("ctx", {})
    if kind == "extra_forbidden":
        near = suggest_from and len(error["loc"]) == 1 and _nearest_field(name[:64].lower(), suggest_from)
        return f"There is no field “{name[:64]}”. " + (
            f"Did you mean “{near}”?" if near else "Remove it."
        ), "unknown_field"
    if name and (kind in ("missing", "string_too_short") or (error["input"] is None and name in _WHEN_MISSING)):
        return missing(name), "missing"
    if kind == "value_error":
        return str(context["error"]), getattr(context["error"], "code", "malformed")
    if kind in ("literal_error", "enum"):
        return f"{subject} must be {context['expected']}.".replace("'", ""), "invalid_choice"
    if kind == "string_too_long":
        return f"{subject} is too long. Shorten it to {context['max_length']:,} characters.", "too_long"
    if kind == "too_long":
        return f"{subject} has too many entries. Give at most {context['max_length']:,}.", "too_long"
    if kind == "too_short":
        return f"{subject} has too few entries. Give at least {context['min_length']:,}.", "missing"
    if kind in _WHEN_MISTYPED:
        return f"{subject} must be {_WHEN_MISTYPED[kind]}.", "malformed" if kind in _BAD_TEXT else "wrong_type"
    return f"{subject} is not valid. {error['msg']}.", "out_of_range" if kind in _PAST_A_BOUND else "invalid"


def faults_of(error: ValidationError, shape: type[Input]) -> list[FieldError]:
    return [
        (OverLimit if each.get("ctx") == {"max_length": limits.TEXT_CHARACTERS} else FieldError)(
            json_pointer(*each["loc"]),
            *_explained(each, shape if index < MOST_SUGGESTIONS else None),
        )
        for index, each in enumerate(error.errors(include_url=False))
    ]


class SchemaError(Invalid):
    """`sound` has the fields that have the right shape, so that their meaning can be checked in the same round."""

    def __init__(self, faults: list[FieldError], sent: object, shape: type[Input]) -> None:
        super().__init__(faults)
        at_fault = {field_at(fault.pointer) for fault in faults}
        fields = sent if isinstance(sent, dict) else {}
        self.sound = {name: fields[name] for name in shape.model_fields if name in fields and name not in at_fault}


def parse[Shape: Input](shape: type[Shape], sent: object, respellings: int = MOST_RESPELLINGS) -> Shape:
    """Check what was sent against its shape, or raise `SchemaError` with every fault."""
    try:
        return shape.model_validate(sent)
    except ValidationError as error:
        plainer = respelt(sent, error.errors(include_url=False), needed=_WHEN_MISSING) if respellings else None
        if plainer is None:
            raise SchemaError(faults_of(error, shape), sent, shape) from None
    return parse(shape, plainer, respellings - 1)


def field_at(pointer: str) -> str:
    return pointer.split("/")[1] if pointer else ""


def faults_from(problems: Iterable[Problem], *, only: Mapping[str, Any] | None = None) -> list[FieldError]:
    """The maths' problems as faults; with `only`, those about fields that it gives a value."""
    return [
        FieldError(problem.pointer, problem.message, problem.code)
        for problem in problems
        if only is None or only.get(field_at(problem.pointer)) is not None
    ]


def refuse_if(faults: list[FieldError]) -> None:
    if faults:
        raise Invalid(faults)
