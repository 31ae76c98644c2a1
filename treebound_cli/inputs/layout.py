"""The one place that says what each row and column of a table is.

Only the shape and the kinds of cell decide. Whether the numbers are valid never does.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from treebound_cli.inputs import asides, cells, long_form
from treebound_cli.inputs.asides import LOOK, filled, is_prose, values
from treebound_cli.inputs.cells import counts, family, is_label, is_number
from treebound_cli.inputs.table import SPACES, Row, Table
from treebound_cli.refusal import Refusal, quoted

_NO_NAME = re.compile(r"|Unnamed: 0|\.\.\.1")  # as pandas and readr write an empty corner
VOTES = {"0", "1", "0.0", "1.0"}


class Expected(NamedTuple):
    is_matrix: bool = False
    has_classes: bool = False
    has_gaps: bool = False
    named: Sequence[str] = ()  # the columns that options name


class Layout(NamedTuple):
    header: Row | None
    names: list[str]  # one for every column, or none
    labels: int  # how many leading columns label the rows
    width: int
    body: list[Row]  # the rows in hand below the header
    data: list[Row]  # those of them that hold numbers
    pairs: long_form.Columns | None = None


def no_numbers() -> Refusal:
    return Refusal("the table has labels but no numbers", "give them, or say --no-header")


def could_be_data(what: str, option: str) -> Refusal:
    fix = f"say --{option} if it is labels, or --no-{option} if it is not"
    return Refusal(f"{what} could be labels or data", fix)


def could_be_ids(line: list[int] | None, others: Sequence[list[int] | None]) -> bool:
    """Of lines as whole numbers, or None: this one goes up by one, or is distinct whole numbers
    where the others hold fractions or votes."""
    if line is None or len(line) < 3 or not others:
        return False
    goes_up = all(b in (a + 1, line[0]) for a, b in pairwise(line)) and line[2] == line[0] + 2
    beside_votes = max(line) > 1 and all(other and max(other) <= 1 for other in others)
    stands_out = len(set(line)) == len(line) and (beside_votes or not any(others))
    return goes_up or stands_out if len(line) >= 5 else goes_up and stands_out


def _firsts(rows: list[Row]) -> list[str]:
    return [row.cells[0] for row in rows]


def _holds_numbers(row: Row, below: Row | None, width: int) -> bool:
    if not values(row) or below is None:
        return bool(values(row))
    if not row.cells[0] and is_label(below.cells[0]) and not any(map(is_number, filled(row))):
        return False  # a row of units, with dashes where there are none
    if is_prose(row) or not is_label(filled(row)[0]) or values(row) > 1:
        return not is_prose(row)
    # A label and one number is a note, such as "Trees,5", unless the next row carries on like it.
    if len(row.cells) > 2:
        return bool(values(below))
    starts_triangle = (len(below.cells), values(below)) == (3, 2)
    return is_label(below.cells[0]) and (starts_triangle or (width == 2 and values(below) == 1))


def _could_name_columns(row: Row, data: list[Row], width: int, expected: Expected) -> bool:
    """Of a row of text above the numbers."""
    names, firsts = filled(row), _firsts(data)
    is_next, is_indexed = row.line + 1 == data[0].line, is_label(firsts[0])
    if len(row.cells) == 1 < width:
        if " " in names[0] or is_indexed or expected.is_matrix:
            return " " not in names[0] and is_indexed and width == 2
        is_claimed = names[0] in expected.named or '""' in row.text  # as by R's cbind(y, trees)
        if is_next and len(row.padded) == width and not is_claimed:
            raise could_be_data(f"the row of {quoted(names[0])}", "header")
        return is_claimed
    is_loose = (row.delimiter == SPACES or len(row.cells) < width) and '"' not in row.text
    are_numbered = all(len(cells.stem(name)) > 1 for name in names)
    if expected.is_matrix and is_loose and is_indexed and not are_numbered:
        return not set(map(str.casefold, firsts)).isdisjoint(map(str.casefold, names))
    if values(row) and not is_next:
        return False
    lacks_corner = len(row.cells) == width - 1 and (is_indexed or counts(firsts) or are_numbered)
    # Names right above the numbers are a header even if they do not fit: that is an error.
    are_words = is_loose and not are_numbered if row.delimiter == SPACES else " " in "".join(names)
    return len(row.cells) == width or lacks_corner or (is_next and not are_words)


def _numbers_name_a_matrix(table: Table, rows: list[Row], width: int) -> bool:
    """Under an empty corner, or where the rest is square. A large table's size is not known yet,
    but a matrix's first column is its first row again."""
    first, firsts = rows[0].cells, _firsts(rows[1:])
    if not is_label(first[0]) and not is_number(first[0]):
        return not first[0] and bool(firsts)
    if is_label(first[0]) and table.is_whole:
        return len(rows) == width
    if is_label(first[0]):
        return len(first) > 3 and (counts(first[1:]) or not is_label(firsts[0]))
    if not counts(first) and (len(first) == 1 or first[: len(firsts)] != firsts):
        return False
    if table.is_whole:
        return len(first) == len(firsts) and width - len(first) <= (len(first) > 1)
    return len(first) > 3 and (len(first) < width or not counts([first[0], *firsts]))


