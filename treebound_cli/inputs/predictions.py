"""Per-tree predictions from a table, a tree a column, as blocks of rows."""

from collections.abc import Iterable, Iterator

import numpy as np

from treebound_cli.inputs import blocks, body, cells, layout, trees
from treebound_cli.inputs.layout import Expected
from treebound_cli.inputs.table import Block, Plan, Row, Table
from treebound_cli.inputs.trees import Choices
from treebound_cli.inputs.watch import Watch
from treebound_cli.numerics.arrays import Doubles
from treebound_cli.refusal import Refusal, counted, listing, quoted
from treebound_cli.validity.given import check_trees

Rows = tuple[Doubles, Doubles | None]  # predictions, and the true values of their rows


class Predictions:
    """Iterate over it once. Its lists are complete after that."""

    def __init__(self, table: Table, choices: Choices) -> None:
        expected = Expected(False, bool(choices.classes), choices.oob, choices.named)
        self.table, self.choices, self.found = table, choices, layout.find(table, expected)
        found = self.found
        is_numbered = not cells.family(found.names)  # unnamed columns go by their numbers
        self.names = [
            name or (str(i) if is_numbered else "")
            for i, name in enumerate(found.names or [""] * found.width, 1)
        ]
        self.labels: list[str] = []  # of the points
        self.groups: list[str] = []
        self.tree_names: list[str] = []
        self.left_out: list[str] = []
        self.classes: dict[str | float, int] = {}
        self.watch = Watch()
        self.free = free = [
            i for i in range(found.labels, found.width) if self.names[i] not in choices.named
        ]
        matched = [i for i in free if choices.matches(self.names[i])]
        is_alone = len(matched or free) == 1 and (matched or free)[0] not in cells.family(
            found.names
        )
        self.is_one_forest = (
            is_alone
            and choices.transpose is None
            and choices.truth is None
            and choices.group is None
        )
        candidates = [self.names[i] for i in matched or free] if found.names else []
        if not choices.columns and free:
            trees.check_not_keys(table, found, free, choices)
        self.is_transposed = not self.is_one_forest and trees.is_transposed(
            table, found, candidates, choices
        )
        if self.is_transposed:  # a number names a row
            self.free = [
                i for i in range(found.labels, found.width) if i in free or self.names[i].isdigit()
            ]
        elif matched:
            self.free = matched
        if not self.free:
            raise Refusal("no column of predictions is left", "check --ignore and --index")
        self.left_out = [
            self.names[i]
            for i in sorted({*range(found.labels, found.width)} - {*self.free})
            if self.names[i] not in (choices.truth, choices.group)
        ]

    def _check_names(self, names: list[str], known: list[str], kind: str, has_names: bool) -> None:
        choices = self.choices
        for name in () if choices.are_counts else choices.named:
            if name not in known:
                raise trees.no_such(kind, name, known)
        for pattern in () if choices.are_counts else choices.columns:
            if not any(map(choices._replace(columns=[pattern]).matches, names)):
                raise trees.no_such(f"{kind} for --columns", pattern, known)
        if has_names and not any(map(choices.matches, names)):
            trees.check_one_family(names, kind)
        self.tree_names = names if has_names else []

    def _stream(
        self, numeric: list[int], texts: list[int], truth: int | None = None
    ) -> Iterator[Block]:
        found, choices = self.found, self.choices
        header = [found.names[i] for i in numeric] if found.names else []
        plan = Plan(found.width, numeric, texts, header, choices.oob, bool(choices.classes), truth)
        pieces = body.pieces(
            self.table, found, plan, False, self._is_left_out if self.is_transposed else None
        )
        return blocks.stream(
            self._without_text_rows(pieces) if self.is_transposed else pieces,
            self.table,
            plan,
            self.classes,
        )

    def _add_labels(self, labels: list[str]) -> None:
        if not (self.table.no_summary or self.choices.are_counts):
            self.watch.add_labels(labels)
        if self.choices.rows_are_points and not self.choices.are_counts:
            self.labels += labels

    def _by_column(self) -> Iterator[Rows]:
        choices, names, index = self.choices, self.names, self.found.labels
        self._check_names([names[i] for i in self.free], names, "column", bool(self.found.names))
        if not self.is_one_forest:
            check_trees(len(self.free), f"the table has {len(self.free):,} columns")
        truth = (
            names.index(choices.truth)
            if choices.truth in names and not choices.are_counts
            else None
        )
        group = [names.index(choices.group)] if choices.group in names else []
        numeric = sorted({*self.free} | ({truth} if truth is not None else set()))
        places = [place for place, column in enumerate(numeric) if column != truth]
        kept = slice(places[0], places[-1] + 1) if places[-1] - places[0] < len(places) else places
        for block in self._stream(numeric, [*range(index), *group], truth):
            if index and not self.is_one_forest:
                self._add_labels(block.texts[0])
            elif index and not self.table.no_summary:
                self.watch.add_labels(block.texts[0])
            for line, name in zip(block.lines, block.texts[-1], strict=True) if group else ():
                if name in cells.MISSING:
                    raise cells.bad_cell(
                        self.table.place(line, group[0]), name, self.table.notation
                    )
                self.groups.append(name)
            values = block.values[:, kept]
            if truth is None:
                yield values, None
                continue
            y = block.values[:, numeric.index(truth)].copy()
            for row in np.flatnonzero(np.isnan(y)).tolist():
                raise Refusal(
                    f"{self.table.place(block.lines[row], truth)}: the true value is missing",
                    "fill it in, or delete the row",
                )
            yield values, y

    def _is_tree(self, name: str) -> bool:
        return name not in self.choices.named and (
            not self.choices.columns or self.choices.matches(name)
        )

    def _is_left_out(self, name: str) -> bool:
        return bool(self.found.labels) and not self._is_tree(name) and name != self.choices.truth

    def _without_text_rows(self, pieces: Iterable[Block | Row]) -> Iterator[Block | Row]:
        """With a tree a row, the rows that are left out, or that hold the groups, may be text."""
        for piece in pieces:
            if isinstance(piece, Block) or not self._is_left_out(name := "".join(piece.cells[:1])):
                yield piece
                continue
            self.left_out.append(name)
            if name == self.choices.group:
                self.groups = ["".join(piece.cells[i : i + 1]) for i in self.free]

    def _by_row(self) -> Iterator[Rows]:
        choices, index = self.choices, self.found.labels
        truths: list[Doubles] = []
        names: list[str] = []
        if self.found.names:
            points = [self.names[i] for i in self.free]
            self._add_labels(points)
            if (
                len(points) > 2 * (len(points) - len(cells.family(points)))
                and not choices.are_counts
            ):
                trees.check_one_family(points, "column")

        def tree_rows() -> Iterator[Doubles]:
            count = 0
            for block in self._stream(self.free, [*range(index)]):
                labels = (
                    block.texts[0]
                    if index
                    else [str(count + i + 1) for i in range(len(block.lines))]
                )
                count += len(labels)
                for name, values in zip(labels, block.values, strict=True):
                    (names if self._is_tree(name) else self.left_out).append(name)
                    if name == choices.truth:
                        truths.append(values.copy())
                    elif name == choices.group:
                        self.groups = list(map(cells.stored, values.tolist()))
                check_trees(len(names), f"{len(names):,} rows so far are trees")
                yield block.values[list(map(self._is_tree, labels))]
            if not names:
                raise Refusal("no row of predictions is left", "check --columns and --ignore")
            self._check_names(names, [*names, *self.left_out], "row", bool(index))
            self.left_out = [
                name for name in self.left_out if name not in (choices.truth, choices.group)
            ]
            if truths and np.isnan(truths[0]).any():
                raise Refusal(
                    f"a true value is missing in the row {quoted(choices.truth or '')}",
                    "fill it in",
                )

        start = 0
        for values in blocks.transposed(tree_rows()):
            yield values, truths[0][start : start + len(values)] if truths else None
            start += len(values)

    def _one_forest(self) -> Iterator[Rows]:
        values: list[float] = []
        for block, _ in self._by_column():
            values += block[:, 0].tolist()
            check_trees(len(values), f"{len(values):,} rows so far are trees")
        yield np.array([values]), None

    def __iter__(self) -> Iterator[Rows]:
        read = (
            self._one_forest
            if self.is_one_forest
            else self._by_row
            if self.is_transposed
            else self._by_column
        )
        are_numbers = not (self.choices.classes or self.choices.are_counts)
        for values, truth in read():
            if are_numbers:
                with np.errstate(all="ignore"):
                    self.watch.add(values)
            yield values, truth
        if are_numbers and self.watch.rows:
            self.watch.check_not_covariances()
            if not self.table.no_summary:
                self.watch.check_no_summary(
                    *(("column", "row") if self.is_transposed else ("row", "column"))
                )
            if self.choices.classes is None:
                self.watch.check_not_codes()

    def describe(self, rows: int, trees: int) -> str:
        parts = [
            f"{counted(rows, 'row')} of {counted(trees, 'tree')}",
            "a tree a row of the file"
            if self.is_transposed or self.is_one_forest
            else "a tree a column",
            "with a header" if self.found.names else "no header",
        ]
        if self.found.labels:
            parts.append("column 1 is an index")
        if self.left_out:
            parts.append(f"left out: {listing(self.left_out)}")
        return "; ".join([*parts, self.table.describe()])
