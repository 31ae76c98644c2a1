"""The most that one fitted tree's true risk can be."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Unpack

from treebound_cli import limits
from treebound_cli.core.deviation import Deviation
from treebound_cli.core.rounding import rounding_variance
from treebound_cli.core.tree_class import TreeClass, tree_class
from treebound_cli.numerics.balls import Certified, log
from treebound_cli.numerics.inversion import binomial_limit, entropy_limit
from treebound_cli.numerics.values import Number
from treebound_cli.validity import bounds, training

ONE = Fraction(1)


@dataclass(frozen=True)
class Risk:
    risk_upper: Certified
    risk_upper_hoeffding: Certified
    risk_upper_kl: Certified
    risk_upper_binomial: Certified | None
    grid_points: int | None
    brackets: int | None
    training_risk: Fraction  # r: on the scale of 0 to 1, with the cost of a grid
    largest_risk: Fraction
    deviation: Deviation = field(repr=False)


def risk_bound(
    *,
    samples: int | None = None,
    errors: int | None = None,
    empirical_risk: Number | None = None,
    mse: Number | None = None,
    span: Number | None = None,
    fitted_leaves: int | None = None,
    delta: Number | None = None,
    confidence: Number | None = None,
    bound: str | None = None,
    one_sided: bool = False,
    **given: Unpack[bounds.ClassKeywords],
) -> Risk:
    """r + ε, then max{p : n kl(r‖p) <= ln(N/δ)}, then max{p : P(Bin(n, p) <= k) >= δ/N}."""
    n, k, mean_loss, width = training.training(samples, errors, empirical_risk, mse, span)
    has_grid = mse is not None and given.get("class_size") is None
    trees = tree_class(training.on_a_grid(given) if has_grid else given, fitted_leaves is None)
    trees = replace(trees, fitted_leaves=training.leaves_in_class(fitted_leaves, given))
    top = width**2
    r = mean_loss / top if k is None else Fraction(k, n)

    def cost(t: TreeClass) -> Certified:
        """ln N/n + H/M + g²/4 chooses M, and q = 2^a + 1. The errors play no part."""
        return log(t.count) / n + t.undecided + (rounding_variance(t.labels) if has_grid else 0)

    if has_grid:
        trees = trees.best_grid(cost, lambda a: 2**a + 1, limits.FINEST_GRID)
        r = min(ONE, r + rounding_variance(trees.labels))
    else:
        trees = trees.best(cost)
    chance = bounds.failure_chance(delta, confidence)
    deviation, level = Deviation(trees, chance, tails=1 if one_sided else 2), chance / trees.count

    def with_undecided(p: Certified) -> Certified:
        return top * (min(ONE, p + trees.undecided) if trees.undecided else p)

    hoeffding = top * min(ONE, r + deviation.epsilon(n))
    kl = with_undecided(entropy_limit(n, r, level))
    binomial = None if k is None else with_undecided(binomial_limit(n, k, level))
    tightest = "kl" if k is None else "binomial"
    chosen = training.chosen(bound or tightest, hoeffding=hoeffding, kl=kl, binomial=binomial)
    grid_points = trees.labels if has_grid else None
    return Risk(chosen, hoeffding, kl, binomial, grid_points, trees.brackets, r, top, deviation)
