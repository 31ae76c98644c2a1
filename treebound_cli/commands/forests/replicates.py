"""Rows that are data sets, or reruns on one data set: a floor, with its interval."""

import math
from fractions import Fraction

from treebound_cli.commands.shared import averages
from treebound_cli.commands.shared.like_trees import EXCHANGEABLE
from treebound_cli.commands.shared.memo import repeats_last
from treebound_cli.core import components as core
from treebound_cli.core import intervals
from treebound_cli.core.components import Components
from treebound_cli.core.digits import brief
from treebound_cli.core.intervals import Interval, Intervals
from treebound_cli.core.values import Value
from treebound_cli.inputs.predictions import Predictions
from treebound_cli.result import Assumption, Curves, Quantity, Result, Step

_DEFAULT_LEVEL = Fraction(95, 100)
_FEW_ROWS = 20
_NEEDED = "max(1, ceil(W/(t - floor)))"
_ROWS = {
    "datasets": [
        Assumption(
            "rows-datasets",
            "assumed",
            "each row is a forest on an independent training set, at one x, so this is the total "
            "variance: the data's and the trees' randomisation",
        ),
        averages.OMITS_BIAS,
    ],
    "reruns": [
        Assumption(
            "rows-reruns",
            "assumed",
            "each row is an independent rerun on the same training set, at one x, so this is the "
            "variance conditional on the data",
        ),
        Assumption("bias-and-data", "omits", "bias, and variation between training sets"),
    ],
}
_NORMAL = Assumption(
    "normal-row-means",
    "assumed",
    "the row means are roughly normal; intervals from 0/1 votes, skewed row means or few rows "
    "are less reliable",
)
_ROW_SPREAD = "Within a row, trees differ only by their own noise: the rows' mean sample variance"


@repeats_last
def _fitted(found: Predictions, level: Fraction) -> tuple[Components, Intervals | None, float]:
    """All that takes a pass over the rows: the components, their intervals and the skewness."""
    parts = core.components(found.moments)
    ranges = intervals.intervals(found.moments, parts, float(1 - level) / 2)
    return parts, ranges, parts.observed and intervals.skewness(found.moments)


def _interval_notes(
    found: Predictions, skew: float, ranges: Intervals | None, goal: Fraction | None
) -> list[str]:
    if ranges is None:
        return ["All the predictions are equal, so there is no correlation and no interval."]
    low, high = ranges.floor
    rows = len(found.moments.offsets)
    doubts = [
        *["the predictions are 0/1 votes"] * found.are_votes,
        *[f"the row means are skewed (skewness {skew:.1f})"] * (abs(skew) > 1),
        *[f"there are only {rows} rows"] * (rows < _FEW_ROWS),
    ]
    notes = {
        "The interval cannot tell the floor from 0.": low == 0,
        "The target lies inside the floor's interval, so these data cannot tell whether any "
        "number of trees reaches it.": goal is not None and low <= goal <= high,
        f"The intervals are less reliable here: {', and '.join(doubts)}.": bool(doubts),
        "The floor's interval has no upper end at this level.": high == math.inf,
        "The trees of each row agree (W = 0), so the correlation has no interval.": (
            ranges.correlation is None
        ),
        "S or W is 0, at least with one row left out, so the intervals use normal theory "
        "alone.": not ranges.has_jackknife,
    }
    return [note for note, applies in notes.items() if applies]


def _ends(key: str, label: str, interval: Interval | None) -> list[Quantity]:
    low, high = interval or (None, None)
    return [
        Quantity(f"{key}_low", f"{label}, at least", "", low, "lower"),
        Quantity(
            f"{key}_high", f"{label}, at most", "", None if high == math.inf else high, "upper"
        ),
    ]


