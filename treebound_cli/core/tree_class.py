"""A class of trees, how many it holds, and the brackets that make thresholds countable."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, TypedDict

from treebound_cli import limits
from treebound_cli.numerics import series
from treebound_cli.numerics.balls import Certified
from treebound_cli.numerics.domains import COUNT, DEPTH, LEVELS, SIZE
from treebound_cli.numerics.search import minimiser
from treebound_cli.numerics.series import Kind, LongCount, catalan, catalan_sum
from treebound_cli.refusal import Refusal, refuse_given


class ClassKeywords(TypedDict, total=False):
    leaves: int | None
    depth: int | None
    rules: int | None
    levels: Sequence[int] | None
    features: int | None
    labels: int | None
    class_size: int | None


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

    def best(self, cost: Callable[["TreeClass"], Certified]) -> "TreeClass":
        """The class with the M that costs least. N grows with M, while H/M halves."""
        if not self.features or not self.height:
            return self.bracketings()[0]
        power = minimiser(lambda a: cost(replace(self, brackets=2**a)), 1, limits.FINEST_GRID)
        return replace(self, brackets=2**power)


def tree_class(given: ClassKeywords, needs_size: bool = True) -> TreeClass:
    """A factor of c levels adds 2^(c-1) - 1 rules: one for each subset that can go left."""
    if unknown := given.keys() - ClassKeywords.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")
    if class_size := COUNT("class_size", given.get("class_size")):
        refuse_given("with --class-size, which is the whole class", **{**given, "class_size": None})
        return TreeClass(class_size)
    if all(value is None for value in given.values()):
        fix = "give its size as -N 1000, or describe its trees: -K 4 (or -D 2) -J 10 -q 2"
        raise Refusal("the class is missing", fix)
    leaves, depth = SIZE("leaves", given.get("leaves")), DEPTH("depth", given.get("depth"))
    levels = given.get("levels")
    rules = COUNT("rules", given.get("rules")) or 0
    rules += sum(2 ** (c - 1) - 1 for c in LEVELS.each("levels", () if levels is None else levels))
    features = COUNT("features", given.get("features"))
    labels = COUNT("labels", given.get("labels"))
    if needs_size and leaves is None and depth is None:
        raise Refusal("the size of the trees is missing", "give --leaves K or --depth D: -K 4")
    if not (rules or features) or not labels:
        splits = (
            "-J for fixed rules, --levels for factors or, in a bound, --features for thresholds"
        )
        raise Refusal(
            f"{'--labels' if rules or features else '--rules'} must be given: shapes alone bound "
            "nothing, because one shape is a different predictor for every choice of splits and "
            "leaf labels",
            "give -q, the number of leaf labels" + ("" if rules or features else f", and {splits}"),
        )
    return TreeClass(None, leaves, depth, rules, features or 0, labels)
