"""Finds the matrix in a grid: which cells are labels, and where each row's numbers belong.

Only the shape and the kinds of cell decide. Whether the numbers are valid never does.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from treebound_cli.core.refusal import Refusal, quoted
from treebound_cli.inputs import cells
from treebound_cli.inputs.grid import Grid
from treebound_cli.inputs.numbers import Run

Span = tuple[int, int]

# The columns that row i of n fills. An upper triangle may also be typed without its gaps.
_SHAPES: dict[str, Callable[[int, int], Span]] = {
    "full": lambda i, n: (0, n),
    "lower": lambda i, n: (0, i + 1),
    "upper": lambda i, n: (i, n),
    "packed upper": lambda i, n: (0, n - i),
}
_COUNTER = re.compile(r"\[,?(\d+),?\]|[VX]?(\d+)")
_ESTIMATE = "a table of per-tree predictions goes to `treebound estimate`"
_DECIDE = "say what is a label with --header/--no-header and --index/--no-index"


class Layout(NamedTuple):
    labels: list[str]
    has_header: bool
    has_index: bool
    shape: str
    positions: list[int]  # each data row's place in the matrix

    def span(self, position: int) -> Span:
        """The matrix columns that a row's numbers fill."""
        return _SHAPES[self.shape.removeprefix("packed ")](position, len(self.labels))

    def describe(self) -> str:
        size = len(self.labels)
        labelled = ["row 1"] * self.has_header + ["column 1"] * self.has_index
        verb = "are" if len(labelled) == 2 else "holds"
        parts = [f"{size:,} tree{'s' * (size > 1)}"]
        parts.append(f"{' and '.join(labelled)} {verb} labels" if labelled else "no labels")
        if self.positions != sorted(self.positions):
            parts.append("rows matched to columns by name")
        if self.shape != "full":
            parts.append(f"the {self.shape.removeprefix('packed ')} triangle, mirrored")
        return "; ".join(parts)


def _span(run: Run, index: bool) -> Span:
    if index:
        return run.start - 1, run.stop - 1
    return (run.start, run.stop) if run.first in cells.MISSING else (0, run.stop)


def _best_shape(spans: Sequence[Span], positions: Sequence[int]) -> tuple[str, int]:
    """The shape that most rows fit, and how many do."""
    size = len(spans)
    fits = {
        name: sum(shape(i, size) == span for i, span in zip(positions, spans, strict=True))
        for name, shape in _SHAPES.items()
    }
    return max(fits.items(), key=lambda fit: fit[1])


def _has_header(names: list[str], runs: list[Run]) -> bool:
    corner, size = names[0], len(runs) - 1
    if cells.is_number(corner):
        is_data = _best_shape([_span(run, False) for run in runs], range(size + 1))[1] > size
        repeats_index = size > 1 and names == [run.first for run in runs[1:]]
        return not is_data and len(names) == size and (cells.counts(names) or repeats_index)
    if not corner or not any(map(cells.is_number, names[1:])):
        return (not corner and size > 0) or any(map(cells.is_label, names))
    # Text, then numbers: a corner and numeric labels, or the first row of an indexed matrix.
    return cells.is_label(corner) and max(run.stop for run in runs) <= len(runs)


def _has_index(names: list[str] | None, body: list[Run]) -> bool:
    firsts, size = [run.first for run in body], len(body)
    if 2 * sum(map(cells.is_label, firsts)) > size:
        return True
    if names and not names[0]:
        return True
    if max(run.stop for run in body) != size + 1 and not (names and len(names) == size + 1):
        return False
    if names and len(names) == size + 1:
        return (
            cells.counts(firsts) or set(names[1:]) == set(firsts) or names[0].startswith("Unnamed")
        )
    return cells.counts(firsts) or (names is not None and set(names) == set(firsts))


def _merely_counts(labels: Sequence[str]) -> bool:
    found = [_COUNTER.fullmatch(label) for label in labels]
    return all(found) and cells.counts([match[1] or match[2] for match in found if match])


def _check_labels(grid: Grid, labels: list[str], place: Callable[[int], str]) -> None:
    for position, label in enumerate(labels):
        if not (cells.is_label(label) or cells.is_number(label)):
            refusal = cells.bad_cell(place(position), label, grid.notation, _DECIDE)
            raise Refusal(f"{refusal.cause}, and cannot be a label", refusal.fix)


def _check_corner(grid: Grid, line: int, corner: str, labels: list[str]) -> None:
    """A symmetric matrix that lost its first entry looks just like one with numbers for labels."""
    if grid.has_header and grid.has_index:
        return
    if not all(map(cells.is_number, labels)):
        return
    is_typo = bool(re.match(r"[-+.,\d]", corner)) or (bool(corner) and not cells.is_label(corner))
    like_data = any(label[0] == "-" or (not label.isdigit() and len(label) > 4) for label in labels)
    if is_typo or like_data or len(set(labels)) < len(labels) or (corner and len(labels) == 1):
        refusal = cells.bad_cell(grid.place(line, 0), corner, grid.notation, "correct it")
        fix = f"{refusal.fix}. If row 1 and column 1 are labels, say so with --header --index"
        raise Refusal(refusal.cause, fix)


