"""Numbers and intervals as people and programs print them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from registry.importers.tables.sheets import Cell

# R, Stata and SPSS; Excel in English, German and the Romance languages; journals; SAS's “.” and “.A” to “.Z”; dashes.
_MISSING = (
    r"n[./]?[acder]\.?|<na>|nan|null|none|#n/[ad]|#nv|#null!|not (?:estimable|evaluable|reached|applicable|reported)"
    r"|omitted|\.[a-z_]?|\.\.\.?|…|··|--?|–|—"
)
_NO_VALUE = re.compile(rf"|[(\[]?(?:{_MISSING})(?: ?(?:[,;–-]|to) ?(?:{_MISSING}))?[)\]]?", re.IGNORECASE)
_REFERENCE = re.compile(r"(?:[01](?:[.,·]0+)? ?)?[(\[]?(?:ref\.?|referen(?:ce|t|z)|base)[)\]]?", re.IGNORECASE)
_UNBOUNDED = re.compile(r"(?<![a-z])(?:inf(?:inity|ty)?|∞|n[er])(?![a-z])", re.IGNORECASE)
FOOTNOTE_MARKS = "*†‡§¶‖"
_BOLD = re.compile(r"(\*\*|__)(.+)\1")
# A footnote's letter, raised or not. A raised digit could be a power, and stays to be refused.
_FOOTNOTE = re.compile(rf"(?:(?<=[0-9)\]%])(?:[a-df-h]| ?\^[a-z]\^?| ?[ᵃᵇᶜᵈᵉᶠᵍʰ][ᵃᵇᶜᵈᵉᶠᵍʰ,]*))?[{FOOTNOTE_MARKS} ]*$")

_SIGNS = str.maketrans({"−": "-", "–": "-", "—": "-", "‐": "-", "·": ".", "’": "'"})
_PLAIN = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]{1,4})?")
_SIMPLE = re.compile(r"-?[0-9]{1,20}\.([0-9]{1,20})")  # most numbers, which need none of the care below
_EITHER = re.compile(r"[+-]?[1-9][0-9]{0,2}([.,])[0-9]{3}")  # 1.250: a decimal, or a thousand and a quarter
_GROUPED = re.compile(r"[+-]?[1-9][0-9]{0,2}([., '])[0-9]{3}(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?")
_TOKEN = re.compile(r"[0-9.,]*[0-9]")
_NUMBER = r"[+-]? ?[0-9.,](?:[0-9.,' ]*[0-9])?(?:[eE][+-]?[0-9]+)?"
_LIMIT = rf"({_NUMBER})(?: ?%)?"
# In order of certainty. A hyphen comes late since it is also the minus sign, and a bare comma since it is also a mark.
_INTERVALS = [
    re.compile(rf"{_LIMIT} *(?:{between}) *{_LIMIT}", re.IGNORECASE)
    for between in (r";|to|bis|à|a|\.\.\.?", ", ", "-", r"(?<=\.[0-9]),|,(?=[+-]?[0-9]*\.)", "  ")
]
_LONGEST = 100  # characters; the patterns above never see more

# The parts of a result in a sentence, which are taken off it from right to left.
_P_PART = re.compile(
    r"[;,(\[ ] *(?:(?P<sides>one|two|1|2)[- ](?:sided|tailed) )?p(?:[- ]?value)? ?(?P<p>[=<>≤≥:][^;()\[\]]+)[)\]. ]*$",
    re.IGNORECASE,
)
_CI_WORDS = r"(?:confidence (?:interval|limits)(?: ?[(\[]CI[)\]])?|C\.?I\.?|KI|IC)"
_CI_PART = re.compile(
    rf"(?:[;,(\[ ] *(?:(?P<level>[0-9]{{2}}(?:[.,][0-9]+)?) ?%[- ]?)?{_CI_WORDS}[:,= ]*[(\[]?|[(\[])"
    r"(?P<interval>[^()\[\]]+)[)\]. ]*$",
    re.IGNORECASE,
)
_SE_PART = re.compile(rf"[;,(\[ ] *(?:SE|standard error)[:,= ]*(?P<se>{_NUMBER}%?)[)\]. ]*$", re.IGNORECASE)
_ESTIMATE_PART = re.compile(
    rf"[(\[]?(?:(?P<measure>[^\W\d][^;<>]*?)[:,= ]+?)??(?P<estimate>{_NUMBER}(?: ?%| percentage points?)?)"
    r"(?: (?P<unit>[^\W\d][^\s;,()\[\]]*))?[;, ]*"
)
_LONGEST_SENTENCE = 250


class Rounded(NamedTuple):
    """A printed number, and half a unit of its last digit."""

    value: float
    slack: float


class PrintedResult(NamedTuple):
    """The parts of a result in one cell or sentence, still as text. All but the estimate may be empty."""

    estimate: Cell
    measure: str = ""
    level: str = ""  # in per cent
    interval: str = ""
    se: str = ""
    p: str = ""
    sides: int | None = None


class Ambiguous(ValueError):
    """The number can be read in two ways until the decimal mark is known."""


def is_missing(cell: Cell, numeric: bool = True) -> bool:
    """Among words only an empty cell and R's own marker are missing: “None” may be an answer."""
    if not isinstance(cell, str) or cell[-1:].isdigit():
        return False
    return _NO_VALUE.fullmatch(cell.rstrip(FOOTNOTE_MARKS) or cell) is not None if numeric else cell in ("", "NA")


