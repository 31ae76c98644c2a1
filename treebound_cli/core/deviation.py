"""Hoeffding's inequality with a union bound, which every bound over a class starts from."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction

from treebound_cli.core.tree_class import TreeClass
from treebound_cli.numerics.balls import Certified, exp, log, sqrt
from treebound_cli.validity.bounds import too_many_brackets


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
            raise too_many_brackets()
        return min(possible, key=lambda each: math.ceil(each.samples(epsilon)))
