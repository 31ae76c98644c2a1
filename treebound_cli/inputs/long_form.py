"""The long form of a matrix, a row for each (i, j, covariance), made into a square grid."""

import re
from itertools import chain

from treebound_cli.core.refusal import Refusal, quoted
from treebound_cli.inputs import cells
from treebound_cli.inputs.grid import Grid
from treebound_cli.inputs.rows import Row, check_trees

_PAIR_NAMES = re.compile(r"i j|row\w* col\w*|from to|(\w*?)[01ai] \1[12bj]", re.IGNORECASE)
_ELSEWHERE = "a table of per-tree predictions goes to `treebound estimate`"


def _has_header(grid: Grid) -> bool:
    if grid.has_header is not None:
        return grid.has_header
    first = grid.head[0].cells
    if len(first) < 3 or cells.is_label(first[-1]) or not any(first[-3:-1]):
        return True
    below = {cell for row in grid.head[1:] for cell in row.cells[-3:-1]}
    return first[-3] != first[-2] and below.isdisjoint(first[-3:-1])


def _is_whole(cell: str) -> bool:
    """By value, since numpy.savetxt writes a tree's number as 1.000e+00."""
    number = cells.POINT.number(cell)
    return number is not None and cells.to_float(number).is_integer()


def is_long(grid: Grid) -> bool:
    """Three columns, or four with row numbers first, of which two name the same trees."""
    if max(len(row.cells) for row in grid.head) not in (3, 4):
        return False
    has_header = _has_header(grid)
    rows = [row.cells for row in grid.head[has_header:]]
    width = max(map(len, rows), default=0)
    if width not in (3, 4) or any(len(row) < width - 1 for row in rows):
        return False
    if width == 4 and not all(row[0].isdigit() for row in rows):
        return False
    lefts, rights = ([row[column] for row in rows] for column in (width - 3, width - 2))
    if set(lefts).isdisjoint(rights):
        return False
    if all(map(cells.is_label, lefts + rights)):
        return True
    if not all(_is_whole(label) or cells.is_label(label) for label in lefts + rights):
        return False
    # With numbers for labels, a table that has the shape of a matrix is one...
    numbered = not has_header and grid.has_header is None and cells.counts(rows[0])
    has_corner = has_header and not grid.head[0].cells[0]
    shape_of_matrix = len(rows) <= width + numbered - has_corner
    # ...unless it has two trees' three entries under a header such as i,j,cov.
    names = " ".join(grid.head[0].cells[-3:-1]) if has_header else ""
    pairs = {frozenset(pair) for pair in zip(lefts, rights, strict=True)}
    is_listed = len(pairs) == 3 and len(set(lefts + rights)) == 2
    return not shape_of_matrix or (is_listed and bool(_PAIR_NAMES.fullmatch(names)))


def as_square(grid: Grid) -> Grid:
    data = grid.head[_has_header(grid) :]
    width = max(len(row.cells) for row in data)
    entries: dict[str, dict[str, str]] = {}
    for row in chain(data, grid.rest):
        found = row.cells + [""] * (width - len(row.cells))
        if len(found) > width:
            cause = f"{grid.place(row.line, width)}: the long form has only {width} columns"
            raise Refusal(cause, "give one (i, j, covariance) a row")
        left, right, value = found[-3:]
        for column, cell in enumerate(found[-3:], width - 3):
            if cell in cells.MISSING or (column == width - 1 and not grid.notation.number(cell)):
                raise cells.bad_cell(
                    grid.place(row.line, column), cell, grid.notation, "correct it"
                )
        known = entries.setdefault(left, {})
        entries.setdefault(right, {})
        if right in known:
            raise Refusal(
                f"{grid.unit} {row.line}: read as rows of (i, j, covariance), the table has the "
                f"pair ({quoted(left)}, {quoted(right)}) twice",
                f"list each pair once; {_ELSEWHERE}",
            )
        known[right] = value
        check_trees(len(entries), f"{grid.unit} {row.line} names tree number {len(entries):,}")

    def entry(left: str, right: str) -> str:
        value = entries[left].get(right) or entries[right].get(left)
        if value is None:
            raise Refusal(
                "read as rows of (i, j, covariance), the table lacks the pair "
                f"({quoted(left)}, {quoted(right)})",
                f"list every pair and every variance, zeros too; {_ELSEWHERE}",
            )
        return value

    labels = list(entries)
    rows = [Row(1, ["", *labels])]
    rows += (Row(i, [a, *(entry(a, b) for b in labels)]) for i, a in enumerate(labels, 2))
    reading = f"{grid.reading}; a row for each pair of trees"
    return Grid(rows, iter(()), grid.notation, True, True, reading, "row")
