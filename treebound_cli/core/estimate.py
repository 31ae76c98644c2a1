"""A real forest's variance, floor, error and flip rate, from its trees' predictions."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from treebound_cli.core.floors import Jackknives, jackknives, replicate_intervals
from treebound_cli.numerics import sums
from treebound_cli.numerics.arrays import Doubles, array_of, blocks_of
from treebound_cli.numerics.doubles import NOISE, round_up
from treebound_cli.numerics.streams import Summary
from treebound_cli.numerics.values import Number
from treebound_cli.validity import forests
from treebound_cli.validity.question import Question, question

FEWEST_POINTS = 30  # for the in-bag floor's interval


class Curve(NamedTuple):
    """limit + noise/B."""

    limit: float
    noise: float

    def at(self, trees: int) -> float:
        return self.limit + self.noise / trees

    def trees_needed(self, target: Fraction | None, tolerance: Fraction | None) -> float | None:
        """max(1, ⌈noise/(t - limit)⌉), where t = (1 + τ) limit; None if no number is enough."""
        limit = Fraction(self.limit)
        room = (tolerance or 0) * limit if target is None else target - limit
        doubt = 0 if target is None else NOISE * self.limit
        if not self.noise:
            return 1 if room >= -doubt else None
        return max(1, round_up(Fraction(self.noise) / room)) if room > doubt else None


@dataclass(frozen=True)
class Estimate:
    trees: int
    rows: int
    rows_left_out: int
    curve: Curve | None = None  # the answer's quantity against the number of trees
    variance: float | None = None
    variance_at_trees: float | None = None
    covariance: float | None = None
    tree_variance: float | None = None
    correlation: float | None = None
    correlation_low: float | None = None
    correlation_high: float | None = None
    floor: float | None = None
    floor_low: float | None = None
    floor_high: float | None = None
    trees_needed: float | None = None
    trees_needed_low: float | None = None
    trees_needed_high: float | None = None
    within: float | None = None
    between: float | None = None
    max_variance: float | None = None
    mean_variance: float | None = None
    mse: float | None = None
    mse_limit: float | None = None
    mse_at_trees: float | None = None
    flip_rate: float | None = None
    flip_rate_at_trees: float | None = None
    error: float | None = None
    target: Number | None = None
    working: dict[str, float] = field(default_factory=dict, repr=False)  # by symbol


def _floor(found: Estimate, c: float, w: float, low: float | None, high: float | None) -> Estimate:
    """floor = max(0, c), and with B' trees the variance is floor + W/B'."""
    low, high = (None if end is None or end == math.inf else max(0.0, end) for end in (low, high))
    floor = max(0.0, c)
    return replace(found, curve=Curve(floor, w), floor=floor, floor_low=low, floor_high=high)


def _less_noise(s: float, noise: float) -> float:
    return s - noise if abs(s - noise) > NOISE * s else 0.0


def _replicates(found: Estimate, rows: sums.Moments, tail: float) -> Estimate:
    """S is the variance of the row means and W the mean of the rows' variances: c = S - W/B."""
    forests.check_replicates(found.rows)
    b, w = found.trees, float(rows.variances.mean())
    s = sums.spread(rows.offsets, w)
    c = _less_noise(s, w / b)
    rho = c / (c + w) if c + w else None
    found = replace(found, variance=s, covariance=c, tree_variance=c + w, correlation=rho)
    if not (s or w):
        return _floor(found, c, w, None, None)
    intervals = replicate_intervals(rows, s, w / b, b, tail)
    low, high = intervals.correlation or (None, None)
    working = {"skewness": sums.skewness(rows.offsets, s), "jackknife": intervals.has_jackknife}
    found = replace(found, correlation_low=low, correlation_high=high, working=working)
    return _floor(found, c, w, *intervals.covariance)


def _grouped(found: Estimate, rows: sums.Moments, names: Any) -> Estimate:
    """between = max(0, the variance of the group means - within · mean(1/K_g))."""
    groups = sums.by_group(rows.offsets, forests.group_numbers(names, found.rows))
    w = float(rows.variances.mean())
    within, reciprocal = float(groups.variances.mean()), float((1 / groups.sizes).mean())
    spread = sums.spread(groups.means, w)
    between, c = max(0.0, spread - within * reciprocal), _less_noise(within, w / found.trees)
    found = replace(found, variance=within + between, within=within, between=between, covariance=c)
    working = {"S": spread, "mean(1/K[g])": reciprocal}
    return replace(found, curve=Curve(between + max(0.0, c), w), working=working)


def _error(found: Estimate, rows: sums.Moments, truth: Doubles) -> Estimate:
    """limit = max(0, mean((ȳ - y)² - s²/k)), and with B' trees the error is limit + W/B'."""
    observed = sums.mean_square(rows.anchors - truth + rows.shifts)
    seed_noise = float((rows.variances / rows.sizes).mean())
    curve = Curve(max(0.0, _less_noise(observed, seed_noise)), float(rows.variances.mean()))
    working = {"E": observed, "mean(s**2/k)": seed_noise}
    mse = curve.at(found.trees)
    return replace(found, curve=curve, mse=mse, mse_limit=curve.limit, working=working)


