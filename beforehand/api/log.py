"""The public face of the seal log, and what a reviewer checks a trial with."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.urls import path
from pydantic import Field
from rest_framework.request import Request

from audit import evidence, log, nodes
from audit.models import Checkpoint, Entry, Key
from audit.proofs import tree
from audit.proofs.checkpoints import InclusionProof, format_hashes
from beforehand.api import paging
from beforehand.api.base import ApiView, operation
from beforehand.api.bodies import answer
from beforehand.api.paging import Page, PageQuery, Query
from beforehand.api.problems import retry_later
from beforehand.reads import large
from beforehand.reads.records import checked_record, sound_record
from registry.errors import Invalid, NotFound
from registry.records.load import load_record
from reports.review.files import bundle_file, trail_file
from reports.review.questions import Review, review_of

TEXT = "text/plain"
_LEAVES_AT_A_TIME = 5_000
_LARGEST = 2**53


@dataclass
class LogKey:
    vkey: str
    added_at: datetime
    signs_until: datetime | None
    reason: str


@dataclass
class LogCheckpoint:
    size: int
    signed_at: datetime
    note: str


@dataclass
class LogLeaf:
    index: int
    record: str
    number: int
    leaf: str
    leaf_hash: str


class InclusionQuery(Query):
    index: int = Field(ge=0, le=_LARGEST, description="The leaf's place in the log.")
    size: int | None = Field(None, ge=1, le=_LARGEST, description="A checkpoint's size. By default, the latest's.")


class ConsistencyQuery(Query):
    old: int = Field(ge=1, le=_LARGEST, description="The size of the earlier tree.")
    size: int | None = Field(None, ge=1, le=_LARGEST, description="A checkpoint's size. By default, the latest's.")


def _text(text: str) -> HttpResponse:
    return HttpResponse(text, content_type=f"{TEXT}; charset=utf-8")


def _not_signed_yet() -> HttpResponse:
    return retry_later(503, evidence.NOT_SIGNED_YET, 2)


def _checkpoint(size: int | None) -> Checkpoint:
    found = (Checkpoint.objects.filter(size=size) if size else Checkpoint.objects).last()
    if found is None:
        raise NotFound("No checkpoint was signed at this size. log/checkpoints lists them.")
    return found


class LatestCheckpoint(ApiView):
    @operation("Read the latest checkpoint", answers={200: TEXT})
    def get(self, request: Request) -> HttpResponse:
        """A C2SP signed note: the log's origin, its number of leaves and their root hash."""
        latest = Checkpoint.objects.last()
        return _text(latest.note) if latest else _not_signed_yet()


class CurrentKey(ApiView):
    @operation("Read the log's key", answers={200: TEXT})
    def get(self, request: Request) -> HttpResponse:
        """The vkey that `beforehand verify --key` takes."""
        vkey = evidence.current_vkey()
        return _text(vkey + "\n") if vkey else _not_signed_yet()


class Keys(ApiView):
    @operation("List the log's keys", query=PageQuery, answers={200: Page[LogKey]})
    def get(self, request: Request) -> HttpResponse:
        """Every key that has signed, oldest first. A bundle verifies with any that was signing when it was made."""
        keys = list(Key.objects.order_by("id"))
        return paging.page_of(request, self.query, keys, lambda k: LogKey(k.vkey, k.added_at, k.signs_until, k.reason))


class Checkpoints(ApiView):
    @operation("List the checkpoints", query=PageQuery, answers={200: Page[LogCheckpoint]})
    def get(self, request: Request) -> HttpResponse:
        """Every checkpoint, oldest first. The cursor is a size."""
        count = self.query.page_size
        found = Checkpoint.objects.filter(size__gte=self.query.cursor).order_by("size")[: count + 1]
        rows = [LogCheckpoint(*row) for row in found.values_list("size", "signed_at", "note")]
        return paging.page(request, rows[:count], rows[count].size if len(rows) > count else None)


class Leaves(ApiView):
    @operation("List the leaves", query=PageQuery, answers={200: Page[LogLeaf]})
    def get(self, request: Request) -> HttpResponse:
        """Every leaf, oldest first. The cursor is an index. A leaf shows a record's id and nothing of its content."""
        count = self.query.page_size
        found = Entry.objects.filter(index__gte=self.query.cursor).order_by("index")[: count + 1]
        rows = [
            LogLeaf(index, record, number, leaf.decode(), tree.hash_leaf(leaf).hex())
            for index, record, number, leaf in found.values_list("index", "record", "number", "leaf")
        ]
        return paging.page(request, rows[:count], rows[count].index if len(rows) > count else None)


