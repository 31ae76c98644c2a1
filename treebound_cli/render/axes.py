"""Curves as plain coordinates with their ticks, the same for the terminal and for a picture."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from treebound_cli.numerics.digits import round_to, to_double
from treebound_cli.numerics.values import Real, Value
from treebound_cli.refusal import Refusal
from treebound_cli.result import AgainstTrees, Curve, Curves, HeatMap, OfTrees

if TYPE_CHECKING:
    from treebound_cli.numerics.arrays import Doubles

_MOST_POINTS = 500
_TICKS = 6


def _log10(value: Value) -> float | None:
    """Also for values far outside a double's range."""
    mantissa, shift = round_to(value, 17)
    return float(mantissa.log10()) + shift if mantissa > 0 else None


def _steps(low: float, high: float) -> list[float]:
    """Round numbers that divide the range into a few parts."""
    power = 10.0 ** math.floor(math.log10((high - low) / _TICKS))
    step = next(s * power for s in (1, 2, 5, 10) if (high - low) / (s * power) <= _TICKS)
    return [
        i * step for i in range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    ]


def _suits_a_log_axis(values: Sequence[Value], is_input: bool) -> bool:
    found = set(map(_log10, values))
    if None in found:
        return False
    logs = sorted(log for log in found if log is not None)
    span, gaps = logs[-1] - logs[0], [b - a for a, b in pairwise(logs)]
    # An input that was swept in equal steps stays linear, unless it spans two decades.
    is_even = is_input and len(gaps) > 1 and gaps[0] > 8 * gaps[-1] and span < 2
    return max(map(abs, logs)) > 300 or (span >= 1.2 and not is_even)


class Axis:
    """A logarithmic axis is a linear one in log10, with its ticks named by value."""

    def __init__(self, label: str, values: Sequence[Value], is_log: bool) -> None:
        self.is_log = is_log
        self.counts = all(isinstance(value, int) for value in values)
        self.label = f"{label} (log scale)" if is_log else label
        places = [place for place in map(self.place, values) if place is not None]
        if not places:
            raise Refusal("these values are too large to plot", "plot a narrower range")
        self.low, self.high = min(places), max(places)
        if not is_log and 0 < self.low < self.high / 10:
            self.low = 0
        if self.high - self.low <= 1e-12 * abs(self.high):
            margin = abs(self.high) / 10 or 1
            self.low, self.high = self.low - margin, self.high + margin

    def place(self, value: Value) -> float | None:
        place = _log10(value) if self.is_log else to_double(value)
        return None if place is None or abs(place) > 1e300 else place

    def ticks(self) -> tuple[list[float], list[str]]:
        places = _steps(self.low, self.high)
        if not self.is_log:
            places = [p for p in places if not self.counts or abs(p - round(p)) < 1e-9]
            digits = next(
                d for d in range(6, 18) if len({f"{p:.{d}g}" for p in places}) == len(places)
            )
            return places, [f"{place:.{digits}g}" for place in places]
        powers = [round(place) for place in places if abs(place - round(place)) < 1e-9]
        if len(powers) > 2 or max(map(abs, places)) > 300:
            return list(map(float, powers)), [
                f"{10.0**p:g}" if abs(p) < 5 else f"1e{p}" for p in powers
            ]
        decades = range(math.floor(self.low), math.ceil(self.high) + 1)
        values = [digit * 10.0**power for power in decades for digit in (1, 3)]
        values = [v for v in values if self.low - 1e-9 <= math.log10(v) <= self.high + 1e-9]
        return list(map(math.log10, values)), [f"{value:g}" for value in values]


class Line(NamedTuple):
    label: str
    xs: list[float]
    ys: list[float]
    is_reference: bool


class Chart(NamedTuple):
    title: str
    x: Axis
    y: Axis
    lines: list[Line]
    band: tuple[Line, Line] | None


