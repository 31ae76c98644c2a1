"""How far each entry of a matrix may be from its true value, and the tests that use only that."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from treebound_cli.core.cholesky import bands, factorise, in_parallel
from treebound_cli.core.digits import decimal_text
from treebound_cli.core.refusal import Refusal
from treebound_cli.core.validity import SINGLE_PRECISION

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles

TIE = 1 + 1e-6  # a decimal tie must not be decided by the rounding of doubles


def valid_to_single_precision(matrix: "Doubles") -> bool:
    """The ordinary case, which needs no knowledge of how the entries were printed."""
    # A tree of variance 0 gets a scale so small that only zeros in its row can pass.
    scales = np.sqrt(np.maximum(matrix.diagonal(), np.finfo(float).smallest_subnormal))
    rows = bands(len(matrix))

    def is_symmetric(tile: tuple[slice, slice]) -> bool:
        row, column = tile
        gaps = matrix[row, column] - matrix[column, row].T
        allowed = 2 * SINGLE_PRECISION * scales
        return not gaps.any() or bool((abs(gaps) <= np.outer(allowed[row], scales[column])).all())

    tiles = [(row, column) for i, row in enumerate(rows) for column in rows[: i + 1]]
    if not all(in_parallel(is_symmetric, tiles)):
        return False
    return factorise(matrix, scales, SINGLE_PRECISION) is not None


def entry_allowances(matrix: "Doubles", rounding: "Doubles | None") -> "Doubles":
    """u_ij: the coarser of c_ij's and c_ji's rounding, and at least single precision.

    The result takes over the memory of `rounding`.
    """
    allowed = np.zeros_like(matrix) if rounding is None else rounding
    scales = np.sqrt(matrix.diagonal())
    rows = bands(len(matrix))

    def widen(i: int) -> None:
        for column in rows[: i + 1]:
            tile = np.maximum(allowed[rows[i], column], allowed[column, rows[i]].T)
            np.maximum(tile, np.outer(SINGLE_PRECISION * scales[rows[i]], scales[column]), out=tile)
            allowed[rows[i], column], allowed[column, rows[i]] = tile, tile.T

    in_parallel(widen, range(len(rows)))
    return allowed


def check_symmetric(matrix: "Doubles", allowed: "Doubles", labels: Sequence[str]) -> None:
    def first_fault(row: slice) -> tuple[int, int] | None:
        faults = abs(matrix[row] - matrix[:, row].T) > 2 * TIE * allowed[row]
        i, j = divmod(int(faults.argmax()), len(matrix))
        return (row.start + i, j) if faults[i, j] else None

    for i, j in filter(None, in_parallel(first_fault, bands(len(matrix)))):
        raise Refusal(
            f"the matrix is not symmetric: {_entry(matrix, labels, i, j)}, but "
            f"{_entry(matrix, labels, j, i)}",
            "correct the entry, or give one triangle with the other half empty. A table of "
            "per-tree predictions goes to `treebound estimate`",
        )


def _entry(matrix: "Doubles", labels: Sequence[str], i: int, j: int) -> str:
    name = f"Var({labels[i]})" if i == j else f"Cov({labels[i]}, {labels[j]})"
    return f"{name} = {decimal_text(float(matrix[i, j]), 10)}"


def unlike_entries(matrix: "Doubles", allowed: "Doubles", labels: Sequence[str]) -> str | None:
    """Two variances, or two covariances, that cannot be roundings of the same number."""
    for start, stop in ((0, 1), (1, len(matrix))):  # the diagonal, then all that is above it
        floors, ceilings = [], []
        for i in range(len(matrix) - start):
            part = slice(i + start, i + stop)
            low = matrix[i, part] - TIE * allowed[i, part]
            high = matrix[i, part] + TIE * allowed[i, part]
            floors.append((low.max(), i, part.start + int(low.argmax())))
            ceilings.append((high.min(), i, part.start + int(high.argmin())))
        (floor, *largest), (ceiling, *smallest) = max(floors), min(ceilings)
        if floor > ceiling:
            return f"{_entry(matrix, labels, *smallest)}, but {_entry(matrix, labels, *largest)}"
    return None
