"""A file as a response. Every download, of the pages and of the API, is one of these."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

CSV = "text/csv; charset=utf-8"
ZIP = "application/zip"
ANY_BYTES = "application/octet-stream"
_BYTES_A_WRITE = 2**18


class File(NamedTuple):
    name: str
    media_type: str
    content: bytes

    def response(self) -> HttpResponse:
        return HttpResponse(self.content, self.media_type, headers=_headers(self.name, self.media_type))


class StreamedFile(NamedTuple):
    """One that is too long to hold. It is made as it is sent, which occupies a thread for as long as that takes."""

    name: str
    media_type: str
    chunks: Iterable[bytes]

    def response(self) -> StreamingHttpResponse:
        return StreamingHttpResponse(
            _gathered(self.chunks), content_type=self.media_type, headers=_headers(self.name, self.media_type)
        )


def _headers(name: str, media_type: str) -> dict[str, str]:
    """Only a PDF opens in the browser. An SVG opened from our own origin could pass for one of our pages."""
    disposition = content_disposition_header(media_type != "application/pdf", " ".join(name.split()))
    return {"Content-Disposition": str(disposition), "Cache-Control": "private, no-store"}


def _gathered(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """In writes of a useful size."""
    pending = bytearray()
    for chunk in chunks:
        pending += chunk
        if len(pending) > _BYTES_A_WRITE:
            yield bytes(pending)
            pending.clear()
    yield bytes(pending)
