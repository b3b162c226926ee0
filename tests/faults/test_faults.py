"""Whatever breaks, each acknowledged write is there exactly once, and no client gets a 500."""

import os
import re

import pytest

from tests.faults import IS_FULL
from tests.faults.cluster import cluster as start_cluster
from tests.servers import Installation

RACED_WRITES, KILLS, RESTARTS, WORKERS = (1_000, 50, 6, 2) if IS_FULL else (40, 2, 1, 1)
WRITES_BETWEEN_FAULTS = 10


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with start_cluster(tmp_path_factory.mktemp("faults"), workers=WORKERS) as cluster:
        yield cluster


@pytest.fixture
def cluster(running):
    before = running.writers.counts.copy()
    yield running
    print(dict(running.writers.counts - before))


def test_writers_that_race_are_accepted_or_told_of_the_conflict_while_mail_and_timestamps_hang(cluster):
    with cluster.writers.racing():
        cluster.writers.wait_for_more("logged", RACED_WRITES)
    assert cluster.writers.counts["409"]
    cluster.check_nothing_is_lost_or_doubled()
    assert "Mail: 0 waiting" not in cluster.site.run("status").stdout


def test_hard_kills_of_nodes_and_workers_lose_nothing(cluster):
    cut_off = cluster.writers.counts["cut off"]
    with cluster.writers.racing():
        for kill in range(KILLS):
            cluster.writers.wait_for_more("logged", WRITES_BETWEEN_FAULTS)
            if kill % 3 == 1:
                cluster.kill_worker(kill % WORKERS)
            else:
                cluster.kill_node(kill % 2)
    assert cluster.writers.counts["cut off"] > cut_off
    cluster.check_nothing_is_lost_or_doubled()


def test_crashes_and_restarts_of_postgresql_lose_nothing(cluster):
    if not cluster.database:
        pytest.skip("Only on PostgreSQL")
    with cluster.writers.racing():
        for restart in range(RESTARTS):
            cluster.writers.wait_for_more("logged", WRITES_BETWEEN_FAULTS)
            cluster.database.stop("fast" if restart % 2 else "immediate")
            cluster.writers.wait_for_more("503", 16)
            cluster.database.start()
        cluster.writers.wait_for_more("logged", WRITES_BETWEEN_FAULTS)
    cluster.check_nothing_is_lost_or_doubled()


def test_a_full_disk_refuses_writes_until_there_is_room(cluster):
    if not os.path.ismount(cluster.disk):
        pytest.skip("A disk to fill takes root on Linux, to mount it")
    with cluster.writers.racing():
        cluster.writers.wait_for_more("logged", WRITES_BETWEEN_FAULTS)
        with cluster.disk_full():
            cluster.writers.wait_for_more("503", 200 if IS_FULL else 20)
        if cluster.database:
            # PostgreSQL shuts itself down if it cannot write its own log, and is then restarted by Compose.
            cluster.database.stop()
            cluster.database.start()
        cluster.writers.wait_for_more("logged", WRITES_BETWEEN_FAULTS)
    cluster.check_nothing_is_lost_or_doubled()


def test_a_backup_made_among_racing_writers_is_one_consistent_moment(cluster, tmp_path):
    with cluster.writers.racing():
        cluster.writers.wait_for_more("logged", WRITES_BETWEEN_FAULTS)
        at_least = cluster.writers.counts["logged"]
        cluster.site.run("backup", tmp_path / "site.backup")
    # Into SQLite, so that on PostgreSQL this is the move back as well.
    restored = Installation(tmp_path / "restored")
    said = restored.run("restore", tmp_path / "site.backup").stdout
    assert int(re.search(r"([\d,]+) logged events", said)[1].replace(",", "")) >= at_least
    restored.run("audit")
