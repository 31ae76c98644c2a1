"""`treebound total-variance`."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared import averages
from treebound_cli.commands.shared.calculator import calculator
from treebound_cli.commands.shared.memo import repeats_last
from treebound_cli.commands.shared.options import (
    NOT_NEGATIVE,
    PROPORTION,
    any_number,
    number,
    number_list,
    refuse_both,
)
from treebound_cli.commands.shared.working import Term, series
from treebound_cli.core import total_variance as core
from treebound_cli.core.digits import brief
from treebound_cli.core.refusal import Refusal
from treebound_cli.core.values import Value
from treebound_cli.result import Assumption, Mistake, Quantity, Result, Step

Numbers = Sequence[Fraction]

_WITHIN, _BETWEEN = "E(Var(W | D))", "Var(E(W | D))"
_DISTRIBUTION = Assumption(
    "distribution",
    "assumed",
    "the data sets listed are all that can occur: a distribution, not a sample, so there is "
    "no n - 1",
)
_TOTAL = Assumption(
    "total", "assumed", "this is the total variance, over the trees' randomisation and the data"
)


def _probabilities(given: Numbers | None, variances: Numbers, means: Numbers | None) -> Numbers:
    for option, values in (("--means", means), ("--probabilities", given)):
        if values is not None and len(values) != len(variances):
            raise Refusal(
                f"--variances has {len(variances)} values, but {option} has {len(values)}",
                "give one of each for every data set",
            )
    if given is not None and sum(given) != 1:
        raise Refusal(
            f"the probabilities sum to {brief(sum(given, Fraction(0)))}, not 1",
            "correct them; type a third as 1/3, not 0.33",
        )
    return given or [Fraction(1, len(variances))] * len(variances)


@repeats_last
def _within(
    given: Numbers | None, variances: Numbers, means: Numbers | None
) -> tuple[Numbers, Fraction]:
    p = _probabilities(given, variances, means)
    return p, core.expectation(variances, p)


def _weighted_sum(
    template: str, name: str, values: Numbers, p: Numbers
) -> tuple[str, dict[str, Value]]:
    def term(i: int) -> Term:
        weight, value = f"p[{i + 1}]", f"{name}[{i + 1}]"
        return f"{weight}*{template.format(value)}", {weight: p[i], value: values[i]}

    return series(len(p), term)


def _between_steps(means: Numbers, p: Numbers, between: Fraction) -> list[Step]:
    mean = core.expectation(means, p)
    formula, values = _weighted_sum("({} - mu)**2", "m", means, p)
    return [
        Step("The overall mean", "mu", *_weighted_sum("{}", "m", means, p), mean),
        Step("The spread of the means", _BETWEEN, formula, values | {"mu": mean}, between),
    ]


@calculator
def total_variance(
    variances: Annotated[
        Numbers | None,
        number_list("--variances", NOT_NEGATIVE, "The variance given each data set."),
    ] = None,
    means: Annotated[
        Numbers | None, number_list("--means", any_number, "The mean given each data set.")
    ] = None,
    between: Annotated[
        Fraction | None, number("--between", "VAR", NOT_NEGATIVE, "Or the variance of those means.")
    ] = None,
    probabilities: Annotated[
        Numbers | None,
        number_list("--probabilities", PROPORTION, "Of the data sets; equal by default."),
    ] = None,
) -> Result:
    """A forest's variance, split between randomisation and data.

    \b
    Examples:
      treebound total-variance --variances 2,4 --means 1,3
      treebound total-variance --variances 2,4 --means 1,5 \\
          --probabilities 1/4,3/4 --steps
      treebound total-variance --variances 3.25 --between 2
    """
    refuse_both({"--means": means, "--between": between})
    if variances is None or (means is None and between is None):
        raise Refusal(
            f"{'--variances' if variances is None else '--means or --between'} is missing",
            "give --variances 2,4 with --means 1,3 or --between 1",
        )
    p, within = _within(probabilities, variances, means)
    spread = core.variance(means, p) if means else between or Fraction(0)
    total, law = within + spread, f"{_WITHIN} + {_BETWEEN}"
    if probabilities:
        chances = Assumption("probabilities", "checked", "the probabilities sum to 1")
    else:
        chances = Assumption("equal-probabilities", "assumed", "the data sets are equally likely")
    return Result(
        "variance",
        "Total variance",
        [
            Quantity("variance", "Total variance", "within + between", total),
            Quantity("within", "Within: randomisation", _WITHIN, within),
            Quantity("between", "Between: the data", _BETWEEN, spread),
            Quantity(
                "between_share",
                "The data's share",
                "between/variance",
                spread / total if total else None,
            ),
        ],
        assumptions=lambda: [chances, _DISTRIBUTION, _TOTAL, averages.OMITS_BIAS],
        steps=lambda: [
            Step("The law of total variance", "Var(W)", law),
            Step("The mean variance", _WITHIN, *_weighted_sum("{}", "v", variances, p), within),
            *(_between_steps(means, p, spread) if means else []),
            Step("Add the two parts", "Var(W)", law, {_WITHIN: within, _BETWEEN: spread}, total),
        ],
        mistakes=lambda: [
            Mistake(
                "within-only",
                "That is the trees' randomisation alone. The mean also moves from one data set "
                "to the next, so add its variance.",
                [within],
            ),
            Mistake(
                "between-only",
                "That is the variation between data sets alone. The forest also varies on each "
                "data set, so add its mean variance.",
                [spread],
            ),
        ],
    )
