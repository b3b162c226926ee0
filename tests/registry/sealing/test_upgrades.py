"""A later library, column, rule or format never makes an honest record look edited."""

import json
from dataclasses import replace
from datetime import date
from hashlib import sha256
from pathlib import Path
from unittest import mock

import orjson
import pytest
from hypothesis import given, seed
from hypothesis import strategies as st

from beforehand.commands import audit
from registry import policies
from registry.inputs.hypothesis import CONSEQUENCES, HypothesisFields
from registry.inputs.result import ResultInput
from registry.inputs.trial import DETAILS
from registry.models import Result, Trial
from registry.permissions import ANYONE, access_to
from registry.records import rows
from registry.sealing import formats, integrity
from registry.sealing.respelling import format_1_spellings
from tests import factories
from tests.audit.records import lived, tamper
from tests.servers import installation

STORED = Path(__file__).parents[2] / "stored"


@pytest.fixture
def is_sound(client, capsys):
    def check(trial):
        page, pdf = client.get(f"/trials/{trial}/"), client.get(f"/api/v1/trials/{trial}/report.pdf")
        verdicts = {audit.run(None) == 0, "was edited" not in page.text, pdf.status_code == 200}
        [verdict] = verdicts
        return verdict

    return check


def test_an_assessment_that_another_json_library_wrote_is_sound(sealed, owner, is_sound):
    def spaced(value):
        return json.dumps(value, indent=1).encode()

    with mock.patch("registry.actions.submissions.orjson", mock.Mock(dumps=spaced)):
        factories.report(sealed, owner, p=1e-25, observed="as_predicted")

    assert "\n" in Result.objects.get().assessment
    assert is_sound(sealed)


def test_a_backup_made_under_an_older_orjson_restores_sound(tmp_path):
    with installation(tmp_path) as site:
        site.run("restore", STORED / "other-libraries" / "0.1.0-with-orjson-3.11.5.backup")
        assert "1 sealed trial: no problems" in site.run("audit").stdout


@seed(1)
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False) | st.text() | st.integers(-9, 9)))
def test_format_1s_spelling_does_not_depend_on_who_wrote_the_numbers(values):
    ours = json.dumps(values, separators=(",", ":"), ensure_ascii=False)
    assert list(format_1_spellings(ours)) == list(format_1_spellings(orjson.dumps(values).decode()))
    assert all(json.loads(text) == values for text in format_1_spellings(ours))


def test_format_1s_spellings_are_those_of_the_two_orjsons():
    assert list(format_1_spellings('[1e15,1e16,1.5e-05,1e-06,-0.0,"1e+22"]')) == [
        '[1000000000000000.0,1e16,0.000015,1e-6,-0.0,"1e+22"]',
        '[1000000000000000.0,1e+16,0.000015,1e-6,-0.0,"1e+22"]',
    ]


def test_a_new_column_with_a_default_accuses_nobody(owner, is_sound):
    trial, select = lived(owner), rows.select

    def with_new_column(*query):
        return [row | {"added_later": "its default"} for row in select(*query)]

    with mock.patch.object(rows, "select", with_new_column):
        assert is_sound(trial)


def test_a_new_rule_for_the_due_date_accuses_nobody_and_moves_no_date(owner, is_sound, capsys):
    trial = lived(owner)
    due_on = Trial.objects.get().due_on

    with mock.patch.object(policies, "due_on", return_value=date(2099, 1, 1)):
        factories.amend(trial, owner, summary="Amended under the new rule.")
        assert is_sound(trial)

    assert Trial.objects.get().due_on == due_on
    assert f"another due_on for 1 trial, such as {trial}" in capsys.readouterr().out


def test_a_field_that_a_later_format_seals_cannot_be_slipped_into_an_older_row(owner):
    newest = formats.FORMATS[-1]
    before = replace(newest, hypothesis=tuple(name for name in newest.hypothesis if name != "population"))
    with mock.patch.object(formats, "FORMATS", [*formats.FORMATS[:-1], before]):
        trial = factories.sealed(owner)

    later = replace(newest, number=newest.number + 1)
    with mock.patch.object(formats, "FORMATS", [*formats.FORMATS[:-1], before, later]):
        factories.amend(trial, owner, factories.hypothesis("H2", population="Adults"))
        assert integrity.check_trial(access_to(trial, ANYONE)) == []
        tamper("UPDATE registry_hypothesis SET population = 'Responders' WHERE key = 'H1'")
        [problem] = integrity.check_trial(access_to(trial, ANYONE))
    assert "the population of H1 was edited" in problem


def test_the_newest_format_seals_every_field_that_users_can_send():
    newest = formats.FORMATS[-1]
    assert set(DETAILS) <= set(newest.details)
    assert set(HypothesisFields.model_fields) - {"consequences"} <= set(newest.hypothesis)
    assert set(CONSEQUENCES) <= set(newest.consequences)
    assert set(ResultInput.model_fields) - {"hypothesis", "ci"} <= set(newest.result)


def test_a_released_format_is_frozen():
    assert sha256(repr(formats.FORMAT_1).encode()).hexdigest()[:16] == "2baa1d3e0499d1c3"
    assert sha256(repr(formats.FORMAT_2).encode()).hexdigest()[:16] == "a0c1392b41f93a65"
