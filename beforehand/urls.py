import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.urls import include, path
from django.views.defaults import server_error

from beforehand.api.problems import RETRY_SECONDS
from beforehand.pages.common import HEADINGS

urlpatterns = [
    path("api/v1/", include("beforehand.api.urls")),
    path("", include("beforehand.pages.urls")),
]


def handler500(request: HttpRequest) -> HttpResponse:
    """A database that is down, locked or full is worth trying again, whether a page or a middleware met it."""
    if not isinstance(sys.exception(), OperationalError | InterfaceError):
        return server_error(request)
    advice = "The database is not answering. Wait a moment, then reload this page, which sends what you typed again."
    # Rendered without the request, since finding out who is signed in takes the database.
    page = render_to_string("errors/refusal.html", {"heading": HEADINGS[503], "sentences": [advice]})
    return HttpResponse(page, status=503, headers={"Retry-After": RETRY_SECONDS})
