"""The law of total variance, over a finite distribution of data sets."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction

from treebound_cli.numerics.domains import NOT_NEGATIVE
from treebound_cli.numerics.values import Number
from treebound_cli.validity.lists import Listed, distribution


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
    variances: Listed = None,
    means: Listed = None,
    between: Number | None = None,
    probabilities: Listed = None,
) -> Total:
    """Var(W) = E[Var(W | D)] + Var(E[W | D]). These are a distribution, so there is no n - 1."""
    v, m, p = distribution(variances, means, between, probabilities)

    def expectation(values: Iterable[Fraction]) -> Fraction:
        return sum((p_i * x for p_i, x in zip(p, values, strict=True)), Fraction(0))

    within, mean, spread = expectation(v), None, NOT_NEGATIVE("between", between or 0)
    if m is not None:
        mean = expectation(m)
        spread = expectation(x * x for x in m) - mean * mean
    total = within + spread
    return Total(total, within, spread, spread / total if total else None, mean, tuple(p))
