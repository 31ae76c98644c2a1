"""How much worse than the best tree in its class the fitted tree can be."""

import math
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Unpack

from treebound_cli.core.deviation import Deviation
from treebound_cli.core.tree_class import tree_class
from treebound_cli.numerics.balls import Certified, log, sqrt
from treebound_cli.numerics.domains import NOT_NEGATIVE
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import refuse_both, refuse_given
from treebound_cli.validity import bounds


@dataclass(frozen=True)
class Gap:
    deviation: Deviation | None = field(repr=False)
    gap: Certified | None = None
    epsilon: Certified | None = None
    risk_upper: Certified | None = None
    gap_sharp: Certified | None = None
    samples: int | None = None
    brackets: int | None = None
    wanted_epsilon: Fraction | None = None
    unrounded_samples: Certified | None = None


def _sharp_gap(deviation: Deviation, n: int) -> Certified:
    """The other N - 1 trees need one tail, and the best tree only the other."""
    count, delta = deviation.trees.count, deviation.delta
    if count == 1:
        return Fraction(0)
    roots = sqrt(log(2 * (count - 1) / delta) / (2 * n)) + sqrt(log(2 / delta) / (2 * n))
    return deviation.max_loss * roots


def erm_gap(
    *,
    samples: int | None = None,
    gap: Number | None = None,
    epsilon: Number | None = None,
    delta: Number | None = None,
    confidence: Number | None = None,
    max_loss: Number | None = None,
    slack: Number | None = None,
    best_risk: Number | None = None,
    **given: Unpack[bounds.ClassKeywords],
) -> Gap:
    """R(ĝ) <= R(g*) + 2ε + η."""
    refuse_both(samples=samples, gap=gap, epsilon=epsilon)
    top, eta = bounds.loss_range(max_loss), NOT_NEGATIVE("slack", slack or 0)
    best = bounds.possible_risk(best_risk, top)

    def chain(epsilon: Certified) -> tuple[Certified, Certified, Certified | None]:
        return 2 * epsilon + eta, epsilon, None if best is None else best + 2 * epsilon + eta

    if epsilon is not None:
        refuse_given("with --epsilon", delta=delta, confidence=confidence, **given)
        return Gap(None, *chain(bounds.tolerated("epsilon", epsilon, top)))
    bounds.require_sample_or_gap(samples, gap)
    deviation = Deviation(tree_class(given), bounds.failure_chance(delta, confidence), top)
    wanted = unrounded = needed = None
    if gap is None:
        deviation = deviation.with_least_epsilon(n := bounds.sample_size(samples))
    elif (wanted := (bounds.tolerated("gap", gap, top) - eta) / 2) <= 0:
        return Gap(deviation.of(deviation.trees.bracketings()[0]))
    else:
        deviation = deviation.with_least_samples(wanted)
        n = needed = math.ceil(unrounded := deviation.samples(wanted))
    brackets = deviation.trees.brackets
    sharp = None if brackets else _sharp_gap(deviation, n) + eta
    return Gap(deviation, *chain(deviation.epsilon(n)), sharp, needed, brackets, wanted, unrounded)
