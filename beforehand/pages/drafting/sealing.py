"""Check your answers, and seal them: a first version or an amendment."""

from dataclasses import replace
from typing import Any, NamedTuple

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from beforehand.pages.drafting.desk import SECTIONS, Desk, at_desk, posted, section_of
from beforehand.pages.drafting.fields import DayOrMonth, Prose, radios, shown_while_filled
from beforehand.pages.forms import add_faults
from calculations import Claim, InvalidInput
from registry import declarations
from registry.actions.sealing import seal_amendment, seal_trial
from registry.changes import flat, pending_changes
from registry.drafts import fingerprint
from registry.errors import Forbidden, Invalid
from registry.inputs.base import Fields
from registry.panels import read_panels
from registry.reading import read_record
from reports import dates
from reports.diffs import FIELD_NAMES, WordedChange, plan_facts, value_text, word_change
from reports.drafting import panel_facts, what_will_count
from reports.numbers import count
from reports.rehearsal import costs_before, effect_prior_sentence

MOST_PROBLEMS_LISTED = 20
MOST_UNFOLDED = 10
_DECLARATIONS = {
    "none": "None: no outcome data exist yet",
    "blinded": "Blinded: nobody signing has seen outcomes by arm",
    "unblinded": "Unblinded: outcomes by arm have been seen",
}
_CHANGED = "The plan or the record changed after you opened this page, so nothing was sealed. Check it again below."


class DeclarationForm(forms.Form):
    def __init__(self, desk: Desk, keys: list[str]) -> None:
        super().__init__(posted(desk.request))
        sealed = read_record(desk.access).by_key if desk.is_amendment else {}
        changed = {key: desk.plan.hypotheses[key] for key in keys}
        options = {}
        for declared, name in _DECLARATIONS.items():
            data_seen, because = declarations.lowered(declared, *desk.best_declaration)
            said = what_will_count(sealed, changed, data_seen) or ["No prior changes."]
            if because:
                said.insert(0, f"Sealed as “{data_seen}” instead, because {declarations.LOWERED_BECAUSE[because]}.")
            options[declared] = name, " ".join(said)
        self.fields["data_seen"] = radios(
            "What outcome data have been seen?",
            options,
            "You sign this declaration, and it decides which prior counts.",
            required=True,
            error_messages={"required": "Declare what outcome data have been seen."},
        )


class AmendmentForm(DeclarationForm):
    reason = Prose(
        "Why is the plan changing?",
        "Reviewers will read this beside the changes.",
        required=True,
        error_messages={"required": "Give the reason for the amendment."},
    )


class SealForm(DeclarationForm):
    visibility = radios(
        "When should it become public?",
        {
            "now": ("As soon as it is sealed", "A public record cannot be made private again."),
            "later": (
                "After an embargo",
                "Until then, only its ids and dates show. You can give reviewers a private link.",
            ),
        },
        required=True,
        error_messages={"required": "Choose when the record becomes public."},
    )
    embargo_until = shown_while_filled(DayOrMonth("Day on which the embargo ends", "Within ten years from today."))

    def __init__(self, desk: Desk, keys: list[str]) -> None:
        super().__init__(desk, keys)
        self.order_fields(["data_seen"])

    def clean(self) -> None:
        visibility, day = self.cleaned_data.get("visibility"), self.cleaned_data.get("embargo_until")
        if visibility == "now" and day:
            self.add_error("embargo_until", "Clear this date, or choose “After an embargo”.")
        elif visibility == "later" and "embargo_until" not in self.errors and len(day or "") != len("2029-03-31"):
            self.add_error("embargo_until", "Give the day on which the embargo ends, such as 31 March 2029.")


class Answers(NamedTuple):
    """What one of a hypothesis's pages holds."""

    name: str
    url: str
    facts: list[tuple[str, str]]


def _answers(desk: Desk, fields: Fields) -> list[Answers]:
    given = flat(fields)
    names = {label: name for name, label in FIELD_NAMES.items() if name in given}
    facts: dict[str, list[tuple[str, str]]] = {}
    for label, text in plan_facts(fields):
        facts.setdefault(section_of(names[label]), []).append((label, text))
    if "effect/" in facts or "costs/" in facts:
        _explain(fields, facts)
    return [Answers(name, desk.url_of(fields["key"], at), facts[at]) for at, name in SECTIONS.items() if at in facts]


