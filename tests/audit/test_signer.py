import errno
import os
import shutil
from contextlib import contextmanager
from datetime import timedelta
from unittest import mock

import pytest
from django.db import transaction
from django.utils import timezone

from audit import evidence, keys, log, signer, triggers
from audit.keys import CannotSign
from audit.models import Checkpoint, Key, Node
from audit.proofs.checkpoints import TreeHead
from audit.proofs.notes import Note, VerifierKey
from tests.audit.events import write

pytestmark = pytest.mark.django_db


def write_and_sign(count=1):
    for _ in range(count):
        write()
    signer.sign_checkpoint()
    return Checkpoint.objects.last()


def signs(vkey):
    return Note.parse(Checkpoint.objects.last().note).is_signed_by(VerifierKey.parse(vkey))


@contextmanager
def lost_in_a_restore():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def test_one_checkpoint_covers_all_new_events_and_an_idle_signer_adds_none():
    write_and_sign(0)
    write_and_sign(3)
    write_and_sign(0)

    assert [checkpoint.size for checkpoint in Checkpoint.objects.order_by("size")] == [0, 3]
    assert signs(evidence.current_vkey())
    assert signer.fault() is None


def test_the_signers_files_are_its_owners_alone(settings):
    write_and_sign()
    assert {path.stat().st_mode & 0o777 for path in settings.SIGNER_DIR.iterdir()} == {0o600}
    assert settings.SIGNER_DIR.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("events_since", [0, 1, 2, 5])
def test_the_signer_refuses_a_database_older_than_its_last_checkpoint(events_since):
    write_and_sign()
    with lost_in_a_restore():
        write_and_sign(2)

    assert write_and_sign(events_since).size == 1
    assert "does not continue the checkpoint that was signed at 3 events" in signer.fault()
    with pytest.raises(CannotSign):
        signer.rotate_key(reason="Routine", overlap=timedelta(1))


def test_a_new_origin_is_the_way_forward_and_the_old_key_never_signs_again():
    old = TreeHead.of_note(write_and_sign().note)
    old_vkey = evidence.current_vkey()
    with lost_in_a_restore():
        write_and_sign(2)

    vkey = signer.begin_new_origin(reason="Restored a backup")

    assert signer.fault() is None
    assert TreeHead.of_note(write_and_sign().note).origin != old.origin
    assert signs(vkey)
    assert not signs(old_vkey)
    assert log.read_parts("log")[0, "notice"].items() >= {"follows": old_vkey, "reason": "Restored a backup"}.items()


def test_a_checkpoint_from_a_receipt_exposes_a_restore_that_brought_back_the_signers_folder_too(settings, tmp_path):
    write_and_sign()
    shutil.copytree(settings.SIGNER_DIR, tmp_path / "backup")
    with lost_in_a_restore():
        receipt = write_and_sign().note
    settings.SIGNER_DIR = tmp_path / "backup"
    assert signer.fault() is None

    with pytest.raises(CannotSign, match="not signed by any key"):
        signer.remember(receipt.replace("\n2\n", "\n9\n"))
    forwarded = f"Keep this message.\n\n{receipt}\nTo check, run:\n".replace("\n", "\r\n> ")
    signer.remember(forwarded)

    assert "signed at 2 events" in signer.fault()


def test_the_signer_refuses_a_rewritten_tree():
    write_and_sign(2)
    with triggers.lifted():
        Node.objects.update(hash=bytes(32))

    assert write_and_sign().size == 2
    assert "the log was altered" in signer.fault()


def test_a_worker_with_another_folder_does_not_start_a_second_log(settings, tmp_path):
    write_and_sign()
    settings.SIGNER_DIR = tmp_path / "elsewhere"

    assert write_and_sign().size == 1
    assert "must share that folder" in signer.fault()
    assert signs(signer.begin_new_origin(reason="The key was lost"))


@pytest.mark.parametrize("pattern", ["keys.json", "last-signed-*"])
def test_a_damaged_file_stops_the_signer(settings, pattern):
    write_and_sign()
    next(settings.SIGNER_DIR.glob(pattern)).write_bytes(b"\xff")

    assert write_and_sign().size == 1
    assert "damaged" in signer.fault()


def test_a_full_disk_signs_nothing_and_loses_nothing():
    write_and_sign()
    with mock.patch.object(os, "fsync", side_effect=OSError(errno.ENOSPC, "full")), pytest.raises(OSError):
        write_and_sign()
    assert Checkpoint.objects.last().size == 1

    assert write_and_sign(0).size == 2


def test_a_signer_killed_before_it_stored_its_checkpoint_signs_it_again():
    write_and_sign()
    write()
    with lost_in_a_restore():
        unstored = write_and_sign(0).note

    assert write_and_sign(0).note == unstored


def test_a_rotation_that_was_killed_half_way_is_finished_by_the_worker():
    write_and_sign()
    with mock.patch.object(signer, "_publish", side_effect=SystemExit), pytest.raises(SystemExit):
        signer.rotate_key(reason="Routine", overlap=timedelta(1))

    write_and_sign(0)

    assert [event.kind for event in log.read_events("log")] == ["key"]
    assert [signs(key.vkey) for key in Key.objects.all()] == [True, True]


def test_both_keys_sign_during_the_overlap_and_then_the_old_one_is_destroyed():
    write_and_sign()
    old = evidence.current_vkey()
    new = signer.rotate_key(reason="Routine", overlap=timedelta(days=90))
    assert (signs(old), signs(new), evidence.current_vkey()) == (True, True, new)

    with mock.patch.object(timezone, "now", return_value=timezone.now() + timedelta(days=91)):
        write_and_sign()

    assert (signs(old), signs(new)) == (False, True)
    assert [bool(key.seed) for key in keys.read_keys()] == [False, True]


def test_a_rotation_without_overlap_stops_every_earlier_key_at_once():
    write_and_sign()
    signer.rotate_key(reason="Routine", overlap=timedelta(days=90))
    signer.rotate_key(reason="Stolen", overlap=timedelta(0))

    listed = Key.objects.order_by("id")
    assert [signs(key.vkey) for key in listed] == [False, False, True]
    assert all(key.signs_until <= timezone.now() for key in listed[:2])


def test_bundles_wait_for_the_signer_to_endorse_a_changed_secret_key(settings):
    write_and_sign()
    settings.SECRET_KEY, settings.CHECKPOINT_WAIT_SECONDS = "another", 0
    with pytest.raises(evidence.NotSignedYet):
        evidence.wait_for_checkpoint(covering=0)

    signer.sign_checkpoint()

    assert evidence.wait_for_checkpoint(covering=0)[0].size == 1
