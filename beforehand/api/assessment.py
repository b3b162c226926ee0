from typing import Any

from pydantic import ConfigDict, with_config

from calculations import assessment

_MEANINGS = {
    "kind": "Read this first. `bound`: see `posterior_at_most`. `open_bound`: only p < c is known, so there is no "
    "upper limit. `exact`: see `exact`. `opposite`: the data point against the hypothesis. `not_assessable`: see "
    "`missing`.",
    "missing": "What keeps the result from being assessed.",
    "prior": "The point prior used, if there is one.",
    "chosen_unblinded": "The prior was chosen after the results were known.",
    "data": "The result as given, and the two-sided p that the bounds use.",
    "bayes_factor_bound": "Ruberg's bound on BF10. Past a double's range it is null, and its logarithm carries it.",
    "bayes_factor_ceiling": "Goodman's ceiling on BF10, which holds whatever effect was expected.",
    "posterior_at_most": "An upper bound, never an estimate. It supposes that small effects, in either direction, are "
    "at least as plausible as large ones. Unrounded: round it up.",
    "posterior_ceiling": "The upper bound that holds whatever effect was expected.",
    "false_positive_at_least": "1 − `posterior_at_most`. Round it down.",
    "bound_at_limit": "For `open_bound`: the bound at p = c, which the real bound equals or exceeds.",
    "exact": "The posterior chances under an effect prior.",
    "decision": "With costs: the threshold for acting, and the verdict. A bound never says `act`.",
    "summary": "The reading in plain words, as the pages and the PDF give it.",
}


def _explain(schema: dict[str, Any]) -> None:
    for name, meaning in _MEANINGS.items():
        schema["properties"][name]["description"] = meaning


# Without an `extra` of its own, it would be described differently inside each model that holds it.
@with_config(ConfigDict(extra="ignore", json_schema_extra=_explain))
class Assessment(assessment.Assessment):
    """What a result does to a hypothesis."""

    summary: str
