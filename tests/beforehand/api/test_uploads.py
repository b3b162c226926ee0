import io
import json
import math

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from python_calamine import CalamineWorkbook

from tests import factories
from tests.factories import hypothesis
from tests.refusals import codes
from tests.tables import SAMPLE_HYPOTHESES, as_workbook

HEADER = "hypothesis,p,estimate,ci_low,ci_high\n"
TWO_ROWS = HEADER + "H1,<0.001,0.75,0.64,0.89\nH2,0.14,0.89,0.77,1.04\n"


@pytest.fixture
def trial(owner):
    return factories.sealed(owner, *SAMPLE_HYPOTHESES)


def upload(api, trial, content, mapping=None, *, to="results", query="", **options):
    file = SimpleUploadedFile("table.csv", content if isinstance(content, bytes) else content.encode())
    form = {"file": file} | ({"mapping": json.dumps(mapping)} if mapping else {})
    return api.post(f"trials/{trial}/{to}/upload/{query}", form=form, **options)


def pointers(response):
    return [fault["pointer"] for fault in response.data["errors"]]


def reported(trial):
    return [each.key for each in factories.record(trial).hypotheses if each.results]


def body(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


@pytest.mark.parametrize("p", ["p", " P ", "P-value", "p.value", "p_value"])
def test_a_table_is_assessed_as_the_same_results_in_json_are(api, trial, p):
    sent = [
        {"hypothesis": "H2", "p": "<0.001", "estimate": 0.75, "ci": [0.64, 0.89]},
        {"hypothesis": "H1", "p": "0.14", "estimate": 0.89, "ci": [0.77, 1.04]},
    ]
    posted = api.post(f"trials/{trial}/results/?dry_run=true", sent).data
    table = f" Hypothesis ,{p},ESTIMATE,CI_Low,ci_high\nH2,<0.001,0.75,0.64,0.89\nH1,0.14,0.89,0.77,1.04"
    stored = upload(api, trial, table, status=201).data
    assert [row["assessment"] for row in stored] == [row["assessment"] for row in posted]
    assert [(row["hypothesis"], row["source"]["row"]) for row in stored] == [("H2", 2), ("H1", 3)]


def test_every_fault_is_told_at_once_and_nothing_is_stored(api, owner, trial):
    factories.report(trial, owner, "H7")
    table = TWO_ROWS + "H4,1.5,0.7,0.6,0.8\nH6,0.1,x,,\nH9,0.1,0.7,,\nH7,0.1,0.7,,\n"
    refused = upload(api, trial, table, status=400)
    assert codes(refused.data) == [
        ("/2/p", "out_of_range"),
        ("/3/estimate", "malformed"),
        ("/mapping/rows/6/hypothesis", "answer_needed"),
        ("/5/hypothesis", "result_exists"),
    ]
    assert refused.data["errors"][0]["detail"].startswith("Row 4: ")
    assert reported(trial) == ["H7"]
    assert factories.record(trial).files == []


def test_a_dry_run_stores_nothing_and_a_retry_stores_once(api, trial):
    rehearsed = upload(api, trial, TWO_ROWS, query="?dry_run=true", status=200)
    assert (reported(trial), factories.record(trial).files) == ([], [])

    first, again = (upload(api, trial, TWO_ROWS, status=201, Idempotency_Key="k") for _ in range(2))
    assert first.content == again.content
    assert first.data[0]["assessment"] == rehearsed.data[0]["assessment"]
    other = upload(api, trial, TWO_ROWS + "\n", status=409, Idempotency_Key="k")
    assert codes(other.data) == [("", "idempotency_key_reused")]
    assert pointers(upload(api, trial, TWO_ROWS, status=409)) == ["/0/hypothesis", "/1/hypothesis"]
    assert len(factories.record(trial).events) == 2


def test_a_table_can_correct_a_result(api, owner, trial):
    first = factories.report(trial, owner)
    table = f"hypothesis,p,estimate,supersedes,reason,note\nH1,0.03,0.7,{first.id},A slip,Corrected after audit"
    assert upload(api, trial, table, status=201).data[0]["supersedes"] == first.id


def test_a_reason_makes_a_row_a_correction_and_only_once(api, owner, trial):
    first, header = factories.report(trial, owner), "hypothesis,p,estimate,reason\n"
    assert codes(upload(api, trial, header + "H1,0.03,0.7,", status=409).data) == [("/0/hypothesis", "result_exists")]
    assert codes(upload(api, trial, header + "H2,0.03,0.7,A slip", status=400).data) == [
        ("/0/reason", "unknown_reference")
    ]
    [second] = upload(api, trial, header + "H1,0.03,0.7,A slip", status=201).data
    assert codes(upload(api, trial, header + "H1,0.03,0.7,A slip", status=400).data) == [("/0/reason", "no_change")]
    [third] = upload(api, trial, header + "H1,0.04,0.7,A slip", status=201).data
    assert (second["supersedes"], third["supersedes"]) == (first.id, second["id"])


def test_an_analyst_is_asked_for_the_look_of_each_row_that_does_not_say(api_for, owner, trial):
    analyst = api_for(factories.member(trial, owner, "analyst"))
    table = "hypothesis,p,estimate,look\nH1,0.1,0.7,final\nH2,0.2,0.8,"
    assert pointers(upload(analyst, trial, table, status=400)) == ["/mapping/rows/3/look"]
    stored = upload(analyst, trial, table, {"look": "interim-1"}, status=201).data
    assert [result["look"] for result in stored] == ["final", "interim-1"]


@pytest.mark.parametrize(("file", "sheet"), [("interim analysis 1.xlsx", "Results"), ("results.xlsx", "Interim 1")])
def test_anyone_is_asked_for_the_look_of_a_file_that_is_called_interim(api, trial, file, sheet):
    book = SimpleUploadedFile(file, as_workbook(**{sheet: [["hypothesis", "p", "estimate"], ["H1", 0.1, 0.7]]}))
    assert pointers(api.post(f"trials/{trial}/results/upload/", form={"file": book}, status=400)) == [
        "/mapping/rows/2/look"
    ]


def test_a_single_arm_goes_from_a_table_of_hypotheses_to_its_counts(api, draft):
    planned = "key,statement,prior,justification,scale,direction,benchmark,planned_effect,opposite_share,protocol\n"
    [saved] = upload(
        api, draft, planned + "R,Responds,30%,Phase I,proportion,higher,20%,40%,10%,", to="hypotheses"
    ).data
    assert (saved["benchmark"], saved["planned_effect"], saved["opposite_share"]) == (0.2, 0.4, 0.1)
    api.post(f"trials/{draft}/seal/", {"data_seen": "none"})
    [stored] = upload(api, draft, "hypothesis,responders,n\nR,10,40", status=201).data
    assert (stored["arms"], stored["assessment"]["data"]["estimate"]) == ({"treated": {"events": 10, "n": 40}}, 0.25)


def test_what_is_not_used_is_named_and_what_the_user_changed_is_kept(api, trial):
    mapping = {"skip_empty": True, "rows": {"2": {"cells": {"p": "0.03"}}}}
    stored = upload(api, trial, "hypothesis,p,estimate,Site name\nH1,O.03,0.7,Leeds\nH2,,,", mapping, status=201)
    assert (stored["Ignored-Columns"], stored["Rows-Left-Out"]) == ("Site%20name", "3")
    assert stored.data[0]["source"] == {
        "kind": "table",
        "row": 2,
        "cells": {"hypothesis": "H1", "p": "0.03", "estimate": "0.7"},
        "answers": {"cells": {"p": "0.03"}},
    }


@pytest.mark.parametrize(
    ("mapping", "pointer"),
    [
        ({"side": 1}, "/mapping/side"),
        ({"columns": {"q": "p"}}, "/mapping/columns/q"),
        ({"columns": {"p": "pee"}}, "/mapping/columns/p"),
        ({"rows": {"9": {"skip": True}}}, "/mapping/rows/9"),
        ([1], "/mapping"),
    ],
)
def test_a_mapping_that_does_not_fit_is_refused(api, trial, mapping, pointer):
    assert pointers(upload(api, trial, TWO_ROWS, mapping, status=400)) == [pointer]


def test_only_a_member_uploads_and_only_to_a_sealed_trial(api, api_for, anyone, trial, draft):
    upload(anyone, trial, TWO_ROWS, status=401)
    upload(api_for(factories.person("outsider")), trial, TWO_ROWS, status=403)
    upload(api, draft, TWO_ROWS, status=409)
    upload(api, trial, "hypothesis,p,estimate,look\nH1,0.1,0.7,interim-1", status=403)
    assert pointers(api.post(f"trials/{trial}/results/upload/", form={"table": "x"}, status=400)) == ["", "/file"]


@pytest.mark.parametrize("export", ["results.csv", "export.csv"])
def test_an_export_comes_back_in_unchanged(api, owner, trial, export):
    sent = [
        {"hypothesis": "H1", "p": "<0.2", "observed": "opposite", "note": "=1+1, one-sided?"},
        {"hypothesis": "H2", "p": "0.020", "sides": 1, "estimate": 0.7, "ci": [0.5, 0.98], "ci_level": 0.9},
        {"hypothesis": "H3", "estimate": -1.25, "se": 0.5, "statistic": {"kind": "t", "value": -2.5, "df": [12]}},
        {"hypothesis": "H4", "statistic": {"kind": "f", "value": 4.125, "df": [2, 40]}, "observed": "as_predicted"},
        {"hypothesis": "H5", "estimate": 2, "ci": [1, 4], "ci_df": 9},
        {"hypothesis": "H6", "p": "1e-400", "estimate": 0.5, "multiplicity_adjusted": True, "discrete": True},
        {
            "hypothesis": "H7",
            "look": "final",
            "information": 0.6,
            "arms": {
                "treated": {"name": "Placebo first", "events": 4, "n": 2104},
                "control": {"events": 11, "n": 4321},
            },
        },
    ]
    first = api.post(f"trials/{trial}/results/", sent).data
    exported = body(api.get(f"trials/{trial}/{export}"))
    second = upload(api, factories.sealed(owner, *SAMPLE_HYPOTHESES), exported).data
    for name in ("p", "note", "arms", "assessment"):
        assert [row[name] for row in second] == [row[name] for row in first]


def test_someone_who_has_just_joined_can_upload_to_an_embargoed_trial_that_has_results(api_for, owner):
    trial = factories.sealed(owner, *SAMPLE_HYPOTHESES, embargo_until=factories.in_days(90))
    factories.report(trial, owner)
    analyst = api_for(factories.member(trial, owner, "analyst"))
    upload(analyst, trial, HEADER + "H2,0.14,0.89,0.77,1.04\n", {"look": "final"}, status=201)


def test_an_export_s_hypotheses_start_another_draft(api, owner, draft):
    planned = hypothesis("Bleeds", concerns="harm", effect_prior=[{"weight": 1, "mean": -0.2, "sd": 0.1}])
    exported = body(api.get(f"trials/{factories.sealed(owner, planned)}/export.csv"))
    [saved] = upload(api, draft, exported, to="hypotheses").data
    assert saved.items() >= planned.items()


def filled_in(response, extension, fill):
    if extension == "csv":
        rows = [line.split(",") for line in body(response).decode("utf-8-sig").splitlines()]
    else:
        book = CalamineWorkbook.from_filelike(io.BytesIO(body(response)))
        rows = book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    header, *given = rows
    row = dict(zip(header, given[0] if given else [""] * len(header), strict=True)) | fill
    rows = [header, list(row.values())]
    return "\n".join(",".join(map(str, each)) for each in rows) if extension == "csv" else as_workbook(Table=rows)


@pytest.mark.parametrize("extension", ["csv", "xlsx"])
def test_the_templates_come_back_in_without_a_question(api, owner, draft, extension):
    template = api.get(f"imports/hypotheses-template/?type={extension}")
    [saved] = upload(api, draft, filled_in(template, extension, hypothesis("H2")), to="hypotheses").data
    assert saved.items() >= hypothesis("H2").items()

    api.post(f"trials/{draft}/seal/", {"data_seen": "none"})
    factories.report(draft, owner, "H1")
    template = api.get(f"trials/{draft}/results/template/?type={extension}")
    [stored] = upload(api, draft, filled_in(template, extension, {"p": "0.05", "estimate": 0.8})).data
    assert (stored["hypothesis"], round(stored["assessment"]["posterior_at_most"], 3)) == ("H2", 0.513)


def test_a_table_of_hypotheses_adds_and_changes_all_or_nothing(api, draft):
    def send(table, **options):
        return upload(api, draft, table, to="hypotheses", **options)

    faulty = send("key,statement,prior\nH2,Sound,0.2\nH3,Certain,1\nTotal,,0.9", status=400)
    assert pointers(faulty) == ["/1/prior", "/2/statement"]
    totals = send("statement,prior\nLess pain,0.2\nTotal pain falls,0.3\nTotal,0.5", status=400)
    assert pointers(totals) == ["/mapping/rows/4/skip"]
    assert [each["key"] for each in send("statement,prior\nLess pain,20%").data] == ["H2"]
    [changed] = send("key,statement,prior\nH1,,0.4").data
    assert (changed["statement"], changed["prior"]) == ("Fewer deaths by day 28", 0.4)


def row(key, **answers):
    return {"hypothesis": key, "comparison": "as_printed", **answers}


# For each sample: the answers by row, and each stored result's estimate, limits and the two-sided p that is used.
# A rounded p is used at face value; one printed as a limit is recovered from the rest of its row.
COX = (0.6982, 0.5802, 0.8403)
SAMPLES = {
    "01_r_broom_cox.csv": ({2: row("H1")}, [(*COX, 0.000144)]),
    "02_r_emmeans_pairs.csv": (
        {3: row("H3", comparison="reversed", adjustment="use_statistic")},
        [(-2.312, -3.528, -1.096, 0.00021)],
    ),
    "03_r_gtsummary.csv": (
        {4: row("H1"), 8: row("H2"), 11: row("H4")},
        [(0.7, 0.58, 0.84, 0.00016), (1.12, 0.93, 1.35, 0.2), (1, 0.83, 1.2, 1)],
    ),
    "04_sas_phreg_ods.csv": ({2: row("H1"), 3: row("H2")}, [(*COX, 0.0001), (1.04, 1.03, 1.051, 1.26e-14)]),
    "06_spss_ttest.xlsx": (
        {5: row("H3"), 9: row("H5")},
        [(-0.9, -1.727, -0.074, 0.033), (-3.14, -4.494, -1.787, 5.86e-06)],
    ),
    "07_statsmodels_logit.csv": ({3: row("H1", scale="log_ratio")}, [(1.249, 0.985, 1.583, 0.067)]),
    "08_excel_de.csv": (
        {6: {"skip": True}, 10: {"skip": True}, 11: {"skip": True}, 12: {"adjustment": "none"}},
        [
            (0.7, 0.58, 0.84, 0.000144),
            (-0.9, -1.73, -0.07, 0.032),
            (0.62, 0.5, 0.77, 1.4e-05),
            (-1250, -2400, -100, 0.033),
            (1.28, 1.01, 1.62, 0.041),
        ],
    ),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_table_asks_first_and_then_gives_its_stated_reading(api, trial, outside_data, name):
    content, (rows, expected) = (outside_data / "tables" / name).read_bytes(), SAMPLES[name]
    keys = {number: {"hypothesis": given["hypothesis"]} for number, given in rows.items() if "hypothesis" in given}
    asked = pointers(upload(api, trial, content, {"rows": keys}, status=400))
    if keys:
        assert set(asked) == {f"/mapping/rows/{n}/{each}" for n in rows for each in rows[n] if each != "hypothesis"}
    else:
        repeats = ["/mapping/rows/6/skip", "/mapping/rows/12/skip"]
        assert set(asked) == {*repeats, "/mapping/rows/12/adjustment", "/5/p", "/6/p"}

    stored = upload(api, trial, content, {"rows": rows}, status=201).data
    for result, (*effect, p) in zip(stored, expected, strict=True):
        data = result["assessment"]["data"]
        assert [data["estimate"], *data["ci"]] == pytest.approx(effect, abs=0.001)
        assert math.exp(data["log_p"]) == pytest.approx(p, rel=0.03)