def _thinned(curve: Curve) -> Curve:
    """Keeps more of the first points, which a logarithmic axis spreads out."""
    count = len(curve.points)
    if count <= _MOST_POINTS:
        return curve
    shares = [i / _MOST_POINTS for i in range(_MOST_POINTS + 1)]
    kept = {round(count**s) - 1 for s in shares} | {round((count - 1) * s) for s in shares}
    return curve._replace(points=[curve.points[i] for i in sorted(kept)])


def _sampled(plot: AgainstTrees) -> Curves:
    """At sizes that are evenly spaced on a logarithmic axis."""
    marked = {int(min(size, 10**300)) for size in (*plot.sizes, plot.present) if size}
    most = max(100, 4 * max(marked, default=0))
    sizes = sorted({round(most ** (step / 120)) for step in range(121)} | marked)
    answers = [(size, y) for size in sizes if (y := plot.answer(size)) is not None]

    def curve(label: str, height: OfTrees | Value) -> Curve:
        points = (
            (size, height(size) if callable(height) and not isinstance(height, Real) else height)
            for size, _ in answers
        )
        return Curve(label, [(size, y) for size, y in points if y is not None], True)

    references = [curve(label, y) for label, y in plot.references.items() if y is not None]
    ends = [curve("With the floor's interval", end) for end in plot.band or ()]
    curves, band = [Curve(plot.y_label, answers), *references], (ends[0], ends[1]) if ends else None
    return Curves(plot.title, "trees B", plot.y_label, curves, band, plot.present)


def chart(plot: Curves | AgainstTrees) -> Chart:
    plot = _sampled(plot) if isinstance(plot, AgainstTrees) else plot
    curves, band = list(map(_thinned, plot.curves)), list(map(_thinned, plot.band or ()))
    answers = [y for curve in curves if not curve.is_reference for _, y in curve.points]
    if not answers:
        raise Refusal("no point of this curve is possible", "leave out the plot")
    xs = [x for curve in curves for x, _ in curve.points]
    ys = [y for curve in (*curves, *band) for _, y in curve.points]
    x_axis = Axis(plot.x_label, xs, _suits_a_log_axis(xs, is_input=True))
    # A floor of 0 has no place on a logarithmic axis.
    is_log = _suits_a_log_axis(answers, False) and all(y != 0 for c in curves for _, y in c.points)
    y_axis = Axis(plot.y_label, ys, is_log)
    if is_log:  # a reference such as v/B falls away for ever
        y_axis.low = max(y_axis.low, Axis("", answers, is_log).low - 0.7)

    def line(curve: Curve, is_band: bool = False) -> Line:
        points = []
        for x, y in ((x_axis.place(x), y_axis.place(y)) for x, y in curve.points):
            is_below = y is None or y < y_axis.low
            if x is not None and (is_band or not is_below):
                points.append((x, y_axis.low if y is None or is_below else y))
        points.sort()
        return Line(curve.label, [x for x, _ in points], [y for _, y in points], curve.is_reference)

    lines = [drawn for drawn in map(line, curves) if drawn.xs]
    if plot.present and (x := x_axis.place(plot.present)) is not None:
        lines.append(Line(f"Now: {plot.present:,} trees", [x, x], [y_axis.low, y_axis.high], True))
    ends = [line(curve, is_band=True) for curve in band]
    has_band = len(ends) == 2 and ends[0].xs == ends[1].xs
    return Chart(plot.title, x_axis, y_axis, lines, (ends[0], ends[1]) if has_band else None)


def averaged(plot: HeatMap, cells: int) -> tuple["Doubles", list[int]]:
    """A matrix as at most `cells` blocks a side, and the first tree of each block."""
    size, blocks = len(plot.labels), min(cells, len(plot.labels))
    edges = [block * size // blocks for block in range(blocks + 1)]
    return plot.block_means(edges), edges[:-1]


def colour_range(entries: "Doubles") -> float:
    """A little above the largest covariance: variances stand out, but do not wash out the rest."""
    import numpy as np

    sizes = abs(entries)
    covariance = float((sizes - np.diag(sizes.diagonal())).max()) or math.inf
    return min(covariance / 0.75, float(sizes.max())) or 1
