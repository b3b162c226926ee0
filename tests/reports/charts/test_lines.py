from math import log

import numpy as np
import pytest

from reports.charts import prior_curve_chart
from reports.charts.drawing import Path, text_width

# The Bayes factors of the p-value alone and of the whole result.
FACTORS = [(1.34, 2.02), (1.2, 1.69), (2.46, 3.95), (12, 20), (145, 381), (5, 2), (1.5, 0.14), (73, 0.0055)]


def chart_of(bound, exact):
    return prior_curve_chart(prior=0.5, description="", bound=log(bound), exact=log(exact))


@pytest.mark.parametrize(("bound", "exact"), FACTORS)
def test_each_curve_is_named_beside_itself_or_in_a_key_and_never_beyond_another(bound, exact):
    chart = chart_of(bound, exact)
    lines = [shape for shape in chart.shapes if isinstance(shape, Path)]
    curves = {
        line.stroke: np.array(line.points).T
        for line in lines
        if line.points[0][0] < line.points[-1][0] and line.points[0][1] > line.points[-1][1]
    }
    labels = {label.text: label for label in chart.labels}
    for name in "Whole result", "p alone, at most", "No change":
        label = labels[name]
        if any(line.stroke == label.tone and line.points[-1] == (label.x - 6, label.y - 4) for line in lines):
            continue  # in the key
        middle = label.x + text_width(name) / 2 * (1 if label.anchor == "start" else -1)
        gaps = {tone: np.interp(middle, *curve) - (label.y - 4) for tone, curve in curves.items()}
        assert len(gaps) == 3 and not any(0 < gap / gaps[label.tone] < 1 for gap in gaps.values())


def test_a_key_takes_an_empty_corner_and_otherwise_a_line_below_the_chart():
    no_key = prior_curve_chart(prior=0.5, description="", bound=None, exact=log(4))
    assert chart_of(2.46, 3.95).height == no_key.height < chart_of(73, 0.0055).height
