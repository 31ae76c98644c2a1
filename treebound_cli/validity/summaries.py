"""Totals and means in a table's margin, which must not pass for trees."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

from treebound_cli.refusal import Refusal, quoted
from treebound_cli.validity.matrices import Matrix

LABEL = re.compile(
    r"(?i)(?:grand |row |col(?:umn)? )?(?:totals?|sums?|means?|average|avg|median|std(?:ev)?|sd"
    r"|var(?:iance)?|min|max|count|all|overall)(?: predictions?| of .*)?[:.]?"
)
LOOK = 100  # cells of a row or column that are enough to tell


def refusal(what: str) -> Refusal:
    return Refusal(f"{what}, so it is a summary", "delete it; if it is data, say --no-summary")


def kind(
    line: Sequence[float], sums: Sequence[float], count: int, others: Iterable[Sequence[float]]
) -> str | None:
    """Which the line is of `count` others, to its printed decimals, unless it copies one."""
    decimals = [max(0, -int(Decimal(repr(x)).normalize().as_tuple().exponent)) for x in line]
    units = [10.0 ** -(places or max(decimals)) if any(decimals) else 0 for places in decimals]

    def agrees(values: Iterable[float], roundings: float) -> bool:
        pairs = zip(line, values, units, strict=True)
        return all(math.isclose(x, y, rel_tol=2e-7, abs_tol=roundings * u) for x, y, u in pairs)

    is_mean = agrees((total / count for total in sums), 1)
    found = "mean" if is_mean else "total" if agrees(sums, (count + 1) / 2) else None
    return None if found and any(agrees(other, 1) for other in others) else found


def check_margin(matrix: Matrix, labels: Sequence[str]) -> None:
    """A last row and column that are the others' sum or mean."""
    last = len(labels) - 1
    if last < 2:
        return
    columns = [*range(min(last, 10)), last]
    *others, line = ([float(matrix.entry(i, j)) for j in columns] for i in range(last + 1))
    if found := kind(line, [sum(column) for column in zip(*others, strict=True)], last, others):
        raise refusal(f"the last row and column, {quoted(labels[-1])}, are the others' {found}")
