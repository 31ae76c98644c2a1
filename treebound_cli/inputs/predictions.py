"""Per-tree predictions from a grid, reduced to each row's moments as they stream past."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from treebound_cli.core import moments
from treebound_cli.core.moments import RowMoments
from treebound_cli.core.refusal import Refusal, quoted
from treebound_cli.inputs import blocks, cells, columns
from treebound_cli.inputs.columns import Columns
from treebound_cli.inputs.grid import Grid
from treebound_cli.inputs.rows import Row, check_trees

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles

_SUMMARIES = {"total", "totals", "grand total", "sum", "mean", "average", "std", "sd", "variance"}
_NOT_A_TREE_NAME = re.compile(r"(point|sample|obs|test|row|col)[a-z]*[ _.]?\d+", re.IGNORECASE)
_TREE_NAME = re.compile(r"(tree|estimator)", re.IGNORECASE)


class Choices(NamedTuple):
    rows_are_points: bool
    transpose: bool | None
    group: str | None
    ignore: tuple[str, ...]


class Predictions(NamedTuple):
    moments: RowMoments
    labels: list[str]  # of the rows; empty if they have none, or if none are needed
    groups: list[str]
    are_votes: bool
    reading: str


def _is_transposed(found: Columns, numeric: list[int], choices: Choices) -> bool:
    if choices.transpose is not None:
        return choices.transpose
    if len(numeric) == 1:
        return True  # a single column is one forest
    names = [found.names[i] for i in numeric] if found.names else []
    names_trees = any(cells.is_label(n) and not _NOT_A_TREE_NAME.fullmatch(n) for n in names)
    rows_name_trees = found.has_index and _TREE_NAME.match(found.data[0].cells[0])
    if rows_name_trees and not (names and _TREE_NAME.match(names[0])):
        cause = f"the rows have names such as {quoted(found.data[0].cells[0])}"
    elif choices.rows_are_points and not names_trees:
        cause = f"nothing says whether the {len(numeric):,} columns are trees or test points"
    else:
        return False
    comma_hint = "; for one column with decimal commas, --decimal comma" * (found.width == 2)
    raise Refusal(
        cause,
        "add --transpose if each row is a tree (scikit-learn's natural export), or "
        f"--no-transpose if each column is{comma_hint}",
    )


def _no_such(kind: str, name: str, names: list[str]) -> Refusal:
    listing = ", ".join(map(quoted, names[:6])) + ", ..." * (len(names) > 6)
    return Refusal(f"there is no {kind} {quoted(name)}", f"name one of {listing}")


class _Reader:
    def __init__(self, grid: Grid, choices: Choices) -> None:
        self.grid, self.choices = grid, choices
        self.claimed = [name for name in (*choices.ignore, choices.group) if name is not None]
        self.found = found = columns.find(grid, self.claimed)
        self.names = found.names or [str(number + 1) for number in range(found.width)]
        positions = range(found.has_index, found.width)
        self.numeric = [i for i in positions if self.names[i] not in self.claimed]
        if not self.numeric:
            raise Refusal("no column of predictions is left", "check --ignore and --index")
        self.transposed = _is_transposed(found, self.numeric, choices)
        self.labels: list[str] = []
        self.groups: list[str] = []
        self.rows_read = 0
        self.are_votes = True

    def check_columns(self) -> None:
        for name in self.claimed:
            if name not in self.names and not (self.transposed and self.found.has_index):
                raise _no_such("column", name, [name for name in self.names if name])
        if not self.transposed:
            check_trees(len(self.numeric), f"the table has {len(self.numeric):,} columns")
        if self.found.names and len(self.numeric) > 1:
            columns.check_all_trees([self.names[i] for i in self.numeric], "column")

    def without_claimed_rows(self, rows: Iterable[Row]) -> Iterator[Row]:
        """With a tree a row, --group and --ignore name rows."""
        waiting = {name for name in self.claimed if name not in self.names}
        for row in rows:
            name = row.cells[0] if waiting else None
            if name not in waiting:
                yield row
                continue
            waiting.remove(name)
            if name == self.choices.group:
                padded = row.cells + [""] * self.found.width
                self.groups = [padded[i] for i in self.numeric]
        for name in waiting:
            raise _no_such("row or column", name, self.labels or self.names)

    def check_index(self, labels: list[str], rows: list[Row]) -> None:
        if self.found.index_counts:
            start = int(self.found.data[0].cells[0]) + self.rows_read
            for number, (label, row) in enumerate(zip(labels, rows, strict=True), start):
                if label != str(number):
                    raise Refusal(
                        f"{self.grid.place(row.line, 0)}: the first column counted the rows "
                        f"until {quoted(label)}",
                        "say whether it is an index with --index or --no-index",
                    )
        elif not _SUMMARIES.isdisjoint(map(str.lower, labels)):
            first = next(i for i, label in enumerate(labels) if label.lower() in _SUMMARIES)
            place = f"{self.grid.unit} {rows[first].line}"
            raise Refusal(f"{place} is a {quoted(labels[first])} row, not predictions", "delete it")

    def blocks(self) -> Iterator["Doubles"]:
        rows: Iterable[Row] = chain(self.found.data, self.grid.rest)
        wanted = [0] * self.found.has_index
        if self.transposed:
            rows = self.without_claimed_rows(rows)
        elif self.choices.group is not None:
            wanted.append(self.names.index(self.choices.group))
        plan = blocks.Plan(self.found.width, self.numeric, wanted)
        for values, texts, batch in blocks.stream(rows, self.grid, plan):
            if self.found.has_index:
                self.check_index(texts[0], batch)
                if self.transposed or self.choices.rows_are_points:
                    self.labels += texts[0]
            if len(wanted) > self.found.has_index:
                self.add_groups(texts[-1], batch, wanted[-1])
            self.rows_read += len(values)
            if self.transposed:
                check_trees(self.rows_read, f"{self.rows_read:,} rows so far are trees")
            self.are_votes = self.are_votes and bool(((values == 0) | (values == 1)).all())
            yield values
        if not self.rows_read:
            raise Refusal("no row of predictions is left", "check --ignore")

    def add_groups(self, names: list[str], rows: list[Row], column: int) -> None:
        for name, row in zip(names, rows, strict=True):
            if name in cells.MISSING:
                place = self.grid.place(row.line, column)
                raise cells.bad_cell(place, name, self.grid.notation, "name the data set")
        self.groups += names


def read(grid: Grid, choices: Choices) -> Predictions:
    reader = _Reader(grid, choices)
    reader.check_columns()
    found, labels = reader.found, reader.labels
    if reader.transposed:
        summary = moments.of_columns(reader.blocks())
        if labels:
            columns.check_all_trees(labels, "row")
        has_names = found.names and len(reader.numeric) > 1
        labels = [reader.names[i] for i in reader.numeric] if has_names else []
    else:
        summary = moments.of_rows(reader.blocks())
    rows = len(summary.offsets)
    parts = [
        f"{rows:,} row{'s' * (rows > 1)} of {summary.trees:,} trees",
        "a tree a row of the file" if reader.transposed else "a tree a column",
        "with a header" if found.names else "no header",
        *["column 1 is an index"] * found.has_index,
        *(f"{quoted(name)} left out" for name in choices.ignore),
        grid.reading,
    ]
    return Predictions(summary, labels, reader.groups, reader.are_votes, "; ".join(parts))
