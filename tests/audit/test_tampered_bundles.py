"""The verifier names what was done to a bundle, whether by whoever passed it on or by the registry itself."""

import io
import random
import re
import tracemalloc
import zipfile
from contextlib import nullcontext
from unittest import mock

import pytest

from audit import anchors, bundling, evidence, log, signer
from audit.models import Entry
from calculations import timing
from registry.actions import panels
from registry.actions.notices import stop_trial
from registry.actions.sealing import seal_trial
from registry.records import pooling as pools
from registry.sealing import documents
from tests import factories
from tests.audit.records import lived, members_of, said, statuses, verify, zipped
from tests.calculations.cases import costs, counts

pytestmark = pytest.mark.django_db


@pytest.fixture
def members(owner):
    return members_of(lived(owner))


def edit(name, old, new):
    def edited(members):
        assert re.search(old, members[name])
        return members | {name: re.sub(old, new, members[name], count=1)}

    return edited


def drop(prefix):
    return lambda members: {name: content for name, content in members.items() if not name.startswith(prefix)}


def moved(members, source, target):
    old, new = f"events/{source:04}/", f"events/{target:04}/"
    return {name.replace(old, new): content for name, content in members.items() if name.startswith(old)}


def swap(members):
    return drop(("events/0001/", "events/0002/"))(members) | moved(members, 1, 2) | moved(members, 2, 1)


EDITS = {
    "a prior": (
        edit("events/0000/parts/plan.json", rb'"prior":"0.3"', b'"prior":"0.9"'),
        "Event 0 (sealed): the plan was edited",
    ),
    "a date": (edit("events/0000/envelope.json", rb'"at":"20..', b'"at":"2001'), "Event 0: its date"),
    "a result": (
        edit("events/0002/parts/result-0.json", rb'"p":"0.05"', b'"p":"0.01"'),
        "Event 2 (results): result 1 was edited",
    ),
    "a name": (edit("events/0001/parts/signer.json", rb"owner", b"other"), "the signer's name was edited"),
    "a leaf": (edit("events/0003/leaf", rb"\n3\n", b"\n03\n"), "Event 3 is not in the signed log"),
    "the checkpoint": (edit("checkpoint", rb"\n4\n", b"\n3\n"), "edited after it was signed"),
    "the count": (edit("manifest", rb'"events":4', b'"events":3'), "edited after it was signed"),
    "the guide": (edit("README.txt", rb"Believe nothing", b"The prior was 0.9"), '"README.txt" was edited'),
    "a result dropped": (drop("events/0002/parts/result-0"), "Event 2 (results): result 1 is missing"),
    "a name dropped": (drop("events/0000/parts/signer"), "the signer's name is missing"),
    "the manifest dropped": (drop("manifest"), '"manifest" cannot be used: it is missing'),
    "a summary added": (lambda members: members | {"summary.txt": b"The prior was 0.9"}, '"summary.txt" is no part'),
    "a result added": (lambda members: members | {"events/0002/parts/result-1.json": b"{}"}, "result 2 is extra"),
}
DISORDERS = {
    "the first event dropped": (drop("events/0000/"), "Event 0 is missing"),
    "an amendment dropped": (drop("events/0001/"), "Event 1 is missing"),
    "the last event dropped": (drop("events/0003/"), "Event 3 is missing"),
    "every event dropped": (drop("events/"), "Events 0 to 3 are missing"),
    "two events swapped": (swap, "Event 1 was logged as event 2: the events have been reordered"),
    "an event replayed": (lambda members: members | moved(members, 1, 4), "Event 4 is a replay of event 1"),
    "an event replayed over another": (
        lambda members: members | moved(members, 2, 3),
        "Event 3 is a replay of event 2",
    ),
}


@pytest.mark.parametrize("case", EDITS | DISORDERS)
def test_the_verifier_names_the_edit_and_quotes_nothing(members, case):
    change, words = (EDITS | DISORDERS)[case]

    report = verify(change(members))

    assert statuses(report) == {"intact": "failed"} | ({"ordered": "failed"} if case in DISORDERS else {})
    assert words in said(report)
    assert report.priors == report.results == report.events == []


def test_no_member_can_be_changed_or_removed_unnoticed(authority, reported):
    signer.sign_checkpoint()
    anchors.stamp_checkpoint()
    members, chance = members_of(reported), random.Random(1)
    assert verify(members).passed
    assert any(name.endswith(".tsr") for name in members)

    for name, content in members.items():
        changed = [content + b"\n"]
        for position in chance.sample(range(len(content)), min(3, len(content))):
            changed.append(content[:position] + bytes([content[position] ^ 1]) + content[position + 1 :])
        assert not any(verify(members | {name: each}).passed for each in changed), name
        assert not verify({other: each for other, each in members.items() if other != name}).passed, name


