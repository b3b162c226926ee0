import math
import re
from statistics import NormalDist

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from audit import triggers
from registry.actions.files import add_file
from registry.actions.sealing import seal_trial
from registry.models import Hypothesis, Result
from tests import factories as make

PAGES = ["", "review/", "audit/", "prior/", "cite/", "versions/1/"]
LINKED_PAGES = ["", "record/", "audit/", "audit.csv", "prior/", "cite/", "versions/1/"]


@pytest.mark.django_db
def test_the_front_page_answers_without_javascript(client):
    assert "At most 51.3%" in client.get("/").text
    assert "at most 89.1%" in client.get("/?prior=70%25&p=0.03").text
    assert "at most 89.1%" in client.get("/?prior=70,0&p=0,03").text


@pytest.mark.django_db
@pytest.mark.parametrize(
    "query",
    [
        "prior=0",
        "prior=0.3",
        "prior=100",
        "prior=nan",
        "prior=1e-999",
        "prior=1e999999999",
        "prior=",
        "p=2",
        "p=x",
        "p=%00",
    ],
)
def test_the_front_page_gives_no_number_for_bad_input(client, query):
    page = client.get(f"/?{query}").text
    assert "There is a problem" in page and "big-number" not in page


def test_the_registry_lists_a_stub_but_no_draft_and_searches_neither(client, owner):
    make.sealed(owner, title="Aspirin in the open", phase="3")
    stub = make.sealed(owner, title="Aspirin under embargo", embargo_until=make.in_days(9))
    make.draft(owner, title="Aspirin in draft")
    listing = client.get("/trials/").text
    assert "in the open" in listing and stub in listing
    assert "Aspirin under" not in listing and "in draft" not in listing
    assert "1 trial found" in client.get("/trials/?q=aspirin&phase=3").text
    assert "No public trial matches" in client.get("/trials/?q=aspirin&overdue=true").text


def test_the_registrys_download_holds_what_the_search_found(client, owner):
    make.sealed(owner, title="Aspirin", phase="3")
    make.sealed(owner, title="Heparin", phase="3")
    [address] = re.findall(r'href="([^"]*export[^"]*)"', client.get("/trials/?q=aspirin&phase=3&state=").text)
    table = b"".join(client.get(address.replace("&amp;", "&")).streaming_content)
    assert b"Aspirin" in table and b"Heparin" not in table


@pytest.mark.django_db
@pytest.mark.parametrize("query", ["phase=9", "cursor=-1", "cursor=" + "9" * 30, "q=%00"])
def test_the_registry_explains_a_bad_search(client, query):
    response = client.get(f"/trials/?{query}")
    assert response.status_code == 400 and "There is a problem" in response.text


def test_a_draft_is_previewed_for_members_alone(client, draft, owner):
    assert client.get(f"/trials/{draft}/").status_code == 404
    client.force_login(owner.user)
    assert "This is a draft" in client.get(f"/trials/{draft}/").text
    refused = client.get(f"/trials/{draft}/review/")
    assert refused.status_code == 409 and f'href="/trials/{draft}/"' in refused.text


def test_an_embargo_shows_a_stub_on_every_page_and_a_reviewers_link_shows_all(client, owner):
    trial_id = make.sealed(owner, embargo_until=make.in_days(9))
    for page in PAGES:
        response = client.get(f"/trials/{trial_id}/{page}")
        assert response.status_code == (403 if page else 200)
        assert "under embargo" in response.text and "placebo" not in response.text
    response = client.get(f"/review/{make.reviewer(trial_id, owner).link_token}/record/")
    assert "Fewer deaths" in response.text
    assert "no-store" in response["Cache-Control"] and "noindex" in response["X-Robots-Tag"]


def test_a_nameless_link_shows_no_name_id_or_hash(client, owner):
    details = {"sponsor": "Sponsor Ltd", "outside_ids": ["NCT00000001"]}
    trial_id = make.sealed(owner, make.hypothesis(sources=["Our own paper"]), **details)
    sibling = make.sealed(owner, title="Our other record", **details)
    make.amend(trial_id, owner, sponsor="Sponsor plc")
    make.report(trial_id, owner)
    token = make.reviewer(trial_id, owner, nameless=True).link_token
    for page in LINKED_PAGES:
        response = client.get(f"/review/{token}/{page}")
        assert response.status_code == 200
        text = response.text + str(response.headers)
        for secret in (trial_id, sibling, "Test owner", "Sponsor ", "NCT0", "Our o"):
            assert secret not in text, page
        assert not re.search("[0-9a-f]{64}", text)
    assert client.get(f"/review/{token}/bundle.zip").status_code == 403


def test_users_text_stays_text(client, owner):
    markup = "<script>x</script>"
    trial_id = make.sealed(owner, make.hypothesis(statement=markup), title=markup, outside_ids=[markup])
    make.amend(trial_id, owner, {"key": "H1", "outcome": markup}, reason=markup)
    for address in ["/trials/", *(f"/trials/{trial_id}/{page}" for page in PAGES)]:
        text = client.get(address).text
        assert "&lt;script&gt;x" in text and markup not in text


def test_a_readers_prior_stands_beside_the_authors(client, reported):
    page = client.get(f"/trials/{reported}/prior/?hypothesis=H1&prior=10").text
    assert "at most 21.5%" in page and "at most 51.3%" in page
    assert f"/trials/{reported}/prior/?hypothesis=H1&amp;prior=10</p>" in page
    assert client.get(f"/trials/{reported}/prior/?hypothesis=H9").status_code == 400


