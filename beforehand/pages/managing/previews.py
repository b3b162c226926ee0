"""How a result would read, before it is recorded."""

from copy import copy
from dataclasses import replace
from typing import cast

from django.utils import timezone

from calculations import Assessment
from registry.actions.submissions import Submission
from registry.events import EventKind
from registry.inputs.base import Fields
from registry.inputs.result import FINAL
from registry.permissions import Access, is_embargoed, is_open
from registry.plans.drafts import fingerprint
from registry.records.record import EventView, HypothesisView, Record, ResultView, WholeResult
from reports import wording
from reports.presenter.hypothesis import present_hypothesis
from reports.presenter.terms import look_phrase, voice_of
from reports.wording.data import data_facts
from reports.wording.terms import capitalised


def _is_closed(access: Access, hypothesis: HypothesisView, submission: Submission) -> bool:
    return not is_open(submission.fields.look, has_final=bool(hypothesis.at(FINAL)), status=access.trial.status)


def token(access: Access, hypothesis: HypothesisView, submission: Submission) -> str:
    """Stands for what the preview showed: the numbers, their reading, and who would see them."""
    audience = [_is_closed(access, hypothesis, submission), is_embargoed(access.trial)]
    return fingerprint([submission.fields, submission.assessment, submission.combined, audience])


def in_brief(submission: Submission) -> Fields:
    assert submission.hypothesis is not None
    assessment, voice = cast(Assessment, submission.assessment), voice_of(submission.hypothesis)
    return {
        "headline": wording.headline(assessment, voice),
        "evidence": capitalised(wording.gist(assessment, voice)),
        "caution": voice.caution,
        "result_text": wording.result_text(assessment["data"]),
        "facts": data_facts(assessment, submission.hypothesis.counted.fields.measure) if submission.fields.arms else [],
        "warnings": [warning["message"] for warning in assessment["warnings"]],
        "summary": wording.summary(assessment, voice.concerns, voice.timing),
    }


def _superseded(result: ResultView, by: str) -> ResultView:
    result = copy(result)
    result.superseded_by = by
    return result


def in_full(access: Access, record: Record, submission: Submission) -> Fields:
    """The report's own section for the hypothesis, as it would be with this result, and what recording it means."""
    fields = submission.fields
    hypothesis = record.by_key[fields.hypothesis]
    is_closed = _is_closed(access, hypothesis, submission)
    event = EventView(len(record.events), EventKind.RESULTS, timezone.now(), None, None, has_closed_results=False)
    version, assessment = hypothesis.counted.version, submission.assessment
    assert assessment is not None
    new = WholeResult("new", event, 0, version, fields, assessment, submission.combined, source=None, closed=is_closed)
    earlier = [_superseded(one, new.id) if one.id == fields.supersedes else one for one in hypothesis.results]
    would_be = replace(hypothesis, results=[*earlier, new])
    counts = would_be.result or new
    return in_brief(submission) | {
        "sections": present_hypothesis(record, would_be).sections,
        "fields": fields,
        "look": look_phrase(new.look),
        "is_final": new.look == FINAL,
        "later_look": "" if counts is new else look_phrase(counts.look),
        "is_closed": is_closed,
        "is_first_final": new.look == FINAL and not record.reported_count,
        "previewed": token(access, hypothesis, submission),
    }
