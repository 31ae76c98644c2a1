"""`treebound vote`."""

from fractions import Fraction
from typing import Annotated

from treebound_cli import limits
from treebound_cli.commands.shared.options import number
from treebound_cli.core import vote as core
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import PROPORTION, VOTERS
from treebound_cli.refusal import counted
from treebound_cli.result import AgainstTrees, Assumption, Mistake, Quantity, Result, Step

_TREES = number("--trees -B", "B", VOTERS, "The number of classifiers that vote.")
_ERROR_RATE = number("--error-rate -p", "p", PROPORTION, "The chance that each one is wrong.")
_RHO = number("--correlation -r --rho", "rho", PROPORTION, "Between two errors; 0 by default.")
_MAJORITY, _TIE = "P(X > B/2)", "P(X == B/2)"
_WRITTEN_OUT = 7  # voters
_WITHOUT_TIES = Quantity("majority_wrong", "Wrong, without ties", "", _MAJORITY)
_OTHERS = [
    Quantity("tie", "Chance of a tie", _TIE),
    Quantity("floor", "With endless voters"),
    Quantity("error_upper", "Cantelli's upper bound", "", "V/(V + (1/2 - p)**2)", "upper"),
    Quantity("share_variance", "Variance of X/B", "V", "p*(1 - p)*(rho + (1 - rho)/B)"),
]
_COIN = Assumption("ties", "assumed", "a tie is settled by a coin")
_TWO_CLASSES = Assumption(
    "majority", "assumed", "the vote is wrong when more than half of the voters are"
)


def _model(correlation: Fraction | None) -> Assumption:
    general = "the number wrong, X, is beta-binomial (binomial for ρ = 0): p and ρ do not decide it"
    if correlation:
        text = (
            f"the number wrong, X, is beta-binomial: p and ρ = {short_text(correlation)} alone do "
            "not decide it"
        )
    else:
        text = (
            f"the errors are independent ({'the default ' if correlation is None else ''}ρ = 0), "
            "so the number wrong, X, is binomial"
        )
    return Assumption("vote-model", "assumed", text, general)


def _steps(found: core.Vote, trees: int, correlation: Fraction, error: Quantity) -> list[Step]:
    if found.alpha is not None:
        steps = [
            Step(
                "The errors share a rate that is drawn from a beta distribution",
                "alpha",
                "p*(1 - rho)/rho",
            ),
            Step("Its other parameter", "beta", "(1 - p)*(1 - rho)/rho"),
            Step(
                "So k are wrong with chance",
                "",
                "P(X == k) == binom(B, k)*Beta(k + alpha, B - k + beta)/Beta(alpha, beta)",
            ),
        ]
    elif correlation:
        steps = [Step("All vote alike", "", "P(X == B) == p")]
    else:
        steps = [
            Step(
                "k of B independent voters are wrong with chance",
                "",
                "P(X == k) == binom(B, k)*p**k*(1 - p)**(B - k)",
            )
        ]
    title, terms = "Add up these chances for every k above B/2", ""
    if not correlation and trees <= _WRITTEN_OUT:
        wrong = (k for k in range(trees + 1) if k > Fraction(trees, 2))
        terms = " + ".join(f"binom(B, {k})*p**{k}*(1 - p)**(B - {k})" for k in wrong)
    above = Step(title, _MAJORITY, terms)
    if found.tie is None:
        return [*steps, above._replace(name="E") if terms else error.step(title)]
    return [*steps, above, error.step("A coin loses half of the ties")]


def vote(
    trees: Annotated[int | None, _TREES] = None,
    error_rate: Annotated[Fraction | None, _ERROR_RATE] = None,
    correlation: Annotated[Fraction | None, _RHO] = None,
) -> Result:
    """The chance that a majority vote of B classifiers is wrong.

    \b
    Examples:
      treebound vote -B 25 -p 0.35 --steps
      treebound vote -B 101 -p 0.3 -r 0..0.5:0.1
      treebound vote -B 5 -p 0.1 -r 0.2 --check 0.048

    For classifiers that are right 70% of the time, give -p 30%. To find how many are enough,
    sweep B: -B 1..99:2.
    """
    rho = correlation or Fraction(0)

    def at(voters: int | None, rho: Fraction = rho) -> core.Vote:
        return core.vote(trees=voters, error_rate=error_rate, correlation=rho)

    found = at(trees)
    formula = _MAJORITY if found.tie is None else f"{_MAJORITY} + {_TIE}/2"
    error = Quantity("error", "The vote is wrong", "E", formula)
    symbols = {"B": trees, "p": error_rate, "rho": rho, "alpha": found.alpha, "beta": found.beta}
    return Result(
        found,
        "error",
        f"Chance that the majority of {counted(trees or 0, 'voter')} is wrong",
        [error, *([] if found.tie is None else [_WITHOUT_TIES]), *_OTHERS],
        {**symbols, _MAJORITY: found.majority_wrong},
        assumptions=lambda: [
            _TWO_CLASSES,
            _model(correlation),
            *([] if found.tie is None else [_COIN]),
        ],
        steps=lambda: _steps(found, trees or 0, rho, error),
        mistakes=lambda: [
            Mistake(
                "ignored-covariance",
                "That treats the errors as independent. Correlated voters are wrong "
                "together more often.",
                [at(trees, Fraction(0)).error],
            ),
            Mistake(
                "all-wrong",
                "That is the chance that all are wrong. A majority is enough.",
                ["p**B"],
            ),
            Mistake(
                "tie-as-error",
                "That counts every tie as an error. A coin settles half of them rightly.",
                [] if found.tie is None else [f"{_MAJORITY} + {_TIE}"],
            ),
        ],
        defaults={"correlation": rho} if correlation is None else {},
        plot=lambda: AgainstTrees(
            "Chance that the majority is wrong, by the number of voters",
            "Error",
            lambda voters: at(voters).error if voters <= limits.VOTERS else None,
            {"Limit": found.floor},
            [trees],
        ),
        traces=("error", "floor"),
    )
