"""A matrix typed in an option, whose entries are exact expressions and are meant as they stand."""

from treebound_cli.inputs import expression, shape
from treebound_cli.inputs.formats import printed
from treebound_cli.inputs.table import Table
from treebound_cli.refusal import Refusal
from treebound_cli.validity.given import Covariances, check_trees, from_entries


def matrix(text: str) -> Covariances:
    """4,1;1,4 or [[4,1],[1,4]], whole or as one triangle."""
    if (text := text.strip()).startswith("[") and not text[1:].lstrip().startswith("["):
        text = text[1:].removesuffix("]")
    table = printed.read(text, lambda: text, False) or Table("", printed.semicolon_rows(text))
    table.unit = "--matrix, row"
    if not (rows := [row.cells for row in (*table.head, *table.rows) if row.cells]):
        raise Refusal("--matrix is empty", "separate the rows by semicolons: --matrix '4,1;1,4'")
    check_trees(max(len(rows), *map(len, rows)), "--matrix is too large")
    spans = [(next(i for i, cell in enumerate(row) if cell), len(row)) for row in rows]
    runs = [shape.Run(line, "", span, span[1]) for line, span in enumerate(spans, 1)]
    found, entries = shape.find(table, runs, None, 0), {}
    for i, row in enumerate(rows):
        for j, column in enumerate(range(*spans[i]), found.span(i)[0]):
            try:
                expression.check_commas(row[max(0, column - 1) : column + 1])
                entries[i, j] = expression.number(row[column])
            except Refusal as refusal:
                raise refusal.within(table.place(i + 1, column)) from None
    return from_entries(len(rows), entries)
