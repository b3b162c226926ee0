"""Priors on the effect, and decisions.

A mixture is a list of (weight, mean, sd); sd = 0 is a point mass. Positive is benefit.
"""

from itertools import pairwise

from tests.calculations.reference.oracle.evidence import on_analysis_scale
from tests.calculations.reference.oracle.precision import mp, num, odds, upper_quantile, upper_tail


def spike_and_slab(prior, slab):
    """Mass 1 - prior on zero, and the rest on the slab."""
    prior = num(prior)
    return [(1 - prior, num(0), num(0))] + [(prior * w, m, s) for w, m, s in slab]


def marginal_density(mixture, estimate, se):
    return mp.fsum(w * mp.npdf(num(estimate), m, mp.hypot(s, num(se))) for w, m, s in mixture)


def exact_bayes_factor(slab, estimate, se):
    return marginal_density(slab, estimate, se) / mp.npdf(num(estimate), 0, num(se))


def update_mixture(mixture, estimate, se):
    estimate, se = num(estimate), num(se)
    total = marginal_density(mixture, estimate, se)
    updated = []
    for w, m, s in mixture:
        shrink = s * s / (s * s + se * se)
        weight = w * mp.npdf(estimate, m, mp.hypot(s, se)) / total
        updated.append((weight, m + shrink * (estimate - m), se * mp.sqrt(shrink)))
    return updated


def prob_above(mixture, threshold):
    """P(effect > threshold), strictly: a point mass on the threshold does not count."""
    c = num(threshold)
    return mp.fsum(w * (upper_tail((c - m) / s) if s else int(m > c)) for w, m, s in mixture)


def prob_below(mixture, threshold):
    return prob_above([(w, -m, s) for w, m, s in mixture], -num(threshold))


def directional_bayes_factor(slab, estimate, se):
    """Bayes factor of the slab cut down to positive effects, against the point null."""
    kept = prob_above(update_mixture(slab, estimate, se), 0) / prob_above(slab, 0)
    return exact_bayes_factor(slab, estimate, se) * kept


def assurance(mixture, se, alpha_one_sided):
    """Probability that a trial with this standard error is significant in the benefit direction."""
    se = num(se)
    cut = upper_quantile(alpha_one_sided) * se
    return mp.fsum(w * upper_tail((cut - m) / mp.hypot(s, se)) for w, m, s in mixture)


def fit_normal(values, probabilities, scale="difference"):
    """(mean, sd, largest miss in probability) from regressing quantiles on normal scores."""
    xs = [on_analysis_scale(v, scale) for v in values]
    zs = [-upper_quantile(q) for q in probabilities]
    rising = all(a < b for seq in (xs, zs) for a, b in pairwise(seq))
    if len(xs) < 2 or len(xs) != len(zs) or not rising:
        raise ValueError("give two or more strictly increasing quantiles")
    x_bar, z_bar = mp.fsum(xs) / len(xs), mp.fsum(zs) / len(zs)
    sd = mp.fsum((z - z_bar) * x for x, z in zip(xs, zs, strict=False)) / mp.fsum((z - z_bar) ** 2 for z in zs)
    mean = x_bar - sd * z_bar
    return mean, sd, max(abs(mp.ncdf(x, mean, sd) - num(q)) for x, q in zip(xs, probabilities, strict=False))


def linear_pool(priors, weights):
    return mp.fsum(num(w) * num(p) for p, w in zip(priors, weights, strict=False)) / mp.fsum(map(num, weights))


def log_odds_pool(priors, weights):
    return 1 / (1 + mp.exp(-linear_pool([mp.log(odds(p)) for p in priors], weights)))


def regrets(u_tp, u_fp, u_fn, u_tn):
    """(cost of a false positive, cost of a false negative)."""
    cost_fp, cost_fn = num(u_tn) - num(u_fp), num(u_tp) - num(u_fn)
    if cost_fp <= 0 or cost_fn <= 0:
        raise ValueError("one action is at least as good whatever is true")
    return cost_fp, cost_fn


def threshold(cost_fp, cost_fn):
    return num(cost_fp) / (num(cost_fp) + num(cost_fn))


def expected_losses(probability, cost_fp, cost_fn):
    """(loss if acting, loss if not acting); the smaller is the EVPI of an exact probability."""
    return (1 - num(probability)) * num(cost_fp), num(probability) * num(cost_fn)


def verdict(bayes_factor_bound, posterior_bound, posterior_ceiling, action_threshold):
    if posterior_ceiling < action_threshold:
        return "ruled_out"
    if posterior_bound < action_threshold:
        return "not_supported"
    return "no_evidence" if bayes_factor_bound == 1 else "not_ruled_out"


def optimal_test(prior, cost_fp, cost_fn, drift):
    """(critical z, one-sided alpha, beta, expected loss); drift = design effect / se."""
    drift = num(drift)
    if_acting, if_waiting = expected_losses(prior, cost_fp, cost_fn)
    cut = drift / 2 + mp.log(if_acting / if_waiting) / drift
    alpha, beta = upper_tail(cut), upper_tail(drift - cut)
    return cut, alpha, beta, if_acting * alpha + if_waiting * beta


def optimal_size(prior, cost_fp, cost_fn, standardised_effect, cost_per_patient):
    """(patients per arm, total expected loss) of a two-arm trial; 0 means 'run no trial'."""
    best_n, best_loss = 0, min(expected_losses(prior, cost_fp, cost_fn))
    n, per_pair = 1, 2 * num(cost_per_patient)
    if per_pair <= 0:
        raise ValueError("a patient must cost something")
    while n * per_pair < best_loss:
        drift = num(standardised_effect) * mp.sqrt(num(n) / 2)
        loss = optimal_test(prior, cost_fp, cost_fn, drift)[3] + n * per_pair
        if loss < best_loss:
            best_n, best_loss = n, loss
        n += 1
    return best_n, best_loss


def conventional_size(standardised_effect, alpha_one_sided, power):
    drift = upper_quantile(alpha_one_sided) - upper_quantile(power)
    return int(mp.ceil(2 * (drift / num(standardised_effect)) ** 2))
