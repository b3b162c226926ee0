import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from audit.proofs import notes
from audit.proofs.checkpoints import InclusionProof, TreeHead
from audit.proofs.encoding import Malformed
from audit.proofs.notes import Note, SigningKey, VerifierKey

KEY, OTHER = SigningKey("example.org/log", bytes(32)), SigningKey("example.org/log", bytes(range(32)))
HEAD = TreeHead("example.org/log", 5, bytes(range(32)))
CHECKPOINT = notes.sign(HEAD.to_text(), [KEY])
PROOF = InclusionProof(4, [bytes(32)], CHECKPOINT).to_text()


def test_the_published_note_verifies(outside_data):
    [case] = json.loads((outside_data / "log_vectors/signed_note.json").read_text())
    key = VerifierKey.parse(case["vkey"])

    assert Note.parse(case["note"]).is_signed_by(key)
    assert not Note.parse(case["note"].replace("example message", "edited message")).is_signed_by(key)


def test_a_note_is_signed_by_the_keys_that_signed_it_and_no_other():
    both = Note.parse(notes.sign("Text.\n\nMore.\n", [KEY, OTHER]))

    assert (both.text, both.is_signed_by(KEY.verifier), both.is_signed_by(OTHER.verifier)) == (
        "Text.\n\nMore.\n",
        True,
        True,
    )
    assert not Note.parse(CHECKPOINT).is_signed_by(OTHER.verifier)


def test_a_bad_signature_spoils_a_good_one_by_the_same_key():
    assert not Note.parse(CHECKPOINT + KEY.signature_line("other\n")).is_signed_by(KEY.verifier)


@pytest.mark.parametrize("vkey", ["", "example.org/log", str(KEY.verifier)[:-1], "x" + str(KEY.verifier)])
def test_a_miscopied_key_is_refused(vkey):
    with pytest.raises(Malformed):
        VerifierKey.parse(vkey)


@pytest.mark.parametrize("hashes", [[], [bytes(32), bytes(range(32))]])
def test_a_proof_is_read_back_as_it_was_written(hashes):
    proof = InclusionProof(0, hashes, CHECKPOINT)
    assert InclusionProof.parse(proof.to_text()) == proof


@given(st.integers(0, len(PROOF)), st.integers(0, 2), st.text(max_size=2))
@settings(derandomize=True, max_examples=300, deadline=None)
def test_a_proof_has_one_spelling_and_an_edit_never_yields_another_signed_checkpoint(position, cut, inserted):
    text = PROOF[:position] + inserted + PROOF[position + cut :]
    with suppress(Malformed):
        proof = InclusionProof.parse(text)
        assert proof.to_text() == text
        if Note.parse(proof.checkpoint).is_signed_by(KEY.verifier):
            assert TreeHead.of_note(proof.checkpoint) == HEAD
