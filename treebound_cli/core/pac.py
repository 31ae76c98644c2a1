"""The risk of a learner that makes no training error, in a finite class."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Unpack

from treebound_cli.core.deviation import failure_chance, nothing_to_solve_from, tolerated
from treebound_cli.core.tree_class import ClassKeywords, TreeClass, tree_class
from treebound_cli.numerics.balls import Certified, exp, log, log_to_base
from treebound_cli.numerics.domains import SIZE
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import Refusal, refuse_given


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
    **given: Unpack[ClassKeywords],
) -> Consistent:
    """A predictor with risk above ε fits n points with chance at most N(1-ε)ⁿ <= N exp(-nε)."""
    if given.get("features") is not None:
        cause = "--features allows any threshold, so the class is not finite"
        raise Refusal(cause, "ask `treebound risk-bound --errors 0`, with the same class and -n")
    trees, n, chance = (
        tree_class(given),
        SIZE("samples", samples),
        failure_chance(delta, confidence),
    )
    count = trees.count
    if epsilon is None:
        if n is None:
            raise nothing_to_solve_from()
        return Consistent(trees, chance, log(count), epsilon=log(count / chance) / n)
    risk = tolerated("epsilon", epsilon, Fraction(1))
    if n is not None:
        refuse_given("with n and epsilon, which decide it", delta=delta, confidence=confidence)
        return Consistent(trees, chance, log(count), delta=count * exp(-n * risk))
    needed = log(count / chance) / risk
    sharp = math.ceil(log_to_base(count / chance, 1 / (1 - risk)))
    return Consistent(trees, chance, log(count), None, math.ceil(needed), sharp, None, needed)
