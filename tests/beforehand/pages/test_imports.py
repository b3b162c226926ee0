import html
import re
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from accounts import housekeeping, pending_imports
from accounts.models import PendingImport
from registry.actions.ctgov import start_draft
from registry.importers.ctgov.study import read_study
from reports.wording import dates
from tests import factories
from tests.ctgov import study
from tests.leaks.forms import untouched

TABLE = "hypothesis,p,estimate\nH1,0.05,0.8"


@pytest.fixture
def client(client, owner):
    client.force_login(owner.user)
    return client


def address(trial):
    return f"/trials/{trial}/results/upload/"


def check(client, trial, table=TABLE):
    return client.post(address(trial), {"pasted": table}, follow=True)


def pressing_record(page):
    return untouched(page.text, {"work", "store"}) | {"store": ""}


def facts_on(page):
    """What each row says of its recording."""
    lists = re.findall(r"printed--facts.*?</dl>", page.text)
    return [dict(re.findall("<dt>(.*?)</dt><dd>(.*?)</dd>", html.unescape(each))) for each in lists]


def results_of(trial):
    return factories.record(trial).hypotheses[0].results


def test_a_checked_table_is_recorded_once_and_only_on_its_own_trial(client, owner, sealed):
    form, other = pressing_record(check(client, sealed)), factories.sealed(owner)

    assert client.post(address(other), form).status_code == 400
    assert client.post(address(sealed), form | {"work": form["work"][:-1]}).status_code == 400
    assert client.post(address(sealed), form).url == client.post(address(sealed), form).url
    assert (len(results_of(sealed)), results_of(other)) == (1, [])


def test_a_line_of_totals_is_left_out_of_a_table_of_hypotheses_with_one_tick(client, sealed):
    url = f"/trials/{sealed}/draft/upload/"
    page = client.post(url, {"pasted": "statement,prior\nLess pain,0.2\nTotal,0.2"}, follow=True)
    assert "may sum up the other rows" in page.text

    page = client.post(url, untouched(page.text, {"work"}) | {"rows-3-skip": "true"}, follow=True)
    assert "1 hypothesis saved" in client.post(url, pressing_record(page), follow=True).text


def test_the_chosen_control_can_be_seen_and_changed(client, sealed):
    form = untouched(check(client, sealed, "hypothesis,arm,events,n\nH1,A,5,50\nH1,B,9,50").text, {"work"})
    page = client.post(address(sealed), form | {"rows-2-control_arm": "A"}, follow=True)
    assert re.findall(r'name="rows-2-control_arm" value="(\w)"', page.text) == ["A", "B"]
    client.post(address(sealed), pressing_record(page))
    assert results_of(sealed)[0].fields.arms["control"] == {"name": "A", "events": 5, "n": 50}


def test_nothing_is_recorded_if_the_record_changed_after_the_check(client, owner, sealed):
    form = pressing_record(check(client, sealed))
    factories.amend(sealed, owner, {"key": "H1", "prior": 0.6})

    again = client.post(address(sealed), form, follow=True)
    assert results_of(sealed) == []
    client.post(address(sealed), pressing_record(again))
    assert len(results_of(sealed)) == 1


def test_an_unsaved_file_is_unreadable_at_rest_its_sender_s_alone_and_gone_in_a_day(client, owner, sealed):
    [(step, _)] = check(client, sealed).redirect_chain
    assert b"hypothesis" not in bytes(PendingImport.objects.get().content)
    client.force_login(factories.member(sealed, owner, "editor").user)
    assert client.get(step).status_code == 404
    client.force_login(owner.user)
    assert client.get(step).status_code == 200

    PendingImport.objects.update(expires_at=F("expires_at") - timedelta(days=1))
    assert client.get(step).status_code == 404
    housekeeping.sweep()
    assert not PendingImport.objects.exists()