def _numbers_name_predictions(table: Table, rows: list[Row], has_gaps: bool) -> bool:
    first, firsts = rows[0].cells, _firsts(rows[1:])
    corner, numbers = first[0], [cell for cell in first if cell and not is_label(cell)]
    has_text_index = bool(firsts) and all(map(is_label, firsts))
    if not corner and (has_gaps or has_text_index or counts(firsts)):
        return has_text_index or counts(firsts) or (counts(first[1:]) and len(first) > 3)
    if counts(numbers) and (len(numbers) > 1 or len(first) == 1 or not corner):
        are_votes = len(numbers) == 2 and all(VOTES.issuperset(row.cells[-2:]) for row in rows)
        has_corner = not corner or (len(numbers) < len(first) and not has_text_index)
        if has_corner or (len(numbers) > 1 and firsts and not are_votes):
            return True
    elif corner and not is_label(corner):
        top, *others = (cells.wholes(row.cells[:LOOK], table.notation) for row in rows[:LOOK])
        # pandas names every column of concatenated frames 0, and writes a prediction as 0.0.
        are_zeros = set(first) == {"0"} and all("." in c for row in rows[1:] for c in row.cells)
        if len(others) < 2 or not (could_be_ids(top, others) or (are_zeros and len(first) > 2)):
            return False
    elif len(numbers) < len(first) - 1 or not firsts:
        return False
    elif has_text_index and (0 in family([corner, *firsts]) or not family(firsts)):
        return False  # the corner is one more label of a row
    raise could_be_data(f"{table.unit} {rows[0].line}, starting {quoted(corner)},", "header")


def _are_labels_among_votes(line: list[str], rows: list[Row], what: str, option: str) -> bool:
    """With classes, a first row or column whose values recur among the votes is data."""
    seen = Counter(cell for row in rows for cell in row.cells)
    recurring = sum(seen[cell] > 1 or cell in cells.MISSING for cell in line)
    if counts(line) and recurring == len(line) >= 5:
        raise could_be_data(what, option)
    return recurring < len(line) if counts(line) else 2 * recurring < len(line)


def _labels_name_votes(table: Table, rows: list[Row], has_gaps: bool) -> bool:
    first = rows[0].cells
    if table.has_header is not None:
        return table.has_header
    has_corner = not first[0] and (counts(first[1:]) or not has_gaps)
    return has_corner or _are_labels_among_votes(first, rows, "the first row", "header")


