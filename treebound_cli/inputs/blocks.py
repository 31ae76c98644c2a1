"""A table's rows as a stream of numeric blocks, so that its size does not matter."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

import numpy as np

from treebound_cli.inputs import body, cells
from treebound_cli.inputs.table import Block, Plan, Row, Table
from treebound_cli.refusal import Refusal

Known = dict[str | float, int]  # each class, and its number
_BLOCK_CELLS = 1 << 14


def _bad_cell(table: Table, plan: Plan, line: int, column: int, cell: str) -> Refusal:
    more, is_truth = "", table.choices.truth in (str(column + 1), *plan.names[column : column + 1])
    if cells.is_label(cell):
        more = ", or leave its column out with --ignore; for class labels add --classes"
    elif cell in cells.MISSING and not (plan.has_gaps or is_truth):
        more = ". If empty cells are the trees that trained on the row, add --oob"
    return table.bad_cell(line, column, cell, more)


def _from_rows(rows: list[Row], table: Table, plan: Plan) -> Block:
    for row in rows:
        is_cut = plan.has_gaps and row.text and len(row.padded) < plan.width
        if is_cut or len(row.cells) > plan.width:
            place = table.place(row.line, min(plan.width, len(row.padded)))
            cause = f"{place}: the row has {len(row.padded):,} cells for {plan.width:,} columns"
            raise Refusal(cause, "make the rows alike; for decimal commas add --decimal comma")
    padded = [row.cells + [""] * (plan.width - len(row.cells)) for row in rows]
    flat = [found[column] for found in padded for column in plan.numeric]
    lines, texts = [row.line for row in rows], [[found[i] for found in padded] for i in plan.texts]
    if plan.has_classes:
        places = {label: place for place, label in enumerate(dict.fromkeys(flat))}
        return Block(lines, np.reshape([*map(places.get, flat)], (len(rows), -1)), texts, [*places])
    values = body.doubles(flat, table, plan.has_gaps)
    if len(values) < len(flat):
        position, column = divmod(len(values), len(plan.numeric))
        raise _bad_cell(table, plan, lines[position], plan.numeric[column], flat[len(values)])
    return Block(lines, np.frombuffer(values).reshape(len(rows), -1), texts)


def _numbered(block: Block, table: Table, plan: Plan, known: Known) -> Block:
    """With one number for a class throughout the file. 1 and 1.0 are the same class."""

    def code(label: str) -> float:
        if number := table.notation.number(label):
            return known.setdefault(cells.to_float(number), len(known))
        if cells.is_label(label) or label.lower() in ("none", "null", "missing", "-"):
            return known.setdefault(label, len(known))
        return np.nan if plan.has_gaps and label in cells.MISSING else np.inf

    places = block.values.astype(np.intp)
    used, codes = np.flatnonzero(np.bincount(places.ravel())), np.zeros(len(block.classes))
    codes[used] = [code(block.classes[place]) for place in used.tolist()]
    if np.isinf(codes).any():
        row, column = np.argwhere(np.isinf(codes[places]))[0]
        cell = block.classes[places[row, column]]
        raise _bad_cell(table, plan, block.lines[row], plan.numeric[column], cell)
    return block._replace(values=codes[places])


def stream(rows: Iterable[Block | Row], table: Table, plan: Plan, known: Known) -> Iterator[Block]:
    for kind, alike in groupby(rows, type):
        size = max(1, _BLOCK_CELLS // plan.width) if kind is Row else 1
        while batch := list[Any](islice(alike, size)):
            block = _from_rows(batch, table, plan) if kind is Row else batch[0]
            yield _numbered(block, table, plan, known) if plan.has_classes else block
