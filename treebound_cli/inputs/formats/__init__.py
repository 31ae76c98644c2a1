"""Any supported file or pipe as one Table. The content decides the format, not the name."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain

from treebound_cli.inputs import cells
from treebound_cli.inputs.formats import aligned, delimited, json_objects, marks, printed, source
from treebound_cli.inputs.table import SPACES, Choices, Row, Table
from treebound_cli.refusal import Refusal, refuse_given


def _from_text(file: source.Source, choices: Choices) -> Table:
    sample, stream = file.text()

    def whole() -> str:
        file.limit_size()
        return stream.read().removeprefix(delimited.BOM)

    if choices.delimiter is None and json_objects.OPENING.match(sample):
        return json_objects.read(whole())
    if choices.delimiter is None and (table := printed.read(sample, whole, choices.is_matrix)):
        return table
    table = delimited.Lines(file, sample, stream, choices).table
    if table.delimiter == SPACES and any(row.cells for row in table.head):
        aligned.rejoin(table)
    return table


def _from_bytes(file: source.Source, choices: Choices) -> Table:
    if file.kind != "workbook":
        refuse_given("on this file, which is not a workbook", sheet=choices.sheet)
    if file.kind == "text":
        return _from_text(file, choices)
    refuse_given("on this file, which is not text", delimiter=choices.delimiter)
    if file.kind == "workbook":
        from treebound_cli.inputs.formats import workbook

        return workbook.read(file.seekable_copy(), choices.sheet)
    from treebound_cli.inputs.formats import arrays

    return arrays.read_npy(file.binary()) if file.kind == "npy" else arrays.read_arrow(file)


def _drop_margin(table: Table) -> None:
    """Empty columns lie left of the table in a spreadsheet that starts at C4."""
    filled = [row for row in table.head if row.cells]
    wide = [row for row in filled if len(row.filled) > 1] or filled[-1:]
    if margin := min(next(i for i, cell in enumerate(row.cells) if cell) for row in wide):
        rows, table.margin = chain(table.head, table.rows), margin
        moved = (r if any(r.cells[:margin]) else Row(r.line, r.padded[margin:]) for r in rows)
        table.replace_rows(moved)


@contextmanager
def opened(path: str | None, choices: Choices, how_to_give: str) -> Iterator[Table]:
    with source.opened(path, how_to_give) as file:
        table = _from_bytes(file, choices)
        if not any(row.cells for row in table.head):
            raise Refusal("the input holds no numbers", how_to_give)
        if table.has_header is None and not choices.oob:
            _drop_margin(table)
        for row in table.head:
            if not (cells.ELLIPSES.isdisjoint(row.cells) or row.text.lstrip().startswith("#")):
                raise cells.truncated(f"{table.unit} {row.line}")
        table.choices, table.notation = choices, marks.notation(table, choices.decimal)
        table.has_header = table.has_header if choices.has_header is None else choices.has_header
        table.has_index = table.has_index if choices.has_index is None else choices.has_index
        yield table