def is_reference(cell: Cell) -> bool:
    """Whether it stands for a model's reference level, as “1 [Reference]” does."""
    return isinstance(cell, str) and _REFERENCE.fullmatch(cell) is not None


def is_unbounded(cell: Cell) -> bool:
    """Whether a limit, or one of the two in a cell, is infinite or was not reached."""
    return isinstance(cell, str) and _UNBOUNDED.search(cell) is not None


def without_marks(text: str) -> str:
    """A number's text without Markdown's bold, or the marks of footnotes and of significance."""
    if text[-1:] in "0123456789" or len(text) > _LONGEST_SENTENCE:
        return text
    if bold := _BOLD.fullmatch(text):
        text = bold[2]
    return _FOOTNOTE.sub("", text, count=1)


def as_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else repr(cell).removesuffix(".0")


def is_number(cell: Cell) -> bool:
    return isinstance(cell, float) or (len(cell) <= _LONGEST and _PLAIN.fullmatch(_plain(cell)) is not None)


def split_result(cell: Cell) -> PrintedResult:
    """A result as a journal prints it: “hazard ratio, 0.75 (95% CI, 0.64–0.89; P<0.001)”.

    Text that is not wholly understood comes back as the estimate, to be refused as a number.
    """
    if isinstance(cell, float) or len(cell) > _LONGEST_SENTENCE or is_number(cell):
        return PrintedResult(cell)
    text = " ".join(_plain(cell).split())
    parts: dict[str, str] = {}
    for pattern in (_P_PART, _SE_PART, _CI_PART, _SE_PART):
        if match := pattern.search(text, 1):
            text = text[: match.start()]
            parts |= {name: part.rstrip(" .;,") if name != "p" else part for name, part in match.groupdict("").items()}
    match = _ESTIMATE_PART.fullmatch(text.rstrip(" ("))
    # Only a named measure has a unit: alone, “2 million” or “30 lower” would be misread.
    if match is None or (match["unit"] and not match["measure"]):
        return PrintedResult(cell)
    return PrintedResult(
        match["estimate"].replace(" percentage points", "%").replace(" percentage point", "%").strip(),
        match["measure"] or "",
        parts.get("level", "").replace(",", "."),
        parts.get("interval", ""),
        parts.get("se", ""),
        parts.get("p", "").lstrip("=: ").rstrip(" .,"),
        {"one": 1, "1": 1, "two": 2, "2": 2}.get(parts.get("sides", "").lower()),
    )


