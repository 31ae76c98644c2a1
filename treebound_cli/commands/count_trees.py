"""`treebound count-trees`."""

from typing import Annotated, Any

from treebound_cli import limits
from treebound_cli.commands.shared import tree_class
from treebound_cli.commands.shared.options import Without, flag
from treebound_cli.commands.shared.tree_class import ClassOptions
from treebound_cli.core import count_trees as core
from treebound_cli.result import Assumption, Mistake, Quantity, Result, Step

_EXACTLY = flag("--exactly", "Count only the trees with K leaves, or with every leaf at depth D.")
_ASSUMPTIONS = [
    Assumption(
        "full-binary", "assumed", "every split has a left and a right child, and may use any rule"
    ),
    Assumption(
        "distinct-predictors",
        "omits",
        "that two trees can predict alike, so distinct predictors may be fewer",
    ),
]
_OTHERS = [
    Quantity("log_count", "Natural logarithm", "", "log(N)"),
    Quantity("digits", "Digits"),
    Quantity("shapes", "Shapes alone (J = q = 1)"),
]
_TOO_LONG = f"The count is past the limit of {limits.COUNT_DIGITS:,} digits for writing it out."


def _mistakes(found: core.Counted, exactly: bool) -> list[Mistake]:
    return [
        Mistake(
            "shapes-only",
            "That counts shapes alone. Each split also chooses one of J rules, and each leaf one "
            "of q labels.",
            [found.shapes],
        ),
        Mistake(
            "exact-size-only",
            "That counts only the largest trees. The class has the smaller ones too.",
            [core.count_trees(**_keywords(found), exactly=True).count],
        ),
        Mistake(
            "ignored-labels",
            "That leaves out the labels. Each of the m leaves has q choices: a factor of q^m.",
            [core.count_trees(**_keywords(found, labels=1), exactly=exactly).count],
        ),
        Mistake(
            "catalan-index",
            "That uses the Catalan number C_m. A tree with m leaves has m − 1 splits, so it has "
            "C_(m−1) shapes.",
            [core.with_next_catalan(found.trees, exactly)],
        ),
    ]


def _keywords(found: core.Counted, **changed: int) -> dict[str, Any]:
    return {
        name: getattr(found.trees, name) for name in ("leaves", "depth", "rules", "labels")
    } | changed


def count_trees(
    given: Annotated[ClassOptions, Without(("features", "class_size"))],
    exactly: Annotated[bool, _EXACTLY] = False,
) -> Result:
    """How many trees there are with at most K leaves, or depth D.

    \b
    Examples:
      treebound count-trees -J 10 -K 4 -q 2 --steps
      treebound count-trees -J 10 -D 2 -q 2 --exactly
      treebound count-trees --levels 3,4 -K 1..8 -q 2

    For yes-or-no features, J is their number.
    """
    found = core.count_trees(exactly=exactly, **given._asdict())
    trees, leaves, depth = found.trees, found.trees.leaves, found.trees.depth or 0
    if leaves:
        size = (
            f"{'exactly' if exactly else 'at most'} {leaves:,} {'leaves' if leaves > 1 else 'leaf'}"
        )
        formula = "C[K-1]*J**(K-1)*q**K" if exactly else f"Sum({tree_class.EACH_SIZE}, m <= K)"
    elif exactly:
        size, formula = f"every leaf at depth {depth}", "J**(2**D - 1)*q**(2**D)"
    else:
        size, formula = f"depth at most {depth}", "q + J*N[D-1]**2" if depth else "q"

    def steps() -> list[Step]:
        if leaves:
            return tree_class.rule_steps(given, trees) + tree_class.leaf_steps(
                trees, "N", leaves, exactly
            )
        return tree_class.rule_steps(given, trees) + tree_class.depth_steps(trees, depth, exactly)

    return Result(
        found,
        "count",
        f"Trees with {size}",
        [Quantity("count", "Trees", "N", formula), *_OTHERS],
        {"K": leaves, "D": trees.depth, "J": trees.rules, "q": trees.labels},
        assumptions=lambda: _ASSUMPTIONS,
        steps=steps,
        mistakes=lambda: _mistakes(found, exactly),
        notes=[_TOO_LONG] if found.digits > limits.COUNT_DIGITS else [],
    )
