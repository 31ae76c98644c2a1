"""Rows that are test points of one forest: each point's Monte Carlo variance."""

from fractions import Fraction

from treebound_cli.commands.shared import averages
from treebound_cli.core import components as core
from treebound_cli.core.digits import brief
from treebound_cli.core.values import Value
from treebound_cli.inputs.predictions import Predictions
from treebound_cli.result import Assumption, Curve, Curves, Quantity, Result, Step, Table

_ALL_ON_SCREEN = 50
_WORST_ON_SCREEN = 20
_ASSUMPTIONS = [
    Assumption(
        "rows-points",
        "assumed",
        "each row is a test point of one forest, whose trees are independent given the data, so "
        "this is the Monte Carlo variance: what another seed would change",
    ),
    Assumption(
        "bias-and-data",
        "omits",
        "bias, and variation between training sets; no floor can be estimated from one forest",
    ),
]


def _table(found: Predictions, target: Fraction | None) -> Table:
    origin, offsets, variances, trees = found.moments
    columns = {"point": "Point", "mean": "Prediction", "variance": "Variance"}

    def rows() -> list[list[str | Value | None]]:
        labels = found.labels or map(str, range(1, len(offsets) + 1))
        listed = zip(labels, (origin + offsets).tolist(), variances.tolist(), strict=True)
        if target is None:
            return [[label, mean, spread / trees] for label, mean, spread in listed]
        return [
            [label, mean, spread / trees, core.trees_needed(spread, target)]
            for label, mean, spread in listed
        ]

    if target is not None:
        columns["trees_needed"] = "Trees needed"
    if len(offsets) <= _ALL_ON_SCREEN:
        return Table(columns, rows)
    worst = (-variances).argsort(kind="stable")[:_WORST_ON_SCREEN].tolist()
    caption = f"The {len(worst)} worst of {len(offsets):,} points; --format csv lists them all."
    return Table(columns, rows, worst, caption)


def _plot(worst: float, typical: float, most: float) -> Curves:
    sizes = averages.forest_sizes(most)
    curves = [
        Curve("Worst point", [(b, worst / b) for b in sizes]),
        Curve("Mean over the points", [(b, typical / b) for b in sizes], is_reference=True),
    ]
    return Curves("trees B", "Monte Carlo variance", curves)


def answer(found: Predictions, target: Fraction | None) -> Result:
    variances, trees = found.moments.variances, found.moments.trees
    worst, typical = float(variances.max()), float(variances.mean())
    needed = None if target is None else core.trees_needed(worst, target)
    values: dict[str, Value] = {"s**2": worst, "B": trees, "t": target or 0}
    steps = [
        Step(
            "The trees' sample variance at the point where they differ most", "s**2", result=worst
        ),
        Step("Independent trees divide it by B", "Var(average)", "s**2/B", values, worst / trees),
    ]
    if needed:
        formula = "max(1, ceil(s**2/t))" if target else ""
        steps.append(Step("Solve s^2/B <= t, and round up", "B", formula, values, needed, "upper"))
    return Result(
        "max_variance" if target is None else "trees_needed",
        f"Monte Carlo variance at the worst point, with {averages.trees_text(trees)}"
        if target is None
        else f"Trees needed for a variance of {brief(target)} at every point",
        [
            Quantity("trees_needed", "Trees needed", "ceil(max(s**2)/t)", needed, "upper"),
            Quantity("max_variance", "Variance at the worst point", "max(s**2)/B", worst / trees),
            Quantity("mean_variance", "Mean over the points", "mean(s**2)/B", typical / trees),
            Quantity("trees", "Trees", "B", trees),
            Quantity("rows", "Points", "R", len(variances)),
        ],
        assumptions=lambda: _ASSUMPTIONS,
        steps=lambda: steps,
        why_not="unreachable, as s^2/B never gets to 0" * (target is not None and not needed),
        table=_table(found, target),
        plot=lambda: _plot(worst, typical, max(1_000, 10 * trees, 2 * (needed or 0))),
    )
