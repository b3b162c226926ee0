"""Words in a table's cells and notes that bear on how its numbers are read."""

import re
from functools import lru_cache

from registry.importers.tables.numbers import FOOTNOTE_MARKS, as_text
from registry.importers.tables.roles import RESULTS, squash
from registry.importers.tables.sheets import Cell

ONE_SIDED = re.compile(
    r"\b(?:one|1|single)[- ]?(?:sided|tail)|einseitig|unilat[eé]ral|(?:^|· )(?:less|greater)$", re.I | re.M
)
ADJUSTED = re.compile(
    r"(?<!covariate.)\badjust\w*\b(?! for (?!multip))|\bcorrect(?:ed|ion)|korrigiert|adjustiert|ajust[eé]|multiplicity|bonferroni|\bholm\b|hochberg|tukey"
    r"|dunnett|sidak|\bfdr\b",
    re.I,
)
INTERIM = re.compile(r"interim|zwischenanalyse", re.I)
LOGARITHM = re.compile(r"\b(?:log|ln|logit|logarithm\w*)\b(?![- ]?rank)", re.I)
AGAINST_MARGIN = re.compile(r"non[- _]?inferior|equivalence|nichtunterlegen", re.I)
REVERSED = re.compile(r"\b(?:placebo|control)\b ?(?:-|−|–|/|vs|versus|minus|against)|\brevers|\binvert", re.I)
BEARING = (ONE_SIDED, ADJUSTED, INTERIM, LOGARITHM, AGAINST_MARGIN, REVERSED)

_SIDES = {1: "(?:1|one)(?:sided|tailed)?|einseitig(?:er)?", 2: "(?:2|two)(?:sided|tailed)?|zweiseitig(?:er)?"}
_YES_OR_NO = {
    **dict.fromkeys(["true", "t", "yes", "y", "1", "wahr", "ja", "vrai", "oui"], True),
    **dict.fromkeys(["false", "f", "no", "n", "0", "falsch", "nein", "faux", "non"], False),
}


def bearing(notes: list[str]) -> str:
    """The few words of some notes that matter, so that each row need not search them all."""
    return "\n".join({match[0]: None for pattern in BEARING for note in notes if (match := pattern.search(note))})


@lru_cache(maxsize=256)
def scale_of_measure(measure: str) -> str:
    """“HR” is a ratio and “Difference (ml)” a difference; an empty string if the words do not say."""
    role = RESULTS.role_of(squash(measure if LOGARITHM.search(measure) else measure.partition("(")[0]))
    return role if role in ("ratio", "log_ratio", "difference") else ""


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


def keyword(text: str) -> str:
    """“Non-inferiority” as the API spells it."""
    return re.sub(r"[\s-]+", "_", text.lower())


def leading_mark(text: str) -> str:
    return text[: len(text) - len(text.lstrip(FOOTNOTE_MARKS))]


def trailing_mark(text: str) -> str:
    return text[len(text.rstrip(FOOTNOTE_MARKS)) :]
