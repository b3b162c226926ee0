"""The cases that each table of vectors holds."""

from itertools import product

from tests.calculations.reference.oracle.evidence import (
    bound_chi2,
    bound_eqlnq,
    bound_f,
    bound_gaussian,
    bound_local_normal,
    bound_sbb,
    bound_symmetric,
    bound_unimodal,
    bounds_for_result,
    ceiling_deviance,
    ceiling_f,
    p_from_chi2,
    p_from_f,
    p_from_z,
    p_needed,
    parse_reported_p,
    pooled_z,
    posterior,
    posterior_null,
    predictive_values,
    prior_needed,
    se_from_ci,
    z_from_estimate,
    z_from_p,
)
from tests.calculations.reference.oracle.precision import mp, num
from tests.calculations.reference.oracle.priors import (
    assurance,
    conventional_size,
    directional_bayes_factor,
    exact_bayes_factor,
    expected_losses,
    fit_normal,
    linear_pool,
    log_odds_pool,
    optimal_size,
    optimal_test,
    prob_above,
    prob_below,
    regrets,
    spike_and_slab,
    threshold,
    update_mixture,
    verdict,
)


def _mixture(text):
    """Read 'weight:mean:sd;weight:mean:sd'."""
    return [tuple(map(num, part.split(":"))) for part in text.split(";")]


def bounds_from_p_rows():
    grid = (
        "1 0.999 0.7 0.6322 0.632 0.5 0.3679 0.3678 0.32 0.317 0.3 0.2 0.1 0.055 0.05 0.045 0.03 "
        "0.025 0.01 0.005 0.001 0.0005 1e-4 1e-6 5e-8 1e-12 1e-16 1e-20 1e-100 1e-300 1e-320 "
        "1e-400 1e-5000"
    )
    for p in grid.split():
        z = z_from_p(p)
        bounds = {
            "sbb": bound_sbb(p),
            "gaussian": bound_gaussian(z),
            "local_normal": bound_local_normal(z),
            "unimodal": bound_unimodal(z),
            "symmetric": bound_symmetric(z),
            "eqlnq": bound_eqlnq(p),
        }
        row = {"p_two_sided": p, "ln_p": mp.log(num(p)), "abs_z": z, "bf10_sbb": bounds["sbb"]}
        yield row | {f"ln_bf10_{name}": mp.log(b) for name, b in bounds.items()}


def test_statistics_rows():
    cases = {
        "z": "0 0.5 1 1.96 -1.96 3.28 8.5 38 40 100",
        "t": "0,10 0.9,10 1,10 2.228,10 -2.228,10 12.706,1 4.303,2 2.042,30 2.5,17.3 1.984,100 "
        "1.96,100000 10,5 60,2000",
        "chi2": "0,1 0.5,1 3.841,1 5.991,2 2,2 13.97,6 5,6 18.307,10 124.342,100 2000,1 3000,4",
        "F": "0,2,20 0.5,2,20 1,3,30 4.965,1,10 3.493,2,20 2.534,5,30 10,3,8 3,4,1000 900,3,5000",
    }
    for kind, specs in cases.items():
        for spec in specs.split():
            value, *dfs = spec.split(",")
            if kind == "z":
                p, local, top = p_from_z(value), bound_local_normal(value), bound_gaussian(value)
            elif kind == "chi2":
                p, local = p_from_chi2(value, *dfs), bound_chi2(value, *dfs)
                top = ceiling_deviance(value)
            else:
                args = (num(value) ** 2, 1, *dfs) if kind == "t" else (value, *dfs)
                p, local, top = p_from_f(*args), bound_f(*args), ceiling_f(*args)
            df1, df2 = ([*dfs, "", ""])[:2]
            yield {
                "statistic": kind,
                "value": value,
                "df1": df1,
                "df2": df2,
                "p": p,
                "ln_p": mp.log(p),
                "ln_bf10_sbb": mp.log(bound_sbb(p)),
                "ln_bf10_local": mp.log(local),
                "ln_bf10_all_priors": mp.log(top),
            }


