"""The application, for any WSGI server."""

import io
import os
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from wsgiref.types import InputStream, StartResponse, WSGIEnvironment

from django.core.wsgi import get_wsgi_application
from django.http import HttpResponseBase

from registry import limits

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "beforehand.settings")

MOST_BYTES_DISCARDED = 4 * limits.REQUEST_BYTES

_django = get_wsgi_application()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    stream = environ["wsgi.input"]
    if "HTTP_TRANSFER_ENCODING" in environ:
        # Django would read a chunked body, which states no length, as an empty one.
        body = stream.read(limits.REQUEST_BYTES + 1)
        environ.update({"wsgi.input": io.BytesIO(body), "CONTENT_LENGTH": str(len(body))})
    response = _django(environ, start_response)
    return _then_discard(response, stream) if response.status_code == 413 else response


def _then_discard(response: HttpResponseBase, unread: InputStream) -> Iterator[bytes]:
    """Hanging up on a client that is still sending would show it a broken connection, and not the refusal."""
    with closing(response):
        yield from response  # type: ignore[misc]
    with suppress(OSError):
        for _ in range(MOST_BYTES_DISCARDED // 2**16):
            if not unread.read(2**16):
                break
