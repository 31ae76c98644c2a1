"""A matrix typed in an option, whose entries are exact expressions and are meant as they stand."""

from fractions import Fraction

from treebound_cli.inputs import expression, shape
from treebound_cli.inputs.formats import printed
from treebound_cli.inputs.shape import Run
from treebound_cli.inputs.table import Table
from treebound_cli.refusal import Refusal
from treebound_cli.validity.given import Covariances, check_trees, from_entries


def matrix(text: str) -> Covariances:
    """4,1;1,4 or [[4,1],[1,4]], whole or as one triangle."""
    text = text.strip()
    if text.startswith("[") and not text[1:].lstrip().startswith("["):
        text = text[1:].removesuffix("]")
    table = printed.read(text, lambda: text, is_matrix=False) or Table(
        "", printed.semicolon_rows(text)
    )
    table.unit = "--matrix, row"
    rows = [row.cells for row in (*table.head, *table.rows) if row.cells]
    if not rows:
        raise Refusal("--matrix is empty", "separate the rows by semicolons: --matrix '4,1;1,4'")
    check_trees(max(len(rows), *map(len, rows)), "--matrix is too large")

    def entry(line: int, column: int) -> Fraction:
        try:
            expression.check_commas(rows[line - 1][max(0, column - 1) : column + 1])
            return expression.number(rows[line - 1][column])
        except Refusal as refusal:
            raise refusal.within(table.place(line, column)) from None

    spans = [(next(i for i, cell in enumerate(row) if cell), len(row)) for row in rows]
    values = [
        [entry(line, column) for column in range(*span)] for line, span in enumerate(spans, 1)
    ]
    runs = [Run(line, "", span, span[1]) for line, span in enumerate(spans, 1)]
    found = shape.find(table, runs, None, 0)
    entries = {
        (i, j): value
        for i, row in enumerate(values)
        for j, value in enumerate(row, found.span(i)[0])
    }
    return from_entries(len(rows), entries)
