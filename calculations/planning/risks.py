"""Two arms' risks: the measures that compare them, and the score test of any one value of a measure."""

import math
from collections.abc import Callable
from typing import NamedTuple

from calculations.assessment import Scale
from calculations.numerics import normal
from calculations.planning.power import ZTest

# Of a risk from 0 and from 1.
NEAREST = 1e-6
_TINY = 1e-12


class Measure(NamedTuple):
    """On the analysis scale, the effect is the treated arm's `link(risk)` less the control arm's."""

    scale: Scale
    link: Callable[[float], float]
    unlink: Callable[[float], float]
    slope: Callable[[float], float]  # of the link

    def effect(self, treated: float, control: float) -> float:
        return self.link(treated) - self.link(control)

    def treated_risk(self, control: float, effect: float) -> float:
        """It may lie outside 0 to 1."""
        return self.unlink(self.link(control) + effect)


MEASURES = {
    "risk ratio": Measure("ratio", math.log, math.exp, lambda risk: 1 / risk),
    "odds ratio": Measure("ratio", normal.logit, normal.expit, lambda risk: 1 / (risk * (1 - risk))),
    "risk difference": Measure("difference", float, float, lambda _: 1.0),
    # The risks are those by the end of follow-up, under proportional hazards.
    "hazard ratio": Measure(
        "ratio",
        lambda risk: math.log(-math.log1p(-risk)),
        lambda log_hazard: -math.expm1(-math.exp(log_hazard)),
        lambda risk: -1 / ((1 - risk) * math.log1p(-risk)),
    ),
}


def score_test(measure: Measure, *, treated: float, control: float, null: float, allocation: float) -> ZTest:
    """Farrington and Manning's test (Stat Med 1990), whose variance is taken at the likeliest risks under the null.

    Against no effect it is the χ² test without continuity correction, whichever the measure.
    """
    null_control = _likeliest_control_risk(measure, treated, control, null, allocation)
    null_treated = measure.treated_risk(null_control, null)
    treated_slope, control_slope = measure.slope(null_treated), measure.slope(null_control)

    def sd(treated: float, control: float) -> float:
        return math.hypot(
            treated_slope * math.sqrt(treated * (1 - treated) / allocation),
            control_slope * math.sqrt(control * (1 - control)),
        )

    score = treated_slope * (treated - null_treated) - control_slope * (control - null_control)
    at_null = sd(null_treated, null_control)
    return ZTest(abs(score) / at_null, sd(treated, control) / at_null)


class ScoreTest(NamedTuple):
    """The same test, of the counts that a trial might see."""

    measure: Measure
    null: float
    z: float  # that just passes: negative if lower is predicted
    treated: int
    control: int

    def edge(self, seen_control: float) -> float:
        """The treated arm's observed risk at which the test just passes. Infinite if none does, or every one."""
        low, high = _TINY, 1 - _TINY
        for _ in range(48):
            middle = (low + high) / 2
            other = self.measure.treated_risk(middle, self.null)
            is_too_low = other <= 0 or (other < 1 and self._seen(middle)[1] <= seen_control)
            low, high = (middle, high) if is_too_low else (low, middle)
        if self.measure.treated_risk(low, self.null) <= 0:
            return -math.inf
        return math.inf if self.measure.treated_risk(high, self.null) >= 1 else self._seen(low)[0]

    def _seen(self, control: float) -> tuple[float, float]:
        """The two observed risks that give z, and have this as the likeliest control risk under the null.

        At the likeliest risks, the two arms share the score in proportion to their variances.
        """
        treated = self.measure.treated_risk(control, self.null)
        treated_slope, control_slope = self.measure.slope(treated), self.measure.slope(control)
        treated_step = treated_slope * treated * (1 - treated) / self.treated
        control_step = control_slope * control * (1 - control) / self.control
        steps = self.z / math.sqrt(treated_slope * treated_step + control_slope * control_step)
        return treated + steps * treated_step, control - steps * control_step


def _likeliest_control_risk(measure: Measure, treated: float, control: float, null: float, allocation: float) -> float:
    def pull(seen: float, risk: float) -> float:
        """The slope of one patient's log-likelihood, along the link."""
        return (seen - risk) / (risk * (1 - risk) * measure.slope(risk))

    low, high = 0.0, 1.0
    while low < (middle := (low + high) / 2) < high:
        other = measure.treated_risk(middle, null)
        is_too_low = other <= 0 or (other < 1 and allocation * pull(treated, other) + pull(control, middle) > 0)
        low, high = (middle, high) if is_too_low else (low, middle)
    return low
