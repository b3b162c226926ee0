"""Adding, copying, editing, retiring and removing one hypothesis."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from beforehand.pages.drafting.confirming import Question, confirm
from beforehand.pages.drafting.desk import Desk, at_desk, posted
from beforehand.pages.drafting.editing import edit, preview_of, previewed
from beforehand.pages.drafting.forms import ClaimForm, CopyForm, HypothesisForm, NewHypothesisForm, laid_flat
from beforehand.pages.drafting.links import linked_cards
from beforehand.pages.drafting.prior_forms import CostsForm, MixtureForm, PriorForm, QuantilesForm, quantiles_of
from beforehand.pages.forms import add_faults
from registry.actions import drafting
from registry.drafts import fingerprint
from registry.errors import Conflict, Invalid, TooLarge
from registry.inputs.base import Fields
from registry.inputs.hypothesis import whole
from reports.presenter.terms import measure_of


def _add(desk: Desk, form: forms.Form, fields: Fields) -> str | None:
    """The new hypothesis's key, or None with the faults on the form."""
    key = form.cleaned_data["key"]
    try:
        plan = drafting.save_hypothesis(fields=fields | {"key": key}, expected=fingerprint(None), **desk.acting)
    except drafting.EditedMeanwhile:
        form.add_error("key", f"There is already a hypothesis {key}. Try {next(desk.plan.free_keys())}.")
    except (Invalid, TooLarge) as refusal:
        add_faults(form, refusal.faults)
    else:
        return list(plan.changes)[-1]
    return None


@at_desk
def add(desk: Desk) -> HttpResponse:
    request = desk.request
    form = NewHypothesisForm(posted(request), whole(None, {"key": None}))
    form.initial["key"] = next(desk.plan.free_keys())
    page = partial(desk.page, "add")
    if not form.is_bound or "preview" in request.POST:
        return previewed(request, form, page)
    if not (form.is_valid() and (key := _add(desk, form, form.sent))):
        return page(**preview_of(form))
    messages.success(request, f"{key} has been added.")
    if form.needs_effect_prior:
        return redirect(desk.url_of(key, "effect/"))
    return redirect(request.path if "another" in request.POST else desk.url)


@at_desk
def copy(desk: Desk, key: str) -> HttpResponse:
    original = desk.hypothesis(key)
    initial = {"key": next(desk.plan.free_keys()), "statement": original["statement"]}
    form = CopyForm(posted(desk.request), initial=initial)
    if form.is_valid():
        # A link says that another record asked the same question, which is not so of the copy.
        fields = original | {"statement": form.cleaned_data["statement"], "links": None, "retired": False}
        if added := _add(desk, form, fields):
            messages.success(desk.request, f"{added} is a copy of {key}. Check each tab, and change whatever differs.")
            return redirect(desk.url_of(added))
    return desk.page("copy", form=form, hypothesis=original)


def _settled(desk: Desk, key: str) -> dict[str, str]:
    """The fields that cannot be typed, each with the reason."""
    plan, panel = desk.plan, desk.checker.panels.get(key)
    settled = {"design": "This hypothesis has a panel, which only a test of superiority takes."} if panel else {}
    if panel and panel.pooled is not None:
        settled["prior"] = "This is the panel’s pooled answer, and cannot be changed."
    carries = any(link["use"] == "carry_forward" for link in desk.hypothesis(key)["links"] or ())
    if carries and (key not in plan.sealed_rows or "links" in plan.changes.get(key, ())):
        reason = "Carried forward from an earlier trial. To change it, remove that link."
        settled |= {"prior": reason, "effect_prior": reason}
    return settled


def _edit(
    desk: Desk, key: str, kind: type[HypothesisForm], template: str, section: str, then: str, **context: Any
) -> HttpResponse:
    is_sealed = key in desk.plan.sealed_rows
    form = kind(posted(desk.request), desk.hypothesis(key), is_sealed=is_sealed, fixed=_settled(desk, key))

    def save() -> Fields:
        return laid_flat(drafting.save_hypothesis(fields={"key": key, **form.sent}, **desk.acting).hypotheses[key])

    return edit(desk, form, save=save, page=partial(desk.hypothesis_page, template, key, section, **context), then=then)


@at_desk
def claim(desk: Desk, key: str) -> HttpResponse:
    fields = desk.hypothesis(key)
    return _edit(
        desk,
        key,
        ClaimForm,
        "claim",
        "",
        desk.url_of(key, "prior/"),
        is_described=any(fields[name] for name in ("role", "outcome", "population", "comparison", "measure", "unit")),
    )


@at_desk
def prior(desk: Desk, key: str) -> HttpResponse:
    cards = partial(linked_cards, desk, key)
    return _edit(desk, key, PriorForm, "prior", "prior/", desk.url_of(key, "effect/"), cards=cards)


@at_desk
def effect(desk: Desk, key: str) -> HttpResponse:
    fields, request = desk.hypothesis(key), desk.request
    if not (fields["scale"] and fields["direction"]):
        return desk.hypothesis_page("effect_needs_scale", key, "effect/")
    is_mixture = bool(fields["effect_prior"]) and not quantiles_of(fields)
    way = request.POST.get("way") or request.GET.get("way") or ("mixture" if is_mixture else "quantiles")
    return _edit(
        desk,
        key,
        MixtureForm if way == "mixture" else QuantilesForm,
        "effect",
        "effect/",
        desk.url_of(key, "costs/"),
        way=way,
        is_mixture=is_mixture,
        measure=measure_of(fields) or fields["scale"],
        cards=partial(linked_cards, desk, key),
    )


@at_desk
def costs(desk: Desk, key: str) -> HttpResponse:
    return _edit(desk, key, CostsForm, "costs", "costs/", desk.url)


@at_desk
def remove(desk: Desk, key: str) -> HttpResponse:
    fields = desk.hypothesis(key)
    with_panel = " Its panel and the experts’ answers will be deleted too." * (key in desk.checker.panels)
    if key in desk.plan.sealed_rows:
        heading, button, done = f"Undo the changes to {key}?", "Undo the changes", f"{key} is as it was sealed."
        consequence = "It will go back to how it was last sealed."
    else:
        heading, button, done = f"Remove {key}?", f"Remove {key}", f"{key} has been removed."
        consequence = "It has not been sealed, so no trace of it will stay in the record."
    question = Question(heading, consequence + with_panel, button, done, fields["statement"])
    act = partial(drafting.remove_hypothesis, key=key, **desk.acting)
    return confirm(desk, question, fingerprint(fields), act, desk.url)


@at_desk
def retire(desk: Desk, key: str) -> HttpResponse:
    fields = desk.hypothesis(key)
    if key not in desk.plan.sealed_rows:
        raise Conflict("Only a sealed hypothesis can be retired. Remove this one instead.")
    if fields["retired"]:
        heading, button, done = f"Bring {key} back?", f"Bring {key} back", f"{key} is not retired in this amendment."
        consequence = "It will await a result like any other. Its prior and its history stay as they were sealed."
    else:
        heading, button, done = f"Retire {key}?", f"Retire {key}", f"{key} will be retired when you seal the amendment."
        consequence = (
            "No result will be owed for it. It will still appear in every report, marked as retired, and still count "
            "among the hypotheses. Nothing changes until you seal the amendment, with a reason."
        )
    act = partial(drafting.save_hypothesis, fields={"key": key, "retired": not fields["retired"]}, **desk.acting)
    question = Question(heading, consequence, button, done, fields["statement"], destroys=False)
    return confirm(desk, question, fingerprint(fields), act, desk.url)
