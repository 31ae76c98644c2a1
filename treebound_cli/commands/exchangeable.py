"""`treebound exchangeable`."""

from contextlib import suppress
from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared import averages, like_trees
from treebound_cli.commands.shared.calculator import calculator
from treebound_cli.commands.shared.files import FileOptions
from treebound_cli.commands.shared.like_trees import LikeTrees, TreeOptions
from treebound_cli.commands.shared.memo import repeats_last
from treebound_cli.commands.shared.options import SIZE, number
from treebound_cli.core import exchangeable as core
from treebound_cli.core.refusal import Refusal
from treebound_cli.core.values import Value, square_root
from treebound_cli.result import Mistake, Quantity, Result, Step

_FORMULA = "v/B + (B - 1)*c/B"
_PAIRS = Step(
    "Exchangeable trees have B equal variances and B(B - 1)/2 equal covariances",
    "Var(average)",
    "(B*v + B*(B - 1)*c)/B**2",
)
_FLOOR_ONLY = "That is the floor term c alone. A finite forest also has (v - c)/B."


@repeats_last
def _floor(like: LikeTrees, c: Fraction) -> Fraction | None:
    """Only a covariance that is fixed, and not negative, is a floor."""
    if like.is_fixed:
        return c if c.numerator >= 0 else None
    functions = like.functions()
    with suppress(Refusal):
        if functions[1].degree == 0 and core.limiting_variance(*functions).floor == c:
            return c
    return None


@calculator
def exchangeable(
    *,
    described: TreeOptions,
    trees: Annotated[
        int | None, number("--trees -B", "B", SIZE, "The number of trees; a matrix's own size.")
    ] = None,
    file: FileOptions,
) -> Result:
    """The variance of an average of B trees that are all alike.

    \b
    Examples:
      treebound exchangeable -v 4 -c 3 -B 4
      treebound exchangeable -v 4 -r 75% -B 1..1000:x10
      treebound exchangeable --shared 3 --noise 1 -B 4 --check 13/4
      treebound exchangeable -v 1-1/B -c -1/B -B 7 --value

    The trees can also come from a covariance matrix, as FILE or on standard input.
    """
    like = like_trees.resolve(described, file)
    size = trees or like.size
    if size is None:
        raise Refusal("the number of trees is missing", "give it as -B 100")
    v, c, _, rho, _ = pair = like.at(size)
    shown, average = like.shown, core.average_variance(pair, size)
    variance, independent = shown(average), shown(v / size)
    floor = _floor(like, c)
    values: dict[str, Value] = {"v": shown(v), "c": shown(c), "B": size}
    lowest = shown(core.least_covariance(v, size)) if size > 1 else None
    return Result(
        "variance",
        f"Variance of the average of {averages.trees_text(size)}",
        [
            Quantity("variance", "Variance of the average", _FORMULA, variance),
            Quantity("sd", "Standard deviation", "sqrt(variance)", square_root(variance)),
            Quantity("tree_variance", "One tree's variance", "v", values["v"]),
            Quantity("covariance", "Covariance", "c", values["c"]),
            Quantity("correlation", "Correlation", "c/v", None if rho is None else shown(rho)),
            Quantity("independent_variance", "If independent", "v/B", independent),
            Quantity(
                "effective_trees",
                "Effective trees",
                "v/variance",
                shown(v / average) if average else None,
            ),
            Quantity("min_covariance", "Least possible covariance", "-v/(B - 1)", lowest),
            Quantity(
                "floor", "Floor as trees are added", "c", None if floor is None else values["c"]
            ),
        ],
        assumptions=lambda: [
            like_trees.possible_range(
                shown(v), shown(-v) if lowest is None else lowest, averages.trees_text(size)
            ),
            *like.assumptions,
            averages.SAME_RANDOMNESS,
            averages.OMITS,
        ],
        steps=lambda: [
            *like.steps(v, c, size),
            averages.IDENTITY,
            _PAIRS,
            Step("Put in the numbers", "Var(average)", _FORMULA, values, variance),
        ],
        mistakes=lambda: [
            *averages.variance_mistakes(variance, independent, size),
            Mistake("floor-only", _FLOOR_ONLY, [values["c"]]),
        ],
        notes=like.notes,
        plot=lambda: like.plot(max(100, size), floor),
        traces=("variance", "floor", "independent_variance"),
    )
