"""A row of a table. A line is split into cells only if someone asks for them."""

import csv
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from treebound_cli.core import limits
from treebound_cli.core.refusal import Refusal

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles

SPACES = " "
ONE_COLUMN = "\n"  # as a delimiter, it splits no line
_SPACED_CELL = re.compile(r'"((?:[^"]|"")*)"(?=\s|$)|([^ \t\n]+)')


def check_trees(count: int, evidence: str) -> None:
    if count > limits.TREES:
        raise Refusal(
            f"{evidence}, and the limit is {limits.TREES:,} trees",
            "use fewer trees, and extend the result with `treebound exchangeable --pool -B ...` "
            "or, from per-tree predictions, `treebound estimate -B ...`",
        )


def split(line: str, delimiter: str) -> list[str]:
    if delimiter == SPACES:
        if line.isascii() and '"' not in line:
            return line.split()
        found = _SPACED_CELL.findall(line)
        return [bare.strip() or text.replace('""', '"').strip() for text, bare in found]
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    if delimiter == ONE_COLUMN:
        return [line.strip().removeprefix('"').removesuffix('"').strip()]
    tight = re.sub(f'" +(?={re.escape(delimiter)}|$)', '"', line) if '" ' in line else line
    reader = csv.reader([tight], delimiter=delimiter, skipinitialspace=True, strict=True)
    return [cell.strip() for cell in next(reader)]


def cell_text(value: object) -> str:
    """A cell of a format that stores numbers as numbers, with the fewest digits that keep it."""
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value).strip()


class Row:
    __slots__ = ("_cells", "content", "delimiter", "line")

    def __init__(
        self, line: int, content: "str | list[str] | Doubles", delimiter: str = ","
    ) -> None:
        self.line = line
        self.content = content
        self.delimiter = delimiter
        self._cells: list[str] | None = None

    @property
    def cells(self) -> list[str]:
        """Without the empty cells that trailing separators leave."""
        if self._cells is None:
            if isinstance(self.content, str):
                try:
                    cells = split(self.content, self.delimiter)
                except csv.Error as error:
                    raise Refusal(
                        f"line {self.line}: a quoted cell cannot be read ({error})",
                        "check its quotes, or name the separator with --delimiter",
                    ) from None
            elif isinstance(self.content, list):
                cells = self.content
            else:
                cells = [cell_text(value) for value in self.content.tolist()]
            end = len(cells)
            while end and not cells[end - 1]:
                end -= 1
            self._cells = cells if end == len(cells) else cells[:end]
        return self._cells


class Form(NamedTuple):
    """A file of any format as rows of cells."""

    name: str
    rows: Iterator[Row]
    delimiter: str | None = None  # of delimited text
    has_header: bool | None = None  # where the format itself says so
    has_index: bool | None = None
    unit: str = "line"
    comments: list[Row] | None = None  # the latest comment lines, filled as rows are read
