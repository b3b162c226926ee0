"""`beforehand calc`, for one result, a table and a request."""

import csv
import fcntl
import io
import json
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import tracemalloc

import pytest

from beforehand import cli
from beforehand.commands import calc_table

COMMAND = [sys.executable, "-m", "beforehand", "calc"]
TABLE = """\
label,prior,scale,direction,p,estimate,ci_low,ci_high
SPRINT,0.5,ratio,lower,<0.001,0.75,0.64,0.89
TOPCAT,0.5,ratio,lower,0.14,0.89,0.77,1.04
=Renal,0.5,ratio,lower,<0.01,1.49,1.18,1.87
"""


@pytest.fixture
def calc(monkeypatch, capsys):
    """The exit status, standard output and standard error."""

    def calc(arguments, *more):
        monkeypatch.setattr(sys, "argv", ["beforehand", "calc", *arguments.split(), *map(str, more)])
        return cli.main(), *capsys.readouterr()

    return calc


@pytest.fixture
def saved(tmp_path):
    def saved(text, encoding="utf-8"):
        (path := tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return path

    return saved


def rows(output):
    return list(csv.DictReader(io.StringIO(output.removeprefix("\ufeff"))))


@pytest.mark.parametrize(("header", "name"), [("label", "Total"), ("hypothesis", "TOTAL:"), ("Drug", "Average")])
def test_a_line_of_totals_is_not_assessed_unless_it_is_said_to_be_data(calc, saved, header, name):
    path = saved(f"{header},prior,p\nTotal deaths,0.2,0.01\nOverall,0.3,0.02\n{name},0.5,0.03\n")

    status, output, _ = calc("", path)
    assert status == 1 and [bool(row["posterior_at_most"]) for row in rows(output)] == [True, True, False]
    assert "may sum up the other rows" in rows(output)[2]["problem"]
    for skip, priors in (("true", ["0.2", "0.3"]), ("false", ["0.2", "0.3", "0.5"])):
        status, output, _ = calc("--mapping", f'{{"rows": {{"4": {{"skip": {skip}}}}}}}', path)
        assert status == 0 and [row["prior"] for row in rows(output)] == priors


def test_one_result_is_read_in_words_with_its_warnings(calc):
    status, output, _ = calc("--prior 0.3 --p 0.025 --scale ratio --direction lower --estimate 0.8 --ci 0.64 1")
    assert status == 0
    assert "(Ruberg’s bound): at most 63.1%\nThe whole result: the probability of benefit: " in output
    assert "Warning: This p-value is about half" in output


@pytest.mark.parametrize(
    ("options", "field", "expected"),
    [
        ("--prior 0.3 --p 0.05", "posterior_at_most", 0.512809),
        ("--prior 0.3 --p 0.025 --sides 1 --direction lower --observed as_predicted", "posterior_at_most", 0.512809),
        ("--prior 0.3 --scale difference --estimate -1.959964e-3 --se 1e-3", "posterior_at_most", 0.512809),
        ("--prior 0.3 --p 0.001 --multiplicity-adjusted", "bound_at_limit", 0.958026),
        ("--prior 0.3 --statistic t -2.228 10", "bayes_factor_ceiling", 9.17801),
    ],
)
def test_each_way_of_giving_a_result_reaches_the_maths(calc, options, field, expected):
    assert json.loads(calc(f"{options} --json")[1])[field] == pytest.approx(expected, rel=1e-4)


RECOVERY = "--treated-events 482 --treated-n 2,104 --control-events 1,110 --control-n 4321"
LOWER_RATIO = "--prior 0.3 --scale ratio --direction lower"


@pytest.mark.parametrize(
    ("options", "estimate"),
    [
        (f"{LOWER_RATIO} {RECOVERY}", (482 / 2104) / (1110 / 4321)),
        (f"{LOWER_RATIO} {RECOVERY} --measure OR", (482 / 1622) / (1110 / 3211)),
        ("--prior 0.3 --scale proportion --benchmark 0.2 --treated-events 10 --treated-n 40", 0.25),
        (
            "--prior 0.3 --scale difference --treated-mean -5 --treated-sd 9 --treated-n 40 "
            "--control-mean -1 --control-sd 8 --control-n 41",
            -4,
        ),
    ],
)
def test_the_arms_give_the_estimate(calc, options, estimate):
    assert json.loads(calc(f"{options} --json")[1])["data"]["estimate"] == pytest.approx(estimate)


def test_counts_are_printed_with_their_ratio_difference_and_number_needed_to_treat(calc):
    output = calc(f"{LOWER_RATIO} {RECOVERY} --treated-name Dexamethasone")[1]
    assert all(words in output for words in ("Dexamethasone", "ratio 0.89", "−2.8", "treat: 36", "benefit: 80.2%"))


def test_the_planned_effect_the_opposite_share_and_the_information_reach_the_maths(calc):
    def exact(options=""):
        return json.loads(calc(f"{LOWER_RATIO} --estimate 0.96 --ci 0.81 1.14 --json {options}")[1])["exact"]

    assert exact("--planned-effect 0.75")["sizes"] == "planned_effect"
    assert exact("--opposite-share 0.5")["opposite"] > exact()["opposite"]
    assert exact()["final_success"] is None and exact("--information 0.5")["final_success"] < 0.5


def test_an_effect_prior_and_costs_give_an_exact_verdict(calc):
    result = "--scale ratio --direction lower --estimate 0.75 --ci 0.55 1.02 --json"
    prior = "--effect-prior 0 0.392 0.5 --effect-prior 0 0.392 0.5"
    answer = json.loads(calc(f"{result} {prior} --false-positive-cost 9 --false-negative-cost 1")[1])
    assert (round(answer["exact"]["as_predicted"], 3), answer["decision"]["verdict"]) == (0.955, "act")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--prior 30 --p abc", ["--prior: ", "For 30%, give 0.3.", "--p: "]),
        ("--prior nan --p 0.05", ["--prior: ", "finite"]),
        ("--prior 0.3 --p 0.05 --direction lower", ["--observed: "]),
        ("--prior 0.3 --p 0.05 --false-positive-cost 4", ["--false-negative-cost: "]),
        ("--prior 0.3 --statistic t", ["--statistic: "]),
        ("--effect-prior 0 --p 0.05", ["--effect-prior: "]),
        (f"{LOWER_RATIO} {RECOVERY} --control-events 5000", ["--control-events: "]),
        (f"{LOWER_RATIO} --treated-events 5", ["--treated-n: "]),
        ("--prior 0.3 --scale proportion --benchmark 20 --treated-events 10 --treated-n 40", ["--benchmark: "]),
        ("absent.csv --control-sd 2", ["--control-sd: With a table"]),
        ("absent.csv", ["cannot be read"]),
        ("absent.csv --p 0.05", ["--p: With a table"]),
        ("--request plan --prior 0.3", ["Leave out the other options"]),
    ],
)
def test_a_refusal_names_the_option_and_prints_no_answer(calc, options, said):
    status, output, errors = calc(options)
    assert (status, output) == (1, "")
    assert all(words in errors for words in said)


