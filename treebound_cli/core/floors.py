"""The intervals and the in-bag estimate of a forest's floor, for `estimate`."""

import math
from typing import NamedTuple

import numpy as np

from treebound_cli.numerics import streams, sums
from treebound_cli.numerics.arrays import Doubles
from treebound_cli.numerics.normal import normal
from treebound_cli.validity.forests import check_resampled

Interval = tuple[float, float]


class Intervals(NamedTuple):
    covariance: Interval
    correlation: Interval | None  # None when W = 0, since F = S/U then does not exist
    has_jackknife: bool


def _normal_theory(s: float, u: float, d1: int, d2: int, tail: float) -> tuple[Interval, Interval]:
    """The interval for c = S - U, and the quantiles Fu and Fl."""
    from treebound_cli.numerics.quantiles import chi_squared, f_upper  # loads FLINT

    g1, g2 = (1 - d / chi_squared(tail, d, upper=True) for d in (d1, d2))
    h1, h2 = (d / chi_squared(tail, d, upper=False) - 1 for d in (d1, d2))
    upper, lower = f_upper(tail, d1, d2), 1 / f_upper(tail, d2, d1)
    g12 = ((upper - 1) ** 2 - (g1 * upper) ** 2 - h2**2) / upper
    h12 = ((1 - lower) ** 2 - (h1 * lower) ** 2 - g2**2) / lower
    unit = max(s, u)  # keeps the squares within a double's range
    s, u = s / unit, u / unit
    below = math.sqrt(max(0, (g1 * s) ** 2 + (h2 * u) ** 2 + g12 * s * u))
    above = math.sqrt(max(0, (h1 * s) ** 2 + (g2 * u) ** 2 + h12 * s * u))
    return ((s - u - below) * unit, (s - u + above) * unit), (upper, lower)


def _envelope(first: Interval, second: Doubles) -> Interval:
    return min(first[0], float(second[0])), max(first[1], float(second[1]))


@np.errstate(over="ignore")
def replicate_intervals(rows: sums.Moments, s: float, u: float, b: int, tail: float) -> Intervals:
    """The envelope of a normal-theory interval and a jackknife one, with U = W/B and F = S/U."""
    from treebound_cli.numerics.quantiles import student

    r = len(rows.sizes)
    covariance, (upper, lower) = _normal_theory(s, u, r - 1, r * (b - 1), tail)
    if not u:
        return Intervals(covariance, None, has_jackknife=False)
    ratios = (s / u / upper, s / u / lower)
    others_s, others_w = sums.leave_one_out(rows)
    if has_jackknife := bool(s and others_s.min() > 0 and others_w.min() > 0):
        t = student(tail, r - 1) * math.sqrt(r - 1) * np.array([-1, 1])
        others_c = others_s - others_w / b
        covariance = _envelope(covariance, s * np.exp(t * (others_c / s).std()) - u)
        ratios = _envelope(ratios, s / u * np.exp(t * (np.log(others_s) - np.log(others_w)).std()))
    low, high = ((f - 1) / (f + b - 1) if f < math.inf else 1.0 for f in ratios)
    return Intervals(covariance, (low, high), has_jackknife)


class Jackknives(NamedTuple):
    """The infinitesimal jackknife and the jackknife after the bootstrap, less their biases."""

    estimates: tuple[float, ...]
    errors: tuple[float, ...]
    has_repeats: bool

    def interval(self, tail: float) -> Interval:
        c, margin = np.array(self.estimates), normal(tail) * np.array(self.errors)
        return float((c - margin).min()), float((c + margin).max())


def jackknives(forest: streams.Summary, n: streams.Counts) -> Jackknives:
    """c = (Σ G_ij A_ij - W trace G)/(B-1)², with A = T̃ᵀT̃/P and W = trace A/(B-1)."""
    assert forest.products is not None
    products, points, b = forest.products, len(forest.used), forest.columns
    m, o, s2 = n.total / (n.rows * b), n.zeros / (n.rows * b), n.products.trace() / n.rows / (b - 1)
    check_resampled(s2, o)
    w = products.trace() / points / (b - 1)
    estimates, errors = [], []
    for gram, factor in ((n.products, (m / s2) ** 2), (n.zero_products, 1 / o**2)):
        row_sums = factor * np.einsum("ij,ij->i", gram, products) / points
        h = (row_sums - factor * gram.diagonal() * products.diagonal() / points) / (b - 1)
        estimates.append(float(row_sums.sum() - w * factor * gram.trace()) / (b - 1) ** 2)
        errors.append(2 * math.hypot(*(h - h.mean())) / math.sqrt((b - 1) * b))
    return Jackknives(tuple(estimates), tuple(errors), has_repeats=n.largest > 1)
