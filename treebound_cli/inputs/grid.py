"""Any supported file as a grid of cells: its first rows in hand, and the rest still to come."""

from collections.abc import Iterator
from io import TextIOWrapper
from itertools import chain, islice
from typing import NamedTuple

from treebound_cli.core import limits
from treebound_cli.core.refusal import Refusal
from treebound_cli.inputs import aligned, cells, delimited, printed, stored, titles
from treebound_cli.inputs.cells import Notation
from treebound_cli.inputs.rows import SPACES, Form, Row, check_trees
from treebound_cli.inputs.source import Source

_HEAD_ROWS = 70
_HEAD_CELLS = 12_000
_BOM = "\ufeff"


class Hints(NamedTuple):
    """What the user said about the file."""

    has_header: bool | None = None
    has_index: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None


class Grid(NamedTuple):
    head: list[Row]
    rest: Iterator[Row]
    notation: Notation
    has_header: bool | None
    has_index: bool | None
    reading: str
    unit: str = "line"
    margin: int = 0
    comment: Row | None = None  # the comment right above the table, which may name its columns

    def place(self, line: int, column: int) -> str:
        """`column` counts from 0."""
        return f"{self.unit} {line}, column {self.margin + column + 1}"


def _lines(stream: TextIOWrapper) -> Iterator[str]:
    line = stream.readline(limits.LINE_LENGTH).removeprefix(_BOM)
    while line:
        if len(line) == limits.LINE_LENGTH:
            cause = f"a line is longer than the limit of {limits.LINE_LENGTH:,} characters"
            raise Refusal(cause, f"give a row a line, with at most {limits.TREES:,} trees")
        yield line
        line = stream.readline(limits.LINE_LENGTH)


def _text_form(source: Source, hints: Hints, is_matrix: bool) -> Form:
    sample, stream = source.text()

    def whole() -> str:
        return stream.read().removeprefix(_BOM)

    if hints.delimiter is not None:
        return delimited.read(_lines(stream), hints.delimiter)
    if stored.JSON_OBJECTS.match(sample):
        return stored.read_json(whole())
    if form := printed.read(sample, whole, is_matrix):
        return form
    lines = _lines(stream)
    if is_matrix and (start := printed.one_line_start(sample)) is not None:
        first = list(islice(filter(str.strip, lines), start + 2))
        if len(first) == start + 1:
            return Form("one line", printed.semicolon_rows(first[-1]), unit="row")
        lines = chain(first, lines)
    return delimited.read(lines, delimited.find_delimiter(sample, hints.decimal))


def _form(source: Source, hints: Hints, is_matrix: bool) -> Form:
    is_workbook = source.head.startswith(stored.WORKBOOK_MAGICS)
    if hints.sheet is not None and not is_workbook:
        raise Refusal("--sheet would be ignored: this is not a workbook", "leave it out")
    if not is_workbook and not source.head.startswith(stored.NPY_MAGIC):
        return _text_form(source, hints, is_matrix)
    if hints.delimiter is not None or hints.decimal is not None:
        raise Refusal(
            "--delimiter and --decimal would be ignored: this is not text", "leave them out"
        )
    if is_workbook:
        return stored.read_workbook(source.binary(), hints.sheet)
    return stored.read_npy(source.binary())


def _head(rows: Iterator[Row], is_matrix: bool) -> list[Row]:
    head, size = [], 0
    for row in rows:
        if not row.cells:
            row = Row(row.line, ["NA"])  # how pandas writes a missing value in a single column
        if is_matrix:
            check_trees(len(row.cells) - 1, f"a row has {len(row.cells):,} columns")
        head.append(row)
        size += min(len(row.cells), _HEAD_CELLS // 4)
        if len(head) == _HEAD_ROWS or size > _HEAD_CELLS:
            break
    if not head:
        raise Refusal("the input holds no numbers", "give a table, such as 4,1;1,4")
    return head


def _margin(head: list[Row]) -> int:
    """How many empty columns lie left of the table, as in a spreadsheet that starts at C4."""
    wide = [row.cells for row in head if sum(map(bool, row.cells[:100])) > 1]
    found = wide or [head[-1].cells]
    return min(next(i for i, cell in enumerate(row) if cell) for row in found)


def _shifted(row: Row, margin: int) -> Row:
    return row if any(row.cells[:margin]) else Row(row.line, row.cells[margin:], row.delimiter)


def read(source: Source, hints: Hints, is_matrix: bool) -> Grid:
    form = _form(source, hints, is_matrix)
    rest = form.rows
    if form.delimiter is None:  # delimited text has dropped its blank lines without splitting them
        rest = (row for row in rest if not isinstance(row.content, list) or any(row.content))
    head = _head(rest, is_matrix)
    comment = form.comments[-1] if form.comments and form.comments[-1].line < head[0].line else None
    if margin := _margin(head) if form.has_header is None else 0:
        head, rest = (
            [_shifted(row, margin) for row in head],
            (_shifted(row, margin) for row in rest),
        )
    reading = [form.name]
    if form.delimiter == SPACES and (cut := aligned.by_position(head, rest)):
        head, rest = _head(cut, is_matrix), cut
    elif form.delimiter == SPACES:
        head, rest = aligned.with_numbered_labels(head, rest)
    if form.has_header is None:
        head, skipped = titles.without_titles(head, is_matrix)
        if skipped:
            reading.append(f"skipped as a title: {form.unit} {', '.join(map(str, skipped))}")
    for row in head:
        if not cells.ELLIPSES.isdisjoint(row.cells):
            raise cells.truncated(f"{form.unit} {row.line}")
    if (
        is_matrix
        and cells.is_number(head[0].cells[0])
        and not (hints.has_header or hints.has_index)
    ):
        # A first column of numbers is an index only if it counts.
        has_index = len(head) > 1 and cells.counts([row.cells[0] for row in head])
        check_trees(len(head[0].cells) - has_index, f"a row has {len(head[0].cells):,} columns")
    if form.delimiter == SPACES:
        head, rest = aligned.unwrapped(head, rest)
    if hints.decimal is not None:
        notation = Notation(hints.decimal, known=True)
    else:
        notation = delimited.find_notation(head, form.delimiter)
    if notation.decimal == ",":
        reading.append("decimal commas")
    header = form.has_header if hints.has_header is None else hints.has_header
    index = form.has_index if hints.has_index is None else hints.has_index
    return Grid(head, rest, notation, header, index, "; ".join(reading), form.unit, margin, comment)
