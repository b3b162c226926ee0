"""The forms for what is believed beforehand, and for what each error would cost."""

import math
from collections.abc import Mapping
from typing import Any

from beforehand.pages.drafting.consequences import ConsequenceQuestions
from beforehand.pages.drafting.forms import HypothesisForm, justification_field, prior_field
from beforehand.pages.drafting.merging import Seen, shown
from beforehand.pages.fields import Effect, Lines, Mixture, Percent
from beforehand.pages.forms import NumberInput
from calculations import Claim
from calculations.numerics import normal
from calculations.numerics.scales import to_natural
from calculations.planning.elicitation import USUAL_PROBABILITIES
from registry.inputs.base import Fields
from registry.inputs.effect_priors import basis_of, fitted
from registry.inputs.hypothesis import HypothesisFields
from reports.blocks import Block, Text
from reports.presenter.drafting import costs_blocks
from reports.presenter.previews import costs_before, describe_effect_prior
from reports.presenter.terms import measure_of
from reports.presenter.working import implied_blocks

_QUANTILES = ("low", "middle", "high")
_ANALYSED_AS = {
    "ratio": "the natural logarithm of the ratio",
    "difference": "the difference",
    "proportion": "the logit of the proportion",
}


class BeliefForm(HypothesisForm):
    rests_on = ("statement", "scale", "direction", "design", "benchmark")

    def adapt(self) -> None:
        if "prior" in self.fields and self.hypothesis.design != "superiority":
            self.before_preview = EffectForm.before_preview
            if self.hypothesis.prior is None:
                del self.fields["prior"]
            else:
                hint = "Clear this. Non-inferiority and equivalence take no single probability."
                self.fields["prior"].help_text = hint
        super().adapt()


def _opposite_hint(plan: HypothesisFields) -> str:
    other = "higher" if plan.direction == "lower" else "lower"
    if plan.benchmark is not None:
        choice = f"Most only match the benchmark. In how many is the true value clearly {other} than it?"
    else:
        outcome = "do harm" if plan.concerns == "benefit" else "protect"
        choice = f"Most make no real difference. How many make the outcome {other} instead, and so {outcome}?"
    return (
        f"Think of 100 treatments like this one for which the prediction is false. {choice} "
        "Give 5 to 50, or leave it at 20, which fits past cancer trials."
    )


class PriorForm(BeliefForm):
    prior = prior_field()
    justification = justification_field()
    opposite_share = Percent(
        "If you are wrong, how likely is the opposite? (optional)", widget=NumberInput({"placeholder": "20"}, unit="%")
    )
    sources = Lines("Sources (optional)", "One on each line: a citation, a DOI or an address.")

    def adapt(self) -> None:
        plan, field = self.hypothesis, self.fields["opposite_share"]
        if plan.design == "superiority" and plan.direction in ("lower", "higher"):
            field.help_text = _opposite_hint(plan)
        elif plan.opposite_share is None:
            del self.fields["opposite_share"]
        else:
            field.help_text = "Clear this. Only a test of superiority that predicts a direction has an opposite."
        super().adapt()

    def preview(self, claim: Claim) -> list[Block]:
        if claim.prior is None and self.hypothesis.direction:
            described = describe_effect_prior(claim, self.hypothesis.concerns, measure_of(self.hypothesis))
            return described and [*implied_blocks(claim), *described]
        return super().preview(claim)


