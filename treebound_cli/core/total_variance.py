"""The law of total variance, over a finite distribution of data sets."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import ANY, NOT_NEGATIVE, PROPORTION
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import Refusal, refuse_both


@dataclass(frozen=True)
class Total:
    variance: Fraction
    within: Fraction
    between: Fraction
    between_share: Fraction | None
    mean: Fraction | None
    probabilities: tuple[Fraction, ...]


def total_variance(
    *,
    variances: Sequence[Number] | None = None,
    means: Sequence[Number] | None = None,
    between: Number | None = None,
    probabilities: Sequence[Number] | None = None,
) -> Total:
    """Var(W) = E[Var(W | D)] + Var(E[W | D]). These are a distribution, so there is no n - 1."""
    refuse_both(means=means, between=between)
    if variances is None or not len(variances) or (means is None and between is None):
        cause = f"{'--variances' if variances is None else '--means or --between'} is missing"
        raise Refusal(cause, "give --variances 2,4 with --means 1,3 or --between 1")
    for option, values in (("--means", means), ("--probabilities", probabilities)):
        if values is not None and len(values) != len(variances):
            cause = f"--variances has {len(variances)} values, but {option} has {len(values)}"
            raise Refusal(cause, "give one of each for every data set")
    p = [Fraction(1, len(variances))] * len(variances)
    if probabilities is not None and sum(p := PROPORTION.each("probabilities", probabilities)) != 1:
        cause = f"the probabilities sum to {short_text(sum(p))}, not 1"
        raise Refusal(cause, "correct them; type a third as 1/3, not 0.33")

    def expectation(values: Iterable[Fraction]) -> Fraction:
        return sum((p_i * x for p_i, x in zip(p, values, strict=True)), Fraction(0))

    within = expectation(NOT_NEGATIVE.each("variances", variances))
    mean, spread = None, NOT_NEGATIVE("between", between or 0)
    if means is not None:
        mean = expectation(ANY.each("means", means))
        spread = expectation(m * m for m in ANY.each("means", means)) - mean * mean
    total = within + spread
    return Total(total, within, spread, spread / total if total else None, mean, tuple(p))
