"""Dry runs and Idempotency-Key, for every route that writes.

The key is claimed, the write made and the answer stored in one transaction. A racing retry waits on the key's unique
index (on SQLite, on the write lock) and then finds the answer. A refusal stores nothing, so the key can be used again.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from compression import zstd
from datetime import timedelta
from functools import partial
from io import BytesIO
from itertools import chain
from typing import TYPE_CHECKING, Any, cast

import orjson
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.db import connection, transaction
from django.http import HttpResponse, HttpResponseBase, QueryDict, StreamingHttpResponse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from rest_framework.request import Request

from accounts.models import IdempotencyRecord
from registry.errors import Conflict, Forbidden, Invalid

if TYPE_CHECKING:
    from beforehand.api.base import ApiView

KEPT_FOR = timedelta(days=7)
LONGEST_KEY = 255
REHEARSED = "A dry run: what would have been created."

_NONCE_BYTES = 12
_BYTES_A_WRITE = 2**18
_CLAIM = """
    INSERT INTO accounts_idempotencyrecord (key_digest, user_id, request_digest, ciphertext, expires_at)
    VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (key_digest) DO UPDATE SET request_digest = excluded.request_digest, expires_at = excluded.expires_at
    WHERE accounts_idempotencyrecord.expires_at <= %s
"""


class Unfinished(HttpResponse):
    """Stands for an answer that shows a whole record, which is too slow to read while other writers wait.

    It is stored as it is, and replaced once it has a body. So a retry that comes first, or after a crash, finishes it.
    """


def dry_run(write: Callable[[], HttpResponseBase]) -> HttpResponseBase:
    with transaction.atomic():
        response = write()
        transaction.set_rollback(True)
    if response.status_code == 201:
        response.status_code = 200
    del response["Location"]
    del response["ETag"]
    response["Dry-Run"] = "true"
    return response


def key_of(request: Request) -> str | None:
    key = request.META.get("HTTP_IDEMPOTENCY_KEY")
    if key is not None and not 0 < len(key) <= LONGEST_KEY:
        raise Invalid(f"An Idempotency-Key has 1 to {LONGEST_KEY} characters. A UUID serves well.", code="malformed")
    return key


def write_once(
    view: ApiView,
    key: str,
    write: Callable[[], HttpResponseBase],
    finish: Callable[[HttpResponseBase], HttpResponseBase],
) -> HttpResponseBase:
    """`finish` gives an `Unfinished` answer its body, once the write is committed."""
    user = view.viewer.user
    # Someone without an account writes through a private link, which is in the path.
    owned_key = f"{user.pk if user else view.request.path}\n{key}"
    key_digest = hashlib.sha256(owned_key.encode()).hexdigest()
    # An answer may hold a private link. The database has neither the client's key nor the site's secret.
    cipher = AESGCM(salted_hmac("stored answer", owned_key, algorithm="sha256").digest())
    request_digest = _digest(view)
    stored = IdempotencyRecord.objects.filter(pk=key_digest)
    with transaction.atomic():
        if is_first := _claim(key_digest, user.pk if user else None, request_digest):
            response = write()
            if response.status_code >= 400:
                transaction.set_rollback(True)
                return response
            stored.update(ciphertext=_encrypted(view, response, cipher))
        else:
            response = _replay(view, stored.first(), request_digest, cipher)
    if isinstance(response, Unfinished):
        response = finish(response)
        ciphertext = _encrypted(view, response, cipher)
        with transaction.atomic():
            # Of racing retries the first to finish wins, so that all of them give one answer.
            so_far = _replay(view, stored.select_for_update().first(), request_digest, cipher)
            if isinstance(so_far, Unfinished):
                stored.update(ciphertext=ciphertext)
            else:
                response = so_far
    if not is_first:
        response["Idempotent-Replayed"] = "true"
    return response


def _encrypted(view: ApiView, response: HttpResponseBase, cipher: AESGCM) -> bytes:
    head = {
        "status": response.status_code,
        "headers": dict(response.headers),
        "trial": view.trial_id,
        "standing": view.standing(view.trial_id),
        "unfinished": isinstance(response, Unfinished),
        "streaming": response.streaming,
    }
    # A batch's answer can be 30 MB of much the same words, and is copied several times on its way to the database.
    packer = zstd.ZstdCompressor(level=1)
    chunks = chain([orjson.dumps(head) + b"\n"], cast(Iterable[bytes], response))
    packed = b"".join([*map(packer.compress, chunks), packer.flush()])
    if isinstance(response, StreamingHttpResponse):  # whose content has just been used up
        response.streaming_content = _unpacked(packed)[1]
    nonce = os.urandom(_NONCE_BYTES)
    return nonce + cipher.encrypt(nonce, packed, None)


def _unpacked(packed: bytes) -> tuple[Any, Iterator[bytes]]:
    """An answer's head, and its body a piece at a time."""
    stream = BytesIO(packed) if packed.startswith(b"{") else zstd.open(BytesIO(packed))  # 0.1.0's are plain
    return orjson.loads(stream.readline()), iter(partial(stream.read, _BYTES_A_WRITE), b"")


def _claim(key_digest: str, user_id: int | None, request_digest: str) -> bool:
    now = timezone.now()
    moment = connection.ops.adapt_datetimefield_value
    with connection.cursor() as cursor:
        cursor.execute(_CLAIM, [key_digest, user_id, request_digest, b"", moment(now + KEPT_FOR), moment(now)])
        return bool(cursor.rowcount)


def _replay(view: ApiView, stored: IdempotencyRecord | None, request_digest: str, cipher: AESGCM) -> HttpResponseBase:
    if stored is None or stored.request_digest != request_digest:
        raise Conflict(
            "This Idempotency-Key was used for a different request. Give each request a key of its own.",
            code="idempotency_key_reused",
        )
    ciphertext = bytes(stored.ciphertext)
    try:
        plain = cipher.decrypt(ciphertext[:_NONCE_BYTES], ciphertext[_NONCE_BYTES:], None)
    except InvalidTag:
        raise Conflict(
            "This request was carried out, but its answer can no longer be read.", code="already_done"
        ) from None
    head, body = _unpacked(plain)
    if not set(head["standing"]) <= set(view.standing(head["trial"])):
        raise Forbidden("This request was carried out, but you may no longer see its answer.", code="already_done")
    kind = Unfinished if head.get("unfinished") else StreamingHttpResponse if head.get("streaming") else HttpResponse
    return kind(body, status=head["status"], headers=head["headers"])


def _digest(view: ApiView) -> str:
    request, viewer = view.request, view.viewer
    query = sorted(item for item in request.query_params.lists() if item[0] != "dry_run")
    asked = [request.method, request.path, query, viewer.token_scope, viewer.token_trial, _content(request)]
    try:
        return hashlib.sha256(orjson.dumps(asked, option=orjson.OPT_SORT_KEYS)).hexdigest()
    except orjson.JSONEncodeError:
        raise Invalid("The body is nested too deeply.", code="malformed") from None


def _content(request: Request) -> Any:
    """The body apart from its spelling: a retry may order its fields anew, or pick another multipart boundary."""
    if not isinstance(request.data, QueryDict):
        return request.data
    files = []
    for name, uploads in sorted(request.FILES.lists()):
        for upload in uploads:
            upload.seek(0)  # a route's `prepare` may have read it
            files.append([name, hashlib.sha256(upload.read()).hexdigest()])
            upload.seek(0)
    return [sorted(request.POST.lists()), files]
