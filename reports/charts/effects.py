"""Charts on the scale of the effect: estimates with their intervals, and densities."""

from collections.abc import Sequence
from typing import NamedTuple

from reports.charts.axes import Axis, Rule, Span, draw_rules, label_rules
from reports.charts.drawing import LINE_HEIGHT, WIDTH, Chart, shorten, text_width
from reports.charts.lines import Series, line_chart

_ROW = 20


class Estimate(NamedTuple):
    """A row of a forest plot, on the natural scale. A row that no longer counts is drawn hollow and grey."""

    label: str
    value: float
    interval: tuple[float, float] | None
    counts: bool = True


def estimate_chart(
    estimates: Sequence[Estimate],
    *,
    measure: str,
    is_ratio: bool,
    direction: str,
    rules: Sequence[Rule],
    description: str,
) -> Chart:
    """Each estimate and its interval, against the rules (no effect, the worthwhile effect, the margin)."""
    chart = Chart("The estimate and its interval", description)
    values = [rule.value for rule in rules]
    for estimate in estimates:
        values += [estimate.value, *(estimate.interval or ())]
    labels = [shorten(estimate.label, 120) for estimate in estimates]
    span = Span(Axis.around(measure, values, log=is_ratio), max(map(text_width, labels)) + 8, WIDTH - 8)

    top, starts = label_rules(chart, span, rules, 0)
    bottom = top + len(estimates) * _ROW + 8
    draw_rules(chart, span, rules, starts, bottom)
    for row, (estimate, label) in enumerate(zip(estimates, labels, strict=True)):
        y = top + 4 + (row + 0.5) * _ROW
        if label:
            chart.label(0, y + 4, label, "ink" if estimate.counts else "muted")
        if estimate.interval:
            ends = [(span.x(end), y) for end in estimate.interval]
            chart.line(*ends, tone="accent" if estimate.counts else "muted", width=2.2 if estimate.counts else 1)
        chart.dot(span.x(estimate.value), y, "accent" if estimate.counts else "muted", hollow=not estimate.counts)
    chart.height = span.draw(chart, bottom)
    if direction in ("lower", "higher"):
        _point_to_prediction(chart, span, direction)
    return chart


def _point_to_prediction(chart: Chart, span: Span, direction: str) -> None:
    text = "← predicted" if direction == "lower" else "predicted →"
    if text_width(span.axis.title) / 2 + text_width(text) + 6 > (span.right - span.left) / 2:
        chart.height += LINE_HEIGHT
    if direction == "lower":
        chart.label(span.left, chart.height - 5, text, "accent")
    else:
        chart.label(span.right, chart.height - 5, text, "accent", "end")


def density_chart(
    effects: Sequence[float],
    prior: Sequence[float],
    posterior: Sequence[float] | None,
    *,
    measure: str,
    is_ratio: bool,
    rules: Sequence[Rule],
    description: str,
) -> Chart:
    """The prior's density at each of the effects and, once there is a result, the posterior's."""
    before = list(zip(effects, prior, strict=True))
    series = [Series("Prior", before, fill="faint")]
    if posterior:
        after = list(zip(effects, posterior, strict=True))
        series = [Series("Posterior", after, fill="faint"), Series("Prior", before, "contrast", "dashed")]
    return line_chart(
        title="Belief about the effect, before and after" if posterior else "The prior on the effect",
        description=description,
        x=Axis.around(measure, [effects[0], effects[-1], *(rule.value for rule in rules)], log=is_ratio, room=0.03),
        y=Axis("", 0, max([*prior, *(posterior or ())]) * 1.05, ticks=()),
        series=series,
        rules=rules,
        plot_height=110,
    )
