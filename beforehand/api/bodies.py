"""JSON in and out."""

import codecs
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import batched, islice
from typing import IO, Any

import orjson
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from rest_framework.parsers import BaseParser

from registry import limits
from registry.errors import FieldError, Invalid, TooLarge, json_pointer
from reports.exports.record_json import to_bytes

# Parsed, "[{},{},…]" takes thirty times its size in memory. Real documents spend ten bytes or more on a value.
MOST_VALUES = limits.REQUEST_BYTES // 10
MOST_ITEMS_HELD = 1_000
# What SAS and older Java clients write, and declare, in a session that is not in UTF-8.
_WESTERN = ("iso8859-1", "iso8859-15", "cp1252")


class JsonParser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping | None = None) -> Any:
        body = _in_utf8(stream.read(), (parser_context or {}).get("encoding", "utf-8"))
        if len(body) > MOST_VALUES and sum(map(body.count, b",[{")) > MOST_VALUES:
            raise TooLarge(f"The body holds more than {MOST_VALUES:,} values. Send it in smaller parts.")
        try:
            # orjson itself refuses deep nesting, lone surrogates, NaN and numbers past a double's range.
            document = orjson.loads(body.removeprefix(b"\xef\xbb\xbf"))
        except orjson.JSONDecodeError as error:
            is_nan = error.doc.startswith(("NaN", "Infinity", "-Infinity"), error.pos)
            advice = " JSON has no NaN or Infinity: send null for a missing number." if is_nan else ""
            raise Invalid(f"The body is not valid JSON in UTF-8: {error}.{advice}", code="malformed") from None
        if b"\\u0000" in body and (pointers := list(islice(_pointers_to_nul(document), 100))):
            raise Invalid(
                FieldError(pointer, "Remove the NUL character (\\u0000) from this text.", "malformed")
                for pointer in pointers
            )
        return document


def _in_utf8(body: bytes, charset: str) -> bytes:
    """Some clients declare Latin-1 whatever they send, so the declaration counts only for what is not UTF-8."""
    if codecs.lookup(charset).name in _WESTERN and body.decode(errors="ignore").encode() != body:
        with suppress(UnicodeDecodeError):
            return body.decode(charset).encode()
    return body


def _pointers_to_nul(document: object) -> Iterator[str]:
    # The trail of names is a linked list, so that deep nesting and long names cost nothing until a fault is found.
    pending: list[tuple[Iterator[tuple[Any, Any]], Any]] = [(iter([("", document)]), None)]
    while pending:
        members, trail = pending[-1]
        for name, value in members:
            if "\0" in str(name) or (isinstance(value, str) and "\0" in value):
                yield _pointer((name, trail))
            elif value and isinstance(value, dict | list):
                pending.append((iter(value.items()) if isinstance(value, dict) else enumerate(value), (name, trail)))
                break
        else:
            pending.pop()


def _pointer(trail: Any) -> str:
    names = []
    while trail:
        name, trail = trail
        names.append(str(name)[:100])
    return json_pointer(*reversed(names[:-1]))


def answer(data: object, status: int = 200) -> HttpResponse:
    """`data` may hold dataclasses and dates, or be bytes that are JSON already."""
    body = data if isinstance(data, bytes) else to_bytes(data)
    return HttpResponse(body, status=status, content_type="application/json")


def answer_list(items: Iterable[object], count: int, status: int) -> HttpResponseBase:
    """A long list is sent as it is made, since the largest batch's takes 33 MB."""
    kind = StreamingHttpResponse if count > MOST_ITEMS_HELD else HttpResponse
    return kind(_list_chunks(items), status=status, content_type="application/json")


def _list_chunks(items: Iterable[object]) -> Iterator[bytes]:
    yield b"["
    for index, some in enumerate(batched(items, 100, strict=False)):
        yield (b"," if index else b"") + to_bytes(some)[1:-1]
    yield b"]"


def no_content() -> HttpResponse:
    response = HttpResponse(status=204)
    del response["Content-Type"]
    return response
