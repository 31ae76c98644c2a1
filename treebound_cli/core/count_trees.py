"""How many trees there are."""

from dataclasses import dataclass
from typing import Unpack

from treebound_cli import limits
from treebound_cli.core.tree_class import TreeClass, by_depth, by_leaves, tree_class
from treebound_cli.numerics import series
from treebound_cli.numerics.balls import Certified, log
from treebound_cli.numerics.series import LongCount
from treebound_cli.refusal import refuse_both, refuse_given
from treebound_cli.validity.bounds import ClassKeywords


@dataclass(frozen=True)
class Counted:
    count: int | LongCount
    log_count: Certified
    digits: int
    shapes: int | LongCount
    trees: TreeClass


def count_trees(*, exactly: bool = False, **given: Unpack[ClassKeywords]) -> Counted:
    """Full binary trees with J split rules and q leaf labels; `shapes` has J = q = 1."""
    refuse_given("in a count", features=given.get("features"), class_size=given.get("class_size"))
    refuse_both(leaves=given.get("leaves"), depth=given.get("depth"))
    trees = tree_class(given)
    formula, size = (by_leaves, trees.leaves) if trees.leaves else (by_depth, trees.depth or 0)
    count = series.count(lambda kind: formula(trees.rules, trees.labels, size, exactly, kind))
    digits = series.length(count)
    # Where the count itself is not written out, its shapes must not cost half a minute.
    longest = limits.COUNT_DIGITS // (1 if digits <= limits.COUNT_DIGITS else 100)
    shapes = series.count(lambda kind: formula(1, 1, size, exactly, kind), longest)
    return Counted(count, log(count), digits, shapes, trees)


def with_next_catalan(trees: TreeClass, exactly: bool) -> int | LongCount | None:
    """The count with C_m for C_(m-1): each term is the next size's, less a rule and a label."""
    j, q, k, lone_leaf = trees.rules, trees.labels, trees.leaves, 0 if exactly else trees.labels
    if k is None:
        return None
    return series.count(lambda kind: (by_leaves(j, q, k + 1, exactly, kind) - lone_leaf) / (j * q))
