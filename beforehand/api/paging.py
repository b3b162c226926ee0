"""Lists are read a page at a time, by a cursor that rows added meanwhile do not disturb."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any, Generic, TypeVar

from django.conf import settings
from django.http import HttpResponse
from pydantic import BaseModel, ConfigDict, Field
from rest_framework.request import Request

from beforehand.api.bodies import answer

Row = TypeVar("Row")


class Query(BaseModel):
    """The query parameters of a route. Any other is refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class PageQuery(Query):
    page_size: int = Field(50, ge=1, le=1000, description="The most rows on a page.")
    cursor: int = Field(0, ge=0, le=2**53, description="Where the page starts. Follow `next` instead of setting it.")


class Page(BaseModel, Generic[Row]):
    results: list[Row]
    next: str | None = Field(description="The address of the next page; null on the last.")

    @classmethod
    def model_parametrized_name(cls, params: tuple[type[Any], ...]) -> str:
        return f"{params[0].__name__}Page"


def page(request: Request, rows: Iterable[object], next_cursor: int | None) -> HttpResponse:
    following = None
    if next_cursor is not None:
        query = request.query_params.copy()
        query["cursor"] = str(next_cursor)
        following = f"{settings.SITE_URL}{request.path}?{query.urlencode()}"
    return answer({"results": list(rows), "next": following})


def page_of(request: Request, query: PageQuery, rows: Sequence[Row], show: Callable[[Row], object]) -> HttpResponse:
    """A page of a list that is in memory and grows only at its end."""
    end = query.cursor + query.page_size
    return page(request, map(show, islice(rows, query.cursor, end)), end if end < len(rows) else None)
