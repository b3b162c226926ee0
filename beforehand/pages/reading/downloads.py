from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from accounts.rate_limits import spend
from beforehand.api.log import bundle_response
from beforehand.pages.common import access_for, download
from registry.reading import read_file
from reports import trail


@require_safe
def trail_csv(request: HttpRequest, **address: str) -> HttpResponse:
    access = access_for(request, **address)
    name = "trail.csv" if access.nameless else f"{access.trial.public_id}-trail.csv"
    return download(trail.trail_csv(trail.read_trail(access)), name, "text/csv; charset=utf-8")


@require_safe
def file(request: HttpRequest, sha256: str, **address: str) -> HttpResponse:
    description, content = read_file(access_for(request, **address), sha256)
    return download(content, description["name"])


@require_safe
def bundle(request: HttpRequest, **address: str) -> HttpResponse:
    spend("render", request)
    return bundle_response(access_for(request, **address))
