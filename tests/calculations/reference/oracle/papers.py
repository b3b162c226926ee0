"""The numbers printed in Ruberg (2020) and Goodman (2001), recomputed."""

from decimal import Decimal

from tests.calculations.reference.oracle.evidence import (
    bound_gaussian,
    bound_sbb,
    p_from_chi2,
    posterior,
    posterior_null,
    predictive_values,
    prior_needed,
    z_from_p,
)
from tests.calculations.reference.oracle.precision import ONE, mp, num


def _seed(source, quantity, inputs, printed, exact, note="", agrees=None):
    """A published number agrees when the exact one rounds to it at the printed precision."""
    if agrees is None:
        shown = Decimal(printed.rstrip("%"))
        scaled = exact * (100 if printed.endswith("%") else 1)
        agrees = abs(scaled - num(str(shown))) <= num(10) ** shown.as_tuple().exponent / 2
    return {
        "source": source,
        "quantity": quantity,
        "inputs": inputs,
        "printed": printed,
        "exact": num(exact),
        "agrees": "yes" if agrees else "no",
        "note": note,
    }


def ruberg_rows():
    where = "Ruberg 2020, coin example"
    for n, printed in (
        (6, "0.016"),
        (7, "0.008"),
        (10, "0.001"),
        (10, "0.00098"),
        (13, "0.0001220"),
        (14, "0.0000610"),
    ):
        note = "cut off rather than rounded; harmless" if n == 13 else ""
        yield _seed(where, "p-value", f"heads={n}", printed, num(2) ** -n, note)
    coins = (
        (10000, 0, "0.0001"),
        (10000, 1, "0.0002"),
        (10000, 10, "0.093"),
        (10000, 13, "0.45"),
        (10000, 14, "0.62"),
        (100, 0, "0.01"),
        (100, 1, "0.02"),
        (100, 6, "0.393"),
        (100, 7, "0.564"),
        (100, 10, "0.912"),
    )
    for bag, n, printed in coins:
        note = ""
        if n == 10:
            capped = posterior(ONE / bag, bound_sbb(num(2) ** -n))
            note = f"exceeds the Eq. 1 bound of {mp.nstr(capped, 3)}: this alternative is outside its class"
        yield _seed(where, "P(biased coin)", f"bag={bag}; heads={n}", printed, posterior(ONE / bag, 2**n), note)
    where = "Ruberg 2020, text"
    yield _seed(where, "critical z", "two-sided alpha=0.05", "1.96", z_from_p("0.05"))
    yield _seed(where, "p-value", "chi2=13.97; df=6", "0.03", p_from_chi2("13.97", 6))
    for power in ("0.80", "0.90"):
        yield _seed(where, "beta", f"power={power}", power, 1 - num(power), "power is printed as beta, in two places")
    for prevalence, printed in (("0.50", "95%"), ("0.20", "90%"), ("0.10", "68%"), ("0.05", "50%"), ("0.01", "16%")):
        ppv = predictive_values(prevalence, "0.05", "0.95")["ppv"]
        note = "should read 83%" if printed == "90%" else ""
        inputs = f"prevalence={prevalence}; sensitivity=0.95; specificity=0.95"
        yield _seed("Ruberg 2020, Table 3", "PPV", inputs, printed, ppv, note)
    for prior, p, printed in (("0.30", "0.05", "0.513"), ("0.70", "0.03", "0.89"), ("0.20", "0.001", "0.93")):
        yield _seed(
            "Ruberg 2020, Eq. 1", "posterior bound", f"prior={prior}; p={p}", printed, posterior(prior, bound_sbb(p))
        )
    rise = posterior("0.3", bound_sbb("0.05")) - num("0.3")
    yield _seed(where, "rise over the prior", "prior=0.30; p=0.05", "0.20", rise, "given as approximate", True)
    where = "Ruberg 2020, hypothermia example"
    yield _seed(where, "P(no benefit)", "P(benefit)=0.76", "24%", 1 - num("0.76"))
    yield _seed(
        where,
        "P(benefit below 2 points)",
        "P(benefit of 2 points or more)=0.64",
        "36%",
        1 - num("0.64"),
        "right number, but described as the chance of being worse, which is the 24%",
    )


def goodman_rows():
    table = (
        "0.10 1.64 0.26 0.6 21% 44%",
        "0.05 1.96 0.15 0.4 13% 31%",
        "0.03 2.17 0.1 0.3 9% 22%",
        "0.01 2.58 0.04 0.13 3.5% 10%",
        "0.001 3.28 0.005 0.02 0.5% 1%",
    )
    notes = {
        "3.28": "should read 3.29",
        "0.005": "consistent with the misprinted z; should read 0.004",
        "0.5%": "consistent with the misprinted z; should read 0.4%",
    }
    for line in table:
        p, *printed = line.split()
        z = z_from_p(p)
        top = bound_gaussian(z)
        exact = {
            "z": z,
            "minimum BF01 exp(-z^2/2)": 1 / top,
            "minimum BF01 -e p ln p": 1 / bound_sbb(p),
            "least P(H0) from 50%": posterior_null("0.5", top),
            "least P(H0) from 75%": posterior_null("0.25", top),
        }
        for (quantity, value), shown in zip(exact.items(), printed, strict=False):
            yield _seed("Goodman 2001, Table 1", quantity, f"p={p}", shown, value, notes.get(shown, ""))
    where = "Goodman 2001, text"
    top, default = bound_gaussian(z_from_p("0.01")), bound_sbb("0.01")
    yield _seed(where, "P(H0) afterwards", "P(H0)=0.5; BF01=0.1", "9%", posterior_null("0.5", 10))
    yield _seed(where, "P(H0) afterwards", "P(H0)=0.9; BF01=0.1", "47%", posterior_null("0.1", 10))
    yield _seed(where, "fold change in odds, -e p ln p", "p=0.01", "8", default)
    yield _seed(where, "fold change in odds, exp(-z^2/2)", "p=0.01", "25", top, "the reciprocal of the rounded 0.04")
    readings = (
        ("exp(-z^2/2)", top, "near enough as a round figure, but a prior of 60% leaves 5.2%"),
        ("his rounded 1/25", 25, "a prior of 60% leaves 5.7%"),
        ("-e p ln p", default, "the 60% belongs to the other bound; here it leaves 15.8%"),
    )
    for name, factor, note in readings:
        yield _seed(
            where,
            f"largest prior P(H0) that can end below 5%, by {name}",
            "p=0.01",
            "60%",
            1 - prior_needed("0.95", factor),
            note,
        )
