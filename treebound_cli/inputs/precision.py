"""How finely a matrix was printed, column by column.

A column has a finest decimal place and a most significant digits. An entry's unit is the coarser
of the two, which is right for fixed decimals and for significant digits alike.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from treebound_cli.core.cholesky import bands, in_parallel
from treebound_cli.inputs.rows import cell_text

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles

_LARGEST_SHARE = 0.025  # of the median variance; coarser numbers are meant as they stand
_UNROUNDED = 15
_EXPONENTS = 340
_POWERS = np.array([float(f"1e{min(power, 308)}") for power in range(-_EXPONENTS, _EXPONENTS)])

Sample = Mapping[int, Mapping[int, str]]  # row, then column, to the number as it was printed


def _power(exponents: "Doubles") -> "Doubles":
    return np.asarray(_POWERS.take(exponents.astype(np.intp) + _EXPONENTS, mode="clip"))


class _Columns:
    def __init__(self, size: int) -> None:
        self.finest, self.coarsest = [_EXPONENTS] * size, [-_EXPONENTS] * size
        self.digits = [0] * size
        self.padded = [False] * size
        self.whole_numbers_only = True

    def observe(self, column: int, number: str) -> None:
        mantissa, _, exponent = number.lower().partition("e")
        whole, _, decimals = mantissa.partition(".")
        place = max(-_EXPONENTS, int(exponent or 0) - len(decimals))
        digits = (whole + decimals if decimals else whole.rstrip("0")).lstrip("+-0")
        self.finest[column] = min(self.finest[column], place)
        self.coarsest[column] = max(self.coarsest[column], place)
        self.digits[column] = max(self.digits[column], len(digits))
        self.padded[column] |= not exponent and decimals[1:].endswith("0")
        self.whole_numbers_only &= not (decimals or exponent)

    def settle_fixed_decimals(self) -> None:
        """A column padded with zeros to one length has its last place wherever the point is."""
        for column, padded in enumerate(self.padded):
            if padded and self.finest[column] == self.coarsest[column]:
                self.digits[column] = 2 * _EXPONENTS

    def units(self, entries: "Doubles") -> "Doubles":
        magnitudes = np.floor(np.log10(np.maximum(abs(entries), 1e-320)))
        magnitudes -= np.array(self.digits) - 1
        return _power(np.maximum(magnitudes, self.finest, out=magnitudes))


def _present(shape: str, rows: slice, size: int) -> "np.ndarray | bool":
    if shape == "full":
        return True
    below = np.arange(rows.start, rows.stop)[:, None] - np.arange(size)
    return below >= 0 if shape == "lower" else below <= 0


@np.errstate(all="ignore")
def half_units(matrix: "Doubles", sample: Sample, shape: str) -> "Doubles | None":
    """Half a unit in each entry's last place. `sample` has the first rows as they were printed."""
    size = len(matrix)
    columns = _Columns(size)
    for printed in sample.values():
        for column, number in printed.items():
            if "/" not in number:
                columns.observe(column, number)
    if min(columns.digits) >= _UNROUNDED:
        return None
    columns.settle_fixed_decimals()

    # The text of the other rows is gone, but a value shows if it needs more digits than seen.
    unseen = ~np.isin(np.arange(size), list(sample))[:, None]
    for rows in bands(size):
        multiples = matrix[rows] / columns.units(matrix[rows])
        finer = ~(abs(multiples - np.rint(multiples)) <= 1e-14 * abs(multiples))
        finer &= unseen[rows] & _present(shape, rows, size)
        for row, column in zip(*np.nonzero(finer), strict=True):
            columns.observe(column, cell_text(float(matrix[rows.start + row, column])))
    if columns.whole_numbers_only:
        return None

    largest = 2 * _LARGEST_SHARE * float(np.median(matrix.diagonal())) * (1 + 1e-12)
    finest = _power(np.array(columns.finest))
    halves = np.empty_like(matrix)

    def fill(rows: slice) -> None:
        units = columns.units(matrix[rows])
        units = np.where(units <= largest, units, np.where(finest <= largest, finest, 0))
        halves[rows] = units / 2 * _present(shape, rows, size)

    in_parallel(fill, bands(size))
    for row, printed in sample.items():
        halves[row, [column for column, number in printed.items() if "/" in number]] = 0
    return halves
