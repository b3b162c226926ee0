"""Links that open a sealed record, even under embargo, to someone with no account."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect

from beforehand.pages.common import sent
from beforehand.pages.managing.forms import attempt
from beforehand.pages.managing.frame import Desk, team_page
from beforehand.pages.resending import was_resent
from registry import secret_links
from registry.actions.members import create_reviewer_link, revoke_reviewer_link
from registry.errors import NotFound
from registry.models import ReviewerLink


class LinkForm(forms.Form):
    label = forms.CharField(
        label="Whom is it for? (optional)",
        help_text="A reminder for your team, such as the journal’s name. Reviewers do not see it.",
        required=False,
    )
    nameless = forms.BooleanField(
        label="Hide names, for double-blind review",
        help_text="Withholds people, the sponsor, ids, sources, files and the proof bundle. Your own words, such as "
        "the title and the justifications, are shown as written, so check them for names.",
        required=False,
    )


@team_page()
def reviewer_links(desk: Desk) -> HttpResponse:
    if desk.trial.status == "draft" and desk.request.method != "POST":
        return redirect(desk.url("manage"))
    form, new = LinkForm(sent(desk.request)), None
    if form.is_valid() and was_resent(desk.request, "link"):
        return redirect(desk.request.path)
    if made := attempt(form, create_reviewer_link, **desk.acting):
        form, new = LinkForm(), {"link": made[0], "address": secret_links.address("review", made[1])}
    context = {
        "tab": "reviewer_links",
        "form": form,
        "new": new,
        "links": ReviewerLink.objects.filter(trial=desk.trial, revoked_at=None).order_by("-id"),
        "can_make": desk.may("edit", "annotate"),
        "can_revoke": desk.access.can("edit"),
    }
    return desk.render("reviewer_links", context)


@team_page("edit")
def revoke_link(desk: Desk, link_id: int) -> HttpResponse:
    link = ReviewerLink.objects.filter(trial=desk.trial, pk=link_id).first()
    if link is None:
        raise NotFound("This trial has no such reviewer link.")
    if link.revoked_at is None:
        if desk.request.method != "POST":
            return desk.render("revoke_link", {"link": link})
        revoke_reviewer_link(link_id=link_id, **desk.acting)
    return desk.done("The link is revoked, and no longer works.", "reviewer_links")
