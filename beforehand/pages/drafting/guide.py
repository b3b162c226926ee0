"""The guided path to a prior: a base rate, earlier trials, the figure that they give, and what is at stake."""

from collections import defaultdict
from dataclasses import replace
from typing import Any, NamedTuple

from django import forms

from beforehand.pages.drafting import hints
from beforehand.pages.drafting.consequences import ConsequenceQuestions
from beforehand.pages.drafting.earlier_trials import read_row, row_fields, row_pointers, row_values
from beforehand.pages.drafting.forms import justification_field
from beforehand.pages.drafting.merging import MergingForm, shown
from beforehand.pages.drafting.prior_forms import BeliefForm
from beforehand.pages.fields import Effect, Percent, radios
from beforehand.pages.forms import NumberInput, add_faults
from calculations import Claim, InvalidInput, suggest_prior
from calculations.planning.working import MOST_EARLIER_TRIALS, Suggestion
from registry.inputs.base import Fields, faults_from, missing
from registry.inputs.working import BaseRate
from registry.queries.base_rates import Rate, base_rates
from reports.blocks import Block, Figure, Text
from reports.presenter.previews import describe_effect_prior
from reports.presenter.terms import measure_of
from reports.presenter.working import implied_blocks, suggestion_blocks, suggestion_of
from reports.wording import numbers
from reports.wording.working import base_rate_text, rates_sentence

_ROWS = range(MOST_EARLIER_TRIALS)
_KEPT = "kept"  # a stored base rate that is not in today's table
_ACCEPTED = ("prior", "effect_prior", "opposite_share")


class Row(NamedTuple):
    fields: dict[str, forms.BoundField]
    is_used: bool


def _option(rate: Rate) -> tuple[str, str]:
    cited, prior = rate["base_rate"], rate["matching_prior"]
    of = f"Of {rate['n']:,}. " if rate["n"] else ""
    matches = f"Like a prior of {numbers.stated_percent(prior)}." if prior else "No prior matches this rate."
    return (
        f"{numbers.share(cited['rate'])} · {cited['event']}",
        f"{of}{matches} {cited['caveat']} {cited['source']}.",
    )


def _sizes_field(*, has_opposite: bool) -> forms.Field:
    sets = ", and sets the chance of the opposite" if has_opposite else ""
    options = {
        "take": ("Yes", f"It becomes your prior on the size of the effect{sets}."),
        "leave": ("No", "Your result will be read without it."),
    }
    return radios("Take the earlier trials’ range of effects too?", options, required=True)