def split_interval(cell: Cell) -> tuple[str, str]:
    if isinstance(cell, str) and len(cell) <= _LONGEST:
        text = _plain(cell).strip("[]() ")
        for pattern in _INTERVALS:
            if match := pattern.fullmatch(text):
                return match[1], match[2]
    raise ValueError(f"“{_short(cell)}” is not an interval. Write both limits, like “0.58 to 0.84”.")


def without_per_cent(cell: Cell) -> Cell:
    return (_plain(cell).removesuffix("%").strip() if has_per_cent(cell) else cell) if isinstance(cell, str) else cell


def from_per_cent(number: float) -> float:
    """Without the noise of the division: 98.53 / 100 is 0.9853000000000001."""
    return float(f"{number / 100:.15g}")


def has_per_cent(cell: Cell) -> bool:
    return isinstance(cell, str) and without_marks(cell).endswith(("%", "％"))


@dataclass(frozen=True)
class Notation:
    """What is known of a table's way with numbers."""

    decimal: str = ""  # the mark; empty if the table shows neither or both
    groups: bool = False  # whether the other mark is known to group thousands

    @classmethod
    def shown_by(cls, cells: Iterable[Cell], *, separator: str) -> Notation:
        marks, groups = set(), False
        for cell in cells:
            if isinstance(cell, str) and _SIMPLE.fullmatch(cell) and not _EITHER.fullmatch(cell):
                marks.add(".")
            elif isinstance(cell, str) and len(cell) <= _LONGEST:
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
        value = cell if isinstance(cell, float) else float(self._literal(cell))
        if not math.isfinite(value):
            raise ValueError(f"“{cell}” is too large.")
        return value

    def rounded(self, cell: Cell) -> Rounded:
        """A workbook's number is taken as rounded too, since it may have been typed."""
        if isinstance(cell, str) and self.decimal == "." and (simple := _SIMPLE.fullmatch(cell)):
            return Rounded(float(cell), 10.0 ** -len(simple[1]) / 2)
        value = self.number(cell)
        digits = Decimal(as_text(cell) if isinstance(cell, float) else self._literal(cell))
        return Rounded(value, 10.0 ** min(int(digits.as_tuple().exponent), 300) / 2)

    def numbers(self, cell: Cell) -> list[float]:
        """One number, or several such as “2; 40”."""
        parts = re.split(r"; ?|, ", cell.strip("[]()")) if isinstance(cell, str) else [cell]
        return [self.number(part) for part in parts]

    def proportion(self, cell: Cell) -> float:
        """A number, or a percentage with its sign."""
        if isinstance(cell, str) and cell.endswith(("%", "％")):
            return from_per_cent(self.number(cell[:-1].strip()))
        return self.number(cell)

    def interval(self, cell: Cell) -> list[float]:
        return [self.number(limit) for limit in split_interval(cell)]

    def _literal(self, cell: str) -> str:
        """The number as Python spells it, with all its digits."""
        text = _plain(cell).replace("- ", "-") if len(cell) <= _LONGEST else ""
        either = _EITHER.fullmatch(text)
        if either and either[1] != self.decimal and not self.groups:
            raise Ambiguous(f"“{cell}” could have three decimals or be in the thousands.")
        if _PLAIN.fullmatch(text) and not (either and either[1] != self.decimal):
            return text.replace(",", ".")
        if grouped := _GROUPED.fullmatch(text):
            return text.replace(grouped[1], "").replace(",", ".")
        raise ValueError(f"“{_short(cell)}” is not a number. Write it with digits alone, like 0.75 or -1.2.")


def _plain(text: str) -> str:
    text = without_marks(text)
    if text.isascii():
        return text
    # Compatibility forms would turn a raised footnote number into a further digit.
    text = "".join(sign if sign in "⁰¹²³⁴⁵⁶⁷⁸⁹" else unicodedata.normalize("NFKC", sign) for sign in text)
    return text.translate(_SIGNS)


def _short(cell: Cell) -> str:
    text = as_text(cell)
    return text if len(text) <= 40 else text[:40] + "…"
