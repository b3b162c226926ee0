"""The track record at a million hypotheses. Run `python -m benchmarks.track_record [HYPOTHESES_A_TRIAL]`.

A few trials are made through the actions. The rest are copies of the rows that the track record reads.
"""

import os
import statistics
import sys
import tempfile
import time
import timeit
from functools import partial

from beforehand.runtime import startup
from benchmarks import samples
from benchmarks.measuring import print_table

HYPOTHESES, ORIGINALS, SPONSORS, REPEATS = 1_000_000, 96, 500, 5
ADDRESSES = {
    "Whole registry": "/api/v1/track-record/",
    "One phase": "/api/v1/track-record/?phase=3",
    "One sponsor of 500": "/api/v1/track-record/?sponsor=Unit 7",
    "A word in an eighth of trials": "/api/v1/track-record/?q=stroke",
    "A word in every trial": "/api/v1/track-record/?q=placebo",
    "Page, whole registry": "/track-record/",
    "Page, one sponsor": "/track-record/?sponsor=Unit 7",
}


def _make(size: int) -> None:
    from accounts.models import User
    from registry.actions.drafting import create_trial
    from registry.actions.results import submit_results
    from registry.actions.sealing import seal_trial
    from registry.permissions import Viewer

    by = Viewer(User.objects.first() or User.objects.create_user("researcher@example.org", name="Researcher"))
    for number in range(ORIGINALS):
        fields = samples.trial(number, size) | {"sponsor": "Unit 7"}
        fields["hypotheses"] = [each | {"planned_effect": 0.75} for each in fields["hypotheses"]]
        trial_id = create_trial(fields=fields, by=by).public_id
        seal_trial(trial_id=trial_id, fields={"data_seen": "none"}, by=by)
        if number % 5:
            submit_results(trial_id=trial_id, results=[samples.result(key, number) for key in range(size)], by=by)


def _copy(times: int) -> None:
    from django.db import connection
    from django.db.models import F

    from calculations.scoring.calibration import Sums
    from registry.models import SearchText, SponsorName, Tally, TallyTotal, Trial

    key = f"trial_id + copy * {ORIGINALS}"
    changes = {
        Trial: {"id": f"id + copy * {ORIGINALS}", "public_id": f"printf('%012d', id + copy * {ORIGINALS})"},
        Tally: {"id": "NULL", "trial_id": key},
        SearchText: {"trial_id": key},
        SponsorName: {"id": "NULL", "trial_id": key, "match_key": f"'unit' || (({key}) % {SPONSORS})"},
    }
    copies = f"WITH RECURSIVE copies(copy) AS (SELECT 1 UNION ALL SELECT copy + 1 FROM copies WHERE copy < {times})"
    for model, changed in changes.items():
        table, columns = model._meta.db_table, [field.column for field in model._meta.concrete_fields]
        values = ", ".join(changed.get(column, column) for column in columns)
        connection.cursor().execute(
            f"{copies} INSERT INTO {table} ({', '.join(columns)}) SELECT {values} FROM copies CROSS JOIN {table}"
        )
    TallyTotal.objects.update(**{name: F(name) * (times + 1) for name in Sums._fields})


def main(size: int = 20) -> None:
    startup.load_django()
    startup.open_database()
    from django.db import transaction
    from django.test import Client

    with transaction.atomic():
        _make(size)
        _copy(HYPOTHESES // size // ORIGINALS)
        _make(size)  # the newest, which the page lists as running
    client = Client(HTTP_HOST="127.0.0.1")
    assert all(client.get(address).status_code == 200 for address in ADDRESSES.values())
    whole = client.get(ADDRESSES["Whole registry"]).json()
    repeated = partial(timeit.repeat, timer=time.process_time, repeat=REPEATS, number=1)
    print_table(
        f"{whole['reported'] + whole['unreported']:,} hypotheses in trials of {size}, on SQLite",
        ["Request", "Median processor time (ms)"],
        (
            [name, 1000 * statistics.median(repeated(partial(client.get, address)))]
            for name, address in ADDRESSES.items()
        ),
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ.pop("DATABASE_URL", None)
        os.environ["BEFOREHAND_DATA"] = folder
        os.environ.setdefault("DJANGO_SETTINGS_MODULE", "beforehand.settings")
        main(*map(int, sys.argv[1:]))
