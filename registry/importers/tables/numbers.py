"""Numbers and intervals as people and programs print them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from registry.importers.tables.sheets import Cell

# R, SAS and SPSS; Excel in English, German and the Romance languages; and dashes.
MISSING = frozenset(
    ["", ".", "-", "--", "–", "—", "na", "n/a", "<na>", "nan", "null", "none", "#n/a", "#nv", "#n/d", "#null!"]
)
FOOTNOTE_MARKS = "*†‡§"

_SIGNS = str.maketrans({"−": "-", "–": "-", "—": "-", "‐": "-", "·": ".", "’": "'"})
_PLAIN = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]{1,4})?")
_EITHER = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")  # 1.250: a decimal, or a thousand and a quarter
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([., '])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
_TOKEN = re.compile(r"[0-9.,]*[0-9]")
_LIMIT = r"([+-]? ?[0-9.,](?:[0-9.,' ]*[0-9])?(?:[eE][+-]?[0-9]+)?)"
# In order of certainty. A hyphen comes late since it is also the minus sign, and a bare comma since it is also a mark.
_INTERVALS = [
    re.compile(rf"{_LIMIT} ?(?:{between}) ?{_LIMIT}", re.IGNORECASE)
    for between in (r";|to|bis|à|a|\.\.\.?", ", ", "-", r"(?<=\.[0-9]),|,(?=[+-]?[0-9]*\.)")
]
_WITH_INTERVAL = re.compile(r"([^(\[]+?) ?[(\[](?:([0-9.]+) ?% ?[a-z]{2}[:,]? ?)?([^()\[\]]+)[)\]]", re.IGNORECASE)
_LONGEST = 100  # characters; the patterns above never see more


class Ambiguous(ValueError):
    """The number can be read in two ways until the decimal mark is known."""


def is_missing(cell: Cell, numeric: bool = True) -> bool:
    """Among words only an empty cell and R's own marker are missing: “None” may be an answer."""
    return isinstance(cell, str) and (cell.lower() in MISSING if numeric else cell in ("", "NA"))


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def is_number(cell: Cell) -> bool:
    return isinstance(cell, float) or (len(cell) <= _LONGEST and _PLAIN.fullmatch(_plain(cell)) is not None)


def split_estimate(cell: Cell) -> tuple[Cell, str, str]:
    """“0.70 (95% CI 0.58 to 0.84)” as its estimate, level and interval. The last two may be empty."""
    if isinstance(cell, str) and len(cell) <= _LONGEST and (match := _WITH_INTERVAL.fullmatch(cell)):
        return match[1], match[2] or "", match[3]
    return cell, "", ""


@dataclass(frozen=True)
class Notation:
    """What is known of a table's way with numbers."""

    decimal: str = ""  # the mark; empty if the table shows neither or both
    groups: bool = False  # whether the other mark is known to group thousands

    @classmethod
    def shown_by(cls, cells: Iterable[Cell], *, separator: str) -> "Notation":
        marks, groups = set(), False
        for cell in cells:
            if isinstance(cell, str) and len(cell) <= _LONGEST:
                for token in _TOKEN.findall(_plain(cell)):
                    if token.isdigit() or _EITHER.fullmatch(token):
                        continue
                    if _PLAIN.fullmatch(token):
                        marks.add("." if "." in token else ",")
                    elif grouped := _GROUPED.fullmatch(token):
                        marks.add("," if grouped[1] == "." else ".")
                        groups = True
        if not marks and separator == ",":
            # Where the comma is the decimal mark, programs separate cells with something else.
            marks = {"."}
        return cls(marks.pop(), groups) if len(marks) == 1 else cls()

    def number(self, cell: Cell) -> float:
        value = cell if isinstance(cell, float) else self._parse(cell)
        if not math.isfinite(value):
            raise ValueError(f"“{cell}” is too large.")
        return value

    def numbers(self, cell: Cell) -> list[float]:
        """One number, or several such as “2; 40”."""
        parts = re.split(r"; ?|, ", cell.strip("[]()")) if isinstance(cell, str) else [cell]
        return [self.number(part) for part in parts]

    def proportion(self, cell: Cell) -> float:
        """A number, or a percentage with its sign."""
        if isinstance(cell, str) and cell.endswith(("%", "％")):
            return float(f"{self.number(cell[:-1].strip()) / 100:.15g}")
        return self.number(cell)

    def interval(self, cell: Cell) -> list[float]:
        if isinstance(cell, str) and len(cell) <= _LONGEST:
            text = _plain(cell).strip("[]() ")
            for pattern in _INTERVALS:
                if match := pattern.fullmatch(text):
                    return [self.number(limit) for limit in match.groups()]
        raise ValueError(f"“{_short(cell)}” is not an interval. Write both limits, like “0.58 to 0.84”.")

    def _parse(self, cell: str) -> float:
        text = _plain(cell).replace("- ", "-") if len(cell) <= _LONGEST else ""
        either = _EITHER.fullmatch(text)
        if either and either[1] != self.decimal and not self.groups:
            raise Ambiguous(f"“{cell}” could have three decimals or be in the thousands.")
        if _PLAIN.fullmatch(text) and not (either and either[1] != self.decimal):
            return float(text.replace(",", "."))
        if grouped := _GROUPED.fullmatch(text):
            return float(text.replace(grouped[1], "").replace(",", "."))
        raise ValueError(f"“{_short(cell)}” is not a number. Write it with digits alone, like 0.75 or -1.2.")


def _plain(text: str) -> str:
    if not text.isascii():
        # Compatibility forms would turn a raised footnote number into a further digit.
        text = "".join(sign if sign in "⁰¹²³⁴⁵⁶⁷⁸⁹" else unicodedata.normalize("NFKC", sign) for sign in text)
    return text.translate(_SIGNS).rstrip(FOOTNOTE_MARKS + " ")


def _short(cell: Cell) -> str:
    text = as_text(cell)
    return text if len(text) <= 40 else text[:40] + "…"
