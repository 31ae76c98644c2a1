"""`treebound rounding`."""

from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared import bounds, tree_class
from treebound_cli.commands.shared.calculator import calculator
from treebound_cli.commands.shared.options import Without, number, ranged
from treebound_cli.commands.shared.tree_class import UNIT_LOSS, ClassOptions
from treebound_cli.core import grids
from treebound_cli.core.balls import plus
from treebound_cli.core.deviation import Deviation
from treebound_cli.core.digits import brief
from treebound_cli.core.refusal import Refusal
from treebound_cli.result import Assumption, Mistake, Quantity, Result, Step

_SPACING = ranged(lambda value: 0 < value <= 1, "a spacing above 0 and at most 1, such as 0.1")
_POINTS = "ceil(1/h) + 1"
_ASSUMPTIONS = [
    Assumption("unit-range", "assumed", "predictions and responses lie in [0, 1]"),
    Assumption("squared-loss", "assumed", "the loss is squared error"),
    Assumption("grid", "assumed", "the grid is even, and includes 0 and 1"),
]
_ONE_H = (
    "That pays h once. Rounding can move the training risk by h one way and the true risk by h "
    "the other, so their gap moves by 2h."
)


def _of_spacing(h: Fraction) -> Result:
    points = grids.grid_points(h)
    return Result(
        "deviation_shift",
        f"Most that a grid of spacing {brief(h)} moves the deviation",
        [
            Quantity("grid_points", "Grid points", _POINTS, points),
            Quantity("leaf_error", "A leaf moves", "h/2", h / 2, "upper"),
            Quantity("risk_shift", "A risk moves", "h", h, "upper"),
            Quantity("deviation_shift", "The deviation moves", "2*h", 2 * h, "upper", 2 * h >= 1),
        ],
        assumptions=lambda: _ASSUMPTIONS,
        steps=lambda: [
            Step("The grid includes both 0 and 1", "q", _POINTS, {"h": h}, points),
            Step(
                "A leaf moves by at most h/2, and on [0, 1] squared error has a slope of at most 2",
                "shift[risk]",
                "2*(h/2)",
                {"h": h},
                h,
                "upper",
            ),
            Step(
                "The training and the true risk both move", "shift", "2*h", {"h": h}, 2 * h, "upper"
            ),
        ],
        mistakes=lambda: [Mistake("one-h", _ONE_H, [h])],
    )


def _of_class(deviation: Deviation, n: int, spacing: Fraction | None) -> Result:
    if spacing is None:
        points = grids.best_grid(deviation, n, grids.textbook_shift)
        sharp_points, h = grids.best_grid(deviation, n, grids.sharp_shift), Fraction(1, points - 1)
        grid = [
            Quantity("grid_points", "Best grid's points", "q", points),
            Quantity("spacing", "Its spacing", "1/(q - 1)", h),
        ]
    else:
        points = sharp_points = grids.grid_points(spacing)
        h, grid = spacing, list(_of_spacing(spacing).quantities)
    on_grid = deviation.with_labels(points)
    epsilon = on_grid.epsilon(n)
    total = plus(epsilon, 2 * h)
    sharp = plus(deviation.with_labels(sharp_points).epsilon(n), grids.sharp_shift(sharp_points))
    search = Step(
        f"A search over the grids finds the least bound at q = {brief(points)}",
        "h",
        "1/(q - 1)",
        {"q": points},
        h,
    )
    last = Step(
        "Add the cost of rounding",
        "bound",
        "epsilon + 2*h",
        {"epsilon": epsilon, "h": h},
        total,
        "upper",
    )
    return Result(
        "bound",
        "Largest gap between training and true risk, with real leaves",
        [
            *grid,
            bounds.bound("epsilon", "Deviation on the grid", "epsilon(q)", epsilon, UNIT_LOSS),
            bounds.bound("bound", "Bound", "epsilon(q) + 2*h", total, UNIT_LOSS),
            Quantity(
                "grid_points_sharp",
                "Best grid for the sharper",
                "q",
                None if spacing else sharp_points,
            ),
            bounds.bound(
                "bound_sharp", "Sharper bound", "epsilon(q) + 1/(4*(q - 1)**2)", sharp, UNIT_LOSS
            ),
        ],
        assumptions=lambda: [
            bounds.IID,
            *_ASSUMPTIONS,
            bounds.class_assumption(deviation.trees),
            bounds.confidence_level(deviation.delta),
            bounds.OMITS_QUALITY,
        ],
        steps=lambda: [
            *[search] * (spacing is None),
            *_of_spacing(h).steps(),
            *bounds.epsilon_steps(on_grid, n),
            last,
        ],
        mistakes=lambda: [Mistake("one-h", _ONE_H, [plus(epsilon, h)])],
        traces=("bound", "bound_sharp"),
    )


@calculator
def rounding(
    described: Annotated[ClassOptions, Without(("labels", "class_size"))],
    spacing: Annotated[
        Fraction | None,
        number("--spacing -s", "H", _SPACING, "The grid's spacing; the best by default."),
    ] = None,
    samples: tree_class.Samples = None,
    delta: tree_class.Delta = None,
) -> Result:
    """A bound for regression trees, by rounding their leaves to a grid.

    \b
    Examples:
      treebound rounding -s 0.1                      # the cost of rounding
      treebound rounding -J 10 -K 4 -n 1000 -s 0.01  # the bound on this grid
      treebound rounding -J 10 -K 4 -n 1000          # the best grids

    Predictions and responses lie in [0, 1], and the loss is squared error.
    """
    if described == ClassOptions() and samples is None and delta is None:
        if spacing is None:
            raise Refusal("no grid is given", "give -s 0.1, or a class and n: -J 10 -K 4 -n 1000")
        return _of_spacing(spacing)
    trees = described._replace(labels=2).resolve()  # the grid's points take the labels' place
    if samples is None:
        raise Refusal("the bound needs the number of observations", "give it as -n 1000")
    result = _of_class(tree_class.deviation(trees, delta, None), samples, spacing)
    return result._replace(defaults=tree_class.defaults(delta=delta))
