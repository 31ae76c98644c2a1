"""A table of predictions as a stream of numeric blocks, so that its size does not matter."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from treebound_cli.core.refusal import Refusal
from treebound_cli.inputs import cells, fast, numbers
from treebound_cli.inputs.grid import Grid
from treebound_cli.inputs.rows import SPACES, Row

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles

_BLOCK_CELLS = 1 << 14  # small enough to stay in the processor's cache
_VOTES = (
    "predictions must be numbers. For a classifier, export each tree's 0/1 vote for one class, "
    "or its probability: (predictions == 'virginica') * 1. Leave out other columns with --ignore"
)


class Plan(NamedTuple):
    width: int
    numeric: list[int]  # the columns to read as numbers
    wanted: list[int]  # the columns to keep as text


class Block(NamedTuple):
    values: "Doubles"
    texts: list[list[str]]  # a list for each wanted column
    rows: list[Row]


def _unquoted(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].strip() if cell[:1] == '"' == cell[-1:] else cell


def _from_lines(rows: list[Row], grid: Grid, plan: Plan) -> Block | None:
    """The fast path: the other columns are cut off each line, and the rest parsed in one call."""
    lines = [row.content for row in rows if isinstance(row.content, str)]
    lead, trail = plan.numeric[0], plan.width - plan.numeric[-1] - 1
    if len(lines) < len(rows) or lead + len(plan.numeric) + trail != plan.width:
        return None
    delimiter = rows[0].delimiter
    others: list[list[str]] = []
    if lead or trail or delimiter == SPACES or lines[0].rstrip("\n").endswith(delimiter):
        lines = [line.rstrip(f"\n {delimiter}") for line in lines]
    for count, cut in ((lead, str.split), (trail, str.rsplit)):
        if count:
            parts = [cut(line, delimiter, count) for line in lines]
            if any(len(part) <= count for part in parts):
                return None
            lines = [part.pop(-1 if cut is str.split else 0) for part in parts]
            others += ([_unquoted(part[i]) for part in parts] for i in range(count))
    cut_off = "".join(map("".join, others))
    if '"' in cut_off or "\t" in cut_off or any("" in other for other in others):
        return None
    values = fast.block(lines, delimiter, grid.notation, len(plan.numeric))
    if values is None:
        return None
    texts = [others[i if i < lead else i - len(plan.numeric)] for i in plan.wanted]
    return Block(values, texts, rows)


def _from_array(rows: list[Row], plan: Plan) -> Block | None:
    if plan.wanted or isinstance(rows[0].content, str | list):
        return None
    values = np.array([row.content for row in rows])
    values = values if len(plan.numeric) == plan.width else values[:, plan.numeric]
    return Block(values, [], rows) if np.isfinite(values).all() else None


def _from_cells(rows: list[Row], grid: Grid, plan: Plan) -> Block:
    table = []
    for row in rows:
        if len(row.cells) > plan.width:
            raise Refusal(
                f"{grid.place(row.line, plan.width)}: there is a value too many; the table has "
                f"{plan.width} columns",
                "give every row the same columns; for decimal commas add --decimal comma",
            )
        table.append(row.cells + [""] * (plan.width - len(row.cells)))
    flat = [found[column] for found in table for column in plan.numeric]
    values, fault = numbers.doubles(flat, grid.notation)
    if fault:
        position, column = divmod(fault[0], len(plan.numeric))
        place = grid.place(rows[position].line, plan.numeric[column])
        raise cells.bad_cell(place, fault[1], grid.notation, _VOTES)
    texts = [[found[column] for found in table] for column in plan.wanted]
    return Block(np.asarray(values).reshape(len(rows), -1), texts, rows)


def stream(rows: Iterable[Row], grid: Grid, plan: Plan) -> Iterator[Block]:
    remaining = iter(rows)
    while batch := list(islice(remaining, max(4, _BLOCK_CELLS // plan.width))):
        yield (
            _from_lines(batch, grid, plan)
            or _from_array(batch, plan)
            or _from_cells(batch, grid, plan)
        )
