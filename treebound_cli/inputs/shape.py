"""Where a matrix's rows belong: a square or one triangle, in the order of the columns' labels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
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
_COUNTER = re.compile(r"^(?:\[,?(\d+),?\]|\((\d+)\)|[VX]?(\d+)\.?)$")
ELSEWHERE = "a table of per-tree predictions goes to `treebound estimate`"
DECIDE = f"say what is a label with --header/--no-header and --index/--no-index; {ELSEWHERE}"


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
        return _SHAPES[self.name](position, len(self.labels))


def _merely_counts(labels: list[str]) -> bool:
    return cells.counts([_COUNTER.sub(r"\1\2\3", label) for label in labels])


def _match(table: Table, columns: list[str], runs: list[Run]) -> tuple[list[str], list[int]]:
    """The trees' labels, and the place of each row among the columns."""
    rows, places = [run.label for run in runs], list[int]()
    keys, row_keys = ([unicodedata.normalize("NFC", s) for s in side] for side in (columns, rows))
    if set(keys) != set(row_keys):
        keys, row_keys = ([key.casefold() for key in side] for side in (keys, row_keys))
    if set(keys) != set(row_keys) and (_merely_counts(rows) or _merely_counts(columns)):
        named = columns if _merely_counts(rows) else rows
        return numbered(len(rows)) if named[0].startswith("[,") else named, [*range(len(rows))]
    position = {key: i for i, key in enumerate(keys)}
    for run, key in zip(runs, row_keys, strict=True):
        if key not in position:
            fault = "is used twice" if key in keys else "is not among the column labels"
            cause = f"{table.place(run.line, 0)}: the row label {quoted(run.label)} {fault}"
            raise Refusal(cause, f"give rows and columns the same distinct labels, or {DECIDE}")
        places.append(position.pop(key))
    return columns, places


def find(table: Table, runs: list[Run], columns: list[str] | None, indent: int) -> Shape:
    """`indent` is the number of columns that label the rows."""
    size = len(runs)
    (_, width), alike = Counter(run.span for run in runs).most_common(1)[0]
    is_ragged = alike < size and columns and len(columns) == size  # which has its own message
    if width != size and 2 * alike > size and not is_ragged:
        shape = f"{counted(size, 'row')} of {counted(width, 'number')}"
        fix = f"look for a lost or extra row or a second table, or {DECIDE}"
        raise Refusal(f"a covariance matrix is square, but this table has {shape}", fix)
    if columns is not None and len(columns) != size:
        cause = f"the header has {counted(len(columns), 'label')} for {counted(size, 'row')}"
        raise Refusal(cause, f"give each tree one label, or {DECIDE}")
    labels = [run.label for run in runs] if indent else columns or numbered(size)
    places = list(range(size))
    if columns and indent:
        labels, places = _match(table, columns, runs)
    placed = list(zip(runs, places, strict=True))
    # Gaps that are marked are missing values, and not the short rows of a packed triangle.
    names = [name for name in _SHAPES if "packed" not in name or runs[-1].cells < runs[0].cells]
    name = max(names, key=lambda name: sum(_SHAPES[name](i, size) == r.span for r, i in placed))
    for run, place in placed:
        if run.span != (wanted := _SHAPES[name](place, size)):
            has, needs = set(range(*run.span)), set(range(*wanted))
            fault = "the value is missing" if needs - has else "there is a value too many"
            where = table.place(run.line, min(needs - has or has - needs) + indent)
            cause = f"{where}: {fault}; the row has {len(has):,} where {len(needs):,} belong"
            raise Refusal(cause, "complete the row: only a whole triangle may be left out")
    return Shape(name.removeprefix("packed "), labels, places)
