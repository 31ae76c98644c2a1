"""A covariance matrix from a table: exact up to 50 trees, and in doubles beyond."""

import re
from array import array
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, cast

from treebound_cli import limits
from treebound_cli.inputs import body, cells, layout, long_form, shape, summaries
from treebound_cli.inputs.layout import Expected, Layout
from treebound_cli.inputs.shape import DECIDE, Run, Shape
from treebound_cli.inputs.table import Plan, Row, Table
from treebound_cli.refusal import Refusal, counted, quoted
from treebound_cli.validity.given import Covariances, check_trees
from treebound_cli.validity.matrices import DenseMatrix, ExactMatrix, mirror

if TYPE_CHECKING:
    from treebound_cli.numerics.arrays import Doubles

_P_VALUE = re.compile(r"(?i)\(?(p|p.?val.*|sig\b.*|p ?[<=].*|< ?0?\.\d+)\)?|\(0?\.\d+\)")


def _run(table: Table, row: Row, indent: int, numbers: "array[float]") -> Run:
    start, stop = indent, len(row.cells)
    while stop > start and row.cells[stop - 1] in cells.MISSING:
        stop -= 1
    while start < stop and row.cells[start] in cells.MISSING:
        start += 1
    values = body.doubles(row.cells[start:stop], table)
    if len(values) < stop - start or start >= stop:
        column = start + len(values) if start < stop else indent
        fix = f"correct it; if it is a label, {DECIDE}"
        raise cells.bad_cell(table.place(row.line, column), row.cell(column), table.notation, fix)
    numbers += values
    label = row.cells[indent - 1] if indent else ""
    return Run(row.line, label, (start - indent, stop - indent), len(row.padded))


def _gather(table: Table, found: Layout) -> tuple[list[Run], "array[float]", list[Row]]:
    """Every row's run of numbers, all of those in one array, and the rows that are in hand."""
    runs: list[Run] = []
    numbers, in_hand, indent = array("d"), [], found.labels
    plan = Plan(found.width, range(min(indent, found.width - 1), found.width), range(indent)[-1:])
    for piece in body.pieces(table, found, plan, is_matrix=True):
        if isinstance(piece, Row):
            check_trees(len(piece.cells) - indent, f"a row has {len(piece.cells):,} columns")
            runs.append(_run(table, piece, indent, numbers))
            if piece.line <= found.body[-1].line or len(runs) <= limits.EXACT_TREES:
                in_hand.append(piece)
        else:
            labels = piece.texts[0] if indent else [""] * len(piece.lines)
            runs += (
                Run(*row, (0, len(plan.numeric)), plan.width)
                for row in zip(piece.lines, labels, strict=True)
            )
            numbers.frombytes(piece.values.tobytes())
        check_trees(len(runs), f"the table has more than {limits.TREES:,} rows")
    return runs, numbers, in_hand


def _column_labels(table: Table, found: Layout, runs: list[Run]) -> list[str] | None:
    for run in runs if found.labels else ():
        _check_label(table, run.label, run.line, found.labels - 1)
    if found.header is None:
        return None
    names, size, line = found.names, len(runs), found.header.line
    corner = min(found.labels, max(0, len(names) - size))
    if not names[0] and len(names) != size:
        corner = found.labels
    for column, name in enumerate(names[corner:], corner):
        _check_label(table, name, line, column)
    if len(names) > found.width and all(len(row.padded) >= len(names) for row in found.data):
        raise cells.bad_cell(table.place(runs[0].line, found.width), "", table.notation)
    # A symmetric matrix that lost its first entry looks just like one with numbers for labels.
    labels, first = names[corner:], names[0]
    if corner and all(map(cells.is_number, labels)) and not (table.has_header and table.has_index):
        is_typo = re.match(r"[-+.,\d]", first) or (
            first and (not cells.is_label(first) or size == 1)
        )
        like_data = any(
            n[0] == "-" or (not n.isdigit() and n[0] != "(" and len(n) > 4) for n in labels
        )
        if is_typo or like_data or len(set(labels)) < len(labels):
            refusal = cells.bad_cell(table.place(line, 0), first, table.notation)
            raise Refusal(
                refusal.cause,
                f"{refusal.fix}. If row 1 and column 1 are labels, say --header --index",
            )
    return labels


def _check_label(table: Table, label: str, line: int, column: int) -> None:
    if not (cells.is_label(label) or cells.is_number(label)):
        refusal = cells.bad_cell(table.place(line, column), label, table.notation)
        raise Refusal(f"{refusal.cause}, and cannot be a label", refusal.fix)