def _header(
    table: Table, rows: list[Row], width: int, expected: Expected
) -> tuple[int | None, int]:
    """The places of the header and of the first row of data."""
    pairs = enumerate(zip(rows, [*rows[1:], None], strict=True))
    if expected.has_classes:
        start = next(i for i, (r, below) in pairs if len(r.cells) > min(1, width - 1) or not below)
        is_header = _labels_name_votes(table, rows[start:], expected.has_gaps)
        return (start, start + 1) if is_header else (None, start)
    start = next((i for i, (row, below) in pairs if _holds_numbers(row, below, width)), -1)
    if start < 0:
        cause = f"the input holds no numbers, only text such as {quoted(rows[-1].cells[-1])}"
        raise Refusal(cause, "give a table of numbers; `estimate` takes labels with --classes")
    data = rows[start:]
    if table.has_header is not None:
        fitting = [i for i in range(start) if len(rows[i].padded) >= width - 1]
        if not table.has_header:
            return None, start
        return (fitting[-1], start) if fitting else (start, start + 1)
    # Of two rows of names, the one that tells the columns apart: not a row of units.
    named = [i for i in range(start) if _could_name_columns(rows[i], data, width, expected)]
    if named:
        header = max(reversed(named), key=lambda i: len(set(filled(rows[i]))))
        names, numbers = filled(rows[header]), [cell for cell in data[0].cells if cell]
        is_title = len(set(names)) < len(names) or (
            data[0].delimiter == SPACES and len(numbers) < width
        )
        if not (is_title and counts(numbers) and len(numbers) >= max(2, width - 1)):
            return header, start
    if not (
        _numbers_name_a_matrix(table, data, width)
        if expected.is_matrix
        else _numbers_name_predictions(table, data, expected.has_gaps)
    ):
        return None, start
    # pandas prints the index's name on a line of its own.
    has_index_name = len(data) > 2 and len(data[1].padded) == 1 < width - 1 and not values(data[1])
    return start, start + 1 + has_index_name


def _matrix_labels(table: Table, names: list[str], data: list[Row], width: int) -> int:
    firsts = _firsts(data)
    has_counter = counts(firsts) and all(is_label(row.cell(1)) for row in data)
    if table.has_index is not None or has_counter:
        return 0 if table.has_index is False else 1 + has_counter
    if 2 * sum(map(is_label, firsts)) > len(firsts) or (names and _NO_NAME.fullmatch(names[0])):
        return 1
    if table.is_whole:
        is_one_wider = len(data) + 1 in (width, len(names))
    else:
        is_one_wider = len(data[0].cells) > 1 and data[0].cells[: len(firsts)] != firsts
    return is_one_wider and (counts(firsts) or set(names) >= set(firsts))


def _has_index(table: Table, names: list[str], data: list[Row], expected: Expected) -> bool:
    """Of predictions. An index has no name, holds text or counts the rows."""
    firsts, trees = _firsts(data), family(names)
    if table.has_index is not None or 0 in trees:
        return bool(table.has_index)
    stands_apart = trees or names.count("") <= 1 or data[0].text.startswith('"')
    if names and _NO_NAME.fullmatch(names[0]) and stands_apart:
        return True
    is_claimed = (names or ["1"])[0] in expected.named
    if expected.has_classes:
        return not is_claimed and _are_labels_among_votes(firsts, data, "column 1", "index")
    numbers = [first for first in firsts if not is_label(first)]
    is_counter = counts(numbers) and 2 * len(numbers) > len(firsts)  # a total may follow
    is_doubtful = len(data) == 1 or all(VOTES.issuperset(row.cells) for row in data)
    if is_counter and is_doubtful and not (trees or is_claimed):
        raise could_be_data("column 1", "index")
    return is_counter or not numbers


def _prediction_names(table: Table, header: Row, data: list[Row], width: int) -> list[str]:
    """R and pandas print no corner cell."""
    firsts = _firsts(data)
    are_ids = all(map(str.isdigit, firsts)) and len(set(firsts)) == len(data) > 2
    is_index = table.has_index or all(map(is_label, firsts)) or counts(firsts) or are_ids
    is_one_short = len(header.cells) == width - 1 and len(header.padded) < len(data[0].padded)
    if is_one_short and (is_index or header.delimiter == SPACES):
        return ["", *header.cells]
    is_padded = len(header.cells) < width <= len(header.padded) and not family(header.cells)
    return header.padded[:width] if is_padded else header.cells


