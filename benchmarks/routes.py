"""Every route that can be read, and the writes, on a small record and on one at the limits. No network is involved."""

import csv
import io
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from beforehand.runtime import startup
from benchmarks import samples
from benchmarks.measuring import print_table, run_module, seconds
from tests.servers import installation

REPEATS, SLOWEST_SHOWN = 5, 15


def _milliseconds(work: Callable[[], object]) -> float:
    return 1000 * statistics.median(seconds(work) for _ in range(REPEATS))


def _reads(small: Any, large: Any) -> list[list[Any]]:
    from tests.sized_records import routes

    readable = [route for route in routes() if not route.endswith(".pdf") and small.get(route).status_code == 200]
    return [[f"`{route}`", *(_milliseconds(partial(site.get, route)) for site in (small, large))] for route in readable]


def _as_csv(rows: list[dict[str, Any]]) -> io.BytesIO:
    text = io.StringIO()
    table = csv.DictWriter(text, list(rows[0]))
    table.writeheader()
    table.writerows(rows)
    file = io.BytesIO(text.getvalue().encode())
    file.name = "table.csv"
    return file


def _writes(site: Any, hypotheses: int, looks: int) -> dict[str, float]:
    """Each is a dry run, which does all of the work but the commit, so that it can be repeated."""

    def post(path: str, body: Any, *, dry_run: bool = True) -> Any:
        options = {"content_type": "application/json"}
        if path.endswith("upload/"):
            body["file"].seek(0)
            options = {}
        address = f"/api/v1/{path}{'?dry_run=true' * dry_run}"
        response = site.client.post(address, body, headers={"Authorization": f"Bearer {site.token}"}, **options)
        if response.status_code >= 300:
            raise SystemExit(f"{path}: {response.content[:500]}")
        return response

    plan = samples.trial(0, hypotheses)
    draft, sealed = (post("trials/", plan, dry_run=False).json()["id"] for _ in range(2))
    post(f"trials/{sealed}/seal/", {"data_seen": "none"}, dry_run=False)
    post(f"trials/{sealed}/members/", {"email": site.email, "role": "analyst"}, dry_run=False)
    post(f"trials/{sealed}/join/", {"accept": True}, dry_run=False)
    rows = [
        samples.result(key, look) | {"look": f"interim-{look + 1}"}
        for look in range(looks)
        for key in range(hypotheses)
    ]
    calculations = [samples.calculation(number) for number in range(len(rows))]
    amendment = {"reason": "New evidence", "data_seen": "none", "hypotheses": [{"key": "H1", "prior": 0.9}]}
    large_record = site.values["trial_id"]
    work = {
        "Create a trial": partial(post, "trials/", plan),
        "Upload its hypotheses": partial(
            post, f"trials/{draft}/hypotheses/upload/", {"file": _as_csv(plan["hypotheses"])}
        ),
        "Seal it": partial(post, f"trials/{draft}/seal/", {"data_seen": "none"}),
        "Amend one prior": partial(post, f"trials/{large_record}/amendments/", amendment),
        "Submit one result": partial(post, f"trials/{sealed}/results/", rows[0]),
        "Submit a batch": partial(post, f"trials/{sealed}/results/", rows),
        "Upload a table": partial(post, f"trials/{sealed}/results/upload/", {"file": _as_csv(rows)}),
        "Calculate a list": partial(post, "calculate/", calculations, dry_run=False),
    }
    return {name: _milliseconds(each) for name, each in work.items()}


def _tables() -> Iterator[tuple[str, list[list[Any]]]]:
    from audit.signer import sign_checkpoint
    from tests.sized_records import build

    small = build("small", hypotheses=5, amendments=2, others=2)
    large = build("large", hypotheses=1_000, amendments=200, others=50)
    sign_checkpoint()
    reads = sorted(_reads(small, large), key=lambda row: -row[2])
    yield f"The slowest {SLOWEST_SHOWN} of {len(reads)} routes that are read", reads[:SLOWEST_SHOWN]
    less, more = _writes(small, 5, 1), _writes(large, 1_000, 10)
    yield "Writes through the API, with 5 and 10,000 rows", [[name, less[name], more[name]] for name in less]


def run(folder: Path) -> None:
    with installation(folder, RATE_LIMITS="off", JSON_CACHE_MB=0) as site:
        print(run_module(site, "routes"), end="")


if __name__ == "__main__":
    startup.load_django()
    startup.open_database()
    for title, rows in _tables():
        print_table(f"{title}, in ms", ["Work", "5 hypotheses", "1,000 hypotheses, 200 amendments"], rows)
