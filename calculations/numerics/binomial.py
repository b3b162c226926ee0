"""The binomial log-likelihood of an effect, at the control risk that suits it best."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from calculations.numerics.tabulated import IMPOSSIBLE, Floats

Arm = tuple[float, float]  # events, and patients

# A ratio past exp(300) is taken as that, so that its square is still a double.
_LARGEST_LOG_RATIO = 300
_NEXT_TO_NONE = 1e-100  # in place of no events at all, which would leave the best odds at 0


def peak(arms: Sequence[Arm]) -> float:
    """The largest value of `profile`."""
    return sum(count * math.log(count / n) for events, n in arms for count in (events, n - events) if count)


def profile(measure: str, arms: Sequence[Arm], effects: Floats) -> Floats:
    """Effects are logs of ratios, differences of risks, or one arm's logit. Counts may be arrays as long as they."""
    if measure == "proportion":
        return np.asarray(_at_logit(*arms[0], effects))
    # Whichever arm the effect gives the lower risk is put first, so that one formula serves both signs.
    treated, control = np.array(arms, dtype=float).reshape(2, 2, -1)
    lower: Any = np.where(effects < 0, treated, control)
    higher: Any = treated + control - lower
    (a, n), (c, m) = lower, higher
    formula = {"risk ratio": _risk_ratio, "odds ratio": _odds_ratio, "risk difference": _risk_difference}[measure]
    return np.asarray(formula(a, n, c, m, np.minimum(abs(effects), _LARGEST_LOG_RATIO)))


def log_likelihood(measure: str, arms: Sequence[Arm], effect: float) -> float:
    """Of one effect, less its largest value."""
    return float(profile(measure, arms, np.array([effect]))[0]) - peak(arms)


def z_against(measure: str, arms: Sequence[Arm], effect: float) -> float:
    """|z| of the likelihood ratio test of one effect."""
    return math.sqrt(max(0.0, -2 * log_likelihood(measure, arms, effect)))


def _at_risk(events: Any, n: Any, risk: Any) -> Any:
    return events * np.log(np.maximum(risk, 1e-300)) + (n - events) * np.log(np.maximum(1 - risk, 1e-300))


def _at_logit(events: Any, n: Any, logit: Any) -> Any:
    return -events * np.logaddexp(0, -logit) - (n - events) * np.logaddexp(0, logit)


def _risk_ratio(a: Floats, n: Floats, c: Floats, m: Floats, size: Floats) -> Any:
    """a of n against c of m. The best risk solves a quadratic (Miettinen and Nurminen, 1985)."""
    ratio = np.exp(-size)
    linear = (n + c) * ratio + a + m
    risk = 2 * (a + c) / (linear + np.sqrt(np.maximum(linear**2 - 4 * (n + m) * ratio * (a + c), 0)))
    risk = np.minimum(risk, 1)
    return _at_risk(a, n, ratio * risk) + _at_risk(c, m, risk)


def _odds_ratio(a: Floats, n: Floats, c: Floats, m: Floats, size: Floats) -> Any:
    """The best odds make the events expected equal those seen, which is a quadratic too."""
    ratio, events, others = np.exp(-size), np.maximum(a + c, _NEXT_TO_NONE), np.maximum(n + m - a - c, _NEXT_TO_NONE)
    linear = (n - events) * ratio + (m - events)
    root = np.abs(linear) + np.sqrt(linear**2 + 4 * ratio * others * events)
    logit = np.log(np.where(linear > 0, 2 * events / root, root / (2 * ratio * others)))
    return _at_logit(a, n, logit - size) + _at_logit(c, m, logit)


def _risk_difference(a: Floats, n: Floats, c: Floats, m: Floats, size: Floats) -> Any:
    """The best lower risk is the middle root of a cubic (Farrington and Manning, 1990)."""
    # Count whichever outcome is the rarer, since risks near 0 have more digits.
    if (is_common := 2 * (a + c) > n + m).any():
        a, n, c, m = np.where(is_common, (m - c, m, n - a, n), (a, n, c, m))
    gap = np.minimum(size, 1)
    square = -(a + n * (1 - 2 * gap) + c + m * (1 - gap)) / (n + m)
    linear = (a * (1 - 2 * gap) - n * gap * (1 - gap) + c - m * gap) / (n + m)
    constant = a * gap * (1 - gap) / (n + m)
    radius = np.sqrt(np.maximum(square**2 - 3 * linear, 1e-30)) / 3
    cosine = np.clip((square * linear / 6 - (square / 3) ** 3 - constant / 2) / radius**3, -1, 1)
    largest = np.maximum(2 * radius * np.cos(np.arccos(cosine) / 3) - square / 3, 1e-30)
    # With rare events the other two are too close for the cosine to part, so they come from their sum and product.
    product = -constant / largest
    half_sum = (linear - product) / largest / 2
    farther = np.abs(half_sum) + np.sqrt(half_sum**2 - product)
    risk = np.minimum(np.where(half_sum > 0, farther, -product / np.maximum(farther, 1e-300)), 1 - gap)
    return np.where(size > 1 - 1e-12, IMPOSSIBLE, _at_risk(a, n, risk) + _at_risk(c, m, risk + gap))
