"""Per-tree predictions from a table, a tree a column, as blocks of rows."""

from collections.abc import Iterable, Iterator

import numpy as np

from treebound_cli.inputs import blocks, body, cells, layout, trees
from treebound_cli.inputs.layout import Expected
from treebound_cli.inputs.table import Block, Plan, Row, Table
from treebound_cli.inputs.trees import Choices
from treebound_cli.inputs.watch import Watch
from treebound_cli.numerics.arrays import Doubles
from treebound_cli.refusal import Refusal, counted, listing
from treebound_cli.validity.given import check_trees

Rows = tuple[Doubles, Doubles | None]  # predictions, and the true values of their rows


class Predictions:
    """Iterate over it once. Its lists are complete after that."""

    def __init__(self, table: Table, choices: Choices) -> None:
        expected = Expected(False, bool(choices.classes), choices.oob, choices.named)
        self.table, self.choices, self.found = table, choices, layout.find(table, expected)
        self.columns = trees.select(table, self.found, choices)
        self.left_out = self.columns.left_out
        self.labels: list[str] = []  # of the points
        self.groups: list[str] = []
        self.tree_names: list[str] = []
        self.classes: dict[str | float, int] = {}
        self.watch = Watch()

    def _blocks(self, numeric: list[int], texts: list[int], truth: int | None) -> Iterator[Block]:
        found, choices = self.found, self.choices
        header = [found.names[i] for i in numeric] if found.names else []
        plan = Plan(found.width, numeric, texts, header, choices.oob, bool(choices.classes), truth)
        if self.columns.is_transposed:
            pieces = self._of_numbers(
                body.pieces(self.table, found, plan, False, self._is_left_out)
            )
        else:
            pieces = body.pieces(self.table, found, plan, False)
        return blocks.stream(pieces, self.table, plan, self.classes)

    def _add_labels(self, labels: list[str]) -> None:
        if self.choices.are_counts:
            return
        if not self.table.no_summary:
            self.watch.add_labels(labels)
        if self.choices.rows_are_points and not self.columns.is_one_forest:
            self.labels += labels

    def _add_groups(self, block: Block, column: int) -> None:
        for line, name in zip(block.lines, block.texts[-1], strict=True):
            if name in cells.MISSING:
                raise cells.bad_cell(self.table.place(line, column), name, self.table.notation)
        self.groups += block.texts[-1]

    def _by_column(self) -> Iterator[Rows]:
        choices, names, used = self.choices, self.columns.names, self.columns.used
        ours, has_names = [names[i] for i in used], bool(self.found.names)
        trees.check_names(ours, names, "column", has_names, choices)
        self.tree_names = ours if has_names else []
        if not self.columns.is_one_forest:
            check_trees(len(used), f"the table has {len(used):,} columns")
        truth = names.index(choices.truth) if choices.truth else None
        group = [names.index(choices.group)] if choices.group in names else []
        numeric = used if truth is None else sorted([*used, truth])
        places = [place for place, column in enumerate(numeric) if column != truth]
        kept = slice(places[0], places[-1] + 1) if places[-1] - places[0] < len(places) else places
        for block in self._blocks(numeric, [*range(self.found.labels), *group], truth):
            if self.found.labels:
                self._add_labels(block.texts[0])
            if group:
                self._add_groups(block, group[0])
            if truth is None:
                yield block.values, None
                continue
            y = block.values[:, numeric.index(truth)].copy()
            if np.isnan(y).any():
                raise _no_truth(self.table.place(block.lines[int(np.isnan(y).argmax())], truth))
            yield block.values[:, kept], y

    def _is_left_out(self, name: str) -> bool:
        is_wanted = self.choices.is_tree(name) or name == self.choices.truth
        return bool(self.found.labels) and not is_wanted

    def _of_numbers(self, pieces: Iterable[Block | Row]) -> Iterator[Block | Row]:
        """With a tree a row, the rows that are left out, or that hold the groups, may be text."""
        for piece in pieces:
            if isinstance(piece, Block) or not self._is_left_out(name := piece.cell(0)):
                yield piece
                continue
            self.left_out.append(name)
            if name == self.choices.group:
                self.groups = list(map(piece.cell, self.columns.used))

    def _tree_rows(self, truths: list[Doubles]) -> Iterator[Doubles]:
        """The file's rows that are trees. A row of true values goes to `truths`."""
        choices, index, count = self.choices, self.found.labels, 0
        names: list[str] = []
        for block in self._blocks(self.columns.used, [*range(index)], None):
            numbers = range(count + 1, (count := count + len(block.lines)) + 1)
            labels = block.texts[0] if index else list(map(str, numbers))
            for line, name, values in zip(block.lines, labels, block.values, strict=True):
                (names if choices.is_tree(name) else self.left_out).append(name)
                if name == choices.truth:
                    if np.isnan(values).any():
                        raise _no_truth(f"{self.table.unit} {line}")
                    truths.append(values.copy())
                elif name == choices.group:
                    self.groups = list(map(cells.stored, values.tolist()))
            check_trees(len(names), f"{len(names):,} rows so far are trees")
            yield block.values[list(map(choices.is_tree, labels))]
        if not names:
            raise Refusal("no row of predictions is left", "check --columns and --ignore")
        trees.check_names(names, [*names, *self.left_out], "row", bool(index), choices)
        self.tree_names = names if index else []

    def _by_row(self) -> Iterator[Rows]:
        if self.found.names:
            points = [self.columns.names[i] for i in self.columns.used]
            self._add_labels(points)
            if 2 * len(cells.family(points)) > len(points) and not self.choices.are_counts:
                trees.check_one_family(points, "column")
        truths: list[Doubles] = []
        start = 0
        for values in blocks.transposed(self._tree_rows(truths)):
            yield values, truths[0][start : start + len(values)] if truths else None
            start += len(values)

    def _one_forest(self) -> Iterator[Rows]:
        values: list[float] = []
        for block, _ in self._by_column():
            values += block[:, 0].tolist()
            check_trees(len(values), f"{len(values):,} rows so far are trees")
        yield np.array([values]), None

    def __iter__(self) -> Iterator[Rows]:
        if self.columns.is_one_forest:
            rows = self._one_forest()
        else:
            rows = self._by_row() if self.columns.is_transposed else self._by_column()
        for values, truth in rows:
            if not (self.choices.classes or self.choices.are_counts):
                self.watch.add(values)
            yield values, truth
        if self.watch.rows:
            self.watch.check_not_covariances()
            if not self.table.no_summary:
                self.watch.check_no_summary(self.columns.is_transposed)
            if self.choices.classes is None:
                self.watch.check_not_codes()

    def describe(self, rows: int, trees: int) -> str:
        parts = [
            f"{counted(rows, 'row')} of {counted(trees, 'tree')}",
            "a tree a row of the file" if self.columns.has_a_tree_a_row else "a tree a column",
            "with a header" if self.found.names else "no header",
        ]
        if self.found.labels:
            parts.append("column 1 is an index")
        used = (self.choices.truth, self.choices.group)
        if left_out := [name for name in self.left_out if name not in used]:
            parts.append(f"left out: {listing(left_out)}")
        return "; ".join([*parts, self.table.describe()])


def _no_truth(place: str) -> Refusal:
    return Refusal(f"{place}: a true value is missing", "fill it in, or delete its point")
