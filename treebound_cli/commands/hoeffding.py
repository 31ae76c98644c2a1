"""`treebound hoeffding`."""

import math
from collections.abc import Callable
from fractions import Fraction

from treebound_cli.commands.shared import bounds, tree_class
from treebound_cli.commands.shared.calculator import calculator
from treebound_cli.commands.shared.options import refuse_given
from treebound_cli.commands.shared.tree_class import ClassOptions
from treebound_cli.core.balls import plus
from treebound_cli.core.deviation import Deviation, TreeClass, confidence
from treebound_cli.core.digits import brief
from treebound_cli.core.refusal import Refusal
from treebound_cli.core.values import Value
from treebound_cli.result import Assumption, Mistake, Quantity, Result, Step

_ONE_SIDED = "That covers one tail. A deviation can go either way, so the bound needs 2N, not N."
_NO_UNION = (
    "That holds for one tree chosen in advance. The fitted tree depends on the data, so the bound "
    "must hold for all N trees at once."
)
_LOG_BASE = (
    "That uses a logarithm to base 2 or 10. The bound inverts exp, so it needs the natural one."
)
_ROUNDED_DOWN = "That rounds down, which leaves epsilon just above the target. Round n up."


def _assumptions(deviation: Deviation, uses_delta: bool = True) -> list[Assumption]:
    return [
        bounds.IID,
        bounds.loss_range(deviation.max_loss),
        bounds.class_assumption(deviation.trees),
        *[bounds.confidence_level(deviation.delta)] * uses_delta,
        bounds.OMITS_QUALITY,
    ]


def _one_tree(deviation: Deviation) -> Deviation:
    return deviation._replace(trees=TreeClass(size=1))


def _mistakes(
    deviation: Deviation, solve: Callable[[Deviation], Value | None], has_size: bool = True
) -> list[Mistake]:
    """Each mistake gives the right answer to a slightly different problem."""
    scales = (Fraction(math.log(base) ** -0.5) for base in (2, 10))
    other_bases = [deviation._replace(max_loss=deviation.max_loss * scale) for scale in scales]
    return [
        Mistake("one-sided", _ONE_SIDED, [solve(deviation._replace(delta=2 * deviation.delta))]),
        Mistake("no-union", _NO_UNION, [solve(_one_tree(deviation))] if has_size else []),
        Mistake("log-base", _LOG_BASE, list(map(solve, other_bases))),
    ]


def _epsilon(deviation: Deviation, n: int, defaults: dict[str, Fraction]) -> Result:
    formula, epsilon = bounds.epsilon_formula(deviation), deviation.epsilon(n)
    return Result(
        "epsilon",
        "Largest gap between training and true risk",
        [
            bounds.bound("epsilon", "Uniform deviation", formula, epsilon, deviation.max_loss),
            bounds.log_count_quantity(deviation.trees, n),
        ],
        assumptions=lambda: _assumptions(deviation),
        steps=lambda: bounds.epsilon_steps(deviation, n),
        mistakes=lambda: _mistakes(deviation, lambda altered: altered.epsilon(n)),
        defaults=defaults,
    )


def _samples(deviation: Deviation, epsilon: Fraction, defaults: dict[str, Fraction]) -> Result:
    n = deviation.least_samples(epsilon)
    return Result(
        "samples",
        f"Observations needed for epsilon = {brief(epsilon)}",
        [
            Quantity("samples", "Observations needed", "n", n, "upper"),
            bounds.log_count_quantity(deviation.trees, n),
        ],
        assumptions=lambda: _assumptions(deviation),
        steps=lambda: bounds.samples_steps(deviation, epsilon, n),
        mistakes=lambda: [
            *_mistakes(deviation, lambda altered: altered.least_samples(epsilon)),
            Mistake("rounded-down", _ROUNDED_DOWN, [n - 1]),
        ],
        defaults=defaults,
    )


