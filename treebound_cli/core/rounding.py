"""Real-valued leaves in [0, 1], rounded to a grid so that the class can be counted."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Unpack

from treebound_cli.core.deviation import Deviation
from treebound_cli.core.tree_class import TreeClass, tree_class
from treebound_cli.numerics.balls import Certified
from treebound_cli.numerics.values import Number
from treebound_cli.validity import bounds


@dataclass(frozen=True)
class Rounding:
    grid_points: int
    leaf_error: Fraction | None = None
    risk_shift: Fraction | None = None
    deviation_shift: Fraction | None = None
    spacing: Fraction | None = None
    epsilon: Certified | None = None
    bound: Certified | None = None
    bound_sharp: Certified | None = None
    grid_points_sharp: int | None = None
    brackets: int | None = None
    deviation: Deviation | None = field(default=None, repr=False)
    sharp_epsilon: Certified | None = None


def rounding_variance(q: int) -> Fraction:
    """g²/4, for the spacing g = 1/(q-1): the most that unbiased random rounding adds to a risk."""
    return Fraction(1, 4 * (q - 1) ** 2)


def _best_grid(deviation: Deviation, n: int, shift: Callable[[int], Fraction]) -> Deviation:
    """The q, and the M, that minimise ε(q) + shift(q)."""

    def bound(trees: TreeClass) -> Certified:
        return deviation.of(trees).epsilon(n) + shift(trees.labels)

    return deviation.of(deviation.trees.best_grid(bound, lambda a: a + 2, None))


def rounding(
    *,
    spacing: Number | None = None,
    samples: int | None = None,
    delta: Number | None = None,
    confidence: Number | None = None,
    **given: Unpack[bounds.ClassKeywords],
) -> Rounding:
    """q = ⌈1/h⌉ + 1 points; the bound is ε(q) + 2h, or more sharply ε(q) + g²/4."""
    is_alone = all(value is None for value in (samples, delta, confidence, *given.values()))
    h = bounds.grid_spacing(spacing, given, is_alone)
    grid = Rounding(math.ceil(1 / h) + 1, h / 2, h, 2 * h) if h else Rounding(2)
    if is_alone:
        return grid
    trees, n = tree_class(given | {"labels": grid.grid_points}), bounds.sample_size(samples)
    deviation = Deviation(trees, bounds.failure_chance(delta, confidence))
    if h:
        plain = sharp = deviation.with_least_epsilon(n)
    else:
        plain = _best_grid(deviation, n, lambda q: Fraction(2, q - 1))
        sharp = _best_grid(deviation, n, rounding_variance)
        h = Fraction(1, plain.trees.labels - 1)
        grid = Rounding(plain.trees.labels, spacing=h, grid_points_sharp=sharp.trees.labels)
    epsilon, sharp_epsilon = plain.epsilon(n), sharp.epsilon(n)
    return replace(
        grid,
        epsilon=epsilon,
        bound=epsilon + 2 * h,
        bound_sharp=sharp_epsilon + rounding_variance(sharp.trees.labels),
        brackets=plain.trees.brackets,
        deviation=plain,
        sharp_epsilon=sharp_epsilon,
    )
