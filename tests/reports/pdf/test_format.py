import io
import pickle
import re
import shutil
import subprocess
import sys
import threading
from base64 import b64encode
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from html import escape, unescape
from http.server import HTTPServer, SimpleHTTPRequestHandler
from xml.etree import ElementTree

import orjson
import pytest
from PIL import Image

from reports.blocks import Cell, Column, Table
from reports.exports.record_json import record_json, to_bytes
from reports.pdf import parts
from reports.pdf.binder import Binder
from reports.pdf.contents import contents
from reports.pdf.printable import printable_html
from tests import factories as f
from tests.reports import cases
from tests.reports.pdf_text import Pdf, lacking, render_pdf
from tests.servers import CHECKOUT


@pytest.fixture
def in_parts(owner, monkeypatch):
    """A record and its PDF, bound from several parts as a long one is."""
    monkeypatch.setattr(parts, "_ENOUGH", 40)
    record, progress = f.record(cases.many(owner, 4)), []
    content = render_pdf(record, on_progress=progress.append)
    assert len(progress) > 3 and progress == sorted(progress) and progress[-1] == 4
    return record, Pdf(content)


def tags(element):
    yield element
    for child in element["/K"]:
        if hasattr(child := child.get_object(), "keys") and "/S" in child:
            assert child["/P"] == element
            yield from tags(child)


def test_it_declares_and_carries_what_pdf_a_3a_requires(in_parts):
    record, pdf = in_parts
    root = pdf.root_object
    metadata = ElementTree.fromstring(root["/Metadata"].get_data())
    declared = {name.rpartition("}")[2]: value for one in metadata.iter() for name, value in one.items()}
    assert (declared["part"], declared["conformance"]) == ("3", "A")
    assert pdf.metadata.title == record.details.title and pdf.trailer["/ID"]
    assert root["/OutputIntents"][0]["/S"] == "/GTS_PDFA1" and root["/MarkInfo"]["/Marked"] and root["/Lang"] == "en-GB"
    [source] = (file.get_object() for file in root["/AF"])
    assert (source["/AFRelationship"], source["/EF"]["/F"]["/Subtype"]) == ("/Source", "/application/json")
    assert pdf.attachments["record.json"] == [to_bytes(record_json(record))]
    for font in (font.get_object() for page in pdf.pages for font in page["/Resources"]["/Font"].values()):
        assert font["/ToUnicode"] and font["/DescendantFonts"][0]["/FontDescriptor"]["/FontFile2"]


def test_it_is_tagged_as_one_document_whose_charts_are_described(in_parts):
    _, pdf = in_parts
    tree = pdf.root_object["/StructTreeRoot"]
    elements = list(tags(tree["/K"][0].get_object()))
    assert {one["/S"] for one in elements} >= {"/Document", "/H1", "/H2", "/H3", "/Table", "/TH", "/BlockQuote"}
    described = [one["/Alt"] for one in elements if one["/S"] == "/Figure"]
    assert len(described) == 12 and all(described)
    ids = [one["/ID"] for one in elements if "/ID" in one]
    assert len(ids) == len(set(ids))
    names = tree["/IDTree"]["/Names"]
    assert names[::2] == sorted(ids) == [one.get_object()["/ID"] for one in names[1::2]]
    headers = {header for one in elements if one["/S"] == "/TD" for header in one["/A"]["/Headers"]}
    assert headers and headers <= set(ids)
    numbers = tree["/ParentTree"]["/Nums"]
    parents = dict(zip(numbers[::2], numbers[1::2], strict=True))
    for page in pdf.pages:
        assert {one.get_object().raw_get("/Pg") for one in parents[page["/StructParents"]]} == {page.indirect_reference}


def test_each_cell_names_the_header_of_its_row_and_of_its_column(owner):
    record = f.record(cases.strong(owner))
    tables = [item for item in contents(record) if isinstance(item, Table)]
    tables += [one for item in contents(record) for one in getattr(item, "beside", ()) if isinstance(one, Table)]
    document = Pdf(render_pdf(record)).root_object["/StructTreeRoot"]["/K"][0].get_object()
    cells = [one for one in tags(document) if one["/S"] == "/TD"]
    assert len(cells) == sum(len(table.rows) * (len(table.columns) - 1) for table in tables) > 10
    assert all(len(cell["/A"]["/Headers"]) == 2 for cell in cells)


