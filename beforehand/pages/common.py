"""What the pages share: who is asking, and error pages."""

from collections.abc import Iterable
from typing import cast

from django.contrib import messages
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from accounts.models import User
from beforehand.pages import unsent_forms
from registry.actions.invitations import invitations_to
from registry.errors import Forbidden
from registry.permissions import Access, Viewer, access_to
from registry.queries.own_trials import is_member

HEADINGS = {
    400: "That request could not be used",
    403: "You cannot do that here",
    404: "Page not found",
    409: "The record does not allow that now",
    413: "That is too large",
    429: "Too many requests",
    503: "The registry is busy",
}

require_form = require_http_methods(["GET", "HEAD", "POST"])


def sent(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def user_of(request: HttpRequest) -> User:
    """For a view that has required signing in."""
    return cast(User, request.user)


def is_invited(request: HttpRequest, trial_id: str) -> bool:
    """Whether the visitor is no member of the trial, but has been invited to become one."""
    user = viewer_of(request).user
    return user is not None and bool(invitations_to(trial_id, user)) and not is_member(trial_id, user)


def viewer_of(request: HttpRequest, token: str | None = None) -> Viewer:
    """Under a reviewer's link the session counts for nothing, so an author can check what the link shows."""
    if token is not None:
        return Viewer(link_token=token)
    return Viewer(user=request.user if isinstance(request.user, User) else None)


def access_for(request: HttpRequest, trial_id: str | None = None, token: str | None = None) -> Access:
    return access_to(trial_id, viewer_of(request, token))


def is_live(request: HttpRequest) -> bool:
    """Whether a page that stays open is asking, for a preview or to save."""
    return "HX-Request" in request.headers


def ask_to_sign_in(request: HttpRequest, route: str = "account_login") -> HttpResponse:
    if is_live(request):
        # A redirect would put the whole sign-in page where the preview belongs.
        raise Forbidden("You have been signed out. Sign in again in another tab, then save.", code="signed_out")
    if request.method == "POST" and unsent_forms.keep(request):
        messages.info(request, "You have been signed out. What you typed is kept for an hour: sign in to send it.")
        route = "account_login"
    return redirect_to_login(request.get_full_path(), route)


def error_page(request: HttpRequest, status: int, sentences: Iterable[str]) -> HttpResponse:
    is_visitor = hasattr(request, "user") and not request.user.is_authenticated
    context = {
        "heading": HEADINGS[status],
        "sentences": sentences,
        "offer_sign_in": is_visitor and status in (403, 404),
        "offer_form": status == 413 and request.method == "POST",
        # A conflict comes only after access was granted, so that page will open.
        "trial_id": status == 409 and request.resolver_match and request.resolver_match.kwargs.get("trial_id"),
    }
    return render(request, "errors/refusal.html", context, status=status)


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = "Go back, copy anything you typed, reload the page and send it again. Cookies must be allowed."
    return error_page(request, 403, ["The form had expired or came from another site, so nothing was saved.", advice])
