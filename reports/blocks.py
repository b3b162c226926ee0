"""What is said, apart from how it is laid out. A page and the PDF each have one template for these blocks."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal

from reports.charts import Chart


@dataclass(frozen=True)
class Text:
    kind: ClassVar[str] = "text"
    text: str
    tone: Literal["plain", "lead", "note", "warning"] = "plain"
    lead: str = ""  # runs in before the text, in bold


@dataclass(frozen=True)
class Box:
    """Sentences that change how all else must be read."""

    kind: ClassVar[str] = "box"
    lines: Sequence[str]


@dataclass(frozen=True)
class Heading:
    kind: ClassVar[str] = "heading"
    text: str


@dataclass(frozen=True)
class Quote:
    """The authors' own words."""

    kind: ClassVar[str] = "quote"
    label: str
    text: str

    @property
    def is_right_to_left(self) -> bool:
        """By its first letter, as a browser decides `dir="auto"`."""
        kinds = (unicodedata.bidirectional(letter) for letter in self.text)
        return next((kind != "L" for kind in kinds if kind in ("L", "R", "AL")), False)


@dataclass(frozen=True)
class Facts:
    """Pairs of a label and its text."""

    kind: ClassVar[str] = "facts"
    rows: Sequence[tuple[str, str]]

    @property
    def has_long_labels(self) -> bool:
        return any(len(label) > 16 for label, _ in self.rows)


@dataclass(frozen=True)
class Cell:
    """`lead` is set in bold above the text, and `note` in small print below it."""

    text: str = ""
    note: str = ""
    lead: str = ""
    # The key of the hypothesis that `lead` links to.
    key: str = ""
    chart: Chart | None = None  # drawn above the text

    @property
    def is_lead_alone(self) -> bool:
        return bool(self.lead) and not (self.text or self.note or self.key or self.chart)


@dataclass(frozen=True)
class Column:
    title: str
    percent: int  # of the table's width, on paper


@dataclass(frozen=True)
class Table:
    """The first cell of each row is its header."""

    kind: ClassVar[str] = "table"
    caption: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Cell]]

    @property
    def is_short(self) -> bool:
        """Whether paper should keep it on one page."""
        return len(self.rows) <= 4 and sum(len(cell.text + cell.note) for row in self.rows for cell in row) < 1200

    @property
    def has_tall_rows(self) -> bool:
        """Whether paper should let a row run on to the next page."""
        return any(len(cell.text + cell.note) > 800 for row in self.rows for cell in row)

    @property
    def titled_rows(self) -> Iterator[Iterable[tuple[Column, Cell]]]:
        return (zip(self.columns, row, strict=True) for row in self.rows)


@dataclass(frozen=True)
class Figure:
    """A chart, beside the blocks that it illustrates. Its name is part of its address."""

    kind: ClassVar[str] = "figure"
    name: str
    chart: Chart
    beside: Sequence[Block] = ()


@dataclass(frozen=True)
class Details:
    """Blocks that a page folds away and the PDF leaves to its attached record."""

    kind: ClassVar[str] = "details"
    summary: str
    blocks: Sequence[Block]


Block = Text | Box | Heading | Quote | Facts | Table | Figure | Details


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


def illustrated(name: str, chart: Chart | None, blocks: Sequence[Block]) -> list[Block]:
    """The blocks beside their chart, or alone where there is none."""
    return [Figure(name, chart, blocks)] if chart else list(blocks)


def charts_in(blocks: Iterable[object]) -> Iterator[tuple[str, Chart]]:
    """Every chart, however deep it lies, with its name if it has one."""
    for block in blocks:
        match block:
            case Figure():
                yield block.name, block.chart
                yield from charts_in(block.beside)
            case Details():
                yield from charts_in(block.blocks)
            case Table():
                yield from (("", cell.chart) for row in block.rows for cell in row if cell.chart)


def quotes(*pairs: tuple[str, str | None]) -> list[Block]:
    """A quotation for each text that was given."""
    return [Quote(label, text) for label, text in pairs if text]
