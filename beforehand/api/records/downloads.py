"""Records as files: JSON Lines, CSV, and the files that were sealed with them."""

from collections.abc import Iterator
from dataclasses import replace

from django.http import HttpResponse, StreamingHttpResponse
from rest_framework.request import Request

from beforehand.api.base import ApiView, operation
from beforehand.api.records.stubs import damaged_json
from beforehand.api.records.trials import Filters
from beforehand.reads import large
from beforehand.reads.records import sound_record
from registry.queries import exports
from registry.queries.search import Criteria
from registry.queries.spreadsheets import csv_file
from registry.records.file_contents import read_file
from registry.records.record import Record
from reports.exports.files import ANY_BYTES, CSV, File, StreamedFile
from reports.exports.record_json import record_chunks, to_bytes

JSON_LINES = "application/jsonl"


def _json_line(record: Record) -> Iterator[bytes]:
    yield from record_chunks(record)
    yield b"\n"


def _public_lines(criteria: Criteria) -> Iterator[bytes]:
    for record in exports.public_records(criteria):
        if isinstance(record, exports.Damaged):
            yield to_bytes(damaged_json(record.id)) + b"\n"
        else:
            # A name can be erased here, but not from a copy of the whole registry.
            yield from _json_line(replace(record, read_people=dict))


class Download(ApiView):
    tag = "exports"


class RegistryAsJsonLines(Download):
    @operation("Export the registry as JSON Lines", query=Filters, answers={200: JSON_LINES}, rate="export")
    def get(self, request: Request) -> StreamingHttpResponse:
        """A line for each public trial, with all its versions, results and events. People's names are left out."""
        large.take_a_place(request)
        return StreamedFile("registry.jsonl", JSON_LINES, _public_lines(self.query.criteria())).response()


class RegistryAsCsv(Download):
    @operation("Export the registry as CSV", query=Filters, answers={200: "text/csv"}, rate="export")
    def get(self, request: Request) -> StreamingHttpResponse:
        """A row for each hypothesis of each public trial, with its current result."""
        large.take_a_place(request)
        records = exports.public_records(self.query.criteria())
        return StreamedFile("registry.csv", CSV, exports.csv_export(records)).response()


class TrialAsJsonLines(Download):
    @operation("Export a trial as JSON Lines", answers={200: JSON_LINES})
    def get(self, request: Request, trial_id: str) -> StreamingHttpResponse:
        """One line: the trial with all its versions, results and events."""
        return StreamedFile("trial.jsonl", JSON_LINES, _json_line(self.record())).response()


class TrialAsCsv(Download):
    @operation("Export a trial as CSV", answers={200: "text/csv"})
    def get(self, request: Request, trial_id: str) -> StreamingHttpResponse:
        return StreamedFile("trial.csv", CSV, exports.csv_export([self.record()])).response()


class ResultsAsCsv(Download):
    @operation("Export results as CSV", answers={200: "text/csv"})
    def get(self, request: Request, trial_id: str) -> HttpResponse:
        """The current result of every look, in columns that `results/upload/` reads."""
        return File("results.csv", CSV, csv_file(exports.results_table(self.record()))).response()


class SealedFile(Download):
    @operation("Download a file", answers={200: ANY_BYTES})
    def get(self, request: Request, trial_id: str, sha256: str) -> HttpResponse:
        """A table that results were read from is for its uploader alone."""
        access = self.access()
        name, content = read_file(access, sound_record(request, access), sha256)
        return File(name, ANY_BYTES, content).response()
