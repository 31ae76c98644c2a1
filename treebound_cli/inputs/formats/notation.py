"""A file's one decimal mark, from the cells that can be read in one notation only."""

from treebound_cli.inputs import cells
from treebound_cli.inputs.cells import COMMA, POINT, Notation, Stored
from treebound_cli.inputs.table import Table
from treebound_cli.refusal import Refusal, quoted, refuse_given


def settle(table: Table, decimal: str | None) -> None:
    rows = [row for row in table.head if not row.text.startswith("#")]
    texts = [(row, cell) for row in rows for cell in row.cells[:30] if not isinstance(cell, Stored)]
    if table.is_notation_fixed or (
        table.delimiter is None
        and not any(cells.is_number(c) and not c.isdigit() for _, c in texts)
    ):
        refuse_given("on this file, whose numbers have no decimal mark to choose", decimal=decimal)
        table.notation = Notation(may_group=False)
        return
    has_commas = table.delimiter == ";" or any("," in cell for _, cell in texts)
    if not (has_commas or decimal):
        table.notation = Notation(may_group=False)
        return
    readings = [(row, cell, POINT.number(cell), COMMA.number(cell)) for row, cell in texts]
    points = [point for _, _, point, comma in readings if point and not comma]
    commas = [comma for _, _, point, comma in readings if comma and not point]
    in_doubt = [
        reading for reading in readings if reading[2] and reading[3] and reading[2] != reading[3]
    ]
    whole = [
        point
        for row, cell, point, comma in readings
        if point and point == comma and cell is not row.cells[0]
    ]
    if decimal is None and not (points or commas):
        # Where every number has three decimals, a point is not taken to group thousands.
        for row, cell, point, comma in in_doubt:
            if "," in cell or whole:
                raise Refusal(
                    f"{table.place(row.line, row.cells.index(cell))}: {quoted(cell)} could be "
                    f"{point} or {comma}, and no other cell tells which",
                    "name the decimal mark: --decimal point or --decimal comma",
                )
    mark = decimal or ("." if len(points) >= len(commas) else ",")
    certain = commas if mark == "," else points
    is_large = any(abs(cells.to_float(number)) >= 100 for number in certain + whole)
    table.notation = Notation(mark, may_group=is_large or bool(decimal and not certain))
    if mark == ",":
        table.reading += "; decimal commas"
