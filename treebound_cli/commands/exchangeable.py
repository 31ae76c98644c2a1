"""`treebound exchangeable`."""

from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared import averages, exchangeable_trees
from treebound_cli.commands.shared.exchangeable_trees import FromMatrix, TreeOptions
from treebound_cli.commands.shared.options import number
from treebound_cli.core import exchangeable as core
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import NOT_NEGATIVE, SIZE
from treebound_cli.refusal import counted
from treebound_cli.result import Assumption, Mistake, Quantity, Result, Step

_TREES = number("--trees -B", "B", SIZE, "The number of trees; by default a matrix's own.")
_TARGET = number(
    "--target", "V", NOT_NEGATIVE, "Or the average's variance, to find the correlation."
)
_BY_COVARIANCE = Quantity("variance", "Variance of the average", "V", "v/B + (B - 1)*c/B")
_BY_CORRELATION = _BY_COVARIANCE._replace(formula="rho*v + (1 - rho)*v/B")
_OTHERS = [
    Quantity("independent_variance", "If independent", "V[0]", "v/B"),
    Quantity("effective_trees", "Effective trees", "", "v/V"),
    Quantity("min_covariance", "Least possible covariance", "", "-v/(B - 1)"),
]
_FLOOR = Quantity("floor", "Floor as trees are added", "", "c")


def _possible(found: core.Average) -> Assumption:
    trees, v = counted(found.trees, "tree"), found.tree_variance
    if found.model.is_correlation:
        given = f"ρ = {short_text(found.correlation or 0)}"
        least, most = str(found.min_correlation), "1"
    else:
        given, most = f"c = {short_text(found.covariance)}", short_text(v)
        least = f"-{most}" if found.min_covariance is None else short_text(found.min_covariance)
    text = f"{given} is possible for {trees} (from {least} to {most})"
    return Assumption(
        "possible-covariance", "checked", text, "the dependence is possible in every row"
    )


def _mistakes(found: core.Average) -> list[Mistake]:
    return [
        *averages.variance_mistakes(found.sd),
        Mistake(
            "floor-only", "That is the floor alone. A finite forest also has (1 − ρ)v/B.", ["c"]
        ),
        Mistake(
            "dropped-one-minus-rho",
            "That adds all of v/B to the floor. Only the share 1 − ρ of v is divided by B.",
            ["c + v/B"],
        ),
        Mistake(
            "rho-as-covariance",
            "That takes the correlation ρ for the covariance, which is ρv.",
            [] if found.correlation is None else ["v/B + (B - 1)*rho/B"],
        ),
    ]


def exchangeable(
    *,
    given: TreeOptions,
    trees: Annotated[int | None, _TREES] = None,
    target: Annotated[Fraction | None, _TARGET] = None,
    matrix: FromMatrix,
) -> Result:
    """The variance of an average of B trees that are all alike.

    \b
    Examples:
      treebound exchangeable -v 4 -r 0.75 -B 4 --steps
      treebound exchangeable --sd 2 -r 75% -B 1..1000:x10
      treebound exchangeable --shared 3 --noise 1 -B 4 --check 13/4
      treebound exchangeable -v 1 -B 25 --target 0.212     # the correlation
      treebound exchangeable -v 1-1/B -c -1/B -B 7 --value

    The trees can also come from a covariance matrix, as FILE or on standard input. To find B,
    use `treebound floor --target`.
    """
    found = core.exchangeable(matrix, trees=trees, target=target, **given._asdict())
    model = found.model
    v, c, rho = exchangeable_trees.moments(given, model)
    average, covariance = (
        (_BY_CORRELATION, "rho*v") if model.is_correlation else (_BY_COVARIANCE, "c")
    )
    pairs = Step(
        "There are B equal variances and B(B − 1)/2 equal covariances",
        "",
        f"V == (B*v + B*(B - 1)*{covariance})/B**2 == {average.formula}",
    )
    last = average.step("Put in the numbers")
    title = f"Variance of the average of {counted(found.trees, 'tree')}"
    if target is not None:
        rho = rho._replace(formula="(B*V/v - 1)/(B - 1)")
        last, title = rho.step("Solve for ρ"), f"Correlation that gives this {title.lower()}"
    return Result(
        found,
        "variance" if target is None else "correlation",
        title,
        [average, averages.SD, v, c, rho, *_OTHERS, _FLOOR._replace(formula=covariance)],
        {"B": found.trees, **given.symbols()},
        assumptions=lambda: [
            _possible(found),
            *exchangeable_trees.assumptions(given, model),
            averages.OMITS,
        ],
        steps=lambda: [
            *exchangeable_trees.moment_steps(given, model, found.trees),
            averages.IDENTITY,
            pairs,
            last,
        ],
        mistakes=lambda: _mistakes(found) if target is None else [],
        notes=exchangeable_trees.notes(model),
        plot=lambda: exchangeable_trees.plot(model, found.floor, [found.trees]),
        traces=("variance", "floor", "independent_variance") if target is None else (),
    )
