"""`treebound erm-gap`."""

from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared import bounds, tree_class
from treebound_cli.commands.shared.calculator import calculator
from treebound_cli.commands.shared.options import (
    NOT_NEGATIVE,
    POSITIVE,
    number,
    refuse_both,
    refuse_given,
)
from treebound_cli.commands.shared.tree_class import ClassOptions
from treebound_cli.core.balls import Certified, plus
from treebound_cli.core.deviation import Deviation
from treebound_cli.core.digits import brief
from treebound_cli.core.refusal import Refusal
from treebound_cli.result import Assumption, Mistake, Quantity, Result, Step

_ONE_EPSILON = (
    "That pays epsilon once. It is paid twice: from the fitted tree's true risk to its training "
    "risk, and from the best tree's training risk back to its true risk."
)
_SHARP = "sqrt(log(2*(N - 1)/delta)/(2*n)) + sqrt(log(2/delta)/(2*n))"


def _learner(slack: Fraction) -> Assumption:
    if slack:
        text = "the learner's training risk is within {} of the least in the class"
        return Assumption(
            "near-minimiser", "assumed", text.format(brief(slack)), text.format("eta")
        )
    return Assumption(
        "exact-minimiser",
        "assumed",
        "the learner finds the least training risk in the class; greedy CART may not (--slack)",
    )


def _class_assumptions(deviation: Deviation, slack: Fraction) -> list[Assumption]:
    return [
        bounds.IID,
        bounds.loss_range(deviation.max_loss),
        bounds.class_assumption(deviation.trees),
        _learner(slack),
        bounds.confidence_level(deviation.delta),
        bounds.OMITS_QUALITY,
    ]


def _chain(slack: Fraction) -> Step:
    eta = " + eta" if slack else ""
    return Step(
        "The fitted tree does best on the sample, and each training risk is within epsilon",
        "",
        f"R(g_hat) <= R[n](g_hat) + epsilon <= R[n](g_star) + epsilon{eta} "
        f"<= R(g_star) + 2*epsilon{eta}",
    )


def _of_epsilon(
    epsilon: Certified, slack: Fraction, best: Fraction | None, top: Fraction
) -> Result:
    gap, formula = plus(epsilon, slack, 2), "2*epsilon + eta" if slack else "2*epsilon"
    values = {"epsilon": epsilon, "eta": slack}
    risk = None if best is None else plus(gap, best)
    given = "every tree's training risk is within epsilon of its true risk"
    return Result(
        "gap",
        "Most by which the fitted tree's risk exceeds the best tree's",
        [
            bounds.bound("gap", "Gap", formula, gap, top),
            bounds.bound("epsilon", "Uniform deviation", "epsilon", epsilon, top),
            bounds.bound("risk_upper", "Fitted tree's risk", "R(g_star) + gap", risk, top),
        ],
        assumptions=lambda: [
            Assumption("uniform-deviation", "assumed", given),
            bounds.loss_range(top),
            _learner(slack),
            bounds.OMITS_QUALITY,
        ],
        steps=lambda: [
            _chain(slack),
            Step("The gap is what the chain adds", "gap", formula, values, gap, "upper"),
        ],
        mistakes=lambda: [Mistake("one-epsilon", _ONE_EPSILON, [plus(epsilon, slack), epsilon])],
    )


def _of_samples(deviation: Deviation, n: int, slack: Fraction, best: Fraction | None) -> Result:
    top = deviation.max_loss
    plain = _of_epsilon(deviation.epsilon(n), slack, best, top)
    gap, epsilon, risk = plain.quantities
    sharp = None if deviation.trees.features else plus(deviation.sharp_gap(n), slack)
    formula = (_SHARP if top == 1 else f"M*({_SHARP})") + " + eta" * bool(slack)
    if isinstance(sharp, Fraction):  # a class of one tree, which leaves nothing to choose
        formula = "eta" * bool(slack)
    return plain._replace(
        quantities=[
            gap,
            epsilon._replace(formula=bounds.epsilon_formula(deviation)),
            bounds.bound("gap_sharp", "Sharper gap", formula, sharp, top),
            risk,
        ],
        assumptions=lambda: _class_assumptions(deviation, slack),
        steps=lambda: [*bounds.epsilon_steps(deviation, n), *plain.steps()],
        traces=("gap", "gap_sharp"),
    )