def _match(grid: Grid, columns: list[str], body: list[Run]) -> tuple[list[str], list[int]]:
    """The trees' labels, and the place of each row among the columns."""
    rows = [run.first for run in body]
    keys, row_keys = ([unicodedata.normalize("NFC", s) for s in side] for side in (columns, rows))
    if set(keys) != set(row_keys):
        keys, row_keys = ([key.casefold() for key in side] for side in (keys, row_keys))
    in_order = list(range(len(rows)))
    if set(keys) != set(row_keys) and (_merely_counts(rows) or _merely_counts(columns)):
        named = columns if _merely_counts(rows) else rows
        return [f"T{i + 1}" for i in in_order] if named[0].startswith("[,") else named, in_order
    position = {key: i for i, key in enumerate(keys)}
    seen = set()
    for run, key in zip(body, row_keys, strict=True):
        if key in seen or key not in position:
            fault = "is used twice" if key in seen else "is not among the column labels"
            raise Refusal(
                f"{grid.place(run.line, 0)}: the row label {quoted(run.first)} {fault}",
                f"label the rows and the columns with the same distinct names, or {_DECIDE}; "
                + _ESTIMATE,
            )
        seen.add(key)
    return columns, [position[key] for key in row_keys]


def _check_cells(grid: Grid, run: Run, index: bool) -> None:
    fault = run.fault
    if not index and run.first not in cells.MISSING:
        number = grid.notation.number(run.first)
        if number is None or abs(cells.to_float(number)) == float("inf"):
            fault = (0, run.first)
        elif run.start > 1:
            fault = (1, "")
    if not fault and run.start == run.stop and (index or run.first in cells.MISSING):
        fault = (index, "")
    if fault:
        fix = f"correct it; if it is a label, {_DECIDE}"
        raise cells.bad_cell(grid.place(run.line, fault[0]), fault[1], grid.notation, fix)


def _check_square(spans: list[Span], columns: list[str] | None) -> None:
    size = len(spans)
    (_, width), rows = Counter(spans).most_common(1)[0]
    if width != size and (2 * rows > size or (columns and len(columns) != size)):
        if rows < size and columns and len(columns) == size:
            return  # ragged rows, which have their own message
        width = width if 2 * rows > size or not columns else len(columns)
        raise Refusal(
            f"a covariance matrix is square, but this table has {size:,} row{'s' * (size > 1)} "
            f"of {width:,} number{'s' * (width != 1)}",
            f"{_ESTIMATE}. Otherwise look for a lost or extra row, {_DECIDE}, or name the "
            "separators with --delimiter and --decimal",
        )


def _check_span(grid: Grid, run: Run, found: Span, wanted: Span, index: bool) -> None:
    if found[0] > wanted[0] or found[1] < wanted[1]:
        column = wanted[0] if found[0] > wanted[0] else found[1]
        problem = "the value is missing"
    elif found != wanted:
        column = found[0] if found[0] < wanted[0] else wanted[1]
        problem = "there is a value too many"
    else:
        return
    raise Refusal(
        f"{grid.place(run.line, column + index)}: {problem}; this row has "
        f"{found[1] - found[0]} numbers where {wanted[1] - wanted[0]} belong",
        "complete the row: only a whole triangle may be left out",
    )


def find(grid: Grid, runs: list[Run]) -> Layout:
    first = grid.head[0]
    header = _has_header(first.cells, runs) if grid.has_header is None else grid.has_header
    body, names = runs[header:], first.cells if header else None
    if not body:
        raise Refusal("the table has labels but no numbers", "give the whole matrix")
    index = _has_index(names, body) if grid.has_index is None else grid.has_index
    size = len(body)
    for run in body:
        _check_cells(grid, run, index)
    spans = [_span(run, index) for run in body]
    has_corner = bool(names and index and (not names[0] or len(names) == size + 1))
    columns = names and names[has_corner:]
    _check_square(spans, columns)
    labels, positions = [f"T{i + 1}" for i in range(size)], list(range(size))
    if index:
        labels = [run.first for run in body]
        _check_labels(grid, labels, lambda i: grid.place(body[i].line, 0))
    if names and columns is not None:
        if has_corner:
            _check_corner(grid, first.line, names[0], columns)
        if len(columns) != size:
            raise Refusal(
                f"{grid.unit} {first.line} has {len(columns):,} labels for {size:,} rows",
                f"give each tree one label, or {_DECIDE}; {_ESTIMATE}",
            )
        _check_labels(grid, columns, lambda i: grid.place(first.line, i + has_corner))
        labels, positions = _match(grid, columns, body) if index else (columns, positions)
    shape, _ = _best_shape(spans, positions)
    for run, span, position in zip(body, spans, positions, strict=True):
        _check_span(grid, run, span, _SHAPES[shape](position, size), index)
    return Layout(labels, header, index, shape, positions)
