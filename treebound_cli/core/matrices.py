"""Three ways to hold a covariance matrix: in fractions, in doubles, or as one shared covariance."""

from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import TYPE_CHECKING, Protocol

from treebound_cli.core.values import Number

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Doubles = NDArray[np.float64]


class Matrix(Protocol):
    @property
    def variances(self) -> Sequence[Number]: ...

    def entry(self, row: int, column: int) -> Number: ...

    def cross_sums(self, weights: Sequence[Fraction]) -> Sequence[Number]:
        """For each tree i, the sum of c_ij w_j over the other trees j."""

    def doubles(self) -> "Doubles": ...


class ExactMatrix:
    def __init__(self, rows: list[list[Fraction]]) -> None:
        self.rows = rows
        self.variances = [row[i] for i, row in enumerate(rows)]

    def entry(self, row: int, column: int) -> Fraction:
        upper, lower = self.rows[row][column], self.rows[column][row]
        return upper if upper == lower else (upper + lower) / 2

    def cross_sums(self, weights: Sequence[Fraction]) -> list[Fraction]:
        trees, zero = range(len(self.rows)), Fraction(0)
        others = ([self.entry(i, j) if j != i else zero for j in trees] for i in trees)
        unweighted = all(weight == 1 for weight in weights)
        return [sum(row if unweighted else map(mul, row, weights), zero) for row in others]

    def doubles(self) -> "Doubles":
        import numpy as np

        return np.array(self.rows, dtype=float)


class DenseMatrix:
    def __init__(self, array: "Doubles") -> None:
        self.array = array
        self.variances: list[float] = array.diagonal().tolist()

    def entry(self, row: int, column: int) -> float:
        return float(self.array[row, column] / 2 + self.array[column, row] / 2)

    def cross_sums(self, weights: Sequence[Fraction]) -> list[float]:
        import numpy as np

        halves = np.array([float(weight) / 2 for weight in weights])
        # Subtracting the diagonal afterwards would lose covariances that are small beside it.
        np.fill_diagonal(self.array, 0)
        with np.errstate(all="ignore"):
            sums: list[float] = (self.array @ halves + halves @ self.array).tolist()
        np.fill_diagonal(self.array, self.variances)
        return sums

    def doubles(self) -> "Doubles":
        return self.array


class UniformMatrix:
    """Any variances, and one covariance for every pair."""

    def __init__(self, variances: Sequence[Fraction], covariance: Fraction) -> None:
        self.variances = variances
        self.covariance = covariance

    def entry(self, row: int, column: int) -> Fraction:
        return self.variances[row] if row == column else self.covariance

    def cross_sums(self, weights: Sequence[Fraction]) -> list[Fraction]:
        total = sum(weights)
        return [self.covariance * (total - weight) for weight in weights]

    def doubles(self) -> "Doubles":
        import numpy as np

        array = np.full((len(self.variances),) * 2, float(self.covariance))
        np.fill_diagonal(array, [float(variance) for variance in self.variances])
        return array
