"""The one quantile that needs no FLINT."""

from statistics import NormalDist


def normal(tail: float) -> float:
    """The z with probability `tail` above it."""
    return -NormalDist().inv_cdf(tail)
