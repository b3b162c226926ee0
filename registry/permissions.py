"""Who sees what, and who may do what. Pages, the API, search, exports, PDFs and bundles all ask here."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from enum import Enum, auto
from typing import Literal, assert_never

from django.db import connection
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.models import ApiToken, User
from audit.bulk import among
from registry import secret_links
from registry.enums import Role, Status
from registry.errors import Code, Forbidden, NotFound
from registry.events import EventKind
from registry.inputs.result import FINAL
from registry.models import Event, Member, Result, ReviewerLink, Trial
from registry.records.tables import fetch, instance_from, select

Act = Literal["edit", "submit", "submit_interim", "manage"]

Scope = ApiToken.Scope

_SEES_CLOSED_RESULTS = Role.ANALYST
_TRIAL_ID = re.compile(r"[0-9a-z]{12}")
_HOLDS_A_ROLE = "m.user_id = %s AND m.ended_at IS NULL"


@dataclass(frozen=True)
class Viewer:
    user: User | None = None
    token_scope: Scope = Scope.FULL
    token_trial: str | None = None  # the one trial of a token for results
    link_token: str | None = None  # a reviewer's link


ANYONE = Viewer()


@dataclass(frozen=True)
class Access:
    """What one viewer may see of one trial, today."""

    trial: Trial
    viewer: Viewer
    roles: frozenset[Role]
    stub: bool  # only its id, outside ids, seal date and embargo end
    nameless: bool = False

    @property
    def sees_closed_results(self) -> bool:
        return _SEES_CLOSED_RESULTS in self.roles

    @property
    def audience(self) -> str:
        """All that a sealed record's appearance depends on, of who is looking: part of the key for a cache."""
        if self.stub or self.nameless:
            return "stub" if self.stub else "nameless"
        return "analyst" if self.sees_closed_results else "reader"

    def can(self, act: Act) -> bool:
        return _refusal(self, act) is None


def today() -> date:
    return timezone.now().date()


def is_embargoed(trial: Trial) -> bool:
    return trial.embargo_until is not None and today() < trial.embargo_until


def public_trials() -> Q:
    """The trials whose content anyone may read: `_decide` for an outsider, as a filter for search and exports."""
    return Q(sealed_at__isnull=False) & not_withheld()


def not_withheld() -> Q:
    """Of a sealed trial, or of a row that copies these columns from one."""
    return Q(hidden=False) & (Q(embargo_until=None) | Q(embargo_until__lte=today()))


def is_open(look: str, *, has_final: bool, status: str) -> bool:
    """Whether a result may be seen by others than analysts."""
    return look == FINAL or has_final or _opens_every_look(Status(status))


def _opens_every_look(status: Status) -> bool:
    match status:
        case Status.STOPPED | Status.WITHDRAWN:
            return True
        case Status.DRAFT | Status.SEALED:
            return False
        case _:
            assert_never(status)


class Exposure(Enum):
    """The most that someone who has held a role on a trial could have learnt of its results."""

    NO_RESULT = auto()
    THAT_A_LOOK_OCCURRED = auto()
    CLOSED_RESULT = auto()
    OPENED_INTERIM_RESULT = auto()
    FINAL_RESULT = auto()


