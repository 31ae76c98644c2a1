"""A covariance matrix from a table: exact up to 50 trees, and in doubles beyond."""

import re
from array import array
from fractions import Fraction
from typing import Any

from treebound_cli.inputs import body, cells, layout, long_form, shape
from treebound_cli.inputs.layout import Layout
from treebound_cli.inputs.shape import Run, Shape
from treebound_cli.inputs.table import Plan, Row, Table
from treebound_cli.limits import EXACT_TREES, TREES
from treebound_cli.refusal import Refusal, counted, quoted
from treebound_cli.validity import summaries
from treebound_cli.validity.given import Covariances, check_trees, from_entries
from treebound_cli.validity.matrices import DenseMatrix, mirror

Printed = dict[int, dict[int, str]]
_P_VALUE = re.compile(r"(?i)\(?(p|p.?val.*|sig\b.*|p ?[<=].*|< ?0?\.\d+)\)?|\(0?\.\d+\)")


def _run(table: Table, row: Row, indent: int, numbers: "array[float]") -> Run:
    start, stop = indent, len(row.cells)
    check_trees(stop - start, f"a row has {stop:,} columns")
    while stop > start + 1 and row.cells[stop - 1] in cells.MISSING:
        stop -= 1
    while start + 1 < stop and row.cells[start] in cells.MISSING:
        start += 1
    values = body.doubles(row.cells[start:stop], table)
    if (column := start + len(values)) < stop or not values:
        more = f"; if it is a label, {shape.DECIDE}" if cells.is_label(row.cell(column)) else ""
        raise table.bad_cell(row.line, column, row.cell(column), more)
    numbers += values
    label = row.cells[indent - 1] if indent else ""
    return Run(row.line, label, (start - indent, stop - indent), len(row.padded))


def _gather(table: Table, found: Layout) -> tuple[list[Run], "array[float]", list[Row]]:
    """Every row's run of numbers, all of those in one array, and the first rows as cells."""
    runs, numbers, in_hand, indent = list[Run](), array("d"), list[Row](), found.labels
    plan = Plan(found.width, range(min(indent, found.width - 1), found.width), range(indent)[-1:])
    for piece in body.pieces(table, found, plan if found.width - indent > EXACT_TREES else None):
        if isinstance(piece, Row):
            runs.append(_run(table, piece, indent, numbers))
            if len(in_hand) + 1 == len(runs) <= max(EXACT_TREES, len(found.data)):
                in_hand.append(piece)
        else:
            labels = piece.texts[0] if indent else [""] * len(piece.lines)
            for line, label in zip(piece.lines, labels, strict=True):
                runs.append(Run(line, label, (0, len(plan.numeric)), plan.width))
            numbers.frombytes(piece.values.tobytes())
        check_trees(len(runs), f"the table has more than {TREES:,} rows")
    return runs, numbers, in_hand


def _column_labels(table: Table, found: Layout, runs: list[Run]) -> list[str] | None:
    names, line = found.names, found.header.line if found.header else 0
    corner = min(found.labels, max(0, len(names) - len(runs)))
    corner = found.labels if names[:1] == [""] and len(names) != len(runs) else corner
    places = [(run.line, found.labels - 1, run.label) for run in runs if found.labels]
    for place in places + [(line, column, name) for column, name in enumerate(names)][corner:]:
        if not (cells.is_label(place[-1]) or cells.is_number(place[-1])):
            raise table.bad_cell(*place, ", as it cannot be a label")
    width = found.labels + max(run.span[1] for run in runs)
    if width < len(names) <= min(run.cells for run in runs):  # a last column that is all empty
        raise table.bad_cell(runs[0].line, width, "")
    return names[corner:] if names else None


def _true_cause(table: Table, found: Layout) -> Refusal | None:
    """What else a table holds, if it is not a matrix."""
    for label in filter(summaries.LABEL.fullmatch, (found.data[-1].cells[0], *found.names[-1:])):
        if not table.choices.no_summary:
            return Refusal(f"{quoted(label)} is a margin of totals or means", "delete it")
    for row in found.data[1:2] if len(found.data) > found.width or not table.is_whole else ():
        is_unlabelled = cells.is_label(found.data[0].cells[0]) and not row.cells[0]
        if is_unlabelled or any(map(_P_VALUE.fullmatch, row.cells[:3])):
            cause = f"{table.unit} {row.line} has no label, or holds p-values or other statistics"
            return Refusal(cause, "give the covariances alone, and label every row")
    return None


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


def _exact(table: Table, printed: Printed, rows: list[Row], indent: int) -> Any:
    entries = {}
    for row, (i, numbers) in zip(rows, printed.items(), strict=True):
        for j, number in numbers.items():
            if not (is_seen := cells.to_float(number)) and re.match("[^eE/]*[1-9]", number):
                raise table.bad_cell(row.line, j + indent, number)
            entries[i, j] = Fraction(number if is_seen else 0)
    return from_entries(len(printed), entries).matrix


def _describe(table: Table, found: Layout, placed: Shape) -> str:
    columns = ["", "column 1", "columns 1 and 2"][found.labels]
    sides = " and ".join(filter(None, ["row 1" if found.header else "", columns]))
    labelled = f"{sides} {'are' if ' and ' in sides else 'holds'} labels" if sides else "no labels"
    parts = [counted(len(placed.labels), "tree"), labelled]
    if placed.positions != sorted(placed.positions):
        parts.append("rows matched to columns by name")
    if placed.name != "full":
        parts.append(f"the {placed.name} triangle, mirrored")
    return "; ".join([*parts, table.describe()])


def read(table: Table) -> Covariances:
    if square := long_form.as_square(table, found := layout.find(table)):
        table, found = square, layout.find(square)
    try:
        runs, numbers, in_hand = _gather(table, found)
        placed = shape.find(table, runs, _column_labels(table, found, runs), found.labels)
    except Refusal as refusal:
        raise _true_cause(table, found) or refusal from None

    def printed() -> Printed:
        """The numbers of the rows in hand as text, by their places in the matrix."""
        texts = (filter(None, map(table.notation.number, r.cells[found.labels :])) for r in in_hand)
        rows = zip(placed.positions, texts, strict=False)
        return {i: dict(enumerate(row, placed.span(i)[0])) for i, row in rows}

    def half_units() -> Any:
        from treebound_cli.validity import precision

        return precision.half_units(matrix.array, printed(), placed.name)

    is_big = len(runs) > EXACT_TREES
    matrix = _dense(numbers, placed) if is_big else _exact(table, printed(), in_hand, found.labels)
    if len(runs) - 1 not in cells.family(placed.labels) and not table.choices.no_summary:
        summaries.check_margin(matrix, placed.labels)
    reading = _describe(table, found, placed)
    return Covariances(matrix, placed.labels, half_units, table.precision, reading)
