"""Entering one result: the form, its reading, and committing exactly what was read."""

from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from beforehand.pages.common import is_live, sent
from beforehand.pages.finding_form import FIELD_AT
from beforehand.pages.forms import add_faults
from beforehand.pages.managing import previews
from beforehand.pages.managing.context import TeamContext, team_page
from beforehand.pages.managing.overview import has_unsealed_amendment, listing
from beforehand.pages.managing.result_form import ResultForm
from registry import permissions, policies
from registry.actions.reading_ahead import read_pool
from registry.actions.results import submit_results
from registry.actions.submissions import Submission, read_batch
from registry.errors import Conflict, Forbidden, NotFound
from registry.inputs.result import FINAL, read_result
from registry.permissions import Access
from registry.records.record import HypothesisView, Record, ResultView
from registry.sealing.ahead import sound_record
from reports import wording
from reports.presenter.terms import look_phrase, prior_cell, tags_of, voice_of
from reports.wording.field_labels import plan_facts


def _read_ahead(ctx: TeamContext) -> None:
    if hypothesis := sound_record(ctx.access).by_key.get(ctx.request.GET.get("hypothesis", "")):
        read_pool(ctx.trial, hypothesis)


@team_page("submit", "submit", previews=True, prepare=_read_ahead)
def add_result(ctx: TeamContext) -> HttpResponse:
    request, record = ctx.request, sound_record(ctx.access)
    if (key := request.GET.get("hypothesis")) is None:
        return _choose(ctx, record)
    if (hypothesis := record.by_key.get(key)) is None:
        raise NotFound("This trial has no such hypothesis. Choose one from its “Manage” page.")
    corrected = _corrected(ctx, hypothesis)
    form = ResultForm(sent(request), hypothesis, corrected, is_analyst=ctx.access.can("submit_interim"))

    if is_live(request):
        submission = _read(ctx.access, form, as_typed_so_far=True)
        wanting = [sentence for sentences in form.errors.values() for sentence in sentences]
        return ctx.render("result_reading", previews.in_brief(submission) if submission else {"wanting": wanting})
    context = {
        "form": form,
        "hypothesis": hypothesis,
        "tags": tags_of(hypothesis),
        "prior": prior_cell(hypothesis.claim, voice_of(hypothesis).caution),
        # They show the units that the result must be in.
        "effects": plan_facts(hypothesis.counted.fields, only=("margin", "benchmark", "planned_effect")),
        "corrected": _described(corrected),
    }
    if not form.is_bound or "change" in request.POST:
        return ctx.render("result", context | {"current": _described(None if corrected else hypothesis.at(FINAL))})

    previewed = request.POST.get("previewed")
    if previewed and (stored := _commit(ctx, form, previewed)):
        return _committed(ctx, hypothesis, stored)
    if not (submission := _read(ctx.access, form)):
        rival = hypothesis.at(form.result["look"])
        return ctx.render("result", context | {"current": _described(None if rival is corrected else rival)})
    preview = previews.in_full(ctx.access, record, submission)
    preview["has_unsealed_amendment"] = preview["is_first_final"] and has_unsealed_amendment(ctx)
    return ctx.render("result_check", context | preview | {"is_stale": bool(previewed)})


def _choose(ctx: TeamContext, record: Record) -> HttpResponse:
    if len(record.hypotheses) == 1:
        return redirect(f"{ctx.url('add_result')}?{urlencode({'hypothesis': record.hypotheses[0].key})}")
    return ctx.render("result_choose", listing(ctx, record))


def _described(result: ResultView | None) -> dict[str, Any] | None:
    if result is None:
        return None
    text = wording.result_text(result.assessment["data"])
    return {"id": result.id, "look": look_phrase(result.look), "at": result.event.at, "text": text}


def _corrected(ctx: TeamContext, hypothesis: HypothesisView) -> ResultView | None:
    if (result_id := ctx.request.GET.get("corrects")) is None:
        return None
    result = next((one for one in hypothesis.results if one.id == result_id), None)
    if result is None:
        raise NotFound(f"{hypothesis.key} has no such result to correct.")
    if result.look != FINAL:
        permissions.check_can(ctx.access, "submit_interim")
    if result.superseded_by and ctx.request.method != "POST":
        raise Conflict("That result has been corrected already. Correct the current one, from the “Manage” page.")
    return result


def _read(access: Access, form: ResultForm, *, as_typed_so_far: bool = False) -> Submission | None:
    """The result as the registry reads it today; or None, with the reasons on the form."""
    if not form.is_valid():
        return None
    try:
        policies.check_state_allows(access.trial, "submit")
        if form.result["look"] != FINAL:
            permissions.check_can(access, "submit_interim")
    except (Conflict, Forbidden) as refusal:
        add_faults(form, refusal.faults)
        return None
    [submission] = read_batch(access, [form.result]).submissions
    if as_typed_so_far and submission.assessment:
        return submission
    add_faults(form, submission.faults, FIELD_AT)
    if submission.conflicts:
        # The registry's own sentence names result ids, which only programs send.
        look = look_phrase(form.result["look"])
        clash = f"{form.hypothesis.key} already has a result ({look}). To change it, correct that one."
        form.add_error(None, "Someone has just corrected this result. Correct theirs." if form.corrected else clash)
    return None if form.errors else submission


def _commit(ctx: TeamContext, form: ResultForm, previewed: str) -> ResultView | None:
    """Store the result if it still reads as it was previewed. One that is stored already is simply returned."""
    if not form.is_valid():
        return None
    access, hypothesis = ctx.access, form.hypothesis
    if (stored := hypothesis.at(form.result["look"])) and stored.fields == read_result(form.result)[0]:
        return stored
    if (submission := _read(access, form)) is None or previews.token(access, hypothesis, submission) != previewed:
        return None
    try:
        [(_, result)] = submit_results(results=form.result, **ctx.acting)
        return result
    except Conflict as refusal:
        add_faults(form, refusal.faults)
        return None


def _committed(ctx: TeamContext, hypothesis: HypothesisView, result: ResultView) -> HttpResponse:
    what = "correction" if result.fields.supersedes else f"{'final' if result.look == FINAL else 'interim'} result"
    # A message is kept in a cookie and shown on any page, so it never holds a result's numbers.
    audience = " Only analysts can see it." if result.closed else ""
    messages.success(ctx.request, f"The {what} for {hypothesis.key} is recorded.{audience}")
    return redirect(f"{ctx.url('manage')}?{urlencode({'hypothesis': hypothesis.key})}")