def _claim_of(fields: Fields) -> Claim | None:
    try:
        return Claim.from_fields(fields)
    except InvalidInput:
        return None


def _explain(fields: Fields, facts: dict[str, list[tuple[str, str]]]) -> None:
    """A mean and an SD, or two costs, are not what their author typed, so each is also put back into words."""
    if (claim := _claim_of(fields)) is None:
        return
    if claim.effect_prior and fields["direction"]:
        facts["effect/"].append(("In words", effect_prior_sentence(claim)))
    if claim.costs:
        facts["costs/"].append(("In words", costs_before(claim).text))


@at_desk
def check(desk: Desk) -> HttpResponse:
    plan, panels = desk.plan, desk.checker.panels
    revision, changed = plan.revision, {*plan.changed_keys, *panels}
    keys = [key for key in plan.hypotheses if key in changed]
    # All that the page shows or promises. A result that arrives meanwhile can change which prior would count.
    stamp = fingerprint([revision, desk.best_declaration, sorted((each.pk, each.pooled) for each in panels.values())])
    form = (AmendmentForm if desk.is_amendment else SealForm)(desk, keys)
    if form.is_bound and desk.request.POST.get("stamp") != stamp:
        form.add_error(None, _CHANGED)
    if form.is_valid():
        try:
            return _seal(desk, form.cleaned_data, revision, len(keys))
        except (Invalid, Forbidden) as refusal:
            add_faults(form, refusal.faults[:MOST_PROBLEMS_LISTED])

    problems = [
        (desk.url_to_mend(key, fault), f"{key}: {fault.detail}")
        for key, faults in desk.checker.faults_by_key().items()
        for fault in faults
    ]
    if not plan.hypotheses:
        problems.append((f"{desk.url}add/", "Add at least one hypothesis."))
    added = [plan.hypotheses[key] for key in keys if key not in plan.sealed_rows]
    return desk.page(
        "check",
        form=form,
        stamp=stamp,
        problems=problems[:MOST_PROBLEMS_LISTED],
        more_problems=len(problems[MOST_PROBLEMS_LISTED:]),
        has_work=plan.has_changes or bool(panels),
        details=plan_facts(plan.details),
        files=[(file["sha256"], value_text("file", file)) for file in plan.files],
        changes=_changes(desk) if desk.is_amendment else [],
        added=[(fields, _answers(desk, fields)) for fields in added],
        panels=[
            (key, desk.url_of(key, "panel/"), panel_facts(panel))
            for key, panel in read_panels(desk.access).items()
            if panel.pooled is not None
        ],
        is_folded=len(added) > MOST_UNFOLDED,
    )


def _changes(desk: Desk) -> list[tuple[str, str, list[WordedChange]]]:
    """A heading, where to change it, and the differences: for the trial, then for each sealed hypothesis."""
    found: dict[str | None, list[WordedChange]] = {}
    for change in pending_changes(desk.plan):
        if change.field not in ("hypothesis", "file"):
            worded = replace(word_change(change), key=None)  # the heading names it
            if change.key and change.field == "effect_prior" and (claim := _claim_of(desk.hypothesis(change.key))):
                worded = replace(worded, note=effect_prior_sentence(claim) if claim.effect_prior else "")
            found.setdefault(change.key, []).append(worded)
    return [
        (f"Hypothesis {key}", desk.url_of(key, section_of(changes[0].field)), changes)
        if key
        else ("Trial details", f"{desk.url}details/", changes)
        for key, changes in found.items()
    ]


def _seal(desk: Desk, answers: dict[str, Any], revision: str, hypotheses: int) -> HttpResponse:
    if desk.is_amendment:
        trial = seal_amendment(fields=answers, expected=revision, **desk.acting)
        done = f"The amendment is sealed as version {trial.version}."
    else:
        until = answers["embargo_until"]
        fields = {"data_seen": answers["data_seen"], "embargo_until": until}
        trial = seal_trial(fields=fields, expected=revision, **desk.acting)
        shown = f"under embargo until {dates.day(until)}" if until else "public"
        done = f"You have sealed {count(hypotheses, 'hypothesis', 'hypotheses')}. The record is {shown}."
    messages.success(desk.request, done)
    return redirect("trial", trial.public_id)