def test_a_table_gets_a_row_for_each_result_and_no_cell_can_run(calc, saved):
    status, output, _ = calc("", saved(TABLE))
    assert (status, rows(output)[0]["p_relation"]) == (0, "equals")
    assert [(row["label"], row["kind"], round(float(row["posterior_at_most"]), 4)) for row in rows(output)] == [
        ("SPRINT", "bound", 0.9876),
        ("TOPCAT", "bound", 0.572),
        ("'=Renal", "opposite", 0.5),
    ]


def test_a_table_saved_by_a_german_spreadsheet_reads_the_same(calc, saved):
    clean = [row["posterior_at_most"] for row in rows(calc("", saved(TABLE))[1])]
    german = "Übersicht\r\n\r\n" + TABLE.replace(",", ";").replace(".", ",").replace("\n", "\r\n")
    assert [row["posterior_at_most"] for row in rows(calc("", saved(german, "cp1252"))[1])] == clean


def test_options_fill_only_the_cells_that_a_row_lacks(calc, saved):
    output = calc("--prior 0.3 --json", saved("p,prior\n0.05,\n0.03,0.7\n"))[1]
    assert [round(json.loads(line)["posterior_at_most"], 3) for line in output.splitlines()] == [0.513, 0.891]


def test_a_bad_row_keeps_its_place_and_fails_the_command(calc, saved):
    status, output, errors = calc("", saved("prior,p\n0.3,0.05\n0.3,1.2\n0.7,0.03\n"))
    assert status == 1
    assert [(row["row"], row["kind"], bool(row["problem"])) for row in rows(output)] == [
        ("2", "bound", False),
        ("3", "", True),
        ("4", "bound", False),
    ]
    assert "Row 3: A p-value cannot be above 1" in errors and "2 of 3 rows" in errors


