from collections.abc import Callable, Iterable
from typing import Any
from urllib.parse import quote

from django.http import HttpResponse, HttpResponseBase
from pydantic import BaseModel, Field
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request

from beforehand.api.base import ApiView, operation
from beforehand.api.bodies import answer_list
from beforehand.api.paging import Query
from beforehand.api.records import shapes
from registry.actions import uploads
from registry.actions.results import PreparedResults
from registry.errors import FieldError, Invalid
from registry.importers.tables import TableMapping, read_mapping
from registry.importers.tables.templates import MEDIA_TYPES, Format, hypotheses_template, results_template
from registry.records.load import load_record
from reports.exports.files import File
from reports.exports.record_json import result_json

_HEADER_CHARACTERS = 1_000
_FILES = tuple(media_type.partition(";")[0] for media_type in MEDIA_TYPES.values())


class TableUpload(BaseModel):
    file: bytes = Field(description="CSV, TSV or XLSX.")
    mapping: TableMapping | None = Field(None, description="JSON: answers to the questions that a 400 has asked.")


class TemplateQuery(Query):
    type: Format = "csv"


class ResultsUpload(ApiView):
    parser_classes = [MultiPartParser]

    def prepare(self, request: Request, trial_id: str) -> tuple[uploads.Review, PreparedResults]:
        uploads.check_can_submit(self.access())
        content, mapping = _read_form(request)
        name = str(request.FILES["file"])
        return uploads.prepare_upload(trial_id=trial_id, content=content, mapping=mapping, by=self.viewer, name=name)

    @operation(
        "Upload a table of results",
        form=TableUpload,
        answers={201: list[shapes.Result]},
        writes=True,
        rate="import",
        prepare=prepare,
    )
    def post(self, request: Request, trial_id: str) -> HttpResponseBase:
        """Stores every row or none, with the cells that were used and the file's digest. The file stays private to you.

        Columns named like a result's fields need no mapping. Where a row's hypothesis, scale, sign or sides are in
        doubt the answer is 400, and each fault points to the place in `mapping` that settles it. The headers
        `Ignored-Columns` and `Rows-Left-Out` name what was not used.
        """
        review, prepared = self.prepared()
        stored = uploads.store_upload(review, prepared)
        return _created((result_json(result, hypothesis) for hypothesis, result in stored), len(stored), review)


class HypothesesUpload(ApiView):
    parser_classes = [MultiPartParser]

    def prepare(self, request: Request, trial_id: str) -> Callable[[], object]:
        access = self.access()
        uploads.check_can_add_hypotheses(access)
        return uploads.prepare_hypotheses(access, *_read_form(request))

    @operation(
        "Upload a table of hypotheses",
        form=TableUpload,
        answers={201: list[shapes.WholeHypothesis]},
        writes=True,
        rate="import",
        prepare=prepare,
    )
    def post(self, request: Request, trial_id: str) -> HttpResponseBase:
        """Adds each row to the draft, or to a sealed trial's next amendment. A known key changes that hypothesis."""
        store = self.prepared()
        review, saved = store()
        return _created([fields.as_dict() for fields in saved], len(saved), review)


class ResultsTemplate(ApiView):
    @operation("Download a table to fill in with results", query=TemplateQuery, answers={200: _FILES}, rate="export")
    def get(self, request: Request, trial_id: str) -> HttpResponse:
        """It has a row for each hypothesis that awaits its result."""
        targets = uploads.awaited_targets(load_record(self.access()))
        return _file(results_template(targets, self.query.type), "results", self.query.type)


class HypothesesTemplate(ApiView):
    @operation("Download a table to fill in with hypotheses", query=TemplateQuery, answers={200: _FILES}, rate="export")
    def get(self, request: Request) -> HttpResponse:
        """In the workbook, each column explains itself when one of its cells is selected."""
        return _file(hypotheses_template(self.query.type), "hypotheses", self.query.type)


def _read_form(request: Request) -> tuple[bytes, TableMapping]:
    parts: Any = request.data  # a QueryDict of the fields and the files
    faults = [
        FieldError("", f"There is no field “{name[:64]}”. Send `file`, and `mapping` if it is needed.", "unknown_field")
        for name in parts
        if name not in TableUpload.model_fields
    ]
    faults += [
        FieldError(f"/{name}", "Send this once.", "duplicate")
        for name in ("file", "mapping")
        if len(parts.getlist(name)) > 1
    ]
    if "file" not in request.FILES:
        faults.append(FieldError("/file", "Attach the table as a file, in a multipart field called `file`.", "missing"))
    if faults:
        raise Invalid(faults)
    mapping = parts["mapping"].read() if "mapping" in request.FILES else parts.get("mapping", "")
    return parts["file"].read(), read_mapping(mapping)


def _created(rows: Iterable[object], count: int, review: uploads.Review) -> HttpResponseBase:
    response = answer_list(rows, count, 201)
    unused: dict[str, list] = {"Ignored-Columns": review.table.ignored, "Rows-Left-Out": review.left_out}
    for header, items in unused.items():
        if listed := ", ".join(quote(str(item)[:100]) for item in items):
            response[header] = listed if len(listed) < _HEADER_CHARACTERS else listed[:_HEADER_CHARACTERS] + "..."
    return response


def _file(content: bytes, name: str, extension: Format) -> HttpResponse:
    return File(f"{name}.{extension}", MEDIA_TYPES[extension], content).response()
