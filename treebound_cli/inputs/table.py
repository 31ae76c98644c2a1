"""What every format becomes: its first rows as cells, and a way to the rest."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from treebound_cli.inputs.cells import POINT, Notation
from treebound_cli.refusal import Refusal
from treebound_cli.validity.given import SINGLE_PRECISION

if TYPE_CHECKING:
    from treebound_cli.numerics.arrays import Doubles

SPACES = " "
ONE_COLUMN = "\n"  # as a delimiter, it splits no line
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?=\s|$)|([^ \t\n]+)')
_HEAD_ROWS, _HEAD_CELLS = 100, 12_000


class Hints(NamedTuple):
    """What the user said about the file."""

    has_header: bool | None = None
    has_index: bool | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    no_summary: bool = False


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        if line.isascii() and '"' not in line:
            return line.split()
        found = _SPACED_CELL.findall(line)
        return [bare.strip() or text.replace('""', '"').strip() for text, bare in found]
    if delimiter == ONE_COLUMN:
        return [line.strip().removeprefix('"').removesuffix('"').strip()]
    if '"' not in line:
        return list(map(str.strip, line.split(delimiter)))
    tight = re.sub(f'" +(?={re.escape(delimiter)}|$)', '"', line) if '" ' in line else line
    reader = csv.reader([tight], delimiter=delimiter, skipinitialspace=True, strict=True)
    return list(map(str.strip, next(reader)))


class Row:
    """A line of text, which is split only if someone asks, or a list of cells."""

    def __init__(self, line: int, content: str | list[str], delimiter: str = ",") -> None:
        self.line, self.content, self.delimiter = line, content, delimiter
        self.text = content.strip() if isinstance(content, str) else ""

    @cached_property
    def padded(self) -> list[str]:
        """With the empty cells that trailing separators leave."""
        try:
            return (
                split(self.content, self.delimiter)
                if isinstance(self.content, str)
                else self.content
            )
        except csv.Error as error:
            cause = f"line {self.line}: a quoted cell cannot be read ({error})"
            raise Refusal(
                cause, "check its quotes, or name the separator with --delimiter"
            ) from None

    @cached_property
    def cells(self) -> list[str]:
        end = len(self.padded)
        while end and not self.padded[end - 1]:
            end -= 1
        return self.padded[:end]

    def cell(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""


class Plan(NamedTuple):
    """What is wanted of the rows."""

    width: int
    numeric: Sequence[int]  # the columns to read as values
    texts: Sequence[int] = ()  # the columns to keep as text
    header: Sequence[str] = ()  # over the numeric columns; a row that repeats it is not plain
    has_gaps: bool = False  # whether a missing value is NaN, and no fault
    has_classes: bool = False
    truth: int | None = None  # the column of the true values


class Block(NamedTuple):
    """Rows that have been read by a plan."""

    lines: Sequence[int]
    values: "Doubles"
    texts: list[list[str]]
    classes: Sequence[str] = ()  # with classes, the values are places in this list


@dataclass
class Table:
    reading: str
    rows: Iterator[Row]
    unit: str = "line"
    has_header: bool | None = None  # where the format or the user says so
    has_index: bool | None = None
    delimiter: str | None = None  # of delimited text
    # Goes on from where `rows` stopped, in blocks wherever the rows are plain.
    bulk: Callable[[Plan], Iterator[Block | Row]] | None = None
    notation: Notation = POINT
    is_notation_fixed: bool = False
    precision: float = SINGLE_PRECISION
    is_oriented: bool = True  # false if the format does not say which side is the columns
    margin: int = 0  # empty columns to the left, which are gone from the rows
    no_summary: bool = False
    skipped: dict[str, list[int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.take_head()

    def take_head(self) -> None:
        self.head: list[Row] = []
        self.is_whole, size = False, 0
        for row in self.rows:
            self.head.append(row)
            size += min(len(row.cells), _HEAD_CELLS // 6)
            if len(self.head) == _HEAD_ROWS or size > _HEAD_CELLS:
                return
        self.is_whole = True

    def replace_rows(self, rows: Iterator[Row]) -> None:
        self.rows, self.bulk = rows, None
        self.take_head()

    def rest(self, plan: Plan) -> Iterator[Block | Row]:
        return self.bulk(plan) if self.bulk and not self.is_whole else self.rows

    def place(self, line: int, column: int) -> str:
        """`column` counts from 0."""
        return f"{self.unit} {line}, column {self.margin + column + 1}"

    def describe(self) -> str:
        parts = [self.reading]
        for kind, lines in self.skipped.items():
            more = f" and {len(lines) - 8:,} more" if len(lines) > 8 else ""
            parts.append(f"skipped as {kind}: {self.unit} {', '.join(map(str, lines[:8]))}{more}")
        return "; ".join(parts)
