"""`treebound floor`."""

from fractions import Fraction

from treebound_cli.commands.shared import averages, exchangeable_trees
from treebound_cli.commands.shared.exchangeable_trees import FromMatrix, TreeOptions
from treebound_cli.core import floor as core
from treebound_cli.numerics.digits import percent_text, short_text
from treebound_cli.result import Assumption, Mistake, Quantity, Result, Step

_TITLE = "Floor of the variance as trees are added"
_SPLIT = "Only the part that the trees do not share is divided by B"
_FIXED = Assumption(
    "fixed-moments", "assumed", "the variance and the correlation stay the same as trees are added"
)
_IGNORED = (
    "That treats the trees as independent, with variance v/B. Their covariance is in every "
    "average, however many trees it has, and only the rest of v is divided by B."
)
_ROUNDED_DOWN = "That rounds down, which leaves the variance just above the target. Round up."
_SD = Quantity("sd", "Floor as a standard deviation", "", "sqrt(floor)")
_NO_FLOOR = Mistake("ignored-covariance", _IGNORED, ["0"])


def _rate(found: core.Floor) -> str:
    coefficient, power = found.approach or (Fraction(0), 0)
    if not coefficient:
        return "The variance is the same for every B."
    rate = "B" if power == -1 else f"B^{abs(power)}"
    size = short_text(abs(coefficient))
    excess = f"{size}/{rate}" if size.isdigit() else f"({size})/{rate}"
    start = f"{short_text(found.floor)} {'+' if coefficient > 0 else '−'} " if found.floor else ""
    return (
        f"The floor is approached at rate 1/{rate}: for large B the variance is about "
        f"{start}{excess}."
    )


def _of_functions(found: core.Floor, given: TreeOptions, variance: str) -> Result:
    limit = Quantity("floor", "Floor", "floor", f"limit({variance})")
    possible = Assumption(
        "possible-covariance", "checked", "these trees are possible for all large B"
    )
    return Result(
        found,
        "floor",
        _TITLE,
        [limit, _SD],
        {},
        assumptions=lambda: [
            possible,
            *exchangeable_trees.assumptions(given, found.model),
            averages.OMITS,
        ],
        steps=lambda: [
            Step(_SPLIT, "", f"V == {variance}"),
            limit.step("Only the highest powers of B remain"),
        ],
        mistakes=lambda: [_NO_FLOOR],
        notes=[_rate(found)],
        plot=lambda: exchangeable_trees.plot(found.model, found.floor, [250]),
    )


def _why_not(found: core.Floor) -> str:
    if found.max_trees is None:
        floor = "" if found.floor is None else f" {short_text(found.floor)}"
        return (
            "unreachable, as the variance never gets "
            f"{'below' if found.correlation == 1 else 'down to'} its floor{floor}"
        )
    most = (
        f"a fixed negative covariance is possible for at most {short_text(found.max_trees)} trees"
    )
    return f"none, as {most}" if found.target is None else f"unreachable, as {most}"


def _target_steps(found: core.Floor, unrounded: str) -> list[Step]:
    if found.trees_needed is None:
        return []
    if found.trees_needed == 1:
        return [Step("One tree already meets the target", "B")]
    title = "Set that equal to the target, and solve for B"
    solved = Step(title, "B[0]", unrounded, {"B[0]": found.unrounded_trees}, has_decimals=True)
    return [solved, Step("Round up", "B")]


def floor(
    *,
    given: TreeOptions,
    target: averages.Target = None,
    tolerance: averages.Tolerance = None,
    matrix: FromMatrix,
) -> Result:
    """The variance that more trees cannot remove, and how many are enough.

    \b
    Examples:
      treebound floor -v 4 -c 3 --plot
      treebound floor -v 4 -c 3 --target 3.01
      treebound floor -r 0.25 --tolerance 5%
      printf '2,1,0\\n1,4,2\\n0,2,6\\n' | treebound floor --pool

    Exits with 1 if the target is unreachable or there is no floor.
    """
    found = core.floor(matrix, target=target, tolerance=tolerance, **given._asdict())
    model = found.model
    if model.is_correlation:
        c, variance, worth = "rho*v", "rho*v + (1 - rho)*v/B", "1/rho"
        unrounded = "(1 - rho)*v/(t - rho*v)" if tolerance is None else "(1 - rho)/(tau*rho)"
    else:
        c, variance, worth = "c", "c + (v - c)/B", "v/c"
        unrounded = "(v - c)/(t - c)" if tolerance is None else "(v - c)/(tau*c)"
    if not model.is_fixed:
        return _of_functions(found, given, variance)
    limit = Quantity("floor", "Floor", "floor", c)
    most = Quantity("max_trees", "Most trees possible", "B[max]", f"floor(1 - {worth})")
    needed = Quantity(
        "trees_needed", "Trees needed", "B", "" if found.trees_needed == 1 else f"ceil({unrounded})"
    )
    correlation = exchangeable_trees.moments(given, model)[2]

    def steps() -> list[Step]:
        listed = [
            *exchangeable_trees.moment_steps(given, model, None),
            Step(_SPLIT, "", f"V == {variance}"),
        ]
        if found.max_trees:
            listed.append(most.step("A variance cannot be negative, which limits the trees"))
        if found.target is not None:
            return listed + _target_steps(found, unrounded)
        return (
            listed
            if found.max_trees
            else [*listed, limit.step("The second term vanishes as B grows")]
        )

    def mistakes() -> list[Mistake]:
        if found.target is None:
            return [_NO_FLOOR]
        ratio = "v/t" if tolerance is None else f"{worth}/(1 + tau)"
        return [
            Mistake(
                "ignored-covariance",
                _IGNORED,
                [f"ceil({ratio})", ratio] if found.target > 0 else [],
            ),
            Mistake(
                "rounded-down",
                _ROUNDED_DOWN,
                [] if found.unrounded_trees is None else [f"floor({unrounded})"],
            ),
        ]

    title, answer = _TITLE, "floor" if found.target is None else "trees_needed"
    if tolerance is not None:
        title = f"Trees needed to come within {percent_text(tolerance)} of the floor"
    elif target is not None:
        title = f"Trees needed for a variance of {short_text(target)}"
    possible = Assumption("possible-covariance", "checked", "the correlation is from −1 to 1")
    return Result(
        found,
        answer,
        title,
        [
            needed,
            limit,
            correlation,
            Quantity("max_effective_trees", "Most effective trees", "", worth),
            most,
            _SD,
        ],
        {
            "v": found.tree_variance,
            "c": found.covariance,
            "t": found.target,
            "tau": tolerance,
            **given.symbols(),
        },
        assumptions=lambda: [
            possible,
            *exchangeable_trees.assumptions(given, model),
            _FIXED,
            averages.OMITS,
        ],
        steps=steps,
        mistakes=mistakes,
        notes=exchangeable_trees.notes(model),
        why_not=_why_not(found) if getattr(found, answer) is None else "",
        plot=lambda: exchangeable_trees.plot(
            model,
            found.covariance if found.max_trees is None else None,
            [found.max_trees, found.trees_needed],
            found.target,
        ),
    )
