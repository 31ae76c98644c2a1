"""The one place that says what each row and column of a table is: `find`.

Only the shape and the kinds of cell decide. Each rule is a row of a table in the manual.
"""

import re
from collections import Counter
from itertools import chain, dropwhile, zip_longest
from typing import NamedTuple

from treebound_cli.inputs import asides, cells
from treebound_cli.inputs.cells import NO_NAME, are_votes, counts, family, is_label, stem
from treebound_cli.inputs.table import LOOK, SPACES, Row, Table
from treebound_cli.refusal import Refusal, quoted

_IF_LABELS = ". If row 1 and column 1 are labels, say --header --index"
_NUMBER_AS_NAME = re.compile(r"\(?\d+\)?|[^-].{0,3}")  # 17, (2) or 0.25; not -1.5 or 0.12345


class Layout(NamedTuple):
    header: Row | None
    names: list[str]  # one for every column, or none
    labels: int  # how many leading columns label the rows
    width: int
    body: list[Row]  # the rows in hand below the header
    data: list[Row]  # those of them that hold numbers

    def column(self, place: int) -> list[str]:
        return [row.cell(place) for row in self.data]


def in_doubt(what: str, option: str) -> Refusal:
    fix = f"say --{option} if it is labels, or --no-{option} if it is not"
    return Refusal(f"{what} could be labels or data", fix)


def _width(table: Table, rows: list[Row]) -> int:
    """A matrix's longest row of numbers, as it may be a triangle; otherwise the usual one."""
    plain = [row for row in rows if not re.match("#( |$)", row.cells[0])] or rows
    numeric = plain if table.choices.classes else list(filter(asides.holds_numbers, plain))
    sizes = Counter(len(row.padded if table.choices.oob else row.cells) for row in numeric or plain)
    return max(sizes) if table.choices.is_matrix else max(sizes, key=lambda n: (sizes[n], n))


def _starts_table(table: Table, row: Row, below: Row | None, width: int) -> bool:
    choices, first = table.choices, row.cells[0]
    if choices.classes:
        return len(row.cells) > 1 or width == 1 or below is None
    is_named = choices.transpose and first in choices.named and row is not table.head[0]
    is_empty = choices.oob and below and [stem(below.cells[0])] == list(map(stem, row.cells))
    if is_named or is_empty:  # a row of groups, or a label like the next with no prediction
        return True
    if not asides.holds_numbers(row) or below is None:
        return row.values > 0 and below is None
    if row.values > 1 or not is_label(row.filled[0]):
        return bool(first or set(row.filled) != {"-"})  # not a row of blank units
    # A label and one number is a note, such as "Trees,5", unless the next row carries on like it.
    carries_on = choices.oob or len(below.cells) == min(width, len(row.cells) + 1)
    return carries_on and below.values > 0 and is_label(below.filled[0])


def _from_first_numbers(table: Table, rows: list[Row], width: int) -> list[Row]:
    for place, (row, below) in enumerate(zip_longest(rows, rows[1:])):
        if _starts_table(table, row, below, width):
            return rows[place:]
    fix = "give a table of numbers; `estimate` takes labels with --classes, or say --no-header"
    raise Refusal("the input holds no numbers, only text", fix)


def _is_phrase(table: Table, row: Row) -> bool:
    """Words that could be a title, since nothing marks them as names."""
    if not row.cells[0] or 2 * len(family(row.filled)) > len(row.filled):
        return False
    is_alone = len(row.cells if table.choices.is_matrix else row.padded) == 1
    is_spaced = row.delimiter == SPACES and '"' not in row.text
    return is_alone or is_spaced or " " in "".join(row.filled)


def _words_name_columns(table: Table, row: Row, rows: list[Row], width: int) -> bool:
    """Names right above the numbers are a header even if they do not fit: that is an error."""
    firsts, is_next = [below.cells[0] for below in rows], row.line + 1 == rows[0].line
    if not _is_phrase(table, row):
        return is_next or (len(row.cells) in (width, width - 1) and not row.values)
    if row.values:
        return False
    if table.choices.is_matrix and is_label(firsts[0]):
        return not set(map(str.casefold, firsts)).isdisjoint(map(str.casefold, row.filled))
    lacks_corner = counts(firsts) or is_label(firsts[0])
    return len(row.cells) == width or (len(row.cells) == width - 1 and lacks_corner)


