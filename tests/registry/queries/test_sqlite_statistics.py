"""SQLite plans a query in the same way for ten trials as for a million, so a small database shows a slow plan."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from registry.queries.search import Criteria, find_trials
from registry.track_record import reading

pytestmark = pytest.mark.skipif(connection.vendor != "sqlite", reason="Only on SQLite")


@pytest.mark.parametrize(
    "read",
    [
        lambda viewer: reading.public_running(Criteria()),
        lambda viewer: reading.own_running(viewer),
        lambda viewer: find_trials(Criteria("NCT01234567", phase="3")),
        lambda viewer: find_trials(Criteria(sponsor="A sponsor", state="sealed")),
    ],
)
def test_a_few_trials_are_not_sought_among_all_that_share_a_phase_or_status(owner, read):
    with CaptureQueriesContext(connection) as queries:
        read(owner)
    with connection.cursor() as cursor:
        plans = str([cursor.execute(f"EXPLAIN QUERY PLAN {query['sql']}").fetchall() for query in queries])
    assert "registry_trial" in plans and "trial_by_" not in plans
