"""The most that one fitted tree's true risk can be."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Unpack

from treebound_cli import limits
from treebound_cli.core.deviation import Deviation, failure_chance, sample_size
from treebound_cli.core.rounding import rounding_variance
from treebound_cli.core.tree_class import ClassKeywords, TreeClass, tree_class
from treebound_cli.numerics.balls import Certified, log
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import NATURAL, NOT_NEGATIVE, POSITIVE, PROPORTION, SIZE
from treebound_cli.numerics.inversion import binomial_limit, entropy_limit
from treebound_cli.numerics.search import minimiser
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import Refusal, refuse_both, refuse_given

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


def _fitted(trees: TreeClass, m: int) -> TreeClass:
    refuse_given("with --fitted-leaves, which needs trees", class_size=trees.class_size)
    by_depth = None if trees.depth is None else 2**trees.depth
    for most, limit in ((trees.leaves, "K"), (by_depth, "depth")):
        if most is not None and m > most:
            cause = f"a tree with {m} leaves is not in the class: its {limit} allows at most {most}"
            raise Refusal(cause, "give the limit that was fixed before fitting")
    return replace(trees, fitted_leaves=m)


def _training_risk(
    n: int, k: int | None, risk: Number | None, mse: Number | None, top: Fraction
) -> Fraction:
    """k/n, or E/W²."""
    if k is not None:
        if k > n:
            raise Refusal(
                f"{short_text(k)} errors in {n} observations are impossible", "check both"
            )
        return Fraction(k, n)
    if mse is not None:
        if (e := NOT_NEGATIVE("mse", mse)) > top:
            cause = f"no squared error exceeds the span squared, {short_text(top)}, but --mse does"
            raise Refusal(cause, "give --span as the width of the range of all possible responses")
        return e / top
    if risk is None:
        fix = "give --errors, --empirical-risk for any loss in [0, 1], or --mse with --span"
        raise Refusal("the tree's training result is missing", fix)
    return PROPORTION("empirical_risk", risk)


def _cheapest(trees: TreeClass, n: int, has_grid: bool) -> TreeClass:
    """The M, and q = 2^a + 1, that minimise ln N/n + H/M + g²/4. The errors play no part."""

    def cost(t: TreeClass) -> Certified:
        return log(t.count) / n + t.undecided + (rounding_variance(t.labels) if has_grid else 0)

    def on_best_grid(t: TreeClass) -> TreeClass:
        if not has_grid:
            return t
        a = minimiser(lambda a: cost(replace(t, labels=2**a + 1)), 0, limits.FINEST_GRID)
        return replace(t, labels=2**a + 1)

    return on_best_grid(trees.best(lambda t: cost(on_best_grid(t))))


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
    **given: Unpack[ClassKeywords],
) -> Risk:
    """r + ε, then max{p : n kl(r‖p) <= ln(N/δ)}, then max{p : P(Bin(n, p) <= k) >= δ/N}."""
    refuse_both(errors=errors, empirical_risk=empirical_risk, mse=mse)
    if (mse is None) != (span is None):
        fix = "give the training mean squared error, and the width of all possible responses"
        raise Refusal("--mse and --span go together", fix)
    has_grid = mse is not None and given.get("class_size") is None
    if has_grid:
        refuse_given("with --mse, where a grid gives the labels", labels=given.get("labels"))
    trees = tree_class(given | {"labels": 2} if has_grid else given, fitted_leaves is None)
    if fitted_leaves is not None:
        trees = _fitted(trees, SIZE("fitted_leaves", fitted_leaves))
    n, k = sample_size(samples), NATURAL("errors", errors)
    top = (POSITIVE("span", span) or ONE) ** 2
    r = _training_risk(n, k, empirical_risk, mse, top)
    trees = _cheapest(trees, n, has_grid)
    r = min(ONE, r + rounding_variance(trees.labels)) if has_grid else r
    deviation = Deviation(trees, failure_chance(delta, confidence), tails=1 if one_sided else 2)
    level = deviation.delta / trees.count

    def with_undecided(p: Certified) -> Certified:
        return top * (min(ONE, p + trees.undecided) if trees.undecided else p)

    hoeffding = top * min(ONE, r + deviation.epsilon(n))
    kl = with_undecided(entropy_limit(n, r, level))
    binomial = None if k is None else with_undecided(binomial_limit(n, k, level))
    by_name = {None: binomial or kl, "hoeffding": hoeffding, "kl": kl, "binomial": binomial}
    if (chosen := by_name.get(bound)) is None:
        fix = "choose hoeffding or kl, or binomial with --errors: it holds for the 0-1 loss only"
        raise Refusal(f"--bound {bound} does not apply", fix)
    grid_points = trees.labels if has_grid else None
    return Risk(chosen, hoeffding, kl, binomial, grid_points, trees.brackets, r, top, deviation)
