"""Any supported file or pipe as one Table. The content decides the format, not the name."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from treebound_cli.inputs import cells
from treebound_cli.inputs.formats import (
    aligned,
    delimited,
    json_objects,
    lines,
    notation,
    printed,
    source,
)
from treebound_cli.inputs.formats.source import Source
from treebound_cli.inputs.table import SPACES, Hints, Row, Table
from treebound_cli.refusal import Refusal, refuse_given


def _from_text(file: Source, hints: Hints, is_matrix: bool) -> Table:
    sample, stream = file.text()

    def whole() -> str:
        file.limit_size()
        return stream.read().removeprefix(lines.BOM)

    if hints.delimiter is None:
        if json_objects.OPENING.match(sample):
            return json_objects.read(whole())
        if table := printed.read(sample, whole, is_matrix):
            return table
    table = delimited.read(file, sample, stream, hints)
    if table.delimiter == SPACES:
        aligned.rejoin(table)
    return table


def _from_bytes(file: Source, hints: Hints, is_matrix: bool) -> Table:
    kind = file.kind()
    if kind != "workbook":
        refuse_given("on this file, which is not a workbook", sheet=hints.sheet)
    if kind == "text":
        return _from_text(file, hints, is_matrix)
    refuse_given("on this file, which is not text", delimiter=hints.delimiter)
    if kind == "workbook":
        from treebound_cli.inputs.formats import workbook

        return workbook.read(file.seekable_copy(), hints.sheet)
    from treebound_cli.inputs.formats import arrays

    return arrays.read_npy(file.binary()) if kind == "npy" else arrays.read_arrow(file, kind)


def _drop_margin(table: Table) -> None:
    """Empty columns lie left of the table in a spreadsheet that starts at C4."""
    wide = [row.cells for row in table.head if sum(map(bool, row.cells[:100])) > 1]
    found = wide or [row.cells for row in table.head if row.cells][-1:]
    starts = [next(i for i, cell in enumerate(row) if cell) for row in found]
    if margin := min(starts, default=0):
        rows = chain(table.head, table.rows)
        table.margin = margin
        table.replace_rows(
            row if any(row.cells[:margin]) else Row(row.line, row.padded[margin:], row.delimiter)
            for row in rows
        )


@contextmanager
def opened(
    path: str | None, hints: Hints, how_to_give: str, is_matrix: bool, has_gaps: bool = False
) -> Iterator[Table]:
    with source.opened(path, how_to_give) as file:
        table = _from_bytes(file, hints, is_matrix)
        if table.has_header is None and not has_gaps:
            _drop_margin(table)
        if not any(row.cells for row in table.head):
            raise Refusal("the input holds no numbers", how_to_give)
        for row in table.head:
            if not cells.ELLIPSES.isdisjoint(row.cells) and not row.text.startswith("#"):
                raise cells.truncated(f"{table.unit} {row.line}")
        notation.settle(table, hints.decimal)
        table.has_header = table.has_header if hints.has_header is None else hints.has_header
        table.has_index = table.has_index if hints.has_index is None else hints.has_index
        table.no_summary = hints.no_summary
        yield table
