"""A covariance matrix from a grid: exact up to 50 trees, and in doubles beyond."""

from collections.abc import Callable
from fractions import Fraction
from functools import cache
from itertools import chain
from typing import TYPE_CHECKING

from treebound_cli.core import limits
from treebound_cli.core.matrices import DenseMatrix, ExactMatrix, Matrix
from treebound_cli.core.validity import Covariances
from treebound_cli.inputs import cells, layout, long_form, numbers
from treebound_cli.inputs.grid import Grid
from treebound_cli.inputs.layout import Layout
from treebound_cli.inputs.numbers import Run
from treebound_cli.inputs.rows import Row, check_trees

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles

Printed = dict[int, dict[int, str]]


def _gather(grid: Grid) -> tuple[list[Run], list[Row]]:
    """Every row's numbers, and the text of the first rows, which is all that a small table has."""
    runs: list[Run] = []
    kept: list[Row] = []
    for row in chain(grid.head, grid.rest):
        runs.append(numbers.run(row, grid.notation))
        check_trees(len(runs) - 2, f"the table has more than {limits.TREES:,} rows")
        check_trees(runs[-1].stop - 1, f"{grid.unit} {row.line} has {runs[-1].stop:,} columns")
        if len(kept) <= limits.EXACT_TREES:
            kept.append(row)
    return runs, kept


def _is_footnote(run: Run) -> bool:
    words = run.first.split()
    return run.stop == 1 and len(words) > 1 and any(map(cells.is_label, words))


def _printed(grid: Grid, rows: list[Row], found: Layout) -> Printed:
    """The kept rows' numbers as text, by their places in the matrix."""
    printed: Printed = {}
    for row, position in zip(rows, found.positions, strict=False):
        filled = (cell for cell in row.cells[found.has_index :] if cell not in cells.MISSING)
        spanned = zip(range(*found.span(position)), filled, strict=True)
        printed[position] = {column: grid.notation.number(cell) or "0" for column, cell in spanned}
    return printed


def _exact(grid: Grid, rows: list[Row], found: Layout) -> ExactMatrix:
    printed = _printed(grid, rows, found)
    lines = dict(zip(found.positions, (row.line for row in rows), strict=False))

    def entry(i: int, j: int) -> Fraction:
        i, j = (i, j) if j in printed[i] else (j, i)
        value = fraction(printed[i][j])
        if value is None:
            raise cells.out_of_range(grid.place(lines[i], j + found.has_index), printed[i][j])
        return value

    @cache
    def fraction(number: str) -> Fraction | None:
        if cells.to_float(number):
            return Fraction(number)
        is_zero = not number.lower().partition("e")[0].partition("/")[0].strip("+-0.")
        return Fraction(0) if is_zero else None

    trees = range(len(found.labels))
    return ExactMatrix([[entry(i, j) for j in trees] for i in trees])


def _dense(grid: Grid, body: list[Run], found: Layout) -> DenseMatrix:
    import numpy as np

    from treebound_cli.core.cholesky import bands

    size = len(body)
    array = np.zeros((size, size))
    for position in reversed(found.positions):
        run = body.pop()  # each row's memory is given back as soon as it is copied
        start, stop = found.span(position)
        array[position, stop - len(run.values) : stop] = run.values
        if stop - start > len(run.values):
            array[position, start] = cells.to_float(grid.notation.number(run.first) or "")
    if found.shape != "full":
        variances = array.diagonal().copy()
        np.fill_diagonal(array, 0)
        for rows in bands(size):
            strip = array[rows, : rows.stop] + array[: rows.stop, rows].T
            array[rows, : rows.stop], array[: rows.stop, rows] = strip, strip.T
        np.fill_diagonal(array, variances)
    return DenseMatrix(array)


def _rounding(
    matrix: Matrix, printed: Callable[[], Printed], shape: str
) -> Callable[[], "Doubles | None"]:
    def half_units() -> "Doubles | None":
        from treebound_cli.inputs import precision

        return precision.half_units(matrix.doubles(), printed(), shape)

    return half_units


def read(grid: Grid) -> Covariances:
    if long_form.is_long(grid):
        grid = long_form.as_square(grid)
    runs, kept = _gather(grid)
    reading = grid.reading
    while len(runs) > 1 and _is_footnote(runs[-1]):
        reading += f"; skipped as a footnote: {grid.unit} {runs.pop().line}"
    found = layout.find(grid, runs)
    check_trees(len(found.labels), f"the matrix has {len(found.labels):,} trees")
    rows = kept[found.has_header :][: limits.EXACT_TREES]
    del runs[: found.has_header]
    is_small = len(runs) <= limits.EXACT_TREES
    matrix = _exact(grid, rows, found) if is_small else _dense(grid, runs, found)
    rounding = _rounding(matrix, lambda: _printed(grid, rows, found), found.shape)
    return Covariances(matrix, found.labels, rounding, f"{found.describe()}; {reading}")
