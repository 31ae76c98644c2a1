"""`treebound variance`."""

from collections.abc import Sequence
from fractions import Fraction
from math import isqrt
from typing import Annotated

from treebound_cli.commands.shared import averages, files
from treebound_cli.commands.shared.calculator import calculator
from treebound_cli.commands.shared.options import (
    NOT_NEGATIVE,
    Option,
    any_number,
    flag,
    number_list,
    refuse_given,
)
from treebound_cli.commands.shared.working import Term, series
from treebound_cli.core import covariance, validity
from treebound_cli.core.covariance import Average
from treebound_cli.core.digits import brief
from treebound_cli.core.refusal import Refusal
from treebound_cli.core.validity import Covariances, Verdict
from treebound_cli.core.values import Value, square_root
from treebound_cli.result import Assumption, HeatMap, Quantity, Result, Step, Table

Numbers = Sequence[Fraction]

_HOW_TO_GIVE = (
    "give a covariance matrix as FILE, on standard input, as --matrix '4,1;1,4', or as "
    "--variances 4,4 --covariances 1"
)
_CORRELATIONS = Assumption(
    "correlations", "checked", "the diagonal is 1, so each correlation was scaled by s_i s_j"
)
_WEIGHTS = Assumption("fixed-weights", "assumed", "the weights are fixed, and scaled to sum to 1")


def _matrix(
    file: files.FileOptions,
    matrix: str | None,
    variances: Numbers | None,
    covariances: Numbers | None,
) -> tuple[Covariances, Verdict]:
    if matrix is None and variances is None and covariances is None:
        return files.load_matrix(file, _HOW_TO_GIVE)
    from treebound_cli.inputs import typed

    file.refuse_any("when options give the matrix")
    if matrix is not None:
        refuse_given("with --matrix", {"--variances": variances, "--covariances": covariances})
        given = typed.from_text(matrix)
    elif variances is None or (covariances is None and len(variances) > 1):
        raise Refusal(
            "--variances and --covariances go together",
            "give both; for independent trees, --covariances 0",
        )
    else:
        given = typed.from_lists(variances, covariances or ())
    return given, validity.check(given)


def _one_each(option: str, values: Numbers, trees: int) -> Numbers:
    if len(values) != trees:
        raise Refusal(
            f"{option} lists {len(values)} for {averages.trees_text(trees)}",
            "give one value a tree",
        )
    return values


def _not_one(given: Covariances) -> str | None:
    """A diagonal entry that a correlation matrix could not have."""
    for label, entry in zip(given.labels, given.matrix.variances, strict=True):
        if abs(float(entry) - 1) > 10 * validity.SINGLE_PRECISION:
            return f"{label} has {brief(entry)}"
    return None


def _scales(given: Covariances, sd: Numbers | None) -> Numbers:
    trees = len(given.labels)
    if sd is not None and (evidence := _not_one(given)):
        raise Refusal(
            f"with --sd the matrix holds correlations, so its diagonal must be 1, but {evidence}",
            "leave out --sd if it holds covariances",
        )
    sd = sd or [Fraction(1)]
    return list(sd) * trees if len(sd) == 1 else _one_each("--sd", sd, trees)


def _normalised(weights: Numbers, trees: int) -> Numbers:
    total = sum(_one_each("--weights", weights, trees))
    if not total:
        raise Refusal("the weights sum to 0, so they make no average", "give weights such as 3,1")
    return [weight / total for weight in weights]


def _steps(given: Covariances, sd: Numbers, weights: Numbers | None, found: Average) -> list[Step]:
    trees, pairs = found.trees, found.trees * (found.trees - 1) // 2
    is_scaled = any(scale != 1 for scale in sd)

    def entry(i: int, j: int) -> Term:
        name = f"v[{i + 1}]" if i == j else f"c[{i + 1},{j + 1}]"
        values: dict[str, Value] = {name: given.matrix.entry(i, j) * sd[i] * sd[j]}
        if not weights:
            return name, values
        first, second = f"w[{i + 1}]", f"w[{j + 1}]"
        factor = f"{first}**2" if i == j else f"{first}*{second}"
        return f"{factor}*{name}", values | {first: weights[i], second: weights[j]}

    def pair(position: int) -> Term:
        from_end = (isqrt(8 * (pairs - 1 - position) + 1) - 1) // 2  # rows, from the last one
        return entry(
            trees - 2 - from_end, trees - (pairs - position) + from_end * (from_end + 1) // 2
        )

    steps = [Step("Turn correlations into covariances", "c[i,j]", "rho[i,j]*s[i]*s[j]")] * is_scaled
    if weights:
        own, cross = "Sum(w[b]**2*v[b])", "Sum(w[i]*w[j]*c[i,j], i < j)"
        sums, formula = (found.independent, found.contribution / 2), f"{own} + 2*{cross}"
        title = "With weights that sum to 1, each term takes the weights of its two trees"
        steps.append(Step(title, "Var(average)", formula))
    else:
        own, cross = "Sum(v[b])", "Sum(c[i,j], i < j)"
        sums, formula = (found.variance_sum, found.covariance_sum), averages.IDENTITY.formula
        steps.append(averages.IDENTITY)
    values: dict[str, Value] = {own: sums[0], cross: sums[1], "B": trees}
    formula = formula if found.formula >= 0 else f"max(0, {formula})"
    return [
        *steps,
        Step("Add the variances", own, *series(trees, lambda i: entry(i, i)), sums[0]),
        Step("Add the covariances, each pair once", cross, *series(pairs, pair), sums[1]),
        Step("Put them together", "Var(average)", formula, values, found.variance),
    ]


