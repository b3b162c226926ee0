"""An import in progress. Every form leads by a redirect to the next step, so Back and Reload send nothing again."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from functools import wraps
from typing import Any, NamedTuple
from urllib.parse import urlencode

import orjson
from django import forms
from django.contrib import messages
from django.core import signing
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import rate_limits
from accounts.pending_imports import AlreadySaved, Expired, Import
from beforehand.pages.common import user_of
from beforehand.pages.decorators import View
from registry.errors import Conflict, Invalid
from registry.models import Trial
from registry.sealing.ahead import one_write

Path = tuple[str, ...]
_SALT = "import"
_ALERTS_SHOWN = 5


class Saved(NamedTuple):
    message: str
    address: str


Store = Callable[[], Saved]


@dataclass
class State:
    name: str
    fetched: bool = False
    answers: dict[str, Any] = field(default_factory=dict)
    page: int = 1
    order: list[int] = field(default_factory=list)  # of the rows, held still while the user turns the pages
    alerts: list[str] = field(default_factory=list)  # why the step before saved nothing
    events_seen: int = 0  # the trial's, when the step was shown


@dataclass
class Work:
    pending: Import
    content: bytes
    state: State
    changed: list[Path] = field(default_factory=list)  # the answers that this request changed

    @classmethod
    def begin(cls, request: HttpRequest, content: bytes, state: State) -> Work:
        return cls(Import.begin(user_of(request), request.path, content), content, state)

    @classmethod
    def of(cls, request: HttpRequest) -> Work | None:
        """The step that is asked for; or the one whose form was sent, with the answers that the user has changed."""
        if "work" in request.POST:
            return cls._resume(request)
        if request.method == "POST" or "import" not in request.GET:
            return None
        rate_limits.spend("import", request)
        pending = Import(user_of(request), request.path, request.GET["import"])
        return cls(pending, pending.content(), State(**orjson.loads(pending.step(_number(request.GET.get("step"))))))

    @classmethod
    def _resume(cls, request: HttpRequest) -> Work:
        try:
            carried = signing.loads(request.POST["work"], salt=_SALT)
        except signing.BadSignature:
            raise Expired from None
        pending = Import(user_of(request), request.path, carried["import"])
        work = cls(pending, pending.content(), State(**carried["state"] | {"alerts": []}))
        if page := _number(request.POST.get("page")):
            work.state.page = page
        else:
            work.state.order = []
        for name, (path, shown) in carried["shown"].items():
            # A browser sends nothing for a box that is not ticked.
            sent = request.POST.get(name, "").strip()
            if sent != shown:
                work.put(tuple(path), sent)
        return work

    def go_on(self, request: HttpRequest) -> HttpResponse:
        step = self.pending.add_step(orjson.dumps(self.state))
        return redirect(f"{request.path}?{urlencode({'import': self.pending.secret, 'step': step})}")

    def save(self, request: HttpRequest, store: Store) -> HttpResponse:
        saved = Saved(*orjson.loads(self.pending.save_once(lambda: orjson.dumps(list(store())))))
        messages.success(request, saved.message)
        return redirect(saved.address)

    def save_or_go_on(self, request: HttpRequest, trial: Trial, prepare: Callable[[], Store]) -> HttpResponse:
        """What is stored must be what was shown. `prepare` does all that needs no lock, and returns the rest."""
        if "store" in request.POST:
            if self.changed:
                self.state.alerts = ["You changed something. Check the new reading, then save again."]
            elif self.state.events_seen != trial.event_count:
                self.state.alerts = ["The record changed while you were checking. Check once more, then save again."]
            else:
                try:
                    with one_write():
                        return self.save(request, prepare())
                except (Invalid, Conflict) as refusal:
                    self.state.alerts = [fault.detail for fault in refusal.faults[:_ALERTS_SHOWN]]
        return self.go_on(request)

    def put(self, path: Path, answer: str) -> None:
        self.changed.append(path)
        place = self.state.answers
        for step in path[:-1]:
            place = place.setdefault(step, {})
        if answer or path[-2:-1] == ("cells",):
            place[path[-1]] = answer
        else:
            place.pop(path[-1], None)

    def get(self, path: Path) -> str:
        place: Any = self.state.answers
        for step in path:
            place = place.get(step) or {}
        return place or ""


def _number(text: str | None) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 16 else 0


def import_page(view: View) -> View:
    """Answers for an import that can go no further. It goes outside any `trial_page`."""

    @wraps(view)
    def answering(request: HttpRequest, **address: str) -> HttpResponse:
        try:
            return view(request, **address)
        except Expired:
            return render(request, "imports/ended.html", status=400 if request.method == "POST" else 404)
        except AlreadySaved as done:
            saved = Saved(*orjson.loads(done.outcome))
        if request.method != "POST":
            # Not a redirect, which would keep Back from going any further.
            return render(request, "imports/ended.html", {"saved": saved})
        # The browser may or may not have had the first click's message.
        list(messages.get_messages(request))
        messages.success(request, saved.message)
        return redirect(saved.address)

    return answering


class Worksheet(forms.Form):
    """A form whose fields are added as the page is laid out, each standing for one place in the work's answers."""

    def __init__(self, work: Work) -> None:
        super().__init__(use_required_attribute=False)
        self.work = work
        self.shown: dict[str, tuple[Path, str]] = {}

    def add(self, path: Path, form_field: forms.Field, shown: str | None = None) -> forms.BoundField:
        name = "-".join(path) if path[0] != "columns" else f"column-{len(self.fields)}"
        # A text box cannot hold a line break, and would seem to have been edited.
        form_field.initial = " ".join((self.work.get(path) if shown is None else shown).splitlines())
        form_field.required = False
        self.fields[name], self.shown[name] = form_field, (path, form_field.initial)
        return self[name]

    def context(self, trial: Trial | None = None) -> dict[str, Any]:
        """The form carries the state that it shows, so that two tabs cannot save each other's answers."""
        state = asdict(self.work.state) | {"events_seen": trial.event_count if trial else 0}
        carried = {"import": self.work.pending.secret, "state": state, "shown": self.shown}
        return {"trial": trial, "alerts": state["alerts"], "work": signing.dumps(carried, salt=_SALT, compress=True)}
