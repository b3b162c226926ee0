"""The application, for any WSGI server."""

import io
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, nullcontext, suppress
from typing import Any
from wsgiref.types import InputStream, StartResponse, WSGIEnvironment

from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.http import StreamingHttpResponse

from beforehand.runtime import memory
from beforehand.runtime.turns import Turns
from registry import limits

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "beforehand.settings")

MOST_BYTES_DISCARDED = 4 * limits.REQUEST_BYTES
_BYTES_A_READ = 2**16

_django = get_wsgi_application()
_take_turn = Turns(patience_seconds=0.05).take if connection.vendor == "sqlite" else nullcontext


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    stream = environ["wsgi.input"]
    length = int(environ.get("CONTENT_LENGTH") or 0)
    if "HTTP_TRANSFER_ENCODING" in environ or 0 < length <= limits.REQUEST_BYTES:
        # Django would take a chunked body for an empty one, and a form that was cut short for the whole.
        body = _Body(stream, length)
        if body.length < length:
            start_response("400 Bad Request", [("Content-Type", "text/plain")])
            return [b"The request was cut short, so nothing was saved.\n"]
        environ.update({"wsgi.input": body, "CONTENT_LENGTH": str(body.length)})

    started, sent_bytes = time.thread_time(), int(environ.get("CONTENT_LENGTH") or 0)

    def clean_up(answered_bytes: int = 0) -> None:
        seconds, is_write = time.thread_time() - started, environ["REQUEST_METHOD"] not in ("GET", "HEAD")
        memory.clean_up_after(sent_bytes=sent_bytes, answered_bytes=answered_bytes, seconds=seconds, is_write=is_write)

    answer = _respond(environ, start_response, unread=stream)
    if isinstance(answer, StreamingHttpResponse):
        return _Stream(answer, afterwards=clean_up)
    clean_up(sum(map(len, answer)) if isinstance(answer, list) else 0)
    return answer


class _Stream:
    """An answer that is made as it is sent, so that its work ends only when the server closes it."""

    def __init__(self, response: StreamingHttpResponse, *, afterwards: Callable[[], None]) -> None:
        self._response, self._afterwards = response, afterwards

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._response)

    def close(self) -> None:
        self._response.close()
        del self._response  # or it would outlive the cleaning
        self._afterwards()


class _Body(io.BytesIO):
    """A request's body, which gives up its bytes once they have been read."""

    def __init__(self, stream: InputStream, declared: int) -> None:
        super().__init__(bytes(min(declared, limits.REQUEST_BYTES)))  # growing would leave a trail of copies
        most = declared or limits.REQUEST_BYTES + 1
        # In pieces, or the server would gather a copy of its own.
        while self.tell() < most and (piece := stream.read(min(most - self.tell(), _BYTES_A_READ))):
            self.write(piece)
        self.length = self.truncate()
        self.seek(0)

    def read(self, size: int | None = -1, /) -> bytes:
        piece = super().read(size)
        if self.tell() == self.length:
            self.truncate(0)
        return piece


def _respond(environ: WSGIEnvironment, start_response: StartResponse, unread: InputStream) -> Iterable[bytes]:
    with _take_turn():
        response: Any = _django(environ, start_response)
    if response.streaming:
        return response
    # Granian sends a list in one write, with its length.
    with closing(response):
        content = [response.content]
    # The response lives on in a cycle with its view, and need not keep its body there.
    response.content = b""
    return _then_discard(content, unread) if response.status_code == 413 else content


def _then_discard(content: list[bytes], unread: InputStream) -> Iterator[bytes]:
    """Hanging up on a client that is still sending would show it a broken connection, and not the refusal."""
    yield from content
    with suppress(OSError):
        for _ in range(MOST_BYTES_DISCARDED // _BYTES_A_READ):
            if not unread.read(_BYTES_A_READ):
                break
