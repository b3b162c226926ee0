"""A p-value as it was printed: what it says about the real one, and nothing more."""

import math
import re
import unicodedata
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from calculations.assessment import Relation
from calculations.errors import InvalidInput, Problem, invalid
from calculations.numerics.normal import LN_2

SMALLEST_EXPONENT = -9999
LONGEST_TEXT = 400  # room for the smallest double written out in full
LN_10 = math.log(10)

_SIGNS = str.maketrans({"≤": "<=", "⩽": "<=", "≦": "<=", "≥": ">=", "⩾": ">=", "≧": ">=", "−": "-", "–": "-", "·": "."})
_PRINTED = re.compile(
    r"""[(\[]?\s*(?:p(?:[-_. ]?value)?\s*:?\s*)?
    (?P<relation><\s?=|>\s?=|=\s?<|=\s?>|<|>|=)?\s*
    (?P<minus>-)?(?P<digits>\d+(?:[.,]\d*)?|[.,]\d+)
    (?:e(?P<exponent>[-+]?\d+)|\s*[x×*]\s*10\s*(?:\^|\*\*)?\s*(?P<power>-\d+))?
    \s*(?P<percent>%)?\s*[)\]]?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_DECIMAL = re.compile(r"0\.[0-9]+")  # most p-values, which need none of that care
_NOT_SIGNIFICANT = re.compile(r"(?:p\s*=\s*)?(?:n\.?\s?s\.?|no[nt][- ]?significant)", re.IGNORECASE)


class UninformativeP(InvalidInput):
    """A bare 0 or "NS": honest, but of no use unless a statistic or an interval stands beside it."""


class PValue(NamedTuple):
    """The real p lies between exp(log_low) and exp(log_high); `log` is its face value, or the printed limit."""

    relation: Relation
    log: float
    log_low: float
    log_high: float

    @classmethod
    def exactly(cls, log: float) -> PValue:
        return cls("=", log, log, log)

    @classmethod
    def below(cls, log: float) -> PValue:
        return cls("<", log, -math.inf, log)

    @classmethod
    def above(cls, log: float) -> PValue:
        return cls(">", log, log, 0.0)


def parse_p(p: str | float | Decimal) -> PValue:
    """Read text as printed, so that "0.05" stands for 0.045 to 0.055, or a number as exact."""
    if isinstance(p, str):
        if len(p) > LONGEST_TEXT:
            raise invalid("/p", "The p-value is too long. Give one number, such as 0.03 or <0.001.", "too_long")
        return _parse_text(p)
    if isinstance(p, float) and 0 < p <= 1:
        return PValue.exactly(math.log(p))
    if isinstance(p, bool) or not isinstance(p, float | int | Decimal) or not Decimal(p).is_finite():
        raise invalid("/p", "The p-value must be a number, or text such as <0.001.", "wrong_type")
    value = Decimal(p)
    _check_range(value)
    if not value:
        raise _bare_zero()
    return PValue.exactly(_log(value))


@lru_cache(maxsize=4096)
def _parse_text(text: str) -> PValue:
    relation, value = _read(text)
    _check_range(value)
    unit = Decimal((0, (1,), int(value.as_tuple().exponent)))
    if relation == "<":
        if not value:
            raise invalid(
                "/p", "A p-value cannot be below 0. Give the limit that was meant, such as <0.001.", "out_of_range"
            )
        return PValue.below(_log(value))
    if relation == ">":
        if value == 1:
            raise invalid(
                "/p", "A p-value cannot be above 1. Give the limit that was meant, such as >0.99.", "out_of_range"
            )
        if not value:
            raise invalid("/p", "Every p-value is above 0. Give its value, or a limit such as >0.05.", "out_of_range")
        return PValue.above(_log(value))
    if not value:
        if unit >= 1:
            raise _bare_zero()
        # One whole unit of the last place holds whether the digits were rounded or cut off.
        return PValue.below(_log(unit))
    return PValue("=", _log(value), _log(value - unit / 2), min(0.0, _log(value + unit / 2)))


def _read(text: str) -> tuple[str, Decimal]:
    if _DECIMAL.fullmatch(text):
        return "", Decimal(text)
    plain = unicodedata.normalize("NFKC", _mark_superscripts(text)).translate(_SIGNS).strip()
    match = _PRINTED.fullmatch(plain)
    if not match:
        if _NOT_SIGNIFICANT.fullmatch(plain):
            message = '"NS" gives no number. Give the p-value, a limit such as >0.05, or an estimate and its interval.'
            raise UninformativeP([Problem("/p", message, "too_imprecise")])
        raise invalid("/p", "This is not a p-value. Give one number, such as 0.03, <0.001 or 1.2e-8.", "malformed")
    if re.match(r"0\d", match["digits"]) and match["digits"].isdigit():
        raise invalid(
            "/p", "The p-value seems to have lost its decimal point. Give it as 0.001, not 0001.", "malformed"
        )
    exponent = int(match["exponent"] or match["power"] or 0) - (2 if match["percent"] else 0)
    # Clamped just outside what _check_range allows, because Decimal refuses exponents of many digits.
    exponent = max(2 * SMALLEST_EXPONENT, min(exponent, -SMALLEST_EXPONENT))
    value = Decimal(f"{match['minus'] or ''}{match['digits'].replace(',', '.')}e{exponent}")
    return (match["relation"] or "").strip("= \t"), value


def _mark_superscripts(text: str) -> str:
    """Normalising would turn 10⁻⁶ into 10-6, and 0.03² (a footnote) into 0.032."""
    return re.sub("[⁻⁰¹²³⁴-⁹]+", r"^\g<0>", text)


def _check_range(value: Decimal) -> None:
    if value < 0:
        raise invalid(
            "/p", "A p-value cannot be negative. Check that this is not the estimate or the statistic.", "out_of_range"
        )
    if value > 1:
        raise invalid(
            "/p", "A p-value cannot be above 1. Check that this is not the estimate or the statistic.", "out_of_range"
        )
    if value.adjusted() < SMALLEST_EXPONENT:
        raise invalid("/p", "The p-value must be at least 1e-9999. Give a smaller one as <1e-9999.", "out_of_range")


def _bare_zero() -> UninformativeP:
    message = "A p-value is never 0. Give its limit, such as <0.001, or an estimate and its interval."
    return UninformativeP([Problem("/p", message, "too_imprecise")])


def _log(value: Decimal) -> float:
    exponent = value.adjusted()
    if exponent > -300:
        return math.log(float(value))
    return math.log(float(value.scaleb(-exponent))) + exponent * LN_10


def two_sided(p: PValue, *, as_predicted: bool) -> PValue | None:
    """2·min(p₁, 1 − p₁) for a one-sided p₁, or None if that could be anything.

    `as_predicted` says that the data are known to fall on the tested side, so that "p₁ > c" stops at one half.
    """
    if p.log_high <= -LN_2:
        return PValue(p.relation, p.log + LN_2, p.log_low + LN_2, p.log_high + LN_2)
    if p.relation == "<":
        return None
    if p.relation == ">":
        if p.log > -LN_2:
            return PValue.below(_fold(p.log))
        return PValue.above(p.log + LN_2) if as_predicted and p.log < -LN_2 else None
    if p.log == 0:
        # Only the digits of "1.000", or a double's precision, say how near to 1 it was.
        limit = _fold(p.log_low if p.log_low < 0 else math.log1p(-(2.0**-53)))
        return PValue.below(limit) if limit < 0 else None
    low, high = sorted((_fold(p.log_low), _fold(p.log_high)))
    return PValue("=", _fold(p.log), low, 0.0 if p.log_low <= -LN_2 else high)


def _fold(log_p: float) -> float:
    return min(0.0, LN_2 + min(log_p, math.log(max(-math.expm1(log_p), 2.0**-53))))
