"""Reruns grouped by data set: the variance split between randomisation and data."""

from collections import Counter

from treebound_cli.commands.shared import averages
from treebound_cli.core import components as core
from treebound_cli.core.refusal import Refusal, quoted
from treebound_cli.core.values import Value
from treebound_cli.inputs.predictions import Predictions
from treebound_cli.result import Assumption, Quantity, Result, Step

_BETWEEN = "max(0, S[groups] - within*mean(1/K[g]))"
_ROWS = Assumption(
    "rows-nested",
    "assumed",
    "the groups are independent training sets and their rows independent reruns, at one x, so "
    "this is the total variance",
)


def _numbered(groups: list[str]) -> list[int]:
    sizes = Counter(groups)
    if len(sizes) < 2:
        raise Refusal("all the rows are from one data set", "leave out --group, and --ignore it")
    name, fewest = sizes.most_common()[-1]
    if fewest < 2:
        raise Refusal(
            f"the data set {quoted(name)} has one row, and each group needs at least 2 reruns",
            "rerun it; with one row for every data set, use --rows datasets",
        )
    numbers = {name: number for number, name in enumerate(sizes)}
    return [numbers[name] for name in groups]


def answer(found: Predictions) -> Result:
    parts, trees = core.nested(found.moments, _numbered(found.groups)), found.moments.trees
    total = parts.within + parts.between
    values: dict[str, Value] = {"within": parts.within, "between": parts.between}
    values |= {"S[groups]": parts.group_spread, "mean(1/K[g])": parts.mean_reciprocal}
    floor = parts.between + max(0.0, parts.covariance)
    noise = (parts.within - parts.covariance) * trees
    return Result(
        "variance",
        f"Total variance, observed with {averages.trees_text(trees)}",
        [
            Quantity("variance", "Total variance", "within + between", total),
            Quantity("within", "Within: randomisation", "E(Var(average | D))", parts.within),
            Quantity("between", "Between: the data", "Var(E(average | D))", parts.between),
            Quantity("covariance", "Covariance given the data", "within - W/B", parts.covariance),
            Quantity("trees", "Trees", "B", trees),
            Quantity("rows", "Rows", "R", len(found.groups)),
        ],
        assumptions=lambda: [
            Assumption("group-sizes", "checked", "each of at least two data sets has two reruns"),
            _ROWS,
            averages.OMITS_BIAS,
        ],
        steps=lambda: [
            Step(
                "The row means' sample variance, averaged over groups",
                "within",
                result=parts.within,
            ),
            Step("The sample variance of the group means", "S[groups]", result=parts.group_spread),
            Step(
                "Take out the randomisation left in those means",
                "between",
                _BETWEEN,
                values,
                parts.between,
            ),
            Step("Add the two parts", "Var(average)", "within + between", values, total),
        ],
        notes=["The data sets differ no more than reruns do, so their part is cut at 0."]
        * (not parts.between),
        plot=lambda: averages.against_trees(
            max(1_000, 10 * trees), lambda b: floor + noise / b, lambda _: floor + noise, floor
        ),
    )
