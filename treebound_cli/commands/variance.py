"""`treebound variance`."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import Annotated

from treebound_cli.commands.shared import averages, files
from treebound_cli.commands.shared.options import Option, flag, number_list
from treebound_cli.commands.shared.series import Term, sum_step
from treebound_cli.core import variance as core
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import ANY, NOT_NEGATIVE
from treebound_cli.refusal import counted
from treebound_cli.result import Assumption, HeatMap, Quantity, Result, Step, Symbols, Table
from treebound_cli.validity.lists import has_unit_diagonal

Numbers = Sequence[Fraction]

_MATRIX = Option("--matrix -m", "The matrix itself, as '4,1;1,4'.", "ROWS")
_VARIANCES = number_list("--variances", NOT_NEGATIVE, "Or the trees' variances...")
_COVARIANCES = number_list("--covariances", ANY, "...and the upper triangle by rows, or one value.")
_SD = number_list("--sd", NOT_NEGATIVE, "Standard deviations, if the matrix holds correlations.")
_WEIGHTS = number_list("--weights", ANY, "The trees' weights, which are scaled to sum to 1.")
_HOW_TO_GIVE = (
    "give a covariance matrix as FILE, on standard input, as --matrix '4,1;1,4', or as "
    "--variances 4,4 --covariances 1"
)
_CORRELATIONS = Assumption("correlations", "checked", "the diagonal is 1, as for correlations")
_FIXED_WEIGHTS = Assumption(
    "fixed-weights", "assumed", "the weights are fixed, and scaled to sum to 1"
)
_OWN, _CROSS = "Sum(v[b])", "Sum(c[i,j], i < j)"
_WEIGHTED_OWN, _WEIGHTED_CROSS = "Sum(w[b]**2*v[b])", "Sum(w[i]*w[j]*c[i,j], i != j)"
_COLUMNS = {
    "tree": "Tree",
    "variance": "Variance",
    "mean_covariance": "Mean covariance",
    "variance_without": "Variance without it",
}


def _quantities(found: core.Average, is_weighted: bool) -> list[Quantity]:
    if is_weighted:
        own, cross, average = _WEIGHTED_OWN, _WEIGHTED_CROSS, f"{_WEIGHTED_OWN} + {_WEIGHTED_CROSS}"
    else:
        own, cross, average = f"{_OWN}/B**2", f"2*{_CROSS}/B**2", averages.AVERAGE
    return [
        Quantity(
            "variance",
            "Variance of the average",
            "V",
            f"max(0, {average})" if found.as_printed < 0 else average,
        ),
        averages.SD,
        Quantity("trees", "Trees", "B"),
        Quantity("variance_sum", "Sum of variances", _OWN),
        Quantity("covariance_sum", "Sum of covariances", _CROSS),
        Quantity("independent_variance", "If independent", "V[0]", own),
        Quantity("covariance_contribution", "Covariance adds", "", cross),
        Quantity("effective_trees", "Effective trees", "", f"{_OWN}/(B*V)"),
    ]


def _steps(found: core.Average, answer: Quantity, is_scaled: bool, is_weighted: bool) -> list[Step]:
    def term(place: tuple[int, ...]) -> Term:
        i, j = place[0], place[-1]
        (s_i, w_i), (s_j, w_j) = ((f"s[{k + 1}]", f"w[{k + 1}]") for k in (i, j))
        entry = f"v[{i + 1}]" if i == j else f"{'rho' if is_scaled else 'c'}[{i + 1},{j + 1}]"
        symbols: Symbols = {
            entry: found.matrix.given.matrix.entry(i, j),
            s_i: found.scales[i],
            s_j: found.scales[j],
            w_i: found.weights[i],
            w_j: found.weights[j],
        }
        if is_scaled:
            entry = f"{s_i}**2" if i == j else f"{entry}*{s_i}*{s_j}"
        if is_weighted:
            entry = f"{w_i}**2*{entry}" if i == j else f"2*{w_i}*{w_j}*{entry}"
        return entry, symbols

    trees = range(found.trees)
    own, cross = (_WEIGHTED_OWN, _WEIGHTED_CROSS) if is_weighted else (_OWN, _CROSS)
    each = "counting each pair twice" if is_weighted else "each pair once"
    return [
        sum_step("Add the variances", own, combinations(trees, 1), tuple(trees[-1:]), term),
        sum_step(
            f"Add the covariances, {each}", cross, combinations(trees, 2), tuple(trees[-2:]), term
        ),
        answer.step("Put them together" if is_weighted else averages.IDENTITY.title),
    ]


def _notes(found: core.Average, is_scaled: bool) -> list[str]:
    notes = files.matrix_notes(found.matrix)
    if found.as_printed < 0:
        notes.append(
            f"As printed, the entries give {short_text(found.as_printed)}; a variance "
            "is at least 0."
        )
    if not is_scaled and found.trees > 1 and has_unit_diagonal(found.matrix):
        notes.append("The diagonal is all ones. If these are correlations, add --sd.")
    return notes


def variance(
    *,
    matrix: Annotated[str | None, _MATRIX] = None,
    variances: Annotated[Numbers | None, _VARIANCES] = None,
    covariances: Annotated[Numbers | None, _COVARIANCES] = None,
    sd: Annotated[Numbers | None, _SD] = None,
    weights: Annotated[Numbers | None, _WEIGHTS] = None,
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
    source: object = None
    if matrix is None and variances is None and covariances is None:
        source = files.read_matrix(file, _HOW_TO_GIVE)
    else:
        file.refuse_any("when options give the matrix")
    if matrix is not None:
        from treebound_cli.inputs import typed

        source = typed.matrix(matrix)
    found = core.variance(
        source,
        variances=variances,
        covariances=covariances,
        sd=sd,
        weights=weights,
        per_tree=per_tree,
    )
    given, quantities, table = found.matrix.given, _quantities(found, bool(weights)), None
    if found.table:
        caption = "A tree is redundant if the average varies no more without it."
        table = Table(_COLUMNS, found.trees, found.table.__getitem__, None, caption, "--per-tree")
    return Result(
        found,
        "variance",
        f"Variance of the {'weighted ' if weights else ''}average of "
        f"{counted(found.trees, 'tree')}",
        quantities,
        {_WEIGHTED_OWN: found.independent_variance, _WEIGHTED_CROSS: found.covariance_contribution},
        assumptions=lambda: [
            *files.matrix_assumptions(found.matrix),
            *([_CORRELATIONS] if sd else []),
            *([_FIXED_WEIGHTS] if weights else []),
            averages.OMITS,
        ],
        steps=lambda: _steps(found, quantities[0], bool(sd), bool(weights)),
        mistakes=lambda: averages.variance_mistakes(found.sd, bool(weights)),
        notes=_notes(found, bool(sd)),
        table=table,
        plot=lambda: HeatMap(
            "Correlation" if sd else "Covariance", given.labels, given.matrix.block_means
        ),
    )
