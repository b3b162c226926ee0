"""The chance that a trial of counts passes, from its binomial distributions.

The standard error of a risk changes with the risk, and counts are whole, so no one normal curve gives that chance.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from calculations.inference.beliefs import Belief, uncertain
from calculations.inputs.claim import Claim
from calculations.numerics import normal
from calculations.numerics.mixtures import LogMixture
from calculations.planning import risks
from calculations.planning.power import Rule
from calculations.planning.trial import Trial, null_of

if TYPE_CHECKING:
    from calculations.planning.power import Array

_REACH = 5  # standard deviations of a count
_CONTROL_COUNTS = 100  # past twice this many, the sum is smooth enough to take them at even steps
_KNOTS = 150
_QUANTILES = 1000  # evenly spaced, of each normal in a prior


@dataclass(frozen=True)
class CountedTest:
    """One trial's test, as the events that its treated arm needs. The control arm's true risk stays as planned."""

    claim: Claim
    measure: risks.Measure
    baseline: float  # the link of the treated arm's risk under no effect, or at the benchmark
    treated: int
    shares: Array  # the chance of each count in the control arm,
    limits: Array  # and the treated arm's count that then passes: at least that, or fewer if lower is predicted

    @classmethod
    def of(cls, claim: Claim, trial: Trial, size: int, rule: Rule) -> CountedTest | None:
        """None for means and hazards."""
        import numpy as np

        if rule.events_to_pass is not None:
            limit = rule.events_to_pass + (claim.sign < 0)
            return cls(claim, risks.MEASURES["odds ratio"], claim.centre, size, np.ones(1), np.full(1, float(limit)))
        patients = trial.patients(size, enrolled=False)
        if trial.outcome == "hazard ratio" or not (patients and trial.control_risk):
            return None
        measure, treated = risks.MEASURES[trial.outcome], patients["treated"]
        counts, shares = _likely_counts(size, trial.control_risk)
        test = risks.ScoreTest(measure, null_of(claim), claim.sign * rule.cut_off, treated, size)
        edges = treated * np.array([test.edge(count / size) for count in counts.tolist()])
        limits = np.ceil(edges) if claim.sign < 0 else np.floor(edges) + 1
        baseline = measure.link(trial.control_risk) + claim.centre
        return cls(claim, measure, baseline, treated, shares, limits.clip(0, treated + 1))

    def success(self, belief: Belief) -> float:
        """`belief` is from before any result."""
        chance = (belief.no_effect or 0) * self.power(0.0)
        for state in filter(None, (belief.real, belief.opposite)):
            assert isinstance(state.sizes, LogMixture)
            chance += state.probability * self.mean_power(state.sizes, state.low, state.high)
        return uncertain(chance)

    def power(self, effect: float) -> float:
        """At an effect that is measured from no effect or the benchmark, with the predicted side positive."""
        import numpy as np

        # A prior may reach past a risk of 0 or 1. Such an effect counts as the largest that is possible.
        link = min(self.baseline + self.claim.sign * effect, normal.LARGEST_LOG)
        return float(self._power_at(np.clip([self.measure.unlink(link)], 0, 1))[0])

    def mean_power(self, sizes: LogMixture, low: float = -math.inf, high: float = math.inf) -> float:
        """Over the sizes between these limits, of which at most one is finite."""
        import numpy as np
        from scipy.special import ndtri_exp

        side, floor = (1, low) if high == math.inf else (-1, -high)
        log_tails, log_mass, total = np.log((np.arange(_QUANTILES) + 0.5) / _QUANTILES), sizes.log_mass(low, high), 0.0
        for log_weight, mean, sd in sizes.components:
            if not sd:
                total += math.exp(log_weight - log_mass) * self.power(mean) if low < mean < high else 0.0
                continue
            log_kept = normal.log_cdf((side * mean - floor) / sd)
            if share := math.exp(log_weight + log_kept - log_mass):
                effects = mean - side * sd * ndtri_exp(log_tails + log_kept)
                total += share * float(np.interp(self.baseline + self.claim.sign * effects, *self._curve).mean())
        return total

    @cached_property
    def _curve(self) -> tuple[Array, Array]:
        """The link of the treated arm's risk, and the power there, wherever the power changes."""
        import numpy as np

        # On the angular scale a count's spread is the same at any risk, so even steps follow the curve.
        reach = _REACH / (2 * math.sqrt(self.treated))
        ends = np.arcsin(np.sqrt(self.limits.clip(1, self.treated) / self.treated))
        angles = np.linspace(max(0, ends.min() - reach), min(math.pi / 2, ends.max() + reach), _KNOTS)
        knots = np.clip(np.sin(angles) ** 2, 1e-15, 1 - 1e-15)
        return np.array([self.measure.link(risk) for risk in knots.tolist()]), self._power_at(knots)

    def _power_at(self, treated_risks: Array) -> Array:
        import numpy as np
        from scipy.special import betainc

        counts, size = self.limits[:, None], self.treated
        is_between, held = (counts > 0) & (counts <= size), counts.clip(1, size)
        if self.claim.sign > 0:
            return self.shares @ np.where(is_between, betainc(held, size - held + 1, treated_risks), counts <= 0)
        return self.shares @ np.where(is_between, betainc(size - held + 1, held, 1 - treated_risks), counts > size)


def _likely_counts(size: int, risk: float) -> tuple[Array, Array]:
    import numpy as np
    from scipy.special import gammaln

    mean, reach = size * risk, _REACH * (math.sqrt(size * risk * (1 - risk)) + 1)
    low, high = max(0, math.floor(mean - reach)), min(size, math.ceil(mean + reach))
    # An odd step, or 1:2 allocation would round every limit the same way.
    counts = np.arange(low, high + 1, (high - low) // _CONTROL_COUNTS | 1, dtype=float)
    logs = counts * normal.logit(risk) - gammaln(counts + 1) - gammaln(size - counts + 1)
    chances = np.exp(logs - logs.max())
    return counts, chances / chances.sum()