def _delta(
    deviation: Deviation, n: int, epsilon: Fraction, defaults: dict[str, Fraction]
) -> Result:
    delta, theorem = deviation.failure_probability(n, epsilon), bounds.theorem_step(deviation)

    def steps() -> list[Step]:
        values = bounds.symbols(deviation, n) | {"epsilon": epsilon}
        formula = theorem.formula.replace("2*N*exp(-", "2*exp(log(N) - ")
        last = Step("Put in the numbers", "delta", formula, values, delta, "upper")
        return [*bounds.class_steps(deviation.trees, n), theorem, last]

    return Result(
        "delta",
        f"Chance of a gap above {brief(epsilon)}",
        [
            bounds.bound("delta", "Failure probability", theorem.formula, delta, Fraction(1)),
            Quantity("confidence", "Confidence", "max(0, 1 - delta)", confidence(delta), "lower"),
            bounds.log_count_quantity(deviation.trees, n),
        ],
        assumptions=lambda: _assumptions(deviation, uses_delta=False),
        steps=steps,
        mistakes=lambda: [
            Mistake("one-sided", _ONE_SIDED, [plus(delta, Fraction(0), times=Fraction(1, 2))]),
            Mistake("no-union", _NO_UNION, [_one_tree(deviation).failure_probability(n, epsilon)]),
        ],
        defaults=defaults,
    )


def _leaves(
    deviation: Deviation, n: int, epsilon: Fraction, defaults: dict[str, Fraction]
) -> Result:
    leaves = deviation.most_leaves(n, epsilon)
    largest = deviation.with_leaves(leaves or 1)
    log_count = bounds.log_count_quantity(largest.trees, n)

    def steps() -> list[Step]:
        title = f"Epsilon grows with K. With K = {brief(leaves or 1)} it is"
        start = [*bounds.epsilon_steps(largest, n)[:-1], bounds.epsilon_step(largest, n, title)]
        if leaves is None:
            return start
        return [
            *start,
            bounds.epsilon_step(deviation.with_leaves(leaves + 1), n, "With one more leaf it is"),
            Step(
                f"The first is within {brief(epsilon)}, and the second is not", "K", result=leaves
            ),
        ]

    return Result(
        "max_leaves",
        f"Most leaves for epsilon = {brief(epsilon)}",
        [
            Quantity("max_leaves", "Most leaves", "K", leaves, "lower"),
            log_count if leaves else log_count._replace(value=None),
        ],
        assumptions=lambda: _assumptions(deviation),
        steps=steps,
        mistakes=lambda: _mistakes(
            deviation, lambda altered: altered.most_leaves(n, epsilon), False
        ),
        why_not="" if leaves else f"none, as one leaf already gives {brief(largest.epsilon(n))}",
        defaults=defaults,
    )


@calculator
def hoeffding(
    described: ClassOptions,
    samples: tree_class.Samples = None,
    epsilon: tree_class.Epsilon = None,
    delta: tree_class.Delta = None,
    max_loss: tree_class.MaxLoss = None,
) -> Result:
    """How far training risk can be from true risk, for all trees at once.

    \b
    Examples:
      treebound hoeffding -J 10 -K 4 -q 2 -n 1000          # epsilon
      treebound hoeffding -J 10 -K 4 -q 2 -e 0.01          # observations needed
      treebound hoeffding -N 10 -n 2000 -e 0.05            # delta
      treebound hoeffding -J 10 -q 2 -n 10000 -e 0.1       # most leaves
      treebound hoeffding --features 10 -D 4 -q 2 -n 1e5   # continuous splits

    It solves for whichever of epsilon, n, delta and K is left out. For a tighter bound on one
    fitted tree, use `treebound risk-bound`.
    """
    trees = described.resolve(needs_size=samples is None or epsilon is None)
    deviation = tree_class.deviation(trees, delta, max_loss)
    defaults = tree_class.defaults(delta=delta, max_loss=max_loss)
    if epsilon is None:
        if samples is None:
            raise Refusal(
                "neither n nor epsilon is given", "give -n to get epsilon, or -e to get n"
            )
        return _epsilon(deviation, samples, defaults)
    if samples is None:
        result = _samples(deviation, epsilon, defaults)
    elif trees.size is None and trees.leaves is None and trees.depth is None:
        result = _leaves(deviation, samples, epsilon, defaults)
    else:
        reason = "with n, epsilon and the class all given, as nothing is then left to solve for"
        refuse_given(reason, {"--delta": delta})
        result = _delta(deviation, samples, epsilon, tree_class.defaults(max_loss=max_loss))
    vacuous = "This epsilon is vacuous: no risk can move by more than the loss's whole range."
    return result._replace(notes=[vacuous]) if epsilon >= deviation.max_loss else result
