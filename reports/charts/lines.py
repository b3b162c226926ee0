"""The general line chart, whose curves are labelled where they run."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal, NamedTuple

from reports.charts.axes import Axis, Rule, Span, draw_rules, label_rules
from reports.charts.drawing import LINE_HEIGHT, WIDTH, Chart, Dash, Path, Point, Tone, shorten, text_width

Side = Literal["above", "below", "either"]

_CELL = 3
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

    def take_box(self, left: float, top: float, right: float, bottom: float, *, if_free: bool) -> bool:
        edges = self.edges
        if if_free and (left < edges[0] or top < edges[1] or right > edges[2] or bottom > edges[3]):
            return False
        rows = range(max(int(top / _CELL), 0), int(bottom / _CELL) + 1)
        mask = (2 << int(right / _CELL)) - (1 << max(int(left / _CELL), 0))
        if if_free and any(self.rows[row] & mask for row in rows):
            return False
        for row in rows:
            self.rows[row] |= mask
        return True


class _Wanted(NamedTuple):
    """A label, the points that it may sit beside, and the line that stands for it in the key if none has room."""

    text: str
    tone: Tone
    beside: Sequence[Point]
    dash: Dash | None
    side: Side = "either"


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
    """Curves on two axes. A label that finds no room beside its curve goes in a key below the chart."""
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
    wanted += [_Wanted(one.label, one.tone, _stops(points, bottom), one.dash, one.side) for one, points in curves]

    chart.height = span.draw(chart, bottom)
    _draw_key(chart, [label for label in wanted if label.text and not _label_directly(chart, room, label)])
    return chart


def _draw_mark(chart: Chart, room: _Room, mark: Mark, point: Point, bottom: float) -> _Wanted:
    x, y = point
    room.take_box(x - 3, y - 2, x + 3, bottom if mark.is_bound else y + 2, if_free=False)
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


def _corners(label: _Wanted, width: float) -> Iterator[Point]:
    for gap in (5, 9):
        for x, y in label.beside:
            right, left, above, below = x + gap + 2, x - gap - 2 - width, y - gap - 10, y + gap - 1
            if label.side != "below":
                yield left, above
            if label.side != "above":
                yield right, below
            if label.side == "either":
                yield from ((right, above), (left, below), (x - width / 2, above), (x - width / 2, below))
                yield from ((right + 2, y - 5), (left - 2, y - 5))


def _label_directly(chart: Chart, room: _Room, label: _Wanted) -> bool:
    width = text_width(label.text)
    for left, top in _corners(label, width):
        if room.take_box(left, top, left + width, top + 11, if_free=True):
            # The width is an estimate, so the label is anchored at the end that is nearer to its curve.
            nearest = min(label.beside, key=lambda point: abs(point[1] - top - 5))
            if nearest[0] > left + width:
                chart.label(left + width, top + 9, label.text, label.tone, "end")
            else:
                chart.label(left, top + 9, label.text, label.tone)
            return True
    return False


def _draw_key(chart: Chart, labels: Sequence[_Wanted]) -> None:
    x = float(WIDTH)
    for label in labels:
        text = shorten(label.text, WIDTH - 28)
        if x + 28 + text_width(text) > WIDTH:
            x = 0
            chart.height += LINE_HEIGHT
        y = chart.height - 8
        if label.dash:
            chart.line((x, y), (x + 22, y), tone=label.tone, dash=label.dash, width=2 if label.dash == "solid" else 1.3)
        else:
            chart.dot(x + 11, y, label.tone)
        chart.label(x + 28, y + 4, text, label.tone)
        x += 40 + text_width(text)
