"""The law of total variance over a finite distribution of data sets."""

from collections.abc import Iterable, Sequence
from fractions import Fraction


def expectation(values: Iterable[Fraction], probabilities: Sequence[Fraction]) -> Fraction:
    return sum((p * value for p, value in zip(probabilities, values, strict=True)), Fraction(0))


def variance(values: Sequence[Fraction], probabilities: Sequence[Fraction]) -> Fraction:
    """The variance of a distribution, not of a sample: there is no n - 1."""
    mean = expectation(values, probabilities)
    return expectation(((value - mean) * (value - mean) for value in values), probabilities)
