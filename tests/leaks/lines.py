"""The kinds of line that the table of routes is written in."""

from dataclasses import dataclass, field

from tests.leaks.world import NOBODY, STATES


@dataclass(frozen=True)
class Line:
    name: str
    method: str = "GET"
    bodies: tuple = (None,)
    who: set = field(default_factory=set)
    when: str = "public"
    shows: str = ""
    opens: str = ""
    query: str = ""
    at: dict = field(default_factory=dict)
    is_live: bool = False
    first: object = None
    states: tuple = STATES


def read(route, shows="", *, query="", is_live=False, when="public", **at):
    """A GET. In the state `when`, each role that gets an answer must find in it those of `shows` that they may know.

    `at` sets a part of the address, to a value or to the name of one that the world holds.
    """
    return Line(route, shows=shows, query=query, is_live=is_live, when=when, at=at)


def write(route, who, *bodies, method="POST", when="public", opens="", query="", first=None, **at):
    """In the state `when`, all of `who` must succeed. In no state may anyone else write.

    A page is opened first, and each body is laid over what the form on the page before holds. A name
    whose value is None is a button to press.
    `opens` names the secrets that the act rightly discloses, and that its dry run must not.
    `first` prepares the world for it, and is rolled back with it.
    """
    return Line(route, method, bodies or (None,), set(who), when, opens=opens, query=query, at=at, first=first)


def delete(route, who, **options):
    return write(route, who, method="DELETE", **options)


def fail(route, body, **options):
    """A POST that nobody gets stored, sent for what its answer might give away."""
    return write(route, NOBODY, body, **options)


def apart(*routes, method="GET", **at):
    """Routes that have nothing to do with any trial, so that one state is enough."""
    return [
        Line(route, method, ({},) if method == "POST" else (None,), at=at, states=("embargoed",)) for route in routes
    ]
