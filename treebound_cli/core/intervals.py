"""Intervals for c and rho: the envelope of a normal-theory interval and a jackknife one."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from treebound_cli.core import quantiles
from treebound_cli.core.components import Components, spread
from treebound_cli.core.moments import RowMoments

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles

Interval = tuple[float, float]


class Intervals(NamedTuple):
    covariance: Interval
    correlation: Interval | None  # None when W = 0, since F = S/U then does not exist
    has_jackknife: bool

    @property
    def floor(self) -> Interval:
        low, high = self.covariance
        return max(0.0, low), max(0.0, high)


def _correlation(ratio: float, trees: int) -> float:
    return (ratio - 1) / (ratio + trees - 1) if ratio < math.inf else 1.0


def _normal_theory(s: float, u: float, d1: int, d2: int, tail: float) -> tuple[Interval, Interval]:
    """The interval for c = S - U, and the quantiles Fu and Fl."""
    g1, g2 = (1 - d / quantiles.chi_squared(tail, d, upper=True) for d in (d1, d2))
    h1, h2 = (d / quantiles.chi_squared(tail, d, upper=False) - 1 for d in (d1, d2))
    upper, lower = quantiles.f_upper(tail, d1, d2), 1 / quantiles.f_upper(tail, d2, d1)
    g12 = ((upper - 1) ** 2 - (g1 * upper) ** 2 - h2**2) / upper
    h12 = ((1 - lower) ** 2 - (h1 * lower) ** 2 - g2**2) / lower
    unit = max(s, u)  # keeps the squares within a double's range
    s, u = s / unit, u / unit
    below = math.sqrt(max(0, (g1 * s) ** 2 + (h2 * u) ** 2 + g12 * s * u))
    above = math.sqrt(max(0, (h1 * s) ** 2 + (g2 * u) ** 2 + h12 * s * u))
    return ((s - u - below) * unit, (s - u + above) * unit), (upper, lower)


def _leave_one_out(rows: RowMoments, whole: Components) -> tuple["Doubles", "Doubles"]:
    """S and U without each row in turn."""
    count = len(rows.offsets)
    squares = (rows.offsets - rows.offsets.mean()) ** 2
    observed = (squares.sum() - squares * count / (count - 1)) / (count - 2)
    within = (rows.variances.sum() - rows.variances) / (count - 1)
    # Subtracting the largest row can cancel every digit, so it is left out for real.
    farthest, widest = squares.argmax(), rows.variances.argmax()
    observed[farthest] = spread(np.delete(rows.offsets, farthest), whole.within)
    within[widest] = np.delete(rows.variances, widest).mean()
    return observed, within / rows.trees


def _standard_error(estimates: "Doubles") -> float:
    return math.sqrt((len(estimates) - 1) * float(estimates.var()))


def _envelope(first: Interval, second: Interval) -> Interval:
    return min(first[0], second[0]), max(first[1], second[1])


@np.errstate(over="ignore")
def intervals(rows: RowMoments, whole: Components, tail: float) -> Intervals | None:
    """`tail` is alpha/2. None when all the predictions are equal."""
    count, s, u = len(rows.offsets), whole.observed, whole.within / rows.trees
    if not (s or u):
        return None
    covariance, (upper, lower) = _normal_theory(s, u, count - 1, count * (rows.trees - 1), tail)
    if not u:
        return Intervals(covariance, None, has_jackknife=False)
    ratios = (s / u / upper, s / u / lower)
    others_s, others_u = _leave_one_out(rows, whole)
    has_jackknife = bool(s and others_s.min() > 0 and others_u.min() > 0)
    if has_jackknife:
        t = quantiles.student(tail, count - 1) * np.array([-1, 1])
        low, high = s * np.exp(t * _standard_error((others_s - others_u) / s)) - u
        covariance = _envelope(covariance, (float(low), float(high)))
        low, high = s / u * np.exp(t * _standard_error(np.log(others_s) - np.log(others_u)))
        ratios = _envelope(ratios, (float(low), float(high)))
    correlation = (_correlation(ratios[0], rows.trees), _correlation(ratios[1], rows.trees))
    return Intervals(covariance, correlation, has_jackknife)


def skewness(rows: RowMoments) -> float:
    """Of the row means, whose normality the intervals assume. They must differ."""
    deviations = rows.offsets - rows.offsets.mean()
    return float(((deviations / deviations.std()) ** 3).mean())
