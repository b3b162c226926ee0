"""Hypotheses with their closed results too, to compute from. Never for showing."""

from datetime import datetime

from registry.models import Trial
from registry.records.old_pins import marked_if_possible
from registry.records.record import HypothesisView
from registry.records.rows import Rows, first_events
from registry.records.sealed_values import LinkedHypothesis
from registry.records.views import hypotheses_from
from registry.sealing.integrity import read_sound_rows


def unfiltered_hypotheses(trial: Trial, rows: Rows, keys: set[str]) -> dict[str, HypothesisView]:
    """Some hypotheses as of the last of these events."""
    sealed = {row["number"] for row in rows.versions}
    forms = (row for row in rows.hypotheses if row["key"] in keys and row["version_number"] in sealed)
    return hypotheses_from(trial.public_id, rows, map(marked_if_possible, forms))


def as_it_stood(link: LinkedHypothesis, at: datetime) -> HypothesisView | None:
    """Only for a stored pool: what that took from the linked record was public on the day."""
    trial, key = Trial.objects.filter(public_id=link["trial"] or "").first(), link["hypothesis"]
    if trial is None:
        return None
    rows = read_sound_rows([trial])[trial.pk]
    return unfiltered_hypotheses(trial, first_events(rows, sum(row["at"] <= at for row in rows.events)), {key}).get(key)