class EffectForm(BeliefForm):
    before_preview = "Describe the effect, and your belief will be drawn here with the chances that it implies."

    prior = Percent(
        "How likely is the hypothesis to be true?",
        "This is your prior, and below you describe the effect supposing that it is true. Or clear it, and describe "
        "every effect that you think possible, in both directions.",
    )
    worthwhile = Effect("Smallest worthwhile effect (optional)")

    def adapt(self) -> None:
        is_lower = self.hypothesis.direction == "lower"
        example = {
            "ratio": f"A ratio, such as {0.9 if is_lower else 1.1}",
            "difference": "The size of a difference, such as 5",
            "proportion": f"A rate beyond the benchmark, such as {15 if is_lower else 30}% against 20%",
        }[str(self.hypothesis.scale)]
        self.fields["worthwhile"].help_text = f"{example}: the least that would change practice."
        super().adapt()

    def _seen(self, name: str, text: object, stored: Mapping[str, Any]) -> Seen:
        # Clearing the probability fits the quantiles afresh, which must not pass for a colleague's edit.
        return super()._seen(name, text, {**stored, "effect_prior": None} if stored["effect_quantiles"] else stored)

    @property
    def benchmark_text(self) -> str:
        return shown(self.fields["worthwhile"], self.hypothesis.benchmark)

    def preview(self, claim: Claim) -> list[Block]:
        described = describe_effect_prior(claim, self.hypothesis.concerns, measure_of(self.hypothesis))
        return [*implied_blocks(claim), *described] if described and self.hypothesis.direction else described


class QuantilesForm(EffectForm):
    behind = dict.fromkeys(_QUANTILES, ("effect_prior", "effect_quantiles"))
    pointers = {"/effect_prior": "middle", "/effect_quantiles": "middle"} | {
        f"/effect_quantiles/{index}": name for index, name in enumerate(_QUANTILES)
    }
    field_order = ["prior", *_QUANTILES]

    low = Effect("Low", "1 in 20 that it is lower")
    middle = Effect("Middle", "As likely above as below")
    high = Effect("High", "1 in 20 that it is higher")

    def texts(self) -> dict[str, Any]:
        quantiles = zip(_QUANTILES, quantiles_of(self.hypothesis), strict=False)
        return super().texts() | {name: shown(self.fields[name], value) for name, value in quantiles}

    def derived(self) -> Fields:
        values = [self.cleaned_data[name] for name in _QUANTILES]
        if values.count(None) == len(values):
            return {"effect_prior": None}
        if None in values:
            self.add_error(_QUANTILES[values.index(None)], "Give all three effects, or clear all three.")
            return {}
        if values[0] < values[1] >= values[2]:
            self.add_error("high", "Each effect must be larger than the one before it.")
            return {}
        return {"effect_quantiles": values}

    def preview(self, claim: Claim) -> list[Block]:
        basis = basis_of(self.proposed.as_dict())
        warnings = fitted(basis).warnings if basis else []
        return [*(Text(warning["message"], "warning") for warning in warnings), *super().preview(claim)]


def quantiles_of(hypothesis: HypothesisFields) -> list[float]:
    """As they were typed; else those of a single normal, rounded little enough to tell them apart; else none."""
    if hypothesis.effect_quantiles:
        return hypothesis.effect_quantiles
    components = hypothesis.effect_prior or []
    if len(components) != 1 or components[0]["sd"] <= 0:
        return []
    mean, sd = components[0]["mean"], components[0]["sd"]
    values = [to_natural(mean + sd * normal.quantile(level), hypothesis.scale) for level in USUAL_PROBABILITIES]
    if not 0 < (step := values[1] - values[0]) < math.inf:
        return []
    to_an_end = {"ratio": values[0], "proportion": min(values[0], 1 - values[-1])}
    finest = min(step, to_an_end.get(str(hypothesis.scale), step))
    return [round(value, 2 - math.floor(math.log10(finest))) + 0.0 for value in values] if finest else []


class MixtureForm(EffectForm):
    field_order = ["prior", "effect_prior"]
    effect_prior = Mixture("Normal distributions")

    def adapt(self) -> None:
        field = self.fields["effect_prior"]
        of = _ANALYSED_AS[str(self.hypothesis.scale)]
        field.help_text = f"One on each line: the mean and the SD of {of}, then its weight. The weights add up to 1."
        field.widget.attrs |= {"class": "input--code", "rows": 4}
        super().adapt()


class CostsForm(ConsequenceQuestions, BeliefForm):
    before_preview = "Weigh the two errors to see how sure you would have to be, and what each p-value would allow."

    def preview(self, claim: Claim) -> list[Block]:
        if not claim.costs:
            return []
        lead = Text(costs_before(claim).text, "lead")
        if not self.hypothesis.direction:
            return [lead]
        return [lead, *implied_blocks(claim), *costs_blocks(claim, self.hypothesis.concerns)]