def _numbers_name_a_matrix(table: Table, rows: list[Row], width: int) -> bool:
    first, firsts = rows[0].cells, [row.cells[0] for row in rows[1:]]
    corner, numbers = first[0], list(filter(None, first[1:]))
    is_too_long = table.is_whole and all(len(row.cells) < len(first) for row in rows[1:])
    if firsts and (not corner or (is_label(corner) and not any(map(is_label, firsts)))):
        # A symmetric matrix whose first entry is lost or spoiled looks just the same.
        is_corner = not corner or (re.match(r"[^-+.,\d]", corner) and not is_too_long)
        are_names = all(is_label(cell) or _NUMBER_AS_NAME.fullmatch(cell) for cell in numbers)
        if is_corner and are_names and (len(set(numbers)) == len(numbers) or "" in first[1:]):
            return True
        raise table.bad_cell(rows[0].line, 0, corner, _IF_LABELS)
    names = numbers if is_label(corner) else first
    if table.is_whole:
        is_rest_square = len(names) == len(firsts) and width - len(names) <= (len(first) > 1)
    else:  # its height is not known yet, but a matrix's first column is its first row again
        is_rest_square = len(names) > 3 and first[1 : len(firsts) + 1] != firsts
    return is_rest_square and (counts(names) or names[: len(firsts)] == firsts)


def _numbers_name_predictions(table: Table, rows: list[Row]) -> bool:
    first, firsts = rows[0].cells, [row.cells[0] for row in rows[1:]]
    corner, has_text_index = first[0], bool(firsts) and all(map(is_label, firsts))
    numbers = [cell for cell in dropwhile(lambda cell: not cell, first) if not is_label(cell)]
    if not corner and (has_text_index or counts(firsts)):
        return True
    if not corner and table.choices.oob:
        return counts(numbers) and len(numbers) > 2
    if has_text_index and 0 in family([corner, *firsts]):
        return False
    could_be_votes = len(numbers) == 2 and are_votes(row.cells[-2:] for row in rows)
    if counts(numbers) and (not corner or (numbers[1:] and firsts and not could_be_votes)):
        return True
    has_odd_corner = not corner or (is_label(corner) and not all(map(is_label, firsts)))
    lines = [row.cells[has_text_index:LOOK] for row in rows[:LOOK]]
    stands_out = len(lines) > 2 and cells.could_be_ids(lines[0], lines[1:], table.notation)
    if counts(numbers) or has_odd_corner or stands_out:
        raise in_doubt(f"{table.unit} {rows[0].line}, starting {quoted(corner)},", "header")
    return False


def _labels_votes(line: list[str], rows: list[Row], option: str) -> bool:
    """With classes, a first row or column whose values recur among the votes is data."""
    rows = [row for row in rows if not (row.cells == line and family(line))]  # as cat repeats it
    start = option == "index" or len({row.cells[0] for row in rows}) == len(rows) > 2  # of ids
    seen = Counter(chain(line, *(row.cells[start:] for row in rows)))
    recurring = sum(seen[cell] > 1 or cell in cells.MISSING for cell in line)
    is_lone_vote = not (line[1:] or recurring) and (option == "index" or not is_label(line[0]))
    if is_lone_vote or (counts(line) and recurring == len(line) >= 5):
        raise in_doubt("column 1" if option == "index" else "row 1", option)
    return recurring < len(line) if counts(line) else 2 * recurring < len(line)


def _names_in_aside(above: list[Row], width: int) -> Row | None:
    """numpy.savetxt writes a header as it was typed: in any delimiter, and as a comment."""
    for row in reversed(above):
        text = re.sub(r"^[#\s]*(?:\w+:)?", "", row.text).strip()
        for delimiter in (row.delimiter, ",", ";", "\t", SPACES):
            names = Row(row.line, text.replace('"', ""), delimiter)
            numbers = [cell for cell in names.filled if not is_label(cell)]
            is_comment = row.text[:1] == "#" and (delimiter != SPACES or row.delimiter == SPACES)
            are_names = family(names.cells) or (is_comment and " " not in names.cell(0))
            if len(names.cells) == width and are_names and (counts(numbers) or not numbers):
                return names
    return None


def _header(table: Table, above: list[Row], rows: list[Row], width: int) -> Row | None:
    """One of the lines `above` the numbers, or the first of `rows`."""
    top, choices = rows[0], table.choices
    words = [row for row in above if not (choices.classes or asides.is_comment(row, width))]
    aside = None if choices.is_matrix else _names_in_aside(above, width)
    if table.has_header is not None:
        fitting = [row for row in words if len(row.padded) >= width - 1]
        return [aside or top, *fitting][-1] if table.has_header else None
    # Of two rows of names, the one that tells the columns apart: not units, or a forest's name.
    named = [row for row in reversed(words) if _words_name_columns(table, row, rows, width)]
    if best := max(named, key=lambda row: len(set(row.filled)), default=aside):
        is_title = _is_phrase(table, best) and not top.cells[0]
        if not (counts(top.filled) and (is_title or len(set(best.filled)) < len(best.filled))):
            return best
    if choices.classes:
        has_corner = not top.cells[0] and (counts(top.cells[1:]) or not choices.oob)
        return top if has_corner or _labels_votes(top.cells, rows[1:], "header") else None
    if choices.is_matrix:
        return top if _numbers_name_a_matrix(table, rows, width) else None
    return top if _numbers_name_predictions(table, rows) else None


