"""One v and one c from a covariance matrix."""

from fractions import Fraction
from functools import cache

from treebound_cli.commands.shared import files
from treebound_cli.commands.shared.like_trees import EXCHANGEABLE, HOW_TO_GIVE, LikeTrees
from treebound_cli.core import covariance, validity
from treebound_cli.core.digits import DOUBLE_DIGITS, brief
from treebound_cli.core.refusal import Refusal
from treebound_cli.result import Assumption


@cache
def from_matrix(file: files.FileOptions, pool: bool) -> LikeTrees:
    given, verdict = files.load_matrix(file, HOW_TO_GIVE)
    size = len(given.labels)
    if size == 1:
        raise Refusal("a matrix of one tree says nothing about covariance", HOW_TO_GIVE)
    if pool:
        form = Assumption(
            "pooled",
            "assumed",
            f"v and c are the means of the matrix's variances and covariances: exact for its own "
            f"{size:,} trees, and an extrapolation for any other number",
        )
    elif evidence := validity.unlike_entries(given):
        raise Refusal(
            f"the matrix is not exchangeable in form: {evidence}",
            "add --pool to use the mean variance and the mean covariance, or use `treebound "
            "variance` for exactly these trees",
        )
    else:
        text = "the matrix's variances agree, and so do its covariances"
        form = Assumption("exchangeable-form", "checked", text)
    sums = covariance.average(given.matrix, [Fraction(1)] * size, None)
    in_doubles = isinstance(sums.variance_sum, float)
    means = (sums.variance_sum / size, 2 * sums.covariance_sum / (size * (size - 1)))
    v, given_c = (Fraction(f"{m:.{DOUBLE_DIGITS}g}" if isinstance(m, float) else m) for m in means)
    c = min(v, given_c) if sums.variance else v / (1 - size)
    notes = files.matrix_notes(verdict)
    if abs(c - given_c) > (v / 10**13 if in_doubles else 0):
        notes = [
            f"The matrix is valid only within its rounding. As printed the mean covariance is "
            f"{brief(given_c)}, just past what is possible, so {brief(c)} is used."
        ]
    assumptions = [*files.matrix_assumptions(given, verdict), form, EXCHANGEABLE]
    return LikeTrees(v, c, size=size, in_doubles=in_doubles, assumptions=assumptions, notes=notes)
