"""A matrix typed in an option, whose entries are exact expressions and are meant as they stand."""

from fractions import Fraction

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
    values: list[list[Fraction]] = [[] for _ in rows]
    spans = [(next(i for i, cell in enumerate(row) if cell), len(row)) for row in rows]
    for i, row in enumerate(rows):
        for column in range(*spans[i]):
            try:
                expression.check_commas(row[max(0, column - 1) : column + 1])
                values[i].append(expression.number(row[column]))
            except Refusal as refusal:
                raise refusal.within(table.place(i + 1, column)) from None
    runs = [shape.Run(line, "", span, span[1]) for line, span in enumerate(spans, 1)]
    span = shape.find(table, runs, None, 0).span
    entries = {(i, j): x for i, row in enumerate(values) for j, x in enumerate(row, span(i)[0])}
    return from_entries(len(rows), entries)
