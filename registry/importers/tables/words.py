"""Cells that hold words rather than numbers."""

import re
import unicodedata
from functools import lru_cache

from registry.importers import hints
from registry.importers.tables.numbers import FOOTNOTE_MARKS, as_text
from registry.importers.tables.roles import NAMED_SCALES, RESULTS, squash
from registry.importers.tables.sheets import Cell

_SIDES = {1: "(?:1|one)(?:sided|tailed)?|einseitig(?:er)?", 2: "(?:2|two)(?:sided|tailed)?|zweiseitig(?:er)?"}
_YES_OR_NO = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "wahr", "ja", "vrai", "oui"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "falsch", "nein", "faux", "non"], False),
}


_MEASURE = re.compile(
    r"^(?:(?:un)?(?:adjusted|stratified) |pooled |estimated |absolute |between-group |treatment |least.squares )*"
    r"(.*?)(?: (?:for|of|in|with|was) .*| was| of)?$",
    re.IGNORECASE | re.DOTALL,
)


@lru_cache(maxsize=256)
def scale_of_measure(measure: str) -> str:
    """“HR” is a ratio and “Difference (ml)” a difference; an empty string if the words do not say."""
    if not hints.LOGARITHM.search(measure):
        measure = _MEASURE.sub(r"\1", re.split(r"[(\[]", measure[:200])[0].strip())
    role = RESULTS.role_of(squash(measure))
    return role if role in NAMED_SCALES else ""


@lru_cache(maxsize=256)
def stated_sides(text: str) -> int | None:
    """The sides, if the text says that and nothing else."""
    squashed = squash(text.removesuffix(".0"))
    return next((number for number, words in _SIDES.items() if re.fullmatch(f"(?:{words})(?:test|p)?", squashed)), None)


def sides(cell: Cell) -> int:
    number = stated_sides(as_text(cell))
    if number is None:
        raise ValueError("A test has 1 or 2 sides. Write one of those.")
    return number


def yes_or_no(cell: Cell) -> bool:
    text = as_text(cell)
    answer = _YES_OR_NO.get(text.lower().removesuffix(".0"))
    if answer is None:
        raise ValueError(f"“{text[:40]}” is neither true nor false. Write one of those.")
    return answer


@lru_cache(maxsize=256)
def keyword(text: str) -> str:
    """“Non-inferiority” as the API spells it."""
    return re.sub(r"[\s-]+", "_", unicodedata.normalize("NFKC", text).lower().removesuffix("."))


def leading_mark(text: str) -> str:
    return text[: len(text) - len(text.lstrip(FOOTNOTE_MARKS))]


def trailing_mark(text: str) -> str:
    return text[len(text.rstrip(FOOTNOTE_MARKS)) :]
