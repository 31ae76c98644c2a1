"""A table's rows as a stream of numeric blocks, so that its size does not matter."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from tempfile import SpooledTemporaryFile

import numpy as np

from treebound_cli.inputs import body, cells
from treebound_cli.inputs.table import Block, Plan, Row, Table
from treebound_cli.numerics.arrays import Doubles
from treebound_cli.refusal import Refusal

_BLOCK_CELLS, _SLAB_CELLS, _HELD_IN_MEMORY = 1 << 14, 1 << 20, 1 << 24
_FOR_TEXT = "correct it, or leave its column out with --ignore; for class labels add --classes"
_FOR_GAPS = ". If empty cells are the trees that trained on the row, add --oob"


def _bad_cell(line: int, column: int, cell: str, table: Table, plan: Plan) -> Refusal:
    refusal = cells.bad_cell(table.place(line, column), cell, table.notation, _FOR_TEXT)
    could_be_out_of_bag = cell in cells.MISSING and not plan.has_gaps and column != plan.truth
    return Refusal(refusal.cause, refusal.fix + _FOR_GAPS) if could_be_out_of_bag else refusal


def _from_rows(rows: list[Row], table: Table, plan: Plan) -> Block:
    for row in rows:
        if len(row.cells) > plan.width:
            cause = (
                f"{table.place(row.line, plan.width)}: there is a value too many for "
                f"{plan.width} columns"
            )
            raise Refusal(
                cause, "give every row the same columns; for decimal commas add --decimal comma"
            )
        if plan.has_gaps and row.text and len(row.padded) < plan.width:
            cause = f"{table.place(row.line, len(row.padded))}: the row is cut short"
            raise Refusal(
                cause,
                "give every row the same columns, with empty cells where a tree trained on it",
            )
    padded = [row.cells + [""] * (plan.width - len(row.cells)) for row in rows]
    flat = [found[column] for found in padded for column in plan.numeric]
    lines, texts = [row.line for row in rows], [[found[i] for found in padded] for i in plan.texts]
    if plan.has_classes:
        places = {label: place for place, label in enumerate(dict.fromkeys(flat))}
        codes = np.array([places[cell] for cell in flat], float)
        return Block(lines, codes.reshape(len(rows), -1), texts, list(places))
    values = body.doubles(flat, table, plan.has_gaps)
    if len(values) < len(flat):
        position, column = divmod(len(values), len(plan.numeric))
        raise _bad_cell(lines[position], plan.numeric[column], flat[len(values)], table, plan)
    return Block(lines, np.frombuffer(values).reshape(len(rows), -1), texts)


def _numbered(block: Block, table: Table, plan: Plan, known: dict[str | float, int]) -> Block:
    """With one number for a class throughout the file. 1 and 1.0 are the same class."""

    def code(label: str) -> float:
        if number := table.notation.number(label):
            return known.setdefault(cells.to_float(number), len(known))
        if cells.is_label(label) or label.lower() in ("none", "null", "missing", "-"):
            return known.setdefault(label, len(known))
        return np.nan if plan.has_gaps and label in cells.MISSING else np.inf

    places = block.values.astype(np.intp)
    used = np.bincount(places.ravel(), minlength=len(block.classes))
    codes = np.array(
        [code(label) if uses else 0 for label, uses in zip(block.classes, used, strict=True)], float
    )
    if np.isinf(codes).any():
        row, column = np.argwhere(np.isinf(codes[places]))[0]
        cell = block.classes[places[row, column]]
        raise _bad_cell(block.lines[row], plan.numeric[column], cell, table, plan)
    return block._replace(values=codes[places])


def stream(
    pieces: Iterable[Block | Row], table: Table, plan: Plan, classes: dict[str | float, int]
) -> Iterator[Block]:
    for kind, alike in groupby(pieces, type):
        size = max(1, _BLOCK_CELLS // plan.width) if kind is Row else 1
        while batch := list(islice(alike, size)):
            rows = [piece for piece in batch if isinstance(piece, Row)]
            block = batch[0] if isinstance(batch[0], Block) else _from_rows(rows, table, plan)
            yield _numbered(block, table, plan, classes) if plan.has_classes else block


def transposed(blocks: Iterable[Doubles]) -> Iterator[Doubles]:
    """By way of a temporary file, if the table is large."""
    with SpooledTemporaryFile(_HELD_IN_MEMORY) as file:
        stored, size = [], 0
        for block in blocks:
            stored.append((file.tell(), len(block)))
            size = block.shape[1]
            file.write(block.T.tobytes())
        step = max(1, _SLAB_CELLS // max(1, sum(height for _, height in stored)))
        for start in range(0, size, step):
            count, parts = min(step, size - start), []
            for offset, height in stored:
                file.seek(offset + 8 * start * height)
                parts.append(np.frombuffer(file.read(8 * count * height)).reshape(count, height))
            yield np.hstack(parts)
