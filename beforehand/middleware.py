"""What every request passes through before it reaches a page or the API."""

import logging
import sqlite3
import threading
import time
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.core.exceptions import DisallowedHost, MiddlewareNotUsed
from django.db import Error, InterfaceError, OperationalError, connection
from django.http import HttpRequest, HttpResponse

from beforehand.api.middleware import PREFIX as API_PREFIX
from beforehand.api.problems import problem
from beforehand.pages.common import error_page
from registry import limits

Handler = Callable[[HttpRequest], HttpResponse]

TRUSTED_SECONDS = 0.25  # after a connection was found to work

logger = logging.getLogger("beforehand.requests")


def check_connection(handle: Handler) -> Handler:
    """Replaces a connection that PostgreSQL has dropped, as after a restart, before a request meets it.

    Django's CONN_HEALTH_CHECKS would ask before every request, which is a third of a cached read's round trips. A
    connection that fails between two checks costs one 503, and Django then replaces it.
    """
    if connection.vendor == "sqlite":
        raise MiddlewareNotUsed
    thread = threading.local()

    def middleware(request: HttpRequest) -> HttpResponse:
        now = time.monotonic()
        if now >= getattr(thread, "trusted_until", now):
            if not connection.is_usable():
                connection.close()
            thread.trusted_until = now + TRUSTED_SECONDS
        return handle(request)

    return middleware


def readiness(handle: Handler) -> Handler:
    """/healthz. It comes before the checks of host and scheme, since a probe calls a node by its private address."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.path != "/healthz":
            return handle(request)
        try:
            with connection.cursor() as cursor:
                cursor.execute("SELECT 1 FROM django_migrations LIMIT 1")
        except Error:
            return HttpResponse("The database is not answering.\n", "text/plain", status=503)
        return HttpResponse("ok\n", "text/plain")

    return middleware


def request_log(handle: Handler) -> Handler:
    """A line a request. It names the route and never the address, whose path or query may hold a secret."""
    if not logger.isEnabledFor(logging.INFO):
        raise MiddlewareNotUsed

    def middleware(request: HttpRequest) -> HttpResponse:
        started = time.perf_counter()
        response = handle(request)
        match = request.resolver_match
        fields = {
            "method": request.method,
            "route": f"/{match.route}" if match else None,
            "trial": match.kwargs.get("trial_id") if match else None,
            "status": response.status_code,
            "milliseconds": round(1000 * (time.perf_counter() - started), 1),
        }
        logger.info("%s %s %d", request.method, fields["route"] or "-", response.status_code, extra={"fields": fields})
        return response

    return middleware


def admission(handle: Handler) -> Handler:
    """Refuses another site's host name."""

    def middleware(request: HttpRequest) -> HttpResponse:
        try:
            request.get_host()
        except DisallowedHost:
            return HttpResponse(f"This site answers at {settings.SITE_URL}/ alone.\n", "text/plain", status=400)
        return handle(request)

    return middleware


def size_limit(handle: Handler) -> Handler:
    """Refuses a body past the limit, unread. It is listed twice: a page waits until it is known who is signed in."""

    def middleware(request: HttpRequest) -> HttpResponse:
        is_api = request.path.startswith(API_PREFIX)
        is_too_large = int(request.META.get("CONTENT_LENGTH") or 0) > limits.REQUEST_BYTES
        if not (is_too_large and (is_api or hasattr(request, "user"))):
            return handle(request)
        limit = f"A request or upload may be {limits.REQUEST_BYTES / 2**20:g} MB at most."
        if is_api:
            refusal = problem(413, f"{limit} Send it in smaller parts.")
        else:
            refusal = error_page(request, 413, [f"{limit} Nothing was saved. Choose a smaller file, or split it."])
        # With this the client knows that the answer is whole, though it has not finished sending.
        refusal["Content-Length"] = len(refusal.content)
        return refusal

    return middleware


class DatabaseLocked(InterfaceError):
    """Answered with 503. It is no DatabaseError, so the code that carries on after one of those lets it through."""


def refuse_when_locked(handle: Handler) -> Handler:
    """Ends a write as soon as it has waited out SQLite's timeout.

    Noting a token's use, counting against a rate and Django's cache all carry on after a failed statement. Each would
    add a whole timeout, and allauth would take the cache's failure for too many attempts to sign in.
    """
    if connection.vendor != "sqlite":
        raise MiddlewareNotUsed

    def watch(execute: Callable[..., Any], *query: Any) -> Any:
        try:
            return execute(*query)
        except OperationalError as error:
            if getattr(error.__cause__, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise DatabaseLocked(*error.args) from error
            raise

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method in ("GET", "HEAD"):
            return handle(request)
        with connection.execute_wrapper(watch):
            return handle(request)

    return middleware
