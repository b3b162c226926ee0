"""A record as the API shows it and the PDF attaches it. Dates stay dates: serialise with `to_bytes`.

Everything here follows from the `Record`, so it may be cached until its revision changes.
"""

from collections.abc import Iterator
from types import GeneratorType
from typing import Any, cast

import orjson

from calculations import METHOD_VERSION
from registry.events import Decided, Notice, Stopped, Withdrawn
from registry.plans.amendment_diff import Change, changes_by_version
from registry.records.months import ToTheMonth
from registry.records.record import EventView, HypothesisVersion, HypothesisView, Record, ResultView, VersionView
from reports import wording
from reports.presenter.notices import record_notices

Json = dict[str, Any]

_MOST_ITEMS_A_CHUNK = 20


def to_bytes(document: object) -> bytes:
    return orjson.dumps(document, default=_month, option=orjson.OPT_UTC_Z)


def _month(value: object) -> str:
    if not isinstance(value, ToTheMonth):
        raise TypeError
    return value.isoformat()


def record_json(record: Record) -> Json:
    """The whole record: where it stands, then every version, every result and every event."""
    return {name: list(value) if isinstance(value, Iterator) else value for name, value in _whole(record).items()}


def record_chunks(record: Record) -> Iterator[bytes]:
    """The bytes of `record_json`, a piece at a time: whole, those of a large record take hundreds of megabytes."""
    return _chunks(_whole(record))


def _chunks(value: object) -> Iterator[bytes]:
    if isinstance(value, dict) and any(map(_is_long, value.values())):
        for place, (name, member) in enumerate(value.items()):
            yield b"%b%b:" % (b"," if place else b"{", to_bytes(name))
            yield from _chunks(member)
        yield b"}"
    elif isinstance(value, list | Iterator) and _is_long(value):
        yield b"["
        for place, item in enumerate(value):
            if place:
                yield b","
            yield from _chunks(item)
        yield b"]"
    else:
        yield to_bytes(value)


def _is_long(value: object) -> bool:
    return len(value) > _MOST_ITEMS_A_CHUNK if type(value) is list else type(value) is GeneratorType


def _whole(record: Record) -> Json:
    return trial_json(record) | {
        "versions": (version_json(record, version) for version in record.versions),
        "results": (result_json(result, hypothesis) for result, hypothesis in record.results),
        "events": (_event_json(record, event) for event in record.events),
    }


def trial_json(record: Record) -> Json:
    return {
        "id": record.id,
        "doi": record.doi,
        "status": record.status,
        "version": record.version,
        "stub": False,
        "label": record.label,
        **record.details.as_dict(),
        "sealed_at": record.sealed_at,
        "data_seen": record.versions[-1].data_seen if record.versions else None,
        "embargo_until": record.embargo_until,
        "due_on": record.due_on,
        "leaf_hash": record.events[-1].leaf_hash if record.events else None,
        "reported": record.reported_count,
        "closed_looks": sum(event.has_closed_results for event in record.events),
        "stopped": _latest_notice(record, Stopped),
        "withdrawn": _latest_notice(record, Withdrawn),
        "decision": _latest_notice(record, Decided),
        "notices": record_notices(record),
        "files": record.files,
        "hypotheses": [hypothesis_json(hypothesis) for hypothesis in record.hypotheses],
    }


def hypothesis_json(hypothesis: HypothesisView) -> Json:
    """The fields that count, with any later ones apart, so that no client takes an amended prior for the one used."""
    counted, latest, result = hypothesis.counted, hypothesis.latest, hypothesis.result
    amended = () if latest is counted else latest.fields.as_dict().items()
    later = {name: value for name, value in amended if value != getattr(counted.fields, name)}
    later.pop("retired", None)
    return {
        **counted.fields.as_dict(),
        "retired": hypothesis.retired,
        "timing": hypothesis.timing,
        "version": counted.version,
        "prior_used": hypothesis.prior,
        "amended": later or None,
        "panel": _panel_json(counted),
        "result": result and result_json(result, hypothesis),
    }


def result_json(result: ResultView, hypothesis: HypothesisView) -> Json:
    """`assessment` and `combined` are as they were sealed. One from an earlier method has today's reading beside it.

    But no program may go on reading figures that a lowered label has overturned, so there they are today's.
    """
    shown = result.assessment if result.is_relabelled else result.recorded
    combined = cast(Json | None, result.combined if result.is_relabelled else result.recorded_combined)
    is_current = shown["method_version"] == METHOD_VERSION
    concerns = hypothesis.counted.fields.concerns
    if combined and combined["assessment"]:
        pooled = result.combined and result.combined["assessment"]
        timing = "retrospective" if combined["assessment"]["chosen_unblinded"] else hypothesis.timing
        words = wording.summary(pooled, concerns, timing) if pooled else "Today’s method cannot pool these trials."
        combined = combined | {"assessment": combined["assessment"] | {"summary": words}}
    summary = {"summary": wording.summary(result.assessment, concerns, hypothesis.timing)}
    recorded = summary if is_current else {"summary": f"Read with method {METHOD_VERSION}: {summary['summary']}"}
    return {
        "id": result.id,
        **result.fields.as_dict(),
        "assessment": {**shown, **recorded},
        "reassessment": None if is_current else {**result.assessment, **summary},
        "assessment_before_lowering": result.recorded if result.is_relabelled else None,
        "combined": combined,
        "version": result.version,
        "recorded_at": result.event.at,
        "leaf_hash": result.event.leaf_hash,
        "superseded_by": result.superseded_by,
        "closed": result.closed,
        "source": result.source,
    }


def version_json(record: Record, version: VersionView) -> Json:
    return {
        "version": version.number,
        "sealed_at": version.event.at,
        "leaf_hash": version.event.leaf_hash,
        "signer": record.people.get((version.event.number, "signer")),
        "reason": version.reason,
        "declared": version.declared,
        "data_seen": version.data_seen,
        "lowered_because": version.lowered_because,
        "lowers": version.lowers,
        "details": version.details.as_dict(),
        "files": version.files,
        "hypotheses": [_entry_json(record, entry) for entry in version.entries],
        "changes": [change_json(change) for change in changes_by_version(record).get(version.number, ())],
    }


def change_json(change: Change) -> Json:
    return {"hypothesis": change.key, "field": change.field, "before": change.before, "after": change.after}


def _entry_json(record: Record, entry: HypothesisVersion) -> Json:
    return {**entry.fields.as_dict(), "pins": entry.pins, "panel": _panel_json(entry, record)}


def _panel_json(entry: HypothesisVersion, named_from: Record | None = None) -> Json | None:
    if entry.panel is None:
        return None
    answers = [
        {name: answer[name] for name in ("prior", "reason", "weight")}
        | ({"name": named_from.name_in(entry.panel["event"], answer["part"])} if named_from else {})
        for answer in entry.panel["answers"]
    ]
    sealed = {name: entry.panel[name] for name in ("question", "rule", "pooled", "invited")}
    return sealed | {"mailed": entry.panel.get("mailed", 0), "answers": answers}


def _latest_notice(record: Record, kind: type[Notice]) -> Json | None:
    for event, notice in reversed(record.notices(kind)):
        return {**notice.as_dict(), "at": event.at}
    return None


def _event_json(record: Record, event: EventView) -> Json:
    return {
        "number": event.number,
        "kind": event.kind,
        "at": event.at,
        "leaf_hash": event.leaf_hash,
        "signer": record.people.get((event.number, "signer")),
        "notice": event.notice and event.notice.as_dict(),
    }