def _matrix_labels(table: Table, found: Layout, titles: list[Row]) -> int:
    firsts, names, data = found.column(0), found.names, found.data
    has_counter = counts(firsts) and all(map(is_label, found.column(1)))
    if table.has_index is not None or has_counter:
        return 0 if table.has_index is False else 1 + has_counter
    if len(data) == 1 and names[1:] == firsts and not is_label(firsts[0]) and names != ["", "0"]:
        raise table.bad_cell(data[0].line - 1, 0, names[0], _IF_LABELS)  # two trees, less a cell
    if 2 * sum(map(is_label, firsts)) > len(firsts) or (names and NO_NAME.fullmatch(names[0])):
        return 1
    # Without its first line, a lower triangle can pass for a smaller one with an index.
    is_triangle = [len(row.cells) for row in data[:2]] == [2, 3] and counts(firsts)
    for row in titles if is_triangle else ():
        if row.line + 1 == data[0].line and any(cell[0].isdigit() for cell in row.filled):
            raise in_doubt(f"{table.place(row.line, 0)} is no number, so column 1", "index")
    if table.is_whole:
        is_one_wider = len(data) + 1 in (found.width, len(names))
    else:
        is_one_wider = len(data[0].cells) > 1 and data[0].cells[: len(firsts)] != firsts
    return is_one_wider and (counts(firsts) or set(names) >= set(firsts))


def _has_index(table: Table, found: Layout) -> bool:
    """Of predictions: a first column that has no name, holds text or counts the rows."""
    firsts, names, trees = found.column(0), found.names, family(found.names)
    if table.has_index is not None or 0 in trees:
        return bool(table.has_index)
    is_quoted = found.data[0].text.startswith('"')  # so it is text, as R's row names are
    if names and NO_NAME.fullmatch(names[0]) and (is_quoted or not cells.lack_names(names)):
        return True
    is_claimed = (names or ["1"])[0] in table.choices.named
    if table.choices.classes:
        return not is_claimed and _labels_votes(firsts, found.data, "index")
    numbers = [first for first in firsts if not is_label(first)]
    if not names and all(re.search(r"[:=] +[-+.\d]+$", first) for first in firsts):
        cause = f"{quoted(firsts[0])} could be a label, or a label and the first tree"
        raise Refusal(cause, "say --index if it is a label, or put a delimiter before the number")
    is_counter = counts(numbers) and 2 * len(numbers) > len(firsts)  # a total may follow
    could_be_data = len(firsts) == 1 or are_votes(row.cells for row in found.data)
    if is_counter and could_be_data and not (trees or is_claimed):
        raise in_doubt("column 1", "index")
    return is_counter or not numbers


def _prediction_names(table: Table, found: Layout) -> list[str]:
    names, header, firsts = found.names, found.header, found.column(0)
    if header and len(header.padded) == len(names) == found.width - 1:  # R prints no corner cell
        are_ids = len(set(firsts)) == len(firsts) > 2 and all(map(str.isdigit, firsts))
        is_index = table.has_index or are_ids or counts(firsts) or all(map(is_label, firsts))
        return ["", *names] if is_index or header.delimiter == SPACES else names
    return header.padded[: max(found.width, len(names))] if header and not family(names) else names


def find(table: Table) -> Layout:
    choices, filled = table.choices, [row for row in table.head if row.cells]
    width = _width(table, filled)
    rows = [row for row in filled if not asides.is_comment(row, width)]
    data = _from_first_numbers(table, rows, width)
    if header := _header(table, filled[: filled.index(data[0])], data, width):
        asides.check_scale(table, header, header.cells[: 1 if family(header.filled) else LOOK])
        below = rows[rows.index(header) + 1 :] if header in rows else data
        data = below if below and choices.oob else _from_first_numbers(table, below, width)
    above = filled[: filled.index(data[0])]
    for row in (titles := [row for row in above if not (header and row.line == header.line)]):
        asides.skip(table, row, "a title", data[0])
    body = table.head[table.head.index(above[-1]) + 1 :] if above else table.head
    if not (choices.classes or choices.oob):
        data = [row for row in data if not asides.is_words(row)] or data
    found = Layout(header, header.cells if header else [], 0, width, body, data)
    if choices.is_matrix:
        return found._replace(labels=_matrix_labels(table, found, titles))
    names = _prediction_names(table, found)
    found = found._replace(names=names, width=len(names) or width)
    return found._replace(labels=found.width > 1 and _has_index(table, found))
