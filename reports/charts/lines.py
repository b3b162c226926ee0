"""The general line chart, whose curves are labelled where they run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product
from typing import Literal, NamedTuple

from reports.charts.axes import Axis, Rule, Span, draw_rules, label_rules
from reports.charts.drawing import LINE_HEIGHT, WIDTH, Chart, Dash, Path, Point, Tone, shorten, text_width

Side = Literal["above", "below", "either"]

_CELL = 3
_SAMPLE = 28  # the room in a key for a stretch of line, before its label
# Where along a curve its label is tried, best first.
_STOPS = (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8, 0.45, 0.55, 0.35, 0.65, 0.25, 0.75, 0.12, 0.88, 0.05, 0.95)


@dataclass(frozen=True)
class Series:
    """A curve. `fill` shades the area beneath it, which is how an upper bound is shown to be a range.

    `side` keeps a rising curve's label on the side away from a neighbour, whose label it could pass for.
    """

    label: str
    points: Sequence[Point]
    tone: Tone = "accent"
    dash: Dash = "solid"
    fill: Tone | None = None
    side: Side = "either"


@dataclass(frozen=True)
class Mark:
    """A labelled dot; or, for an upper bound, a bar that rises from the axis and ends at it."""

    x: float
    y: float
    label: str
    tone: Tone = "ink"
    is_bound: bool = False


class _Room:
    """The plot as a grid of bits, one integer a row, so that testing a label's place costs a few ANDs."""

    def __init__(self, left: float, top: float, right: float, bottom: float) -> None:
        self.edges = left, top, right, bottom
        self.rows = [0] * (int(bottom / _CELL) + 4)

    def take_line(self, points: Sequence[Point]) -> None:
        for (x0, y0), (x1, y1) in pairwise(points):
            steps = int(max(abs(x1 - x0), abs(y1 - y0)) / _CELL) + 1
            for step in range(steps + 1):
                share = step / steps
                self.rows[int((y0 + (y1 - y0) * share) / _CELL)] |= 1 << int((x0 + (x1 - x0) * share) / _CELL)

    def take_box(self, left: float, top: float, right: float, bottom: float) -> None:
        rows, mask = _cells(left, top, right, bottom)
        for row in rows:
            self.rows[row] |= mask

    def is_free(self, left: float, top: float, right: float, bottom: float) -> bool:
        edges = self.edges
        if left < edges[0] or top < edges[1] or right > edges[2] or bottom > edges[3]:
            return False
        rows, mask = _cells(left, top, right, bottom)
        return not any(self.rows[row] & mask for row in rows)


def _cells(left: float, top: float, right: float, bottom: float) -> tuple[range, int]:
    """The rows of the grid that a box covers, and its bits in each."""
    rows = range(max(int(top / _CELL), 0), int(bottom / _CELL) + 1)
    return rows, (2 << int(right / _CELL)) - (1 << max(int(left / _CELL), 0))


class _Wanted(NamedTuple):
    """A label, the points that it may sit beside, and the line that stands for it in the key if none has room."""

    text: str
    tone: Tone
    beside: Sequence[Point]
    dash: Dash | None
    side: Side = "either"
    other_curves: Sequence[Sequence[Point]] = ()


def line_chart(
    *,
    title: str,
    description: str,
    x: Axis,
    y: Axis,
    series: Sequence[Series],
    rules: Sequence[Rule] = (),
    marks: Sequence[Mark] = (),
    plot_height: float = 150,
) -> Chart:
    """Curves on two axes. A label that finds no room beside its curve goes in a key."""
    chart = Chart(title, description)
    y_ticks = [(value, y.tick_text(value)) for value in y.tick_values()]
    span = Span(x, max((text_width(text) + 6 for _, text in y_ticks), default=14), WIDTH - 17)
    if y.title:
        chart.label(0, 10, shorten(y.title, WIDTH), "muted")
    top, rule_starts = label_rules(chart, span, rules, LINE_HEIGHT + 2 if y.title else 0)
    top += 6
    bottom = top + plot_height

    def place(point: Point) -> Point:
        return span.x(point[0]), bottom - y.share(point[1]) * plot_height

    curves = [(one, [place(point) for point in one.points]) for one in series if one.points]
    for one, points in curves:
        if one.fill:
            chart.shapes.append(Path([(points[0][0], bottom), *points, (points[-1][0], bottom)], fill=one.fill))
    for value, text in y_ticks:
        level = place((x.low, value))[1]
        chart.line((span.left - 3, level), (span.left, level), tone="muted")
        chart.label(span.left - 5, level + 4, text, "muted", "end")
    if y_ticks:
        chart.line((span.left, top), (span.left, bottom), tone="muted")
    draw_rules(chart, span, rules, rule_starts, bottom)

    room = _Room(span.left + 1, top - 4, WIDTH, bottom - 1)
    for rule in rules:
        room.take_line([(span.x(rule.value), top), (span.x(rule.value), bottom)])
    for one, points in curves:
        chart.line(*points, tone=one.tone, dash=one.dash, width=2 if one.dash == "solid" else 1.3)
        room.take_line(points)
    wanted = [_draw_mark(chart, room, mark, place((mark.x, mark.y)), bottom) for mark in marks]
    for one, points in curves:
        others = [other for _, other in curves if other is not points]
        wanted.append(_Wanted(one.label, one.tone, _stops(points, bottom), one.dash, one.side, others))

    chart.height = span.draw(chart, bottom)
    _draw_key(chart, room, [label for label in wanted if label.text and not _label_directly(chart, room, label)])
    return chart


