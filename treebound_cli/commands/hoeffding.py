"""`treebound hoeffding`."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from typing import Any

from treebound_cli import limits
from treebound_cli.commands.shared import bounds, tree_class
from treebound_cli.commands.shared.bounds import Formulas
from treebound_cli.commands.shared.tree_class import Chance, ClassOptions
from treebound_cli.core import hoeffding as core
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.evaluation import evaluate
from treebound_cli.numerics.values import Value
from treebound_cli.refusal import Refusal
from treebound_cli.result import Assumption, Mistake, Quantity, Result, Step

_ONE_SIDED = "That covers one tail. A deviation can go either way, so the bound needs 2N, not N."
_TWO_SIDED = "That covers both tails. The one-sided bound has N, not 2N."
_N_NOT_2N = "That drops the 2 of exp(−2nε²), and so has n where 2n belongs."
_NO_ROOT = "That mixes up ε and its square: the exponent is −2nε², so ε needs a square root."
_ONE_TAIL = Assumption("one-sided", "omits", "how far training risk can be above true risk")
_BASES = ("/log(2)", "/log(10)")

Results = list[str | Value | None]


def _mistakes(
    one_sided: bool,
    other_tails: Results,
    no_union: Results,
    bases: Results,
    n_for_2n: Results,
    no_root: Results,
) -> list[Mistake]:
    return [
        Mistake(
            *(("two-sided", _TWO_SIDED) if one_sided else ("one-sided", _ONE_SIDED)), other_tails
        ),
        Mistake("no-union", bounds.NO_UNION, no_union),
        Mistake("log-base", bounds.LOG_BASE, bases),
        Mistake("n-not-2n", _N_NOT_2N, n_for_2n),
        Mistake("no-root", _NO_ROOT, no_root),
    ]


def _formula_mistakes(answer: str, formulas: Formulas, one_sided: bool) -> list[Mistake]:
    other, alone = ("2*N", "1") if one_sided else ("N", "2")
    if answer == "delta":
        delta = formulas.delta
        return _mistakes(
            one_sided, [delta(other)], [delta(alone)], [], [delta(twice="")], [delta(power="")]
        )
    form: Callable[..., str] = formulas.epsilon
    no_root = {"root": ""}
    if answer == "samples":
        form, no_root = (
            lambda *events, **parts: f"ceil({formulas.samples(*events, **parts)})",
            {"power": ""},
        )
    bases: Results = [form(base=base) for base in _BASES]
    found = _mistakes(
        one_sided, [form(other)], [form(alone)], bases, [form(twice="")], [form(**no_root)]
    )
    if answer == "samples":
        found.insert(3, bounds.rounded_down(formulas.samples()))
    return found


def _leaf_mistakes(question: dict[str, Any], symbols: dict[str, Value]) -> list[Mistake]:
    """Each is the right answer to a slightly different question."""

    def most_leaves(epsilon: str = "epsilon", one_sided: bool = question["one_sided"]) -> Results:
        changed: dict[str, Any] = {
            "epsilon": float(evaluate(epsilon, symbols)),
            "one_sided": one_sided,
        }
        with suppress(Refusal):
            return [core.hoeffding(**question | changed).max_leaves]
        return []

    return _mistakes(
        question["one_sided"],
        most_leaves(one_sided=not question["one_sided"]),
        [],
        most_leaves("epsilon*sqrt(log(2))") + most_leaves("epsilon*sqrt(log(10))"),
        most_leaves("epsilon/sqrt(2)"),
        most_leaves("L*sqrt(epsilon/L)"),
    )


def _leaf_steps(question: dict[str, Any], leaves: int | None) -> list[Step]:
    def at(k: int, title: str) -> Step:
        changed: dict[str, Any] = {"leaves": k, "epsilon": None}
        found = core.hoeffding(**question | changed)
        symbols = {**tree_class.symbols(found.deviation.trees), "epsilon": found.epsilon}
        return Step(title, "epsilon", Formulas(found.deviation).epsilon(), symbols, "upper")

    if leaves is None:
        return [at(1, "ε grows with K, and one leaf already gives")]
    if leaves >= limits.SIZE:
        return [
            Step(
                "ε grows with K, so search for the last K that meets the target", "K", side="lower"
            )
        ]
    return [
        at(leaves, f"ε grows with K. With K = {leaves} it meets the target"),
        at(leaves + 1, "With one more leaf it does not"),
        Step("So the most leaves are", "K", side="lower"),
    ]


def hoeffding(
    given: ClassOptions,
    chance: Chance,
    samples: tree_class.Samples = None,
    epsilon: tree_class.Epsilon = None,
    max_loss: tree_class.MaxLoss = None,
    one_sided: tree_class.OneSided = False,
) -> Result:
    """How far training risk can be from true risk, for all trees at once.

    \b
    Examples:
      treebound hoeffding -J 10 -K 4 -q 2 -n 1000          # epsilon
      treebound hoeffding -N 1 -e 0.01 --confidence 99%    # observations needed
      treebound hoeffding -N 10 -n 2000 -e 0.05            # delta
      treebound hoeffding -J 10 -q 2 -n 10000 -e 0.1       # most leaves
      treebound hoeffding --features 10 -D 4 -q 2 -n 1e5   # any threshold

    It solves for whichever of epsilon, n, delta and K is left out. One fixed predictor, or a
    coin, is -N 1. For a learner with no training error see `treebound pac`, and for one fitted
    tree `treebound risk-bound`.
    """
    question = given._asdict() | chance._asdict()
    question |= {
        "samples": samples,
        "epsilon": epsilon,
        "max_loss": max_loss,
        "one_sided": one_sided,
    }
    found = core.hoeffding(**question)
    deviation, formulas = found.deviation, Formulas(found.deviation)
    others, target = [bounds.LOG_COUNT, bounds.BRACKETS], short_text(epsilon or 0)
    if epsilon is None:
        title = "Largest gap between training and true risk"
        answer = bounds.bound("epsilon", "Uniform deviation", "epsilon", formulas.epsilon())
    elif samples is None:
        title, answer = (
            f"Observations needed for ε = {target}",
            bounds.samples_quantity(formulas.samples()),
        )
    elif found.delta is not None:
        title = f"Chance of a gap above {target}"
        answer = bounds.bound("delta", "Failure probability", "delta", formulas.delta())
        others.insert(0, Quantity("confidence", "Confidence", "", "max(0, 1 - delta)", "lower"))
    else:
        title, answer = (
            f"Most leaves for ε = {target}",
            Quantity("max_leaves", "Most leaves", "K", side="lower"),
        )
    symbols = {**bounds.symbols(deviation, samples), "epsilon": epsilon}
    defaults = bounds.defaults(chance, deviation.delta) if found.delta is None else {}

    def assumptions() -> list[Assumption]:
        listed = [*bounds.class_assumptions(deviation.trees), bounds.loss_range(deviation.max_loss)]
        if found.delta is None:
            listed.append(bounds.confidence_level(deviation.delta, chance))
        return [*listed, _ONE_TAIL if one_sided else bounds.OMITS_QUALITY]

    def steps() -> list[Step]:
        start = bounds.theorem_steps(given, deviation)
        if answer.key == "samples":
            return start + bounds.samples_steps(formulas.samples(), found.unrounded_samples)
        if answer.key == "max_leaves":
            return start + _leaf_steps(question, found.max_leaves)
        return [*start, answer.step("Solve for ε" if epsilon is None else "Put in the numbers")]

    def mistakes() -> list[Mistake]:
        if answer.key == "max_leaves":
            return _leaf_mistakes(question, {"epsilon": epsilon or 0, "L": deviation.max_loss})
        return _formula_mistakes(answer.key, formulas, one_sided)

    has_answer = answer.key != "max_leaves" or found.max_leaves
    return Result(
        found,
        answer.key,
        title,
        [answer, *others],
        symbols,
        assumptions,
        steps,
        mistakes,
        why_not="" if has_answer else "none, as even one leaf gives a larger gap",
        top=deviation.max_loss if found.delta is None else Fraction(1),
        if_vacuous="" if given.class_size == 1 else bounds.held_out(),
        defaults=defaults if max_loss else defaults | {"max_loss": deviation.max_loss},
    )