def _true_cause(table: Table, found: Layout) -> Refusal | None:
    """What else a table holds, if it is not a matrix."""
    second, last = found.data[1:2], found.data[-1]
    for label in (last.cells[0], *found.names[-1:]):
        if summaries.LABEL.fullmatch(label) and not table.no_summary:
            return Refusal(
                f"{quoted(label)} is a margin of totals or means, not a tree", "delete it"
            )
    for row in second if len(found.data) > found.width or not table.is_whole else ():
        is_unlabelled = cells.is_label(found.data[0].cells[0]) and not row.cells[0]
        if is_unlabelled or any(map(_P_VALUE.fullmatch, row.cells[:3])):
            cause = f"{table.unit} {row.line}: p-values or other statistics lie between the rows"
            return Refusal(cause, "give the covariances alone")
    return None


def _printed(table: Table, rows: list[Row], found: Shape, indent: int) -> dict[int, dict[int, str]]:
    """The numbers of the rows in hand as text, by their places in the matrix."""
    printed = {}
    for row, position in zip(rows, found.positions, strict=False):
        numbers = (
            table.notation.number(cell) or ""
            for cell in row.cells[indent:]
            if cell not in cells.MISSING
        )
        printed[position] = dict(zip(range(*found.span(position)), numbers, strict=True))
    return printed


def _exact(
    table: Table, printed: dict[int, dict[int, str]], lines: dict[int, int], indent: int
) -> ExactMatrix:
    def entry(i: int, j: int) -> Fraction:
        i, j = (i, j) if j in printed[i] else (j, i)
        if cells.to_float(number := printed[i][j]):
            return Fraction(number)
        if number.lower().partition("e")[0].partition("/")[0].strip("+-0."):
            raise cells.bad_cell(table.place(lines[i], j + indent), number, cells.POINT)
        return Fraction(0)

    return ExactMatrix([[entry(i, j) for j in range(len(printed))] for i in range(len(printed))])


def _dense(numbers: "array[float]", found: Shape) -> DenseMatrix:
    import numpy as np

    size, flat = len(found.labels), np.frombuffer(numbers)
    if found.name == "full" and found.positions == list(range(size)):
        return DenseMatrix(flat.reshape(size, size))
    placed = np.zeros((size, size))
    for position in found.positions:
        start, stop = found.span(position)
        placed[position, start:stop], flat = flat[: stop - start], flat[stop - start :]
    return DenseMatrix(placed if found.name == "full" else mirror(placed))


def _describe(table: Table, found: Layout, placed: Shape) -> str:
    labelled = ["row 1"] if found.header else []
    if found.labels:
        labelled.append("column 1" if found.labels == 1 else "columns 1 and 2")
    verb = "are" if len(labelled) + found.labels > 2 else "holds"
    parts = [
        counted(len(placed.labels), "tree"),
        f"{' and '.join(labelled)} {verb} labels" if labelled else "no labels",
    ]
    if placed.positions != sorted(placed.positions):
        parts.append("rows matched to columns by name")
    if placed.name != "full":
        parts.append(f"the {placed.name.removeprefix('packed ')} triangle, mirrored")
    return "; ".join([*parts, table.describe()])


def read(table: Table) -> Covariances:
    found = layout.find(table, Expected(is_matrix=True))
    if found.pairs:
        table.bulk = None
        rows = cast(list[Row], body.pieces(table, found, Plan(found.width, ()), is_matrix=True))
        table = long_form.as_square(table, found.pairs, found.width, rows)
        header, *data = table.head
        found = Layout(header, header.cells, 1, len(header.cells), data, data)
    try:
        runs, numbers, in_hand = _gather(table, found)
        placed = shape.find(table, runs, _column_labels(table, found, runs), found.labels)
    except Refusal as refusal:
        raise _true_cause(table, found) or refusal from None
    printed = partial(_printed, table, in_hand, placed, found.labels)
    matrix: ExactMatrix | DenseMatrix
    if len(runs) <= limits.EXACT_TREES:
        lines = {position: run.line for position, run in zip(placed.positions, runs, strict=True)}
        matrix = _exact(table, printed(), lines, found.labels)
    else:
        matrix = _dense(numbers, placed)
    if (found.header or found.labels) and not table.no_summary:
        summaries.check_margin(matrix, placed.labels)

    def half_units() -> "Doubles":
        from treebound_cli.validity import precision

        return precision.half_units(matrix.array, printed(), placed.name.removeprefix("packed "))

    return Covariances(
        matrix, placed.labels, half_units, table.precision, _describe(table, found, placed)
    )
