"""How finely a matrix was printed, column by column.

A column has a finest decimal place and a most significant digits. An entry's unit is the coarser
of the two, which is right for fixed decimals and for significant digits alike.
"""

import re
from collections.abc import Mapping

import numpy as np

from treebound_cli.numerics.arrays import Doubles
from treebound_cli.validity.cholesky import in_parallel
from treebound_cli.validity.matrices import bands, mirror

# Of the larger of s_i s_j and the median variance. Coarser numbers are meant as they stand.
_LARGEST_HALF_UNIT, _LARGEST_IN_WHOLE_NUMBERS = 0.025, 0.005
_LONGEST_DECIMAL, _UNROUNDED = 15, 13
_EXPONENTS = 340
_ROWS_AT_ONCE = 32
_POWERS = np.array([float(f"1e{min(power, 308)}") for power in range(-_EXPONENTS, _EXPONENTS)])

Sample = Mapping[int, Mapping[int, str]]  # row, then column, to the number as it was printed


def _power(exponents: Doubles) -> Doubles:
    return np.asarray(_POWERS.take(exponents.astype(np.intp) + _EXPONENTS, mode="clip"))


def _shortest(value: float) -> str:
    return repr(value).removesuffix(".0")


class _Columns:
    def __init__(self, size: int) -> None:
        self.finest, self.coarsest = [_EXPONENTS] * size, [-_EXPONENTS] * size
        self.digits = [0] * size
        self.padded = [False] * size
        self.whole_numbers_only = True

    def observe(self, column: int, number: str) -> None:
        mantissa, _, exponent = number.lower().partition("e")
        if len(mantissa.replace(".", "").lstrip("+-0")) > _LONGEST_DECIMAL or (
            not float(mantissa) and len(mantissa) > _LONGEST_DECIMAL
        ):
            mantissa, _, exponent = _shortest(float(number)).partition("e")
        whole, _, decimals = mantissa.partition(".")
        place = max(-_EXPONENTS, int(exponent or 0) - len(decimals))
        digits = (whole + decimals if decimals else whole.rstrip("0")).lstrip("+-0")
        self.finest[column] = min(self.finest[column], place)
        self.coarsest[column] = max(self.coarsest[column], place)
        self.digits[column] = max(self.digits[column], len(digits))
        self.padded[column] |= not exponent and decimals[1:].endswith("0")
        self.whole_numbers_only &= place >= 0

    def settle_fixed_decimals(self) -> None:
        """A column padded with zeros to one length has its last place wherever the point is."""
        for column, padded in enumerate(self.padded):
            if padded and self.finest[column] == self.coarsest[column]:
                self.digits[column] = 2 * _EXPONENTS

    def units(self, entries: Doubles) -> Doubles:
        magnitudes = np.floor(np.log10(np.maximum(abs(entries), 1e-320)))
        magnitudes -= np.array(self.digits) - 1
        return _power(np.maximum(magnitudes, self.finest, out=magnitudes))


def _present(shape: str, rows: slice, size: int) -> "np.ndarray | bool":
    if shape == "full":
        return True
    below = np.arange(rows.start, rows.stop)[:, None] - np.arange(size)
    return below >= 0 if shape == "lower" else below <= 0


@np.errstate(all="ignore")
def half_units(matrix: Doubles, sample: Sample, shape: str) -> Doubles:
    """Half a unit in each entry's last place. `sample` has the first rows as they were printed."""
    size, columns = len(matrix), _Columns(len(matrix))
    printed = [(column, n) for row in sample.values() for column, n in row.items() if "/" not in n]
    # pandas writes a whole number as 4.0, whatever it was rounded to.
    bare = [(column, re.sub(r"(?<=\d)\.0$", "", number)) for column, number in printed]
    for column, number in printed if any("." in number for _, number in bare) else bare:
        columns.observe(column, number)
    if min(columns.digits) >= _UNROUNDED:
        return np.broadcast_to(0.0, matrix.shape)
    columns.settle_fixed_decimals()

    # The text of the other rows is gone, but a value shows if it needs more digits than seen.
    for rows in bands(size, _ROWS_AT_ONCE):
        multiples = matrix[rows] / columns.units(matrix[rows])
        finer = ~(abs(multiples - np.rint(multiples)) <= 1e-14 * abs(multiples))
        for row, column in np.argwhere(finer & _present(shape, rows, size)).tolist():
            if rows.start + row not in sample:
                columns.observe(column, _shortest(float(matrix[rows.start + row, column])))

    share = _LARGEST_IN_WHOLE_NUMBERS if columns.whole_numbers_only else _LARGEST_HALF_UNIT
    sd, median = np.sqrt(matrix.diagonal()), float(np.median(matrix.diagonal()))
    finest, halves = _power(np.array(columns.finest)), np.empty_like(matrix)

    def fill(rows: slice) -> None:
        largest = 2 * share * (1 + 1e-12) * np.maximum(np.outer(sd[rows], sd), median)
        units = columns.units(matrix[rows])
        units = np.where(units <= largest, units, np.where(finest <= largest, finest, 0))
        halves[rows] = units / 2 * _present(shape, rows, size)

    in_parallel(fill, bands(size, _ROWS_AT_ONCE))
    for row, numbers in sample.items():
        halves[row, [column for column, number in numbers.items() if "/" in number]] = 0
    return halves if shape == "full" else mirror(halves)
