"""Real-valued leaves in [0, 1], rounded to a grid so that the class can be counted."""

import math
from collections.abc import Callable
from fractions import Fraction

from treebound_cli.core.balls import Certified, least, plus, reaches
from treebound_cli.core.deviation import Deviation


def grid_points(spacing: Fraction) -> int:
    return math.ceil(1 / spacing) + 1


def textbook_shift(points: int) -> Fraction:
    """2h, for the finest spacing that this many points allow."""
    return Fraction(2, points - 1)


def sharp_shift(points: int) -> Fraction:
    """g^2/4: the variance that unbiased random rounding can add to a risk."""
    return Fraction(1, 4 * (points - 1) ** 2)


def best_grid(deviation: Deviation, n: int, shift: Callable[[int], Fraction]) -> int:
    """The q that minimises epsilon(q) + shift(q), which falls and then rises."""

    def bound(points: int) -> Certified:
        return plus(deviation.with_labels(points).epsilon(n), shift(points))

    return least(lambda points: reaches(bound(points + 1), bound(points)), start=2)
