"""What every format becomes: its first rows as cells, and a way to the rest."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from treebound_cli.inputs import cells
from treebound_cli.refusal import Refusal
from treebound_cli.validity.given import SINGLE_PRECISION

SPACES = " "
ONE_COLUMN = "\n"  # as a delimiter, it splits no line
LOOK = 60  # cells of a row or column that are enough to tell what it is
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?=\s|$)|([^ \t\n]+)')
_HEAD_ROWS, _HEAD_CELLS = 100, 12_000


class Choices(NamedTuple):
    """What the command and its options say about the file."""

    has_header: bool | None = None
    has_index: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    no_summary: bool = False
    is_matrix: bool = False
    rows_are_points: bool = False
    transpose: bool | None = None
    columns: Sequence[str] = ()
    ignore: Sequence[str] = ()
    group: str | None = None
    truth: str | None = None
    classes: bool | None = None
    oob: bool = False
    are_counts: bool = False  # an in-bag table, where the named columns need not be

    @property
    def named(self) -> list[str]:
        return [name for name in (*self.ignore, self.group, self.truth) if name is not None]


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == ONE_COLUMN:
        return [line.strip().removeprefix('"').removesuffix('"').strip()]
    if delimiter == SPACES and not (line.isascii() and '"' not in line):
        found = _SPACED_CELL.findall(line)
        return [bare.strip() or text.replace('""', '"').strip() for text, bare in found]
    if '"' not in line:
        return line.split() if delimiter == SPACES else list(map(str.strip, line.split(delimiter)))
    tight = re.sub(f'" +(?={re.escape(delimiter)}|$)', '"', line) if '" ' in line else line
    reader = csv.reader([tight], delimiter=delimiter, skipinitialspace=True, strict=True)
    return list(map(str.strip, next(reader)))


class Row:
    """From a line of text, or a list of cells. `cells` lacks the empty ones at the end."""

    def __init__(self, line: int, content: str | list[str], delimiter: str = ",") -> None:
        self.line, self.delimiter = line, delimiter
        self.text = content if isinstance(content, str) else ""
        try:
            self.padded = split(content, delimiter) if isinstance(content, str) else content
        except csv.Error as error:
            cause = f"line {line}: a quoted cell cannot be read ({error})"
            raise Refusal(cause, "check its quotes, or give --delimiter") from None
        self.cells = self.padded.copy()
        while self.cells and not self.cells[-1]:
            self.cells.pop()

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    @cached_property
    def filled(self) -> list[str]:
        return list(filter(None, self.cells))[:LOOK]

    @cached_property
    def values(self) -> int:
        return sum(not cells.is_label(cell) for cell in self.filled)


class Plan(NamedTuple):
    """What is wanted of the rows."""

    width: int
    numeric: Sequence[int]  # the columns to read as values
    texts: Sequence[int] = ()  # the columns to keep as text
    names: Sequence[str] = ()  # a row that repeats them is not plain
    has_gaps: bool = False  # whether a missing value is NaN, and no fault
    has_classes: bool = False


class Block(NamedTuple):
    """Rows that have been read by a plan."""

    lines: Sequence[int]
    values: Any  # an array of doubles
    texts: list[list[str]]
    classes: Sequence[str] = ()  # with classes, the values are places in this list


Bulk = Callable[[Plan], Iterator[Block | Row]]


@dataclass
class Table:
    reading: str
    rows: Iterator[Row]
    unit: str = "line"
    has_header: bool | None = None  # where the format or the user says so
    has_index: bool | None = None
    delimiter: str | None = None  # of delimited text
    bulk: Bulk | None = None  # goes on from where `rows` stopped, in blocks where they are plain
    notation: cells.Notation = cells.POINT
    is_notation_fixed: bool = False
    precision: float = SINGLE_PRECISION
    is_oriented: bool = True  # false if the format does not say which side is the columns
    margin: int = 0  # empty columns to the left, which are gone from the rows
    is_unended: bool = False  # whether the last line that was read has no line end
    choices: Choices = field(default_factory=Choices)
    skipped: dict[str, list[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.head: list[Row] = []
        self.is_whole, rows, size = False, 0, 0
        for row in self.rows:
            self.head.append(row)
            size += min(len(row.cells), _HEAD_CELLS // 6)
            rows += not row.cell(0).startswith("# ")
            if rows == _HEAD_ROWS or size > _HEAD_CELLS:
                return
        self.is_whole = True

    def replace_rows(self, rows: Iterator[Row], bulk: Bulk | None = None) -> None:
        self.rows, self.bulk = rows, bulk
        self.__post_init__()

    def place(self, line: int, column: int) -> str:
        """`column` counts from 0."""
        return f"{self.unit} {line}, column {self.margin + column + 1}"

    def bad_cell(self, line: int, column: int, cell: str, more: str = "") -> Refusal:
        cause, fix = cells.fault(cell, self.notation)
        return Refusal(f"{self.place(line, column)}: {cause}", fix + more)

    def describe(self) -> str:
        parts = [self.reading]
        for kind, lines in self.skipped.items():
            more = f" and {len(lines) - 8:,} more" if len(lines) > 8 else ""
            parts.append(f"skipped as {kind}: {self.unit} {', '.join(map(str, lines[:8]))}{more}")
        return "; ".join(parts)
