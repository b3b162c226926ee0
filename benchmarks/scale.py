"""The same requests and commands against 10,000, 100,000 and 1,000,000 hypotheses."""

import random
import statistics
from collections.abc import Callable
from pathlib import Path

import httpx

from benchmarks import samples
from benchmarks.measuring import print_table, seconds, seconds_and_megabytes, seed
from tests.servers import BEFOREHAND, Installation, installation

HYPOTHESES_A_TRIAL, REPEATS = 20, 40
SIZES = (10_000, 100_000, 1_000_000)


def _requests(site: Installation, token: str, trials: list[str]) -> dict[str, float]:
    """Median milliseconds, each for a trial that this server has not shown before."""
    server = site.serve("--no-worker")
    draw = random.Random(len(trials))

    def median(request: Callable[[], httpx.Response]) -> float:
        return 1000 * statistics.median(seconds(lambda: request().raise_for_status()) for _ in range(REPEATS))

    with server.client(token) as client:
        drafts = [
            client.post("/api/v1/trials/", json=samples.trial(number, HYPOTHESES_A_TRIAL)).json()["id"]
            for number in range(REPEATS)
        ]
        taken = {
            "Search, a common word": median(lambda: client.get(f"/api/v1/trials/?q={draw.choice(samples.CONDITIONS)}")),
            "Search, a rare word": median(lambda: client.get(f"/api/v1/trials/?q=trial {draw.randrange(100, 400)}")),
            "Search page, filtered": median(lambda: client.get("/trials/?q=stroke&phase=3")),
            "List": median(lambda: client.get("/api/v1/trials/")),
            "Trial page": median(lambda: client.get(f"/trials/{draw.choice(trials)}/")),
            "Bundle": median(lambda: client.get(f"/api/v1/trials/{draw.choice(trials)}/bundle.zip")),
            "Seal": median(lambda: client.post(f"/api/v1/trials/{drafts.pop()}/seal/", json={"data_seen": "none"})),
        }
    server.stop()
    return taken


def _export(site: Installation) -> tuple[float, float]:
    server = site.serve("--no-worker")

    def download() -> None:
        with server.client() as client, client.stream("GET", "/api/v1/export.jsonl") as response:
            for _ in response.raise_for_status().iter_raw():
                pass

    taken = seconds(download), server.peak_megabytes()
    server.stop()
    return taken


def run(folder: Path) -> None:
    requests, whole, trials = [], [], []
    with installation(folder, RATE_LIMITS="off") as site:
        token = site.token()
        for size in SIZES:
            trials += seed(site, size // HYPOTHESES_A_TRIAL - len(trials), HYPOTHESES_A_TRIAL, reported=5)
            requests.append(_requests(site, token, trials))
            whole.append(
                {"audit": seconds_and_megabytes([*BEFOREHAND, "audit"], site.environment), "Export": _export(site)}
            )
    print_table(
        "Requests by the number of hypotheses stored, in ms (target: at most 2×)",
        ["Work", *(f"{size:,}" for size in SIZES), "Last ÷ first"],
        ([work, *(each[work] for each in requests), requests[-1][work] / requests[0][work]] for work in requests[0]),
    )
    print_table(
        "The whole registry (target: ten times the data in at most 11× the time, and flat memory)",
        ["Work", *(f"{size:,}" for size in SIZES), "Last ÷ middle"],
        (
            [f"{work} ({unit})", *(each[work][index] for each in whole), whole[2][work][index] / whole[1][work][index]]
            for work in whole[0]
            for index, unit in enumerate(("s", "MB"))
        ),
    )