def test_a_programs_own_table_is_read_once_its_doubt_is_answered(calc, saved):
    path = saved("Characteristic,HR,95% CI,p-value\nActive,0.75,0.64 to 0.89,<0.001\n")
    options = "--prior 0.5 --direction lower --json"
    assert "“comparison”" in calc(options, path)[2]
    answers = [
        json.loads(calc(options, path, "--mapping", json.dumps({"comparison": way}))[1])
        for way in ("as_printed", "reversed")
    ]
    assert [answer["kind"] for answer in answers] == ["bound", "opposite"]


def test_counts_get_the_probabilities_beside_the_bound(calc, saved):
    table = "prior,scale,direction,planned_effect,treated_events,treated_n,control_events,control_n,p,observed\n"
    output = calc("", saved(table + "0.3,ratio,lower,0.8,482,2104,1110,4321,,\n0.3,,lower,,,,,,<0.01,as_predicted\n"))[
        1
    ]
    counts, limit = rows(output)
    assert float(counts["estimate_used"]) == pytest.approx((482 / 2104) / (1110 / 4321))
    assert sum(float(counts[f"exact_{state}"]) for state in ("as_predicted", "no_effect", "opposite")) == pytest.approx(
        1
    )
    assert 0.3 < float(counts["posterior_at_most"]) < 1
    assert [(row["exact_relation"], row["exact_sizes"]) for row in (counts, limit)] == [
        ("equals", "planned_effect"),
        ("at_least", "past_trials"),
    ]


def test_a_request_is_answered_as_the_api_answers_it(calc, saved):
    assert json.loads(calc("--request plan", saved('{"prior": 0.3}'))[1])["p_needed"] == pytest.approx(0.0012398514)
    belief = '{"prior": 0.3, "scale": "ratio", "direction": "lower", "planned_effect": 0.8}'
    implies = json.loads(calc("--request prior", saved(belief))[1])["implies"]
    assert implies["chance_of_success"] == pytest.approx(0.22, abs=0.005)
    assert calc("--request panel", saved('{"panel": [{"prior": 2}]}'))[2].startswith("/panel/0/prior: ")
    assert "not JSON" in calc("--request carry-forward", saved("{"))[2]


def long_table(count):
    return "prior,p\n" + "".join(f"0.3,0.{row % 90 + 10}\n" for row in range(count))


def test_a_long_table_gives_the_same_rows_in_the_same_places(calc, saved, monkeypatch):
    unread, unassessed = "Unread,0.5,ratio,lower,x,,,\n", "Unassessed,0.5,ratio,lower,0.001,1,,\n"
    heading, body = TABLE.split("\n", 1)
    table = saved(f"{heading}\n" + (body * 20 + unread + unassessed) * 3)
    alone = rows(calc("", table)[1])
    monkeypatch.setattr(calc_table, "SMALL_FILE", 0)
    monkeypatch.setattr(calc_table, "ROWS_AT_ONCE", 100)
    together = rows(calc("", table)[1])
    assert sum(bool(row["problem"]) for row in together) == 6
    for name in ("row", "label", "summary", "problem"):
        assert [row[name] for row in together] == [row[name] for row in alone]


def test_memory_does_not_grow_with_the_table(calc, saved, monkeypatch):
    monkeypatch.setattr(calc_table, "SMALL_FILE", 0)

    def peak(count):
        path = saved(long_table(count))
        tracemalloc.start()
        assert calc("", path)[0] == 0
        try:
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    with open(os.devnull, "w") as nowhere:
        monkeypatch.setattr(sys, "stdout", nowhere)
        peak(100)
        # An assessment takes some 4,000 bytes.
        assert peak(3_000) - peak(1_500) < 1_500 * 100


def test_progress_shows_on_a_terminal_while_the_answer_goes_to_a_pipe(saved):
    terminal, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    with subprocess.Popen([*COMMAND, saved(long_table(20_000))], stdout=subprocess.PIPE, stderr=theirs) as process:
        os.close(theirs)
        process.stdout.read(1)
        # A reader this slow makes the table a long job on any machine.
        while not select.select([terminal], [], [], 0.05)[0]:
            assert process.stdout.read(10_000)
        assert b"%|" in os.read(terminal, 1000)
        process.stdout.close()  # as `head` would
    os.close(terminal)
    assert process.returncode == 0


def test_one_result_needs_neither_django_nor_scipy():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], "--prior", "0.3", "--p", "0.05"],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "pydantic" in loaded and not loaded & {"django", "numpy", "scipy"}
