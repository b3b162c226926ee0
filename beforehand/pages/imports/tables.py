"""Uploading or pasting a table, checking it and storing it."""

from collections.abc import Callable

from django import forms
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.http import require_safe

from accounts import rate_limits
from beforehand.pages.common import access_for, sent
from beforehand.pages.context import TrialContext
from beforehand.pages.decorators import trial_page
from beforehand.pages.forms import FileInput, add_faults
from beforehand.pages.imports.recording import Recording
from beforehand.pages.imports.review import lay_out, spread_shared_answers
from beforehand.pages.imports.work import Saved, State, Store, Work, Worksheet, import_page
from registry import limits
from registry.actions import uploads
from registry.errors import Invalid, TooLarge
from registry.importers.tables import HYPOTHESES, RESULTS, TableMapping, read_mapping, read_table
from registry.importers.tables.templates import MEDIA_TYPES, Format, hypotheses_template, results_template
from registry.permissions import Access
from registry.records.load import load_record
from reports.exports.files import File
from reports.wording.numbers import count

Reviewer = Callable[[Access, bytes, TableMapping, str], uploads.Review]
Preparer = Callable[[bytes, TableMapping, str], Store]


class TableForm(forms.Form):
    file = forms.FileField(
        label="Choose a file",
        help_text=f"CSV, TSV or XLSX, up to {limits.REQUEST_BYTES // 2**20} MB.",
        required=False,
        widget=FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}),
    )
    pasted = forms.CharField(
        label="Or paste cells from a spreadsheet",
        help_text="Include the row of headers.",
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 6, "class": "input--code", "wrap": "off", "spellcheck": "false"}),
    )

    def clean(self) -> None:
        if not self.errors and bool(self.cleaned_data["file"]) == bool(self.cleaned_data["pasted"].strip()):
            self.add_error("file", "Choose a file or paste cells: one of the two.")

    def upload(self) -> tuple[str, bytes]:
        if file := self.cleaned_data["file"]:
            return file.name, file.read()
        return "pasted.txt", self.cleaned_data["pasted"].encode("utf-8-sig")


@import_page
@trial_page(TrialContext, locks=False)
def upload_results(ctx: TrialContext) -> HttpResponse:
    request, access, trial_id = ctx.request, ctx.access, ctx.trial.public_id
    uploads.check_can_submit(access)

    def prepare(content: bytes, mapping: TableMapping, name: str) -> Store:
        prepared = uploads.prepare_upload(
            trial_id=trial_id, content=content, mapping=mapping, by=access.viewer, name=name
        )

        def store() -> Saved:
            stored = uploads.store_upload(*prepared)
            return Saved(f"You have recorded {count(len(stored), 'result')}.", reverse("manage", args=[trial_id]))

        return store

    return _step(request, access, "results", uploads.review_results, prepare)


@import_page
@trial_page(TrialContext, locks=False)
def upload_hypotheses(ctx: TrialContext) -> HttpResponse:
    request, access, trial_id = ctx.request, ctx.access, ctx.trial.public_id
    uploads.check_can_add_hypotheses(access)

    def review(access: Access, content: bytes, mapping: TableMapping, _name: str) -> uploads.Review:
        return uploads.review_hypotheses(access, content, mapping)

    def prepare(content: bytes, mapping: TableMapping, _name: str) -> Store:
        add = uploads.prepare_hypotheses(access, content, mapping)

        def store() -> Saved:
            _, saved = add()
            message = f"{count(len(saved), 'hypothesis', 'hypotheses')} saved, and not yet sealed."
            return Saved(message, reverse("draft", args=[trial_id]))

        return store

    return _step(request, access, "hypotheses", review, prepare)


@require_safe
@trial_page(TrialContext)
def results_template_file(ctx: TrialContext) -> HttpResponse:
    rate_limits.spend("export", ctx.request)
    targets, extension = uploads.awaited_targets(load_record(ctx.access)), _extension(ctx.request)
    return File(f"results.{extension}", MEDIA_TYPES[extension], results_template(targets, extension)).response()


@login_required
@require_safe
def hypotheses_template_file(request: HttpRequest) -> HttpResponse:
    extension, trial_id = _extension(request), request.GET.get("trial")
    begun = uploads.unfinished_hypotheses(access_for(request, trial_id)) if trial_id else []
    template = hypotheses_template(extension, [fields.as_dict() for fields in begun])
    return File(f"hypotheses.{extension}", MEDIA_TYPES[extension], template).response()


def _extension(request: HttpRequest) -> Format:
    return "xlsx" if request.GET.get("type") == "xlsx" else "csv"


def _mapping(state: State) -> TableMapping:
    # The page lists the rows that hold no result, so leaving them out hides nothing.
    return read_mapping({**state.answers, "skip_empty": True})


def _step(request: HttpRequest, access: Access, kind: str, reviewer: Reviewer, prepare: Preparer) -> HttpResponse:
    work = Work.of(request)
    if work is None:
        return _upload(request, access, kind)
    state = work.state
    if request.method == "POST":
        if ("sheet",) in work.changed:
            state.answers = {name: answer for name, answer in state.answers.items() if name == "sheet"}
        return work.save_or_go_on(request, access.trial, lambda: prepare(work.content, _mapping(state), state.name))

    spread_shared_answers(work, lambda: reviewer(access, work.content, _mapping(state), state.name))
    review, sheet = reviewer(access, work.content, _mapping(state), state.name), Worksheet(work)
    recording = Recording.of(access.trial, load_record(access), review.readings) if kind == "results" else None
    context = lay_out(review, sheet, recording) | sheet.context(access.trial)
    return render(request, "imports/review.html", context | {"kind": kind})


def _upload(request: HttpRequest, access: Access, kind: str) -> HttpResponse:
    form = TableForm(sent(request), request.FILES or None)
    if form.is_valid():
        rate_limits.spend("import", request)
        name, content = form.upload()
        try:
            read_table(content, RESULTS if kind == "results" else HYPOTHESES, _mapping(State(name)))
        except (Invalid, TooLarge) as refusal:
            add_faults(form, refusal.faults, {"/file": "file" if form.cleaned_data.get("file") else "pasted"})
        else:
            return Work.begin(request, content, State(name)).go_on(request)
    context = {"trial": access.trial, "kind": kind, "form": form}
    return render(request, "imports/upload.html", context, status=400 if form.errors else 200)
