"""What a fitted model of statsmodels or lifelines knows. Neither is imported: their objects are told by name."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from beforehand.client.designs import Design, log_base, terms_in
from beforehand.client.errors import Refused, refused

_LINEAR = ("OLS", "WLS", "GLS", "MixedLM")
_COUNTS = ("Poisson", "NegativeBinomial", "NegativeBinomialP")
_COX = ("CoxPHFitter", "CoxTimeVaryingFitter")
# By the kind of outcome and the link. The effect under any other link is neither a ratio nor a difference.
_MEASURES = {
    ("risk", "logit"): "odds ratio",
    ("risk", "log"): "risk ratio",
    ("risk", "identity"): "risk difference",
    ("rate", "log"): "rate ratio",
    ("rate", "identity"): "rate difference",
    ("mean", "log"): "ratio of means",
    ("mean", "identity"): "mean difference",
}


class Fit(NamedTuple):
    design: Design
    measure: str
    coefficients: dict[str, float]
    variance: Callable[[dict[str, float]], float]  # of a weighted sum of the coefficients
    df: float | None = None
    to_natural_log: float = 1.0
    outcomes: list[str] | None = None  # of a categorical outcome: the level whose risk was modelled, then the other


def read_fit(fit: Any) -> Fit:
    library = type(fit).__module__.partition(".")[0]
    if library == "lifelines" and type(fit).__name__ in _COX:
        return _lifelines(fit)
    if library == "statsmodels" and hasattr(fit, "model") and hasattr(fit, "params"):
        return _statsmodels(fit)
    raise _unsupported(
        f"This {type(fit).__name__} cannot be read. Give what statsmodels' fit() returns, or a Cox fitter."
    )


def _unsupported(detail: str) -> Refused:
    return refused("model", "unsupported", detail)


def _variance(names: list[str], covariance: Any) -> Callable[[dict[str, float]], float]:
    def of(weights: dict[str, float]) -> float:
        at, weight = [names.index(name) for name in weights], np.array(list(weights.values()))
        return float(weight @ np.asarray(covariance)[np.ix_(at, at)] @ weight)

    return of


def _statsmodels(fit: Any) -> Fit:
    model = fit.model
    # The attribute was renamed in statsmodels 0.15.
    spec = getattr(model.data, "model_spec", None) or getattr(model.data, "design_info", None)
    measure, base = _statsmodels_measure(model, has_formula=spec is not None)
    if type(fit).__name__.startswith(("Regularized", "L1")) or getattr(fit, "method", None) == "elastic_net":
        raise _unsupported("A penalised fit is shrunk already, and has no usual standard errors. Refit without it.")
    if not getattr(fit, "converged", True) or not (getattr(fit, "mle_retvals", None) or {}).get("converged", True):
        raise _unsupported("The fit did not converge. If an arm has no events, send the arms' counts.")
    exog = np.asarray(model.exog, dtype=float)
    names = [str(name) for name in model.exog_names[: exog.shape[1]]]
    # statsmodels shares an effect between columns that repeat each other, and says nothing.
    if len(set(names)) < len(names) or np.linalg.matrix_rank(exog / np.abs(exog).max(axis=0).clip(1e-300)) < len(names):
        raise _unsupported("Some of the model's columns are empty, or follow from others. Drop them, and refit.")

    def takes_only(column: str, treated: float, control: float) -> bool:
        return set(np.unique(exog[:, names.index(column)])) == {treated, control}

    constants = [name for name, column in zip(names, exog.T, strict=True) if np.ptp(column) == 0]
    has_baseline = bool(constants) or measure == "hazard ratio"
    terms = terms_in(spec or [name for name in names if name not in constants])
    return Fit(
        Design(terms, has_baseline, takes_only),
        measure,
        dict(zip(names, np.asarray(fit.params), strict=False)),  # variances may follow the coefficients
        _variance(names, fit.cov_params()),
        float(getattr(fit, "df_resid_inference", fit.df_resid)) if fit.use_t else None,
        math.log(base or math.e),
        _outcome_levels(model.endog_names) if spec else None,
    )


def _statsmodels_measure(model: Any, *, has_formula: bool) -> tuple[str, float | None]:
    kind = type(model).__name__
    if kind == "PHReg":
        return "hazard ratio", None
    if kind in ("GLM", "GEE"):
        family, link = type(model.family).__name__, type(model.family.link).__name__.lower()
    elif kind in (*_LINEAR, *_COUNTS, "Logit"):
        family, link = kind, "identity" if kind in _LINEAR else "logit" if kind == "Logit" else "log"
    else:
        raise _unsupported(f"A {kind} model cannot be read. Work out the planned effect, and send its numbers.")

    is_binomial = family in ("Binomial", "Logit")
    if not isinstance(model.endog_names, str) and not (is_binomial and len(model.endog_names) == 2):
        raise _unsupported("The outcome has several columns or levels. Make it one column of numbers, and refit.")
    base = log_base(model.endog_names) if has_formula and not is_binomial else None
    has_exposure = any(np.any(getattr(model, name, None)) for name in ("offset", "exposure", "_offset_exposure"))
    if is_binomial or (set(np.unique(model.endog)) == {0, 1} and not has_exposure):
        outcome = "risk"
    else:
        outcome = "rate" if family in _COUNTS else "mean"
    if (outcome, link) not in _MEASURES or (base and link != "identity"):
        raise _unsupported(f"Under a {link} link, this model's effect is not a ratio or a difference of its outcome.")
    return "geometric mean ratio" if base else _MEASURES[outcome, link], base


def _outcome_levels(names: str | list[str]) -> list[str] | None:
    """A formula turns text, and under patsy True and False, into outcome[level] columns, and models the first."""
    if isinstance(names, str) or not all(name.endswith("]") for name in names):
        return None
    return [name[name.index("[") + 1 : -1] for name in names]


def _lifelines(fit: Any) -> Fit:
    if not hasattr(fit, "params_"):
        raise _unsupported("Fit the model first.")
    if getattr(fit, "baseline_estimation_method", "breslow") != "breslow" or np.any(fit.penalizer):
        raise _unsupported("Only an unpenalised Cox model, with the usual baseline, can be read.")
    names = [str(name) for name in fit.params_.index]

    def takes_only(column: str, treated: float, control: float) -> bool:
        # It keeps no data. But the variance reaches this limit just when every value is one of the two.
        at, n = names.index(column), fit._n_examples
        mean, variance = fit._norm_mean.iloc[at], fit._norm_std.iloc[at] ** 2 * (n - 1) / n
        return math.isclose(variance, (float(treated) - mean) * (mean - float(control)), rel_tol=1e-9)

    def variance(weights: dict[str, float]) -> float:
        # `variance_matrix_` is never the robust one, whose diagonal alone is kept.
        if len(weights) == 1:
            [(name, weight)] = weights.items()
            return float(weight * fit.standard_errors_.iloc[names.index(name)]) ** 2
        if fit.robust or getattr(fit, "cluster_col", None):
            raise _unsupported("lifelines keeps robust errors only against the reference level. Make that the control.")
        return _variance(names, fit.variance_matrix_)(weights)

    design = Design(terms_in(fit.regressors.mappings["beta_"]), True, takes_only)
    return Fit(design, "hazard ratio", dict(zip(names, fit.params_, strict=True)), variance)