def estimates_rows():
    intervals = [
        "ratio 0.75 0.60 0.94 0.95",
        "ratio 1.33 1.06 1.67 0.95",
        "ratio 1 0.8 1.25 0.95",
        "ratio 0.80 0.64 1.00 0.95",
        "ratio 0.75 0.60 0.94 0.90",
        "ratio 0.05 0.025 0.10 0.95",
        "difference 2.5 0.5 4.5 0.95",
        "difference -0.4 -0.9 0.1 0.99",
    ]
    cases = [(*spec.split(), None) for spec in intervals]
    for spec in ("difference 3 1.2", "difference 0 1", "difference 45 1", "ratio 0.7 0.15"):
        scale, estimate, se = spec.split()
        cases.append((scale, estimate, "", "", "", se))
    for (scale, estimate, lower, upper, level, se), benefit in product(cases, ("higher", "lower")):
        se = se or se_from_ci(lower, upper, level, scale)
        z = z_from_estimate(estimate, se, scale, benefit)
        p = p_from_z(z)
        default, top = bounds_for_result(p, "two", "as_predicted" if z > 0 else "opposite")
        yield {
            "scale": scale,
            "benefit": benefit,
            "estimate": estimate,
            "ci_lower": lower,
            "ci_upper": upper,
            "ci_level": level,
            "se_analysis_scale": se,
            "signed_z": z,
            "ln_p_two_sided": mp.log(p),
            "ln_bf10_bound": mp.log(default),
            "ln_bf10_ceiling": mp.log(top),
        }


def posterior_bounds_rows():
    priors = ("0.001", "0.2", "0.3", "0.7", "0.999")
    ps = ("1", "0.5", "0.05", "0.03", "0.001", "1e-20", "1e-400")
    cases = [(prior, p, "two", "as_predicted") for prior, p in product(priors, ps)]
    cases += [("0.3", p, "two", d) for p in ("0.2", "0.05", "0.001") for d in ("opposite", "undirected")]
    cases += [("0.3", p, "one", "") for p in ("0.0005", "0.025", "0.05", "0.2", "0.5", "0.975", "0.9995")]
    for prior, p, sides, direction in cases:
        default, top = bounds_for_result(p, sides, direction)
        yield {
            "prior": prior,
            "p": p,
            "sides": sides,
            "direction": direction,
            "ln_bf10_bound": mp.log(default),
            "posterior_at_most": posterior(prior, default),
            "ln_null_at_least": mp.log(posterior_null(prior, default)),
            "posterior_ceiling": posterior(prior, top),
        }


def reverse_bayes_rows():
    for p, target in product(("0.5", "0.1", "0.05", "0.01", "0.005", "0.001", "1e-8"), ("0.5", "0.8", "0.95", "0.99")):
        default, top = bounds_for_result(p)
        yield {
            "p_two_sided": p,
            "target": target,
            "prior_at_least_sbb": prior_needed(target, default),
            "prior_at_least_ceiling": prior_needed(target, top),
        }


def p_needed_rows():
    for prior, target in product(("0.001", "0.05", "0.3", "0.5", "0.7", "0.94"), ("0.5", "0.8", "0.95", "0.99")):
        yield {"prior": prior, "target": target, "p_two_sided_at_most": p_needed(prior, target)}


def reported_p_rows():
    texts = (
        "<0.05 <0.01 <0.001 <=0.001 <.0001 <2.2e-16 <0.5 0.000 0.0000 0.00 >0.05 >=0.05 >0.1 >0.5 "
        ">0.99 0.05 0.050 =0.03 .04 0.001 0.4 0.37 1.000 1 3.2e-5 1e-400 0 <0 >1 1.2 -0.01 NS nan"
    )
    for text in texts.split():
        row = {"reported": text}
        try:
            kind, low, face, high = parse_reported_p(text)
        except ValueError:
            yield row | {"kind": "rejected"}
            continue
        yield row | {
            "kind": kind,
            "p_low": low,
            "p_high": high,
            "sbb_at_face_value": face and bound_sbb(face),
            "sbb_at_p_high": bound_sbb(high),
            "sbb_at_p_low": bound_sbb(low) if low else mp.inf,
        }


