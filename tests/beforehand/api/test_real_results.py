"""Published results, from the records NCT01206062, NCT04280705 and NCT00094302 at ClinicalTrials.gov."""

import io
import re
from html import unescape

import pytest
from django.utils.html import strip_tags
from pypdf import PdfReader

from tests.factories import hypothesis

RESULTS = [
    # key, direction predicted, the result, its bound, and that bound in words, rounded up
    ("SPRINT", "lower", {"p": "<0.001", "estimate": 0.75, "ci": [0.64, 0.89]}, 0.9876, "at most 98.8%"),
    ("ACTT-1", "higher", {"p": "<0.001", "estimate": 1.29, "ci": [1.12, 1.49]}, 0.9903, "at most 99.03%"),
    ("TOPCAT", "lower", {"p": 0.14, "estimate": 0.89, "ci": [0.77, 1.04]}, 0.5721, "at most 57.3%"),
    ("TOPCAT-renal", "lower", {"p": "<0.01", "estimate": 1.49, "ci": [1.18, 1.87]}, 0.5, "point the opposite way"),
]


def sections(text):
    """Each hypothesis's statement, and the longest text that follows it before the next statement."""
    pieces = re.split(r"Statement of ([\w-]+)\.", " ".join(text.split()))
    found = {}
    for key, piece in zip(pieces[1::2], pieces[2::2], strict=True):
        found[key] = max(found.get(key, ""), piece, key=len)
    return found


def test_four_real_results_read_rightly_in_the_api_on_the_page_and_in_the_pdf(api, anyone, client):
    hypotheses = [
        hypothesis(key, prior=0.5, direction=direction, statement=f"Statement of {key}.")
        for key, direction, *_ in RESULTS
    ]
    trial = "trials/{id}/".format_map(api.post("trials/", {"title": "Real results", "hypotheses": hypotheses}).data)
    api.post(trial + "seal/", {"data_seen": "none"})
    stored = api.post(trial + "results/", [{"hypothesis": key, **sent} for key, _, sent, *_ in RESULTS]).data
    assert [one["result"] for one in anyone.get(trial).data["hypotheses"]] == stored

    page = sections(unescape(strip_tags(client.get(f"/{trial}").text.replace("<", " <"))))
    report = PdfReader(io.BytesIO(anyone.get(trial + "report.pdf").content))
    pdf = sections(" ".join(one.extract_text() for one in report.pages))
    for (key, _, _, bound, words), result in zip(RESULTS, stored, strict=True):
        assert result["assessment"]["posterior_at_most"] == pytest.approx(bound, abs=1e-4)
        for text in (result["assessment"]["summary"], page[key], pdf[key]):
            assert words in text, key

    sprint, *_, renal = (result["assessment"] for result in stored)
    assert [result["assessment"]["kind"] for result in stored] == ["bound", "bound", "bound", "opposite"]
    assert (round(sprint["data"]["p"], 5), sprint["data"]["p_source"]) == (0.00063, "interval")
    assert "0.00063" in page["SPRINT"] and "0.00063" in pdf["SPRINT"]
    # Eq. 1 as printed would turn this harm into a probability of 0.987.
    for text in (renal["summary"], page["TOPCAT-renal"], pdf["TOPCAT-renal"]):
        assert not re.search(r"9\d\.\d%", text)
