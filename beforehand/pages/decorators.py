"""The guard on every page of a trial: signing in, the rate limit and the lock are decided here and nowhere else."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from accounts import rate_limits
from beforehand.pages.common import ask_to_sign_in, is_invited, require_form, viewer_of
from beforehand.pages.context import TrialContext
from registry.errors import Forbidden, NotFound, RegistryError
from registry.permissions import access_to
from registry.sealing.ahead import one_write

View = Callable[..., HttpResponse]
Prepare = Callable[..., object]


def trial_page(
    context: type[TrialContext],
    *,
    public: bool = False,
    is_preview: Callable[[HttpRequest], bool] | None = None,
    prepare: Prepare | None = None,
    locks: bool = True,
) -> Callable[[View], View]:
    """Call a view with its `context` in place of the request and the trial's id or reviewer's link.

    A `public` page needs no account and takes no POST. Any other POST counts as a write and holds the trial's lock, so
    the state that the view judges is the one that it changes. Give `is_preview` only for a view that stores nothing
    when it is true, or a client could write outside the lock and the limit by calling its request a preview.

    `prepare` is called like the view, just before the lock is taken, to read what is slow to read: see
    `registry/sealing/ahead.py`. Any refusal is left for the view to meet. Nearly all of an import's work is
    slow, so it turns `locks` off, and leaves the lock to the action that stores it.
    """

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(
            request: HttpRequest, trial_id: str | None = None, token: str | None = None, **address: Any
        ) -> HttpResponse:
            def context_now(*, lock: bool = False) -> TrialContext:
                return context(request, access_to(trial_id, viewer_of(request, token), lock=lock))

            if not (public or request.user.is_authenticated):
                return ask_to_sign_in(request)
            if request.method != "POST":
                try:
                    return view(context_now(), **address)
                except Forbidden, NotFound:
                    # A colleague's link to the trial leads someone who has yet to accept to their invitation.
                    if trial_id and is_invited(request, trial_id):
                        return redirect("join", trial_id)
                    raise
            if is_preview and is_preview(request):
                rate_limits.spend("calculate", request)
                return view(context_now(), **address)
            rate_limits.spend("write", request)
            if not locks:
                return view(context_now(), **address)
            with one_write():
                if prepare:
                    with suppress(RegistryError):
                        prepare(context_now(), **address)
                with transaction.atomic():
                    return view(context_now(lock=True), **address)

        return require_safe(guarded) if public else require_form(guarded)

    return decorate
