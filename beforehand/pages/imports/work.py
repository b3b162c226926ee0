"""An import in progress. It travels in the form, signed, so that nothing unsubmitted is kept on the server."""

import base64
from dataclasses import dataclass, field
from typing import Any

from django import forms
from django.core import signing
from django.http import HttpRequest

from registry import limits
from registry.errors import Invalid, TooLarge

Path = tuple[str, ...]
_ROOM_FOR_ANSWERS = 0.9


@dataclass
class Work:
    name: str
    content: bytes
    answers: dict[str, Any] = field(default_factory=dict)
    fetched: bool = False
    page: int = 1
    changed: list[Path] = field(default_factory=list)  # the answers that this request changed

    @classmethod
    def resume(cls, request: HttpRequest) -> "Work":
        """The work that the form carried, with the answers that the user has changed since it was shown."""
        try:
            state = signing.loads(request.POST.get("work", ""), salt=_salt(request))
        except signing.BadSignature:
            raise Invalid("This import can no longer be continued, and nothing was saved. Start it again.") from None
        page = request.POST.get("page", "")
        work = cls(state["name"], base64.b64decode(state["content"]), state["answers"], state["fetched"])
        work.page = int(page) if page.isdecimal() and len(page) < 6 else state["page"]
        for name, (path, shown) in state["shown"].items():
            # A browser sends nothing for a box that is not ticked.
            sent = request.POST.get(name, "").strip()
            if sent != shown:
                work.put(tuple(path), sent)
        return work

    def put(self, path: Path, answer: str) -> None:
        self.changed.append(path)
        place = self.answers
        for step in path[:-1]:
            place = place.setdefault(step, {})
        if answer or path[-2:-1] == ("cells",):
            place[path[-1]] = answer
        else:
            place.pop(path[-1], None)

    def get(self, path: Path) -> str:
        place: Any = self.answers
        for step in path:
            place = place.get(step) or {}
        return place or ""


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

    def carried(self, request: HttpRequest) -> str:
        work = self.work
        state = {
            "name": work.name,
            "content": base64.b64encode(work.content).decode(),
            "answers": work.answers,
            "fetched": work.fetched,
            "page": work.page,
            "shown": self.shown,
        }
        signed = signing.dumps(state, salt=_salt(request), compress=True)
        if len(signed) > limits.REQUEST_BYTES * _ROOM_FOR_ANSWERS:
            raise TooLarge(
                "The file is too large to check in the browser. Keep only the rows and sheets that you need."
            )
        return signed


def _salt(request: HttpRequest) -> str:
    return f"import:{request.user.pk}:{request.path}"
