"""The model: an effect is as predicted, absent or opposite, and each state has its sizes. See docs/methods.md.

Effects are on the analysis scale, measured from the null, with the predicted side positive.
"""

import math
from dataclasses import dataclass

from calculations.assessment import Chances, Sizes
from calculations.inference.likelihoods import Likelihood, Weighted
from calculations.inputs.claim import Claim
from calculations.inputs.fields import SMALLEST_PROBABILITY
from calculations.numerics import normal
from calculations.numerics.maths import FLOATS, Maths
from calculations.numerics.mixtures import Component, LogMixture, Mixture

# (weight, sd in standard errors) of a real effect, fitted to 31,710 registered trials and adjusted for selective
# reporting, less its component at zero: van Zwet, Gelman and Więcek, A Statistical Case for Qualified Scientific
# Optimism (2026).
PAST_TRIALS = ((0.6341, 1.741), (0.3038, 5.499), (0.0621, 34.65))
# An enthusiast centres on the planned effect and gives the other side 5% (Spiegelhalter, Freedman and Parmar, 1994).
PLANNED_EFFECT_IN_SDS = 1.645
PLANNED_WEIGHT = 0.9  # past trials have the rest, so that a far larger effect is believed

_INF = math.inf
_NEARLY_1 = math.nextafter(1, 0)


def uncertain(probability: float, xp: Maths = FLOATS) -> float:
    """No result makes anything certain, though a float cannot always tell."""
    return xp.minimum(xp.maximum(probability, SMALLEST_PROBABILITY), _NEARLY_1)


def past_sizes(se: float, likelihood: Likelihood | None = None) -> Mixture:
    sizes = [Component(weight, 0.0, sd * se) for weight, sd in PAST_TRIALS]
    if likelihood and likelihood.has_heavy_tails:
        # A t likelihood's tails outlast a normal prior's, so t = 300 would otherwise count for less than t = 3.
        sizes[-1] = sizes[-1]._replace(sd=likelihood.xp.maximum(sizes[-1].sd, abs(likelihood.estimate)))
    return tuple(sizes)


def enthusiast(claim: Claim, planned: float, weight: float = 1) -> Mixture:
    sides = (1, -1) if claim.direction == "either" else (1,)
    return tuple([Component(weight / len(sides), side * planned, planned / PLANNED_EFFECT_IN_SDS) for side in sides])


def sizes_of(claim: Claim, past: Mixture, *, has_estimate: bool = True) -> tuple[Sizes, Mixture | None]:
    """Whose sizes of effect apply, and what they are. None is flat."""
    if has_estimate and claim.effect_prior:
        return "effect_prior", claim.signed_effect_prior
    if claim.design != "superiority":
        return "flat", None
    if has_estimate and (planned := claim.planned_size) is not None and claim.xp.any(planned):
        rest = [Component((1 - PLANNED_WEIGHT) * weight, mean, sd) for weight, mean, sd in past]
        return "planned_effect", (*enthusiast(claim, planned, PLANNED_WEIGHT), *rest)
    return "past_trials", past


@dataclass(slots=True)
class State:
    """One state of the world: its probability, and the part of a distribution that gives its sizes."""

    probability: float
    sizes: Weighted
    low: float
    high: float
    log_mass: float  # of `sizes`, between the limits

    def chance(self, low: float, high: float) -> float:
        """Of this state with an effect between these limits."""
        xp = self.sizes.xp
        if xp.all((low <= self.low) & (high >= self.high)):
            return self.probability
        low, high = xp.maximum(low, self.low), xp.minimum(high, self.high)
        if not xp.any(low < high):
            return 0.0
        log_mass = self.sizes.log_mass(low, high)
        return xp.where(log_mass == -_INF, 0.0, self.probability * xp.exp(xp.minimum(0.0, log_mass - self.log_mass)))


