"""`treebound count-trees`."""

from typing import Annotated

from flint import arb, fmpz

from treebound_cli.commands.shared import bounds
from treebound_cli.commands.shared.calculator import calculator
from treebound_cli.commands.shared.options import Without, flag, refuse_given
from treebound_cli.commands.shared.tree_class import ClassOptions
from treebound_cli.core import limits
from treebound_cli.core.counting import TreeCount, Trees, log_count
from treebound_cli.result import Assumption, Mistake, Quantity, Result

_ASSUMPTIONS = [
    Assumption(
        "full-binary",
        "assumed",
        "every split has a left and a right child, and any rule can be used at any split",
    ),
    Assumption(
        "distinct-predictors",
        "omits",
        "that different trees can predict alike, so this is an upper bound on distinct predictors",
    ),
]


class _CatalanShifted(TreeCount):
    """The count with C_m for C_(m-1): each term is the next size's, less a rule and a label."""

    def __init__(self, trees: Trees) -> None:
        super().__init__(trees._replace(leaves=(trees.leaves or 0) + 1))
        self._first = 0 if trees.exactly else trees.labels

    def exact(self) -> fmpz:
        return (super().exact() - self._first) // (self.trees.rules * self.trees.labels)

    def approximate(self) -> arb:
        return (super().approximate() - self._first) / (self.trees.rules * self.trees.labels)


def _mistakes(trees: Trees) -> list[Mistake]:
    by_leaves = trees.leaves is not None
    return [
        Mistake(
            "shapes-only",
            "That counts shapes alone. Each split also chooses one of J rules, and each leaf "
            "one of q labels.",
            [TreeCount(trees._replace(rules=1, labels=1))],
        ),
        Mistake(
            "exact-size-only",
            "That counts only the trees with exactly K leaves. The class has the smaller ones too.",
            [TreeCount(trees._replace(exactly=True))] * by_leaves,
        ),
        Mistake(
            "ignored-labels",
            "That leaves out the labels. Each of the m leaves has q choices: a factor of q^m.",
            [TreeCount(trees._replace(labels=1))],
        ),
        Mistake(
            "catalan-index",
            "That uses the Catalan number C_m. A tree with m leaves has m - 1 splits, so it has "
            "C_(m-1) shapes.",
            [_CatalanShifted(trees)] if by_leaves else [],
        ),
    ]


@calculator
def count_trees(
    described: Annotated[ClassOptions, Without(("features", "class_size"))],
    exactly: Annotated[bool, flag("--exactly", "Count only the trees with K leaves.")] = False,
) -> Result:
    """How many trees there are with at most K leaves, or depth D.

    \b
    Examples:
      treebound count-trees -J 10 -K 4 -q 2 --steps
      treebound count-trees -J 10 -D 3 -q 2
      treebound count-trees -J 1 -K 1..8 -q 1 --exactly
    """
    _, leaves, depth, rules, _, labels = described.resolve()
    if leaves is None:
        refuse_given("with --depth; it needs --leaves", {"--exactly": exactly})
        size, formula = f"depth at most {depth}", "q + J*N[D-1]**2"
    else:
        size = (
            f"{'exactly' if exactly else 'at most'} {leaves:,} {'leaves' if leaves > 1 else 'leaf'}"
        )
        formula = "C[K-1]*J**(K-1)*q**K" if exactly else "Sum(C[m-1]*J**(m-1)*q**m)"
    trees = Trees(rules, labels, leaves, depth, exactly)
    count = TreeCount(trees)
    digits = count.length()
    is_written = digits <= limits.COUNT_DIGITS
    # Where the count itself is not written out, its shapes must not cost half a minute.
    longest = limits.COUNT_DIGITS if is_written else limits.COUNT_DIGITS // 100
    shapes = TreeCount(trees._replace(rules=1, labels=1), longest)
    too_long = f"The count is past the limit of {limits.COUNT_DIGITS:,} digits for writing it out."
    return Result(
        "count",
        f"Trees with {size}",
        [
            Quantity("count", "Trees", formula, count),
            Quantity("log_count", "Natural logarithm", "log(N)", log_count(trees)),
            Quantity("digits", "Digits", "", digits),
            Quantity("shapes", "Shapes alone", "J == q == 1", shapes),
        ],
        assumptions=lambda: _ASSUMPTIONS,
        steps=lambda: bounds.count_steps(trees),
        mistakes=lambda: _mistakes(trees),
        notes=[too_long] * (not is_written),
    )
