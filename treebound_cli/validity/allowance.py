"""What rounding can do to an entry, and the tests that need nothing more."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from treebound_cli.numerics.arrays import Doubles
from treebound_cli.numerics.digits import decimal_text
from treebound_cli.refusal import Refusal
from treebound_cli.validity.cholesky import in_parallel
from treebound_cli.validity.matrices import bands
from treebound_cli.validity.proof import Witness

TIE = 1 + 1e-6  # a decimal tie must not be decided by the rounding of doubles
_NOISE = 1e-5  # single-precision products are not quite symmetric
_SMALL_UNIT = 1e-3

Flags = NDArray[np.bool_]


def first_place(faults: Callable[[slice, slice], Flags], size: int) -> tuple[int, int] | None:
    """The first entry, in the tiles on or above the diagonal, that `faults` marks."""

    def in_band(rows: slice) -> tuple[int, int] | None:
        for columns in bands(size):
            if columns.start >= rows.start and (marked := faults(rows, columns)).any():
                i, j = np.argwhere(marked)[0].tolist()
                return rows.start + i, columns.start + j
        return None

    return next(filter(None, in_parallel(in_band, bands(size))), None)


class Rounded:
    """A matrix with half a unit in each entry's last place: 0 where it is meant as it stands."""

    def __init__(self, matrix: Doubles, halves: Doubles | None, precision: float) -> None:
        self.matrix, self.precision = matrix, precision
        self.halves = np.broadcast_to(0.0, matrix.shape) if halves is None else halves
        self.sd = np.sqrt(matrix.diagonal())
        self.noise = max(_NOISE, 2 * precision)

    def _differ(self, gap: Doubles, first: Doubles, second: Doubles, scale: Doubles) -> Flags:
        """Whether two entries, with these half units, cannot be one number printed twice."""
        may_round_apart = (first != second) | (first + second < _SMALL_UNIT * scale)
        return np.asarray(
            gap > np.maximum(self.noise * scale, TIE * (first + second) * may_round_apart)
        )

    def asymmetry(self) -> tuple[int, int] | None:
        def faults(rows: slice, columns: slice) -> Flags:
            gap = abs(self.matrix[rows, columns] - self.matrix[columns, rows].T)
            if not gap.any():
                return gap > 0
            halves = self.halves[rows, columns], self.halves[columns, rows].T
            return self._differ(gap, *halves, np.outer(self.sd[rows], self.sd[columns]))

        return first_place(faults, len(self.matrix))

    def check_symmetric(self, labels: Sequence[str]) -> None:
        if place := self.asymmetry():
            raise Refusal(
                f"the matrix is not symmetric: {self._entry(labels, *place)}, but "
                f"{self._entry(labels, *reversed(place))}",
                "correct the entry, export more digits, or give one triangle with the other half "
                "empty. A table of per-tree predictions goes to `treebound estimate`",
            )

    def covariance_above_variances(self) -> Witness | None:
        """Rounding keeps order within a column, so it cannot lift c_ij above both variances."""
        matrix, v = self.matrix, self.matrix.diagonal()

        def faults(rows: slice, columns: slice) -> Flags:
            noise = np.outer(self.noise * self.sd[rows], self.sd[columns])
            marked = abs(matrix[rows, columns]) - v[columns] > noise
            if marked.any():
                marked &= abs(matrix[columns, rows].T) - v[rows, None] > noise
            return np.asarray(marked)

        if (place := first_place(faults, len(matrix))) is None:
            return None
        i, j = place
        twice_c = float(matrix[i, j] + matrix[j, i])
        return Witness([i, j], [1, -1 if twice_c > 0 else 1], float(v[i] + v[j]) - abs(twice_c))

    def allowances(self) -> Doubles:
        """u_ij, the coarser of the two half units or the arithmetic's error, in their memory."""
        allowed = self.halves if self.halves.flags.writeable else np.zeros_like(self.matrix)
        rows = bands(len(allowed))

        def widen(i: int) -> None:
            for columns in rows[: i + 1]:
                tile = np.maximum(allowed[rows[i], columns], allowed[columns, rows[i]].T)
                arithmetic = np.outer(self.precision * self.sd[rows[i]], self.sd[columns])
                np.maximum(tile, arithmetic, out=tile)
                allowed[rows[i], columns], allowed[columns, rows[i]] = tile, tile.T

        in_parallel(widen, range(len(rows)))
        return allowed

    def _entry(self, labels: Sequence[str], i: int, j: int) -> str:
        name = f"Var({labels[i]})" if i == j else f"Cov({labels[i]}, {labels[j]})"
        return f"{name} = {decimal_text(float(self.matrix[i, j]), 10)}"

    def _extremes(self, rows: slice, on_diagonal: bool) -> list[tuple[float, float, int, int]]:
        """For each half unit in these rows: it, and its least and greatest entry with the place."""
        indices = np.arange(len(self.matrix))
        wanted = (indices[rows, None] == indices) == on_diagonal
        found = []
        for half in np.unique(self.halves[rows][wanted]).tolist():
            entries = np.where(wanted & (self.halves[rows] == half), self.matrix[rows], np.nan)
            for position in (np.nanargmin(entries), np.nanargmax(entries)):
                i, j = divmod(int(position), len(indices))
                found.append((half, float(entries[i, j]), rows.start + i, j))
        return found

    def unlike_entries(self, labels: Sequence[str]) -> str | None:
        """Two variances, or two covariances, that cannot be one number printed twice."""
        scale = self.matrix.diagonal().mean()
        for on_diagonal in (True, False):
            ends: set[tuple[float, float, int, int]] = set()
            for rows in bands(len(self.matrix)):
                ends.update(self._extremes(rows, on_diagonal))
                alike = [[end for end in ends if end[0] == half] for half in {e[0] for e in ends}]
                ends = {pick(group) for group in alike for pick in (min, max)}
                for (first, a, *here), (second, b, *there) in combinations(sorted(ends), 2):
                    if self._differ(*np.array([abs(a - b), first, second, scale])):
                        return f"{self._entry(labels, *here)}, but {self._entry(labels, *there)}"
        return None
