"""Each calculation that the API and the command line offer: JSON in, JSON out, or `Invalid` with every fault."""

from typing import Any

import calculations
from calculations.planning.elicitation import Fit
from calculations.planning.lessons import CoinExperiment
from registry.inputs import calculation as inputs
from registry.inputs import combination, planning, prior_help
from registry.inputs.base import Fields, parse
from reports.tools.assessing import assess_one, worded

panel = combination.pool_panel
carry_forward = combination.carry_trials_forward
plan = planning.plan
prior = prior_help.help_with_prior


def assess(sent: Any) -> Fields | list[Fields]:
    return [worded(each) for each in inputs.calculate_all(sent)] if isinstance(sent, list) else assess_one(sent)


def fit(sent: object) -> Fit:
    given = parse(inputs.QuantilesInput, sent)
    with inputs.refusing():
        return calculations.fit_quantiles(given.scale, given.values, given.probabilities)


def pool(sent: object) -> Fields:
    pooled, heterogeneity = combination.pool_trials(sent)
    return {"assessment": worded(pooled), "heterogeneity": heterogeneity}


def joint(sent: object) -> Fields:
    members = combination.assess_co_primaries(sent)
    bound = calculations.joint_bound(member.assessment for member in members)
    verdict = calculations.co_primary([member.assessment for member in members])
    return {**bound, **verdict, "assessments": [worded(member) for member in members]}


def coins(sent: object) -> CoinExperiment:
    with inputs.refusing():
        return calculations.coin_experiment(parse(inputs.CoinsInput, sent).model_dump())
