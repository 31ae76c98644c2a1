"""`treebound rounding`."""

from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared import bounds, tree_class
from treebound_cli.commands.shared.options import Without, number
from treebound_cli.commands.shared.tree_class import Chance, ClassOptions
from treebound_cli.core import rounding as core
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import SPACING
from treebound_cli.result import Assumption, Mistake, Quantity, Result

_SPACING = number("--spacing -s", "h", SPACING, "The grid's spacing; the best by default.")
_ASSUMPTIONS = [
    Assumption("unit-range", "assumed", "predictions and responses lie in [0, 1]"),
    Assumption("squared-loss", "assumed", "the loss is squared error"),
    Assumption("grid", "assumed", "the grid is even, and includes 0 and 1"),
]
_ONE_H = (
    "That pays h once. Rounding can move the training risk by h one way and the true risk by h "
    "the other, so their gap moves by 2h."
)
_POINTS = Quantity("grid_points", "Grid points", "q", "ceil(1/h) + 1")
_LEAF = Quantity("leaf_error", "A leaf moves", "shift[leaf]", "h/2", "upper")
_RISK = Quantity("risk_shift", "A risk moves", "shift[risk]", "2*shift[leaf]", "upper")
_SHIFT = bounds.bound("deviation_shift", "The deviation moves", "shift", "2*h")
_GRID_STEPS = [
    _POINTS.step("The grid includes both 0 and 1"),
    _LEAF.step("A leaf goes to the nearest point"),
    _RISK.step("On [0, 1] squared error has a slope of at most 2"),
    _SHIFT.step("The training and the true risk both move"),
]
_BEST_POINTS = Quantity("grid_points", "Best grid's points", "q")
_BEST_SPACING = Quantity("spacing", "Its spacing", "h", "1/(q - 1)")
_BEST_STEPS = [
    _BEST_POINTS.step("A search finds the least bound at"),
    _BEST_SPACING.step("Its spacing"),
]
_BOUND = bounds.bound("bound", "Bound", "bound", "epsilon + 2*h")
_SHARP = bounds.bound("bound_sharp", "Bound, rounding at random", "", "epsilon + 1/(4*(q - 1)**2)")
_BEST_SHARP = [
    Quantity("grid_points_sharp", "Best grid for the sharper", "q_prime"),
    _SHARP._replace(formula="epsilon(q_prime) + 1/(4*(q_prime - 1)**2)"),
]


def rounding(
    given: Annotated[ClassOptions, Without(("labels", "class_size"))],
    chance: Chance,
    spacing: Annotated[Fraction | None, _SPACING] = None,
    samples: tree_class.Samples = None,
) -> Result:
    """A bound for regression trees, by rounding their leaves to a grid.

    \b
    Examples:
      treebound rounding -s 0.1                      # the cost of rounding
      treebound rounding -J 10 -K 4 -n 1000 -s 0.01  # the bound on this grid
      treebound rounding -J 10 -K 4 -n 1000          # the best grids

    Predictions and responses lie in [0, 1], and the loss is squared error. For one fitted tree,
    use `treebound risk-bound --mse`.
    """
    found = core.rounding(spacing=spacing, samples=samples, **given._asdict(), **chance._asdict())
    grid = [_POINTS, _LEAF, _RISK, _SHIFT] if spacing else [_BEST_POINTS, _BEST_SPACING]
    if (deviation := found.deviation) is None:
        return Result(
            found,
            "deviation_shift",
            f"Most that a grid of spacing {short_text(spacing or 0)} moves the deviation",
            grid,
            {"h": spacing},
            assumptions=lambda: _ASSUMPTIONS,
            steps=lambda: _GRID_STEPS,
            mistakes=lambda: [Mistake("one-h", _ONE_H, ["h"])],
        )
    epsilon = bounds.bound(
        "epsilon", "Deviation on the grid", "epsilon", bounds.Formulas(deviation).epsilon()
    )
    return Result(
        found,
        "bound",
        "Largest gap between training and true risk, with real leaves",
        [*grid, epsilon, _BOUND, *([_SHARP] if spacing else _BEST_SHARP), bounds.BRACKETS],
        {
            **bounds.symbols(deviation, samples),
            "h": spacing,
            "epsilon(q_prime)": found.sharp_epsilon,
        },
        assumptions=lambda: [
            *bounds.class_assumptions(deviation.trees),
            *_ASSUMPTIONS,
            bounds.confidence_level(deviation.delta, chance),
            bounds.OMITS_QUALITY,
        ],
        steps=lambda: [
            *(_GRID_STEPS if spacing else _BEST_STEPS),
            *bounds.theorem_steps(given, deviation),
            epsilon.step("Solve for ε"),
            _BOUND.step("Add the cost of rounding"),
        ],
        mistakes=lambda: [Mistake("one-h", _ONE_H, ["epsilon + h"])],
        if_vacuous=bounds.held_out("--mse E --span 1"),
        defaults=bounds.defaults(chance, deviation.delta),
        traces=("bound", "bound_sharp"),
    )
