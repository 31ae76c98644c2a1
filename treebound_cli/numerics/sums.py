"""Summaries of a table's rows, gathered a block at a time. NaN marks an empty cell."""

import math
from typing import NamedTuple

import numpy as np

from treebound_cli.numerics.arrays import Doubles
from treebound_cli.numerics.doubles import double, out_of_range

_GRAM_CELLS = 1 << 22
_EXACT_IN_SINGLE = 2**24


class Moments(NamedTuple):
    """Each mean is a cell of its row plus a shift, so that means near 1e9 keep their digits."""

    sizes: Doubles
    anchors: Doubles
    shifts: Doubles
    variances: Doubles

    @property
    def means(self) -> Doubles:
        return self.anchors + self.shifts

    @property
    def offsets(self) -> Doubles:
        """The means, less a constant."""
        return np.asarray(self.anchors - self.anchors[0] + self.shifts)


@np.errstate(all="ignore")
def moments(block: Doubles, has_gaps: bool) -> tuple[Moments, Doubles]:
    """Of rows with two cells or more; and each cell less its row's mean."""
    sizes = np.full(len(block), float(block.shape[1]))
    anchors = np.fmax.reduce(block, axis=1) if has_gaps else block[:, 0].copy()
    deviations = np.subtract(block, anchors[:, None], order="C")  # so each row sums the same way
    if has_gaps:
        gaps = np.isnan(block)
        sizes -= gaps.sum(axis=1)
        deviations[gaps] = 0
    shifts = deviations.sum(axis=1) / sizes
    deviations -= shifts[:, None]
    if has_gaps:
        deviations[gaps] = 0
    squares = np.vecdot(deviations, deviations)
    double(float(squares.sum()))
    if deviations[squares < np.finfo(float).tiny * sizes].any():
        raise out_of_range("small")
    return Moments(sizes, anchors, shifts, squares / (sizes - 1)), deviations


@np.errstate(all="ignore")
def mean_square(values: Doubles) -> float:
    mean = double(float((values * values).mean()))
    if not mean and values.any():
        raise out_of_range("small")
    return mean


def spread(means: Doubles, within: float) -> float:
    """Their sample variance; 0 where they differ by the rounding of doubles alone."""
    noise = 8 * np.finfo(float).eps * (math.sqrt(within) + abs(means).max())
    if np.ptp(means) <= noise:
        return 0.0
    return mean_square(means - means.mean()) * len(means) / (len(means) - 1)


def skewness(means: Doubles, variance: float) -> float:
    """`variance` is their `spread`."""
    sd = math.sqrt(variance * (1 - 1 / len(means)) or math.inf)
    return float((((means - means.mean()) / sd) ** 3).mean())


def leave_one_out(rows: Moments) -> tuple[Doubles, Doubles]:
    """The sample variance of the means, and the mean of the variances, without each row."""
    offsets, count = rows.offsets, len(rows.sizes)
    squares = (offsets - offsets.mean()) ** 2
    between = (squares.sum() - squares * count / (count - 1)) / (count - 2)
    within = (rows.variances.sum() - rows.variances) / (count - 1)
    # Subtracting the largest row can cancel every digit, so it is left out for real.
    farthest, widest = squares.argmax(), rows.variances.argmax()
    between[farthest] = spread(np.delete(offsets, farthest), float(rows.variances.mean()))
    within[widest] = np.delete(rows.variances, widest).mean()
    return between, within


def by_group(values: Doubles, groups: Doubles) -> Moments:
    """The moments of each group's values. The groups are numbered from 0."""
    group = groups.astype(np.intp)
    sizes = np.bincount(group).astype(float)
    anchors = values[np.unique(group, return_index=True)[1]]
    deviations = values - anchors[group]
    shifts = np.bincount(group, deviations) / sizes
    squares = np.bincount(group, (deviations - shifts[group]) ** 2)
    return Moments(sizes, anchors, shifts, squares / np.maximum(1, sizes - 1))


class Modes(NamedTuple):
    """How often each row holds its commonest values."""

    sizes: Doubles
    first: Doubles
    second: Doubles
    tied: Doubles  # how many values are the commonest
    has_wanted: Doubles  # 1 where the wanted value is one of them


def modes(block: Doubles, wanted: Doubles | None) -> Modes:
    """Sorting makes each value a run, so the cost does not grow with the number of values."""
    ordered, count = np.sort(block.astype(np.float32), axis=1), len(block)
    is_start = np.ones(block.shape, bool)
    is_start[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    starts = np.flatnonzero(is_start)
    rows, values = starts // block.shape[1], ordered.ravel()[starts]
    lengths = np.where(np.isnan(values), 0.0, np.diff(starts, append=block.size))
    row_starts = np.searchsorted(rows, np.arange(count))
    first = np.maximum.reduceat(lengths, row_starts)
    is_first = lengths == first[rows]
    tied = np.bincount(rows, is_first).astype(float)
    second = np.where(tied > 1, first, np.maximum.reduceat(lengths * ~is_first, row_starts))
    is_wanted = is_first & (wanted is not None and values == wanted[rows])
    sizes, has_wanted = (np.bincount(rows, part).astype(float) for part in (lengths, is_wanted))
    return Modes(sizes, first, second, tied, has_wanted)


def distinct(codes: Doubles) -> set[float]:
    """Of whole numbers from 0."""
    return set(np.flatnonzero(np.bincount(codes[~np.isnan(codes)].astype(np.intp))).tolist())


class Gram:
    """X'X. The rows are regrouped, so that its last bits do not depend on how they arrive."""

    def __init__(self, columns: int, of_counts: bool = False) -> None:
        self._sum = np.zeros((columns, columns))
        self._rows, self._filled = _GRAM_CELLS // columns, 0
        # Singles take half the time, and hold sums of small whole numbers exactly.
        self._waiting = np.zeros((self._rows, columns), np.float32 if of_counts else float)

    def add(self, block: Doubles) -> None:
        if self._waiting.dtype != float and self._rows * float(block.max()) ** 2 > _EXACT_IN_SINGLE:
            self._waiting = self._waiting.astype(float)
        while len(block):
            part, block = np.split(block, [self._rows - self._filled])
            self._waiting[self._filled : self._filled + len(part)] = part
            self._filled += len(part)
            if self._filled == self._rows:
                self._multiply()

    def _multiply(self) -> None:
        rows, self._filled = self._waiting[: self._filled], 0
        self._sum += rows.T @ rows

    def centred(self) -> Doubles:
        """The product of the rows less their own means."""
        self._multiply()
        self._sum -= self._sum.mean(axis=0)
        self._sum -= self._sum.mean(axis=1, keepdims=True)
        return self._sum
