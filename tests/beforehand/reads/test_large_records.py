"""A large record is compared once, kept packed, and read by few strangers at a time. Here ten results are many."""

import io
import zipfile
from unittest import mock

import pytest
from django.test import Client

from accounts.tokens import issue_token
from audit import signer
from beforehand.commands import audit
from beforehand.pages.managing import previews
from beforehand.reads import large, recent, records
from registry.actions.results import submit_results
from registry.actions.submissions import read_batch
from registry.errors import RecordDiffers
from registry.permissions import access_to
from registry.records import result_reader
from registry.records.load import load_record
from reports.exports.record_json import record_chunks, record_json, to_bytes
from tests import factories as f
from tests.audit.records import tamper, verify

pytestmark = pytest.mark.django_db

KEYS = [f"H{number}" for number in range(6)]
API = "/api/v1/trials/{}/"
RAISE_PRIOR = "UPDATE registry_hypothesis SET prior = 0.93"


@pytest.fixture
def analyst(db):
    return f.person("analyst")


@pytest.fixture
def trial(owner, analyst):
    """The last hypothesis's looks are still closed, and the first one's result was corrected."""
    trial = f.sealed(owner, *map(f.hypothesis, KEYS))
    f.member(trial, owner, "analyst", analyst)
    for number, look in enumerate(["interim-1", "interim-2", "interim-3", "final"]):
        keys = KEYS[:-1] if look == "final" else KEYS
        batch = [f.result(key, look=look, estimate=0.7 + number / 50 + at / 100, se=0.1) for at, key in enumerate(keys)]
        (_, first), *_ = submit_results(trial_id=trial, results=batch, by=analyst)
    f.report(trial, owner, "H0", estimate=0.5, se=0.1, supersedes=first.id, reason="A typo")
    signer.sign_checkpoint()
    return trial


def call_it_large(monkeypatch):
    for module in ("records.packed", "records.rows", "sealing.comparison", "queries.sizes"):
        monkeypatch.setattr(f"registry.{module}.PACKED_FROM", 10)
    monkeypatch.setattr(recent, "kept", recent.Recent(2**24))


@pytest.fixture
def large_trial(trial, monkeypatch):
    call_it_large(monkeypatch)
    return trial


def test_a_packed_record_reads_as_any_other_to_each_audience(trial, owner, analyst, client, monkeypatch):
    other = f.sealed(owner)
    f.report(other, owner)
    viewers = [owner, analyst, f.reviewer(trial, owner, nameless=True)]
    addresses = [f"/trials/{trial}/{page}" for page in ("", "audit/", "audit.csv", "review/", "cite/")]

    def everything():
        whole = [to_bytes(record_json(f.record(trial, viewer))) for viewer in viewers]
        return whole, [client.get(address).getvalue() for address in (*addresses, "/api/v1/export.jsonl")]

    plain = everything()
    call_it_large(monkeypatch)
    assert type(f.record(trial).results[0][0]).__name__ == "PackedResult"
    assert everything() == plain
    assert audit.run(None) == 0


def test_the_pieces_of_a_records_json_make_the_whole(trial, sealed, owner):
    long = f.sealed(owner, *(f.hypothesis(f"H{number}") for number in range(30)))
    for record in map(f.record, (trial, sealed, long)):
        assert b"".join(record_chunks(record)) == to_bytes(record_json(record))
    assert max(chunk.count(b'"justification"') for chunk in record_chunks(record)) == 1


def test_a_correction_to_a_packed_result_can_be_previewed(large_trial, owner):
    access = access_to(large_trial, owner)
    record = load_record(access)
    wrong = record.by_key["H1"].result
    correction = f.result("H1", estimate=0.5, se=0.1, supersedes=wrong.id, reason="A typo")
    [submission] = read_batch(access, [correction]).submissions

    assert previews.in_full(access, record, submission)["later_look"] == ""
    assert wrong.superseded_by is None


def test_its_bundle_is_streamed_and_verifies(large_trial, client):
    for address in (f"/trials/{large_trial}/", API.format(large_trial)):
        response = client.get(f"{address}bundle.zip")
        assert response.streaming
        bundle = io.BytesIO(response.getvalue())
        assert verify(bundle).passed
        # Each member's size comes before its bytes, as in a zip that was written whole.
        assert not any(member.flag_bits & 0b1000 for member in zipfile.ZipFile(bundle).infolist())


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE registry_result SET estimate = 0.2 WHERE event_number = 4 AND position = 4",
        "DELETE FROM registry_result WHERE event_number = 2 AND position = 3",
        "DELETE FROM audit_part WHERE number = 3 AND name = 'result-5'",
        "UPDATE audit_part SET salt = content WHERE number = 5 AND name = 'result-0'",
    ],
)
def test_an_edit_anywhere_in_a_packed_record_is_found(large_trial, owner, statement):
    tamper(statement)
    with pytest.raises(RecordDiffers):
        load_record(access_to(large_trial, owner))


