"""A file's one delimiter and its one decimal mark, from its first lines."""

import re
from itertools import pairwise
from operator import add

from treebound_cli.inputs import cells
from treebound_cli.inputs.cells import COMMA, POINT, Notation, Stored, is_number
from treebound_cli.inputs.table import ONE_COLUMN, SPACES, Choices, Table, split
from treebound_cli.refusal import Refusal, quoted, refuse_given

NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}
NAMES[ONE_COLUMN] = "line ends alone"
_ENCLOSED = re.compile(r'"[^"]{0,200}"|[(\[][-\w.]*, ?[-\w.]*[)\]]')  # also R's [,1] and (0,5]
_LABEL_AND_NUMBER = re.compile(r"[^\W\d]\S* +-?\d+,\d+")


def _evidence(line: str, mark: str, has_classes: bool | None) -> tuple[bool, bool, bool]:
    """Whether the mark sets two numbers side by side, leaves a number, and parts the line."""
    found = split(line.replace("\t", " | ") if mark == SPACES else line, mark)
    is_inside = mark == "," and re.search(r",\d[\d.]* +-?\d", line)  # as in 4,5 1,5
    numbers = [is_number(cell) and not is_inside for cell in found if cell]
    is_parted = len(found) > 1 or (mark == ONE_COLUMN and any(numbers))
    has_number = is_parted and any(numbers) and not has_classes
    return any(map(all, pairwise(numbers))), has_number, is_parted


def delimiter(sample: str, choices: Choices) -> str:
    """The mark that fits the most lines best. Spaces are in labels too, so they lose every tie."""
    marks = [mark for mark in NAMES if mark != choices.decimal or '"' in sample]
    sample = _ENCLOSED.sub(lambda cell: "0" if is_number(cell[0].strip('"')) else "V", sample)
    lines = [line.lstrip(" ")[:300] for line in sample.replace('"', "").split("\n")]
    lines = [line for line in lines if line.strip() and not line.startswith("#")][:40]
    if lines and "," in marks and all(map(_LABEL_AND_NUMBER.fullmatch, lines)):
        cause = f"in {quoted(lines[0])} the comma could be a delimiter or a decimal mark"
        raise Refusal(cause, "say --delimiter comma or --decimal comma")
    tally: dict[str, tuple[int, ...]] = dict.fromkeys(marks, (0, 0, 0))
    for line in lines:
        found = {mark: _evidence(line, mark, choices.classes) for mark in marks}
        best = [mark for mark in marks if found[mark] == max(found.values())]
        for mark in {best[0], *set(best) - {SPACES}}:
            tally[mark] = tuple(map(add, tally[mark], found[mark]))
    return max(marks, key=tally.__getitem__) if any(map(any, tally.values())) else ONE_COLUMN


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
