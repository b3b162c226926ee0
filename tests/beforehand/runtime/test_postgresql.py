"""What only a database server can do to us: drop a connection, or commit another writer while we wait for a lock."""

from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from django.db import connection, transaction
from django.utils import timezone

from beforehand import middleware
from registry.models import Member
from registry.permissions import access_to, find_trial
from tests.servers import POSTGRES_URL, wait_for

pytestmark = [
    pytest.mark.skipif(not POSTGRES_URL, reason="Only on PostgreSQL"),
    pytest.mark.django_db(transaction=True),
]


def from_outside(sql, *parameters):
    with psycopg.connect(POSTGRES_URL, autocommit=True) as other:
        return other.execute(sql, parameters).fetchall()


def test_a_dropped_connection_is_replaced_before_a_request_meets_it(client, sealed, monkeypatch):
    monkeypatch.setattr(middleware, "TRUSTED_SECONDS", 0)
    assert client.get(f"/api/v1/trials/{sealed}/").status_code == 200
    assert from_outside("SELECT pg_terminate_backend(%s, 10000)", connection.connection.info.backend_pid) == [(True,)]
    assert client.get(f"/api/v1/trials/{sealed}/").status_code == 200


def test_a_role_that_ended_while_a_writer_waited_for_the_lock_no_longer_counts(owner, sealed):
    def roles_under_lock():
        try:
            with transaction.atomic():
                return access_to(sealed, owner, lock=True).roles
        finally:
            connection.close()

    with ThreadPoolExecutor() as threads:
        with transaction.atomic():
            find_trial(sealed, lock=True)
            holder = connection.connection.info.backend_pid
            waiting = threads.submit(roles_under_lock)
            wait_for(lambda: from_outside("SELECT 1 FROM pg_locks WHERE %s = ANY(pg_blocking_pids(pid))", holder))
            Member.objects.update(ended_at=timezone.now())
        assert waiting.result() == set()