class AllLeaves(ApiView):
    @operation("Download all the leaves", answers={200: TEXT}, rate="export")
    def get(self, request: Request) -> HttpResponseBase:
        """The exact bytes of every leaf, one after another, as `beforehand verify --leaves` takes them."""
        return StreamingHttpResponse(_all_leaves(log.size()), content_type=f"{TEXT}; charset=utf-8")


def _all_leaves(size: int) -> Iterator[bytes]:
    for start in range(0, size, _LEAVES_AT_A_TIME):
        batch = Entry.objects.filter(index__gte=start, index__lt=min(start + _LEAVES_AT_A_TIME, size))
        yield b"".join(batch.order_by("index").values_list("leaf", flat=True))


class Inclusion(ApiView):
    @operation("Prove that a leaf is in the log", query=InclusionQuery, answers={200: TEXT})
    def get(self, request: Request) -> HttpResponse:
        """A C2SP tlog-proof, which ends with the checkpoint that it leads to."""
        checkpoint, index = _checkpoint(self.query.size), self.query.index
        if index >= checkpoint.size:
            raise NotFound(f"The checkpoint covers {checkpoint.size} leaves, so it has none at index {index}.")
        [proof] = tree.prove_inclusion([index], checkpoint.size, nodes.read_hashes)
        return _text(InclusionProof(index, proof, checkpoint.note).to_text())


class Consistency(ApiView):
    @operation("Prove that the log has only grown", query=ConsistencyQuery, answers={200: TEXT})
    def get(self, request: Request) -> HttpResponse:
        """An RFC 6962 consistency proof, one base64 hash a line, as `beforehand verify --consistency` takes it."""
        size = _checkpoint(self.query.size).size
        if self.query.old > size:
            raise Invalid(
                f"The query parameter `old` must be at most the later tree's size, which is {size}.",
                code="out_of_range",
            )
        [proof] = tree.prove_consistency([self.query.old], size, nodes.read_hashes)
        return _text(format_hashes(proof))


class TrialBundle(ApiView):
    @operation("Download a trial's proof bundle", answers={200: "application/zip"}, rate="render")
    def get(self, request: Request, trial_id: str) -> HttpResponseBase:
        """All that `beforehand verify` needs, but the key. Closed interim results and erased names stay unopened."""
        access = self.access()
        try:
            with large.working_on(request, access):
                return bundle_file(access).response()
        except evidence.NotSignedYet:
            return _not_signed_yet()


class TrialReview(ApiView):
    tag = "reviewing"

    @operation("Review a trial", answers={200: Review})
    def get(self, request: Request, trial_id: str) -> HttpResponse:
        """What the reviewer's page says. `problems` is empty unless the record's rows differ from its log."""
        access = self.access()
        checked = checked_record(request, access)
        return answer(review_of(access, checked.record or load_record(access, checked=False), checked.problems))


class TrailAsCsv(ApiView):
    tag = "reviewing"

    @operation("Download the audit trail as CSV", answers={200: "text/csv"})
    def get(self, request: Request, trial_id: str) -> HttpResponse:
        """A row for each changed field or result, and one for each event that has neither."""
        access = self.access()
        return trail_file(access, sound_record(request, access)).response()


urlpatterns = [
    path("log/checkpoint", LatestCheckpoint.as_view(), name="log_checkpoint"),
    path("log/checkpoints", Checkpoints.as_view(), name="log_checkpoints"),
    path("log/key", CurrentKey.as_view(), name="log_key"),
    path("log/keys", Keys.as_view(), name="log_keys"),
    path("log/leaves", Leaves.as_view(), name="log_leaves"),
    path("log/leaves.txt", AllLeaves.as_view(), name="log_all_leaves"),
    path("log/inclusion", Inclusion.as_view(), name="log_inclusion"),
    path("log/consistency", Consistency.as_view(), name="log_consistency"),
    path("trials/<str:trial_id>/review/", TrialReview.as_view(), name="review"),
    path("trials/<str:trial_id>/audit.csv", TrailAsCsv.as_view(), name="audit_csv"),
    path("trials/<str:trial_id>/bundle.zip", TrialBundle.as_view(), name="bundle"),
]
