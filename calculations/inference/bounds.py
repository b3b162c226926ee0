"""Upper bounds on the Bayes factor BF10, in logs, and what they allow a prior to become.

Each is the largest factor over a class of priors on the effect, so none is below 1 and none can show evidence for no
effect. Sources: Sellke, Bayarri and Berger (2001); Berger and Sellke (1987); Goodman (2001); Held and Ott (2018).
"""

import math
from typing import NamedTuple

from calculations.assessment import Bound, Grade
from calculations.inputs.statistic import Statistic
from calculations.numerics import normal
from calculations.numerics.maths import FLOATS, Maths

TARGET = 0.95  # of reverse Bayes


class BoundClass(NamedTuple):
    name: str
    holds_for: str


BOUND_CLASSES = {
    "sbb": BoundClass("Ruberg (Sellke–Bayarri–Berger)", "small effects at least as plausible as large ones"),
    "local_normal": BoundClass("Local normal", "normal priors centred on no effect"),
    "unimodal": BoundClass("Unimodal", "symmetric priors that fall away from no effect, in a large sample"),
    "symmetric": BoundClass("Symmetric", "all priors that are symmetric about no effect, in a large sample"),
    "ceiling": BoundClass("Ceiling (Goodman)", "every prior on the effect, given a large sample or the test statistic"),
    "eqlnq": BoundClass("−e q ln q", "very small samples, where a real effect gives p a Beta(1, κ) distribution"),
}

_GRADES: tuple[tuple[float, Grade], ...] = (
    (math.log(0.001), "strong to very strong"),
    (math.log(0.01), "moderate to strong"),
    (math.log(0.05), "moderate"),
)
_LOG_P_OF_EQLNQ_RANGE = math.log(1 - 1 / math.e)
_ROOT_HALF_PI = math.sqrt(math.pi / 2)
_ANY_IN_RANGE = 2.0  # stands in for a z whose bound is 1, while the other rows are solved


def log_sbb(log_p: float, xp: Maths = FLOATS) -> float:
    """1 / (−e p ln p), for p below 1/e. Without that limit p = 0.99 would count as strong evidence."""
    held = xp.minimum(log_p, -1.0)
    return -1.0 - held - xp.log(-held)


def log_ceiling(log_p: float, statistic: Statistic | None = None, xp: Maths = FLOATS) -> float:
    """exp(z²/2), or the statistic's own bound over all priors, and never less than Ruberg's."""
    return xp.maximum(statistic.log_ceiling(xp) if statistic else xp.z_from_log_p(log_p) ** 2 / 2, log_sbb(log_p, xp))


def log_eqlnq(log_p: float, xp: Maths = FLOATS) -> float:
    """1 / (−e q ln q), with q = 1 − p."""
    held = xp.minimum(xp.maximum(log_p, -40.0), _LOG_P_OF_EQLNQ_RANGE)  # below that, the bound grows as 1/p
    log_q = xp.log1p(-xp.exp(held))
    log_factor = xp.maximum(0.0, -1.0 - log_q - xp.log(-log_q) + (held - log_p))
    return xp.where(log_p < _LOG_P_OF_EQLNQ_RANGE, log_factor, 0.0)


def log_local_normal(z: float, xp: Maths = FLOATS) -> float:
    z = xp.maximum(z, 1.0)
    return xp.maximum(0.0, (z * z - 1.0) / 2 - xp.log(z))


def log_symmetric(z: float, xp: Maths = FLOATS) -> float:
    """The best symmetric prior is a point at each of ±μ, where μ = z·tanh(μz)."""
    if not xp.any(in_range := z > 1.0):
        return 0.0
    mu = z = xp.where(in_range, z, _ANY_IN_RANGE)
    for _ in range(50):  # Newton's method falls steadily from above
        tanh = xp.tanh(mu * z)
        step = (mu - z * tanh) / xp.maximum(1.0 - z * z * (1.0 - tanh * tanh), 1e-12)
        mu = mu - step
        if xp.all(step < 1e-6):  # the error at a maximum is the square of this
            break
    return in_range * xp.maximum(0.0, mu * (z - mu / 2) + xp.log1p(xp.exp(-2.0 * mu * z)) - normal.LN_2)


def log_unimodal(z: float, xp: Maths = FLOATS) -> float:
    """The best unimodal symmetric prior is uniform on (−K, K), where the average likelihood stops rising with K."""
    if not xp.any(in_range := z > 1.00001):  # up to which the bound is within 1e-9 of 1
        return 0.0
    z = xp.where(in_range, z, _ANY_IN_RANGE)
    # Starting guesses from the behaviour of K as z falls to 1, and as it grows.
    k = xp.where(z < 1.3, xp.sqrt(10.0 * (z - 1.0)), z + xp.sqrt(2.0 * xp.log((z + 1.5) * 0.4)))
    for _ in range(50):
        below, above = k - z, k + z
        near, far = xp.exp(-0.5 * below * below), xp.exp(-0.5 * above * above)
        mass = (xp.erfc(-below * normal.ROOT_HALF) - xp.erfc(above * normal.ROOT_HALF)) * _ROOT_HALF_PI
        step = (k * (near + far) - mass) / (k * (below * near + above * far))
        if xp.all(abs(step) < 1e-5):
            break
        k = k + step
    return in_range * xp.maximum(0.0, xp.log(mass / (2.0 * k)) + z * z / 2)


def all_bounds(
    log_p: float, statistic: Statistic | None, ceiling: float, xp: Maths = FLOATS, *, has_few_events: bool = False
) -> dict[str, Bound]:
    logs = {"sbb": log_sbb(log_p, xp)}
    if not has_few_events:
        z = xp.z_from_log_p(log_p)
        logs["local_normal"] = statistic.log_local_bound(xp) if statistic else log_local_normal(z, xp)
        # These two presume one normal estimate. At t(3) and p = 0.001 a normal prior earns 140, and they say 112.
        if not statistic or statistic.is_nearly_normal(xp):
            logs["unimodal"], logs["symmetric"] = log_unimodal(z, xp), log_symmetric(z, xp)
    logs["ceiling"], logs["eqlnq"] = ceiling, log_eqlnq(log_p, xp)
    found: dict[str, Bound] = {}
    for name, log in logs.items():
        factor = xp.exp_or_none(log)
        found[name] = {
            "log_bayes_factor": log,
            "bayes_factor": factor,
            "inverse": None if factor is None else 1 / factor,
        }
    return found


def grade(log_p: float, *, exceeded: bool = False) -> Grade:
    """Goodman's words. He grades five p-values; one between two of them takes the weaker one's words.

    `exceeded` says that the real p is above this one, as it is for ">0.05".
    """
    if log_p >= -1:
        return "none"
    for limit, words in _GRADES:
        if log_p <= limit + (-1e-12 if exceeded else 1e-12):
            return words
    return "weak"


def update(probability: float, log_factor: float, xp: Maths = FLOATS) -> float:
    """Bayes' rule. A factor of 1 returns the very same number, so that a tie with a threshold stays a tie."""
    if not xp.any(log_factor):
        return probability
    return xp.where(log_factor == 0.0, probability, xp.expit(xp.logit(probability) + log_factor))
