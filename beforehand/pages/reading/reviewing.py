"""The reviewer's pages: the four questions, and the trail."""

from typing import Any

from django.http import HttpResponse

from audit.evidence import current_vkey
from beforehand.pages.reading.frame import Visit, record_page
from reports.review import review_of
from reports.timeline import SOURCES
from reports.trail import read_trail

EVENTS_A_PAGE = 25
CHANGES_SHOWN = 40  # of one event, before it needs a page of its own
CHANGES_A_PAGE = 200


@record_page()
def reviewer(visit: Visit) -> HttpResponse:
    review = review_of(visit.access, visit.record, visit.problems)
    context = {
        "review": review,
        "sources": SOURCES,
        "verify_command": f'beforehand verify {visit.record.id}-bundle.zip --key "{current_vkey() or "KEY"}"',
    }
    return visit.render("reading/reviewer.html", context, tab="reviewer")


@record_page()
def trail(visit: Visit) -> HttpResponse:
    entries = read_trail(visit.access, visit.record)
    chosen = [entry for entry in entries if str(entry.number) == visit.request.GET.get("event")]
    if chosen:
        page: Any = visit.page_of(chosen[0].changes, CHANGES_A_PAGE)
        shown = [(chosen[0], page.object_list)]
    else:
        page = visit.page_of(entries, EVENTS_A_PAGE)
        shown = [(entry, entry.changes[:CHANGES_SHOWN]) for entry in page]
    context = {
        "page": page,
        "is_one_event": bool(chosen),
        "entries": [
            (entry, changes, any(one.before for one in changes), entry.version and visit.url("version", entry.version))
            for entry, changes in shown
        ],
    }
    return visit.render("reading/trail.html", context, tab="trail")
