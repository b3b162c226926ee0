import csv
import io
from dataclasses import replace

import orjson
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.http import HttpResponse

from registry.actions.notices import stop_trial
from registry.queries.exports import csv_export
from reports.exports.downloads import summary_csv
from tests import factories
from tests.factories import hypothesis, in_days, result


def rows_of(response):
    return list(csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig"), newline="")))


def test_the_registry_is_exported_with_every_public_hypothesis_and_nothing_else(anyone, owner, draft):
    factories.sealed(owner, embargo_until=in_days(5))
    trial = factories.sealed(owner, hypothesis("H1"), hypothesis("H2"), title="=1+1")
    factories.report(trial, owner, "H1")
    factories.report(trial, factories.member(trial, owner, "analyst"), "H2", look="interim-1")

    first, second = rows_of(anyone.get("export.csv"))
    assert (first["trial"], first["title"], first["p"]) == (trial, "'=1+1", "0.05")
    assert first["posterior_at_most"].startswith("0.5128")
    assert (second["hypothesis"], second["p"], second["kind"]) == ("H2", "", "")
    assert rows_of(anyone.get(f"trials/{trial}/export.csv")) == [first, second]
    assert rows_of(anyone.get("export.csv?q=zebra")) == []

    [line] = anyone.get("export.jsonl").getvalue().splitlines()
    assert [row["hypothesis"] for row in orjson.loads(line)["results"]] == ["H1"]
    assert b"Test owner" not in line
    assert b"Test owner" in anyone.get(f"trials/{trial}/export.jsonl").getvalue()


def test_the_bound_is_exported_beside_a_probability_that_exceeds_it(anyone, owner):
    trial = factories.sealed(owner, hypothesis("H1", effect_prior=[{"mean": -0.22, "sd": 0.05}]))
    factories.report(trial, owner, "H1", estimate=0.8, se=0.114)
    [row] = rows_of(anyone.get("export.csv"))
    assert row["kind"] == "exact" and float(row["posterior_at_most"]) == pytest.approx(0.5118, abs=1e-4)
    assert float(row["exact_as_predicted"]) > float(row["posterior_at_most"])


def test_an_export_reads_a_page_of_trials_with_each_query(anyone, owner, django_assert_max_num_queries, settings):
    settings.RATE_LIMITS_ON = False  # whether a rate is counted in the database depends on earlier requests
    for _ in range(10):
        factories.sealed(owner)
    with django_assert_max_num_queries(9):
        assert anyone.get("export.jsonl").getvalue().count(b"\n") == 10


@pytest.mark.parametrize("export", ["results.csv", "export.csv"])
def test_exported_arms_upload_again_and_read_the_same(api, owner, export):
    treated, control = {"events": 53, "n": 79}, {"events": 0, "n": 1200, "name": "Usual care"}
    means = {"treated": {"mean": -1.125, "sd": 2.5, "n": 40}, "control": {"mean": 0, "sd": 2.25, "n": 41}}
    cases = {
        "one": ({"scale": "proportion", "benchmark": 0.57}, {"arms": {"treated": treated}, "p": "0.0435", "sides": 1}),
        "two": ({}, {"arms": {"treated": treated, "control": control}}),
        "both": (
            {},
            {"arms": {"treated": treated, "control": {"events": 40, "n": 80}}, "estimate": 1.3, "se": 0.14},
        ),
        "means": ({"scale": "difference"}, {"arms": means}),
    }
    plan = [hypothesis(key, direction="higher", **fields) for key, (fields, _) in cases.items()]
    original, copy = (factories.sealed(owner, *plan) for _ in range(2))
    first = api.post(f"trials/{original}/results/", [result(key, **sent) for key, (_, sent) in cases.items()]).data
    table = SimpleUploadedFile(export, api.get(f"trials/{original}/{export}").getvalue())
    again = api.post(f"trials/{copy}/results/upload/", form={"file": table}).data
    assert [(row["arms"], row["assessment"]) for row in again] == [(row["arms"], row["assessment"]) for row in first]


def test_exported_results_upload_again_and_read_the_same(api, owner):
    sent = [
        result("-a", p="<0.2", observed="as_predicted", note="=see table 2"),
        result("b", p="0.030", estimate=0.8, ci=[0.66, 0.97], ci_level=0.9, sides=1, multiplicity_adjusted=True),
        result("c", statistic={"kind": "f", "value": 5.1, "df": [1, 40]}, observed="opposite"),
        result("d", p=0.05, observed="as_predicted", discrete=True),
        result("e", estimate=0.8, se=0.1),
    ]
    original, copy = (factories.sealed(owner, *(hypothesis(row["hypothesis"]) for row in sent)) for _ in range(2))
    first = api.post(f"trials/{original}/results/", sent).data
    table = api.get(f"trials/{original}/results.csv").content
    again = api.post(f"trials/{copy}/results/upload/", form={"file": SimpleUploadedFile("results.csv", table)}).data
    assert api.get(f"trials/{copy}/results.csv").content == table
    for before, after in zip(first, again, strict=True):
        for name in ("kind", "posterior_at_most", "bound_at_limit"):
            assert before["assessment"][name] == after["assessment"][name]


def test_no_text_that_a_user_typed_can_run_as_a_formula_and_json_keeps_it_as_typed(api, anyone, owner):
    texts = {"statement": "=1+1", "justification": "@SUM(A1)", "outcome": "+cmd|' /C calc'!A0"}
    trial = factories.sealed(owner, hypothesis("-A1", **texts), title="-2+3", sponsor="＝1+1")
    factories.report(trial, owner, "-A1", p="<0.2", estimate=0.8, note="=A1")
    for route in ("export.csv", f"trials/{trial}/export.csv", f"trials/{trial}/results.csv"):
        [row] = rows_of(anyone.get(route))
        assert row["p"] == "<0.2"
        assert [cell for cell in row.values() if cell.startswith(("=", "+", "-", "@", "＝"))] == []
    [shown] = orjson.loads(anyone.get("export.jsonl").getvalue())["hypotheses"]
    assert shown.items() >= texts.items()
    assert shown["result"]["p"] == "<0.2"


def test_a_hidden_record_is_in_no_export(api_for, anyone, reported):
    api_for(factories.person("staff", is_staff=True)).post(f"trials/{reported}/hide/", {"reason": "Spam"})
    assert (rows_of(anyone.get("export.csv")), anyone.get("export.jsonl").getvalue()) == ([], b"")
    for route in ("export.csv", "export.jsonl", "results.csv"):
        anyone.get(f"trials/{reported}/{route}", status=403)


def test_new_columns_come_last_and_hold_the_plan_the_arms_and_the_probability(anyone, owner):
    trial = factories.sealed(owner, hypothesis(planned_effect=0.4, benchmark=0.7, opposite_share=0.1))
    arms = {"treated": {"name": "=Vaccine", "events": 8, "n": 1000}, "control": {"events": 30, "n": 990}}
    exact = factories.report(trial, owner, arms=arms, information=0.5).assessment["exact"]
    stop_trial(trial_id=trial, fields={"reason": "On advice", "stopped_for": "benefit"}, by=owner)
    expected = {"planned_effect": "0.4", "benchmark": "0.7", "opposite_share": "0.1", "information": "0.5"}
    expected |= {"treated_name": "'=Vaccine", "treated_events": "8", "control_n": "990", "control_mean": ""}
    expected |= {"exact_relation": "exactly", "exact_sizes": "planned_effect", "method_version": "2"}
    [export], [summary] = (rows_of(anyone.get(f"trials/{trial}/{name}.csv")) for name in ("export", "summary"))
    for row, last_of_release_1 in ((export, "warnings"), (summary, "reading")):
        assert row.items() >= expected.items() and row["posterior_at_most"]
        assert float(row["exact_bayes_factor"]) == pytest.approx(exact["bayes_factor"])
        assert min(map(list(row).index, expected)) > list(row).index(last_of_release_1)
    assert export["stopped_for"] == "benefit"
    assert float(summary["number_needed_to_treat"]) == pytest.approx(1 / (30 / 990 - 8 / 1000))


def test_the_export_has_an_old_assessment_as_it_was_stored_and_the_summary_has_todays(reported):
    record = factories.record(reported)
    [hypothesis] = record.hypotheses
    [new] = hypothesis.results
    old = replace(new, recorded=new.recorded | {"method_version": "1", "exact": None}, reread=lambda: new.recorded)
    record = replace(record, hypotheses=[replace(hypothesis, results=[old])])
    [export], [summary] = rows_of(HttpResponse(b"".join(csv_export([record])))), rows_of(summary_csv(record).response())
    assert (export["method_version"], export["exact_sizes"], export["exact_relation"]) == ("1", "", "")
    assert (summary["method_version"], summary["exact_sizes"]) == ("2", "past_trials")
