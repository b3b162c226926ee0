"""A record with some history, its bundle, and ways to tamper with either."""

import io
import zipfile

from django.db import connection

from audit import evidence, signer, triggers
from audit.proofs.notes import VerifierKey
from audit.proofs.outside import Outside
from audit.proofs.verifier import verify_bundle
from registry.permissions import ANYONE, access_to
from registry.sealing.bundles import make_bundle
from tests import factories


def lived(owner):
    """Events: 0 sealed, 1 amended (H2's prior to 0.4), 2 a result for H1, 3 a result for H2."""
    trial_id = factories.sealed(
        owner, factories.hypothesis("H1"), factories.hypothesis("H2", prior=0.2), outside_ids=["NCT00000001"]
    )
    signer.sign_checkpoint()
    factories.amend(trial_id, owner, {"key": "H2", "prior": 0.4})
    factories.report(trial_id, owner, "H1")
    factories.report(trial_id, owner, "H2", p="<0.001", estimate=0.75, ci=[0.64, 0.89])
    signer.sign_checkpoint()
    return trial_id


def members_of(trial_id, viewer=ANYONE):
    signer.sign_checkpoint()
    with zipfile.ZipFile(io.BytesIO(b"".join(make_bundle(access_to(trial_id, viewer))))) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer


def verify(members, vkey=None, **outside):
    file = zipped(members) if isinstance(members, dict) else members
    return verify_bundle(file, VerifierKey.parse(vkey or evidence.current_vkey()), Outside(**outside))


def statuses(report):
    return {name: finding.status for name, finding in report.findings.items() if finding.status != "not_checked"}


def said(report):
    return "\n".join(text for finding in report.findings.values() for text in (finding.summary, *finding.problems))


def tamper(*statements, parameters=()):
    with triggers.lifted(), connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement, parameters or None)
            assert cursor.rowcount, statement
