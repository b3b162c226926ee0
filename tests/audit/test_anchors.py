import pytest
from cryptography import x509

from audit import anchors, signer
from audit.evidence import read_evidence
from audit.models import Anchor
from audit.proofs import timestamps
from audit.proofs.notes import Note
from tests.audit.authority import Authority
from tests.audit.events import write
from tests.servers import free_port


def write_sign_and_stamp():
    write()
    signer.sign_checkpoint()
    anchors.stamp_checkpoint()


def test_no_authority_is_asked_unless_the_operator_names_one(db, django_assert_num_queries):
    write_sign_and_stamp()
    with django_assert_num_queries(0):
        anchors.stamp_checkpoint()
    assert read_evidence("T1")[0].stamps == ()


def test_a_checkpoint_is_stamped_once_and_openssl_accepts_the_stamp(db, authority):
    write_sign_and_stamp()
    anchors.stamp_checkpoint()

    anchor = Anchor.objects.get()
    (authority.folder / "response").write_bytes(anchor.response)
    (authority.folder / "text").write_text(Note.parse(anchor.checkpoint.note).text)
    assert b"OK" in authority.openssl("ts -verify -in response -data text -CAfile root.pem")
    assert authority.requests == 1


def test_a_stamp_is_trusted_only_under_the_root_that_issued_it(db, authority, tmp_path):
    write_sign_and_stamp()
    anchor = Anchor.objects.get()
    stamp = timestamps.Timestamp.parse(anchor.response, text=Note.parse(anchor.checkpoint.note).text)

    assert stamp.authority == "CN=Test-authority"
    assert stamp.is_trusted(x509.load_pem_x509_certificates(authority.root.read_bytes()))
    assert not stamp.is_trusted(x509.load_pem_x509_certificates(Authority(tmp_path).root.read_bytes()))


def test_after_an_outage_one_stamp_covers_every_event_that_waited(db, authority):
    write_sign_and_stamp()
    authority.answer = lambda _: (503, b"")
    write_sign_and_stamp()
    write_sign_and_stamp()
    assert [(e.checkpoint_size, e.stamped_size) for e in read_evidence("T1").values()] == [(1, 1), (2, None), (3, None)]

    authority.answer = authority.stamp
    anchors.stamp_checkpoint()

    assert [(e.stamped_size, len(e.stamps)) for e in read_evidence("T1").values()] == [(1, 1), (3, 1), (3, 1)]


def test_a_dead_authority_does_not_hold_up_the_next(db, authority, settings):
    settings.TIMESTAMP_AUTHORITIES = [f"http://127.0.0.1:{free_port()}/", authority.url]
    write_sign_and_stamp()
    assert Anchor.objects.count() == 1


def test_a_password_in_an_authoritys_address_is_not_published(db, authority, settings):
    settings.TIMESTAMP_AUTHORITIES = [authority.url.replace("//", "//account:hidden@") + "?key=hidden"]
    write_sign_and_stamp()
    assert authority.url == f"http://{read_evidence('T1')[0].stamps[0].authority}/"


@pytest.mark.parametrize(
    "faulty",
    [
        pytest.param(lambda authority, query, text: (200, b"<html>Sign in</html>"), id="a page"),
        pytest.param(lambda authority, query, text: (200, bytes(100_000)), id="too long"),
        pytest.param(lambda authority, query, text: authority.stamp(b"not a request"), id="a rejection"),
        pytest.param(
            lambda authority, query, text: authority.stamp(timestamps.request_for("other").as_bytes()), id="other text"
        ),
        pytest.param(
            lambda authority, query, text: authority.stamp(timestamps.request_for(text).as_bytes()), id="a replay"
        ),
    ],
)
def test_an_answer_that_is_not_a_fresh_stamp_of_the_checkpoint_is_not_kept(db, authority, faulty):
    write()
    signer.sign_checkpoint()
    text = Note.parse(anchors.Checkpoint.objects.get().note).text
    authority.answer = lambda query: faulty(authority, query, text)

    anchors.stamp_checkpoint()

    assert (authority.requests, Anchor.objects.count()) == (1, 0)
