"""A class of trees, how many it holds, and the brackets that make thresholds countable."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from treebound_cli import limits
from treebound_cli.numerics import series
from treebound_cli.numerics.balls import Certified
from treebound_cli.numerics.search import minimiser
from treebound_cli.numerics.series import Kind, LongCount, catalan, catalan_sum
from treebound_cli.validity.bounds import ClassKeywords, given_class

Cost = Callable[["TreeClass"], Certified]


def by_leaves(j: int, q: int, k: int, exactly: bool, kind: Kind) -> Any:
    """t_K = C_(K-1) J^(K-1) q^K, or t_1 + ... + t_K."""
    if exactly:
        return catalan(k - 1, kind) * kind(j) ** (k - 1) * kind(q) ** k
    return q * catalan_sum(j * q, k, kind)


def by_depth(j: int, q: int, d: int, exactly: bool, kind: Kind) -> Any:
    """N_0 = q and N_D = q + J N_(D-1)², without the lone leaf if all are at depth D."""
    n = kind(q)
    for _ in range(d):
        n = j * n * n + (0 if exactly else q)
    return n


@dataclass(frozen=True)
class TreeClass:
    class_size: int | None = None
    leaves: int | None = None
    depth: int | None = None
    fixed_rules: int = 0
    features: int = 0
    labels: int = 0
    fitted_leaves: int | None = None
    brackets: int | None = None  # M

    @property
    def rules(self) -> int:
        """J: the fixed rules, and a gap and a side for missing values on each feature."""
        return self.fixed_rules + 2 * self.features * (self.brackets or 0)

    @property
    def height(self) -> int:
        """H: the least of D, K - 1 and m - 1."""
        by_size = [size - 1 for size in (self.leaves, self.fitted_leaves) if size]
        return min(by_size if self.depth is None else [self.depth, *by_size])

    @property
    def undecided(self) -> Fraction:
        """H/M: the most mass that a bracket leaves between two cuts."""
        return Fraction(self.height, self.brackets) if self.brackets else Fraction(0)

    @cached_property
    def count(self) -> int | LongCount:
        """N. With m fitted leaves, δ is shared among the sizes: K t_m, or m(m+1) t_m."""
        j, q, k, d, m = self.rules, self.labels, self.leaves, self.depth, self.fitted_leaves
        if m:
            return series.count(lambda kind: (k or m * (m + 1)) * by_leaves(j, q, m, True, kind))
        counts: list[int | LongCount] = [self.class_size] if self.class_size else []
        if k is not None:
            counts.append(series.count(lambda kind: by_leaves(j, q, k, False, kind)))
        if d is not None:
            counts.append(series.count(lambda kind: by_depth(j, q, d, False, kind)))
        return min(counts)

    def bracketings(self) -> list["TreeClass"]:
        """The class with each M that is allowed, from the smallest."""
        powers = range(1, limits.FINEST_GRID + 1) if self.features else ()
        return [replace(self, brackets=2**power) for power in powers] or [self]

    def best(self, cost: Cost) -> "TreeClass":
        """The class with the M that costs least. N grows with M, while H/M halves."""
        if not self.features or not self.height:
            return self.bracketings()[0]
        power = minimiser(lambda a: cost(replace(self, brackets=2**a)), 1, limits.FINEST_GRID)
        return replace(self, brackets=2**power)

    def best_grid(self, cost: Cost, points: Callable[[int], int], most: int | None) -> "TreeClass":
        """The same, with q = points(a) labels for the best a from 0 to `most`."""

        def on_grid(trees: TreeClass) -> TreeClass:
            a = minimiser(lambda a: cost(replace(trees, labels=points(a))), 0, most)
            return replace(trees, labels=points(a))

        return on_grid(self.best(lambda trees: cost(on_grid(trees))))


def tree_class(given: ClassKeywords, needs_size: bool = True) -> TreeClass:
    """A factor of c levels adds 2^(c-1) - 1 rules: one for each subset that can go left."""
    size, leaves, depth, rules, levels, features, labels = given_class(given, needs_size)
    rules += sum(2 ** (c - 1) - 1 for c in levels)
    return TreeClass(size, leaves, depth, rules, features, labels)
