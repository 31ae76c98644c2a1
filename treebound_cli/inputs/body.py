"""The rows below the header, without what is not data, and their cells as numbers."""

import math
from array import array
from collections.abc import Callable, Iterator, Sequence
from itertools import chain

from treebound_cli import limits
from treebound_cli.inputs import asides, cells
from treebound_cli.inputs.layout import Layout, no_numbers
from treebound_cli.inputs.table import Block, Plan, Row, Table
from treebound_cli.refusal import Refusal, quoted

Labelled = Callable[[str], bool]


def second_table(table: Table, row: Row) -> Refusal:
    return Refusal(
        f"{table.unit} {row.line}: {quoted(' '.join(asides.filled(row)))} lies between rows of "
        "numbers, so the file holds a second table",
        "give one table alone",
    )


def _skip_repeated_header(table: Table, layout: Layout, row: Row) -> None:
    seen = {cell for r in layout.data if r.cells != row.cells for cell in r.cells[layout.labels :]}
    if seen.issuperset(layout.names[layout.labels :]):
        cause = f"{table.unit} {row.line} repeats the header, but could be data"
        raise Refusal(cause, "delete it, or give the columns names such as tree_1")
    table.skipped.setdefault("a repeated header", []).append(row.line)


def pieces(
    table: Table, layout: Layout, plan: Plan, is_matrix: bool, labelled: Labelled | None = None
) -> Iterator[Block | Row]:
    """Rows whose label `labelled` accepts are passed on whatever they hold."""
    header = layout.header.cells if layout.header else None
    if is_matrix and header and cells.is_number(header[0]):
        header = None  # 0,1 may well be a row of the matrix too
    words: list[Row] = []
    last_stem, has_data = None, False
    for piece in chain(layout.body, table.rest(plan)):
        if isinstance(piece, Row) and piece.cells:
            first = piece.cells[0]
            if piece.cells == header:
                if is_matrix or words:
                    raise second_table(table, words[0] if words else piece)
                _skip_repeated_header(table, layout, piece)
                continue
            if asides.is_comment(piece, layout.width):
                asides.skip(table, "a comment", piece)
                continue
            is_label = len(piece.cells) == 1 and (
                cells.stem(first) == last_stem or first in layout.names
            )
            may_be_text = plan.has_classes or plan.has_gaps or (labelled and labelled(first))
            if asides.is_words(piece) and not (is_label or may_be_text):
                words.append(piece)
                continue
            last_stem = cells.stem(first)
        elif isinstance(piece, Row) and not plan.has_gaps:
            continue
        if words:
            raise second_table(table, words[0])
        has_data = True
        yield piece
    for row in words:
        if len(row.cells) >= layout.width > 1 and not asides.is_prose(row):
            place = table.place(row.line, layout.labels)
            raise cells.bad_cell(place, row.cells[layout.labels], table.notation)
        asides.skip(table, "a footnote", row)
    if not has_data:
        raise no_numbers()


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
        if has_gaps and cell in cells.MISSING and not cell.startswith("#"):
            values.append(math.nan)
        elif (number := table.notation.number(cell)) and math.isfinite(
            value := cells.to_float(number)
        ):
            values.append(value)
        else:
            break
    return values
