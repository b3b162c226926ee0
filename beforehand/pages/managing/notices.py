"""What a team adds to the log besides plans and results: embargo changes, stopping, withdrawal and its decision."""

import re
from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpResponse, QueryDict

from beforehand.pages.forms import hinted
from beforehand.pages.managing.forms import Prose, ReasonForm, attempt, sent
from beforehand.pages.managing.frame import Desk, team_page
from registry import policies
from registry.actions import notices
from registry.inputs.base import Fields
from registry.models import Event
from registry.permissions import find_trial, is_embargoed
from registry.reading import read_record
from registry.record import Record
from reports import dates, presenter
from reports.presenter.terms import excerpt

# Past this, keys are typed and not ticked.
MOST_TICKED = 40


class FinalActForm(ReasonForm):
    """For an act that cannot be undone."""

    understood = forms.BooleanField(error_messages={"required": "Tick the box to confirm that you mean this."})

    def __init__(self, data: QueryDict | None, consequence: str) -> None:
        super().__init__(data)
        self.fields["understood"].label = f"I understand that {consequence}, and that this cannot be undone"

    def clean(self) -> Fields:
        return {"reason": self.cleaned_data.get("reason")}


class EmbargoForm(ReasonForm):
    field_order = ("embargo_until", "reason")

    embargo_until = forms.DateField(
        label="Day on which it becomes public",
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        # Never 03/04/2028, which is read differently on the two sides of the Atlantic.
        input_formats=["%Y-%m-%d", "%d %B %Y", "%d %b %Y"],
        error_messages=dict.fromkeys(("required", "invalid"), "Give a real date, such as 2027-03-31."),
    )


class DecisionForm(forms.Form):
    use_required_attribute = False

    decision = Prose(
        label="What did the team decide?",
        help_text="Such as “Start phase III at the higher dose” or “End the programme”.",
        error_messages={"required": "Say what the team decided."},
    )
    interpretation = Prose(
        label="Interpretation (optional)",
        help_text="What the numbers leave out: mechanism, other evidence and the quality of the study.",
        required=False,
        widget=forms.Textarea({"rows": 7}),
    )

    def __init__(self, data: QueryDict | None, record: Record) -> None:
        super().__init__(data)
        label = "Which hypotheses did you act on? (optional)"
        if len(record.hypotheses) > MOST_TICKED:
            hint = "Their keys, separated by spaces, commas or lines."
            self.fields["acted_on"] = Prose(label=label, help_text=hint, required=False)
            return
        choices = [
            (one.key, hinted(one.key, excerpt(one.counted.fields["statement"], 160))) for one in record.hypotheses
        ]
        self.fields["acted_on"] = forms.MultipleChoiceField(
            label=label, choices=choices, required=False, widget=forms.CheckboxSelectMultiple
        )

    def clean_interpretation(self) -> str | None:
        return self.cleaned_data["interpretation"] or None

    def clean_acted_on(self) -> list[str]:
        keys = self.cleaned_data["acted_on"]
        return list(dict.fromkeys(re.findall(r"[^\s,;]+", keys) if isinstance(keys, str) else keys))


@team_page("manage", "stop")
def stop(desk: Desk) -> HttpResponse:
    form = FinalActForm(sent(desk.request), "stopping opens every interim result")
    if attempt(form, notices.stop_trial, **desk.acting) or _repeats(desk, form, "stopped"):
        return desk.done("The trial is recorded as stopped early. You can still add its final results.")
    return desk.render("stop", {"form": form})


@team_page("manage", "withdraw")
def withdraw(desk: Desk) -> HttpResponse:
    form = FinalActForm(sent(desk.request), "the priors and results stay on the record")
    if attempt(form, notices.withdraw_trial, **desk.acting) or _repeats(desk, form, "withdrawn"):
        return desk.done("The trial is withdrawn.")
    return desk.render("withdraw", {"form": form})


@team_page("manage", "annotate")
def embargo(desk: Desk) -> HttpResponse:
    trial, data = desk.trial, sent(desk.request)
    if data is None:
        policies.check_embargo_can_change(trial)
    form: forms.Form
    if "end" in desk.request.GET:
        form = FinalActForm(data, "anyone will be able to read the whole record")
        if attempt(form, _end_embargo, **desk.acting) or (not is_embargoed(trial) and _repeats(desk, form, "embargo")):
            return desk.done("The embargo has ended, and the record is public.")
        return desk.render("end_embargo", {"form": form})

    form = EmbargoForm(data, initial={"embargo_until": trial.embargo_until})
    if form.is_valid() and form.cleaned_data["embargo_until"] == trial.embargo_until and is_embargoed(trial):
        return desk.done(f"The record becomes public on {dates.day(form.cleaned_data['embargo_until'])}.")
    if attempt(form, notices.change_embargo, **desk.acting):
        return desk.done(f"The record now becomes public on {dates.day(form.cleaned_data['embargo_until'])}.")
    latest = trial.sealed_at and policies.years_after(trial.sealed_at.date(), policies.EMBARGO_YEARS)
    return desk.render("embargo", {"form": form, "latest": latest})


def _end_embargo(*, fields: Fields, **acting: Any) -> object:
    return notices.change_embargo(fields=fields | {"embargo_until": None}, **acting)


def _latest_notice(desk: Desk, kind: str) -> Fields:
    events = Event.objects.filter(trial=desk.trial, kind=kind).order_by("number")
    return events.values_list("notice", flat=True).last() or {}


def _repeats(desk: Desk, form: forms.Form, kind: str) -> bool:
    """Whether the record refused a form only because it had been sent a moment before, as by a double click."""
    is_complete = form.is_bound and not any(form.has_error(name) for name in form.fields)
    return is_complete and _latest_notice(desk, kind).get("reason") == form.cleaned_data["reason"]


@team_page("edit", "annotate")
def decide(desk: Desk) -> HttpResponse:
    record = read_record(desk.access)
    form = DecisionForm(sent(desk.request), record)
    if not form.is_bound:
        policies.check_has_outcome(desk.trial)
    if form.is_valid() and _decide_once(desk, form):
        return desk.done("The decision is recorded, and is now part of the report.")
    return desk.render("decide", {"form": form, "earlier": presenter.interpretation(record)})


@transaction.atomic
def _decide_once(desk: Desk, form: DecisionForm) -> bool:
    # The record takes any number of decisions, so a double click has to be caught before the action, under its lock.
    find_trial(desk.trial.public_id, lock=True)
    is_repeat = _latest_notice(desk, "decided") == form.cleaned_data
    return is_repeat or bool(attempt(form, notices.record_decision, **desk.acting))
