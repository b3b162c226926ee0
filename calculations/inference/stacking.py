"""Works out the figures of many results at once, by running the formulas on arrays with a row for each result."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from calculations.inference.figures import Case, Figures, figures_of
from calculations.inference.likelihoods import Curve
from calculations.inputs.estimates import Estimate
from calculations.inputs.pvalues import PValue
from calculations.inputs.statistic import Statistic
from calculations.numerics.mixtures import Component

FEWEST_STACKED = 32  # fewer are quicker one at a time, and so do not load NumPy
# A curve takes hundreds of points a row, for each component of the prior. These keep its arrays in the cache.
_MOST_CURVES = 2 * FEWEST_STACKED
_MOST_COMPONENTS_BESIDE_CURVES = 8

# A stack shares these settings of a claim. Each of these numbers is given by all of its rows, or by none.
_SETTINGS = ("scale", "direction", "design", "alpha", "alpha_sides")
_NUMBERS = ("prior", "opposite_share", "planned_effect", "worthwhile", "margin", "benchmark")
_settings_of, _numbers_of = attrgetter(*_SETTINGS), attrgetter(*_NUMBERS)


def stacked_figures(cases: Sequence[Case]) -> list[Figures | None]:
    """What `figures_of` gives, to within rounding. None for a case that must be worked out alone."""
    found: list[Figures | None] = [None] * len(cases)
    stacks: defaultdict[Hashable, list[int]] = defaultdict(list)
    for index, case in enumerate(cases if len(cases) >= FEWEST_STACKED else ()):
        stacks[_shape(case)].append(index)
    for shape, indexes in stacks.items():
        if shape and len(indexes) >= FEWEST_STACKED:
            likelihood = cases[indexes[0]].likelihood
            parts = math.ceil(len(indexes) / _MOST_CURVES) if likelihood and likelihood.curve else 1
            for part in (indexes[start::parts] for start in range(parts)):
                for index, figures in zip(part, _figures([cases[index] for index in part]), strict=True):
                    found[index] = figures
    return found


def _shape(case: Case) -> Hashable:
    """All that the formulas branch on. None for a case that no stack can hold."""
    claim, p, statistic, likelihood = case.claim, case.p, case.statistic, case.likelihood
    components = claim.effect_prior or ()
    if not likelihood or not all(each.sd for each in components):
        return None
    if likelihood.curve and len(components) > _MOST_COMPONENTS_BESIDE_CURVES:
        return None
    return (
        _settings_of(claim),
        *[number is None for number in _numbers_of(claim)],
        len(components),
        p and (p.relation, p.log_low < p.log_high),
        statistic and (statistic.kind, statistic.tested_df, statistic.is_nearly_normal()),
        case.is_opposite,
        case.has_few_events,
        likelihood.has_estimate,
        likelihood.relation,
        likelihood.curve and (likelihood.curve.formula, likelihood.flat_curve is None, len(likelihood.cuts)),
        case.information is None,
    )


def _figures(cases: Sequence[Case]) -> list[Figures | None]:
    import numpy as np

    from calculations.inference.stacked_claims import Claims
    from calculations.numerics.columns import COLUMNS, rows_of

    def column(path: str) -> Any:
        get = attrgetter(path)
        return None if get(first) is None else np.array(list(map(get, cases)), dtype=float)

    def curve(path: str) -> Curve | None:
        shared = attrgetter(path)(first)
        return shared and Curve(shared.formula, list(column(f"{path}.numbers").T))

    def statistic(shared: Statistic) -> Statistic:
        df = shared.df if shared.residual_df is None else (*shared.df[:-1], column("statistic.residual_df"))
        return Statistic(shared.kind, column("statistic.value"), df)

    first = cases[0]
    assert first.likelihood
    mixture = first.claim.effect_prior and column("claim.effect_prior").transpose(1, 2, 0)
    stack = Case(
        Claims(
            **dict(zip(_SETTINGS, _settings_of(first.claim), strict=True)),
            **{name: column(f"claim.{name}") for name in _NUMBERS},
            effect_prior=None if mixture is None else tuple(Component(*each) for each in mixture),
        ),
        first.p and PValue(first.p.relation, column("p.log"), column("p.log_low"), column("p.log_high")),
        first.statistic and statistic(first.statistic),
        first.is_opposite,
        replace(
            first.likelihood,
            estimate=column("likelihood.estimate"),
            se=column("likelihood.se"),
            curve=curve("likelihood.curve"),
            flat_curve=curve("likelihood.flat_curve"),
            cuts=list(column("likelihood.cuts").T),
            xp=COLUMNS,
        ),
        first.estimate and Estimate(column("estimate.value"), column("estimate.normal_se")),
        column("information"),
        first.has_few_events,
    )
    with np.errstate(all="ignore"):  # a row that meets NaN or infinity is left out
        return rows_of(figures_of(stack), len(cases))
