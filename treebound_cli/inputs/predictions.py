"""Per-tree predictions from a table, a tree a column, as blocks of rows."""

from collections.abc import Iterable, Iterator

import numpy as np

from treebound_cli.inputs import blocks, body, cells, layout, trees
from treebound_cli.inputs.table import Block, Plan, Row, Table
from treebound_cli.numerics.arrays import Doubles
from treebound_cli.numerics.streams import Rows
from treebound_cli.numerics.transposition import transposed
from treebound_cli.refusal import counted, listing
from treebound_cli.validity.given import check_trees
from treebound_cli.validity.watch import Watch


class Predictions:
    """Iterate over it once. Its lists are complete after that."""

    def __init__(self, table: Table) -> None:
        self.table, self.choices, self.found = table, table.choices, layout.find(table)
        self.columns, self.index = trees.select(table, self.found), [0] if self.found.labels else []
        kept = {*self.columns.used, *self.index}
        self.left_out = [name for i, name in enumerate(self.columns.names) if i not in kept]
        self.labels: list[str] = []  # of the points
        self.groups: list[str] = []
        self.tree_names: list[str] = []
        self.classes: blocks.Known = {}
        self.watch = Watch()

    def _is_left_out(self, name: str) -> bool:
        """Of a row of the file, which may then be text."""
        is_wanted = trees.is_chosen(name, self.choices) or name == self.choices.truth
        return self.columns.is_transposed and bool(self.index) and not is_wanted

    def _leave_out(self, name: str, row: Iterable[str]) -> None:
        self.left_out.append(name)
        if name == self.choices.group:
            self.groups = list(row)

    def _pieces(self, plan: Plan) -> Iterator[Block | Row]:
        for piece in body.pieces(self.table, self.found, plan, self._is_left_out):
            if isinstance(piece, Row) and self._is_left_out(piece.cell(0)):
                self._leave_out(piece.cell(0), map(piece.cell, plan.numeric))
            else:
                yield piece

    def _blocks(self, numeric: list[int], texts: list[int]) -> Iterator[Block]:
        found, choices = self.found, self.choices
        plan = Plan(found.width, numeric, texts, found.names, choices.oob, bool(choices.classes))
        return blocks.stream(self._pieces(plan), self.table, plan, self.classes)

    def _add_labels(self, labels: list[str]) -> None:
        if not (self.choices.are_counts or self.choices.no_summary):
            words = [label for label in labels if not (label.isdigit() or cells.is_number(label))]
            self.watch.add_labels(len(labels), words)
        if self.choices.rows_are_points and not self.columns.is_one_forest:
            self.labels += labels

    def _by_column(self) -> Iterator[Rows]:
        choices, names, used = self.choices, self.columns.names, self.columns.used
        ours, are_named = [names[i] for i in used], bool(self.found.names)
        self.tree_names = trees.checked_names(ours, names, are_named, "column", choices)
        truth = names.index(choices.truth) if choices.truth else None
        group = [names.index(choices.group)] if choices.group in names else []
        numeric = used if truth is None else sorted([*used, truth])
        places = [place for place, column in enumerate(numeric) if column != truth]
        kept = slice(places[0], places[-1] + 1) if places[-1] - places[0] < len(places) else places
        for block in self._blocks(numeric, self.index + group):
            self._add_labels(block.texts[0] if self.index else [])
            for line, name in zip(block.lines, block.texts[-1], strict=True) if group else ():
                if name in cells.MISSING:
                    raise self.table.bad_cell(line, group[0], name)
                self.groups.append(name)
            y = None if truth is None else block.values[:, numeric.index(truth)].copy()
            if truth is not None and y is not None and np.isnan(y).any():
                raise self.table.bad_cell(block.lines[np.isnan(y).argmax()], truth, "")
            yield block.values[:, kept], y

    def _tree_rows(self, truths: list[Doubles]) -> Iterator[Doubles]:
        """The file's rows that are trees. A row of true values goes to `truths`."""
        choices, count, names = self.choices, 0, list[str]()
        for block in self._blocks(self.columns.used, self.index):
            numbers = range(count + 1, (count := count + len(block.lines)) + 1)
            labels = block.texts[0] if self.index else list(map(str, numbers))
            for line, name, values in zip(block.lines, labels, block.values, strict=True):
                if trees.is_chosen(name, choices):
                    names.append(name)
                    continue
                self._leave_out(name, map(cells.stored, values.tolist()))
                if name == choices.truth:
                    if (gaps := np.isnan(values)).any():
                        raise self.table.bad_cell(line, self.columns.used[gaps.argmax()], "")
                    truths.append(values.copy())
            check_trees(len(names), f"{len(names):,} rows so far are trees")
            yield block.values[[trees.is_chosen(name, choices) for name in labels]]
        known = names + self.left_out
        self.tree_names = trees.checked_names(names, known, bool(self.index), "row", choices)

    def _by_row(self) -> Iterator[Rows]:
        points = [self.columns.names[i] for i in self.columns.used if self.found.names]
        self._add_labels(points)
        if 2 * len(cells.family(points)) > len(points) and not self.choices.are_counts:
            trees.check_one_family(points, "column")
        start, truths = 0, list[Doubles]()
        for values in transposed(self._tree_rows(truths)):
            yield values, truths[0][start : start + len(values)] if truths else None
            start += len(values)

    def _one_forest(self) -> Iterator[Rows]:
        values: list[float] = []
        for block, _ in self._by_column():
            values += block[:, 0].tolist()
            check_trees(len(values), f"{len(values):,} rows so far are trees")
        yield np.array([values]), None

    def __iter__(self) -> Iterator[Rows]:
        choices, is_transposed = self.choices, self.columns.is_transposed
        read = self._by_row if is_transposed else self._by_column
        for values, truth in self._one_forest() if self.columns.is_one_forest else read():
            if not (choices.classes or choices.are_counts):
                self.watch.add(values)
            yield values, truth
        self.watch.check(is_transposed, choices.no_summary, choices.classes is False)

    def describe(self, rows: int, trees: int) -> str:
        by_row = self.columns.is_transposed or self.columns.is_one_forest
        parts = [f"{counted(rows, 'row')} of {counted(trees, 'tree')}"]
        parts.append("a tree a row of the file" if by_row else "a tree a column")
        parts.append("with a header" if self.found.names else "no header")
        if self.index:
            parts.append("column 1 is an index")
        used = (self.choices.truth, self.choices.group)
        if left_out := [name for name in self.left_out if name not in used]:
            parts.append(f"left out: {listing(left_out)}")
        return "; ".join([*parts, self.table.describe()])
