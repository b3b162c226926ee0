"""Phrases about a record's hypotheses and results that several parts of a report share."""

from functools import lru_cache, partial

from calculations import Assessment, Claim, Finding, InvalidInput, assess, viewpoints
from calculations.inference.viewpoints import Viewpoints
from calculations.numerics.scales import to_natural
from registry.enums import Status
from registry.inputs.hypothesis import HypothesisFields
from registry.records.record import HypothesisView, Record, ResultView
from reports.blocks import Cell
from reports.presenter.figures import tick_text
from reports.presenter.previews import effect_prior_text, frame_of
from reports.wording import DESIGNS, TIMINGS, Voice, headline, numbers
from reports.wording.terms import isolated, margin_text

ROLES = {"primary": "Primary", "co_primary": "Co-primary", "secondary": "Secondary"}


def finding_of(result: ResultView) -> Finding | None:
    try:
        return Finding.from_fields(result.fields.as_dict())
    except InvalidInput:
        return None


@lru_cache(maxsize=16)  # page one asks, and then the hypothesis's own section
def viewpoints_on(claim: Claim, finding: Finding) -> Viewpoints | None:
    """The answer is shared, and so must never be changed."""
    return viewpoints(claim, finding) if claim.design == "superiority" else None


def voice_of(hypothesis: HypothesisView) -> Voice:
    return Voice(hypothesis.counted.fields.concerns, hypothesis.timing)


def reassess(claim: Claim, result: ResultView) -> Assessment | None:
    """The same data under another prior. None if today's methods would refuse the result."""
    try:
        return assess(claim, Finding.from_fields(result.fields.as_dict()))
    except InvalidInput:
        return None


def look_name(look: str) -> str:
    return "Final" if look == "final" else f"Interim {look.removeprefix('interim-')}"


def look_phrase(look: str) -> str:
    return "final look" if look == "final" else f"interim look {look.removeprefix('interim-')}"


def tags_of(hypothesis: HypothesisView) -> list[str]:
    fields = hypothesis.counted.fields
    tags = [
        ROLES.get(fields.role or ""),
        TIMINGS[hypothesis.timing] if hypothesis.timing else None,
        DESIGNS[fields.design] if fields.design != "superiority" else None,
        "Concerns a harm" if fields.concerns == "harm" else None,
        "Retired" if hypothesis.retired else None,
    ]
    return [tag for tag in tags if tag]


def prediction(claim: Claim, measure: str | None) -> str:
    name = measure or claim.scale or "effect"
    if limits := claim.margin_limits:
        return f"A true {name} {margin_text(limits)}"
    stated = partial(tick_text, claim)
    none = stated(to_natural(0, claim.scale) if claim.benchmark is None else claim.benchmark)
    side = {"lower": f"below {none}", "higher": f"above {none}", "either": f"other than {none}"}[claim.direction]
    frame = frame_of(claim)
    clauses = [f"A true {name} {side}"]
    clauses += [f"planned for {stated(claim.planned_effect)}"] if claim.planned_effect is not None else []
    clauses += [f"worthwhile beyond {stated(frame['worthwhile'])}"] if frame["worthwhile"] else []
    return "; ".join(clauses)


def measure_of(fields: HypothesisFields) -> str | None:
    """ "mean difference (mmHg)"."""
    measure, unit = fields.measure, fields.unit
    name = f"{measure or fields.scale or 'effect'} ({unit})" if unit else measure
    return name and isolated(name)  # A figure follows it.


def prior_cell(claim: Claim | None, note: str = "") -> Cell:
    if claim is None or (claim.prior is None and not claim.effect_prior):
        return Cell("None", note)
    if claim.prior is None:
        return Cell("On the effect", "; ".join(filter(None, [effect_prior_text(claim), note])))
    effect = f"if true, {effect_prior_text(claim)}" if claim.effect_prior else ""
    return Cell(numbers.stated_percent(claim.prior), "; ".join(filter(None, [effect, note])))


def belief_cell(assessment: Assessment | None, voice: Voice) -> Cell:
    if assessment is None:
        return Cell("not assessable")
    leading = headline(assessment, voice)
    return Cell(note=leading.of if assessment["exact"] else "", lead=leading.figure)


def is_awaited(record: Record, hypothesis: HypothesisView) -> bool:
    """Whether a result may still come, so that there is something to preview."""
    return not (hypothesis.result or hypothesis.retired or record.status == Status.WITHDRAWN)


def why_unreported(record: Record, hypothesis: HypothesisView) -> str:
    if hypothesis.retired:
        return "Retired, with no result"
    return "No result was reported" if record.status == Status.WITHDRAWN else "No result yet"


def excerpt(text: str, length: int) -> str:
    """The start of a text, on one line, for a place that also leads to the whole of it."""
    line = " ".join(text[: 4 * length].split())
    if len(line) <= length:
        return isolated(line)
    cut = line[:length]
    return isolated(cut.rpartition(" ")[0] if " " in cut[-20:] else cut) + "…"


def person(record: Record, event_number: int, part: str, otherwise: str) -> str:
    """A name, or what stands for it where it is hidden or was erased."""
    return record.name_in(event_number, part) or otherwise