def test_every_object_is_where_the_cross_references_say(in_parts):
    _, pdf = in_parts
    assert len({container for container, _ in pdf.xref_objStm.values()}) > 1
    assert {*pdf.xref[0], *pdf.xref_objStm} == set(range(1, pdf.trailer["/Size"]))
    # A strict reader raises if an object's number or position is not the one that was promised.
    assert all(pdf.get_object(number) is not None for number in range(1, pdf.trailer["/Size"]))


def test_a_picture_such_as_a_coloured_emoji_survives_binding():
    from reports.pdf.typesetter import Attached, typeset

    picture, png, binder = Image.new("RGBA", (3, 2), (200, 80, 10, 128)), io.BytesIO(), Binder()
    picture.save(png, "PNG")
    address = f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
    html = f'<html lang="en"><h1>Fox</h1><img alt="Fox" src="{address}">'
    typeset(binder, html, {}, [Attached("record.json", "", b"{}", datetime(2027, 1, 1, tzinfo=UTC))])
    [bound] = Pdf(binder.finish()).pages[0].images
    assert bound.image.tobytes() == picture.tobytes()


def test_pages_are_numbered_and_bookmarks_and_links_lead_to_their_subjects(in_parts):
    record, pdf = in_parts
    assert {(round(page.mediabox.width), round(page.mediabox.height)) for page in pdf.pages} == {(595, 842)}
    assert not any(lacking(text, [f"{record.id} · page {n}"]) for n, text in enumerate(pdf.texts, 1))
    pages = {mark.title: pdf.get_destination_page_number(mark) for mark in pdf.outline}
    assert list(pages)[:2] == ["Summary", "H1: Fewer events of kind 1"] and list(pages)[-1].startswith("How to verify")
    assert not any(lacking(pdf.texts[page], [title.replace(":", "")]) for title, page in list(pages.items())[1:])
    links = [pdf.named_destinations[link.get_object()["/Dest"]] for link in pdf.pages[0]["/Annots"]]
    assert list(map(pdf.get_destination_page_number, links)) == list(pages.values())[1:5]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH.")
def test_text_of_any_length_and_script_stays_text_and_inside_the_margins(owner, tmp_path):
    (path := tmp_path / "report.pdf").write_bytes(render_pdf(f.record(cases.long_text(owner)), "letter"))
    layout = ElementTree.fromstring(subprocess.check_output(["pdftotext", "-bbox", path, "-"]))
    words = layout.findall(".//{*}word")
    assert {(page.get("width"), page.get("height")) for page in layout.findall(".//{*}page")} == {
        ("612.000000", "792.000000")
    }
    assert all(float(word.get("xMin")) > 47 and float(word.get("xMax")) < 565 for word in words)
    text = "".join(word.text for word in words)
    assert not lacking(
        text, ["<b>not bold</b> <img src=missing.png>", cases.SCRIPTS["Greek"], cases.SCRIPTS["Russian"]]
    )
    assert text.count("x") >= 300
    attached = orjson.loads(Pdf(path.read_bytes()).attachments["record.json"][0])
    assert [one["statement"] for one in attached["hypotheses"][1:]] == list(cases.SCRIPTS.values())


def test_characters_that_cannot_be_printed_break_neither_the_metadata_nor_our_figures(owner):
    trial_id = f.sealed(owner, f.hypothesis(measure="ratio\u202e", worthwhile=0.85), title="A \ufffe\uf0b3 </title>")
    pdf = Pdf(render_pdf(f.record(trial_id)))
    assert pdf.xmp_metadata.dc_title == {"x-default": "A \ufffd\ufffd </title>"}
    assert not lacking(pdf.text, ["below 1; worthwhile beyond 0.85"])


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="pdftotext is not on PATH.")
def test_a_minus_sign_stays_before_its_figure_after_a_measure_in_arabic(owner):
    trial_id = f.sealed(owner, f.hypothesis(scale="difference", measure="وفيات"))
    f.report(trial_id, owner, estimate=-3.25, se=1)
    layout = subprocess.check_output(["pdftotext", "-bbox", "-", "-"], input=render_pdf(f.record(trial_id)))
    words = [word.text for word in ElementTree.fromstring(layout).findall(".//{*}word")]
    assert {word for word in words if "3.25" in word} == {"−3.25"}


