"""The long form of a matrix: a row for each (i, j, covariance)."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress
from typing import cast

from treebound_cli.inputs import body, cells
from treebound_cli.inputs.layout import Layout
from treebound_cli.inputs.shape import ELSEWHERE
from treebound_cli.inputs.table import Row, Table
from treebound_cli.refusal import Refusal, listing
from treebound_cli.validity.given import check_trees

_PAIR_NAMES = re.compile(r"i j|row\w* col\w*|from to|(\w*?)[01ai] \1[12bj]", re.IGNORECASE)
_VALUE_NAME = re.compile(r"v?cov(ariance)?", re.IGNORECASE)
_WIDEST = 10


def _names_pairs(table: Table, found: Layout, names: list[str], first: int) -> bool:
    """Whether this column and the next name the same trees."""
    pairs = set(zip(found.column(first), found.column(first + 1), strict=True))
    lefts, rights = map(set, zip(*pairs, strict=True))
    numbers = [label for label in lefts | rights if not cells.is_label(label)]
    if lefts.isdisjoint(rights) or cells.wholes(numbers) is None:
        return False
    # With numbers for labels, a square is a matrix, unless its header is such as i,j,cov.
    is_longer = len(found.data) > found.width - (found.header is not None and not names[0])
    is_named = _PAIR_NAMES.fullmatch(" ".join(names[first : first + 2]))
    says_so = is_named and all((a, a) in pairs for a in lefts) and len(cells.family(names)) < 3
    has_repeats = min(len(lefts), len(rights)) < len(found.data) <= len(pairs) + 1
    return not numbers or (has_repeats and bool(is_longer or says_so))


def _refusal(fault: str, fix: str) -> Refusal:
    cause = f"the long form, with a row for each (i, j, covariance), {fault}"
    return Refusal(cause, f"{fix}; {ELSEWHERE}")


def _entries(table: Table, found: Layout, columns: list[int]) -> dict[str, dict[str, str]]:
    entries: dict[str, dict[str, str]] = {}
    for row in cast(Iterator[Row], body.pieces(table, found, None)):
        left, right, value = map(row.cell, columns)
        faults = [left in cells.MISSING, right in cells.MISSING, not table.notation.number(value)]
        for column in compress(columns, faults):
            raise table.bad_cell(row.line, column, row.cell(column))
        if (is_twice := right in entries.setdefault(left, {})) or len(row.cells) > found.width:
            fault = "a pair twice" if is_twice else "a value too many"
            raise _refusal(f"has {fault} in {table.unit} {row.line}", "list each pair once")
        entries[left][right] = value
        entries.setdefault(right, {})
        check_trees(len(entries), f"{table.unit} {row.line} names tree number {len(entries):,}")
    return entries


def as_square(table: Table, found: Layout) -> Table | None:
    """If the table has two columns of pairs, perhaps after row numbers, and then the values."""
    names, firsts = [""] * (found.width - len(found.names)) + found.names, found.column(0)
    first = int(found.width > 3 and len(set(filter(str.isdigit, firsts))) == len(firsts))
    if not (first + 3 <= found.width <= _WIDEST and _names_pairs(table, found, names, first)):
        return None
    further = range(first + 2, found.width)
    named = [i for i in further if len(further) == 1 or _VALUE_NAME.fullmatch(names[i])]
    if len(named) != 1:
        raise _refusal(f"has {len(further)} columns of values", "keep one, or name it cov")
    entries = _entries(table, found, [first, first + 1, *named])
    square = [["", *entries]]
    for a in entries:
        square.append(row := [a, *(entries[a].get(b) or entries[b].get(a, "") for b in entries)])
        if "" in row:
            pair = list(dict.fromkeys([a, square[0][row.index("")]]))
            lack = "lacks the pair" if pair[1:] else "has no variance for"
            raise _refusal(f"{lack} {listing(pair)}", "list every pair and variance, zeros too")
    table.reading += "; a row for each pair of trees"
    if left_out := [names[i] for i in further if i not in named]:
        table.reading += f"; left out: {listing(left_out)}"
    rows = (Row(number, row) for number, row in enumerate(square, 1))
    return replace(table, rows=rows, bulk=None, delimiter=None, has_header=True, has_index=True)
