"""The OpenAPI schema, and a page on which to browse and try it."""

from functools import cache

from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string
from django.views.decorators.http import require_safe
from rest_framework.request import Request

from beforehand.api.base import ApiView, operation
from beforehand.api.bodies import answer, to_json

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)


class SchemaView(ApiView):
    @operation("Read this schema", answers={200: dict})
    def get(self, request: Request) -> HttpResponse:
        return answer(schema_bytes())


@cache
def schema_bytes() -> bytes:
    from drf_spectacular.generators import SchemaGenerator

    return to_json(SchemaGenerator().get_schema(public=True))


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    response = HttpResponse(render_to_string("api/docs.html"))
    response["Content-Security-Policy"] = _POLICY
    return response
