import io
import json
import os
import shutil
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest

from audit import signer
from audit.proofs.checkpoints import InclusionProof
from audit.proofs.encoding import to_base64
from tests import factories
from tests.audit.events import write
from tests.audit.records import statuses, verify

pytestmark = pytest.mark.django_db
DEBIAN_GOPATH = Path("/usr/share/gocode")


def read_all(client, path):
    page = {"results": [], "next": f"/api/v1/{path}?page_size=7"}
    while page["next"]:
        page = client.get(page["next"]).json()
        yield from page["results"]


@pytest.mark.skipif(
    not shutil.which("go") or not (DEBIAN_GOPATH / "src/golang.org/x/mod").exists(),
    reason="Go and golang-golang-x-mod-dev are not installed",
)
def test_gos_sumdb_packages_accept_our_checkpoints_and_proofs_and_refuse_edited_ones(client):
    for _ in range(36):
        write()
        signer.sign_checkpoint()
    signer.rotate_key(reason="Routine", overlap=timedelta(1))
    old_vkey, new_vkey = (key["vkey"] for key in read_all(client, "log/keys"))
    latest, sound = client.get("/api/v1/log/checkpoint").text, []
    for leaf in read_all(client, "log/leaves"):
        proof = InclusionProof.parse(client.get("/api/v1/log/inclusion", {"index": leaf["index"]}).text)
        hashes = list(map(to_base64, proof.hashes))
        sound.append(
            {
                "Vkey": new_vkey,
                "Checkpoint": proof.checkpoint,
                "Leaf": leaf["leaf"],
                "Index": proof.index,
                "Proof": hashes,
            }
        )
    for earlier in read_all(client, "log/checkpoints"):
        hashes = client.get("/api/v1/log/consistency", {"old": earlier["size"]}).text.split()
        sound.append({"Vkey": old_vkey, "Checkpoint": latest, "Earlier": earlier["note"], "Proof": hashes})
    edited = [
        sound[5] | {"Leaf": sound[6]["Leaf"]},
        sound[5] | {"Checkpoint": latest.replace("\n37\n", "\n38\n")},
        sound[42] | {"Proof": sound[42]["Proof"][::-1]},
    ]

    checker = subprocess.run(
        ["go", "run", Path(__file__).parent / "proofs/go_checker/main.go"],
        input=json.dumps(sound + edited).encode(),
        env=os.environ | {"GO111MODULE": "off", "GOPATH": str(DEBIAN_GOPATH)},
        stdout=subprocess.PIPE,
        check=True,
    )

    assert json.loads(checker.stdout) == [True] * 74 + [False] * 3


def test_what_the_routes_give_is_what_the_verifier_takes(client, reported):
    signer.sign_checkpoint()
    bundle, key = client.get(f"/api/v1/trials/{reported}/bundle.zip"), client.get("/api/v1/log/key")
    leaves = client.get("/api/v1/log/leaves.txt").getvalue()

    report = verify(io.BytesIO(bundle.content), key.text.strip(), leaves=io.BytesIO(leaves))

    assert statuses(report) == dict.fromkeys(["intact", "ordered", "recomputed", "complete"], "passed")
    assert (bundle["Content-Type"], key["Content-Type"]) == ("application/zip", "text/plain; charset=utf-8")


def test_what_is_not_signed_yet_can_be_asked_for_again(client, sealed):
    for path in (f"trials/{sealed}/bundle.zip", "log/checkpoint", "log/key"):
        response = client.get(f"/api/v1/{path}")
        assert (response.status_code, response["Retry-After"]) == (503, "2")


def test_an_outsider_gets_no_bundle_of_a_draft_or_an_embargoed_trial(client, owner, draft):
    embargoed = factories.sealed(owner, embargo_until=factories.in_days(9))
    assert [client.get(f"/api/v1/trials/{each}/bundle.zip").status_code for each in (draft, embargoed)] == [404, 403]


@pytest.mark.parametrize(
    ("query", "status"),
    [
        ("inclusion", 400),
        ("inclusion?index=-1", 400),
        ("inclusion?index=1", 404),
        ("inclusion?index=0&size=2", 404),
        ("consistency?old=0", 400),
        ("consistency?old=2", 400),
        (f"consistency?old=1&size={10**30}", 400),
    ],
)
def test_a_proof_that_cannot_exist_is_refused(client, query, status):
    write()
    signer.sign_checkpoint()
    assert client.get(f"/api/v1/log/{query}").status_code == status


def test_the_api_gives_the_review_and_the_trail_as_csv(client, reported):
    review = client.get(f"/api/v1/trials/{reported}/review/").json()
    assert [answer["topic"] for answer in review["answers"]] == ["seal", "changes", "reporting", "siblings"]
    assert review["problems"] == [] and "1 of 1 hypothesis reported" in review["paragraph"]
    assert "Version 1 was sealed" in client.get(f"/api/v1/trials/{reported}/audit.csv").text