def test_it_is_compared_once_and_a_page_unpacks_only_what_it_shows(large_trial, client, monkeypatch):
    monkeypatch.setattr(result_reader, "_MOST_UNPACKED", 1)
    with mock.patch.object(records, "read_and_check", wraps=records.read_and_check) as compare:
        for address in (f"/trials/{large_trial}/review/", f"/trials/{large_trial}/", API.format(large_trial)):
            assert client.get(address).status_code == 200
    assert compare.call_count == 1

    with mock.patch.object(result_reader, "result_from", wraps=result_reader.result_from) as unpack:
        assert len(client.get(API.format(large_trial) + "results/?page_size=3&cursor=7").json()["results"]) == 3
    assert unpack.call_count == 3


def test_an_edit_is_never_shown_and_is_announced_within_five_minutes(large_trial, client, clock, owner):
    page, results = f"/trials/{large_trial}/", API.format(large_trial) + "results/"
    client.get(page + "review/")
    tamper(RAISE_PRIOR, "UPDATE registry_result SET estimate = 0.2", "DELETE FROM audit_part WHERE name = 'signer'")

    shown = client.get(page).text
    assert ("30%" in shown, "93%" in shown, "Test owner" in shown) == (True, False, True)
    assert client.get(results).json()["results"][0]["estimate"] == 0.7
    with pytest.raises(RecordDiffers):
        f.amend(large_trial, owner, {"key": "H1", "statement": "Another"})

    clock.move(minutes=5)
    assert "differs from its log" in client.get(page).text
    assert client.get(results).status_code == 409


def test_an_event_a_sibling_and_an_edit_to_the_trials_own_row_show_at_once(large_trial, client, owner):
    page = f"/trials/{large_trial}/"
    client.get(page)
    f.amend(large_trial, owner, outside_ids=["NCT00000001"])
    assert "NCT00000001" in client.get(page).text
    sibling = f.sealed(f.person("rival"), outside_ids=["NCT00000001"])
    assert sibling in client.get(page).text
    tamper("UPDATE registry_trial SET status = 'stopped'")
    assert "differs from its log" in client.get(page).text


def test_a_page_of_the_trail_ends_early_and_the_next_goes_on(large_trial, client, monkeypatch):
    monkeypatch.setattr("beforehand.api.paging.MOST_PARTS", 8)
    pages, address = [], API.format(large_trial) + "audit/"
    while address:
        page = client.get(address).json()
        pages.append([entry["number"] for entry in page["results"]])
        address = page["next"]
    assert pages == [[0, 1, 2], [3, 4], [5]]


def test_strangers_hold_only_so_many_threads(large_trial, sealed, owner, client, settings, monkeypatch):
    settings.RATE_LIMITS_ON = True
    monkeypatch.setattr(large, "PATIENCE_SECONDS", 0)
    monkeypatch.setattr(large, "_places", places := large.Places(1))
    results = API.format(large_trial) + "results/"
    assert [client.get(results).status_code for _ in range(2)] == [200, 200]

    assert places.take()
    for address in (results, API.format(large_trial), f"/trials/{large_trial}/", "/api/v1/export.jsonl"):
        refusal = client.get(address)
        assert (refusal.status_code, "Retry-After" in refusal) == (503, True), address
    member = Client(headers={"Authorization": f"Bearer {issue_token(owner.user, name='Test')}"})
    for answer in (member.get(results), client.get(f"/trials/{sealed}/"), client.get("/healthz")):
        assert answer.status_code == 200


def test_a_crawler_is_given_a_rate(sealed, client, settings, monkeypatch):
    monkeypatch.setattr("accounts.rate_limits.time", mock.Mock(time=lambda: 60.0))
    settings.RATE_LIMITS_ON, settings.RATES_A_MINUTE = True, settings.RATES_A_MINUTE | {"read": 2}
    pages = ["", "", "cite/", "review/", ""]
    assert [client.get(f"/trials/{sealed}/{page}").status_code for page in pages] == [200, 200, 200, 429, 200]
    assert "Crawl-delay: 1" in client.get("/robots.txt").text
