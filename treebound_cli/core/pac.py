"""The risk of a learner that makes no training error, in a finite class."""

import math
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Unpack

from treebound_cli.core.tree_class import TreeClass, tree_class
from treebound_cli.numerics.balls import Certified, exp, log, log_to_base
from treebound_cli.numerics.domains import SIZE
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import refuse_given
from treebound_cli.validity import bounds


@dataclass(frozen=True)
class Consistent:
    trees: TreeClass = field(repr=False)
    failure_chance: Fraction
    log_count: Certified
    epsilon: Certified | None = None
    samples: int | None = None
    samples_sharp: int | None = None
    delta: Certified | None = None
    unrounded_samples: Certified | None = None


def pac(
    *,
    samples: int | None = None,
    epsilon: Number | None = None,
    delta: Number | None = None,
    confidence: Number | None = None,
    **given: Unpack[bounds.ClassKeywords],
) -> Consistent:
    """A predictor with risk above ε fits n points with chance at most N(1-ε)ⁿ <= N exp(-nε)."""
    bounds.require_finite(given)
    trees, n = tree_class(given), SIZE("samples", samples)
    count, chance = trees.count, bounds.failure_chance(delta, confidence)
    found = Consistent(trees, chance, log(count))
    if epsilon is None:
        return replace(found, epsilon=log(count / chance) / bounds.size_for_epsilon(n))
    risk = bounds.tolerated("epsilon", epsilon, Fraction(1))
    if n is not None:
        refuse_given("with n and epsilon, which decide it", delta=delta, confidence=confidence)
        return replace(found, delta=count * exp(-n * risk))
    needed = log(count / chance) / risk
    sharp = math.ceil(log_to_base(count / chance, 1 / (1 - risk)))
    return replace(found, samples=math.ceil(needed), samples_sharp=sharp, unrounded_samples=needed)
