"""`treebound total-variance`."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared import averages
from treebound_cli.commands.shared.options import number, number_list
from treebound_cli.commands.shared.series import Term, sum_step
from treebound_cli.core import total_variance as core
from treebound_cli.numerics.domains import ANY, NOT_NEGATIVE, PROPORTION
from treebound_cli.result import Assumption, Mistake, Quantity, Result, Step

Numbers = Sequence[Fraction]

_WITHIN, _BETWEEN = "E(Var(W | D))", "Var(E(W | D))"
_VARIANCES = number_list("--variances", NOT_NEGATIVE, "The variance given each data set.")
_MEANS = number_list("--means", ANY, "The mean given each data set.")
_SPREAD = number("--between", _BETWEEN, NOT_NEGATIVE, "Or the variance of those means.", "VAR")
_CHANCES = number_list("--probabilities", PROPORTION, "Of the data sets; equal by default.")

_TOTAL = Quantity("variance", "Total variance", "Var(W)", f"{_WITHIN} + {_BETWEEN}")
_QUANTITIES = [
    _TOTAL,
    Quantity("within", "Within: randomisation", _WITHIN),
    Quantity("between", "Between: the data", _BETWEEN),
    Quantity("between_share", "The data's share", "", f"{_BETWEEN}/Var(W)"),
]
_SUM_TO_ONE = Assumption("probabilities", "checked", "the probabilities sum to 1")
_EQUAL = Assumption("equal-probabilities", "assumed", "the data sets are equally likely")
_DISTRIBUTION = Assumption(
    "distribution",
    "assumed",
    "the data sets listed are all that can occur: a distribution, not a sample, so "
    "there is no n − 1",
)
_MISTAKES = [
    Mistake(
        "within-only",
        "That is the trees' randomisation alone. The mean also moves from one data set to the "
        "next, so add its variance.",
        [_WITHIN],
    ),
    Mistake(
        "between-only",
        "That is the variation between data sets alone. The forest also varies on each data set, "
        "so add its mean variance.",
        [_BETWEEN],
    ),
]


def _steps(found: core.Total, variances: Numbers, means: Numbers | None) -> list[Step]:
    def expectation(title: str, name: str, form: str, letter: str, values: Numbers) -> Step:
        def term(i: int) -> Term:
            weight, value = f"p[{i + 1}]", f"{letter}[{i + 1}]"
            return f"{weight}*{form.format(value)}", {
                weight: found.probabilities[i],
                value: values[i],
            }

        places = range(len(values))
        return sum_step(title, name, places, places[-1], term)

    steps = [expectation("The mean of the variances", _WITHIN, "{}", "v", variances)]
    if means:
        steps.append(expectation("The overall mean", "mu", "{}", "m", means))
        steps.append(expectation("The variance of the means", _BETWEEN, "({} - mu)**2", "m", means))
    return [*steps, _TOTAL.step("The law of total variance adds the two")]


def total_variance(
    variances: Annotated[Numbers | None, _VARIANCES] = None,
    means: Annotated[Numbers | None, _MEANS] = None,
    between: Annotated[Fraction | None, _SPREAD] = None,
    probabilities: Annotated[Numbers | None, _CHANCES] = None,
) -> Result:
    """A forest's variance, split between randomisation and data.

    \b
    Examples:
      treebound total-variance --variances 2,4 --means 1,3
      treebound total-variance --variances 2,4 --means 1,5 \\
          --probabilities 1/4,3/4 --steps
      treebound total-variance --variances 3.25 --between 2

    W is the forest's prediction, and D the training set.
    """
    found = core.total_variance(
        variances=variances, means=means, between=between, probabilities=probabilities
    )
    return Result(
        found,
        "variance",
        "Total variance",
        _QUANTITIES,
        {"mu": found.mean},
        assumptions=lambda: [
            _SUM_TO_ONE if probabilities else _EQUAL,
            _DISTRIBUTION,
            averages.OMITS_BIAS,
        ],
        steps=lambda: _steps(found, variances or (), means),
        mistakes=lambda: _MISTAKES,
    )
