"""The reviewer's pages: the four questions, the trail, and a prior of one's own."""

from typing import Any
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render

from accounts.rate_limits import spend
from audit.evidence import current_vkey
from beforehand.pages.forms import ChanceField
from beforehand.pages.reading.frame import Visit, record_page
from registry.record import Record
from reports import presenter
from reports.presenter.overview import summary_table
from reports.presenter.terms import excerpt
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


class OwnPriorForm(forms.Form):
    hypothesis = forms.ChoiceField(error_messages={"invalid_choice": "Choose one of this record’s hypotheses."})
    prior = ChanceField(
        label="Your prior", help_text="Before this trial, how likely would you have thought the hypothesis to be true?"
    )

    def __init__(self, record: Record, data: dict[str, str]) -> None:
        super().__init__(data)
        self.fields["hypothesis"].choices = [  # type: ignore[attr-defined]
            (one.key, f"{one.key}: {excerpt(one.counted.fields['statement'], 60)}") for one in record.hypotheses
        ]


@record_page()
def own_prior(visit: Visit) -> HttpResponse:
    spend("calculate", visit.request)
    record = visit.record
    form = OwnPriorForm(record, {"hypothesis": record.hypotheses[0].key, "prior": "50", **visit.request.GET.dict()})
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        hypothesis = record.by_key[form.cleaned_data["hypothesis"]]
        query = urlencode({name: form.data[name] for name in form.fields})
        context |= {
            "yours": presenter.under_own_prior(hypothesis, form.cleaned_data["prior"]),
            "theirs": summary_table(record, [hypothesis]),
            "hypothesis_url": f"{visit.urls['trial']}?{urlencode({'hypothesis': hypothesis.key})}",
            "link": f"{settings.SITE_URL}{visit.urls['own_prior']}?{query}",
            "link_is_secret": bool(visit.token),
        }
    if "HX-Request" in visit.request.headers:
        return render(visit.request, "reading/own_prior_reading.html", context)
    return visit.render("reading/own_prior.html", context, tab="own_prior", status=400 if form.errors else 200)
