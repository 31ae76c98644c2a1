"""Matrices typed in an option, whose entries are exact expressions and are meant as they stand."""

from collections.abc import Sequence
from fractions import Fraction

from treebound_cli.core import limits
from treebound_cli.core.digits import brief, to_double
from treebound_cli.core.matrices import DenseMatrix, ExactMatrix, Matrix, UniformMatrix
from treebound_cli.core.refusal import Refusal
from treebound_cli.core.validity import Covariances
from treebound_cli.inputs import cells, expression, layout, printed
from treebound_cli.inputs.cells import Notation
from treebound_cli.inputs.grid import Grid
from treebound_cli.inputs.numbers import Run
from treebound_cli.inputs.rows import Row, check_trees


def _in_range(values: Sequence[Fraction], place: str) -> Sequence[Fraction]:
    for value in values:
        if to_double(value) is None:
            raise cells.out_of_range(place, brief(value))
    return values


def _covariances(matrix: Matrix) -> Covariances:
    return Covariances(matrix, [f"T{i + 1}" for i in range(len(matrix.variances))])


def _from_entries(size: int, entries: dict[tuple[int, int], Fraction]) -> Covariances:
    """Where only one of c_ij and c_ji is given, it serves for both."""
    trees = range(size)
    both = {(j, i): value for (i, j), value in entries.items()} | entries
    exact = ExactMatrix([[both[i, j] for j in trees] for i in trees])
    return _covariances(exact if size <= limits.EXACT_TREES else DenseMatrix(exact.doubles()))


def _entry(row: Row, column: int) -> Fraction:
    place = f"--matrix, row {row.line}, column {column + 1}"
    try:
        value = expression.number(row.cells[column])
    except Refusal as refusal:
        raise refusal.within(place) from None
    return _in_range([value], place)[0]


def from_text(text: str) -> Covariances:
    """4,1;1,4 or [[4,1],[1,4]], whole or as one triangle."""
    text = text.strip()
    if text.startswith("[") and not text[1:].lstrip().startswith("["):
        text = text[1:].removesuffix("]")
    form = printed.read(text, lambda: text, is_matrix=True)
    rows = [row for row in (form.rows if form else printed.semicolon_rows(text)) if row.cells]
    if not rows:
        raise Refusal("--matrix is empty", "separate the rows by semicolons: --matrix '4,1;1,4'")
    check_trees(max(len(rows), *(len(row.cells) for row in rows)), "--matrix is too large")
    rows = [Row(number, row.cells) for number, row in enumerate(rows, 1)]
    starts = [next(i for i, cell in enumerate(row.cells) if cell) for row in rows]
    values = [
        [_entry(row, column) for column in range(start, len(row.cells))]
        for row, start in zip(rows, starts, strict=True)
    ]
    # The entries are known by now, so the layout needs only to see where they lie.
    runs = [
        Run(row.line, "" if start else "0", max(1, start), len(row.cells), ())
        for row, start in zip(rows, starts, strict=True)
    ]
    found = layout.find(Grid(rows, iter(()), Notation(), False, False, "", "--matrix, row"), runs)
    entries = {
        (i, j): value
        for i, row in enumerate(values)
        for j, value in enumerate(row, found.span(i)[0])
    }
    return _from_entries(len(rows), entries)


def from_lists(variances: Sequence[Fraction], covariances: Sequence[Fraction]) -> Covariances:
    """The variances, and the upper triangle row by row or one value for every pair."""
    size = len(variances)
    check_trees(size, f"--variances has {size:,} values")
    _in_range([*variances, *covariances], "--variances and --covariances")
    if len(covariances) == 1 and size > 1:
        return _covariances(UniformMatrix(variances, covariances[0]))
    pairs = size * (size - 1) // 2
    if len(covariances) != pairs and (pairs or any(covariances)):
        raise Refusal(
            f"with B = {size}, --covariances must list {pairs}, but lists {len(covariances)}",
            "list the upper triangle row by row (c12,c13,c23), or give one value for every pair",
        )
    above = ((i, j) for i in range(size) for j in range(i + 1, size))
    entries = dict(zip(above, covariances, strict=False))
    return _from_entries(size, entries | {(i, i): v for i, v in enumerate(variances)})