def exposure(users: Collection[int], trials: QuerySet[Trial], *, as_of: datetime | None = None) -> Exposure:
    """The greatest among those of the trials on which one of these users holds or has held a role.

    An open result counts even if it came after they left, since leaving just before it would otherwise clear them. A
    closed one counts only against someone who was an analyst when it was stored, or since.
    """
    roles, events, results = Member.objects.filter(user__in=users), Event.objects.all(), Result.objects.all()
    if as_of:
        roles, events = roles.filter(added_at__lte=as_of), events.filter(at__lte=as_of)
        results = results.filter(Exists(events.filter(trial=OuterRef("trial"), number=OuterRef("event_number"))))
    theirs = trials.filter(pk__in=roles.values("trial"))
    has_ended = Exists(events.filter(trial=OuterRef("trial"), kind__in=(EventKind.STOPPED, EventKind.WITHDRAWN)))
    looks = set(results.filter(trial__in=theirs).values_list("look", has_ended).distinct())
    if not looks:
        return Exposure.NO_RESULT
    if any(look == FINAL for look, _ in looks):
        return Exposure.FINAL_RESULT
    if any(ended for _, ended in looks):
        return Exposure.OPENED_INTERIM_RESULT
    since = Q(ended_at=None) | Q(ended_at__gte=OuterRef("at"))
    could_see = Exists(roles.filter(since, trial=OuterRef("trial"), role=_SEES_CLOSED_RESULTS))
    if events.filter(could_see, trial__in=theirs, kind=EventKind.RESULTS).exists():
        return Exposure.CLOSED_RESULT
    return Exposure.THAT_A_LOOK_OCCURRED


def _decide(trial: Trial, viewer: Viewer, roles: Collection[Role], link: ReviewerLink | None = None) -> Access | None:
    if trial.status == Status.DRAFT and not roles:
        return None
    stub = not roles and (trial.hidden or (link is None and is_embargoed(trial)))
    return Access(trial, viewer, frozenset(roles), stub, nameless=link is not None and link.nameless)


def _acts_as_member(viewer: Viewer, trial_id: str) -> bool:
    """A token for one trial's results is an outsider to every other."""
    return viewer.token_scope != Scope.RESULTS or viewer.token_trial == trial_id


def _roles(viewer: Viewer, trials: Sequence[Trial]) -> dict[int, set[Role]]:
    roles: dict[int, set[Role]] = {}
    if viewer.user and (keys := [trial.pk for trial in trials if _acts_as_member(viewer, trial.public_id)]):
        is_listed, listed = among(keys)
        held = f"SELECT trial_id, role FROM registry_member m WHERE trial_id {is_listed} AND {_HOLDS_A_ROLE}"
        for key, role in fetch(held, [listed, viewer.user.pk]):
            roles.setdefault(key, set()).add(Role(role))
    return roles


def accesses_to(trials: Sequence[Trial], viewer: Viewer) -> list[Access]:
    """Access to each of many trials, in one query. Those that the viewer may not know of are left out."""
    roles = _roles(viewer, trials)
    decided = (_decide(trial, viewer, roles.get(trial.pk, ())) for trial in trials)
    return [access for access in decided if access]


def is_trial_id(text: str) -> bool:
    """Asked before any query, since PostgreSQL refuses some text outright."""
    return _TRIAL_ID.fullmatch(text) is not None


def _no_such_trial() -> NotFound:
    return NotFound("There is no trial at this address. If it is a draft, sign in as one of its members.")


def _trial_and_roles(trial_id: str, user: User | None, *, lock: bool) -> tuple[Trial, set[Role]]:
    """In one query, since nearly every request asks."""
    if not is_trial_id(trial_id):
        raise _no_such_trial()
    # On SQLite the transaction itself is the lock. On PostgreSQL it is taken first, since a query that had waited for
    # it would give the roles as they were before the wait.
    if lock and connection.features.has_select_for_update:
        fetch("SELECT 1 FROM registry_trial WHERE public_id = %s FOR NO KEY UPDATE", [trial_id])
    joined = f"LEFT JOIN registry_member m ON m.trial_id = t.id AND {_HOLDS_A_ROLE} WHERE t.public_id = %s"
    if not (rows := select(Trial, joined, [user and user.pk, trial_id], also="role")):
        raise _no_such_trial()
    return instance_from(Trial, rows[0]), {Role(row["role"]) for row in rows if row["role"]}


def find_trial(trial_id: str, *, lock: bool = False) -> Trial:
    """A trial, whoever asks. With `lock`, other writers wait until this transaction ends."""
    return _trial_and_roles(trial_id, None, lock=lock)[0]


