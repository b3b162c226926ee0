"""From a result to its p-value, the bounds on its Bayes factor, and the posterior."""

import re
from decimal import Decimal

from tests.calculations.reference.oracle.precision import (
    ONE,
    bisect,
    checked_p,
    checked_probability,
    mp,
    num,
    odds,
    upper_quantile,
    upper_tail,
)


def z_from_p(p):
    """|z| of a two-sided p-value."""
    return upper_quantile(checked_p(p) / 2)


def p_from_z(z):
    return 2 * upper_tail(abs(num(z)))


def p_from_f(f, df1, df2):
    f, df1, df2 = num(f), num(df1), num(df2)
    return mp.betainc(df2 / 2, df1 / 2, 0, df2 / (df2 + df1 * f), regularized=True)


def p_from_t(t, df):
    return p_from_f(num(t) ** 2, 1, df)


def p_from_chi2(x, df):
    return mp.gammainc(num(df) / 2, num(x) / 2, mp.inf, regularized=True)


def on_analysis_scale(value, scale):
    value = num(value)
    if scale == "difference":
        return value
    if scale != "ratio" or value <= 0:
        raise ValueError("the scale is 'difference', or 'ratio' with positive values")
    return mp.log(value)


def se_from_ci(lower, upper, level, scale):
    """Standard error (of the logarithm, for a ratio) behind a normal-theory interval."""
    width = on_analysis_scale(upper, scale) - on_analysis_scale(lower, scale)
    if width <= 0:
        raise ValueError("the lower limit must be below the upper limit")
    return width / (2 * upper_quantile((1 - num(level)) / 2))


def z_from_estimate(estimate, se, scale, benefit):
    """z signed so that positive is the registered direction ('higher' or 'lower')."""
    return {"higher": 1, "lower": -1}[benefit] * on_analysis_scale(estimate, scale) / num(se)


def two_sided(p_one_sided):
    """(two-sided p, 'as_predicted' or 'opposite') of a one-sided p for the registered direction."""
    p = checked_probability(p_one_sided)
    return 2 * min(p, 1 - p), "as_predicted" if p < 0.5 else "opposite"


_REPORTED = re.compile(r"(<=|>=|<|>|=)?\s*((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")


def parse_reported_p(text):
    """(kind, lowest p, face value or None, highest p) of a p-value as it was printed."""
    match = _REPORTED.fullmatch(text.strip())
    if not match:
        raise ValueError("not a p-value")
    sign, printed = match[1] or "=", Decimal(match[2])
    value, exponent = num(str(printed)), printed.as_tuple().exponent
    if value > 1:
        raise ValueError("a p-value cannot exceed 1")
    if sign[0] == "<":
        return "below", num(0), None, checked_p(value)
    if sign[0] == ">":
        return "above", checked_probability(value), None, ONE
    half_unit = num(10) ** exponent / 2
    if value == 0:
        if exponent >= 0:
            raise ValueError("a bare zero does not say how small p was")
        return "below", num(0), None, 2 * half_unit  # true whether it was rounded or cut off
    return "rounded", value - half_unit, value, min(ONE, value + half_unit)


def bound_sbb(p):
    """Sellke-Bayarri-Berger: 1 / (-e p ln p)."""
    p = checked_p(p)
    return 1 / (-mp.e * p * mp.log(p)) if p < 1 / mp.e else ONE


def bound_eqlnq(p):
    """Held-Ott: 1 / (-e q ln q), q = 1 - p."""
    p = checked_p(p)
    return 1 / (-mp.e * (1 - p) * mp.log1p(-p)) if p < 1 - 1 / mp.e else ONE


def bound_gaussian(z):
    """Goodman: the supremum over all priors when the likelihood is normal."""
    return mp.exp(num(z) ** 2 / 2)


def bound_local_normal(z):
    """Supremum over normal priors centred on the null."""
    return bound_chi2(num(z) ** 2, 1)


def bound_symmetric(z):
    """Supremum over all priors symmetric about the null (Held-Ott 'simple, two-sided')."""
    z = abs(num(z))
    if z <= 1:
        return ONE
    mu = bisect(lambda m: z * mp.tanh(m * z) - m, 0, z)
    return mp.exp(-mu * mu / 2) * mp.cosh(mu * z)


def bound_unimodal(z):
    """Supremum over symmetric priors that fall away from the null (Berger-Sellke)."""
    z = abs(num(z))
    if z <= 1:
        return ONE

    def mass(k):
        return mp.ncdf(k - z) - mp.ncdf(-k - z)

    k = bisect(lambda k: k * (mp.npdf(k - z) + mp.npdf(k + z)) - mass(k), "1e-6", z + 10)
    return mass(k) / (2 * k * mp.npdf(z))


def bound_chi2(x, df):
    """Deviance or chi-square statistic, local normal alternatives."""
    x, df = num(x), num(df)
    return (df / x) ** (df / 2) * mp.exp((x - df) / 2) if x > df else ONE


def bound_f(f, df1, df2):
    """Sample-size-adjusted bound (g-prior); a t statistic enters as F = t^2 with df1 = 1."""
    f, df1, df2 = num(f), num(df1), num(df2)
    total = df1 + df2
    return f ** (-df1 / 2) * ((df1 * f + df2) / total) ** (total / 2) if f > 1 else ONE


def ceiling_f(f, df1, df2):
    """Holds for every prior on the standardised effect of a t or F test."""
    f, df1, df2 = num(f), num(df1), num(df2)
    return (1 + df1 * f / df2) ** ((df1 + df2) / 2)


def ceiling_deviance(deviance):
    """Ratio of maximised likelihoods."""
    return mp.exp(num(deviance) / 2)


def bounds_for_result(p, sides="two", direction="as_predicted"):
    """(default bound, ceiling); direction is 'as_predicted', 'opposite' or 'undirected'.

    A one-sided p carries its own direction, so the argument is then ignored.
    """
    if sides == "one":
        p, direction = two_sided(p)
    if direction == "opposite":
        return ONE, ONE
    return bound_sbb(p), bound_gaussian(z_from_p(p))


def posterior(prior, bayes_factor):
    """P(H0 false | data); an upper bound when bayes_factor is one."""
    updated = odds(prior) * num(bayes_factor)
    return updated / (1 + updated)


def posterior_null(prior, bayes_factor):
    """1 - posterior, without the subtraction."""
    return 1 / (1 + odds(prior) * num(bayes_factor))


def prior_needed(target, bayes_factor):
    return posterior(target, 1 / num(bayes_factor))


def p_needed(prior, target):
    """Largest two-sided p whose default bound reaches the target."""
    factor = odds(target) / odds(prior)
    return mp.exp(mp.lambertw(-1 / (mp.e * factor), -1).real) if factor > 1 else ONE


def predictive_values(prior, alpha, power):
    """Design view: what 'significant' and 'not significant' are each worth."""
    prior, alpha, power = num(prior), num(alpha), num(power)
    positive = prior * power + (1 - prior) * alpha
    return {
        "prob_significant": positive,
        "ppv": prior * power / positive,
        "fprp": (1 - prior) * alpha / positive,
        "npv": (1 - prior) * (1 - alpha) / (1 - positive),
    }


def pooled_z(studies):
    """Fixed-effect z of independent (estimate, se) pairs."""
    precision = mp.fsum(1 / num(se) ** 2 for _, se in studies)
    return mp.fsum(num(y) / num(se) ** 2 for y, se in studies) / mp.sqrt(precision)
