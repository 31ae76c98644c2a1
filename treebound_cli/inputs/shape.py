"""Where a matrix's rows belong: a square or one triangle, in the order of the columns' labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from treebound_cli.inputs import cells
from treebound_cli.inputs.table import Table
from treebound_cli.refusal import Refusal, counted, quoted
from treebound_cli.validity.given import numbered

Span = tuple[int, int]

# The columns that row i of n fills. An upper triangle may also be typed without its gaps.
_SHAPES: dict[str, Callable[[int, int], Span]] = {
    "full": lambda i, n: (0, n),
    "lower": lambda i, n: (0, i + 1),
    "upper": lambda i, n: (i, n),
    "packed upper": lambda i, n: (0, n - i),
}
_COUNTER = re.compile(r"\[,?(\d+),?\]|\((\d+)\)|[VX]?(\d+)\.?")
ELSEWHERE = "a table of per-tree predictions goes to `treebound estimate`"
DECIDE = "say what is a label with --header/--no-header and --index/--no-index"


class Run(NamedTuple):
    """A row's one run of numbers, between any missing cells."""

    line: int
    label: str
    span: Span
    cells: int  # with the missing ones


class Shape(NamedTuple):
    name: str
    labels: list[str]
    positions: list[int]  # each row's place in the matrix

    def span(self, position: int) -> Span:
        return _SHAPES[self.name.removeprefix("packed ")](position, len(self.labels))


def _merely_counts(labels: Sequence[str]) -> bool:
    found = [_COUNTER.fullmatch(label) for label in labels]
    return all(found) and cells.counts([match[match.lastindex or 0] for match in found if match])


def _match(table: Table, columns: list[str], runs: list[Run]) -> tuple[list[str], list[int]]:
    """The trees' labels, and the place of each row among the columns."""
    rows, in_order = [run.label for run in runs], list(range(len(runs)))
    keys, row_keys = ([unicodedata.normalize("NFC", s) for s in side] for side in (columns, rows))
    if set(keys) != set(row_keys):
        keys, row_keys = ([key.casefold() for key in side] for side in (keys, row_keys))
    if set(keys) != set(row_keys) and (_merely_counts(rows) or _merely_counts(columns)):
        named = columns if _merely_counts(rows) else rows
        return numbered(len(rows)) if named[0].startswith("[,") else named, in_order
    position, seen = {key: i for i, key in enumerate(keys)}, set()
    for run, key in zip(runs, row_keys, strict=True):
        if key in seen or key not in position:
            fault = "is used twice" if key in seen else "is not among the column labels"
            raise Refusal(
                f"{table.place(run.line, 0)}: the row label {quoted(run.label)} {fault}",
                "label the rows and the columns with the same distinct names, or "
                f"{DECIDE}; {ELSEWHERE}",
            )
        seen.add(key)
    return columns, [position[key] for key in row_keys]


def _check_square(runs: list[Run], columns: list[str] | None) -> None:
    size = len(runs)
    (_, width), rows = Counter(run.span for run in runs).most_common(1)[0]
    is_ragged = rows < size and columns and len(columns) == size  # which has its own message
    if width != size and 2 * rows > size and not is_ragged:
        raise Refusal(
            f"a covariance matrix is square, but this table has {counted(size, 'row')} of "
            f"{counted(width, 'number')}",
            f"{ELSEWHERE}. Otherwise look for a lost row, an extra row or a second "
            f"table; or {DECIDE}",
        )
    if columns is not None and len(columns) != size:
        cause = f"the header has {counted(len(columns), 'label')} for {counted(size, 'row')}"
        raise Refusal(cause, f"give each tree one label, or {DECIDE}; {ELSEWHERE}")


def find(table: Table, runs: list[Run], columns: list[str] | None, indent: int) -> Shape:
    """`indent` is the number of columns that label the rows."""
    _check_square(runs, columns)
    size = len(runs)
    labels = [run.label for run in runs] if indent else columns or numbered(size)
    positions = list(range(size))
    if columns and indent:
        labels, positions = _match(table, columns, runs)
    placed = list(zip(runs, positions, strict=True))
    # Gaps that are marked are missing values, and not the short rows of a packed triangle.
    names = [name for name in _SHAPES if "packed" not in name or runs[-1].cells < runs[0].cells]
    name = max(names, key=lambda name: sum(_SHAPES[name](i, size) == r.span for r, i in placed))
    for run, position in placed:
        (start, stop), (wanted_start, wanted_stop) = run.span, _SHAPES[name](position, size)
        if start > wanted_start or stop < wanted_stop:
            column, problem = wanted_start if start > wanted_start else stop, "the value is missing"
        elif (start, stop) != (wanted_start, wanted_stop):
            column = start if start < wanted_start else wanted_stop
            problem = "there is a value too many"
        else:
            continue
        raise Refusal(
            f"{table.place(run.line, column + indent)}: {problem}; this row has "
            f"{counted(stop - start, 'number')} where {wanted_stop - wanted_start} belong",
            "complete the row: only a whole triangle may be left out",
        )
    return Shape(name, labels, positions)