def _steps(parts: Components, goal: Fraction | None, needed: float | None) -> list[Step]:
    values: dict[str, Value] = {"S": parts.observed, "W": parts.within, "B": parts.trees}
    values |= {"c": parts.covariance, "floor": parts.floor, "t": float(goal or 0)}
    steps = [
        Step(
            "Each row's mean is one forest's prediction; their sample variance",
            "S",
            result=parts.observed,
        ),
        Step(_ROW_SPREAD, "W", result=parts.within),
        Step(
            "S still holds W/B of that noise, so take it out",
            "c",
            "S - W/B",
            values,
            parts.covariance,
        ),
        Step("A floor cannot be negative", "floor", "max(0, c)", values, parts.floor),
    ]
    if goal is None:
        return [
            *steps,
            Step(
                "The forest as grown has both parts",
                "Var(average)",
                "c + W/B",
                values,
                parts.observed,
            ),
        ]
    if needed is None:
        return [*steps, Step("The target is not above the floor", "t", result=values["t"])]
    formula = _NEEDED if parts.within else ""
    return [
        *steps,
        Step("Solve floor + W/B <= t, and round up", "B", formula, values, needed, "upper"),
    ]


def _plot(parts: Components, floors: Interval | None, most: float) -> Curves:
    floor, within = parts.floor, parts.within
    low, high = floors or (0, math.inf)
    return averages.against_trees(
        most,
        lambda trees: floor + within / trees,
        lambda _: floor + within,
        floor,
        (lambda b: low + within / b, lambda b: high + within / b) if high < math.inf else None,
    )


def answer(
    found: Predictions,
    kind: str,
    trees: int | None,
    target: Fraction | None,
    tolerance: Fraction | None,
    confidence: Fraction | None,
) -> Result:
    level = confidence or _DEFAULT_LEVEL
    parts, ranges, skew = _fitted(found, level)
    floors = ranges and ranges.floor
    goal = target if tolerance is None else (1 + tolerance) * Fraction(parts.floor)
    needed = None if target is None else core.trees_needed(parts.within, target, parts.floor)
    if tolerance is not None:  # the room above the floor is then known without a subtraction
        needed = core.trees_needed(parts.within, tolerance * Fraction(parts.floor))
    projected = trees and parts.floor + parts.within / trees
    notes = _interval_notes(found, skew, ranges, goal)
    if parts.covariance < 0:
        notes.append(
            "The covariance came out negative, which is ordinary noise when it is truly 0. "
            "Projections use 0, so they can exceed the observed variance."
        )
    scope = "Total variance" if kind == "datasets" else "Variance given the data"
    title = f"{scope}, observed with {averages.trees_text(parts.trees)}"
    stated = f"the intervals are at the level {brief(level)}"
    return Result(
        "variance" if goal is None else "trees_needed",
        title
        if goal is None
        else f"Trees needed for a variance of {brief(float(goal) if target is None else target)}",
        [
            Quantity("trees_needed", "Trees needed", "ceil(W/(t - floor))", needed, "upper"),
            Quantity("variance", "Variance, observed", "S", parts.observed),
            Quantity("variance_at_trees", "Variance, projected", "floor + W/B_prime", projected),
            Quantity("floor", "Floor", "max(0, c)", parts.floor),
            *_ends("floor", "Floor", floors),
            Quantity("covariance", "Covariance", "S - W/B", parts.covariance),
            Quantity("tree_variance", "One tree's variance", "c + W", parts.tree_variance),
            Quantity("correlation", "Correlation", "c/v", parts.correlation),
            *_ends("correlation", "Correlation", ranges and ranges.correlation),
            Quantity("trees", "Trees", "B", parts.trees),
            Quantity("rows", "Rows", "R", len(found.moments.offsets)),
        ],
        assumptions=lambda: [
            *_ROWS[kind],
            EXCHANGEABLE,
            _NORMAL,
            Assumption("confidence", "assumed", stated, "the intervals are at each row's level"),
        ],
        steps=lambda: _steps(parts, goal, needed),
        notes=notes,
        why_not=(
            f"unreachable, as the estimated floor is {brief(parts.floor)}"
            if goal is not None and needed is None
            else ""
        ),
        defaults={} if confidence else {"confidence": level},
        plot=lambda: _plot(
            parts, floors, max(1_000, 10 * parts.trees, trees or 0, 2 * (needed or 0))
        ),
        traces=("variance_at_trees", "floor") if trees and goal is None else (),
        band=("floor_low", "floor_high") if goal is None else (),
    )
