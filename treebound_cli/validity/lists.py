"""Do these lists of numbers belong together, and to these trees or data sets?"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import ANY, NOT_NEGATIVE, PROPORTION
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import Refusal, counted, refuse_both, refuse_given
from treebound_cli.validity.check import Valid, check
from treebound_cli.validity.given import from_lists
from treebound_cli.validity.matrices import Weights

Listed = Sequence[Number] | None


def valid_matrix(matrix: Any, variances: Listed, covariances: Listed) -> Valid:
    if matrix is not None:
        refuse_given("with a matrix", variances=variances, covariances=covariances)
        return check(matrix)
    if variances is None:
        fix = "give it with --covariances, or give a matrix; --sd needs a matrix of correlations"
        raise Refusal("--variances is missing", fix)
    others = ANY.each("covariances", () if covariances is None else covariances)
    return check(from_lists(NOT_NEGATIVE.each("variances", variances), others))


def has_unit_diagonal(valid: Valid) -> bool:
    return all(
        abs(float(v) - 1) <= 10 * valid.given.precision for v in valid.given.matrix.variances
    )


def _one_each(option: str, values: Weights, trees: int) -> Weights:
    if len(values) != trees:
        cause = f"{option} lists {len(values)} for {counted(trees, 'tree')}"
        raise Refusal(cause, "give one value a tree")
    return values


def scales(sd: Listed, valid: Valid) -> Weights:
    """Each tree's standard deviation, for a matrix of correlations; otherwise 1."""
    if sd is not None and not has_unit_diagonal(valid):
        cause = "with --sd the matrix holds correlations, so its diagonal must be 1, but it is not"
        raise Refusal(cause, "leave out --sd if it holds covariances")
    s: Weights = [1] if sd is None else NOT_NEGATIVE.each("sd", sd)
    trees = len(valid.given.labels)
    return _one_each("--sd", [s[0]] * trees if len(s) == 1 else s, trees)


def usable_weights(weights: Sequence[Number], trees: int) -> Weights:
    if not sum(found := _one_each("--weights", ANY.each("weights", weights), trees)):
        raise Refusal("the weights sum to 0, so they make no average", "give weights like 3,1")
    return found


def distribution(
    variances: Listed, means: Listed, between: Number | None, probabilities: Listed
) -> tuple[list[Fraction], list[Fraction] | None, list[Fraction]]:
    """Each data set's variance, mean and probability, which are equal by default."""
    refuse_both(means=means, between=between)
    v = NOT_NEGATIVE.each("variances", () if variances is None else variances)
    if not v or (means is None and between is None):
        cause = f"{'--means or --between' if v else '--variances'} is missing"
        raise Refusal(cause, "give --variances 2,4 with --means 1,3 or --between 1")
    m = None if means is None else ANY.each("means", means)
    equal = [Fraction(1, len(v))] * len(v)
    p = PROPORTION.each("probabilities", equal if probabilities is None else probabilities)
    for option, values in (("--means", m), ("--probabilities", p)):
        if values is not None and len(values) != len(v):
            cause = f"--variances has {len(v)} values, but {option} has {len(values)}"
            raise Refusal(cause, "give one of each for every data set")
    if sum(p) != 1:
        cause = f"the probabilities sum to {short_text(sum(p))}, not exactly 1"
        raise Refusal(cause, "correct them; give a third as the fraction 1/3, not as 0.33")
    return v, m, p
