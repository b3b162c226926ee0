"""What every request passes through before it reaches a page or the API."""

from collections.abc import Callable

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]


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
