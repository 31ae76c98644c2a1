"""A tiled Cholesky factorisation that holds one triangle and stops at the first failure.

NumPy's own needs two more copies of the matrix. The tiles run on Python threads over a
single-threaded BLAS, because BLAS threads spin when the cores are busy.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from treebound_cli.cores import usable_cores
from treebound_cli.numerics.arrays import Doubles
from treebound_cli.validity.matrices import bands

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def in_parallel(work: Callable[[Item], Outcome], items: Sequence[Item]) -> list[Outcome]:
    """Impossible input may overflow on the way to its refusal, so warnings are off."""

    def quietly(item: Item) -> Outcome:
        with np.errstate(all="ignore"):
            return work(item)

    if len(items) <= 2:
        return list(map(quietly, items))
    with ThreadPoolExecutor(min(8, usable_cores())) as threads:
        return list(threads.map(quietly, items))


class Factor(NamedTuple):
    """L in bands of rows: what lies left of the diagonal, and each diagonal tile's inverse."""

    bands: list[slice]
    left: list[Doubles]
    inverses: list[Doubles]

    def solve(self, vectors: Doubles) -> Doubles:
        """(L L')^-1 times the vectors."""
        solved = vectors.copy()
        steps = list(zip(self.bands, self.left, self.inverses, strict=True))
        for band, left, inverse in steps:
            solved[band] = inverse @ (solved[band] - left @ solved[: band.start])
        for band, left, inverse in reversed(steps):
            solved[band] = inverse.T @ solved[band]
            solved[: band.start] -= (solved[band].T @ left).T
        return solved


def _lower_inverse(lower: Doubles) -> Doubles:
    """By halves: NumPy has no triangular inverse, and its general one is several times slower."""
    half = len(lower) // 2
    if half < 16:
        return np.linalg.inv(lower).astype(float)
    inverse = np.zeros_like(lower)
    first = inverse[:half, :half] = _lower_inverse(lower[:half, :half])
    second = inverse[half:, half:] = _lower_inverse(lower[half:, half:])
    inverse[half:, :half] = -second @ lower[half:, :half] @ first
    return inverse


def factorise(matrix: Doubles, scales: Doubles, shift: Doubles | float) -> Factor | None:
    """The factor of matrix_ij / (s_i s_j) + diag(shift); None unless it is positive definite."""
    rows = bands(len(matrix))
    shifts = np.broadcast_to(shift, len(matrix))
    factor = Factor(rows, [np.empty((row.stop - row.start, row.start)) for row in rows], [])

    def remainder(i: int, k: int) -> Doubles:
        tile = matrix[rows[i], rows[k]] / scales[rows[i], None]
        tile /= scales[rows[k]]
        tile -= factor.left[i][:, : rows[k].start] @ factor.left[k].T
        return tile

    def finish(k: int, i: int) -> bool:
        """Tile (i, k), and with it band i's diagonal tile once nothing left of that is missing."""
        if k >= 0:
            factor.left[i][:, rows[k]] = remainder(i, k) @ factor.inverses[k].T
        if i == k + 1:
            try:
                lower = np.linalg.cholesky(remainder(i, i) + np.diag(shifts[rows[i]]))
            except np.linalg.LinAlgError:
                return False
            if not np.isfinite(lower).all():
                return False
            factor.inverses.append(_lower_inverse(lower.astype(float)))
        return True

    for k in range(-1, len(rows) - 1):
        if not all(in_parallel(partial(finish, k), range(k + 1, len(rows) if k >= 0 else 1))):
            return None
    return factor
