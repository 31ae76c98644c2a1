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

    def expectation(values: Iterable[Fraction]) -> Fraction:
        return sum((p_i * x for p_i, x in zip(p, values, strict=True)), Fraction(0))

    within, mean, spread = expectation(v), None, NOT_NEGATIVE("between", between or 0)
    if m is not None:
        mean = expectation(m)
        spread = expectation(x * x for x in m) - mean * mean
    total = within + spread
    return Total(total, within, spread, spread / total if total else None, mean, tuple(p))
