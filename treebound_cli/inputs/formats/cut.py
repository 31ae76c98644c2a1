"""A file that ends in the middle of its last number."""

import re

from treebound_cli.inputs import cells

TAIL = 600  # characters that are enough to tell
_PRINTED = re.compile(r"[-+]?\d*[.,](\d+)(?:[eEdD][-+](\d+))?")


def _shape(number: str) -> tuple[int, int]:
    """The digits after the decimal mark, and in the exponent."""
    form = _PRINTED.fullmatch(number)
    return (len(form[1]), len(form[2] or "")) if form else (0, 0)


def _has_whole_entry(rows: list[list[str]]) -> bool:
    """Other than the numbers of a header or an index."""
    numbers = ([cell for cell in row if cells.is_number(cell)] for row in rows if row[0] != "#")
    data = [row for row in numbers if row and not (len(row) > 1 and cells.counts(row))]
    has_index = len(data) > 1 and all(row[0].isdigit() for row in data)
    return any(cell.isdigit() for row in data for cell in row[has_index:])


def cut_number(opening: str, tail: str, delimiter: str) -> str | None:
    """The last number, if it is shorter than the others, which were all printed alike."""
    separator = re.compile(rf"[\s{re.escape(delimiter)}]+")
    *others, last = separator.split(tail.strip())
    others = others[1:] if len(tail) == TAIL else others
    shapes = [_shape(cell) for cell in others if cells.is_number(cell) and not cell.isdigit()]
    if len(shapes) < 2 or len(set(shapes)) > 1 or not cells.is_number(last):
        return None
    (decimals, powers), shape = shapes[0], _shape(last)
    if shape[1] == 1 < powers:
        return last
    if tail.endswith("\n") or shape >= shapes[0] or not (powers or decimals >= 4):
        return None
    rows = [separator.split(line.strip()) for line in opening.split("\n")[:-1]]
    return None if last.isdigit() and _has_whole_entry(rows) else last
