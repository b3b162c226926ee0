"""Nothing is built on rows that were edited in the database, and no answer serves them as sound."""

import csv
import io
from unittest import mock

import orjson
import pytest
from django.test import Client

from accounts.tokens import issue_token
from audit import log, signer, triggers
from audit.models import Part
from beforehand.commands import audit
from registry.actions import notices
from registry.actions.erasure import close_account
from registry.actions.files import add_file
from registry.actions.sealing import seal_trial
from registry.errors import Conflict, RecordDiffers
from registry.models import File, Trial
from registry.permissions import ANYONE, access_to
from registry.sealing import documents
from tests import factories
from tests.audit.records import members_of, statuses, tamper, verify
from tests.factories import hypothesis, in_days

pytestmark = pytest.mark.django_db

RAISE_PRIOR = "UPDATE registry_hypothesis SET prior = 0.9 WHERE prior = 0.3"
PUT_BACK = "UPDATE registry_hypothesis SET prior = 0.3 WHERE prior = 0.9"
ESTIMATE = {"estimate": 0.75, "ci": [0.64, 0.89]}


@pytest.fixture
def api(owner):
    return Client(headers={"Authorization": f"Bearer {issue_token(owner.user, name='Test')}"})


def codes(response):
    return response.status_code, [fault["code"] for fault in response.json()["errors"]]


def only(trial_id, statement):
    column = "id" if "registry_trial" in statement else "trial_id"
    key = Trial.objects.get(public_id=trial_id).pk
    return f"{statement} {'AND' if 'WHERE' in statement else 'WHERE'} {column} = {key}"


def test_no_result_is_assessed_from_an_edited_prior(sealed, api):
    def submit(query=""):
        return api.post(f"/api/v1/trials/{sealed}/results/{query}", factories.result(), "application/json")

    tamper(RAISE_PRIOR)
    assert codes(submit()) == codes(submit("?dry_run=true")) == (409, ["record_differs"])
    assert log.size() == 1

    tamper(PUT_BACK)
    assert submit().json()["assessment"]["prior"] == 0.3
    assert audit.run(None) == 0


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE registry_hypothesis SET direction = 'higher'",
        "UPDATE registry_hypothesis SET effect_prior = '{'",
        "UPDATE registry_hypothesis SET version_number = 3 WHERE version_number = 2",
        "DELETE FROM registry_hypothesis WHERE version_number = 2",
        "UPDATE registry_trial SET version = 1",
        "UPDATE registry_trial SET status = 'stopped'",
        "UPDATE registry_trial SET event_count = 3",
        "UPDATE registry_trial SET last_leaf_hash = (SELECT leaf_hash FROM registry_event WHERE number = 0)",
    ],
)
def test_no_result_rests_on_anything_else_that_was_edited(sealed, owner, statement):
    factories.amend(sealed, owner, {"key": "H1", "prior": 0.1})
    tamper(statement)
    with pytest.raises(RecordDiffers):
        factories.report(sealed, owner)


def test_editing_the_logged_plan_too_does_not_help(sealed, owner):
    tamper(RAISE_PRIOR)
    with triggers.lifted():
        Part.objects.filter(name="plan").update(content=Part.objects.get(name="plan").content.replace(b"0.3", b"0.9"))
    with pytest.raises(RecordDiffers):
        factories.report(sealed, owner)


def test_an_edited_declaration_does_not_choose_the_prior(sealed, owner):
    factories.amend(sealed, owner, {"key": "H1", "prior": 0.9}, data_seen="unblinded")
    tamper("UPDATE registry_version SET data_seen = 'none'")
    assert factories.report(sealed, owner).assessment["prior"] == 0.3


def test_deleting_a_results_row_makes_no_room_for_another(reported, owner):
    tamper("DELETE FROM registry_result")
    with pytest.raises(Conflict) as refusal:
        factories.report(reported, owner, p=0.001, observed="as_predicted")
    assert [fault.code for fault in refusal.value.faults] == ["result_exists"]


