"""Charts on the scale of probability. A prior is a hollow dot, and what the result makes of it a solid one."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from calculations import bound_curve
from calculations.inference.bounds import update
from reports.charts.axes import Axis, Rule, Span, draw_rules, label_rules, percent_tick
from reports.charts.drawing import LINE_HEIGHT, WIDTH, Chart, shorten, text_width
from reports.charts.lines import Mark, Series, line_chart
from reports.wording import numbers

_CURVE_POINTS = 31
_ROW = 19
_TICKS = (0, 0.5, 1)


def prior_curve_chart(
    *,
    prior: float | None,
    description: str,
    bound: float | None,
    exact: float | None,
    exact_label: str = "Whole result",
) -> Chart:
    """What the result does to every prior. Each curve is given by the logarithm of its Bayes factor."""
    series, marks = [], []
    if exact is not None:
        series.append(
            Series(exact_label, bound_curve(exact, _CURVE_POINTS), side="above" if exact > (bound or 0) else "below")
        )
    if bound:
        side: Literal["above", "below"] = "above" if exact is not None and bound > exact else "below"
        series.append(Series("p alone, at most", bound_curve(bound, _CURVE_POINTS), "contrast", "dashed", side=side))
    falls = exact is not None and exact < 0
    series.append(Series("No change", [(0, 0), (1, 1)], "muted", "dotted", side="above" if falls else "below"))
    if prior is not None and exact is not None:
        marks.append(Mark(prior, update(prior, exact), ""))
    elif prior is not None and bound is not None:
        marks.append(Mark(prior, update(prior, bound), "", is_bound=True))
    return line_chart(
        title="What the result does to any prior",
        description=description,
        x=Axis("Prior", 0, 1, ticks=_TICKS, tick_text=percent_tick),
        y=Axis("Afterwards", 0, 1, ticks=_TICKS, tick_text=percent_tick),
        series=series,
        marks=marks,
        plot_height=100,
    )


def draw_move(chart: Chart, span: Span, y: float, before: float | None, after: float | None) -> None:
    if before is not None and after is not None:
        chart.line((span.x(before), y), (span.x(after), y), tone="accent", width=3)
    if before is not None:
        chart.dot(span.x(before), y, "ink", hollow=True)
    if after is not None:
        chart.dot(span.x(after), y, "accent")


def threshold_chart(*, threshold: float, before: float | None, after: float, description: str) -> Chart:
    chart = Chart("The threshold for acting", description)
    span = Span(Axis.of_chance(""), 14, WIDTH - 17)
    rules = [Rule(threshold, f"Threshold {numbers.stated_percent(threshold)}", "contrast", "solid")]
    top, starts = label_rules(chart, span, rules, 0)
    draw_rules(chart, span, rules, starts, top + 28)
    draw_move(chart, span, top + 14, before, after)
    chart.height = span.draw(chart, top + 28)
    return chart


class Opinion(NamedTuple):
    label: str
    prior: float
    after: float | None = None
    figure: str = ""  # the words for `after`, which may be a limit
    is_pool: bool = False


def panel_chart(opinions: Sequence[Opinion], *, description: str) -> Chart:
    """Each member's prior and, once there is a result, what it makes of that prior."""
    has_result = opinions[0].after is not None
    chart = Chart("The panel, before and after" if has_result else "The panel’s priors", description)
    labels = [shorten(opinion.label, 115) for opinion in opinions]
    figures = [opinion.figure or numbers.stated_percent(opinion.prior) for opinion in opinions]
    axis = Axis.of_chance("Probability that the hypothesis is true")
    span = Span(axis, max(map(text_width, labels)) + 12, WIDTH - max(map(text_width, figures)) - 10)

    chart.dot(5, 7, "ink", hollow=True)
    chart.label(14, 11, "Prior")
    if has_result:
        chart.dot(65, 7, "accent")
        chart.label(74, 11, "After the result", "accent")
    top = LINE_HEIGHT + 4
    for row, (opinion, label, figure) in enumerate(zip(opinions, labels, figures, strict=True)):
        y = top + (row + 0.5) * _ROW
        chart.line((span.left, y), (span.right, y), tone="grid")
        draw_move(chart, span, y, opinion.prior, opinion.after)
        chart.label(0, y + 4, label, bold=opinion.is_pool)
        chart.label(WIDTH, y + 4, figure, anchor="end", bold=opinion.is_pool)
    chart.height = span.draw(chart, top + len(opinions) * _ROW + 3)
    return chart