def access_to(trial_id: str | None, viewer: Viewer, *, lock: bool = False) -> Access:
    """Decide afresh what the viewer may see. A reviewer's link names its own trial, and counts as nothing else."""
    if viewer.link_token is not None:
        links = ReviewerLink.objects.select_related("trial").filter(revoked_at=None)
        link = links.filter(token_hash=secret_links.digest(viewer.link_token)).first()
        if link and trial_id in (None, link.trial.public_id) and (access := _decide(link.trial, viewer, (), link)):
            return access
        raise NotFound("This reviewer link does not work. It may have been revoked: ask the authors for a new one.")
    member = viewer.user if _acts_as_member(viewer, trial_id or "") else None
    trial, roles = _trial_and_roles(trial_id or "", member, lock=lock)
    if access := _decide(trial, viewer, roles):
        return access
    raise _no_such_trial()


def unrestricted(trial: Trial) -> Access:
    """Everything, for the registry's own checks. Never for showing to a person."""
    return Access(trial, ANYONE, frozenset({_SEES_CLOSED_RESULTS}), stub=False)


def check_can_read(access: Access) -> None:
    if access.stub and access.trial.hidden:
        raise Forbidden("The registry's staff have hidden this record.", code="trial_is_hidden")
    if access.stub:
        raise Forbidden(f"This record is under embargo until {access.trial.embargo_until}.", code="under_embargo")


def check_has_full_scope(viewer: Viewer) -> User:
    if viewer.user is None:
        raise Forbidden("Sign in to do this.", code="signed_out")
    if refusal := _beyond_scope(viewer):
        raise refusal
    return viewer.user


def check_may_write(viewer: Viewer) -> None:
    """A token for reading changes nothing, even where a private link would let its holder do so with no token."""
    if viewer.token_scope == Scope.READ:
        check_has_full_scope(viewer)


def _beyond_scope(viewer: Viewer, submitting_to: Trial | None = None) -> Forbidden | None:
    match viewer.token_scope:
        case Scope.FULL:
            return None
        case Scope.READ:
            allowed = "reading"
        case Scope.RESULTS:
            if submitting_to and submitting_to.public_id == viewer.token_trial:
                return None
            allowed = f"submitting results for trial {viewer.token_trial}"
        case _:
            assert_never(viewer.token_scope)
    return Forbidden(f"This token is limited to {allowed}.", code="token_scope")


def _refusal(access: Access, act: Act) -> Forbidden | None:
    if refusal := _beyond_scope(access.viewer, access.trial if act in ("submit", "submit_interim") else None):
        return refusal
    code: Code
    match act:
        case "edit":
            roles, code = {Role.OWNER, Role.EDITOR}, "not_editor"
            message = "Only this trial's owners and editors can do this."
        case "submit":
            roles, code = {Role.OWNER, Role.EDITOR, Role.ANALYST}, "not_member"
            message = "Only this trial's members can submit its results."
        case "submit_interim":
            roles, code = {Role.ANALYST}, "not_analyst"
            message = "Only an analyst can submit an interim result. An owner can invite you to that role."
        case "manage":
            roles, code = {Role.OWNER}, "not_owner"
            message = "Only this trial's owners can do this."
        case _:
            assert_never(act)
    return None if roles & access.roles else Forbidden(message, code=code)


def check_can(access: Access, act: Act) -> None:
    if refusal := _refusal(access, act):
        raise refusal


def check_is_member(access: Access) -> None:
    if not access.roles:
        raise Forbidden("Only this trial's members can see this.", code="not_member")


def own_uploads(access: Access) -> set[str]:
    """The digests of the private files that this viewer may download: those that they sent, while they are a member."""
    if not access.roles:
        return set()
    theirs = Event.objects.filter(trial=access.trial, kind=EventKind.RESULTS, by=access.viewer.user)
    return {notice["file"]["sha256"] for notice in theirs.values_list("notice", flat=True) if notice}


def check_is_staff(viewer: Viewer) -> None:
    if viewer.user is None or not viewer.user.is_staff:
        raise Forbidden("Only the registry's staff can do this.", code="not_staff")