def test_both_commands_find_a_result_that_was_assessed_from_a_row_that_has_been_put_back(sealed, owner, capsys):
    tamper(RAISE_PRIOR)
    with mock.patch.object(documents, "hypothesis_in", lambda plan, row: plan["hypotheses"][0]):  # as in 0.1.0
        assert factories.report(sealed, owner).assessment["prior"] == 0.9
    tamper(PUT_BACK)

    assert audit.run(None) == 1
    assert f"{sealed}-1-0" in capsys.readouterr().out
    assert statuses(verify(members_of(sealed)))["recomputed"] == "failed"


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("amendments", {"reason": "A typo", "data_seen": "none", "hypotheses": [{"key": "H1", "statement": "Fewer"}]}),
        ("stop", {"reason": "Futility"}),
        ("withdraw", {"reason": "A mistake"}),
        ("decision", {"decision": "Go on"}),
        ("embargo", {"reason": "Published", "embargo_until": None}),
        ("draft/seal", {"reason": "A typo", "data_seen": "none"}),
    ],
)
def test_nothing_else_is_sealed_on_top_of_an_edit(sealed, api, route, body):
    tamper(RAISE_PRIOR)
    assert codes(api.post(f"/api/v1/trials/{sealed}/{route}/", body, "application/json")) == (409, ["record_differs"])
    assert log.size() == 1


@pytest.mark.parametrize(
    "statement", [RAISE_PRIOR, "UPDATE registry_result SET estimate = 0.7", "UPDATE registry_trial SET hidden = TRUE"]
)
def test_an_edited_record_is_neither_linked_to_nor_pooled_nor_dropped_from_a_pool(sealed, owner, statement):
    factories.report(sealed, owner, **ESTIMATE)
    linking = hypothesis(links=[{"trial": sealed, "hypothesis": "H1", "use": "pool"}])
    earlier, draft = factories.sealed(owner, linking), factories.draft(owner, linking)
    tamper(only(sealed, statement))

    with pytest.raises(RecordDiffers, match=sealed):
        seal_trial(trial_id=draft, fields={"data_seen": "none"}, by=owner)
    with pytest.raises(RecordDiffers, match=sealed):
        factories.report(earlier, owner, **ESTIMATE)
    assert Client().get(f"/trials/{earlier}/").status_code == 200


def test_a_pool_that_an_earlier_method_made_is_not_read_afresh_from_an_edited_record(sealed, owner, monkeypatch):
    factories.report(sealed, owner, **ESTIMATE)
    later = factories.sealed(owner, hypothesis(prior=0.5, links=[{"trial": sealed, "hypothesis": "H1", "use": "pool"}]))
    factories.report(later, owner, **ESTIMATE)
    monkeypatch.setattr("registry.records.result_reader.METHOD_VERSION", 99)

    def pooled():
        return factories.record(later).by_key["H1"].result.combined["assessment"]

    assert pooled()["exact"]
    tamper(RAISE_PRIOR)
    assert (pooled()["exact"], [warning["code"] for warning in pooled()["warnings"]]) == (None, ["unreadable"])
    assert Client().get(f"/trials/{later}/").status_code == Client().get(f"/api/v1/trials/{later}/").status_code == 200


def test_an_edited_record_can_still_be_hidden_and_lose_a_name_and_keeps_no_trace_of_the_edit(sealed, owner):
    title = factories.record(sealed).details.title
    tamper("UPDATE registry_version SET title = 'Another'", "UPDATE registry_trial SET last_leaf_hash = 'beef'")

    notices.set_hidden(trial_id=sealed, hidden=True, fields={"reason": "Spam"}, by=factories.person("x", is_staff=True))
    close_account(by=owner)

    tamper("UPDATE registry_version SET title = %s", parameters=[title])
    assert (access_to(sealed, ANYONE).stub, log.size(), audit.run(None)) == (True, 3, 0)


API_READS = [
    *("", "results/", "versions/", "versions/1/", "audit/", "draft/", "paragraphs/", "citation/", "report.pdf"),
    *("export.jsonl", "export.csv", "results.csv", "summary.csv", "audit.csv", "charts/H1/priors.svg"),
]


