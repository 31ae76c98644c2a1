"""Three ways to hold a covariance matrix: in fractions, in doubles, or as one shared covariance."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from operator import mul
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from treebound_cli.numerics.arrays import Doubles

Entry = Fraction | float
Weights = Sequence[Fraction | int]
_TILE = 256


def bands(size: int, step: int = _TILE) -> list[slice]:
    return [slice(start, min(start + step, size)) for start in range(0, size, step)]


def mirror(triangle: "Doubles") -> "Doubles":
    """Fills in the half that is zero, in place."""
    diagonal = triangle.diagonal().copy()
    triangle.flat[:: len(triangle) + 1] = 0
    for rows in bands(len(triangle)):
        strip = triangle[rows, : rows.stop] + triangle[: rows.stop, rows].T
        triangle[rows, : rows.stop], triangle[: rows.stop, rows] = strip, strip.T
    triangle.flat[:: len(triangle) + 1] = diagonal
    return triangle


class Matrix(Protocol):
    @property
    def variances(self) -> Sequence[Entry]: ...

    def entry(self, row: int, column: int) -> Entry: ...

    def cross_sums(self, weights: Weights) -> Sequence[Entry]:
        """For each tree i, the sum of c_ij w_j over the other trees j."""

    def block_means(self, edges: Sequence[int]) -> "Doubles":
        """The mean entry of each block, where the blocks run from one edge to the next."""


class DenseMatrix:
    def __init__(self, array: "Doubles") -> None:
        self.array = array
        self.variances: list[float] = array.diagonal().tolist()

    def entry(self, row: int, column: int) -> float:
        return float(self.array[row, column] / 2 + self.array[column, row] / 2)

    def cross_sums(self, weights: Weights) -> list[float]:
        import numpy as np

        halves, sums = np.array(weights, float) / 2, np.zeros(len(weights))
        for band in bands(len(weights)):
            # Subtracting the diagonal afterwards would lose covariances that are small beside it.
            tile = self.array[band, band] * (1 - np.eye(band.stop - band.start))
            before, after = slice(band.start), slice(band.stop, None)
            parts = (self.array[band, before], tile, self.array[band, after])
            with np.errstate(all="ignore"):
                for columns, part in zip((before, band, after), parts, strict=True):
                    sums[band] += part @ halves[columns]
                    sums[columns] += halves[band] @ part
        return list(sums.tolist())

    def block_means(self, edges: Sequence[int]) -> "Doubles":
        import numpy as np

        strips = np.array([self.array[start:stop].mean(axis=0) for start, stop in pairwise(edges)])
        return np.asarray(np.add.reduceat(strips, edges[:-1], axis=1) / np.diff(edges))


class ExactMatrix:
    def __init__(self, rows: list[list[Fraction]]) -> None:
        self.rows = rows
        self.variances = [row[i] for i, row in enumerate(rows)]

    @property
    def array(self) -> "Doubles":
        import numpy as np

        return np.array(self.rows, dtype=float)

    def entry(self, row: int, column: int) -> Fraction:
        upper, lower = self.rows[row][column], self.rows[column][row]
        return upper if upper == lower else (upper + lower) / 2

    def cross_sums(self, weights: Weights) -> list[Fraction]:
        trees, zero = range(len(self.rows)), Fraction(0)
        others = ([self.entry(i, j) if j != i else zero for j in trees] for i in trees)
        return [sum(map(mul, row, weights), zero) for row in others]

    def block_means(self, edges: Sequence[int]) -> "Doubles":
        return DenseMatrix(self.array).block_means(edges)


class UniformMatrix:
    """Any variances, and one covariance for every pair. Its B^2 entries are never formed."""

    def __init__(self, variances: Sequence[Fraction], covariance: Fraction) -> None:
        self.variances = variances
        self.covariance = covariance

    def entry(self, row: int, column: int) -> Fraction:
        return self.variances[row] if row == column else self.covariance

    def cross_sums(self, weights: Weights) -> list[Fraction]:
        total = sum(weights)
        return [self.covariance * (total - weight) for weight in weights]

    def block_means(self, edges: Sequence[int]) -> "Doubles":
        import numpy as np

        c = float(self.covariance)
        excess = np.add.reduceat(np.array(self.variances, float) - c, edges[:-1])
        return np.asarray(c + np.diag(excess / np.diff(edges) ** 2))
