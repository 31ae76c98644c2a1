"""`treebound floor`."""

import math
from fractions import Fraction

from treebound_cli.commands.shared import averages, like_trees
from treebound_cli.commands.shared.calculator import calculator
from treebound_cli.commands.shared.files import FileOptions
from treebound_cli.commands.shared.like_trees import LikeTrees, TreeOptions
from treebound_cli.commands.shared.options import refuse_both, refuse_given
from treebound_cli.core import exchangeable as core
from treebound_cli.core.digits import brief
from treebound_cli.core.values import Value
from treebound_cli.result import Assumption, Mistake, Quantity, Result, Step

_TITLE = "Floor of the variance as trees are added"
_NEEDED = "ceil((v - c)/(t - c))"
_SPLIT = Step(
    "Exchangeable trees: only the part that they do not share is divided by B",
    "Var(average)",
    "c + (v - c)/B",
)
_FIXED = Assumption("fixed-moments", "assumed", "v and c stay the same as trees are added")
_IGNORED = (
    "That treats the trees as independent, with variance v/B. The covariance c is in every "
    "average, however many trees it has, and only v - c is divided by B."
)
_ROUNDED_DOWN = "That rounds down, which leaves the variance just above the target. Round up."


def _of_functions(like: LikeTrees) -> Result:
    floor, coefficient, power = core.limiting_variance(*like.functions())
    rate = "B" if power == 1 else f"B^{power}"
    size = brief(abs(coefficient))
    if "/" in size:
        size = f"({size})"
    note = (
        f"The floor is approached at rate 1/{rate}: for large B the variance is about "
        f"{brief(floor)} {'+' if coefficient > 0 else '-'} {size}/{rate}."
    )
    possible = Assumption("possible-covariance", "checked", "v and c are possible for all large B")
    return Result(
        "floor",
        _TITLE,
        [Quantity("floor", "Floor", "limit(c + (v - c)/B)", floor)],
        assumptions=lambda: [possible, *like.assumptions, averages.SAME_RANDOMNESS, averages.OMITS],
        steps=lambda: [
            _SPLIT,
            Step(
                f"With {like.describe()}, only the highest powers of B remain",
                "floor",
                "limit(c + (v - c)/B)",
                {},
                floor,
            ),
        ],
        mistakes=lambda: [Mistake("ignored-covariance", _IGNORED, [Fraction(0)])],
        notes=[note if coefficient else "The variance is the same for every B."],
        plot=lambda: like.plot(1_000, floor),
    )


def _why_not(pair: core.Pair, target: Fraction | None) -> str:
    v, c, *_, most = pair
    if most is None:
        how_far = "below" if c == v else "down to"
        return f"unreachable, as the variance never gets {how_far} its floor {brief(c)}"
    if target is None or target < 0:
        return f"none, as a fixed negative covariance is possible for at most {brief(most)} trees"
    least = brief(core.average_variance(pair, most))
    return f"unreachable, as at most {brief(most)} trees can have this c, and they give {least}"


def _target_steps(values: dict[str, Value], is_tolerance: bool, needed: int | None) -> list[Step]:
    title = "The target is a share above the floor"
    steps = [Step(title, "t", "(1 + tau)*c", values, values["t"])] * is_tolerance
    if needed is None:
        return [*steps, Step("No possible B gives a variance as low as t", "t", result=values["t"])]
    if needed == 1:
        return [*steps, Step("One tree has variance v, which meets the target", "B", result=1)]
    return [*steps, Step("Solve c + (v - c)/B <= t, and round up", "B", _NEEDED, values, needed)]


def _mistakes(v: Fraction, c: Fraction, target: Fraction | None) -> list[Mistake]:
    if target is None:
        return [Mistake("ignored-covariance", _IGNORED, [Fraction(0)])]
    naive: list[Value] = [math.ceil(v / target), v / target] if target > 0 else []
    short = [math.floor((v - c) / (target - c))] if target > c else []
    return [
        Mistake("ignored-covariance", _IGNORED, naive),
        Mistake("rounded-down", _ROUNDED_DOWN, short),
    ]


@calculator
def floor(
    *,
    described: TreeOptions,
    target: averages.Target = None,
    tolerance: averages.Tolerance = None,
    file: FileOptions,
) -> Result:
    """The variance that more trees cannot remove, and how many are enough.

    \b
    Examples:
      treebound floor -v 4 -c 3 --plot
      treebound floor -v 4 -c 3 --target 3.01
      treebound floor -v 4 -r 0.25 --tolerance 5%
      printf '2,1,0\\n1,4,2\\n0,2,6\\n' | treebound floor --pool

    Exits with 1 if the target is unreachable or there is no floor.
    """
    asked = {"--target": target, "--tolerance": tolerance}
    refuse_both(asked)
    like = like_trees.resolve(described, file)
    if not like.is_fixed:
        refuse_given("when v or c depends on B; sweep `treebound exchangeable -B` instead", asked)
        return _of_functions(like)
    v, c, _, rho, most = pair = like.at(1)
    shown = like.shown
    goal = target if tolerance is None else (1 + tolerance) * c
    needed = None if goal is None else core.trees_needed(pair, goal)
    values: dict[str, Value] = {"v": shown(v), "c": shown(c), "tau": tolerance or 0}

    def steps() -> list[Step]:
        start = [*like.steps(v, c, None), _SPLIT]
        if most is not None:
            title = "A variance cannot be negative, which limits the number of trees"
            start.append(Step(title, "B[max]", "floor(1 - v/c)", values, most))
        if goal is not None:
            return start + _target_steps(values | {"t": shown(goal)}, tolerance is not None, needed)
        limit = Step("The second term vanishes as B grows", "floor", "c", {}, shown(c))
        return start + [limit] * (most is None)

    has_answer = most is None if goal is None else needed is not None
    return Result(
        "floor" if goal is None else "trees_needed",
        _TITLE if goal is None else f"Trees needed for a variance of {brief(shown(goal))}",
        [
            Quantity("trees_needed", "Trees needed", _NEEDED, needed),
            Quantity("floor", "Floor", "c", shown(c) if most is None else None),
            Quantity("correlation", "Correlation", "c/v", None if rho is None else shown(rho)),
            Quantity(
                "max_effective_trees",
                "Most effective trees",
                "v/c",
                shown(v / c) if c > 0 else None,
            ),
            Quantity("max_trees", "Most trees possible", "floor(1 - v/c)", most),
        ],
        assumptions=lambda: [
            like_trees.possible_range(shown(v), shown(-v), "a pair of trees"),
            *like.assumptions,
            _FIXED,
            averages.SAME_RANDOMNESS,
            averages.OMITS,
        ],
        steps=steps,
        mistakes=lambda: _mistakes(v, c, goal),
        notes=like.notes,
        why_not="" if has_answer else _why_not(pair, goal),
        plot=lambda: like.plot(most or max(100, 2 * (needed or 0)), None if most else c),
    )