@dataclass(slots=True)
class Belief:
    """What is believed of the effect, before or after a result."""

    claim: Claim
    real: State  # the hypothesis; with no point prior, every effect
    opposite: State | None = None
    no_effect: float | None = None
    log_bayes_factor: float | None = None
    opposite_share: float = 0.0  # after a result: kept apart, since both of its parts may underflow

    @classmethod
    def continuous(cls, claim: Claim, sizes: Weighted) -> Belief:
        """With no lump of belief on the null, beyond any that the sizes have."""
        return cls(claim, State(1.0, sizes, -_INF, _INF, sizes.log_mass()))

    @classmethod
    def before(cls, claim: Claim, sizes: Mixture, past: Mixture) -> Belief:
        prior, real = claim.prior, LogMixture.of(sizes, claim.xp)
        if prior is None:
            return cls.continuous(claim, real)
        if claim.direction == "either":
            return cls(claim, State(prior, real, -_INF, _INF, 0.0), None, 1 - prior)
        share, log_kept = claim.opposite_share, -normal.LN_2 if sizes is past else real.log_mass(0.0)
        other = real if sizes is past else LogMixture.of(past, claim.xp)
        opposite = State((1 - prior) * share, other, -_INF, 0.0, -normal.LN_2)
        return cls(claim, State(prior, real, 0.0, _INF, log_kept), opposite, (1 - prior) * (1 - share))

    def after(self, real: Weighted, past: Weighted, log_at_null: float) -> Belief:
        """Bayes' rule, given each distribution of sizes times the likelihood."""
        claim, low, xp = self.claim, self.real.low, self.claim.xp
        if claim.prior is None:
            return self.continuous(claim, real)
        log_real, log_past = real.log_mass(low), -_INF
        log_false = [log_at_null]  # how likely the result is in each other state, times its share of them
        if self.opposite:
            share, log_past = claim.opposite_share, past.log_mass(high=0.0)
            log_false = [xp.log1p(-share) + log_at_null, xp.log(2 * share) + log_past]
        log_factor = log_real - self.real.log_mass - xp.log_sum_exp(log_false)
        log_odds = xp.logit(claim.prior) + log_factor
        false, shares = xp.expit(-log_odds), xp.shares(log_false)
        opposite = State(false * shares[1], past, -_INF, 0.0, log_past) if self.opposite else None
        state = State(xp.expit(log_odds), real, low, _INF, log_real)
        return Belief(claim, state, opposite, false * shares[0], log_factor, sum(shares[1:]))

    def chances(self, *, has_estimate: bool = True) -> Chances:
        claim, real, xp = self.claim, self.real, self.claim.xp
        chances: Chances = {
            "as_predicted": None,
            "worthwhile": None,
            "opposite": None,
            "within_margin": None,
            "no_effect": None if self.no_effect is None else uncertain(self.no_effect, xp),
            "lower": None,
            "higher": None,
        }
        is_either = claim.direction == "either"
        if not is_either:
            chances["as_predicted"] = uncertain(real.chance(0.0, _INF), xp)
            chances["opposite"] = uncertain((self.opposite or real).chance(-_INF, 0.0), xp)
        elif self.no_effect is not None:
            chances["as_predicted"] = uncertain(real.probability, xp)
        if not has_estimate:
            return chances
        if is_either:
            below, above = real.chance(-_INF, 0.0), real.chance(0.0, _INF)
            chances["lower"], chances["higher"] = uncertain(below, xp), uncertain(above, xp)
            if self.no_effect is None and any(effect == 0 for effect, _ in real.sizes.lumps):
                chances["as_predicted"] = uncertain(below + above)
        if (size := claim.worthwhile_size) is not None:
            chances["worthwhile"] = uncertain(real.chance(size, _INF) + (is_either and real.chance(-_INF, -size)), xp)
        if (margin := claim.margin_size) is not None:
            chances["within_margin"] = uncertain(
                real.chance(-margin, margin if claim.design == "equivalence" else _INF), xp
            )
        return chances

    def success(self, final_se: float, seen: float = 0.0, estimate: float = 0.0) -> float:
        """The chance that the trial's own test passes at the end, given the estimate from the share already seen."""
        claim, xp = self.claim, self.claim.xp
        spread = final_se * xp.sqrt(1 - seen)

        def ends_above(limit: float) -> float:
            intercept, slope = (seen * estimate - limit) / spread, (1 - seen) / spread
            chance = 0.0 if self.no_effect is None else self.no_effect * xp.cdf(intercept)
            for state in (self.real, self.opposite):
                if state and xp.any(state.probability):
                    chance += state.probability * state.sizes.mean_probit(intercept, slope, state.low, state.high)
            return chance

        margin = claim.margin_size
        limit = claim.critical_z * final_se - (0.0 if margin is None else margin)
        if claim.design == "equivalence":
            return uncertain(ends_above(limit) - ends_above(-limit), xp)
        return uncertain(ends_above(limit) + (claim.direction == "either" and 1 - ends_above(-limit)), xp)


def natural_quantiles(claim: Claim, sizes: Weighted, tail: float, floor: float = -_INF) -> tuple[float, list[float]]:
    """The median, and the interval that leaves this much in each tail, on the natural scale."""
    low, median, high = map(claim.natural, sizes.quantiles((tail, 0.5, 1 - tail), floor))
    return median, [high, low] if claim.sign < 0 else [low, high]
