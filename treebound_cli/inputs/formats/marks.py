"""A file's one delimiter and its one decimal mark, from its first lines."""

import csv
import re
from contextlib import suppress
from itertools import pairwise

from treebound_cli.inputs import cells
from treebound_cli.inputs.cells import COMMA, POINT, Notation, Stored, is_number
from treebound_cli.inputs.table import ONE_COLUMN, SPACES, Choices, Table, split
from treebound_cli.refusal import Refusal, quoted, refuse_given

NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}


def _is_run(cell: str, mark: str) -> bool:
    """Two numbers in one cell. 1 200 is one, but not between commas, as in 4,1 200,5."""
    words = re.split(" +", cell)[-2:]
    return len(words) == 2 and all(map(is_number, words)) and (mark == "," or not is_number(cell))


def _cut(line: str, marks: list[str]) -> tuple[str, list[str]]:
    """At the first mark that parts the line, and leaves no run of numbers in a cell."""
    for mark in marks:
        with suppress(csv.Error):
            found = split(line, mark)
            bare = (cell for cell in found if f'"{cell}"' not in line)
            if len(found) > 1 and not any(_is_run(cell, mark) for cell in bare):
                return mark, found
    return ONE_COLUMN, [line.strip()]


def delimiter(sample: str, choices: Choices) -> str:
    """The one that sets the most numbers side by side; then the most numbers, then lines."""
    marks = [mark for mark in NAMES if mark != choices.decimal or '"' in sample]
    tally = {mark: [0, 0, 0] for mark in (*marks, ONE_COLUMN)}
    sample = re.sub('"[^"]{0,80}"', lambda quoted: quoted[0].replace("\n", " "), sample)
    for line in re.sub(r"\[,\d+\]|\[\d+,\]", "V", sample).split("\n")[:40]:  # R's labels
        if (line := line.lstrip(" ")[:300]) and not line.startswith("#"):
            mark, found = _cut(line[: line.rindex('"')] if line.count('"') % 2 else line, marks)
            numbers = [is_number(cell) for cell in found if cell]
            counts = sum(map(all, pairwise(numbers))), sum(numbers), 1
            tally[mark] = [sum(pair) for pair in zip(tally[mark], counts, strict=True)]
    return max(tally, key=tally.__getitem__)


def notation(table: Table, decimal: str | None) -> Notation:
    """From the cells that can be read in one notation only."""
    rows = [row for row in table.head if not row.cell(0).startswith("#")]
    texts = [(row, cell) for row in rows for cell in row.cells[:30] if not isinstance(cell, Stored)]
    has_marks = table.delimiter or any(is_number(cell) and not cell.isdigit() for _, cell in texts)
    if table.is_notation_fixed or not has_marks:
        refuse_given("on this file, whose numbers have no decimal mark to choose", decimal=decimal)
        return Notation(may_group=False)
    if not (decimal or table.delimiter == ";" or any("," in c and is_number(c) for _, c in texts)):
        return Notation(may_group=False)
    read = [(row, cell, POINT.number(cell), COMMA.number(cell)) for row, cell in texts]
    points = [point for _, _, point, comma in read if point and not comma]
    commas = [comma for _, _, point, comma in read if comma and not point]
    whole = [a for row, cell, a, b in read if a and a == b and cell is not row.cells[0]]
    for row, cell, point, comma in () if decimal or points or commas else read:
        # Where every number has three decimals, a point is not taken to group thousands.
        if point != comma and ("," in cell or whole):
            place = table.place(row.line, row.cells.index(cell))
            cause = f"{quoted(cell)} could be {point} or {comma}, and no other cell tells which"
            fix = "name the decimal mark: --decimal point or --decimal comma"
            raise Refusal(f"{place}: {cause}", fix)
    mark = decimal or ("." if len(points) >= len(commas) else ",")
    certain = commas if mark == "," else points
    table.reading += "; decimal commas" if mark == "," else ""
    is_large = any(abs(cells.to_float(number)) >= 100 for number in certain + whole)
    return Notation(mark, may_group=is_large or bool(decimal and not certain))
