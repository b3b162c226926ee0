"""Test statistics: their p-values, and the bounds that knowing them allows (Held and Ott, 2018)."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from calculations.numerics import normal
from calculations.numerics.maths import FLOATS, Maths

StatisticKind = Literal["z", "t", "f", "chi2", "deviance"]
DEGREES_OF_FREEDOM: dict[StatisticKind, int] = {"z": 0, "t": 1, "f": 2, "chi2": 1, "deviance": 1}
FEW_DEGREES_OF_FREEDOM = 30

# Below this SciPy's tails lose digits and then reach 0.
_SMALLEST_TAIL = 1e-280


@dataclass(frozen=True, slots=True)
class Statistic:
    kind: StatisticKind
    value: float
    df: tuple[float, ...] = ()

    @property
    def is_signed(self) -> bool:
        return self.kind in ("z", "t")

    @property
    def tested_df(self) -> float:
        """How many parameters the test is about."""
        return 1 if self.is_signed else self.df[0]

    @property
    def residual_df(self) -> float | None:
        return self.df[-1] if self.kind in ("t", "f") else None

    def is_nearly_normal(self, xp: Maths = FLOATS) -> bool:
        """Whether it says what a z statistic with the same p-value would."""
        return self.tested_df == 1 and (self.residual_df is None or xp.all(self.residual_df >= FEW_DEGREES_OF_FREEDOM))

    @property
    def _chi2(self) -> float:
        """z², t², d·F or χ²: the statistic as a sum of squares."""
        if self.is_signed:
            return self.value * self.value
        return self.value * self.df[0] if self.kind == "f" else self.value

    def log_p(self) -> float:
        """Two-sided for z and t; the upper tail, which is never doubled, for the others."""
        if self.kind == "z":
            return normal.log_p_from_z(self.value)
        if self.residual_df is None:
            return _log_chi2_tail(self._chi2, self.tested_df)
        return _log_f_tail(self._chi2, self.tested_df, self.residual_df)

    def log_local_bound(self, xp: Maths = FLOATS) -> float:
        """Over normal priors centred on no effect (g-priors)."""
        d, residual = self.tested_df, self.residual_df
        x = xp.maximum(self._chi2, d)
        gain = x - d if residual is None else (d + residual) * xp.log1p((x - d) / (d + residual))
        return xp.maximum(0.0, (gain - d * xp.log(x / d)) / 2)

    def log_ceiling(self, xp: Maths = FLOATS) -> float:
        """Over all priors."""
        x, residual = self._chi2, self.residual_df
        return x / 2 if residual is None else (self.tested_df + residual) * xp.log1p(x / residual) / 2


@lru_cache(maxsize=256)
def critical_value(level: float, df: float | None = None) -> float:
    """Half the width, in standard errors, of a two-sided normal or t interval."""
    if df is None:
        return -normal.quantile((1 - level) / 2)
    from scipy.special import stdtrit

    return -float(stdtrit(df, (1 - level) / 2))


def _log_chi2_tail(x: float, df: float) -> float:
    from scipy.special import gammaincc

    shape, x = df / 2, x / 2
    if (tail := float(gammaincc(shape, x))) > _SMALLEST_TAIL:
        return min(0.0, math.log(tail))
    # Legendre's continued fraction (DLMF 8.9.2), which this far out settles in a few terms.
    fraction = 0.0
    for n in range(60, 0, -1):
        fraction = n * (n - shape) / (x + 2 * n + 1 - shape - fraction)
    return shape * math.log(x) - x - math.lgamma(shape) - math.log(x + 1 - shape - fraction)


def _log_f_tail(chi2: float, tested_df: float, residual_df: float) -> float:
    from scipy.special import betainc, betaincc, betaln

    a, b = residual_df / 2, tested_df / 2
    x, y = residual_df / (residual_df + chi2), chi2 / (residual_df + chi2)
    # Whichever of x and 1 − x is the smaller has all its digits.
    if (tail := float(betainc(a, b, x) if x < y else betaincc(b, a, y))) > _SMALLEST_TAIL:
        return min(0.0, math.log(tail))
    # The continued fraction of DLMF 8.17.22.
    fraction = 0.0
    for m in range(60, 0, -1):
        fraction = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)) / (1 + fraction)
        fraction = -(a + m - 1) * (a + b + m - 1) * x / ((a + 2 * m - 2) * (a + 2 * m - 1)) / (1 + fraction)
    leading = -a * math.log1p(chi2 / residual_df) + b * math.log(y) - math.log(a) - float(betaln(a, b))
    return leading - math.log1p(fraction)
