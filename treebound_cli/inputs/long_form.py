"""The long form of a matrix: a row for each (i, j, covariance)."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from treebound_cli.inputs import cells
from treebound_cli.inputs.shape import ELSEWHERE
from treebound_cli.inputs.table import Row, Table
from treebound_cli.refusal import Refusal, listing, quoted
from treebound_cli.validity.given import check_trees

_PAIR_NAMES = re.compile(r"i j|row\w* col\w*|from to|(\w*?)[01ai] \1[12bj]", re.IGNORECASE)
_VALUE_NAME = re.compile(r"v?cov(ariance)?", re.IGNORECASE)
_WIDEST = 10


class Columns(NamedTuple):
    first: int  # the pair is in this column and the next
    value: int
    left_out: list[str]


def _names_pairs(table: Table, names: list[str], data: list[Row], first: int) -> bool:
    """Whether this column and the next name the same trees."""
    pairs = [(row.cells[first], row.cells[first + 1]) for row in data]
    lefts, rights = map(set, zip(*pairs, strict=True))
    numbers = [label for label in lefts | rights if not cells.is_label(label)]
    if lefts.isdisjoint(rights) or cells.wholes(numbers) is None:
        return False
    # With numbers for labels, a table that has the shape of a matrix is one, unless its header
    # is such as i,j,cov.
    is_longer = len(data) > len(data[0].cells) - (names[:1] == [""]) or not table.is_whole
    is_named = _PAIR_NAMES.fullmatch(" ".join(names[first : first + 2]))
    has_repeats = min(len(lefts), len(rights)) < len(data) <= len(set(pairs)) + 1
    is_complete = all((label, label) in pairs for label in lefts | rights)
    says_so = bool(is_named) and is_complete and len(cells.family(names)) < 3
    return not numbers or (has_repeats and (is_longer or says_so))


def columns(table: Table, header: Row | None, data: list[Row]) -> Columns | None:
    """Two columns of pairs, perhaps after row numbers, and then the values."""
    width = max(len(row.cells) for row in data)
    names = [""] * (width - len(header.cells)) + header.cells if header else []
    is_numbered = width > 3 and len(
        {row.cells[0] for row in data if row.cells[0].isdigit()}
    ) == len(data)
    first = 1 if is_numbered else 0
    if not first + 3 <= width <= _WIDEST or any(len(row.cells) < first + 2 for row in data):
        return None
    if not _names_pairs(table, names, data, first):
        return None
    further = range(first + 2, width)
    named = [
        i for i in further if len(further) == 1 or _VALUE_NAME.fullmatch("".join(names[i : i + 1]))
    ]
    if len(named) != 1:
        cause = f"this is a long form with {len(further)} columns of values, and not one named cov"
        raise Refusal(cause, f"keep only the columns i, j and covariance; {ELSEWHERE}")
    return Columns(first, named[0], [names[i] for i in further if i != named[0]])


def as_square(table: Table, pairs: Columns, width: int, rows: Iterable[Row]) -> Table:
    entries: dict[str, dict[str, str]] = {}
    for row in rows:
        if len(row.cells) > width:
            cause = f"{table.place(row.line, width)}: the long form has only {width} columns"
            raise Refusal(cause, "give one (i, j, covariance) a row")
        found = row.cells + [""] * width
        for column in (pairs.first, pairs.first + 1, pairs.value):
            is_bad_value = column == pairs.value and not table.notation.number(found[column])
            if found[column] in cells.MISSING or is_bad_value:
                raise cells.bad_cell(table.place(row.line, column), found[column], table.notation)
        left, right = found[pairs.first : pairs.first + 2]
        known = entries.setdefault(left, {})
        entries.setdefault(right, {})
        if right in known:
            cause = (
                f"{table.unit} {row.line}: the long form has the pair "
                f"{listing([left, right])} twice"
            )
            raise Refusal(cause, f"list each pair once; {ELSEWHERE}")
        known[right] = found[pairs.value]
        check_trees(len(entries), f"{table.unit} {row.line} names tree number {len(entries):,}")

    def entry(left: str, right: str) -> str:
        if (value := entries[left].get(right) or entries[right].get(left)) is None:
            lack = (
                f"has no variance for {quoted(left)}"
                if left == right
                else f"lacks the pair {listing([left, right])}"
            )
            fix = f"list every pair and every variance (the diagonal), zeros too; {ELSEWHERE}"
            raise Refusal(f"the long form, with a row for each (i, j, covariance), {lack}", fix)
        return value

    square = [["", *entries], *([a, *(entry(a, b) for b in entries)] for a in entries)]
    reading = f"{table.describe()}; a row for each pair of trees"
    if pairs.left_out:
        reading += f"; left out: {listing(pairs.left_out)}"
    listed = (Row(number, row) for number, row in enumerate(square, 1))
    return Table(
        reading,
        listed,
        "row",
        True,
        True,
        notation=table.notation,
        precision=table.precision,
        no_summary=table.no_summary,
    )
