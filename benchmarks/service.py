"""The API beside the baseline: two processes each, on the same kind of database, taking turns."""

import os
import random
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

import orjson

from benchmarks import samples
from benchmarks.measuring import (
    in_turns,
    print_table,
    requests_a_second,
    run_module,
    seconds,
    seed,
    wait_until_idle,
)
from tests.servers import CHECKOUT, Installation, Server, free_port, installation

TRIALS, SECONDS, ROUNDS, BATCHES = 2_000, 2, 5, 15
POSTS_A_ROUND = 4_000  # more than a round can send, since a hypothesis takes one result


@contextmanager
def _baseline(folder: Path) -> Iterator[tuple[Server, str]]:
    with installation(folder) as site:
        token = run_module(site, "baseline.seed", TRIALS).strip()
        port = free_port()
        gunicorn = [sys.executable, "-m", "gunicorn", "--chdir", str(CHECKOUT), "-w", "2", "-b", f"127.0.0.1:{port}"]
        command = [*gunicorn, "benchmarks.baseline.wsgi:application"]
        site.processes.append(Server(command, port=port, environment=site.environment, log=folder / "gunicorn.log"))
        yield site.processes[0].wait_until_ready(), f"Token {token}"


def _serve(site: Installation, *arguments: str, **settings: str) -> Server:
    environment = site.environment
    site.environment = environment | {f"BEFOREHAND_{name}": value for name, value in settings.items()}
    server = site.serve("--processes", "2", *arguments)
    site.environment = environment
    return server


@contextmanager
def _paused(server: Server) -> Iterator[None]:
    """Receipts are gathered for a minute, and the work on them must not fall in the baseline's turn."""
    os.killpg(server.popen.pid, signal.SIGSTOP)
    try:
        yield
    finally:
        os.killpg(server.popen.pid, signal.SIGCONT)


def _load(server: Server, authorization: str, requests: Sequence[tuple[str, object]]) -> float:
    return requests_a_second(server.url, requests, authorization, SECONDS)


def _batch(server: Server, authorization: str, path: str, rows: list[object]) -> float:
    headers, body = {"Authorization": authorization, "Content-Type": "application/json"}, orjson.dumps(rows)
    with server.client() as client:
        return len(rows) / seconds(lambda: client.post(path, content=body, headers=headers).raise_for_status())


def _target(work: str, **targets: float) -> float | None:
    """A read is named "what, how, who"."""
    return targets.get(work.split(", ")[1])


def _rows(folder: Path) -> Iterator[list[object]]:
    with installation(folder / "ours", RATE_LIMITS="off") as site, _baseline(folder / "plain") as (plain, their_token):
        token = f"Bearer {site.token()}"
        large = seed(site, 2 * BATCHES, 1_000)
        planned, reported = seed(site, TRIALS // 2, 5), seed(site, TRIALS // 2, 5, 5)
        # Seeded last, so that the list's first page holds what the baseline's does: 50 trials of 5 hypotheses.
        awaiting = seed(site, POSTS_A_ROUND * ROUNDS // 5, 5)
        cached, uncached = _serve(site), _serve(site, "--no-worker", JSON_CACHE_MB="0")
        # What the first reader of a trial waits for, after each event.
        unstored = _serve(site, "--no-worker", JSON_CACHE_MB="0", STORE_JSON="off")
        servers = {"cached": cached, "uncached": uncached, "neither cached nor stored": unstored}
        wait_until_idle(cached.popen.pid)

        def row(work: str, target: float | None, theirs: float, ours: float) -> list[object]:
            return [work, theirs, ours, ours / theirs, f"{target}×" if target else ""]

        numbers = random.Random(1).sample(range(1, TRIALS + 1), TRIALS)
        reads = {
            f"Read one trial{what}, {how}, {who}": partial(
                _load, server, credential, [(f"/api/v1/trials/{trial}/", None) for trial in trials]
            )
            for what, trials in (("", planned), (" with 5 results", reported))
            for how, server in servers.items()
            for who, credential in (("token", token), ("no token", ""))
        }
        their_read = partial(_load, plain, their_token, [(f"/trials/{number}/", None) for number in numbers])
        theirs, *ours = in_turns(their_read, *reads.values(), rounds=ROUNDS)
        yield from (
            row(work, _target(work, cached=5, uncached=2.5), theirs, rate)
            for work, rate in zip(reads, ours, strict=True)
        )

        first_page = [("/api/v1/trials/?page_size=50", None)]
        lists = {
            f"List 50 trials, {how}, {who}": partial(_load, server, credential, first_page)
            for how, server in servers.items()
            for who, credential in (("token", token), ("no token", ""))
        }
        their_list = partial(_load, plain, their_token, [("/trials/", None)])
        theirs, *ours = in_turns(their_list, *lists.values(), rounds=ROUNDS)
        yield from (
            row(work, _target(work, cached=8, uncached=3), theirs, rate) for work, rate in zip(lists, ours, strict=True)
        )

        turn = count()

        def their_batch() -> float:
            number = next(turn)
            rows = [samples.baseline_result(key, number, TRIALS * 5) for key in range(1_000)]
            with _paused(cached):
                return _batch(plain, their_token, "/results/", rows)

        def our_batch(result: Callable[[int, int], object]) -> float:
            number = next(turn)
            rows = [result(key, number) for key in range(1_000)]
            rate = _batch(cached, token, f"/api/v1/trials/{large.pop()}/results/", rows)
            wait_until_idle(cached.popen.pid)
            return rate

        our_batches = partial(our_batch, samples.result), partial(our_batch, samples.varied_result)
        theirs, alike, varied = in_turns(their_batch, *our_batches, rounds=BATCHES)
        yield row("Batch of 1,000 results (rows/s)", 3, theirs, alike)
        yield row("The same, with t intervals and counts (rows/s)", None, theirs, varied)

        def our_posts() -> float:
            trials = [awaiting.pop() for _ in range(POSTS_A_ROUND // 5)]
            posts = [
                (f"/api/v1/trials/{trial}/results/", samples.result(key, number))
                for key in range(5)
                for number, trial in enumerate(trials)
            ]
            rate = _load(cached, token, posts)
            wait_until_idle(cached.popen.pid)
            return rate

        def their_posts() -> float:
            posts = [("/results/", samples.baseline_result(key, 0, TRIALS * 5)) for key in range(POSTS_A_ROUND)]
            with _paused(cached):
                return _load(plain, their_token, posts)

        yield row("One result", 1.2, *in_turns(their_posts, our_posts, rounds=ROUNDS))
        yield ["Largest process after the load (MB)", "", cached.peak_megabytes(), "", "250 MB"]


def run(folder: Path) -> None:
    print_table("The API, in requests a second", ["Work", "Baseline", "Ours", "Ratio", "Target"], _rows(folder))
