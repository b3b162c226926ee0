"""A record's page as it was last drawn for the same viewer, while nothing that it rests on has changed.

A large record's rows are too many to look at on each visit, so its pages last as long as it is itself kept.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from datetime import datetime

from django.contrib.messages import get_messages
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from beforehand.reads import recent
from beforehand.reads.records import Checked
from registry.permissions import Access
from registry.queries.sizes import is_large
from registry.queries.surroundings import read_surroundings
from registry.records.surroundings import Surroundings, Watch
from registry.sealing.fingerprint import fingerprint

_KEY_BYTES = 1_000


@dataclass(frozen=True, slots=True)
class _Page:
    body: bytes
    until: datetime
    watch: Watch
    surroundings: Surroundings


def key_of(request: HttpRequest, access: Access) -> Hashable | None:
    """None if this page has something to say once. People who are signed in share no page, nor do two links."""
    if len(get_messages(request)):
        return None
    user = request.user
    address = request.path, request.GET.get("page"), request.GET.get("hypothesis")
    viewer = user.pk, getattr(user, "is_staff", False), access.roles
    rows = None if is_large(access.trial) else fingerprint(access.trial)
    return "page", address, viewer, recent.key_for(access), rows


def find(key: Hashable) -> HttpResponse | None:
    page: _Page | None = recent.kept.get(key)
    if page and timezone.now() < page.until and read_surroundings([page.watch]) == [page.surroundings]:
        return HttpResponse(page.body)
    return None


def keep(key: Hashable, request: HttpRequest, response: HttpResponse, checked: Checked) -> None:
    record, holds_a_csrf_token = checked.record, request.META.get("CSRF_COOKIE_NEEDS_UPDATE")
    if record and record.watch and response.status_code == 200 and not holds_a_csrf_token:
        page = _Page(response.content, checked.until, record.watch, record.surroundings)
        recent.kept.put(key, page, len(page.body) + _KEY_BYTES + len(request.get_full_path()))