def test_endless_words_and_lines_are_tamed_without_touching_the_markup():
    html = f'<p id="{"a" * 500}">{"&amp;" * 500}</p><p>' + "a\n" * 500 + "</p>"
    tamed = ElementTree.fromstring(f"<div>{printable_html(html)}</div>")
    assert tamed[0].get("id") == "a" * 500
    assert tamed[0].text.replace("\u200b", "") == "&" * 500 and "&" * 41 not in tamed[0].text
    assert tamed[1].text == "a " * 500
    assert printable_html("<p>" + "a\ra\u2028a\r\n" * 200) == "<p>" + "a " * 600


@pytest.mark.parametrize("unit", ["word\xa0", "🦊", "( ", "i ", "aא", "\u1100", "a\u2060 ", "ภาษา", "&", "One. Two! "])
def test_no_text_leaves_a_long_search_for_the_end_of_a_line(unit):
    text = unit * (19_000 // len(unit))
    paragraphs = unescape(printable_html(f"<p>{escape(text)}</p>"))[3:-4].split("<br>")
    assert "".join(paragraphs).replace("\u200b", "") == text
    assert max(map(len, paragraphs)) < 1_600
    assert max(len(word) for one in paragraphs for word in re.split("[ \u200b]", one)) <= 40
    assert "One" not in text or all(one.endswith((". ", "! ")) for one in paragraphs)


def test_a_pile_of_accents_is_cut_short_and_a_real_stack_is_not():
    vietnamese = "e\u0323\u0302"
    tamed = printable_html(f"<p>{vietnamese} a{'\u0301' * 19_000}</p>")
    assert tamed == f"<p>{vietnamese} a{'\u0301' * 12}</p>"


def test_a_character_that_no_font_has_is_marked_and_kept_in_the_title(owner):
    unassigned, rare = "\U00050000", "\U00010d50"  # The second is of the Garay script, which is new.
    statement = f"Less {unassigned}{rare} pain ≤ α, بسم {'⸻' * 51}"
    pdf = Pdf(render_pdf(f.record(f.sealed(owner, f.hypothesis(statement=statement), title=f"A {rare}"))))
    assert not lacking(pdf.text, ["Less \ufffd\ufffd pain ≤ α"]) and "⸻" not in pdf.text
    assert pdf.metadata.title == f"A {rare}"
    assert {font.get_object()["/Encoding"] for font in pdf.pages[0]["/Resources"]["/Font"].values()} == {"/Identity-H"}


def test_a_table_of_long_texts_is_spread_over_parts():
    rows = [[Cell(f"{n} " + "é" * 20_000)] for n in range(12)]
    pieces = list(parts.parts([Table("", [Column("Text", 100)], rows)]))
    assert [[len(table.rows) for table in piece] for piece in pieces] == [[3]] * 4
    assert [row for [table] in pieces for row in table.rows] == rows


def test_the_renderer_fetches_neither_an_address_nor_a_file(tmp_path):
    from weasyprint.urls import FatalURLFetchingError

    from reports.pdf.typesetter import typeset

    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            asked.append(self.path)

    (picture := tmp_path / "picture.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg"/>')
    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            for address in picture.as_uri(), f"http://127.0.0.1:{server.server_port}/picture.svg":
                with pytest.raises(FatalURLFetchingError):
                    typeset(Binder(), f'<img src="{address}">', {}, [])
        finally:
            server.shutdown()
    assert not asked


ELSEWHERE = """
import django, pickle, sys
django.setup()
from reports.pdf.render import render_pdf
sys.stdout.buffer.write(render_pdf(pickle.load(sys.stdin.buffer)))
"""


def test_a_record_gives_the_same_bytes_in_any_process_whatever_other_trials_do(owner, monkeypatch):
    trial_id = f.sealed(owner, f.hypothesis(statement=cases.SCRIPTS["Chinese"]), outside_ids=["NCT01206062"])
    f.report(trial_id, owner, estimate=0.8, se=0.1)
    first = render_pdf(f.record(trial_id))
    other = f.sealed(owner, f.hypothesis(statement=cases.SCRIPTS["Greek"]))
    assert render_pdf(f.record(other)) != first
    record = f.record(trial_id)
    assert render_pdf(record) == first

    monkeypatch.setenv("PYTHONHASHSEED", "7")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    sent = pickle.dumps(replace(record, read_people=partial(dict, record.people)))
    assert subprocess.check_output([sys.executable, "-c", ELSEWHERE], input=sent, cwd=CHECKOUT) == first
