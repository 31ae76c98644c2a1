"""Variance components of a forest, estimated from the moments of its rows."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from treebound_cli.core.moments import RowMoments
from treebound_cli.core.refusal import Refusal

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles

_NOISE = 1e-14  # the relative error of a few operations on doubles


def spread(offsets: "Doubles", within: float) -> float:
    """The sample variance of row means; 0 where they differ by the rounding of doubles alone."""
    noise = 8 * np.finfo(float).eps * (math.sqrt(within) + abs(offsets).max())
    return float(offsets.var(ddof=1)) if np.ptp(offsets) > noise else 0.0


class Components(NamedTuple):
    observed: float  # S: the sample variance of the row means
    within: float  # W: the mean of the rows' sample variances
    trees: int

    @property
    def covariance(self) -> float:
        """S - W/B, which is 0 and not noise when the two cancel."""
        difference = self.observed - self.within / self.trees
        return difference if abs(difference) > _NOISE * self.observed else 0.0

    @property
    def tree_variance(self) -> float:
        return self.covariance + self.within

    @property
    def correlation(self) -> float | None:
        return self.covariance / self.tree_variance if self.tree_variance else None

    @property
    def floor(self) -> float:
        return max(0.0, self.covariance)


def components(rows: RowMoments) -> Components:
    within = float(rows.variances.mean())
    return Components(spread(rows.offsets, within), within, rows.trees)


def trees_needed(within: float, target: Fraction, floor: float = 0.0) -> float | None:
    """The fewest trees with floor + W/B <= target; None if there are none."""
    room = target - Fraction(floor) if floor else target
    if not within:
        return 1 if room >= -_NOISE * floor else None
    if room <= _NOISE * floor:
        return None
    needed = Fraction(within) / room
    if needed > 10**300:
        raise Refusal("the target needs more than the limit of 10^300 trees", "choose a larger one")
    if needed > 10**13:  # a count would claim more digits than a double has
        return float(needed)
    # The last bit of a double must not turn exactly 30 trees into 31.
    nearest = round(needed)
    return max(1, nearest if abs(needed - nearest) < needed / 10**13 else math.ceil(needed))


class Nested(NamedTuple):
    within: float
    between: float
    covariance: float
    group_spread: float
    mean_reciprocal: float


def nested(rows: RowMoments, groups: Sequence[int]) -> Nested:
    """Reruns grouped by data set; `groups` numbers the data sets from 0."""
    group = np.asarray(groups)
    sizes = np.bincount(group)
    tree_spread = float(rows.variances.mean())
    firsts = rows.offsets[np.unique(group, return_index=True)[1]]
    deviations = rows.offsets - firsts[group]
    means = np.bincount(group, deviations) / sizes
    within = float((np.bincount(group, (deviations - means[group]) ** 2) / (sizes - 1)).mean())
    group_spread, mean_reciprocal = spread(firsts + means, tree_spread), float((1 / sizes).mean())
    between = max(0.0, group_spread - within * mean_reciprocal)
    covariance = Components(within, tree_spread, rows.trees).covariance
    return Nested(within, between, covariance, group_spread, mean_reciprocal)
