"""Delimited text, and which delimiter it uses."""

import csv
import io
import re

from treebound_cli.inputs import cells
from treebound_cli.inputs.formats.lines import Lines
from treebound_cli.inputs.formats.source import Source
from treebound_cli.inputs.table import ONE_COLUMN, SPACES, Hints, Table, split
from treebound_cli.refusal import quoted

NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", SPACES: "spaces"}
_DIGIT = re.compile("[0-9]")
_R_LABEL = re.compile(r"\[,\d+\]|\[\d+,\]")
_DECLARED = re.compile(r'(?i)"?sep=([^\w\n"])"?[,;]*\n')  # Excel's first line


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


def _commas_fit_every_line(lines: list[str]) -> bool:
    """And are no decimal marks: none is between digits, or the first line is three bare names."""
    unquoted = [re.sub('("[^"]*")+', "x", line) for line in lines]
    is_header = re.fullmatch(r"\S*,[^\d\s]+,\S*", unquoted[0])
    is_even = len({line.count(",") for line in unquoted}) == 1 and "," in unquoted[0]
    return is_even and bool(is_header or not re.search(r"\d,\d", "\n".join(unquoted)))


def _find_delimiter(sample: str, decimal: str | None) -> str:
    lines = [_R_LABEL.sub("V", line).lstrip(" ") for line in sample.split("\n")[:40]]
    lines = [line[:300] for line in lines if line and not line.startswith("#")]
    lines = [line[: line.rindex('"')] if line.count('"') % 2 else line for line in lines]
    text = "\n".join(lines)
    candidates = [delimiter for delimiter in NAMES if delimiter in text]
    if decimal == "," and "," in candidates and '"' not in text:
        candidates.remove(",")
    if SPACES in candidates and (
        any(_only_labels_hold_spaces(lines, mark) for mark in "\t;|")
        or ("," in candidates and _commas_fit_every_line(lines))
    ):
        candidates.remove(SPACES)
    if len(candidates) == 1 and candidates != [SPACES] and '"' not in text:
        return candidates[0]
    fits = {delimiter: _fit(lines, delimiter) for delimiter in candidates}
    best = max(fits, key=fits.__getitem__, default=ONE_COLUMN)
    # A title may split when the numbers below it do not.
    first = lines[0].strip() if lines else ""
    is_title = best != "," and (
        cells.is_number(first) or any(map(cells.is_label, first.split(best)))
    )
    alone = sum(cells.is_number(x) for x in lines[1:] if " " not in x) if is_title else 0
    return best if fits and fits[best] > (alone, 0) else ONE_COLUMN


def read(file: Source, sample: str, stream: io.TextIOWrapper, hints: Hints) -> Table:
    declared = _DECLARED.match(sample)
    delimiter = hints.delimiter or (
        declared[1] if declared else _find_delimiter(sample, hints.decimal)
    )
    lines = Lines(file, sample, stream, delimiter)
    if declared:
        stream.readline()
        lines.count = 1
    name = f"text separated by {NAMES.get(delimiter, quoted(delimiter))}"
    table = Table(
        "one column of text" if delimiter == ONE_COLUMN else name, lines.rows(), delimiter=delimiter
    )
    table.bulk = lambda plan: lines.bulk(plan, table.notation.decimal)
    return table
