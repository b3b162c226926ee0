"""The four things that a reviewer asks of a record, and a paragraph that says them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.conf import settings

from registry import integrity, policies
from registry.changes import changes_by_version
from registry.errors import Conflict
from registry.inputs.trial import first_day, last_day
from registry.permissions import Access, today
from registry.reading import read_record
from registry.record import Record
from registry.siblings import SHOWN_AT_MOST, Sibling, read_siblings
from reports import dates, numbers
from reports.diffs import FIELD_NAMES
from reports.presenter import amendment_effect
from reports.timeline import Moment, timeline
from reports.trail import TrailEntry, came_too_late, declaration, hypotheses_count, read_trail, some_keys
from reports.wording import TIMINGS
from reports.wording.terms import CHOSEN_AFTER, listed

_EFFECTS_QUOTED = 2
_LABELS = {
    "example": "This record is a worked example, not a real trial.",
    "illustrative": "The priors in this record are illustrative, and were chosen after the results were known.",
}


@dataclass(frozen=True)
class Answer:
    topic: str  # seal, changes, reporting or siblings
    question: str
    headline: str
    sentences: list[str]
    deserves_a_look: bool


@dataclass(frozen=True)
class Review:
    problems: list[str]  # where the rows differ from the log
    answers: list[Answer]
    siblings: list[Sibling]
    timeline: list[Moment]
    paragraph: str


def read_review(access: Access) -> Review:
    record = read_record(access)
    if not record.versions:
        raise Conflict("This trial is still a draft, so there is nothing to review. Seal it first.")
    return review_of(access, record, integrity.check_trial(access))


def review_of(access: Access, record: Record, problems: list[str]) -> Review:
    entries, siblings = read_trail(access, record), read_siblings(access)
    answers = [
        _seal(record, entries),
        _changes(record),
        _reporting(record, is_overdue=policies.is_overdue(access.trial)),
        _siblings(record, siblings),
    ]
    paragraph = _paragraph(record, answers, problems, has_siblings=bool(siblings))
    return Review(problems, answers, siblings, timeline(record, entries), paragraph)


def _seal(record: Record, entries: Sequence[TrailEntry]) -> Answer:
    first = entries[0]
    headline, sentences = (
        f"Sealed on {dates.day(first.at)}",
        [f"The server recorded the seal on {dates.moment(first.at)}."],
    )
    if first.stamps:
        stamp = first.stamps[0]
        headline += "; stamped " + (
            "the same day" if stamp.at.date() == first.at.date() else f"on {dates.day(stamp.at)}"
        )
        sentences[0] += f" {stamp.authority}, an outside authority, stamped it as existing by {dates.moment(stamp.at)}."
        if any(entry.kind == "results" and entry.at <= stamp.at for entry in entries):
            sentences.append("Results had been recorded by then, so the stamp does not show that the plan came first.")
    else:
        headline += ", on the operator’s word"
        sentences[0] += " No outside authority has stamped it, so that time rests on the operator’s word."
    signed = declaration(record.versions[0])
    sentences.append(signed.replace("The signer", f"The signer, {first.signer},", 1) if first.signer else signed)
    sentences += _against_the_start(record)

    later = [one.key for one in record.hypotheses if one.counted.version > 1]
    if later:
        last = record.versions[max(one.counted.version for one in record.hypotheses) - 1].event
        sentences.append(f"What counts for {some_keys(later)} was sealed later, by {dates.moment(last.at)}.")
    timings = Counter(str(one.timing) for one in record.hypotheses)
    if timings.keys() != {"prospective"}:
        counts = listed([f"{timings[timing]:,} {name.lower()}" for timing, name in TIMINGS.items() if timings[timing]])
        only = f"Every hypothesis is {TIMINGS[next(iter(timings))].lower()}."
        sentences.append(f"The hypotheses are {counts}." if len(timings) > 1 else only)
    if hindsight := [one.key for one in record.hypotheses if one.timing in ("retrospective", "post_hoc")]:
        sentences[-1] += f" {some_keys(hindsight)} {'has' if len(hindsight) == 1 else 'each have'} a {CHOSEN_AFTER}."
    is_doubtful = bool(hindsight or record.versions[0].lowered_because)
    return Answer("seal", "When was it sealed, and who says so?", headline, sentences, is_doubtful)


def _against_the_start(record: Record) -> list[str]:
    start, sealed_on = record.versions[0].details["start_date"], record.events[0].at.date()
    if not start:
        return ["The plan gave no start date to compare with."]
    if sealed_on < first_day(start) or sealed_on > last_day(start):
        order = "before" if sealed_on < first_day(start) else "after"
        return [f"The seal came {order} the declared start, {dates.day(start)}."]
    return [f"The seal cannot be placed before or after the declared start, {dates.day(start)}."]


def _changes(record: Record) -> Answer:
    question = "What changed, when, and did it matter?"
    amendments = record.versions[1:]
    corrected = [one.key for one in record.hypotheses if any(result.superseded_by for result in one.results)]
    corrections = [f"A result was corrected for {some_keys(corrected)}; the trail shows both."] if corrected else []
    if not amendments:
        return Answer(
            "changes", question, "No amendments", ["The plan is as it was first sealed.", *corrections], bool(corrected)
        )

    first, last = dates.day(amendments[0].event.at), dates.day(amendments[-1].event.at)
    when = "The plan was amended " + {1: "once", 2: "twice"}.get(len(amendments), f"{len(amendments):,} times")
    when += f", on {first}" if first == last else f", from {first} to {last}"
    unblinded = sum(version.data_seen == "unblinded" for version in amendments)
    if unblinded:
        share = "" if unblinded == len(amendments) else "once " if unblinded == 1 else f"{unblinded:,} times "
        when += f", {share}after results were known."
    else:
        when += ", before results were known, as the authors declared."

    effects = [(one.key, effect) for one in record.hypotheses if (effect := amendment_effect(one))]
    effects.sort(key=lambda pair: not pair[1].mattered)
    mattered = [key for key, effect in effects if effect.mattered]
    sentences = [when, *(f"{key}: {effect.sentence}" for key, effect in effects[:_EFFECTS_QUOTED])]
    if rest := [key for key, _ in effects[_EFFECTS_QUOTED:]]:
        also = f" It mattered for {some_keys(mattered[_EFFECTS_QUOTED:])}." if mattered[_EFFECTS_QUOTED:] else ""
        sentences.append(f"The prior was also amended for {some_keys(rest)}.{also}")
    if not effects:
        sentences.append("No prior was changed.")
    sentences += [*_other_changes(record), *corrections]
    headline = numbers.count(len(amendments), "amendment")
    if mattered:
        headline += f"; a change of prior mattered for {hypotheses_count(len(mattered))}"
    is_doubtful = bool(mattered or unblinded or corrected or any(one.retired for one in record.hypotheses))
    return Answer("changes", question, headline, sentences, is_doubtful)


def _other_changes(record: Record) -> Iterator[str]:
    added, details = [], {}
    counting: dict[str, bool] = {}
    late: dict[str, bool] = {}
    for version, changes in changes_by_version(record).items():
        for change in changes:
            if change.key is None:
                details["files" if change.field == "file" else FIELD_NAMES[change.field].lower()] = True
            elif change.field == "hypothesis":
                added.append(change.key)
            elif change.field not in ("prior", "effect_prior", "justification", "retired"):
                (late if came_too_late(record, version, change) else counting)[change.key] = True
    retired = [one.key for one in record.hypotheses if one.retired]
    if added:
        yield f"Added later: {some_keys(added)}."
    if retired:
        yield f"Retired: {some_keys(retired)}."
    if counting:
        yield f"Other fields of {some_keys(list(counting))} changed before any outcome data, as declared, and count."
    if late:
        yield f"Other fields of {some_keys(list(late))} changed too late to count."
    if details:
        yield f"Also changed: {listed([name.removesuffix(' (declared)') for name in details])}."


def _reporting(record: Record, *, is_overdue: bool) -> Answer:
    headline = f"{record.reported_count:,} of {hypotheses_count(len(record.hypotheses))} reported"
    unreported = [one for one in record.hypotheses if not one.reported]
    retired = [one.key for one in unreported if one.retired]
    interim = [one.key for one in record.hypotheses if one.reported and one.result and one.result.look != "final"]
    sentences = []
    if record.awaited and record.due_on:
        tense = "were" if is_overdue else "are"
        sentences += [
            f"There is no result for {some_keys([one.key for one in record.awaited])}.",
            f"Results {tense} due by {dates.day(record.due_on)}.",
        ]
    elif abandoned := [one.key for one in unreported if not one.retired]:
        sentences.append(f"No result was reported for {some_keys(abandoned)}.")
    if retired:
        sentences.append(f"Retired without a result: {some_keys(retired)}.")
    if not unreported:
        sentences.append("Every hypothesis has a result.")
    if interim:
        sentences.append(f"The latest result for {some_keys(interim)} is from an interim look.")
    if any(event.has_closed_results for event in record.events):
        sentences.append("An interim look has occurred, and its results are closed.")
    for kind, words in (("stopped", "The trial was stopped early"), ("withdrawn", "The record was withdrawn")):
        sentences += [f"{words}, as recorded on {dates.day(event.at)}." for event in record.notices(kind)]
    is_doubtful = (
        is_overdue or bool(retired) or record.status != "sealed" or 0 < len(unreported) < len(record.hypotheses)
    )
    return Answer(
        "reporting",
        "What is unreported or overdue?",
        headline + (", with results overdue" if is_overdue else ""),
        sentences,
        is_doubtful,
    )


def _siblings(record: Record, siblings: Sequence[Sibling]) -> Answer:
    question = "Which sibling records exist?"
    if siblings:
        headline = ("At least " if len(siblings) >= SHOWN_AT_MOST else "") + numbers.count(
            len(siblings), "sibling record"
        )
        sentences = ["A sibling cites the same id in another registry, and may hold other priors for the same trial."]
        if closed := sum(sibling.stub for sibling in siblings):
            sentences.append(f"{closed:,} cannot be read yet.")
        return Answer("siblings", question, headline, sentences, True)
    if record.nameless:
        sentences = [
            "Siblings are matched by ids in other registries. This link does not show whether the record cites any."
        ]
        return Answer("siblings", question, "None found", sentences, False)
    cited = list(dict.fromkeys(id_ for version in record.versions for id_ in version.details["outside_ids"] or ()))
    if not cited:
        sentences = ["The record cites no id in another registry, so other records of the same trial cannot be found."]
        return Answer("siblings", question, "Siblings cannot be traced", sentences, True)
    return Answer("siblings", question, "No sibling records", [f"No other record here cites {listed(cited)}."], False)


def _paragraph(record: Record, answers: Sequence[Answer], problems: Sequence[str], *, has_siblings: bool) -> str:
    where = f"{settings.SITE_URL}/trials/{record.id}/" if record.id else "through a link that hides names"
    sentences = [f"I read the record of this trial’s priors in Beforehand ({where}) on {dates.day(today())}."]
    if problems:
        sentences.append("The registry warned that the record differs from its own log, so what follows may be false.")
    if record.label:
        sentences.append(_LABELS[record.label])
    for answer in answers:
        # The other two headlines only sum up their sentences.
        if answer.topic == "reporting" or (answer.topic == "siblings" and has_siblings):
            sentences.append(f"The record has {answer.headline[0].lower()}{answer.headline[1:]}.")
        sentences += answer.sentences
    sentences.append("The log cannot show that nobody had seen the data, or that the results are true.")
    return " ".join(sentences)
