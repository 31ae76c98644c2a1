"""A matrix as it was given, before it is checked: from entries, from lists or from an array."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import combinations
from typing import TYPE_CHECKING, Any, NamedTuple

from treebound_cli import limits
from treebound_cli.numerics.digits import short_text, to_double
from treebound_cli.numerics.domains import exact
from treebound_cli.refusal import Refusal
from treebound_cli.validity.matrices import DenseMatrix, ExactMatrix, UniformMatrix

if TYPE_CHECKING:
    from treebound_cli.numerics.arrays import Doubles

SINGLE_PRECISION, HALF_PRECISION = 1e-7, 1e-3


class Covariances(NamedTuple):
    matrix: ExactMatrix | DenseMatrix | UniformMatrix
    labels: Sequence[str]
    # Half a unit in each entry's last place, worked out only if the matrix needs it.
    half_units: Callable[[], "Doubles"] | None = None
    precision: float = SINGLE_PRECISION  # of the arithmetic that made it
    reading: str = ""


def numbered(size: int) -> list[str]:
    return [f"T{number}" for number in range(1, size + 1)]


def check_trees(count: int, evidence: str) -> None:
    if count > limits.TREES:
        raise Refusal(
            f"{evidence}, and the limit is {limits.TREES:,} trees",
            "use fewer trees, and extend the result with `treebound exchangeable --pool -B ...` "
            "or, from per-tree predictions, `treebound estimate -B ...`",
        )


def _check_range(entries: Sequence[Fraction]) -> None:
    for entry in entries:
        if to_double(entry) is None:
            cause = f"{short_text(entry)} is outside the limit of a double's range, 1e-308 to 1e308"
            raise Refusal(cause, "change the unit of the values")


def from_entries(size: int, entries: dict[tuple[int, int], Fraction]) -> Covariances:
    """Where only one of c_ij and c_ji is given, it serves for both."""
    _check_range(list(entries.values()))
    both = {(j, i): value for (i, j), value in entries.items()} | entries
    matrix = ExactMatrix([[both[i, j] for j in range(size)] for i in range(size)])
    is_small = size <= limits.EXACT_TREES
    return Covariances(matrix if is_small else DenseMatrix(matrix.array), numbered(size))


def from_lists(variances: Sequence[Fraction], covariances: Sequence[Fraction]) -> Covariances:
    """The variances, and the upper triangle row by row or one value for every pair."""
    size = len(variances)
    check_trees(size, f"--variances has {size:,} values")
    if len(covariances) == 1 and size > 1:
        _check_range([*variances, *covariances])
        return Covariances(UniformMatrix(variances, covariances[0]), numbered(size))
    pairs = size * (size - 1) // 2
    if not size or (len(covariances) != pairs and (pairs or any(covariances))):
        raise Refusal(
            f"with B = {size}, --covariances must list {pairs}, but "
            + (f"lists {len(covariances)}" if covariances else "is missing"),
            "list the upper triangle row by row (c12,c13,c23), or give one value for every pair: "
            "--covariances 0 for independent trees",
        )
    entries = dict(zip(combinations(range(size), 2), covariances, strict=False))
    return from_entries(size, entries | {(i, i): v for i, v in enumerate(variances)})


def from_array(values: Any) -> Covariances:
    import numpy as np

    from treebound_cli.numerics.arrays import array_of

    array = array_of(values, "the matrix", 2)
    size, width = array.shape
    check_trees(size, f"the matrix has {size:,} rows")
    if size != width:
        cause = f"a covariance matrix is square, but this has {size:,} rows of {width:,} numbers"
        raise Refusal(cause, "a table of per-tree predictions goes to `estimate`")
    if size <= limits.EXACT_TREES:
        given = from_entries(size, {(i, j): exact(x) for (i, j), x in np.ndenumerate(array)})
    else:
        doubles = array_of(array, "the matrix", 2, float)
        given = Covariances(DenseMatrix(doubles), numbered(size))
        if not np.isfinite(doubles).all():
            raise Refusal("an entry of the matrix is not a finite number", "fill it in")
    return given._replace(precision=HALF_PRECISION) if array.dtype == np.float16 else given
