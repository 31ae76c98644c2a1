"""Hoeffding's inequality with a union bound, which every bound over a class starts from."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from treebound_cli import limits
from treebound_cli.core.tree_class import TreeClass
from treebound_cli.numerics.balls import Certified, exp, log, sqrt
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import CONFIDENCE, DELTA, POSITIVE, SIZE
from treebound_cli.numerics.values import Number
from treebound_cli.refusal import Refusal, flag, refuse_both


def failure_chance(delta: Number | None, confidence: Number | None) -> Fraction:
    """δ, or 1 - confidence, or 0.05."""
    refuse_both(delta=delta, confidence=confidence)
    if confidence is not None:
        return 1 - CONFIDENCE("confidence", confidence)
    return DELTA("delta", delta) or Fraction(1, 20)


def loss_range(max_loss: Number | None) -> Fraction:
    return POSITIVE("max_loss", max_loss) or Fraction(1)


def sample_size(samples: int | None) -> int:
    if samples is None:
        raise Refusal("the bound needs the number of observations", "give it as -n 1000")
    return SIZE("samples", samples)


def nothing_to_solve_from() -> Refusal:
    return Refusal("neither n nor epsilon is given", "give -n to get epsilon, or -e to get n")


def tolerated(name: str, gap: Number, max_loss: Fraction) -> Fraction:
    """A gap in risk that is worth asking for: 5 is more likely to mean 5%."""
    if (value := POSITIVE(name, gap)) >= max_loss:
        raise Refusal(
            f"{flag(name)} {short_text(value)} is the loss's whole range or more, so it "
            "says nothing",
            f"give less than {short_text(max_loss)}: type five percent as 5% or 0.05",
        )
    return value


@dataclass(frozen=True)
class Deviation:
    """sup |R_n - R| <= ε with probability 1 - δ, for a loss in [0, L]. One tail has N for 2N."""

    trees: TreeClass
    delta: Fraction
    max_loss: Fraction = Fraction(1)
    tails: int = 2

    def epsilon(self, n: int) -> Certified:
        root = sqrt(log(self.tails * self.trees.count / self.delta) / (2 * n))
        return self.max_loss * (root + self.trees.undecided)

    def _room(self, epsilon: Fraction) -> Fraction:
        return max(Fraction(0), epsilon / self.max_loss - self.trees.undecided)

    def samples(self, epsilon: Fraction) -> Certified:
        """n, before it is rounded up."""
        return log(self.tails * self.trees.count / self.delta) / (2 * self._room(epsilon) ** 2)

    def failure(self, n: int, epsilon: Fraction) -> Certified:
        return self.tails * self.trees.count * exp(-2 * n * self._room(epsilon) ** 2)

    def of(self, trees: TreeClass) -> "Deviation":
        return replace(self, trees=trees)

    def with_least_epsilon(self, n: int) -> "Deviation":
        return self.of(self.trees.best(lambda trees: self.of(trees).epsilon(n)))

    def with_least_samples(self, epsilon: Fraction) -> "Deviation":
        possible = [each for each in map(self.of, self.trees.bracketings()) if each._room(epsilon)]
        if not possible:
            cause = f"so small a gap needs more than the limit of 2^{limits.FINEST_GRID} brackets"
            raise Refusal(cause, "choose a target that a real sample could meet")
        return min(possible, key=lambda each: math.ceil(each.samples(epsilon)))
