"""The parts that an event seals, made from its rows. Actions log them; the audit remakes them and compares."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from hashlib import sha256
from typing import Any

import orjson
from django.db import models

from accounts.models import User
from registry.models import Hypothesis, Result, Version
from registry.records.rows import result_id
from registry.records.tables import Row
from registry.sealing.formats import BASIS, FORMAT_1, Format, format_of
from registry.sealing.respelling import format_1_spellings

Document = dict[str, Any]

_AS_THEY_ARE = {str, int, bool}


def decimals(value: Any) -> Any:
    """Write every float as a decimal string, and leave out fields that have no value."""
    kind = type(value)
    if kind is float:
        return repr(value + 0.0)  # adding zero turns -0.0, which SQLite does not keep, into 0.0
    if kind is dict:
        return {
            name: each if type(each) in _AS_THEY_ARE else decimals(each)
            for name, each in value.items()
            if each is not None
        }
    if kind is list:
        return [decimals(each) for each in value]
    return value


def _sealed(row: Row, model: type[models.Model], names: tuple[str, ...], newest: tuple[str, ...]) -> Document:
    """A field that is newer than the row must still hold its default. If not it is included, and so reads as edited."""
    fields = {name: row[name] for name in names}
    if names is not newest:
        fields |= {name: row[name] for name, default in _newer_defaults(model, names, newest) if row[name] != default}
    return fields


@cache
def _newer_defaults(
    model: type[models.Model], names: tuple[str, ...], newest: tuple[str, ...]
) -> list[tuple[str, Any]]:
    return [(name, model._meta.get_field(name).get_default()) for name in newest if name not in names]  # type: ignore[union-attr]


def _named(form: Format) -> Document:
    return {} if form is FORMAT_1 else {"format": form.number}


def _hypothesis(row: Row, form: Format, newest: Format) -> Document:
    consequences = _sealed(row, Hypothesis, form.consequences, newest.consequences)
    has_any = any(value is not None for value in consequences.values())
    fields = _sealed(row, Hypothesis, form.hypothesis, newest.hypothesis)
    return fields | {"consequences": consequences if has_any else None}


def hypothesis_in(plan: Document, row: Row) -> Document:
    """What this logged plan would hold, if the row were one of its hypotheses."""
    return decimals(_hypothesis(row, format_of(plan), format_of(None)))


def _plan(version: Row, hypotheses: Sequence[Row], label: str | None, logged: Document | None) -> Document:
    form, newest, embargo = format_of(logged), format_of(None), version["embargo_until"]
    return decimals(
        _named(form)
        | _sealed(version, Version, form.plan, newest.plan)
        | {
            "version": version["number"],
            "label": label,
            "embargo_until": embargo and embargo.isoformat(),
            "details": _sealed(version, Version, form.details, newest.details),
            "hypotheses": [_hypothesis(row, form, newest) for row in hypotheses],
        }
    )


def _digest(stored: str, form: Format, logged: Document | None) -> str:
    """Of the assessment's stored bytes, which no library's way of writing JSON can change."""
    digest = sha256(stored.encode()).hexdigest()
    if form is FORMAT_1 and logged and (sealed := logged["assessment"]["sha256"]) != digest:
        respelt = (sha256(text.encode()).hexdigest() for text in format_1_spellings(stored))
        return sealed if sealed in respelt else digest
    return digest


def _headline(stored: str, form: Format, logged: Document | None) -> Document:
    assessment = orjson.loads(stored)
    headline = {name: assessment.get(name) for name in form.headline}
    for group, names in (("exact", form.exact), ("decision", form.decision)):
        if figures := assessment.get(group):
            headline[group] = {name: figures.get(name) for name in names}
    if basis := {name: headline["exact"].pop(name) for name in BASIS if name in headline.get("exact", ())}:
        headline["basis"] = basis
    return headline | {"sha256": _digest(stored, form, logged)}


def _result(row: Row, public_id: str, plan_leaf_hash: str, logged: Document | None) -> Document:
    form = format_of(logged)
    document = _named(form) | _sealed(row, Result, form.result, format_of(None).result)
    document["id"], document["hypothesis"] = result_id(public_id, row["event_number"], row["position"]), row["key"]
    document["plan"], document["assessment"] = plan_leaf_hash, _headline(row["assessment"], form, logged)
    if row["ci_low"] is not None or row["ci_high"] is not None:
        document["ci"] = [row["ci_low"], row["ci_high"]]
    return decimals(document)


def person(user: User) -> Document:
    return {name: value for name in ("name", "affiliation", "orcid") if (value := getattr(user, name))}


def subject_of(user: User) -> str:
    return f"user:{user.pk}"


def parts_of(
    *,
    public_id: str,
    label: str | None,
    notice: Mapping[str, Any] | None = None,
    version: Row | None = None,
    hypotheses: Sequence[Row] = (),
    results: Sequence[Row] = (),
    plan_hashes: Mapping[int, str] | None = None,
    logged: Mapping[str, Document] | None = None,
) -> Iterator[tuple[str, Document]]:
    """All of one event's parts but the people, each with its name.

    `plan_hashes` gives each version's leaf hash by its number. A part that is in `logged` is made in its own format.
    """
    logged, plan_hashes = logged or {}, plan_hashes or {}
    if notice is not None:
        yield "notice", decimals(notice)
    if version:
        yield "plan", _plan(version, hypotheses, label, logged.get("plan"))
    for row in results:
        name = f"result-{row['position']}"
        yield name, _result(row, public_id, plan_hashes.get(row["version_number"], ""), logged.get(name))
