"""Exact tests of counts, for where the events are too few for the likelihood ratio's p-value."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from calculations.numerics import normal
from calculations.numerics.binomial import Arm
from calculations.numerics.tabulated import Floats, Tabulated

_SMALLEST = 1e-300
_TIE = 1e-7  # in the logarithm: tables as likely as the one seen count with it, as they do in R


class ExactTest(NamedTuple):
    log_p: float  # two-sided
    log_tail: float  # one-sided, on the side where the data fell


def exact_test(measure: str, arms: Sequence[Arm], effect: float, side: float) -> ExactTest | None:
    """Of one effect, which the data lie above if `side` is positive. None where the tail is too small for a float."""
    if not side:
        return ExactTest(0.0, 0.0)
    if measure == "proportion":
        log_tail = _log_binomial_tail(*arms[0], normal.expit(effect), is_upper=side > 0)
    else:
        higher, lower = arms if side > 0 else arms[::-1]
        if not effect:
            return _fisher(higher, lower)
        log_tail = _log_melded_tail(measure, higher, lower, effect if side > 0 else -effect)
    return ExactTest(min(0.0, normal.LN_2 + log_tail), log_tail) if log_tail > math.log(_SMALLEST) + 1 else None


def binomial_p_values(arm: Arm, risk: float, sides: int) -> list[float]:
    """One arm's exact test: each tail; or, two-sided, the smaller one doubled (SAS) and all that is no likelier (R)."""
    tails = [math.exp(_log_binomial_tail(*arm, risk, is_upper=is_upper)) for is_upper in (False, True)]
    return tails if sides == 1 else [min(1.0, 2 * min(tails)), _no_likelier(int(arm[0]), int(arm[1]), risk)]


def _no_likelier(events: int, n: int, risk: float) -> float:
    """What `scipy.stats.binomtest` gives. Importing that would cost each process a second, and 40 MB."""
    if events == n * risk:
        return 1.0
    if events > n * risk:
        events, risk = n - events, 1 - risk

    def log_chance(count: int) -> float:
        return count * normal.logit(risk) - math.lgamma(count + 1) - math.lgamma(n - count + 1)

    # The chances fall steadily above the mean.
    above, seen = range(math.ceil(n * risk), n + 1), log_chance(events) + _TIE
    first = above.start + bisect_left(above, True, key=lambda count: log_chance(count) <= seen)
    lower = math.exp(_log_binomial_tail(events, n, risk, is_upper=False))
    return min(1.0, lower + (math.exp(_log_binomial_tail(first, n, risk, is_upper=True)) if first <= n else 0.0))


def _log_binomial_tail(events: float, n: float, risk: float, *, is_upper: bool) -> float:
    from scipy.special import bdtr, bdtrc

    tail = bdtrc(events - 1, int(n), risk) if is_upper else bdtr(events, int(n), risk)
    return math.log(max(tail, _SMALLEST))


def _fisher(higher: Arm, lower: Arm) -> ExactTest:
    """Two-sided by summing every table that is no likelier, as R and SAS do."""
    (seen, n), (others, m) = higher, lower
    events = seen + others
    counts = np.arange(max(0, events - m), min(n, events) + 1)
    # Each table's chance over the one before it, which keeps its digits where the logs of factorials would not.
    steps = (n - counts[:-1]) * (events - counts[:-1]) / (counts[1:] * (m - events + counts[1:]))
    logs = np.concatenate([[0], np.cumsum(np.log(steps))])
    logs -= np.logaddexp.reduce(logs)
    tables = logs[logs <= logs[counts == seen] + _TIE], logs[counts >= seen]
    return ExactTest(*(min(0.0, float(np.logaddexp.reduce(each))) for each in tables))


def _log_melded_tail(measure: str, higher: Arm, lower: Arm, effect: float) -> float:
    """Fisher's one-sided test, extended to any effect on any measure (Fay, Proschan and Brittain, 2015).

    It is the chance that one arm's exact lower limit, at a random level, is within `effect` of the other's upper limit.
    """
    from scipy.special import betainc, betaln, expit, log_expit

    (a, n), (c, m) = higher, lower

    def log_within(logits: Floats) -> Floats:
        if measure == "odds ratio":
            risks = expit(logits + effect)
        else:
            risks = expit(logits) * math.exp(effect) if measure == "risk ratio" else expit(logits) + effect
        chances = betainc(a, n - a + 1, np.clip(risks, 0, 1)) if a else risks >= 0
        return np.asarray(np.log(np.maximum(chances, _SMALLEST)))

    if c == m:
        return float(log_within(np.array([math.inf]))[0])

    def curve(logits: Floats) -> Floats:
        log_density = (c + 1) * log_expit(logits) + (m - c) * log_expit(-logits) - betaln(c + 1, m - c)
        return np.asarray(log_density + log_within(logits))

    centre, spread = math.log((c + 1) / (m - c)), math.sqrt(1 / (c + 1) + 1 / (m - c))
    return min(0.0, Tabulated(None, curve, centre, spread).log_mass())
