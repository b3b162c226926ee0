import pytest
from django.db import OperationalError, connection

pytestmark = pytest.mark.django_db


@pytest.mark.parametrize(
    ("method", "path", "media_type", "status"),
    [
        ("GET", "nothing/", "", 404),
        ("GET", "trials/%00/", "", 404),
        ("PUT", "trials/", "application/json", 405),
        ("POST", "trials/", "text/plain", 415),
        ("POST", "trials/", "application/json", 400),
        ("POST", "trials/?dry_run=perhaps", "application/json", 400),
    ],
)
def test_every_refusal_is_a_problem_document(client, api, method, path, media_type, status):
    response = client.generic(method, f"/api/v1/{path}", b"{", media_type, headers=api.headers)
    assert (response.status_code, response["Content-Type"]) == (status, "application/problem+json")
    assert response.json()["status"] == status
    assert response.json()["errors"][0]["detail"]


def test_every_wrong_query_parameter_is_named(anyone):
    errors = anyone.get("trials/?page=2&page_size=0&phase=1&phase=2&q=%00", status=400).data["errors"]
    assert [fault["detail"].split("`")[1] for fault in errors] == ["page", "phase", "q", "page_size"]


def test_a_misspelt_dry_run_writes_nothing(api):
    api.post("trials/?dryrun=true", {"title": "A trial"}, status=400)
    assert api.every("me/trials/") == []


def test_an_unavailable_database_is_a_503_to_retry(api):
    def fail(*query):
        raise OperationalError("database is locked")

    with connection.execute_wrapper(fail):
        assert api.post("trials/", {"title": "A trial"}, status=503)["Retry-After"] == "5"


def test_a_client_over_its_rate_is_told_when_to_come_back(anyone, settings, monkeypatch):
    settings.RATE_LIMITS_ON = True
    monkeypatch.setitem(settings.RATES_A_MINUTE, "export", 0)
    assert 1 <= int(anyone.get("export.csv", status=429)["Retry-After"]) <= 60


def test_a_session_cookie_opens_nothing(client, owner, draft):
    client.force_login(owner.user)
    assert client.get(f"/api/v1/trials/{draft}/").status_code == 404