def test_a_reader_gives_a_range_where_the_authors_gave_only_a_prior_on_the_effect(client, owner):
    design = {"design": "non_inferiority", "margin": 1.3, "prior": None, "effect_prior": [{"mean": 0, "sd": 0.5}]}
    trial_id = make.sealed(owner, make.hypothesis(**design))
    page = f"/trials/{trial_id}/prior/"
    assert "Before any result" in client.get(page).text
    make.report(trial_id, owner, estimate=1.1, se=0.1)
    # A prior with the same SD as the data: the posterior is centred half-way, with that SD over the root of two.
    low, high = (math.exp(NormalDist(0, 0.1).inv_cdf(level)) for level in (0.05, 0.95))
    expected = NormalDist(math.log(1.1) / 2, 0.1 / math.sqrt(2)).cdf(math.log(1.3))
    assert f"to {expected:.1%}" in client.get(page, {"low": low, "high": high}).text
    for bad in ({"low": 2, "high": 1}, {"low": -1}, {"high": ""}, {"low": "nan"}, {"low": "1e-300", "high": "1e300"}):
        assert client.get(page, bad).status_code == 400


def test_staff_are_offered_hiding_and_someone_who_was_invited_is_offered_joining(client, owner):
    trial_id = make.sealed(owner, embargo_until=make.in_days(9))
    make.report(trial_id, owner)
    public = make.sealed(owner)
    assert "Hide this record" not in client.get(f"/trials/{public}/").text
    client.force_login(make.person("staff", is_staff=True).user)
    assert all("Hide this record" in client.get(f"/trials/{each}/").text for each in (trial_id, public))
    assert "You are invited" not in client.get(f"/trials/{trial_id}/").text
    make.invite(trial_id, owner, "editor", invitee := make.person("invitee"))
    client.force_login(invitee.user)
    assert "You are invited to this trial" in client.get(f"/trials/{trial_id}/").text


def test_the_report_is_one_click_from_the_trials_page_and_from_its_downloads(client, reported, owner):
    link = f"/review/{make.reviewer(reported, owner).link_token}"
    for folder, page in [
        (f"/trials/{reported}", ""),
        (f"/trials/{reported}", "cite/"),
        (link, "record/"),
        (link, "cite/"),
    ]:
        assert f'href="{folder}/report.pdf"' in client.get(f"{folder}/{page}").text


def test_each_member_is_offered_what_their_role_allows(client, sealed, owner):
    def offered():
        page = client.get(f"/trials/{sealed}/").text
        return [words for words in ("Add a result", "Amend the plan", ">Manage<") if words in page]

    assert offered() == []
    client.force_login(owner.user)
    assert offered() == ["Add a result", "Amend the plan", ">Manage<"]
    client.force_login(make.member(sealed, owner, "analyst").user)
    assert offered() == ["Add a result", ">Manage<"]


def test_a_bundle_that_is_not_signed_yet_is_explained_on_a_page(client, sealed):
    response = client.get(f"/trials/{sealed}/bundle.zip")
    assert response.status_code == 503 and "<h1>" in response.text and "Try again" in response.text


def test_each_version_shows_the_plan_as_it_then_stood(client, sealed, owner):
    make.amend(sealed, owner, {"key": "H1", "prior": 0.45})
    first, second = (client.get(f"/trials/{sealed}/versions/{number}/").text for number in (1, 2))
    assert "30%" in first and "45%" not in first and "Not the form that counts" in first
    assert "45%" in second
    assert client.get(f"/trials/{sealed}/versions/3/").status_code == 404


def test_a_sealed_file_is_only_ever_a_download(client, draft, owner):
    fields = {"name": 'plan "é".html', "kind": "protocol"}
    digest = add_file(trial_id=draft, fields=fields, content=b"<p>Plan", by=owner)["sha256"]
    seal_trial(trial_id=draft, fields={"data_seen": "none"}, by=owner)
    address = f"/trials/{draft}/files/{digest}/"
    assert address in client.get(f"/trials/{draft}/").text
    response = client.get(address)
    assert (response.content, response["Content-Type"]) == (b"<p>Plan", "application/octet-stream")
    assert response["Content-Disposition"].startswith("attachment")


def test_a_prior_edited_in_the_database_is_announced_on_every_page(client, reported):
    assert "differs from its log" not in client.get(f"/trials/{reported}/").text
    with triggers.lifted():
        Hypothesis.objects.update(prior=0.9)
    for page in PAGES:
        assert "differs from its log" in client.get(f"/trials/{reported}/{page}").text
    assert "what follows may be false" in client.get(f"/trials/{reported}/review/").text


def test_rows_too_damaged_to_show_still_give_the_warning(client, reported):
    with triggers.lifted():
        Result.objects.update(assessment={})
    assert "differs from its log" in client.get(f"/trials/{reported}/").text


def test_a_long_record_is_paged_and_takes_no_more_queries(client, owner):
    def queries(size):
        trial_id = make.sealed(owner, *(make.hypothesis(f"H{number}") for number in range(size)))
        for number in range(1 + size // 10):
            make.amend(trial_id, owner, {"key": f"H{number}", "prior": 0.4})
        make.report(trial_id, owner, "H0")
        with CaptureQueriesContext(connection) as captured:
            for page in PAGES:
                assert client.get(f"/trials/{trial_id}/{page}").status_code == 200
        return trial_id, len([query for query in captured if "ratecounter" not in query["sql"]])

    (_, few), (trial_id, many) = queries(1), queries(45)
    assert many == few
    page = client.get(f"/trials/{trial_id}/?hypothesis=H44").text
    assert 'id="h-H44"' in page and 'id="h-H0"' not in page