def _of_gap(deviation: Deviation, gap: Fraction, slack: Fraction, best: Fraction | None) -> Result:
    room = gap - slack
    values = {"G": gap, "eta": slack}
    halve = Step("So epsilon must be at most", "epsilon", "(G - eta)/2", values, room / 2)
    n = deviation.least_samples(room / 2) if room > 0 else None
    return Result(
        "samples",
        f"Observations needed for a gap of {brief(gap)}",
        [
            Quantity("samples", "Observations needed", "n", n, "upper"),
            *(_of_samples(deviation, n, slack, best).quantities if n else ()),
        ],
        assumptions=lambda: _class_assumptions(deviation, slack),
        steps=lambda: [
            _chain(slack),
            halve,
            *(bounds.samples_steps(deviation, room / 2, n) if n else ()),
        ],
        mistakes=lambda: [
            Mistake("one-epsilon", _ONE_EPSILON, [deviation.least_samples(room)] if n else [])
        ],
        why_not="" if n else f"unreachable, as the slack {brief(slack)} alone uses it up",
    )


@calculator
def erm_gap(
    described: ClassOptions,
    samples: tree_class.Samples = None,
    gap: Annotated[
        Fraction | None, number("--gap", "G", POSITIVE, "Or find the least n that gives this gap.")
    ] = None,
    epsilon: tree_class.Epsilon = None,
    delta: tree_class.Delta = None,
    max_loss: tree_class.MaxLoss = None,
    slack: Annotated[
        Fraction | None,
        number("--slack", "ETA", NOT_NEGATIVE, "How far the learner may be from the minimum."),
    ] = None,
    best_risk: Annotated[
        Fraction | None,
        number("--best-risk", "R", NOT_NEGATIVE, "The true risk of the best tree in the class."),
    ] = None,
) -> Result:
    """How much worse the fitted tree can be than the best in its class.

    \b
    Examples:
      treebound erm-gap -J 10 -K 4 -q 2 -n 1000
      treebound erm-gap -e 0.03 --best-risk 0.1 --slack 0.01 --steps
      treebound erm-gap -N 1000 --gap 0.1

    Give the class with n or --gap, or --epsilon alone.
    """
    refuse_both({"--samples": samples, "--gap": gap, "--epsilon": epsilon})
    top, eta = max_loss or tree_class.UNIT_LOSS, slack or Fraction(0)
    if best_risk is not None and best_risk > top:
        raise Refusal(
            f"a risk of {brief(best_risk)} is impossible for a loss of at most {brief(top)}",
            "give it as a proportion, such as 0.1 or 10%, or set --max-loss",
        )
    if epsilon is not None:
        refuse_given("with --epsilon, which replaces it", described.by_flag() | {"--delta": delta})
        result = _of_epsilon(epsilon, eta, best_risk, top)
        return result._replace(defaults=tree_class.defaults(max_loss=max_loss))
    if samples is None and gap is None:
        raise Refusal(
            "there is nothing to find the gap from",
            "give a class with -n or --gap, as in -J 10 -K 4 -q 2 -n 1000, or --epsilon alone",
        )
    deviation = tree_class.deviation(described.resolve(), delta, max_loss)
    if gap is not None:
        result = _of_gap(deviation, gap, eta, best_risk)
    else:
        result = _of_samples(deviation, samples or 0, eta, best_risk)
    return result._replace(defaults=tree_class.defaults(delta=delta, max_loss=max_loss))
