"""A real server's memory does not grow with the number of large requests and answers."""

import sys

import pytest

from tests import factories
from tests.servers import installation

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Peak memory is read from /proc.")

MEGABYTES = 8


@pytest.fixture
def server(tmp_path):
    with installation(tmp_path, RATE_LIMITS="off") as site:
        token = site.token()
        server = site.serve("--no-worker")
        with server.client(token) as server.http:
            yield server


def growth_in_megabytes(server, send):
    for _ in range(3):
        send()
    before = server.peak_megabytes()
    for _ in range(20):
        send()
    return server.peak_megabytes() - before


@pytest.mark.parametrize("is_chunked", [False, True])
def test_large_requests_do_not_pile_up(server, is_chunked):
    body = b'{"title": "%b"}' % (b"a" * MEGABYTES * 2**20)

    def send():
        content, headers = iter([body]) if is_chunked else body, {"Content-Type": "application/json"}
        assert server.http.post("/api/v1/trials/", content=content, headers=headers).status_code in (400, 413)

    assert growth_in_megabytes(server, send) < 4 * MEGABYTES


def test_large_answers_do_not_pile_up(server):
    hypotheses = [factories.hypothesis(f"H{n}", justification="a" * 2**14) for n in range(64 * MEGABYTES)]
    trial = server.http.post("/api/v1/trials/", json={"title": "A trial", "hypotheses": hypotheses}).json()["id"]
    server.http.post(f"/api/v1/trials/{trial}/seal/", json={"data_seen": "none"}).raise_for_status()

    def send():
        assert len(server.http.get("/api/v1/trials/").content) > MEGABYTES * 2**20

    assert growth_in_megabytes(server, send) < 4 * MEGABYTES


def test_a_long_plan_is_held_only_a_few_times_over(server):
    def create_seal_amend_and_read(count):
        hypotheses = [factories.hypothesis(f"H{n}", justification="a" * 2**14) for n in range(count)]
        trial = server.http.post("/api/v1/trials/", json={"title": "A trial", "hypotheses": hypotheses})
        address = trial.headers["Location"]
        server.http.post(f"{address}seal/", json={"data_seen": "none"}).raise_for_status()
        amendment = {"data_seen": "none", "reason": "A reason", "hypotheses": [{"key": "H0", "prior": 0.4}]}
        for answer in (
            server.http.get(address),
            server.http.post(f"{address}amendments/", json=amendment),
            server.http.get(f"{address}export.jsonl"),
        ):
            answer.raise_for_status()

    create_seal_amend_and_read(1)
    before = server.peak_megabytes()
    create_seal_amend_and_read(64 * 12)
    assert server.peak_megabytes() - before < 8 * 12