def _inbag(found: Estimate, w: float, both: Jackknives, tail: float) -> Estimate:
    """floor = max(0, (c₁ + c₂)/2), v = floor + W and ρ = floor/v."""
    low, high = both.interval(tail) if found.rows >= FEWEST_POINTS else (None, None)
    c1, c2 = both.estimates
    floor = max(0.0, (c1 + c2) / 2)
    found = _floor(found, floor, w, low if both.has_repeats else None, high)
    v, working = floor + w, found.working | {"c[1]": c1, "c[2]": c2}
    found = replace(found, variance=floor + w / found.trees, tree_variance=v, working=working)
    return replace(found, correlation=floor / v if v else None)


def flip_rate(f: float, trees: int) -> float:
    return min(1.0, f / math.sqrt(trees))


def _classes(found: Estimate, votes: sums.Modes, has_truth: bool, asked: Question) -> Estimate:
    """F = mean(√k Φ(-(a-b)√k/u)), with u² = (a + b - (a-b)²) k/(k-1), and the rate is F/√B'."""
    k = votes.sizes
    a, b = votes.first / k, votes.second / k
    u = np.sqrt((a + b - (a - b) ** 2) * k / (k - 1))
    z = (a - b) * np.sqrt(k) / np.where(u > 0, u, 1)
    chances = np.array([math.erfc(x) / 2 for x in z / math.sqrt(2)])  # Φ(-z)
    f = float((np.sqrt(k) * np.where(u > 0, chances, 0)).mean())
    t, needed = asked.target, None
    if t is not None and (t or not f):
        needed = max(1, round_up((Fraction(f) / t) ** 2)) if f else 1
    return replace(
        found,
        flip_rate=flip_rate(f, found.trees),
        flip_rate_at_trees=flip_rate(f, asked.trees) if asked.trees else None,
        error=float((1 - votes.has_wanted / votes.tied).mean()) if has_truth else None,
        trees_needed=needed,
        target=t,
        working={"F": f},
    )


def _with_trees_needed(found: Estimate, curve: Curve, asked: Question) -> Estimate:
    t, tau = asked.target, asked.tolerance
    found = replace(found, target=t if tau is None else float((1 + tau) * Fraction(curve.limit)))
    if tau is not None and asked.rows == "reruns" and not found.floor_low:
        return found  # the floor may be only noise
    low, high = (
        None if end is None else Curve(end, curve.noise).trees_needed(t, tau)
        for end in (found.floor_low, found.floor_high)
    )
    low, high = (low, high) if tau is None else (high, low)
    needed = curve.trees_needed(t, tau)
    return replace(found, trees_needed=needed, trees_needed_low=low, trees_needed_high=high)


def answer(forest: Summary, asked: Question, group: Any, both: Jackknives | None) -> Estimate:
    """From what has been gathered of the predictions, which a sweep does only once."""
    found = Estimate(forest.columns, int(forest.used.sum()), int((~forest.used).sum()))
    if forest.modes:
        return _classes(found, forest.modes, forest.truth is not None, asked)
    assert forest.moments
    rows, tail = forest.moments, float(1 - asked.confidence) / 2
    w = float(rows.variances.mean())
    if group is not None:
        return _grouped(found, rows, group)
    if asked.rows != "points":
        found = _replicates(found, rows, tail)
    elif forest.truth is not None:
        found = _error(found, rows, forest.truth)
    if both:
        found = _inbag(found, w, both, tail)
    elif asked.rows == "points":  # each row's Monte Carlo variance is s²/B
        found = replace(found, mean_variance=w / forest.columns)
        if forest.truth is None:
            worst = Curve(0.0, float(rows.variances.max()))
            found = replace(found, curve=worst, max_variance=worst.at(forest.columns))
    curve, found = found.curve, replace(found, working=found.working | {"W": w})
    assert curve
    if asked.trees and found.mse is not None and not both:
        found = replace(found, mse_at_trees=curve.at(asked.trees))
    elif asked.trees:
        found = replace(found, variance_at_trees=curve.at(asked.trees))
    if asked.target is None and asked.tolerance is None:
        return found
    return _with_trees_needed(found, curve, asked)


def point(forest: Summary, row: int, target: Fraction | None) -> tuple[float, float, float | None]:
    """One point's prediction, its Monte Carlo variance, and the trees that it needs."""
    rows = forest.moments
    assert rows
    curve = Curve(0.0, float(rows.variances[row]))
    needed = None if target is None else curve.trees_needed(target, None)
    return float(rows.anchors[row] + rows.shifts[row]), curve.at(forest.columns), needed


def estimate(
    predictions: Any,
    *,
    rows: str | None = None,
    trees: int | None = None,
    target: Number | None = None,
    tolerance: Number | None = None,
    confidence: Number | None = None,
    group: Any = None,
    truth: Any = None,
    inbag: Any = None,
    classes: bool = False,
    oob: bool = False,
) -> Estimate:
    """`predictions` has a tree a column; `rows` is "datasets", "reruns" or "points"."""
    asked = question(rows, trees, target, tolerance, confidence, group, truth, inbag, classes, oob)
    table, y = forests.from_arrays(predictions, truth, classes, oob)
    blocks = ((block, None) for block in blocks_of(table)) if y is None else [(table, y)]
    forest, both = forests.predictions(blocks, classes, oob, inbag is not None), None
    if inbag is not None:
        counts = blocks_of(array_of(inbag, "the in-bag table", 2, float))
        both = jackknives(forest, forests.inbag_counts(counts, forest.columns))
    return answer(forest, asked, group, both)
