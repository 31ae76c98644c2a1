"""The options that describe a class of trees and a sample, and the working for the count."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from typing import Annotated, NamedTuple

from treebound_cli.commands.shared.options import flag, number, number_list
from treebound_cli.commands.shared.series import Term, sum_step
from treebound_cli.core.count_trees import count_trees
from treebound_cli.core.tree_class import TreeClass
from treebound_cli.numerics import domains
from treebound_cli.numerics.domains import COUNT, DEPTH, LEVELS, POSITIVE, SIZE
from treebound_cli.numerics.values import Value
from treebound_cli.result import Step, Symbols

Samples = Annotated[int | None, number("--samples -n", "n", SIZE, "The number of observations.")]
MaxLoss = Annotated[
    Fraction | None, number("--max-loss", "L", POSITIVE, "The loss lies in [0, L]; 1 by default.")
]
OneSided = Annotated[bool, flag("--one-sided", "Bound only true less training risk: N for 2N.")]
EPSILON = number(
    "--epsilon -e --eps",
    "epsilon",
    POSITIVE,
    "The largest gap between training and true risk.",
    "EPS",
)
Epsilon = Annotated[Fraction | None, EPSILON]

_DELTA = number(
    "--delta -d", "delta", domains.DELTA, "The chance that the bound fails; 0.05 by default."
)
_CONFIDENCE = number(
    "--confidence", "1 - delta", domains.CONFIDENCE, "Or that it holds, such as 95%.", "C"
)
_RULES = number("--rules -J", "J", COUNT, "Split rules that are fixed before the data are seen.")
_LEVELS = number_list("--levels", LEVELS, "Unordered factors: each one's number of levels.")
_FEATURES = number(
    "--features",
    "d",
    COUNT,
    "Numeric or ordered features only, split at any threshold. Surrogate splits are not covered.",
)
_CLASS_SIZE = number(
    "--class-size -N --hypotheses -H", "N", COUNT, "Or just the number of predictors."
)
_AS_H = ("N", "abs(H)")

_MOST_TERMS, _LONGEST_TERM = 8, 1e30
EACH_SIZE = "C[m-1]*J**(m-1)*q**m"


class Chance(NamedTuple):
    delta: Annotated[Fraction | None, _DELTA] = None
    confidence: Annotated[Fraction | None, _CONFIDENCE] = None


class ClassOptions(NamedTuple):
    leaves: Annotated[int | None, number("--leaves -K", "K", SIZE, "At most K leaves.")] = None
    depth: Annotated[int | None, number("--depth -D", "D", DEPTH, "A depth of at most D.")] = None
    rules: Annotated[int | None, _RULES] = None
    levels: Annotated[Sequence[int] | None, _LEVELS] = None
    features: Annotated[int | None, _FEATURES] = None
    labels: Annotated[
        int | None, number("--labels -q", "q", COUNT, "Labels that a leaf can have.")
    ] = None
    class_size: Annotated[
        int | None, _CLASS_SIZE._replace(notation={"--hypotheses": _AS_H, "-H": _AS_H})
    ] = None


def symbols(trees: TreeClass) -> Symbols:
    if trees.class_size:
        return {"N": trees.class_size}
    sizes = {"K": trees.leaves, "D": trees.depth, "J": trees.rules, "q": trees.labels}
    if trees.brackets:
        return sizes | {"N": trees.count, "H": trees.height, "M": trees.brackets}
    return sizes | {"N": trees.count}


def rule_steps(given: ClassOptions, trees: TreeClass) -> list[Step]:
    if not (given.levels or given.features):
        return []
    terms, reasons = [str(given.rules)] if given.rules else [], []
    if given.levels:
        terms += (f"(2**({c} - 1) - 1)" for c in given.levels)
        reasons.append("A factor can send any subset of its levels left")
    if len(terms) > _MOST_TERMS or trees.fixed_rules > _LONGEST_TERM:
        terms = ["J[fixed]"]
    if given.features:
        terms.append("2*d*M")
        reasons.append(
            "A threshold lies in one of M gaps between a feature's quantiles, and missing values "
            "go to either side"
        )
    steps = [
        Step(
            ". ".join(reasons),
            "J",
            " + ".join(terms),
            {"d": trees.features, "J[fixed]": trees.fixed_rules},
        )
    ]
    if given.features:
        title = "A tree has at most H levels, and on each at most 1/M of the mass is inside a gap"
        steps.append(Step(title, "H"))
    return steps


def _count(
    trees: TreeClass, leaves: int | None = None, depth: int | None = None, exactly: bool = False
) -> Value:
    return count_trees(
        leaves=leaves, depth=depth, rules=trees.rules, labels=trees.labels, exactly=exactly
    ).count


def leaf_steps(trees: TreeClass, name: str, leaves: int, exactly: bool) -> list[Step]:
    def term(splits: int) -> Term:
        shapes = count_trees(leaves=splits + 1, rules=1, labels=1, exactly=True).count
        return f"C[{splits}]*J**{splits}*q**{splits + 1}", {f"C[{splits}]": shapes}

    each_size = Step(
        "A tree with m leaves has one of C_(m−1) shapes (a Catalan number), a rule at each of its "
        "m − 1 splits, and a label at each leaf",
        "",
        f"t[m] == {EACH_SIZE} == binom(2*m-2, m-1)/m*J**(m-1)*q**m",
    )
    title = f"Take m = {leaves}" if exactly else f"Add up the sizes from 1 to K = {leaves}"
    splits = range(leaves)
    step = sum_step(title, name, splits[-1:] if exactly else splits, splits[-1], term)
    total = _count(trees, leaves=leaves, exactly=exactly)
    return [each_size, step._replace(symbols={**step.symbols, name: total})]


def depth_steps(trees: TreeClass, depth: int, exactly: bool) -> list[Step]:
    steps = [Step("A tree of depth 0 is one leaf", "N[0]", "q", {"N[0]": trees.labels})]
    reason = f"A deeper tree is {'' if exactly else 'a leaf, or '}a rule and two subtrees"
    pairs = list(pairwise(range(depth + 1)))
    for below, level in pairs if depth <= _MOST_TERMS else (*pairs[:2], pairs[-1]):
        counts = {f"N[{d}]": _count(trees, depth=d, exactly=exactly) for d in (below, level)}
        title = f"Likewise up to depth {level}" if below else reason
        formula = f"J*N[{below}]**2" if exactly else f"q + J*N[{below}]**2"
        steps.append(Step(title, f"N[{level}]", formula, counts))
    return steps


def count_steps(given: ClassOptions, trees: TreeClass) -> list[Step]:
    """How N follows from the description of the class."""
    steps, k, d = rule_steps(given, trees), trees.leaves, trees.depth
    if m := trees.fitted_leaves:
        shared = Step("Share δ among the sizes", "N", "K*t[m]" if k else "m*(m + 1)*t[m]")
        values = {"m": m, "t[m]": _count(trees, leaves=m, exactly=True)}
        return [*steps, *leaf_steps(trees, "t[m]", m, True), shared._replace(symbols=values)]
    if k is not None:
        steps += leaf_steps(trees, "N" if d is None else "N[K]", k, False)
    if d is not None:
        steps += depth_steps(trees, d, False)
    if k is not None and d is not None:
        counts = {"N[K]": _count(trees, leaves=k), f"N[{d}]": _count(trees, depth=d)}
        steps.append(
            Step("Both limits hold, so take the smaller count", "N", f"min(N[K], N[{d}])", counts)
        )
    return steps