def design_view_rows():
    designs = (("0.05", "0.95"), ("0.05", "0.8"), ("0.025", "0.8"), ("0.025", "0.9"), ("0.05", "0.05"))
    for prior, (alpha, power) in product(("0.01", "0.05", "0.1", "0.2", "0.3", "0.5", "0.9"), designs):
        yield {"prior": prior, "alpha": alpha, "power": power} | predictive_values(prior, alpha, power)


def full_priors_rows():
    priors = [
        ("0.3", "1:0:1"),
        ("0.3", "1:0.28:0"),
        ("0.3", "1:0.3:0.15"),
        ("0.7", "0.8:0.3:0.1;0.2:0:1"),
        ("1", "1:0.1:0.2"),
        ("0.05", "1:0:100"),
    ]
    results = [("0.196", "0.1"), ("0", "0.1"), ("-0.33", "0.1"), ("0.35", "0.08"), ("0.5", "0.4"), ("4.5", "0.1")]
    for (prior, text), (estimate, se) in product(priors, results):
        slab = _mixture(text)
        before = spike_and_slab(prior, slab)
        after = update_mixture(before, estimate, se)
        yield {
            "prior": prior,
            "slab_weight_mean_sd": text,
            "estimate": estimate,
            "se": se,
            "meaningful_effect": "0.15",
            "alpha_one_sided": "0.025",
            "ln_bf10": mp.log(exact_bayes_factor(slab, estimate, se)),
            "ln_bf10_positive_slab": mp.log(directional_bayes_factor(slab, estimate, se)),
            "posterior_null": after[0][0],
            "posterior_benefit": prob_above(after, 0),
            "posterior_harm": prob_below(after, 0),
            "posterior_meaningful": prob_above(after, "0.15"),
            "posterior_mean": mp.fsum(w * m for w, m, _ in after),
            "assurance_before": assurance(before, se, "0.025"),
            "assurance_of_repeat": assurance(after, se, "0.025"),
        }


def elicitation_rows():
    values = {
        "difference": ("1;5", "-2;0.5", "1;3;5", "1;2;5", "-0.1;0.2;1.5"),
        "ratio": ("0.6;0.95", "0.5;2", "0.64;0.8;1", "0.6;0.8;0.95", "1.1;1.2;3"),
    }
    levels = {2: ("0.25;0.75", "0.5;0.95"), 3: ("0.25;0.5;0.75", "0.05;0.5;0.95")}
    for scale, texts in values.items():
        for text in texts:
            for qs in levels[text.count(";") + 1]:
                mean, sd, miss = fit_normal(text.split(";"), qs.split(";"), scale)
                yield {
                    "scale": scale,
                    "values": text,
                    "probabilities": qs,
                    "mean": mp.chop(mean, 1e-40),
                    "sd": sd,
                    "largest_probability_miss": mp.chop(miss, 1e-40),
                }


def pooling_rows():
    panels = [
        ("0.3", "1"),
        ("0.3;0.3", "1;1"),
        ("0.1;0.9", "1;1"),
        ("0.1;0.3;0.6", "1;1;1"),
        ("0.1;0.3;0.6", "3;2;1"),
        ("0.001;0.5;0.5", "1;1;1"),
        ("0.2;0.8", "1;0"),
    ]
    for (priors, weights), factor in product(panels, ("0.2", "2.5", "50")):
        ps, ws = priors.split(";"), weights.split(";")
        linear, geometric = linear_pool(ps, ws), log_odds_pool(ps, ws)
        yield {
            "priors": priors,
            "weights": weights,
            "bf10": factor,
            "linear_pool": linear,
            "log_odds_pool": geometric,
            "posterior_of_linear_pool": posterior(linear, factor),
            "posterior_of_log_odds_pool": posterior(geometric, factor),
        }