def test_only_a_user_s_latest_imports_are_kept(client, sealed, monkeypatch):
    monkeypatch.setattr(pending_imports, "IMPORTS_A_USER", 2)
    steps = [client.post(address(sealed), {"pasted": TABLE}).url for _ in range(3)]
    assert [client.get(step).status_code for step in steps] == [404, 200, 200]


def test_each_row_says_its_look_its_audience_the_prediction_and_whether_it_corrects(client, owner):
    keys = {"H1": "lower", "H2": "higher", "H3": "either", "H4": "lower"}
    trial = factories.sealed(owner, *(factories.hypothesis(key, direction=way) for key, way in keys.items()))
    analyst = factories.member(trial, owner, "analyst")
    first = factories.report(trial, owner, "H3", p=0.4, estimate=0.9)
    factories.report(trial, analyst, "H4", look="interim-1")
    client.force_login(analyst.user)
    rows = ["H1,interim-2,,", "H2,interim-1,,", "H2,final,,", f"H3,final,{first.id},A slip", "H4,final,,"]
    table = "hypothesis,look,supersedes,reason,p,estimate\n" + "".join(f"{row},0.05,0.8\n" for row in rows)

    facts = facts_on(check(client, trial, table))

    def first_words(label):
        return [re.match(r"\w+", row[label])[0] for row in facts]

    assert [row["Look"] for row in facts] == ["Interim 2", "Interim 1", "Final", "Final", "Final"]
    assert first_words("Seen by") == ["Analysts", "Everyone", "Everyone", "Everyone", "Everyone"]
    assert first_words("Predicted") == ["Lower", "Higher", "Higher", "Either", "Lower"]
    assert ["0.9" in row["Recorded as"] for row in facts] == [False, False, False, True, False]
    assert ["interim" in row["Seen by"] for row in facts] == [False, False, False, False, True]


def test_under_embargo_a_row_says_when_everyone_will_see_it(client, owner):
    until = factories.in_days(90)
    [row] = facts_on(check(client, factories.sealed(owner, embargo_until=until)))
    assert dates.day(until) in row["Seen by"]


def test_one_who_may_not_submit_an_interim_row_is_told_before_recording(client, sealed):
    page = check(client, sealed, "hypothesis,p,estimate,look\nH1,0.05,0.8,interim-1").text
    assert "Only an analyst" in page
    assert 'name="store"' not in page


@pytest.mark.parametrize("path", ["results/upload/", "results/clinicaltrials-gov/", "draft/upload/"])
def test_an_outsider_cannot_import(client, sealed, path):
    client.force_login(factories.person("outsider").user)
    assert client.post(f"/trials/{sealed}/{path}", {"pasted": TABLE}).status_code == 403


def test_the_template_lists_a_draft_s_unfinished_hypotheses_to_its_editors_alone(client, owner):
    trial = start_draft(study=read_study(study()), by=owner)[0].public_id
    template = client.get(f"/hypotheses-template/?trial={trial}").content.decode("utf-8-sig")
    filled = template.replace("any cause,,,ratio,", "any cause,30%,Phase II,ratio,lower")
    assert filled != template
    page = client.post(f"/trials/{trial}/draft/upload/", {"pasted": filled}, follow=True).text
    assert "1 ready" in page
    assert "Changes the hypothesis that has this key" in page

    client.force_login(factories.person("outsider").user)
    assert client.get(f"/hypotheses-template/?trial={trial}").status_code == 404


def test_the_number_of_queries_does_not_grow_with_the_rows(client, owner):
    trial, counts = factories.sealed(owner, *(factories.hypothesis(f"H{n}") for n in range(60))), []
    for rows in (1, 1, 60):
        with CaptureQueriesContext(connection) as queries:
            table = "hypothesis,p,estimate" + "".join(f"\nH{n},0.05,0.8" for n in range(rows))
            assert f"{rows} ready" in check(client, trial, table).text
        # A rate is counted in the database only once in several requests.
        counts.append(sum("ratecounter" not in query["sql"] for query in queries))
    assert counts[1] == counts[2]
