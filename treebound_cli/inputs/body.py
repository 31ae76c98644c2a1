"""The rows below the header, without what is not data, and their cells as numbers."""

import math
import re
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from treebound_cli import limits
from treebound_cli.inputs import asides, cells
from treebound_cli.inputs.layout import Layout
from treebound_cli.inputs.table import LOOK, SPACES, Block, Plan, Row, Table
from treebound_cli.refusal import Refusal, quoted


def _second_table(table: Table, row: Row) -> Refusal:
    cause = f"{quoted(' '.join(row.filled))} lies between numbers, so there is a second table"
    return Refusal(f"{table.unit} {row.line}: {cause}", "give one table alone")


def _check_nothing_beside(table: Table, found: Layout) -> None:
    rows = [found.header, *found.data] if found.header else found.data
    for column in range(1, min(found.width, LOOK) - 1):
        if len(rows) > 1 and not any(row.cell(column) for row in rows):
            cause = "its values are missing, or a second table lies beside the first"
            fix = "fill it in, or give one table alone; if empty cells are out of bag, add --oob"
            raise Refusal(f"column {table.margin + column + 1} is empty: {cause}", fix)


def _digits(number: str) -> tuple[int, int]:
    """After the decimal mark, and in the exponent."""
    form = re.fullmatch(r"[-+]?\d*[.,](\d+)(?:[eEdD][-+](\d+))?", number)
    return (len(form[1]), len(form[2] or "")) if form else (0, 0)


def _check_not_cut(table: Table, found: Layout, last: Row) -> None:
    """Where the numbers are all printed alike, the file's last one must be too."""
    printed = [cell for row in found.data[:LOOK] for cell in row.cells[found.labels :][-5:]]
    forms = [_digits(cell) for cell in printed[:-1] if cells.is_number(cell)]
    own = _digits(number := last.cells[-1])
    forms = [form for form in forms if any(form) or number.isdigit()]
    if len(forms) > 1 and len(set(forms)) == 1 and cells.is_number(number):
        decimals, powers = usual = forms[0]
        if own[1] == 1 < powers or (own < usual and (powers or decimals > 3) and table.is_unended):
            cause = f"line {last.line}: the number {quoted(number)} is cut short"
            raise Refusal(cause, "export the file again, or write the number like the others")


def pieces(
    table: Table, found: Layout, plan: Plan | None, is_text: Callable[[str], bool] = lambda _: False
) -> Iterator[Block | Row]:
    """Without a plan, only rows. Those whose label `is_text` accepts may hold anything."""
    choices, header = table.choices, found.header.cells if found.header else None
    if choices.is_matrix and header and cells.is_number(header[0]):
        header = None  # 0,1 may well be a row of the matrix too
    if found.header or not choices.oob:
        _check_nothing_beside(table, found)
    rest = table.bulk(plan) if plan and table.bulk and not table.is_whole else table.rows
    words: list[Row] = []
    label, last = "", None
    for piece in chain(found.body, rest):
        if isinstance(piece, Row) and piece.cells:
            first = piece.cells[0]
            if piece.cells == header:
                if choices.is_matrix or words:
                    raise _second_table(table, [*words, piece][0])
                seen = {c for r in found.data if r.cells != header for c in r.cells[found.labels :]}
                if seen.issuperset(found.names[found.labels :]):
                    cause = f"{table.unit} {piece.line} repeats the header, but could be data"
                    raise Refusal(cause, "delete it, or give the columns names such as tree_1")
                table.skipped.setdefault("a repeated header", []).append(piece.line)
                continue
            if asides.is_comment(piece, found.width):
                asides.skip(table, piece, "a comment", found.data[0])
                continue
            if asides.is_words(piece) and not (choices.classes or choices.oob or is_text(first)):
                is_label = cells.stem(first) == cells.stem(label) or first in found.names
                if len(piece.cells) > 1 or not is_label:  # not a row that has lost its numbers
                    words.append(piece)
                    continue
            label = first
        elif isinstance(piece, Row) and not choices.oob:
            continue
        if words:
            raise _second_table(table, words[0])
        yield (last := piece)
    for row in words:
        if len(row.cells) >= found.width > 1 and row.delimiter != SPACES:
            raise table.bad_cell(row.line, found.labels, row.cell(found.labels))
        asides.skip(table, row, "a footnote", found.data[0])
    if last is None:
        raise Refusal("the table has labels but no numbers", "give them, or say --no-header")
    if table.delimiter and last is piece and isinstance(last, Row) and last.cells:
        _check_not_cut(table, found, last)


def doubles(found: Sequence[str], table: Table, has_gaps: bool = False) -> "array[float]":
    """As far as the cells are numbers: the caller refuses the first that is not."""
    values = array("d")
    if len(found) > limits.EXACT_TREES and (table.delimiter or table.notation.decimal == "."):
        from treebound_cli.inputs.formats import plain

        pointed = plain.with_points(";".join(found), ";", table.notation.decimal)
        parsed = plain.doubles(f"[{pointed}]".encode("ascii", "replace")) if pointed else None
        if parsed and len(parsed) == 8 * len(found):
            values.frombytes(parsed)
            return values
    for cell in found:
        is_gap = has_gaps and cell in cells.MISSING and not cell.startswith("#")
        if math.isinf(value := cells.to_float(table.notation.number(cell) or "inf")) and not is_gap:
            break
        values.append(math.nan if is_gap else value)
    return values