def _draw_mark(chart: Chart, room: _Room, mark: Mark, point: Point, bottom: float) -> _Wanted:
    x, y = point
    room.take_box(x - 3, y - 2, x + 3, bottom if mark.is_bound else y + 2)
    if not mark.is_bound:
        chart.dot(x, y, mark.tone)
        return _Wanted(mark.label, mark.tone, [point], None)
    chart.line((x, bottom), point, tone=mark.tone, width=3)
    chart.line((x - 5, y), (x + 5, y), tone=mark.tone, width=1.5)
    return _Wanted(mark.label, mark.tone, [(x, y + (bottom - y) * share) for share in (0, 0.3, 0.6, 0.9)], "solid")


def _stops(points: Sequence[Point], bottom: float) -> list[Point]:
    """Points along the part of a curve that is clear of the axis, where a label could only be its own."""
    if len(points) < 12:
        points = [
            (x0 + (x1 - x0) * step / 12, y0 + (y1 - y0) * step / 12)
            for (x0, y0), (x1, y1) in pairwise(points)
            for step in range(12)
        ] or points
    clear = [point for point in points if point[1] < bottom - 8] or points
    return [clear[int(stop * len(clear))] for stop in _STOPS]


def _corners(beside: Point, gap: float, width: float, side: Side) -> Iterator[Point]:
    x, y = beside
    right, left, above, below = x + gap + 2, x - gap - 2 - width, y - gap - 10, y + gap - 1
    if side != "below":
        yield left, above
    if side != "above":
        yield right, below
    if side == "either":
        yield from ((right, above), (left, below), (x - width / 2, above), (x - width / 2, below))
        yield from ((right + 2, y - 5), (left - 2, y - 5))


def _crosses(curve: Sequence[Point], start: Point, end: Point) -> bool:
    def turn(a: Point, b: Point, c: Point) -> float:
        return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])

    return any(
        turn(start, end, a) * turn(start, end, b) <= 0 and turn(a, b, start) * turn(a, b, end) < 0
        for a, b in pairwise(curve)
    )


def _label_directly(chart: Chart, room: _Room, label: _Wanted) -> bool:
    width = text_width(label.text)
    for gap, (x, y) in product((5, 9), label.beside):
        for left, top in _corners((x, y), gap, width, label.side):
            box = left, top, left + width, top + 11
            if not room.is_free(*box):
                continue
            # Beyond another curve, the label would be read as that one's.
            closest = min(max(x, left), left + width), min(max(y, top), top + 11)
            if any(_crosses(other, (x, y), closest) for other in label.other_curves):
                continue
            room.take_box(*box)
            # The width is an estimate, so the label is anchored at the end that is nearer to its curve.
            nearest = min(label.beside, key=lambda point: abs(point[1] - top - 5))
            if nearest[0] > left + width:
                chart.label(left + width, top + 9, label.text, label.tone, "end")
            else:
                chart.label(left, top + 9, label.text, label.tone)
            return True
    return False


def _draw_key(chart: Chart, room: _Room, labels: Sequence[_Wanted]) -> None:
    """In an empty corner of the plot if there is one, and otherwise below the chart."""
    if not labels:
        return
    width, height = _SAMPLE + max(text_width(label.text) for label in labels), LINE_HEIGHT * len(labels)
    left, top, right, bottom = room.edges
    for x, y in ((right - width - 4, bottom - height - 4), (left + 6, top + 2)):
        if room.is_free(x - 4, y - 2, x + width, y + height + 2):
            for row, label in enumerate(labels):
                _draw_key_entry(chart, label, label.text, x, y + (row + 0.5) * LINE_HEIGHT)
            return
    x = WIDTH
    for label in labels:
        text = shorten(label.text, WIDTH - _SAMPLE)
        if x + _SAMPLE + text_width(text) > WIDTH:
            x = 0
            chart.height += LINE_HEIGHT
        _draw_key_entry(chart, label, text, x, chart.height - 8)
        x += _SAMPLE + 12 + text_width(text)


def _draw_key_entry(chart: Chart, label: _Wanted, text: str, x: float, y: float) -> None:
    if label.dash:
        chart.line((x, y), (x + 22, y), tone=label.tone, dash=label.dash, width=2 if label.dash == "solid" else 1.3)
    else:
        chart.dot(x + 11, y, label.tone)
    chart.label(x + _SAMPLE, y + 4, text, label.tone)
