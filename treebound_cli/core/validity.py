"""Whether a matrix can be a covariance matrix, given how its entries were rounded."""

import math
from collections.abc import Callable, Sequence
from operator import mul
from typing import TYPE_CHECKING, Literal, NamedTuple

from treebound_cli.core.digits import brief
from treebound_cli.core.matrices import DenseMatrix, ExactMatrix, Matrix, UniformMatrix
from treebound_cli.core.refusal import Refusal

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles

SINGLE_PRECISION = 1e-7
_DOUBLE_PRECISION = 1e-13

Verdict = Literal["valid", "valid to single precision", "valid within its rounding"]


class Covariances(NamedTuple):
    """A matrix as it was given."""

    matrix: Matrix
    labels: Sequence[str]
    # Half a unit in each entry's last printed place; None for numbers meant as they stand.
    # It is worked out only if the matrix needs it.
    rounding: Callable[[], "Doubles | None"] = lambda: None
    reading: str = ""


def _small_and_valid(matrix: ExactMatrix) -> bool:
    """A Cholesky factorisation without NumPy, whose import would double the time of the call."""
    entries = [[float(entry) for entry in row] for row in matrix.rows]
    scales = [math.sqrt(row[i]) or math.sqrt(math.ulp(0)) for i, row in enumerate(entries)]
    factor: list[list[float]] = []
    for i, row in enumerate(entries):
        new: list[float] = []
        for j, earlier in enumerate(factor):
            entry = row[j] / scales[i] / scales[j]
            if not abs(entry - entries[j][i] / scales[i] / scales[j]) <= _DOUBLE_PRECISION:
                return False
            new.append((entry - sum(map(mul, new, earlier))) / earlier[j])
        pivot = (row[i] > 0) + _DOUBLE_PRECISION - sum(map(mul, new, new))
        if not pivot > 0:
            return False
        factor.append([*new, math.sqrt(pivot)])
    return True


def _uniform_and_valid(matrix: UniformMatrix) -> bool:
    """The matrix is diag(v - c) + c 11', so it is settled without being formed."""
    c = matrix.covariance
    if c >= 0:
        return min(matrix.variances) >= c
    return math.fsum(float(c / (c - v)) for v in matrix.variances) <= 1 + _DOUBLE_PRECISION


def check(given: Covariances) -> Verdict:
    """Refuse an impossible matrix, with a witness in its own labels."""
    matrix = given.matrix
    for label, variance in zip(given.labels, matrix.variances, strict=True):
        if variance < 0:
            raise Refusal(
                f"not a valid covariance matrix: {label} has the negative variance "
                f"{brief(variance)}, which is impossible",
                "check the diagonal; a table of predictions goes to `treebound estimate`",
            )
    if isinstance(matrix, ExactMatrix) and _small_and_valid(matrix):
        return "valid"
    if isinstance(matrix, UniformMatrix) and _uniform_and_valid(matrix):
        return "valid"

    from treebound_cli.core import allowance, witness

    array = matrix.doubles()
    if allowance.valid_to_single_precision(array):
        is_dense = isinstance(matrix, DenseMatrix)
        return "valid to single precision" if is_dense else "valid within its rounding"
    allowed = allowance.entry_allowances(array, given.rounding())
    allowance.check_symmetric(array, allowed, given.labels)
    if found := witness.find(array, allowed):
        raise Refusal(
            f"not a valid covariance matrix (it is not positive semidefinite): "
            f"{found.describe(given.labels)} would have variance {brief(found.variance)}",
            "check those trees' entries. Covariances estimated pair by pair around missing "
            "values are a usual cause: use complete rows only, and export them with all digits",
        )
    return "valid within its rounding"


def unlike_entries(given: Covariances) -> str | None:
    """Evidence that a matrix is not exchangeable in form; None if it is."""
    matrix = given.matrix
    if isinstance(matrix, ExactMatrix):
        above = {entry for i, row in enumerate(matrix.rows) for entry in row[i + 1 :]}
        if len(above) == len(set(matrix.variances)) == 1:
            return None

    from treebound_cli.core import allowance

    array = matrix.doubles()
    allowed = allowance.entry_allowances(array, given.rounding())
    return allowance.unlike_entries(array, allowed, given.labels)