@pytest.mark.parametrize("statement", [RAISE_PRIOR, "UPDATE registry_result SET assessment = '{'"])
def test_no_route_of_a_record_serves_an_edit(reported, api, client, statement):
    tamper(statement)
    for route in API_READS:
        assert codes(api.get(f"/api/v1/trials/{reported}/{route}")) == (409, ["record_differs"]), route
    for route in ("summary.csv", "audit.csv"):
        assert client.get(f"/trials/{reported}/{route}").status_code == 409, route


def test_lists_and_exports_mark_an_edited_record_and_serve_the_rest(sealed, owner, api):
    sound = factories.sealed(owner)
    tamper(only(sealed, RAISE_PRIOR))
    damaged = {"id": sealed, "status": "damaged", "stub": True}

    lines = list(map(orjson.loads, api.get("/api/v1/export.jsonl").getvalue().splitlines()))
    for first, second in (
        lines,
        *(api.get(f"/api/v1/{route}/").json()["results"] for route in ("trials", "me/trials")),
    ):
        assert (first["id"], first["status"], second) == (sound, "sealed", damaged)
    rows = csv.DictReader(io.StringIO(api.get("/api/v1/export.csv").getvalue().decode("utf-8-sig")))
    assert [(row["trial"], row["status"], row["prior_used"]) for row in rows] == [
        (sound, "sealed", "0.3"),
        (sealed, "damaged", ""),
    ]


def test_the_cache_takes_only_what_was_sealed_and_may_go_on_serving_it(sealed, client):
    address = f"/api/v1/trials/{sealed}/"
    tamper(RAISE_PRIOR)
    assert client.get(address).status_code == 409
    tamper(PUT_BACK)
    sound = client.get(address).json()
    tamper(RAISE_PRIOR)
    assert (client.get(address).json(), sound["hypotheses"][0]["prior"]) == (sound, 0.3)


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE registry_trial SET sealed_at = '2020-01-01 00:00:00'",
        "UPDATE registry_trial SET embargo_until = NULL",
        "UPDATE registry_outsideid SET value = 'NCT00000002'",
    ],
)
def test_an_edited_stub_is_not_served_and_the_refusal_gives_nothing_away(owner, client, statement):
    trial = factories.sealed(owner, title="Secret", outside_ids=["NCT00000001"], embargo_until=in_days(9))
    assert client.get(f"/api/v1/trials/{trial}/").json()["stub"]
    tamper(statement)

    refusal = client.get(f"/api/v1/trials/{trial}/")
    assert (codes(refusal), "Secret" in refusal.text) == ((409, ["record_differs"]), False)
    listed = client.get("/trials/")
    assert (listed.context["rows"], "Secret" in listed.text) == ([{"damaged": trial}], False)


def test_an_edited_stub_has_no_page(owner, client):
    trial = factories.sealed(owner, embargo_until=in_days(9))
    tamper("UPDATE registry_trial SET sealed_at = '2020-01-01 00:00:00'")
    assert client.get(f"/trials/{trial}/").status_code == 409


def test_a_file_with_other_bytes_than_were_sealed_is_not_served(draft, owner, client):
    file = add_file(trial_id=draft, fields={"name": "sap.txt", "kind": "protocol"}, content=b"n = 100", by=owner)
    seal_trial(trial_id=draft, fields={"data_seen": "none"}, by=owner)
    with triggers.lifted():
        File.objects.update(content=b"n = 900")
    assert codes(client.get(f"/api/v1/trials/{draft}/files/{file['sha256']}/")) == (409, ["record_differs"])


@pytest.mark.parametrize("edit", ["look = 'final'", "assessment = '{'"])
def test_an_edited_record_has_a_bundle_of_what_was_sealed_with_its_closed_results_closed(sealed, owner, edit):
    factories.report(sealed, factories.member(sealed, owner, "analyst"), look="interim-1")
    signer.sign_checkpoint()
    tamper(RAISE_PRIOR, f"UPDATE registry_result SET {edit}")

    report = verify(members_of(sealed))

    assert (report.passed, report.priors[0].prior, report.results) == (True, 0.3, [])
