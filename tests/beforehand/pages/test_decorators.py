import pytest

from accounts import rate_limits
from accounts.models import OutboxEmail
from tests.beforehand.pages.test_entering_results import signed_in

LIVE = {"HX-Request": "true"}


@pytest.fixture
def no_writes_left(settings, monkeypatch):
    settings.RATE_LIMITS_ON = True
    monkeypatch.setitem(settings.RATES_A_MINUTE, "write", 0)
    monkeypatch.setattr(rate_limits, "_quota", rate_limits.LocalQuota())


@pytest.mark.parametrize(
    "page", ["members", "reviewer-links", "stop", "draft/hypotheses/H1/panel", "draft/files", "results/upload"]
)
@pytest.mark.parametrize(("extra", "headers"), [({}, {}), ({"preview": "1"}, LIVE)], ids=["plain", "as a preview"])
def test_a_form_counts_against_the_write_limit_whatever_it_calls_itself(
    owner, sealed, no_writes_left, page, extra, headers
):
    client, url = signed_in(owner), f"/trials/{sealed}/{page}/"
    refused = client.post(url, {"email": "new@example.org", "role": "editor", **extra}, headers=headers)
    assert (refused.status_code, client.get(url).status_code) == (429, 200)
    assert refused["Retry-After"] and not OutboxEmail.objects.exists()


@pytest.mark.parametrize("page", ["results/new/?hypothesis=H1", "draft/hypotheses/H1/prior/"])
def test_a_preview_does_not_count_as_a_write(owner, sealed, no_writes_left, page):
    client, url = signed_in(owner), f"/trials/{sealed}/{page}"
    assert client.post(url, {"preview": "1"}, headers=LIVE).status_code == 200
    assert client.post(url, {}).status_code == 429