def carry_forward_rows():
    for first, second in product(
        ("0.196", "0.33"),
        (
            "0.196 0.1",
            "0.33 0.1",
            "0.1 0.1",
            "0 0.1",
            "-0.196 0.1",
            "0.196 0.05",
            "0.1 0.05",
            "0 0.05",
            "-0.1 0.05",
            "0.5 0.3",
        ),
    ):
        studies = [(first, "0.1"), tuple(second.split())]
        zs = [num(y) / num(se) for y, se in studies]
        slab = _mixture("1:0:0.2")
        exact = exact_bayes_factor(slab, *studies[0])
        exact *= exact_bayes_factor(update_mixture(slab, *studies[0]), *studies[1])
        z = pooled_z(studies)
        yield {
            "estimate_1": first,
            "se_1": "0.1",
            "estimate_2": studies[1][0],
            "se_2": studies[1][1],
            "pooled_z": z,
            "undirected_sbb_product": mp.fprod(bound_sbb(p_from_z(x)) for x in zs),
            "undirected_sbb_of_pooled": bound_sbb(p_from_z(z)),
            "undirected_ceiling_product": mp.fprod(map(bound_gaussian, zs)),
            "undirected_ceiling_of_pooled": bound_gaussian(z),
            "exact_bf10_slab_mean_0_sd_0p2": exact,
        }


def decisions_rows():
    utilities = ("1 -1 0 0", "1 -2 0 0", "10 -90 0 0", "100 -5 -20 0", "8 2 5 6")
    results = (("0.3", "0.05"), ("0.3", "0.5"), ("0.7", "0.03"), ("0.2", "0.001"), ("0.02", "0.04"))
    for text, (prior, p) in product(utilities, results):
        cost_fp, cost_fn = regrets(*text.split())
        cut = threshold(cost_fp, cost_fn)
        bound, top = (posterior(prior, b) for b in bounds_for_result(p))
        acting, waiting = expected_losses(bound, cost_fp, cost_fn)
        yield dict(zip(("u_tp", "u_fp", "u_fn", "u_tn"), text.split(), strict=False)) | {
            "prior": prior,
            "p_two_sided": p,
            "threshold": cut,
            "posterior_at_most": bound,
            "posterior_ceiling": top,
            "loss_acting_at_least": acting,
            "loss_not_acting_at_most": waiting,
            "evpi_at_most": min(bound, cut) * cost_fn,
            "verdict": verdict(bounds_for_result(p)[0], bound, top, cut),
        }


def optimal_designs_rows():
    costs = (("1000", "1000"), ("5000", "500"), ("200", "2000"), ("20", "10"))
    for prior, (cost_fp, cost_fn), effect in product(("0.05", "0.3", "0.7"), costs, ("0.25", "0.5")):
        usual = conventional_size(effect, "0.025", "0.8")
        cut, alpha, beta, loss = optimal_test(prior, cost_fp, cost_fn, num(effect) * mp.sqrt(num(usual) / 2))
        best_n, best_loss = optimal_size(prior, cost_fp, cost_fn, effect, "0.2")
        yield {
            "prior": prior,
            "cost_fp": cost_fp,
            "cost_fn": cost_fn,
            "standardised_effect": effect,
            "cost_per_patient": "0.2",
            "n_per_arm_alpha_0p025_power_0p8": usual,
            "best_z_at_that_n": cut,
            "best_alpha_one_sided_at_that_n": alpha,
            "best_beta_at_that_n": beta,
            "error_loss_at_that_n": loss,
            "best_n_per_arm": best_n,
            "total_loss_at_best_n": best_loss,
        }
