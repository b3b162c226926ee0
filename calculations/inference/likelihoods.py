"""How likely the result is under each effect. Effects are measured from the null, with the predicted side positive."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import batched, chain
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from calculations.assessment import Limit
from calculations.inference.evidence import Evidence, size_of_test
from calculations.inputs.arms import Counts
from calculations.inputs.claim import Claim
from calculations.inputs.estimates import Estimate, FromArms
from calculations.numerics.maths import FLOATS, Maths
from calculations.numerics.mixtures import LogMixture, Mixture

if TYPE_CHECKING:
    from calculations.numerics.tabulated import Floats, LogCurve

_ANY_Z = 1e3  # where only the side of the result is known
_SIDES = {"opposite": -1, "no_effect": 0}


class Weighted(Protocol):
    """A distribution of the effect times a likelihood, which need not sum to 1."""

    xp: Maths

    @property
    def lumps(self) -> list[tuple[float, float]]:
        """Point masses, as (effect, logarithm of the weight)."""

    def log_mass(self, low: float = ..., high: float = ...) -> float: ...
    def log_density(self, effect: float) -> float: ...
    def quantiles(self, probabilities: Sequence[float], floor: float = ...) -> list[float]: ...
    def mean_probit(self, intercept: float, slope: float, low: float = ..., high: float = ...) -> float: ...


class Curve(NamedTuple):
    """A log-likelihood. Its numbers are kept apart from its formula, so that those of like results can be stacked."""

    formula: LogCurve
    numbers: Sequence[float]


@dataclass(slots=True)
class Likelihood:
    """Normal, unless it has a `curve`. From a p-value alone, the standard error is 1."""

    estimate: float
    se: float
    curve: Curve | None = None
    cuts: Sequence[float] = ()  # the effects at which a curve's integral will be divided
    has_estimate: bool = True
    relation: Limit = "="
    is_range: bool = False  # only "p > c" is known, so `estimate` is no more than the middle of what is left
    has_heavy_tails: bool = False
    flat_curve: Curve | None = None  # for a flat prior, where `curve` does not fall away on both sides
    xp: Maths = FLOATS

    def times(self, prior: Mixture | None) -> Weighted:
        """A prior of None is flat."""
        if self.curve is None:
            if prior is None:
                return LogMixture([(0.0, self.estimate, self.se)], self.xp)
            return LogMixture.of(prior, self.xp).update(self.estimate, self.se)
        from calculations.numerics.tabulated import Tabulated

        curve = self.flat_curve if prior is None and self.flat_curve else self.curve
        return Tabulated(prior, curve.formula, self.estimate, self.se, self.cuts, curve.numbers, self.xp)

    def log_at_null(self) -> float:
        if self.curve is None:
            return -((self.estimate / self.se) ** 2) / 2
        import numpy as np

        logs: Any = self.curve.formula(np.zeros(np.size(self.se)), *self.curve.numbers)
        return float(logs[0]) if self.xp is FLOATS else logs


def likelihood_of(claim: Claim, evidence: Evidence) -> Likelihood | None:
    """None where the result says nothing that a model could use."""
    if evidence.estimate:
        return from_estimate(claim, evidence.estimate)
    p = evidence.p
    side = _SIDES.get(evidence.observed or "", 1)
    if p is None:
        return _within(-_ANY_Z, 0) if side < 0 else None
    size, df = size_of_test(p, evidence.statistic)
    if p.relation == ">":
        is_sided = evidence.observed in ("as_predicted", "opposite")
        return _within(*sorted((0, side * size))) if is_sided else _within(-size, size)
    if p.relation == "<" and not side:
        return None
    relation: Limit = "=" if p.relation == "=" else ">=" if side > 0 else "<="
    curve = Curve(_student, (side * size, 1, df)) if df else None
    return Likelihood(side * size, 1, curve, (0,), has_estimate=False, relation=relation, has_heavy_tails=bool(df))


def from_estimate(claim: Claim, estimate: Estimate) -> Likelihood:
    value, se, arms = claim.sign * estimate.value, estimate.se, estimate.arms
    if not (estimate.df or (arms and arms.counts)):
        return Likelihood(value, se)
    cuts = [0.0, *(side * size for size in (claim.worthwhile_size, claim.margin_size) if size for side in (-1, 1))]
    if not (arms and arms.counts):
        return Likelihood(value, se, Curve(_student, (value, se, estimate.df or 0)), cuts, has_heavy_tails=True)
    flat_curve = None
    if arms.measure == "risk difference":
        cuts += [claim.sign * (end - claim.centre) for end in (-arms.per, arms.per)]
    elif any(arm.has_empty_cell for arm in arms.counts):
        flat_curve = _binomial(claim, arms, [arm.with_halves for arm in arms.counts])
    return Likelihood(value, se, _binomial(claim, arms, arms.counts), cuts, flat_curve=flat_curve)


def _student(effects: Floats, estimate: float, se: float, df: float) -> Floats:
    import numpy as np

    return -(df + 1) / 2 * np.log1p(((estimate - effects) / se) ** 2 / df)


def _binomial(claim: Claim, arms: FromArms, counts: Sequence[Counts]) -> Curve:
    from calculations.numerics.binomial import peak

    numbers = arms.power, claim.centre, claim.sign, arms.per, peak(counts), *chain(*counts)
    return Curve(_binomial_formula(arms.measure), numbers)


@cache
def _binomial_formula(measure: str) -> LogCurve:
    from calculations.numerics.binomial import profile

    def formula(effects: Floats, power: float, centre: float, sign: int, per: int, peak: float, *counts: Any) -> Floats:
        arms: Any = list(batched(counts, 2, strict=True))
        return power * (profile(measure, arms, (centre + sign * effects) / per) - peak)

    return formula


def _within(low: float, high: float) -> Likelihood:
    """Of a z that is known only to lie between two limits."""
    middle, half = (low + high) / 2, max((high - low) / 2, 1e-6)
    return Likelihood(middle, 1, Curve(_range, (middle, half)), (0,), has_estimate=False, is_range=True)


def _range(effects: Floats, middle: float, half: float) -> Floats:
    import numpy as np
    from scipy.special import log_ndtr

    distance = np.minimum(np.abs(effects - middle), 1e6)
    nearer = log_ndtr(half - distance)
    return np.asarray(nearer + np.log(-np.expm1(log_ndtr(-half - distance) - nearer)))
