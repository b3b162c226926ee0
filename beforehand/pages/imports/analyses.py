"""Matching the analyses that ClinicalTrials.gov posts to a sealed trial's hypotheses."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from beforehand.pages.context import TrialContext
from beforehand.pages.decorators import trial_page
from beforehand.pages.imports import fields, posted
from beforehand.pages.imports.recording import Recording
from beforehand.pages.imports.studies import find_study, study_of
from beforehand.pages.imports.work import Saved, Store, Work, Worksheet, import_page
from registry.actions.ctgov import entries_by_id, prepare_analyses, review_matches
from registry.actions.results import store_results
from registry.actions.uploads import check_can_submit
from registry.importers.ctgov.analyses import PostedAnalysis, PostedOutcome
from registry.importers.ctgov.arm_matching import ParsedArms
from registry.importers.ctgov.arms import PostedArms, PostedRow
from registry.importers.ctgov.matching import Match
from registry.inputs.base import parse
from registry.inputs.result import FINAL
from registry.permissions import Access
from registry.records.load import load_record
from registry.records.record import Record, ResultView
from reports.wording import result_text
from reports.wording.numbers import count

ANALYSES_A_PAGE = 20


@dataclass(frozen=True)
class Listed:
    outcome: PostedOutcome
    comments: dict[str, str]
    item: fields.Item


@import_page
@trial_page(TrialContext, locks=False)
def ctgov_results(ctx: TrialContext) -> HttpResponse:
    request, access, trial_id = ctx.request, ctx.access, ctx.trial.public_id
    check_can_submit(access)
    record = load_record(access)
    if (work := Work.of(request)) is None:
        return find_study(request, record, access.trial)
    if request.method != "POST":
        return _matching_page(request, access, record, work)

    def prepare() -> Store:
        study, matches = study_of(work), _matches(work, record)
        prepared = prepare_analyses(trial_id=trial_id, study=study, matches=matches, by=access.viewer)

        def store() -> Saved:
            message = f"You have recorded {count(len(store_results(prepared)), 'result')} from {study.contents.nct_id}."
            return Saved(message, reverse("manage", args=[trial_id]))

        return store

    if ("find",) in work.changed:
        work.state.page = 1
        work.changed.remove(("find",))
    return work.save_or_go_on(request, access.trial, prepare)


def _current_result(record: Record, key: str) -> ResultView | None:
    return record.by_key[key].at(FINAL) if key in record.by_key else None


def _matches(work: Work, record: Record) -> list[Match]:
    """A reason makes a match a correction of its hypothesis's current result."""
    answers = work.state.answers
    answers["matches"] = {
        place: given for place, given in answers.get("matches", {}).items() if given.get("hypothesis")
    }
    matches = []
    for place, given in answers["matches"].items():
        current = _current_result(record, given["hypothesis"])
        reason = given.get("reason") if current else None
        settled = {
            "analysis": place,
            "sides": {"1": 1, "2": 2}.get(given.get("sides")),
            "units_confirmed": given.get("units_confirmed") == "true" or None,
            "reason": reason,
            "supersedes": current.id if current and reason else None,
        }
        matches.append(parse(Match, given | settled))
    return matches


def _matching_page(request: HttpRequest, access: Access, record: Record, work: Work) -> HttpResponse:
    study = study_of(work)
    sheet, every, matches = Worksheet(work), entries_by_id(study), _matches(work, record)
    statements = {each.key: each.statement for each in record.hypotheses}

    def listed(item: fields.Item, place: str, row: PostedRow | None = None) -> Listed:
        outcome, entry = every[place]
        item.printed = posted.figures(entry, row)
        if entry.problem:
            item.status, item.problems = "unreadable", [entry.problem]
        else:
            item.remarks = list(dict.fromkeys(item.remarks + entry.remarks))
            label = f"Use {'these figures' if isinstance(entry, PostedArms) else f'analysis {place}'} as the result of"
            menu = fields.hypothesis_menu(label, statements, "No hypothesis")
            item.questions.insert(0, sheet.add(("matches", place, "hypothesis"), menu))
        return Listed(outcome, entry.comments, item)

    matched, reviewed = [], review_matches(access, study, matches)
    recording = Recording.of(access.trial, record, (parsed for parsed, _ in reviewed))
    for match, (parsed, submission) in zip(matches, reviewed, strict=True):
        place = ("matches", match.analysis)
        parsed.problems = [fault for fault in parsed.problems if fault.code != "result_exists"]
        if (current := _current_result(record, match.hypothesis)) and not match.reason:
            parsed.ask("reason", "", {})
        item = fields.item_of(posted.title(*every[match.analysis]), parsed, submission, recording)
        if isinstance(parsed, ParsedArms):
            item.questions = [sheet.add((*place, each.name), fields.choice(each)) for each in parsed.choices]
        else:
            item.questions = fields.question_fields(sheet, place, parsed, without="use_statistic")
        if current:
            reason = fields.text("Reason for the correction")
            reason.help_text = f"{match.hypothesis} already has a result: {result_text(current.assessment['data'])}."
            item.questions.append(sheet.add((*place, "reason"), reason))
        matched.append(listed(item, match.analysis, parsed.row if isinstance(parsed, ParsedArms) else None))

    # Matched analyses keep their places in the pages, or matching some would push others past Next.
    words = work.get(("find",)).casefold().split()
    bare = {place: pair for place, pair in every.items() if isinstance(pair[1], PostedArms) and pair[1].problem}
    found = [place for place, pair in every.items() if place not in bare and posted.mentions(*pair, words)]
    page = Paginator(found, ANALYSES_A_PAGE).get_page(work.state.page)
    others = [place for place in page if place not in work.state.answers["matches"]]
    analyses = [entry for _, entry in every.values() if isinstance(entry, PostedAnalysis)]
    counts = Counter(each.item.status for each in matched)
    context: dict[str, Any] = {
        "study": study,
        "total": len(every) - len(bare),
        "analyses": len(analyses),
        "unreadable": sum(analysis.problem is not None for analysis in analyses),
        "with_arms": len(every) - len(bare) - len(analyses),
        "without_figures": list(bare.values()),
        "matched": matched,
        "counts": dict(counts),
        "can_store": bool(matched) and counts["ready"] == len(matched),
        "find": sheet.add(("find",), fields.text("Find by outcome, arm or comment")),
        "page": page,
        "listed": [listed(fields.Item(posted.title(*every[place]), ""), place) for place in others],
        "keys": fields.suggested_keys(statements),
    }
    return render(request, "imports/analyses.html", context | sheet.context(access.trial))
