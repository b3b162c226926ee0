"""A prior times any likelihood, by numerical integration: the one path for every likelihood that is not normal.

The logarithm of the product is tabulated on panels, which are halved until it is nearly straight on each. A straight
line's exponential has an exact integral however steep it is, so far tails keep their digits.

Like the other formulas it takes floats, or arrays with a row for each result. The rows' panels then lie end to end in
one array, with a panel of no mass, a gap, from each row's last edge to the next row's first.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from calculations.numerics import normal
from calculations.numerics.maths import FLOATS, Maths
from calculations.numerics.mixtures import Mixture

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]
LogCurve = Callable[..., Floats]  # of the effects, and then of any numbers that go with it

IMPOSSIBLE = -1e200  # in place of ln 0, so that differences stay defined

_MOST_BULGE = 0.004  # of the logarithm above its chord
_NEGLIGIBLE = 20  # in the logarithm, below the heaviest panel between the same two cuts
_MOST_HALVINGS, _MOST_PANELS = 30, 4000
_NEAR = np.sinh(np.linspace(-3, 3, 41))  # standard deviations, out to 10
_FAR = np.geomspace(13, 1e9, 40)
_AROUND_ESTIMATE = np.concatenate([-_FAR, _NEAR, _FAR])
_AROUND_COMPONENT = np.concatenate([[-40], _NEAR[::2], [40]])
_NODES, _NODE_WEIGHTS = (each[:, None] for each in np.polynomial.legendre.leggauss(4))


def _log_sum_exp(logs: Floats) -> Floats:
    """Along the first axis, which may be empty."""
    largest = logs.max(axis=0, initial=IMPOSSIBLE)
    return np.asarray(largest + np.log(np.maximum(np.exp(logs - largest).sum(axis=0), 1)))


def _with_middles(points: Floats, is_halved: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.bool_]]:
    """The points with one more in the middle of each gap that is to be halved, and which of them are new."""
    every, is_kept = np.empty(2 * len(points) - 1), np.ones(2 * len(points) - 1, dtype=bool)
    every[::2], every[1::2], is_kept[1::2] = points, (points[:-1] + points[1:]) / 2, is_halved
    kept = is_kept.nonzero()[0]
    return every[kept], kept & 1 == 1


def _panels(points: Floats, logs: Floats, regions: Indexes, region_count: int) -> tuple[Floats, NDArray[np.bool_]]:
    """The logarithm of each panel's mass, and whether the panel must be halved."""
    starts, middles, ends = points[:-1:2], points[1::2], points[2::2]
    first, middle, last = logs[:-1:2], logs[1::2], logs[2::2]
    bulges, log_widths = middle - (first + last) / 2, np.log(np.abs(ends - starts))
    highest, fall = np.maximum(first, last), np.maximum(np.abs(last - first), 1e-12)
    # A parabola lies above its chord by two thirds of its bulge on average, and by less at a steep start.
    lift = bulges.clip(-1, 1) * (2 / 3) / np.sqrt(1 + np.minimum(fall, 1e6) ** 2 / 30)
    log_masses = highest + log_widths + np.log(-np.expm1(-fall) / fall) + lift

    heaviest = np.full(region_count, IMPOSSIBLE / 2)
    np.maximum.at(heaviest, regions, log_masses)
    matters = np.maximum(highest, middle) + log_widths > heaviest[regions] - _NEGLIGIBLE
    return log_masses, matters & (np.abs(bulges) > _MOST_BULGE) & (starts < middles) & (middles < ends)


def _table(values: Sequence[float], count: int) -> Floats:
    """A line for each value, with a place in it for each row."""
    table = np.empty((len(values), count))
    for line, value in zip(table, values, strict=True):
        line[:] = value
    return table