class GuideForm(ConsequenceQuestions, BeliefForm):
    before_preview = "Choose where to start, and you will see here what the prior implies for your trial."

    start = Percent(
        "Your own starting probability (optional)",
        "Before the earlier trials below. Leave it empty to take the prior that matches the rate.",
        widget=NumberInput(unit="%"),
    )
    planned_effect = Effect("What effect is your trial designed to find? (optional)", hints.PLANNED_EFFECT)
    prior = Percent(
        "Your own prior, if it differs",
        "Leave it empty to accept the figure above. The record will show both.",
        widget=NumberInput(unit="%"),
    )
    justification = justification_field()

    def adapt(self) -> None:
        plan = self.hypothesis
        self.last_suggestion = suggestion_of(plan)
        self.asks_about_units = False
        self.rates = base_rates()
        self.cited: dict[str, BaseRate] = {rate["id"]: rate["base_rate"] for rate in self.rates}
        options = {rate["id"]: _option(rate) for rate in self.rates}
        if (stored := (plan.working or {}).get("base_rate")) and stored not in self.cited.values():
            self.cited[_KEPT], options[_KEPT] = stored, ("The rate that you chose before", base_rate_text(stored))
        self.fields["base_rate"] = radios("Which trials are most like it?", options | {"": ("None of these", "")})
        self.fields["sizes"] = _sizes_field(has_opposite=plan.design == "superiority" and plan.direction != "either")
        for row in _ROWS:
            self.fields |= {f"{name}_{row}": field for name, field in row_fields(str(plan.scale)).items()}
        if plan.design != "superiority":
            del self.fields["base_rate"], self.fields["start"]
        if plan.design != "superiority" or plan.planned_effect is not None:
            del self.fields["planned_effect"]
        if plan.effect_prior and not self._took("effect_prior"):
            self.fields["sizes"].help_text = "You have given a prior on the effect already. “Yes” replaces it."
        self.fields["justification"].help_text = (
            "The working is sealed beside this. Say what it cannot: why this rate, why these discounts, and what else "
            "you know."
        )
        super().adapt()

    def _took(self, name: str) -> bool:
        """Whether this stored field is just what the stored working gives."""
        suggested = dict(self.last_suggestion or {}).get(name)
        return suggested is not None and suggested == self.stored[name]

    def stored_names(self, name: str) -> tuple[str, ...]:
        if name == "sizes":
            return ("effect_prior",)
        is_working = name in ("base_rate", "start") or name[-1].isdigit()
        return ("working",) if is_working else super().stored_names(name)

    def texts(self) -> dict[str, Any]:
        working = self.hypothesis.working or {}
        values: Fields = {
            "start": working.get("start"),
            "base_rate": next((key for key, rate in self.cited.items() if rate == working.get("base_rate")), None),
        }
        for row, trial in enumerate(working.get("trials", [])):
            values |= {f"{name}_{row}": value for name, value in row_values(trial).items()}
        if self._took("prior"):
            values["prior"] = None
        has_chosen = self.hypothesis.effect_prior or working.get("trials")
        values["sizes"] = "leave" if has_chosen and not self._took("effect_prior") else "take"
        return super().texts() | {name: shown(self.fields[name], values[name]) for name in values.keys() & self.fields}

    def clean(self) -> None:
        # The hypothesis can be judged only once the working has filled it in, which the save then does.
        MergingForm.clean(self)
        working = self._working()
        if self.errors:
            return
        suggestion = None
        try:
            suggestion = working and suggest_prior({**self.proposed.as_dict(), "working": working})
        except InvalidInput as invalid:
            add_faults(self, faults_from(invalid.problems), self.pointers)
            return
        if working and suggestion and "preview" not in self.posted:
            self._ask_about_units(working, suggestion)
        values = {"working": working, **self._accepted(suggestion or None)}
        kept = {name: value for name, value in self.change.items() if name not in values}
        self.change = kept | {name: value for name, value in values.items() if value != self.stored[name]}
        if not self.posted.keys() & {"preview", "leave"}:
            self._ask_for_the_rest()

    def _ask_about_units(self, working: Fields, suggestion: Suggestion) -> None:
        """Numbers that are stored already are not asked about again."""
        stored = [(each.get("estimate"), each.get("ci")) for each in (self.hypothesis.working or {}).get("trials", [])]
        for doubt in suggestion["warnings"]:
            trial = working["trials"][doubt["trial"]]
            if (trial["estimate"], trial["ci"]) not in stored:
                self.asks_about_units = True
                if not self.posted.get("units_confirmed"):
                    message = f"{doubt['message']} If the numbers are right, tick the box below the trials."
                    self.add_error(self.pointers[f"/working/trials/{doubt['trial']}/estimate"], message)

    def _working(self) -> Fields | None:
        trials: list[Fields] = []
        self.pointers = {**self.pointers, "/working/trials": "name_0"}
        for row in _ROWS:
            if trial := read_row(self, row):
                self.pointers |= row_pointers(f"/working/trials/{len(trials)}", row)
                trials.append(trial)
        rate, start = self.cited.get(self.cleaned_data.get("base_rate") or ""), self.cleaned_data.get("start")
        return {"base_rate": rate, "start": start, "trials": trials} if rate or start or trials else None

    def _accepted(self, suggestion: Suggestion | None) -> Fields:
        """What the last working gave goes with it. What was typed elsewhere stays, unless it is to be replaced."""
        values: Fields = {name: None for name in _ACCEPTED if self._took(name)}
        values["prior"] = self.cleaned_data.get("prior") or (suggestion and suggestion["prior"])
        if suggestion and suggestion["effect_prior"] and self.cleaned_data["sizes"] == "take":
            values["effect_prior"] = suggestion["effect_prior"]
            if self.stored["opposite_share"] is None or self._took("opposite_share"):
                values["opposite_share"] = suggestion["opposite_share"]
        return values

    def _ask_for_the_rest(self) -> None:
        plan = self.proposed
        if plan.design == "superiority" and plan.prior is None and not plan.effect_prior:
            self.add_error("base_rate", "Choose a base rate to start from, or give a probability of your own.")
        if not plan.justification:
            self.add_error("justification", missing("justification"))

    @property
    def rows(self) -> list[Row]:
        names = row_fields(str(self.hypothesis.scale))
        rows = [{name: self[f"{name}_{row}"] for name in names} for row in _ROWS]
        return [Row(fields, any(field.value() for field in fields.values())) for fields in rows]

    @property
    def suggestion(self) -> list[Block]:
        return suggestion_blocks(self.proposed) if not self.working_errors else []

    @property
    def working_errors(self) -> list[str]:
        faulty = (name for name in self.errors if name in self.fields and self.stored_names(name) == ("working",))
        return [str(error) for name in faulty for error in self.errors[name]]

    def preview(self, claim: Claim) -> list[Block]:
        if claim.prior is None and not claim.effect_prior:
            return []
        by_phase = defaultdict(list)
        for rate in self.rates:
            by_phase[rate["phase"]].append(rate["base_rate"]["rate"])
        # The base rates are of trials that looked for a benefit.
        has_like_rates = claim.prior and self.hypothesis.concerns != "harm"
        lead = [Text(f"With a prior of {numbers.stated_percent(claim.prior)}", "lead")] if claim.prior else []
        return [
            *lead,
            *implied_blocks(claim),
            *([Text(rates_sentence(by_phase), "note")] if has_like_rates else []),
            *_chart_alone(describe_effect_prior(claim, self.hypothesis.concerns, measure_of(self.hypothesis))),
        ]


def _chart_alone(blocks: list[Block]) -> list[Block]:
    return [replace(block, beside=()) for block in blocks if isinstance(block, Figure)]
