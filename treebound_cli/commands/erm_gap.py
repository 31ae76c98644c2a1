"""`treebound erm-gap`."""

from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared import bounds, tree_class
from treebound_cli.commands.shared.bounds import Formulas
from treebound_cli.commands.shared.options import number
from treebound_cli.commands.shared.tree_class import Chance, ClassOptions
from treebound_cli.core import erm_gap as core
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import NOT_NEGATIVE, POSITIVE
from treebound_cli.result import Assumption, Mistake, Result, Step
from treebound_cli.validity.bounds import loss_range

_GAP = number("--gap", "G", POSITIVE, "Or find the least n that gives this gap.")
_SLACK = number("--slack", "eta", NOT_NEGATIVE, "How far the learner may be from the minimum.")
_BEST = number("--best-risk", "R(g_star)", NOT_NEGATIVE, "The best tree's true risk.", "R")
_ONE_EPSILON = (
    "That pays ε once. It is paid twice: from the fitted tree's true risk to its training risk, "
    "and from the best tree's training risk back to its true risk."
)
_SHARP = "sqrt(log(2*(N - 1)/delta)/(2*n)) + sqrt(log(2/delta)/(2*n))"
_UNIFORM = Assumption(
    "uniform-deviation", "assumed", "every tree's training risk is within ε of its true risk"
)


def _learner(slack: Fraction | None) -> Assumption:
    if slack:
        text = "the learner's training risk is within {} of the least in the class"
        return Assumption(
            "near-minimiser", "assumed", text.format(short_text(slack)), text.format("η")
        )
    text = "the learner finds the least training risk in the class; greedy CART may not (--slack)"
    return Assumption("exact-minimiser", "assumed", text)


def erm_gap(
    given: ClassOptions,
    chance: Chance,
    samples: tree_class.Samples = None,
    gap: Annotated[Fraction | None, _GAP] = None,
    epsilon: tree_class.Epsilon = None,
    max_loss: tree_class.MaxLoss = None,
    slack: Annotated[Fraction | None, _SLACK] = None,
    best_risk: Annotated[Fraction | None, _BEST] = None,
) -> Result:
    """How much worse the fitted tree can be than the best in its class.

    \b
    Examples:
      treebound erm-gap -J 10 -K 4 -q 2 -n 1000
      treebound erm-gap -e 0.03 --best-risk 0.1 --slack 0.01 --steps
      treebound erm-gap -N 1000 --gap 0.1

    Give the class with n or --gap, or --epsilon alone.
    """
    question = given._asdict() | chance._asdict()
    found = core.erm_gap(
        samples=samples,
        gap=gap,
        epsilon=epsilon,
        max_loss=max_loss,
        slack=slack,
        best_risk=best_risk,
        **question,
    )
    deviation, top, eta = found.deviation, loss_range(max_loss), " + eta" if slack else ""
    symbols = {"epsilon": epsilon, "eta": slack or 0, "G": gap, "R(g_star)": best_risk}
    defaults = {} if max_loss else {"max_loss": top}
    total = bounds.bound("gap", "Gap", "gap", f"2*epsilon{eta}")
    uniform = bounds.bound("epsilon", "Uniform deviation", "epsilon", "")
    quantities = [
        total,
        uniform,
        bounds.bound("risk_upper", "Fitted tree's risk", "", "R(g_star) + gap"),
    ]
    chain = Step(
        "The fitted tree ĝ matches the best tree g* on the sample, and each is within ε",
        "",
        f"R(g_hat) <= R[n](g_hat) + epsilon <= R[n](g_star) + epsilon{eta} <= R(g_star) + "
        f"2*epsilon{eta}",
    )
    of_epsilon = Result(
        found,
        "gap",
        "Most by which the fitted tree's risk exceeds the best tree's",
        quantities,
        symbols,
        assumptions=lambda: [
            _UNIFORM,
            bounds.loss_range(top),
            _learner(slack),
            bounds.OMITS_QUALITY,
        ],
        steps=lambda: [chain, total.step("The gap is what the chain adds")],
        mistakes=lambda: [Mistake("one-epsilon", _ONE_EPSILON, ["epsilon + eta", "epsilon"])],
        top=top,
        defaults=defaults,
    )
    if deviation is None:
        return of_epsilon
    formulas = Formulas(deviation)
    uniform = uniform._replace(formula=formulas.epsilon())
    sharp = "eta" if deviation.trees.count == 1 else formulas.scaled(_SHARP) + eta
    quantities = [
        total,
        uniform,
        bounds.bound("gap_sharp", "Gap, by a sharper proof", "", sharp),
        quantities[-1],
        bounds.BRACKETS,
    ]
    of_samples = of_epsilon._replace(
        quantities=quantities,
        symbols={**bounds.symbols(deviation, samples), **symbols},
        assumptions=lambda: [
            *bounds.class_assumptions(deviation.trees),
            bounds.confidence_level(deviation.delta, chance),
            *of_epsilon.assumptions()[1:],
        ],
        steps=lambda: [
            *bounds.theorem_steps(given, deviation),
            uniform.step("Solve for ε"),
            *of_epsilon.steps(),
        ],
        if_vacuous=bounds.held_out(),
        defaults={**bounds.defaults(chance, deviation.delta), **defaults},
        traces=("gap", "gap_sharp"),
    )
    if gap is None:
        return of_samples
    needed, half = formulas.samples(epsilon="epsilon[G]"), "(G - eta)/2" if slack else "G/2"
    halve = Step("So ε must be at most", "epsilon[G]", half)
    return of_samples._replace(
        answer="samples",
        title=f"Observations needed for a gap of {short_text(gap)}",
        quantities=[bounds.samples_quantity(formulas.samples(epsilon=f"({half})")), *quantities],
        symbols={**of_samples.symbols, "epsilon[G]": found.wanted_epsilon},
        steps=lambda: (
            [
                chain,
                halve,
                *bounds.theorem_steps(given, deviation),
                *bounds.samples_steps(needed, found.unrounded_samples),
            ]
            if found.samples
            else [chain]
        ),
        mistakes=lambda: [
            Mistake(
                "one-epsilon",
                _ONE_EPSILON,
                [f"ceil({formulas.samples(epsilon='(G - eta)')})"] if found.samples else [],
            )
        ],
        why_not=""
        if found.samples
        else f"unreachable, as the slack {short_text(slack or 0)} alone uses it up",
        traces=(),
    )
