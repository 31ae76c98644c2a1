"""The uniform deviation, solved for whichever of ε, n, δ and K is left out."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Unpack

from treebound_cli.core.deviation import Deviation
from treebound_cli.core.tree_class import tree_class
from treebound_cli.numerics.balls import Certified, log
from treebound_cli.numerics.domains import SIZE
from treebound_cli.numerics.search import least
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import refuse_given
from treebound_cli.validity import bounds


@dataclass(frozen=True)
class Uniform:
    deviation: Deviation = field(repr=False)
    epsilon: Certified | None = None
    samples: int | None = None
    delta: Certified | None = None
    confidence: Certified | None = None
    max_leaves: int | None = None
    log_count: Certified | None = None
    brackets: int | None = None
    unrounded_samples: Certified | None = None


def _of(deviation: Deviation) -> Uniform:
    trees = deviation.trees
    return Uniform(deviation, log_count=log(trees.count), brackets=trees.brackets)


def _most_leaves(deviation: Deviation, n: int, epsilon: Fraction) -> Uniform:
    def with_leaves(k: int) -> Deviation:
        return deviation.of(replace(deviation.trees, leaves=k)).with_least_epsilon(n)

    k = least(lambda k: with_leaves(k).epsilon(n) > epsilon) - 1
    if not k:
        return Uniform(with_leaves(1))
    bracketed = map(deviation.of, with_leaves(k).trees.bracketings())
    return replace(_of(next(d for d in bracketed if d.epsilon(n) <= epsilon)), max_leaves=k)


def hoeffding(
    *,
    samples: int | None = None,
    epsilon: Number | None = None,
    delta: Number | None = None,
    confidence: Number | None = None,
    max_loss: Number | None = None,
    one_sided: bool = False,
    **given: Unpack[bounds.ClassKeywords],
) -> Uniform:
    """ε = √(ln(2N/δ)/2n), and δ = 2N exp(-2nε²)."""
    trees = tree_class(given, needs_size=samples is None or epsilon is None)
    n, top = SIZE("samples", samples), bounds.loss_range(max_loss)
    chance = bounds.failure_chance(delta, confidence)
    deviation = Deviation(trees, chance, top, tails=1 if one_sided else 2)
    if epsilon is None:
        best = deviation.with_least_epsilon(n := bounds.size_for_epsilon(n))
        return replace(_of(best), epsilon=best.epsilon(n))
    gap = bounds.tolerated("epsilon", epsilon, top)
    if n is None:
        best = deviation.with_least_samples(gap)
        unrounded = best.samples(gap)
        return replace(_of(best), samples=math.ceil(unrounded), unrounded_samples=unrounded)
    if trees.class_size is None and trees.leaves is None and trees.depth is None:
        return _most_leaves(deviation, n, gap)
    reason = "with n, epsilon and the class all given, as nothing is then left to solve for"
    refuse_given(reason, delta=delta, confidence=confidence)
    best = min(map(deviation.of, trees.bracketings()), key=lambda each: each.failure(n, gap))
    failure = best.failure(n, gap)
    return replace(_of(best), delta=failure, confidence=1 - min(Fraction(1), failure))
