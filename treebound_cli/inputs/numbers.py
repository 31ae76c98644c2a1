"""A row's cells as doubles, by the fast path where it applies."""

import math
from array import array
from collections.abc import Sequence
from typing import NamedTuple, cast

from treebound_cli.core import limits
from treebound_cli.inputs import cells
from treebound_cli.inputs.cells import Notation
from treebound_cli.inputs.rows import SPACES, Row

Fault = tuple[int, str]  # a cell's position, and what it holds in place of a number


def doubles(found: Sequence[str], notation: Notation) -> tuple[Sequence[float], Fault | None]:
    if len(found) > limits.EXACT_TREES:  # so that small tables never load NumPy
        from treebound_cli.inputs import fast

        if (parsed := fast.cell_doubles(found, notation)) is not None:
            return cast(Sequence[float], parsed), None
    values = array("d")
    for position, cell in enumerate(found):
        number = notation.number(cell)
        if number is None or not math.isfinite(value := cells.to_float(number)):
            return values, (position, cell)
        values.append(value)
    return values, None


class Run(NamedTuple):
    """A row of a matrix: its first cell, then one run of numbers between any missing cells."""

    line: int
    first: str
    start: int  # the run fills the cells from `start` up to `stop`
    stop: int
    values: Sequence[float]
    fault: Fault | None = None


def _whole_run(row: Row, notation: Notation) -> Run | None:
    """The run of a long row with nothing missing, which need not be split into cells."""
    content = row.content
    if isinstance(content, list) or len(content) < (1_500 if isinstance(content, str) else 100):
        return None
    import numpy as np

    from treebound_cli.inputs import fast

    if isinstance(content, str):
        first, _, rest = (content.lstrip() if row.delimiter == SPACES else content).partition(
            row.delimiter
        )
        first = first.strip()
        if first[:1] == '"' == first[-1:]:
            first = first[1:-1].strip()
        if '"' in first or "\t" in first:
            return None
        values = fast.doubles(rest, row.delimiter, notation)
    else:
        first = Row(row.line, content[:1]).cells[0]
        values = content[1:] if np.isfinite(content).all() else None
    if values is None:
        return None
    return Run(row.line, first, 1, 1 + len(values), cast(Sequence[float], values))


def run(row: Row, notation: Notation) -> Run:
    if whole := _whole_run(row, notation):
        return whole
    found = row.cells or [""]
    start, stop = 1, len(found)
    while stop > start and found[stop - 1] in cells.MISSING:
        stop -= 1
    while start < stop and found[start] in cells.MISSING:
        start += 1
    values, fault = doubles(found[start:stop], notation)
    return Run(row.line, found[0], start, stop, values, fault and (start + fault[0], fault[1]))
