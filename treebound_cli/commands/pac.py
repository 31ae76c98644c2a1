"""`treebound pac`."""

from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared import bounds, tree_class
from treebound_cli.commands.shared.tree_class import Chance, ClassOptions
from treebound_cli.core import pac as core
from treebound_cli.numerics.digits import short_text
from treebound_cli.result import Assumption, Mistake, Quantity, Result, Step

_EPSILON = tree_class.EPSILON._replace(help="The most true risk that is acceptable.")
_CONSISTENT = Assumption("consistent", "assumed", "the learner makes no training error (0-1 loss)")
_AGNOSTIC = "That is Hoeffding's bound, for any training risk. With no errors, ε replaces 2ε²."
_BUDGET = "log(N) + log(1/delta)"
_SHARP = Quantity(
    "samples_sharp", "With the sharp form", "", "ceil(log(N/delta)/-log(1 - epsilon))", "upper"
)
_THEOREM = Step(
    "Each predictor with risk above ε gets an observation right with chance below 1 − ε. Add up "
    "their chances of getting all n right",
    "",
    "N*(1 - epsilon)**n <= N*exp(-n*epsilon) == delta",
)
# For each answer: its formula, then those without the union, in another base, and by Hoeffding.
_FORMULAS = {
    "epsilon": (f"({_BUDGET})/n", "log(1/delta)/n", "epsilon/log({})", "sqrt(log({}/delta)/(2*n))"),
    "samples": (
        f"({_BUDGET})/epsilon",
        "ceil(log(1/delta)/epsilon)",
        "ceil(log(N/delta)/log({})/epsilon)",
        "ceil(log({}/delta)/(2*epsilon**2))",
    ),
    "delta": (
        "N*exp(-n*epsilon)",
        "exp(-n*epsilon)",
        "N*exp(-n*epsilon*log({}))",
        "{}*exp(-2*n*epsilon**2)",
    ),
}


def _mistakes(answer: str) -> list[Mistake]:
    formula, alone, in_base, agnostic = _FORMULAS[answer]
    return [
        Mistake("no-union", bounds.NO_UNION, [alone]),
        Mistake("log-base", bounds.LOG_BASE, [in_base.format(2), in_base.format(10)]),
        *([bounds.rounded_down(formula)] if answer == "samples" else []),
        Mistake("agnostic", _AGNOSTIC, [agnostic.format("2*N"), agnostic.format("N")]),
    ]


def pac(
    given: ClassOptions,
    chance: Chance,
    samples: tree_class.Samples = None,
    epsilon: Annotated[Fraction | None, _EPSILON] = None,
) -> Result:
    """The risk of a learner that fits its data exactly, or the data it needs.

    \b
    Examples:
      treebound pac -N 973 -e 0.1 -d 0.05     # observations needed
      treebound pac -N 3^10 -n 500            # epsilon
      treebound pac -N 100 -n 200 -e 0.05     # delta

    The class must be finite. With --features, use `treebound risk-bound --errors 0`.
    """
    found = core.pac(samples=samples, epsilon=epsilon, **given._asdict(), **chance._asdict())
    if epsilon is None:
        title = "Most true risk of a predictor with no training error"
        answer = bounds.bound("epsilon", "True risk, at most", "epsilon", _FORMULAS["epsilon"][0])
    elif samples is None:
        title = f"Observations needed for a risk of {short_text(epsilon)}"
        answer = bounds.samples_quantity(_FORMULAS["samples"][0])
    else:
        title = f"Chance of a perfect fit with a risk above {short_text(epsilon)}"
        answer = bounds.bound("delta", "Failure probability", "delta", _FORMULAS["delta"][0])
    last = [answer.step("Solve for ε" if epsilon is None else "Put in the numbers")]
    if found.samples:
        last = bounds.samples_steps(_FORMULAS["samples"][0], found.unrounded_samples)
    level = [bounds.confidence_level(found.failure_chance, chance)] if found.delta is None else []
    return Result(
        found,
        answer.key,
        title,
        [answer, _SHARP, bounds.LOG_COUNT],
        {
            **tree_class.symbols(found.trees),
            "n": samples,
            "epsilon": epsilon,
            "delta": found.failure_chance,
        },
        assumptions=lambda: [*bounds.class_assumptions(found.trees), _CONSISTENT, *level],
        steps=lambda: [*tree_class.count_steps(given, found.trees), _THEOREM, *last],
        mistakes=lambda: _mistakes(answer.key),
        if_vacuous="" if given.class_size == 1 else bounds.held_out(),
        defaults=bounds.defaults(chance, found.failure_chance) if level else {},
    )