class Tabulated:
    """Answers what `LogMixture` does. Every limit that it is asked about must be among its `cuts`."""

    def __init__(
        self,
        prior: Mixture | None,
        log_likelihood: LogCurve,
        estimate: float,
        se: float,
        cuts: Sequence[float] = (),
        numbers: Sequence[float] = (),
        xp: Maths = FLOATS,
    ) -> None:
        """A prior of None is flat. Only one for a single result may have lumps."""
        self.xp, self._count = xp, (count := np.size(estimate))
        self._log_likelihood, self._numbers, self._is_flat = log_likelihood, _table(numbers, count), prior is None
        components = [each for each in prior or () if xp.any(each.weight)]
        smooth = _table([number for each in components if xp.any(each.sd) for number in each], count)
        weights, means, sds = smooth[::3], smooth[1::3], smooth[2::3]
        self._components = np.array([np.log(weights) - np.log(sds) - normal.LN_ROOT_2_PI, means, sds])
        self.lumps = [
            (place, math.log(weight) + float(log_likelihood(np.array([place]), *self._numbers)[0]))
            for weight, place, sd in components
            if not xp.any(sd)
        ]

        limits = _table(cuts, count)
        around = (means[:, None] + sds[:, None] * _AROUND_COMPONENT[:, None]).reshape(-1, count)
        edges = np.sort(np.concatenate([limits, estimate + se * _AROUND_ESTIMATE[:, None], around]).T)
        is_distinct = np.ones(edges.shape, dtype=bool)
        is_distinct[:, 1:] = edges[:, 1:] != edges[:, :-1]
        self._tabulate(edges[is_distinct], is_distinct.nonzero()[0], limits)

    def _at(self, values: Any, rows: Indexes) -> Any:
        """Each row's value, wherever that row comes."""
        return values.take(rows, axis=-1) if self._count > 1 and np.ndim(values) else values

    def _answer(self, values: Floats) -> Any:
        return float(values[0]) if self.xp is FLOATS else values

    def _log_product(self, effects: Floats, rows: Indexes) -> Floats:
        logs = self._log_likelihood(effects, *self._at(self._numbers, rows))
        if not self._is_flat:
            log_heights, means, sds = self._at(self._components, rows)
            logs = logs + _log_sum_exp(log_heights - ((effects - means) / sds) ** 2 / 2)
        return np.maximum(logs, IMPOSSIBLE)

    def _tabulate(self, edges: Floats, edges_rows: Indexes, cuts: Floats) -> None:
        # Each panel's start and middle in turn, and then the last panel's end.
        points = _with_middles(edges, np.ones(len(edges) - 1, dtype=bool))[0]
        logs = self._log_product(points, edges_rows.repeat(2)[:-1])
        # A row's regions lie between its cuts, and its gap has one more to itself.
        rows, gap = edges_rows[:-1], len(cuts) + 1
        within_row = np.where(rows == edges_rows[1:], (self._at(cuts, rows) < points[1::2]).sum(axis=0), gap)
        regions = rows * (gap + 1) + within_row
        panel_counts = np.bincount(edges_rows) - 1
        for halvings in range(1, _MOST_HALVINGS + 1):
            log_masses, rough = _panels(points, logs, regions, self._count * (gap + 1))
            rough &= self._at(panel_counts < _MOST_PANELS, rows)
            if not rough.any() or halvings == _MOST_HALVINGS:
                break
            points, is_new = _with_middles(points, rough.repeat(2))
            known, logs, halved = logs, np.empty_like(points), rows[rough]
            logs[~is_new], logs[is_new] = known, self._log_product(points[is_new], halved.repeat(2))
            panel_counts += np.bincount(halved, minlength=self._count)
            rows, regions = rows.repeat(rough + 1), regions.repeat(rough + 1)
        self._edges, self._logs, self._rows = points[::2], logs[::2], rows
        self._log_masses = np.where(regions % (gap + 1) == gap, -math.inf, log_masses)
        self._row_starts = rows.searchsorted(np.arange(self._count))

    def _log_masses_between(self, low: float, high: float) -> Floats:
        """Each panel's, or −∞ if it is outside the limits."""
        edges, rows = self._edges, self._rows
        is_within = (edges[:-1] >= self._at(low, rows)) & (edges[1:] <= self._at(high, rows))
        return np.where(is_within, self._log_masses, -math.inf)

    def _scaled(self, log_masses: Floats) -> tuple[Floats, Floats]:
        """Each row's largest logarithm, and the masses as shares of their row's largest."""
        largest = np.maximum(np.maximum.reduceat(log_masses, self._row_starts), IMPOSSIBLE)
        return largest, np.exp(log_masses - self._at(largest, self._rows))

    def _sums(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._row_starts)

    def log_mass(self, low: float = -math.inf, high: float = math.inf) -> float:
        largest, masses = self._scaled(self._log_masses_between(low, high))
        smooth = self._answer(largest + np.log(np.maximum(self._sums(masses), 1)))
        return self.xp.log_sum_exp([smooth, *(log for place, log in self.lumps if low < place < high)])

    def log_density(self, effect: float) -> float:
        """Only for a single result."""
        return float(np.interp(effect, self._edges, self._logs, left=IMPOSSIBLE, right=IMPOSSIBLE))

    def _pieces(self, low: float, high: float) -> tuple[Floats, Floats, Floats, Floats]:
        """Each panel's start, width, rise in the logarithm and share, in order. A lump is a panel of no width."""
        edges, logs = self._edges, self._logs
        pieces: Any = edges[:-1], edges[1:] - edges[:-1], logs[1:] - logs[:-1], self._log_masses_between(low, high)
        if lumps := [(place, 0, 0, log) for place, log in self.lumps if low < place < high]:
            pieces = np.concatenate([np.transpose(lumps), pieces], axis=1)
            pieces = pieces[:, np.argsort(pieces[0], kind="stable")]
        starts, widths, rises, log_masses = pieces
        masses = self._scaled(log_masses)[1]
        return starts, widths, rises.clip(-30, 30), masses / self._at(self._sums(masses), self._rows)

    def quantiles(self, probabilities: Sequence[float], floor: float = -math.inf) -> list[float]:
        starts, widths, rises, shares = self._pieces(floor, math.inf)
        # Each row's shares add up to 1, so the running total reaches a row at that row's number.
        below, wanted = np.cumsum(shares), np.add.outer(probabilities, np.arange(self._count))
        at = np.searchsorted(below, wanted)
        part = np.clip(1 - (below[at] - wanted) / shares[at], 0, 1)
        rise = np.where(rises[at] == 0, 1e-12, rises[at])
        return list(map(self._answer, starts[at] + widths[at] * np.log1p(part * np.expm1(rise)) / rise))

    def mean_probit(self, intercept: float, slope: float, low: float = -math.inf, high: float = math.inf) -> float:
        from scipy.special import ndtr

        starts, widths, rises, shares = self._pieces(low, high)
        along = (_NODES + 1) / 2
        weights = _NODE_WEIGHTS * np.exp(rises * along)
        chances = ndtr(self._at(intercept, self._rows) + self._at(slope, self._rows) * (starts + widths * along))
        return self._answer(self._sums(shares * (weights * chances).sum(axis=0) / weights.sum(axis=0)))
