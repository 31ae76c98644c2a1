"""Uniform deviation bounds over a class of trees, and the ERM gap that follows from them."""

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from flint import arb, ctx

from treebound_cli.core import counting
from treebound_cli.core.balls import Ball, Certified, ball, ceiling, least, reaches
from treebound_cli.core.counting import Trees


class TreeClass(NamedTuple):
    """A class by its size N, or by its trees with J fixed rules or d continuous features."""

    size: int | None = None
    leaves: int | None = None
    depth: int | None = None
    rules: int = 0
    features: int = 0
    labels: int = 0

    def counted(self, rules_per_feature: int) -> Trees | int:
        if self.size is not None:
            return self.size
        rules = self.rules or self.features * rules_per_feature
        return Trees(rules, self.labels, self.leaves, self.depth)

    def log_count(self, samples: int) -> Certified:
        """log N, or for continuous splits log Pi: the ways to label `samples` points."""
        return counting.log_count(self.counted(samples - 1))


@lru_cache(maxsize=8)
def _log_two_over(numerator: int, denominator: int, _bits: int) -> arb:
    return (arb(2 * denominator) / numerator).log()


class Deviation(NamedTuple):
    """sup |R_n(g) - R(g)| <= epsilon with probability 1 - delta, solved for any one unknown."""

    trees: TreeClass
    delta: Fraction
    max_loss: Fraction = Fraction(1)

    def _log_two_over_delta(self) -> arb:
        return _log_two_over(*self.delta.as_integer_ratio(), ctx.prec)

    def epsilon(self, n: int) -> Ball:
        log_count = self.trees.log_count(n)

        def hoeffding() -> arb:
            return ((ball(log_count) + self._log_two_over_delta()) / (2 * n)).sqrt()

        def massart() -> arb:
            return (2 * ball(log_count) / n).sqrt() + (self._log_two_over_delta() / (2 * n)).sqrt()

        unit_loss = massart if self.trees.features else hoeffding
        return Ball(unit_loss if self.max_loss == 1 else lambda: ball(self.max_loss) * unit_loss())

    def unrounded_samples(self, epsilon: Fraction) -> Ball:
        """The real n at which a finite class has exactly this epsilon."""
        log_count, scaled = self.trees.log_count(1), epsilon / self.max_loss
        return Ball(lambda: (ball(log_count) + self._log_two_over_delta()) / ball(scaled) ** 2 / 2)

    def least_samples(self, epsilon: Fraction) -> int:
        if not self.trees.features:
            return ceiling(self.unrounded_samples(epsilon))

        def enough(n: int) -> bool:
            return not reaches(self.epsilon(n), epsilon)

        # log(Pi)/n can rise with n at first; from n = 5 on it only falls.
        return next(filter(enough, range(1, 5)), None) or least(enough, start=5)

    def with_leaves(self, leaves: int) -> "Deviation":
        return self._replace(trees=self.trees._replace(leaves=leaves))

    def with_labels(self, labels: int) -> "Deviation":
        return self._replace(trees=self.trees._replace(labels=labels))

    def most_leaves(self, n: int, epsilon: Fraction) -> int | None:
        too_many = least(lambda leaves: reaches(self.with_leaves(leaves).epsilon(n), epsilon))
        return too_many - 1 or None

    def failure_probability(self, n: int, epsilon: Fraction) -> Certified:
        """The delta that goes with n and epsilon. It can exceed 1."""
        log_count, scaled = self.trees.log_count(n), epsilon / self.max_loss
        if not self.trees.features:
            return Ball(lambda: 2 * (ball(log_count) - 2 * n * ball(scaled) ** 2).exp())
        complexity = Ball(lambda: (2 * ball(log_count) / n).sqrt())
        if reaches(complexity, scaled):
            return Fraction(2)
        return Ball(lambda: 2 * (-2 * n * (ball(scaled) - complexity()) ** 2).exp())

    def sharp_gap(self, n: int) -> Certified:
        """The ERM gap of a finite class: one tail for the best tree, the other for the rest."""
        log_count = self.trees.log_count(n)
        if log_count == 0:
            return Fraction(0)

        def formula() -> arb:
            log_others = ball(log_count) + (-(-ball(log_count)).exp()).log1p()
            tail = self._log_two_over_delta()
            roots = (log_others + tail).sqrt() + tail.sqrt()
            return ball(self.max_loss) * roots / arb(2 * n).sqrt()

        return Ball(formula)


def confidence(delta: Certified) -> Certified:
    return Fraction(0) if reaches(delta, Fraction(1)) else Ball(lambda: 1 - ball(delta))
