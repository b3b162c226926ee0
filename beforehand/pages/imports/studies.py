"""Finding a ClinicalTrials.gov record, and starting a draft from it."""

from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from accounts import rate_limits
from beforehand.pages.common import require_form, sent, user_of, viewer_of
from beforehand.pages.forms import FileInput
from beforehand.pages.imports.work import Saved, State, Work, Worksheet, import_page
from registry.actions.ctgov import check_is_same_trial, cited_nct_ids, start_draft
from registry.errors import Conflict, RegistryError
from registry.importers.ctgov.client import Found, Unavailable, fetch_study, search_studies
from registry.importers.ctgov.drafting import propose_draft
from registry.importers.ctgov.study import Study, load_study, nct_id_in
from registry.models import Trial
from registry.queries.same_study import records_of_study
from registry.records.record import Record
from reports.wording.field_labels import FIELD_NAMES, value_text


class StudyForm(forms.Form):
    query = forms.CharField(
        label="NCT number",
        help_text="Such as NCT01206062. The address of the study’s page will do, or words to search for.",
        required=False,
        max_length=300,
        widget=forms.TextInput({"autocomplete": "off", "spellcheck": "false"}),
    )
    file = forms.FileField(
        label="Or upload the saved record",
        help_text="On the study’s page at ClinicalTrials.gov, download it as JSON.",
        required=False,
        widget=FileInput({"accept": ".json"}),
    )

    found: list[Found] | None = None
    unreachable: str | None = None  # the study that the user must download themselves

    def look_up(self, request: HttpRequest) -> Study | None:
        """The study, if the form names one. Otherwise the form holds errors, or the studies that a search found."""
        if not self.is_valid():
            return None
        file, query = self.cleaned_data["file"], request.POST.get("chosen") or self.cleaned_data["query"]
        nct_id, is_search = nct_id_in(query), request.method != "POST"
        try:
            if is_search:
                rate_limits.spend("import", request)
                self.found = search_studies(settings.CTGOV_URL, query)
            elif file or nct_id:
                rate_limits.spend("import", request)
                return load_study(file.read(), nct_id=nct_id) if file else fetch_study(settings.CTGOV_URL, str(nct_id))
            elif not query:
                self.add_error("query", "Give the study’s NCT number, or upload its record.")
        except RegistryError as refusal:
            self.unreachable = nct_id if isinstance(refusal, Unavailable) else None
            for fault in refusal.faults:
                self.add_error("query" if fault.pointer == "/nct_id" else "file", fault.detail)
        return None


def find_study(request: HttpRequest, record: Record | None = None, trial: Trial | None = None) -> HttpResponse:
    """The first step, for a new draft or for a record's results. A search has an address, so Back returns to it."""
    words = request.GET.get("query", "").strip()
    form = StudyForm(sent(request) if request.method == "POST" or not words else request.GET, request.FILES or None)
    form.initial["query"] = next(iter(cited_nct_ids(record)), "") if record else ""
    if study := form.look_up(request):
        try:
            if record:
                check_is_same_trial(record, study)
            return Work.begin(request, study.snapshot, State(study.contents.nct_id, study.fetched)).go_on(request)
        except Conflict as conflict:
            form.add_error("file" if form.cleaned_data["file"] else "query", str(conflict))
    if request.method == "POST" and not form.errors:
        return redirect(f"{request.path}?{urlencode({'query': form.cleaned_data['query']})}")
    context = {"form": form, "trial": trial}
    return render(request, "imports/find_study.html", context, status=400 if form.errors else 200)


def study_of(work: Work) -> Study:
    return load_study(work.content, fetched=work.state.fetched)


@login_required
@require_form
@import_page
def import_ctgov(request: HttpRequest) -> HttpResponse:
    """There is no trial yet, and so no `trial_page`."""
    if request.method == "POST":
        rate_limits.spend("write", request)
    if (work := Work.of(request)) is None:
        return find_study(request)
    study = study_of(work)

    def store() -> Saved:
        keys = None if "all" in request.POST else set(request.POST.getlist("keys"))
        trial, _ = start_draft(study=study, by=viewer_of(request), keys=keys)
        message = f"Draft started from {study.contents.nct_id}. Now give each hypothesis its prior."
        return Saved(message, reverse("draft", args=[trial.public_id]))

    if request.method == "POST":
        return work.save(request, store)
    proposal = propose_draft(study)
    context = {
        "study": study,
        "proposal": proposal,
        "same": records_of_study(study.ids, user_of(request)),
        "details": [(FIELD_NAMES[name], value_text(name, value)) for name, value in proposal.details.items()],
    }
    return render(request, "imports/proposal.html", context | Worksheet(work).context())