def _quantities(found: Average, is_weighted: bool) -> list[Quantity]:
    if is_weighted:
        own, cross = "Sum(w[b]**2*v[b])", "2*Sum(w[i]*w[j]*c[i,j])"
    else:
        own, cross = "Sum(v[b])/B**2", "2*Sum(c[i,j])/B**2"
    return [
        Quantity("variance", "Variance of the average", f"{own} + {cross}", found.variance),
        Quantity("sd", "Standard deviation", "sqrt(variance)", square_root(found.variance)),
        Quantity("trees", "Trees", "B", found.trees),
        Quantity("variance_sum", "Sum of variances", "Sum(v[b])", found.variance_sum),
        Quantity(
            "covariance_sum", "Sum of covariances", "Sum(c[i,j], i < j)", found.covariance_sum
        ),
        Quantity("independent_variance", "If independent", own, found.independent),
        Quantity("covariance_contribution", "Covariance adds", cross, found.contribution),
        Quantity(
            "effective_trees", "Effective trees", "mean(v[b])/variance", found.effective_trees
        ),
    ]


def _per_tree(given: Covariances, sd: Numbers, weights: Numbers | None) -> Table:
    columns = {
        "tree": "Tree",
        "variance": "Variance",
        "mean_covariance": "Mean covariance",
        "variance_without": "Variance without it",
    }
    roles = covariance.roles(given.matrix, sd, weights)
    return Table(
        columns,
        lambda: [[label, *role] for label, role in zip(given.labels, roles, strict=True)],
        caption="A tree is redundant if the average varies no more without it.",
        option="--per-tree",
    )


@calculator
def variance(
    *,
    matrix: Annotated[
        str | None, Option("--matrix -m", "The matrix itself, as '4,1;1,4'.", "ROWS")
    ] = None,
    variances: Annotated[
        Numbers | None, number_list("--variances", NOT_NEGATIVE, "Or the trees' variances...")
    ] = None,
    covariances: Annotated[
        Numbers | None,
        number_list(
            "--covariances", any_number, "...and the upper triangle by rows, or one value."
        ),
    ] = None,
    sd: Annotated[
        Numbers | None,
        number_list("--sd", NOT_NEGATIVE, "Standard deviations, for a matrix of correlations."),
    ] = None,
    weights: Annotated[
        Numbers | None, number_list("--weights", any_number, "Weights; scaled to sum to 1.")
    ] = None,
    per_tree: Annotated[bool, flag("--per-tree", "Show which trees are redundant.")] = False,
    file: files.FileOptions,
) -> Result:
    """The variance of an average of trees, from their covariance matrix.

    \b
    Examples:
      printf '4,1,1\\n1,4,1\\n1,1,4\\n' | treebound variance
      treebound variance -m '4,1;1,9' --weights 3,1 --steps
      treebound variance --variances 4,4,4 --covariances 1
      treebound variance -m '1,0.5;0.5,1' --sd 2,3 --per-tree

    A file may be as pandas, NumPy, R or a spreadsheet saves or prints it. A matrix that no trees
    can have is refused. The covariances are at one x: those across test points are not what
    is meant. For per-tree predictions, use `treebound estimate`.
    """
    given, verdict = _matrix(file, matrix, variances, covariances)
    trees = len(given.labels)
    scales, shares = _scales(given, sd), weights and _normalised(weights, trees)
    found = covariance.average(given.matrix, scales, shares)
    notes = files.matrix_notes(verdict)
    if found.formula < 0:
        notes.append(
            f"As printed, the entries give {brief(found.formula)}; a variance is at least 0."
        )
    if sd is None and trees > 1 and not _not_one(given):
        notes.append("The diagonal is all ones. If these are correlations, add --sd.")

    def heat_map() -> HeatMap:
        title = "Covariance" if sd is None else "Correlation"
        return HeatMap(title, given.labels, given.matrix.doubles())

    return Result(
        "variance",
        f"Variance of the {'weighted ' * bool(shares)}average of {averages.trees_text(trees)}",
        _quantities(found, bool(shares)),
        assumptions=lambda: [
            *files.matrix_assumptions(given, verdict),
            *[_CORRELATIONS] * bool(sd),
            *[_WEIGHTS] * bool(shares),
            averages.SAME_RANDOMNESS,
            averages.OMITS,
        ],
        steps=lambda: _steps(given, scales, shares, found),
        mistakes=lambda: averages.variance_mistakes(
            found.variance, found.independent, None if shares else trees
        ),
        notes=notes,
        table=_per_tree(given, scales, shares) if per_tree else None,
        plot=heat_map,
    )