def _without_comments(table: Table, rows: list[Row], width: int, expected: Expected) -> list[Row]:
    """numpy.savetxt writes its header as a comment, in whatever delimiter it was typed."""
    kept = [row for row in rows if not asides.is_comment(row, width)]
    top = next((i for i, row in enumerate(rows) if not row.cells[0].startswith("#")), 0)
    if top and not expected.is_matrix and table.has_header is not False:
        is_needed = expected.has_classes or values(rows[top])
        for row in reversed(rows[:top]) if is_needed else ():
            text = row.text.lstrip("# ")
            above = Row(row.line, text, rows[top].delimiter)
            if row is not rows[top - 1] or len(above.cells) != width:
                above = Row(row.line, re.split(r"[,;\s]+", text))
                if len(family(above.cells)) < 2:
                    continue
            are_names = not values(above) or counts(above.cells)
            if len(above.cells) == width and are_names and " " not in above.cells[0]:
                return [above, *(below for below in kept if below.line > row.line)]
    if not kept:
        raise Refusal("the input holds no numbers, only comments", "give a table")
    return kept


def _is_spoiled_entry(row: Row, data: list[Row]) -> bool:
    """Without its first line, a lower triangle can pass for a smaller one with an index."""
    is_triangle = [len(below.cells) for below in data[:2]] == [2, 3] and counts(_firsts(data))
    return is_triangle and any(cell[0].isdigit() for cell in filled(row)) and values(row) < 2


def _check_nothing_beside(table: Table, rows: list[Row], width: int) -> None:
    for column in range(1, min(width, LOOK) - 1):
        if len(rows) > 1 and not any(row.cell(column) for row in rows):
            raise Refusal(
                f"column {table.margin + column + 1} is empty: its values are missing, or a second "
                "table lies beside the first",
                "fill it in, or give one table alone; if empty cells are out of bag, add --oob",
            )


def find(table: Table, expected: Expected) -> Layout:
    rows = [row for row in table.head if row.cells]
    plain = [row for row in rows if not re.match("#( |$)", row.cells[0])] or rows
    numeric = [row for row in plain if expected.has_classes or (values(row) and not is_prose(row))]
    sizes = Counter(len(row.padded if expected.has_gaps else row.cells) for row in numeric or plain)
    width = max(sizes) if expected.is_matrix else max(sizes, key=lambda size: (sizes[size], size))
    rows = _without_comments(table, rows, width, expected)
    place, start = _header(table, rows, width, expected)
    header, data = None if place is None else rows[place], rows[start:]
    if not data:
        raise no_numbers()
    start = next(i for i, row in enumerate(table.head) if row.line >= data[0].line)
    for row in table.head[:start]:
        if row.cells and not (header and row.line == header.line):
            asides.skip(table, "a comment" if row.cells[0].startswith("#") else "a title", row)
    above = rows[rows.index(data[0]) - 1]
    if expected.is_matrix and above.line + 1 == data[0].line and _is_spoiled_entry(above, data):
        cause = f"{table.place(above.line, 0)} is neither a number nor clearly a title"
        raise Refusal(cause, "correct the triangle's first entry, or leave a blank line below it")
    if header:
        names = header.cells[:LOOK]
        asides.check_scale(table, header, names[0] if family(names) else " ".join(names))
    if header or not expected.has_gaps:
        _check_nothing_beside(table, [header, *data] if header else data, width)
    if not (expected.has_classes or expected.has_gaps):
        data = [row for row in data if not asides.is_words(row)] or data
    if expected.is_matrix:
        names, pairs = header.cells if header else [], long_form.columns(table, header, data)
        labels = 0 if pairs else _matrix_labels(table, names, data, width)
        return Layout(header, names, labels, width, table.head[start:], data, pairs)
    names = _prediction_names(table, header, data, width) if header else []
    width = len(names) or width
    labels = width > 1 and _has_index(table, names, data, expected)
    return Layout(header, names, labels, width, table.head[start:], data)
