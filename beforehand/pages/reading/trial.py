"""A record's own pages: its hypotheses, each sealed version, and how to cite it."""

from django.http import HttpResponse

from beforehand.pages.reading.frame import Visit, record_page
from registry.errors import NotFound
from registry.later_news import read_later_news
from registry.siblings import read_siblings
from reports import presenter
from reports.citation import citation
from reports.diffs import plan_facts
from reports.paragraphs import paragraphs
from reports.presenter.links import later_news
from reports.trail import declaration

HYPOTHESES_A_PAGE = 20


@record_page(is_main=True)
def trial(visit: Visit) -> HttpResponse:
    record = visit.record
    keys, wanted = list(record.by_key), visit.request.GET.get("hypothesis")
    page = visit.page_of(record.hypotheses, HYPOTHESES_A_PAGE, showing=keys.index(wanted) if wanted in keys else None)
    context = {
        "page": page,
        "overview": presenter.overview(record, list(page)),
        "hypotheses": [presenter.present_hypothesis(record, hypothesis) for hypothesis in page],
        "interpretation": presenter.interpretation(record),
        "details": plan_facts(record.details, without=("title", "summary")),
        "siblings": read_siblings(visit.access) if record.versions else [],
        "later_news": [later_news(news) for news in read_later_news(list(page))],
        "charts_url": visit.urls["reviewer" if visit.token else "trial"] + "charts/",
        "latest_version_url": record.versions and visit.url("version", record.version),
    }
    return visit.render("reading/trial.html", context, tab="trial")


@record_page()
def version(visit: Visit, number: int) -> HttpResponse:
    """The whole plan as it stood once this version was sealed."""
    record = visit.record
    if not 1 <= number <= record.version:
        raise NotFound(f"This record has no version {number}. Its latest is version {record.version}.")
    sealed = record.versions[number - 1]
    standing = {entry.fields["key"]: entry for version in record.versions[:number] for entry in version.entries}
    page = visit.page_of(list(standing.values()), HYPOTHESES_A_PAGE)
    context = {
        "version": sealed,
        "signer": record.name_in(sealed.event.number),
        "declaration": declaration(sealed),
        "details": plan_facts(sealed.details),
        "files": [
            file | {"url": visit.url("file", file["sha256"])}
            for version in record.versions[:number]
            for file in version.files
        ],
        "page": page,
        "entries": [(entry, plan_facts(entry.fields), record.by_key[entry.fields["key"]].counted) for entry in page],
        "earlier_url": number > 1 and visit.url("version", number - 1),
        "later_url": number < record.version and visit.url("version", number + 1),
    }
    return visit.render("reading/version.html", context, tab="trail")


@record_page()
def cite(visit: Visit) -> HttpResponse:
    record = visit.record
    context = {
        "paragraphs": paragraphs(record),
        "citations": record.id and {style: citation(record, style) for style in ("text", "bibtex", "ris")},
    }
    return visit.render("reading/cite.html", context, tab="cite")
