"""Whether a matrix can be a covariance matrix, given how its entries were rounded."""

import math
from collections.abc import Sequence
from operator import mul
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from treebound_cli.numerics.digits import short_text
from treebound_cli.refusal import Refusal
from treebound_cli.validity import uniform
from treebound_cli.validity.given import Covariances, from_array
from treebound_cli.validity.matrices import DenseMatrix, Entry, ExactMatrix, UniformMatrix

if TYPE_CHECKING:
    from treebound_cli.numerics.arrays import Doubles
    from treebound_cli.validity.allowance import Rounded

_DOUBLE_PRECISION = 1e-13
_LOWEST_AVERAGE = -0.05  # times the variance that the average would have if independent

Verdict = Literal["valid", "valid to single precision", "valid within its rounding"]


class Valid(NamedTuple):
    """A matrix that has passed."""

    given: Covariances
    verdict: Verdict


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


def _rounded(given: Covariances, array: "Doubles") -> "Rounded":
    from treebound_cli.validity.allowance import Rounded

    return Rounded(array, given.half_units() if given.half_units else None, given.precision)


def _valid_as_it_stands(array: "Doubles", precision: float) -> bool:
    """The ordinary case, which needs no knowledge of how the entries were printed."""
    from treebound_cli.validity.allowance import Rounded
    from treebound_cli.validity.cholesky import factorise

    # A tree of variance 0 gets a scale so small that only zeros in its row can pass.
    scales = array.diagonal().clip(min=math.ulp(0)) ** 0.5
    is_symmetric = Rounded(array, None, precision).asymmetry() is None
    return is_symmetric and factorise(array, scales, precision) is not None


def _check_within_rounding(given: Covariances, array: "Doubles") -> None:
    from treebound_cli.validity import witness

    rounded = _rounded(given, array)
    rounded.check_symmetric(given.labels)
    if found := rounded.covariance_above_variances() or witness.find(array, rounded.allowances()):
        raise found.refusal(given.labels)
    unit = float(array.diagonal().max()) or 1.0
    total = math.fsum(float((row / unit).sum()) for row in array)
    trace = float((array.diagonal() / unit).sum())
    if total < _LOWEST_AVERAGE * trace:
        raise Refusal(
            f"the average of these trees would have variance "
            f"{short_text(total / array.size * unit)}: the matrix is impossible, or has too few "
            "digits to answer from",
            "export it with more digits",
        )


def _verdict(given: Covariances) -> Verdict:
    matrix = given.matrix
    variances: Sequence[Entry] = matrix.variances
    for label, variance in zip(given.labels, variances, strict=True):
        if variance < 0:
            raise Refusal(
                f"not a valid covariance matrix: {label} has the negative variance "
                f"{short_text(variance)}, which is impossible",
                "check the diagonal; a table of predictions goes to `treebound estimate`",
            )
    if isinstance(matrix, UniformMatrix):
        if uniform.witness(matrix, _DOUBLE_PRECISION) is None:
            return "valid"
        if found := uniform.witness(matrix, given.precision):
            raise found.refusal(given.labels)
        return "valid within its rounding"
    if isinstance(matrix, ExactMatrix) and _small_and_valid(matrix):
        return "valid"
    array = matrix.array
    if not _valid_as_it_stands(array, given.precision):
        _check_within_rounding(given, array)
    elif isinstance(matrix, DenseMatrix):
        return "valid to single precision"
    return "valid within its rounding"


def check(matrix: Covariances | Valid | Any) -> Valid:
    """Refuse an impossible matrix, with a witness in its own labels. It may be any array."""
    if isinstance(matrix, Valid):
        return matrix
    given = matrix if isinstance(matrix, Covariances) else from_array(matrix)
    return Valid(given, _verdict(given))


def unlike_entries(given: Covariances) -> str | None:
    """Evidence that a matrix is not exchangeable in form; None if it is."""
    matrix = given.matrix
    assert not isinstance(matrix, UniformMatrix), "only `variance` takes lists"
    if isinstance(matrix, ExactMatrix):
        above = {entry for i, row in enumerate(matrix.rows) for entry in row[i + 1 :]}
        if len(above) == len(set(matrix.variances)) == 1:
            return None
    return _rounded(given, matrix.array).unlike_entries(given.labels)
