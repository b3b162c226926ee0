"""Release 0.1.0 did not note on a pin that the linked prior was chosen unblinded. This works it out."""

from functools import lru_cache

from calculations.timing import is_unmarked
from registry.errors import RecordDiffers
from registry.models import Trial
from registry.records.rows import first_events
from registry.records.tables import Row
from registry.records.views import hypotheses_from
from registry.sealing.integrity import read_sound_rows


def marked(row: Row) -> Row:
    """A hypothesis's row, with the mark that release 0.1.0 left off its pins. Raises `RecordDiffers`."""
    if not row["pins"]:
        return row
    pins = [
        pin | {"chosen_unblinded": True}
        if is_unmarked(pin) and _was_chosen_unblinded(pin["trial"], pin["hypothesis"], pin["leaf_hash"])
        else pin
        for pin in row["pins"]
    ]
    return row | {"pins": pins}


def marked_if_possible(row: Row) -> Row:
    """Damage to a linked record must not make this one unreadable."""
    try:
        return marked(row)
    except RecordDiffers:
        return row


# A leaf hash fixes all that came before it, so the answer cannot go stale.
@lru_cache(maxsize=1_024)
def _was_chosen_unblinded(trial_id: str, key: str, leaf_hash: str) -> bool:
    trial = Trial.objects.filter(public_id=trial_id).first()
    if trial is None:
        raise RecordDiffers(set(), f"The linked record {trial_id}")
    rows = read_sound_rows([trial])[trial.pk]
    count = next((row["number"] + 1 for row in rows.events if row["leaf_hash"] == leaf_hash), 0)
    rows = first_events(rows, count)
    hypothesis = hypotheses_from(trial_id, rows, (marked(row) for row in rows.hypotheses if row["key"] == key)).get(key)
    return bool(hypothesis and hypothesis.claim and hypothesis.claim.chosen_unblinded)