def test_an_event_of_another_record_cannot_stand_in(owner):
    ours, theirs = lived(owner), lived(factories.person("other"))
    assert "Event 3 belongs to another record" in said(verify(members_of(ours) | moved(members_of(theirs), 3, 3)))


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_a_second_member_of_one_name_and_a_comment_are_findings(members):
    file = zipped({"events/0000/parts/plan.json": b'{"prior": "0.9"}'})
    with zipfile.ZipFile(file, "a") as archive:
        archive.comment = b"The prior was 0.9"
        for name, content in members.items():
            archive.writestr(name, content)

    assert verify(file).findings["intact"].problems == [
        'The zip holds "events/0000/parts/plan.json" twice.',
        "The zip carries a comment, which nothing vouches for.",
    ]


def test_a_bundle_that_was_unpacked_and_packed_again_is_intact(members):
    assert verify({"events/": b"", **dict(reversed(members.items()))}).passed


def test_a_damaged_zip_is_a_finding_and_never_a_crash(reported):
    members, chance = members_of(reported), random.Random(2)
    whole, directory = zipped(members).getvalue(), len(members) * 70
    assert not any(verify(io.BytesIO(whole[:length])).passed for length in (0, 30, len(whole) // 2, len(whole) - 1))
    for _ in range(150):
        damaged = bytearray(whole)
        damaged[-chance.randrange(1, directory)] ^= 1 << chance.randrange(8)
        report = verify(io.BytesIO(damaged))
        assert not report.passed or report.priors[0].prior == 0.3  # only a member's date or mode was hit


@pytest.mark.parametrize("lies_about_its_size", [False, True])
def test_a_zip_that_unpacks_hugely_is_refused_without_unpacking_it(members, lies_about_its_size):
    file = zipped(drop("checkpoint")(members))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("checkpoint", bytes(70 * 2**20))
        if lies_about_its_size:
            archive.getinfo("checkpoint").file_size = 100

    tracemalloc.start()
    report = verify(file)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert ("is damaged" if lies_about_its_size else "unpacks to more than 256 MB") in said(report)
    assert peak < 5 * 2**20


def test_a_registry_that_assessed_with_a_later_prior_is_caught(sealed, owner):
    factories.amend(sealed, owner, {"key": "H1", "prior": 0.9}, data_seen="blinded")
    with mock.patch("registry.records.views.which_counts", return_value=timing.Counted(1, "prospective")):
        assert factories.report(sealed, owner).assessment["prior"] == 0.9

    report = verify(members_of(sealed))

    assert statuses(report) == {"intact": "passed", "ordered": "failed", "recomputed": "failed"}
    assert "did not use the prior that counts, which is that of event 0" in said(report)


def sealing_results_with(**figures):
    honest = documents._result

    def result(*arguments):
        document = honest(*arguments)
        return document | {"assessment": document["assessment"] | figures}

    return mock.patch.object(documents, "_result", result)


def test_a_registry_that_sealed_a_wrong_bound_is_caught(sealed, owner):
    with sealing_results_with(posterior_at_most="0.95"):
        factories.report(sealed, owner)

    assert "sealed with posterior_at_most = 0.95, but its prior and data give 0.5128" in said(
        verify(members_of(sealed))
    )


@pytest.mark.parametrize("use", ["pool", "carry_forward"])
def test_a_verdict_is_recomputed_with_the_timing_that_a_link_carried(owner, use):
    first = factories.sealed(owner, factories.hypothesis(protocol="Section 9"), data_seen="unblinded")
    factories.report(first, owner, estimate=0.7, se=0.1)
    link = {"trial": first, "hypothesis": "H1", "use": use}
    second = factories.sealed(
        owner, factories.hypothesis(links=[link], prior=0.3 if use == "pool" else None, consequences=costs(1))
    )
    factories.report(second, owner, **counts(70, 500, 100, 500), information=0.5)

    report = verify(members_of(second))

    assert statuses(report)["recomputed"] == "passed"
    assert report.priors[0].chosen_unblinded == (use == "carry_forward")


@pytest.mark.parametrize(
    ("p", "bound", "status"), [(0.0001, 0.9941922, "passed"), (0.0001, 0.9, "failed"), (0.05, 0.9941922, "failed")]
)
def test_a_bound_of_method_1_is_recomputed_from_the_p_value_that_it_used(sealed, owner, p, bound, status):
    """Method 1 kept to a reported p that its interval contradicted."""
    honest = documents._result

    def result(*arguments):
        figures = {"method_version": "1", "kind": "bound", "posterior_at_most": repr(bound)}
        return honest(*arguments) | {"assessment": figures}

    with mock.patch.object(documents, "_result", result):
        factories.report(sealed, owner, p=p, estimate=0.97, ci=[0.85, 1.11])

    report = verify(members_of(sealed))

    assert statuses(report)["recomputed"] == status
    assert (report.results[0].not_recomputed, report.results[0].today["as_predicted"] < 0.3) == (["kind"], True)


def test_a_result_from_another_version_of_the_methods_is_not_called_recomputed(sealed, owner):
    with sealing_results_with(method_version="0"):
        factories.report(sealed, owner)

    assert statuses(verify(members_of(sealed))) == {"intact": "passed", "ordered": "passed"}


def test_a_registry_that_withholds_a_plan_is_caught(sealed):
    signer.sign_checkpoint()
    bundle = b"".join(
        bundling.write_bundle(sealed, *evidence.wait_for_checkpoint(covering=0), is_closed=lambda *_: True)
    )

    assert "the registry withholds the plan" in said(verify(io.BytesIO(bundle)))


def test_a_registry_that_keeps_results_closed_after_the_trial_has_stopped_is_caught(reported, owner):
    stop_trial(trial_id=reported, fields={"reason": "Futility"}, by=owner)
    signer.sign_checkpoint()
    signed = evidence.wait_for_checkpoint(covering=2)

    bundle = b"".join(bundling.write_bundle(reported, *signed, is_closed=lambda _, name: name == "result-0"))

    assert "the registry withholds result 1" in said(verify(io.BytesIO(bundle)))


def test_a_registry_that_leaves_out_the_last_event_is_caught_only_by_the_public_leaves(reported):
    histories = bundling.read_histories([reported])
    histories[reported].events.pop()
    with mock.patch.object(bundling, "read_histories", return_value=histories):
        members = members_of(reported)
    leaves = io.BytesIO(b"".join(Entry.objects.order_by("index").values_list("leaf", flat=True)))

    assert verify(members).passed
    assert "The registry left 1 of this record's events out" in said(verify(members, leaves=leaves))


def test_a_registry_that_seals_two_values_for_one_field_is_caught(owner):
    honest = log.canonical
    with mock.patch.object(log, "canonical", lambda each: honest(each).replace(b'"prior":', b'"prior":"0.9","prior":')):
        trial = factories.sealed(owner)

    assert "not RFC 8785 JSON" in said(verify(members_of(trial)))


def pooling(owner):
    first = factories.sealed(owner, factories.hypothesis(prior=0.05))
    factories.report(first, owner, arms={"treated": {"events": 40, "n": 400}, "control": {"events": 60, "n": 400}})
    links = [{"trial": first, "hypothesis": "H1", "use": "pool"}]
    costs = {"false_positive_cost": 4, "false_negative_cost": 1}
    return factories.sealed(owner, factories.hypothesis(links=links, consequences=costs))


def test_pooled_figures_are_computed_again_from_the_bundle_alone(owner):
    trial = pooling(owner)
    stored = factories.report(trial, owner, estimate=0.9, se=0.05).combined["assessment"]
    report = verify(members_of(trial))
    assert statuses(report)["recomputed"] == "passed"
    assert report.results[0].pooled["as_predicted"] == stored["exact"]["as_predicted"]


def test_a_registry_that_sealed_a_wrong_pool_is_caught(owner):
    trial, honest = pooling(owner), pools.assess_pooled
    with mock.patch.object(pools, "assess_pooled", lambda claim, findings: honest(claim, [findings[1]] * 2)):
        factories.report(trial, owner, estimate=0.9, se=0.05)
    assert "when pooled, was sealed with" in said(verify(members_of(trial)))


def test_a_registry_that_pooled_under_a_prior_that_was_not_pinned_is_caught(owner):
    trial = pooling(owner)
    with mock.patch.object(pools, "prior_of", return_value={"prior": 0.95}):
        factories.report(trial, owner, estimate=0.9, se=0.05)
    assert "another prior than the one that its link pinned" in said(verify(members_of(trial)))


@pytest.mark.parametrize("is_honest", [True, False])
def test_a_panels_pool_is_computed_again(owner, draft, is_honest):
    fields = {"rule": "log_odds", "panellists": [{"name": "First", "weight": 3}, {"name": "Second"}]}
    seats = panels.open_panel(trial_id=draft, key="H1", fields=fields, by=owner)
    for (_, token), prior in zip(seats, (0.1, 0.6), strict=True):
        panels.answer_panel(token=token, fields={"prior": prior, "reason": "From experience"})
    with nullcontext() if is_honest else mock.patch.object(panels, "panel_prior", return_value=0.6):
        panels.reveal_panel(trial_id=draft, key="H1", by=owner)
    seal_trial(trial_id=draft, fields={"data_seen": "none"}, by=owner)
    assert verify(members_of(draft)).passed == is_honest
