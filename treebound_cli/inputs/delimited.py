"""Delimited text: which delimiter and decimal mark it uses, and its lines as rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from treebound_cli.core.refusal import Refusal, quoted
from treebound_cli.inputs import cells
from treebound_cli.inputs.cells import COMMA, POINT, Notation
from treebound_cli.inputs.rows import ONE_COLUMN, SPACES, Form, Row, split

NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}
_DIGIT = re.compile("[0-9]")
_FIRST_CELL = re.compile(r"[^,;|\s]*")
_END_COMMENT = re.compile(r'\s#\s[^"]*$')


def is_comment(line: str) -> bool:
    """A line that starts with #N/A, or with a label such as #3, is data."""
    if not line.startswith("#"):
        return False
    first = _FIRST_CELL.findall(line)[0]
    if first.strip("#") == "":  # a spreadsheet fills a cell that is too narrow with ####
        return not re.match(r"##+[,;\t]", line)
    return cells.is_label(first) and not re.fullmatch(r"#\d+", first)


def _fit(lines: list[str], delimiter: str) -> tuple[float, int]:
    """How many lines' worth of digits this delimiter leaves in numbers, and the lines it splits."""
    score, parted = 0.0, 0
    for line in lines:
        try:
            found = [cell for cell in split(line, delimiter) if cell]
        except csv.Error:
            continue
        if len(found) > 1:
            parted += 1
            in_numbers = sum(
                len(_DIGIT.findall(cell)) * (0.9 if " " in cell else 1)
                for cell in found
                if cells.is_number(cell)
            )
            score += in_numbers / max(1, len(_DIGIT.findall(line)))
    return round(score, 6), parted if not score else 0


def _only_labels_hold_spaces(lines: list[str], delimiter: str) -> bool:
    """As in a paste from a spreadsheet, where the 1 of "Tree 1" is no cell of its own."""
    unquoted = (re.sub('("[^"]*")+', "0", line).strip() for line in lines)
    parted = [line.split(delimiter) for line in unquoted if delimiter in line]
    runs = (cell.split() for found in parted for cell in found if not cells.is_number(cell))
    has_run = any(len(words) > 1 and all(map(cells.is_number, words[-2:])) for words in runs)
    return 2 * len(parted) > len(lines) and not has_run


def find_delimiter(sample: str, decimal: str | None) -> str:
    lines = [line.lstrip(" ") for line in sample.split("\n")[:40]]
    lines = [line[:300] for line in lines if line and not is_comment(line)]
    lines = [line[: line.rindex('"')] if line.count('"') % 2 else line for line in lines]
    text = "\n".join(lines)
    candidates = [delimiter for delimiter in NAMES if delimiter in text]
    if decimal == "," and "," in candidates and '"' not in text:
        candidates.remove(",")
    if SPACES in candidates and any(_only_labels_hold_spaces(lines, mark) for mark in "\t;|"):
        candidates.remove(SPACES)
    if len(candidates) == 1 and candidates != [SPACES] and '"' not in text:
        return candidates[0]
    fits = {delimiter: _fit(lines, delimiter) for delimiter in candidates}
    best = max(fits, key=fits.__getitem__, default=ONE_COLUMN)
    # A title may split when the numbers below it do not.
    alone = 0 if best == "," else sum(cells.is_number(x) for x in lines[1:] if " " not in x)
    return best if fits and fits[best] > (alone, 0) else ONE_COLUMN


def find_notation(head: list[Row], delimiter: str | None) -> Notation:
    """By the cells that can be read in one notation only. 1,234 can be read in both."""
    sample = [(row, cell) for row in head for cell in row.cells[:100] if "," in cell or "." in cell]
    if delimiter != ";" and not any("," in cell for _, cell in sample):
        return Notation(".", known=any(POINT.number(c) and not COMMA.number(c) for _, c in sample))
    readings = [(row, cell, POINT.number(cell), COMMA.number(cell)) for row, cell in sample]
    points = sum(bool(point and not comma) for *_, point, comma in readings)
    commas = sum(bool(comma and not point) for *_, point, comma in readings)
    if points or commas:
        return POINT if points >= commas else COMMA
    # Where every number has three decimals, a point is not taken to group thousands.
    data = [row.cells[1:100] for row in head if any("." in cell for cell in row.cells[:100])]
    wholes = any(cell.lstrip("-").isdigit() for row in data for cell in row)
    for row, cell, point, comma in readings:
        if point and comma and ("," in cell or wholes):
            raise Refusal(
                f"line {row.line}, column {row.cells.index(cell) + 1}: {quoted(cell)} could be "
                f"{point} or {comma}, and no other cell tells which",
                "name the decimal mark: --decimal point or --decimal comma",
            )
    return Notation()


def _rows(lines: Iterable[str], delimiter: str, comments: list[Row]) -> Iterator[Row]:
    numbered = enumerate(lines, 1)
    open_quote = re.compile(rf'(?:^|{re.escape(delimiter)}) *"(?:[^"]|"")*$')
    filler = f" \t\n\u00a0{delimiter}" + ('"' if delimiter != ONE_COLUMN else "")
    for number, line in numbered:
        if "#" in line or not line[0].isdigit():
            text = line.strip()
            if is_comment(text):
                comments[:] = [Row(number, text[1:], delimiter)]
                continue
            if "max.print" in text[:60]:
                raise cells.truncated(f"line {number}")
            if not text.strip(filler) or cells.DECORATION.fullmatch(text):
                continue
            if "#" in text:
                line = _END_COMMENT.sub("", line)
        if '"' in line and line.count('"') % 2 and open_quote.search(line):
            for _, more in islice(numbered, 20):  # a label with line breaks in it
                line += more
                if line.count('"') % 2 == 0:
                    break
        yield Row(number, line, delimiter)


def read(lines: Iterable[str], delimiter: str) -> Form:
    comments: list[Row] = []
    name = NAMES.get(delimiter, quoted(delimiter))
    return Form(
        "one column of text" if delimiter == ONE_COLUMN else f"text separated by {name}",
        _rows(lines, delimiter, comments),
        delimiter,
        comments=comments,
    )
