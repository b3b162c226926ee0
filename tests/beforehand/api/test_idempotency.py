from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from unittest import mock

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from accounts import housekeeping
from accounts.models import IdempotencyRecord, OutboxEmail
from beforehand.api.records import trials
from registry.errors import Unavailable
from registry.models import Trial
from tests import factories
from tests.factories import result
from tests.refusals import codes


def test_a_repeat_gets_the_first_answer_even_with_a_new_token_and_its_fields_reordered(api, api_for, owner):
    first = api.post("trials/", {"title": "Once", "phase": "2"}, Idempotency_Key="k")
    again = api_for(owner).post("trials/", {"phase": "2", "title": "Once"}, Idempotency_Key="k", status=201)
    assert (again.content, again["Location"]) == (first.content, first["Location"])
    assert again["Idempotent-Replayed"] == "true"
    assert Trial.objects.count() == 1


def test_a_long_answer_is_streamed_whole_in_a_dry_run_the_first_time_and_when_repeated(api, owner, monkeypatch):
    monkeypatch.setattr("beforehand.api.bodies.MOST_ITEMS_HELD", 1)
    monkeypatch.setattr("beforehand.api.idempotency._BYTES_A_WRITE", 100)
    trial = factories.sealed(owner, factories.hypothesis(), factories.hypothesis("H2"))
    path, rows = f"trials/{trial}/results/", [factories.result(), factories.result("H2")]
    rehearsed = api.post(f"{path}?dry_run=true", rows, status=200)
    first, again = (api.post(path, rows, status=201, Idempotency_Key="one") for _ in range(2))
    assert rehearsed.streaming and first.streaming and again.streaming
    assert first.data == again.data == api.every(path)
    assert [row["assessment"] for row in rehearsed.data] == [row["assessment"] for row in first.data]


def test_a_key_cannot_serve_another_body_route_or_scope(api, api_for, owner, sealed):
    api.post(f"trials/{sealed}/results/", result(), Idempotency_Key="k")
    api.post(f"trials/{sealed}/results/", result(look="final"), Idempotency_Key="k", status=409)
    api.post(f"trials/{factories.sealed(owner)}/results/", result(), Idempotency_Key="k", status=409)
    api_for(owner, scope="read").post(f"trials/{sealed}/results/", result(), Idempotency_Key="k", status=409)


def test_a_retry_finishes_an_answer_that_failed_after_its_write_was_committed(api, owner, sealed):
    def amend(status):
        body = {"reason": "New evidence", "data_seen": "none", "title": "Renamed"}
        return api.post(f"trials/{sealed}/amendments/", body, Idempotency_Key="k", status=status)

    with mock.patch.object(trials, "show_trial", side_effect=Unavailable("Busy.")):
        amend(503)
    finished = amend(201)
    assert (finished.data["version"], finished["Idempotent-Replayed"]) == (2, "true")
    factories.report(sealed, owner)
    assert amend(201).content == finished.content


def test_a_retry_that_overtakes_the_first_request_gives_the_answer_of_both(api, owner, sealed):
    def stop():
        return api.post(f"trials/{sealed}/stop/", {"reason": "Slow recruitment"}, Idempotency_Key="k")

    def overtaken(*arguments):
        with mock.patch.object(trials, "show_trial", show):
            retries.append(stop())
        factories.report(sealed, owner)
        return show(*arguments)

    retries, show = [], trials.show_trial
    with mock.patch.object(trials, "show_trial", overtaken):
        assert stop().content == retries[0].content


def test_each_account_has_its_own_keys(api, api_for):
    for client in (api, api_for(factories.person("other"))):
        client.post("trials/", {"title": "Same"}, Idempotency_Key="k", status=201)
    assert Trial.objects.count() == 2


def test_neither_a_refusal_nor_a_dry_run_uses_up_a_key(api, sealed):
    api.post(f"trials/{sealed}/results/", result("H9"), Idempotency_Key="k", status=400)
    rehearsed = api.post(f"trials/{sealed}/results/?dry_run=true", result(), Idempotency_Key="k", status=200)
    assert api.every(f"trials/{sealed}/results/") == []
    stored = api.post(f"trials/{sealed}/results/", result(), Idempotency_Key="k", status=201)
    assert stored.data["assessment"] == rehearsed.data["assessment"]


def test_a_dry_run_sends_no_mail_and_names_nobody(api, draft):
    factories.person("editor")
    shown = api.post(f"trials/{draft}/members/?dry_run=true", {"email": "editor@example.org", "role": "editor"})
    assert "name" not in shown.data
    assert not OutboxEmail.objects.exists()


def test_an_upload_is_known_by_its_bytes(api, draft):
    def send(content, status):
        form = {"file": SimpleUploadedFile("plan.pdf", content), "kind": "protocol"}
        return api.post(f"trials/{draft}/draft/files/", form=form, Idempotency_Key="k", status=status).data

    assert send(b"words", 201) == send(b"words", 201)
    send(b"other", 409)
    assert [file["size"] for file in api.get(f"trials/{draft}/").data["files"]] == [5]


def test_a_private_link_is_replayed_but_not_stored_in_the_clear(api, sealed):
    links = [api.post(f"trials/{sealed}/reviewer-links/", {}, Idempotency_Key="k").data for _ in range(2)]
    assert links[0] == links[1]
    assert links[0]["token"].encode() not in bytes(IdempotencyRecord.objects.get().ciphertext)


def test_an_answer_is_not_replayed_to_someone_who_has_lost_their_role(api, api_for, owner, sealed):
    analyst = api_for(factories.member(sealed, owner, "analyst"))
    analyst.post(f"trials/{sealed}/results/", result(look="interim-1"), Idempotency_Key="k")
    api.delete(f"trials/{sealed}/members/{api.every(f'trials/{sealed}/members/')[1]['id']}/")
    replay = analyst.post(f"trials/{sealed}/results/", result(look="interim-1"), Idempotency_Key="k", status=403)
    assert codes(replay.data) == [("", "already_done")]


def test_a_key_that_has_expired_is_new_again_and_is_swept_away(api):
    for title in ("First", "Second"):
        assert api.post("trials/", {"title": title}, Idempotency_Key="k").data["title"] == title
        IdempotencyRecord.objects.update(expires_at=timezone.now())
    assert housekeeping.sweep()
    assert not IdempotencyRecord.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_racing_retries_write_once_and_all_get_the_same_answer(api):
    together = Barrier(6)

    def send(_):
        together.wait()
        try:
            return api.post("trials/", {"title": "Once"}, Idempotency_Key="k", status=201).content
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert len(set(pool.map(send, range(6)))) == 1
    assert Trial.objects.count() == 1


@pytest.mark.parametrize("query", ["", "?dry_run=true"])
def test_a_key_that_is_too_long_is_refused_in_a_dry_run_too(api, query):
    api.post(f"trials/{query}", {"title": "Once"}, Idempotency_Key="k" * 256, status=400)
