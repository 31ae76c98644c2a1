"""The chance that a majority of B classifiers is wrong."""

from dataclasses import dataclass
from fractions import Fraction

from treebound_cli.numerics.balls import Certified
from treebound_cli.numerics.binomial import beta_above_half
from treebound_cli.numerics.domains import PROPORTION
from treebound_cli.numerics.series import beta_binomial
from treebound_cli.numerics.values import Number
from treebound_cli.validity.moments import voters

HALF = Fraction(1, 2)


@dataclass(frozen=True)
class Vote:
    error: Certified
    tie: Certified | None
    floor: Certified
    error_upper: Fraction | None
    share_variance: Fraction
    majority_wrong: Certified
    alpha: Fraction | None
    beta: Fraction | None


def vote(
    *, trees: int | None = None, error_rate: Number | None = None, correlation: Number = 0
) -> Vote:
    """The number wrong is binomial, or beta-binomial with α = p(1-ρ)/ρ and β = (1-p)(1-ρ)/ρ."""
    b, p = voters(trees, error_rate)
    rho = PROPORTION("correlation", correlation)
    alpha = beta = None
    if rho == 1 or p in (0, 1):  # all vote alike
        tie: Certified = Fraction(0)
        majority_wrong: Certified = p
        floor: Certified = p
    else:
        tie, majority_wrong = beta_binomial(b, p, rho / (1 - rho), cut=b // 2)
        floor = HALF if p == HALF else Fraction(p > HALF)
        if rho:
            alpha, beta = p * (1 - rho) / rho, (1 - p) * (1 - rho) / rho
            floor = beta_above_half(alpha, beta)
    error = majority_wrong if b % 2 else majority_wrong + tie * HALF
    variance = p * (1 - p) * (rho + (1 - rho) / b)
    return Vote(
        error=HALF if p == HALF else error,
        tie=None if b % 2 else tie,
        floor=floor,
        error_upper=variance / (variance + (HALF - p) ** 2) if p < HALF else None,  # Cantelli
        share_variance=variance,
        majority_wrong=majority_wrong,
        alpha=alpha,
        beta=beta,
    )
