"""`treebound risk-bound`."""

from fractions import Fraction
from typing import Annotated, NamedTuple

from treebound_cli.commands.shared import bounds, tree_class
from treebound_cli.commands.shared.options import choice, number
from treebound_cli.commands.shared.tree_class import Chance, ClassOptions
from treebound_cli.core import risk_bound as core
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import NATURAL, NOT_NEGATIVE, POSITIVE, PROPORTION, SIZE
from treebound_cli.result import Assumption, Quantity, Result, Step

_ERRORS = number("--errors", "k", NATURAL, "The tree's training errors (0-1 loss).")
_RISK = number("--empirical-risk", "r", PROPORTION, "Or its training risk, for a loss in [0, 1].")
_MSE = number(
    "--mse", "E", NOT_NEGATIVE, "Or a regression tree's mean squared error, without -q..."
)
_SPAN = number(
    "--span", "W", POSITIVE, "...and the range that responses can have, not the sample's."
)
_FITTED = number("--fitted-leaves", "m", SIZE, "The leaves that the tree turned out to have.")
_BOUND = choice(
    "--bound", ("hoeffding", "kl", "binomial"), "Answer with this; the tightest by default."
)

_ZERO_ONE = Assumption("zero-one-loss", "assumed", "each observation is right or wrong (0-1 loss)")
_BY_SIZE = Assumption(
    "fitted-leaves",
    "assumed",
    "--fitted-leaves was decided on beforehand: the better of the bounds with and without it "
    "is not covered",
)
_SHIFT = Assumption("distribution-shift", "omits", "data from any other distribution")
_TITLES = {
    "risk_upper_hoeffding": "Hoeffding's inequality, with a union bound",
    "risk_upper_kl": (
        "The relative entropy kl(r‖p) = r ln(r/p) + (1−r) ln((1−r)/(1−p)) is never worse"
    ),
    "risk_upper_binomial": "Under the 0-1 loss the number of errors is binomial, which is tightest",
}


class Training(NamedTuple):
    samples: tree_class.Samples = None
    errors: Annotated[int | None, _ERRORS] = None
    empirical_risk: Annotated[Fraction | None, _RISK] = None
    mse: Annotated[Fraction | None, _MSE] = None
    span: Annotated[Fraction | None, _SPAN] = None
    fitted_leaves: Annotated[int | None, _FITTED] = None


def _loss(training: Training) -> Assumption:
    if training.span is None:
        return bounds.loss_range(Fraction(1)) if training.errors is None else _ZERO_ONE
    text = (
        "every possible response and prediction lies in one interval of width {}, fixed "
        "beforehand: the sample's own range does not qualify"
    )
    return Assumption("span", "assumed", text.format(short_text(training.span)), text.format("W"))


def _ladder(found: core.Risk, has_span: bool) -> list[Quantity]:
    def scaled(formula: str) -> str:
        return f"W**2*{formula}" if has_span else formula

    def largest(condition: str) -> str:
        return scaled(
            f"min(1, largest(p, {condition}) + H/M)"
            if found.brackets
            else f"largest(p, {condition})"
        )

    hoeffding = scaled(f"min(1, r + {bounds.Formulas(found.deviation).epsilon()})")
    return [
        bounds.bound("risk_upper_hoeffding", "By Hoeffding", "", hoeffding),
        bounds.bound(
            "risk_upper_kl", "By relative entropy", "", largest("n*kl(r, p) <= log(N/delta)")
        ),
        bounds.bound(
            "risk_upper_binomial",
            "By the binomial tail",
            "",
            largest("P(Bin(n, p) <= k) >= delta/N"),
        ),
    ]


def _steps(
    given: ClassOptions, training: Training, found: core.Risk, bound: str | None
) -> list[Step]:
    steps = tree_class.count_steps(given, found.deviation.trees)
    if training.errors is not None:
        steps.append(Step("The training risk", "r", "k/n"))
    elif found.grid_points:
        title = "Scale the error to [0, 1], and add the cost of rounding leaves to a grid at random"
        steps.append(Step(title, "r", "min(1, E/W**2 + 1/(4*(q - 1)**2))"))
    elif training.span:
        steps.append(Step("Scale the error to [0, 1]", "r", "E/W**2"))
    for rung in _ladder(found, training.span is not None):
        if (value := getattr(found, rung.key)) is not None and bound in (
            None,
            rung.key.rpartition("_")[2],
        ):
            steps.append(
                Step(_TITLES[rung.key], "R[max]", rung.formula, {"R[max]": value}, "upper")
            )
    return steps


def risk_bound(
    given: ClassOptions,
    training: Training,
    chance: Chance,
    bound: Annotated[str | None, _BOUND] = None,
    one_sided: tree_class.OneSided = False,
) -> Result:
    """The most that a fitted tree's true risk can be.

    \b
    Examples:
      treebound risk-bound --features 10 -K 16 -q 2 -n 10000 --errors 1000
      treebound risk-bound --features 8 -K 16 -n 20000 --mse 0.52 --span 4.85
      treebound risk-bound -N 2800 -n 200 --errors 20 --bound hoeffding
      treebound risk-bound -N 1 -n 50 --errors 7     # on a held-out test set

    For a tree from scikit-learn, rpart or ranger, count numeric features with --features and
    factors with --levels. Textbooks mean --bound hoeffding, some of them with --one-sided.
    """
    question = given._asdict() | training._asdict() | chance._asdict()
    found = core.risk_bound(bound=bound, one_sided=one_sided, **question)
    deviation, has_span = found.deviation, training.span is not None
    risk, held_out = "mean squared error" if has_span else "risk", given.class_size == 1
    result = "--mse E --span W" if has_span else "--errors COUNT"
    symbols = {
        "r": found.training_risk,
        "k": training.errors,
        "E": training.mse,
        "W": training.span,
    }
    return Result(
        found,
        "risk_upper",
        f"If the tree never saw these data, the most that its true {risk} can be"
        if held_out
        else f"Most that the tree's true {risk} can be",
        [
            bounds.bound("risk_upper", "True risk, at most", "", ""),
            *_ladder(found, has_span),
            Quantity("grid_points", "Grid points for a leaf", "q"),
            bounds.BRACKETS,
        ],
        {**bounds.symbols(deviation, training.samples), **symbols},
        assumptions=lambda: [
            *bounds.class_assumptions(deviation.trees),
            _loss(training),
            *([_BY_SIZE] if training.fitted_leaves else []),
            bounds.confidence_level(deviation.delta, chance),
            _SHIFT,
        ],
        steps=lambda: _steps(given, training, found, bound),
        top=found.largest_risk,
        if_vacuous="" if held_out else bounds.held_out(result),
        defaults=bounds.defaults(chance, deviation.delta),
        traces=("risk_upper", "risk_upper_hoeffding"),
    )
