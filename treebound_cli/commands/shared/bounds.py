"""What every bound over a class of trees assumes, and the formulas of its deviation."""

from fractions import Fraction

from treebound_cli.commands.shared import tree_class
from treebound_cli.commands.shared.tree_class import Chance, ClassOptions
from treebound_cli.core.deviation import Deviation
from treebound_cli.core.tree_class import TreeClass
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.values import Value
from treebound_cli.result import Assumption, Mistake, Quantity, Step, Symbols

IID = Assumption("iid", "assumed", "the observations are independent and identically distributed")
OMITS_QUALITY = Assumption("approximation", "omits", "whether any tree in the class is good")
LOG_COUNT = Quantity("log_count", "Log of the class size", "", "log(N)")
BRACKETS = Quantity("brackets", "Gaps on each feature", "M")
ROUNDED_DOWN = "That rounds down, which just misses the target. Round n up."
NO_UNION = (
    "That holds for one predictor chosen in advance. The fitted one depends on the data, so the "
    "bound must hold for all N at once."
)
LOG_BASE = "That uses a logarithm to base 2 or 10. The bound inverts exp, so it needs ln."

_ONE_PREDICTOR = Assumption(
    "held-out", "assumed", "the errors come from held-out data, which the one predictor never saw"
)
_FIXED_CLASS = Assumption(
    "fixed-class",
    "assumed",
    "the class is fixed before the data are seen; thresholds taken from them need --features",
)
_THRESHOLDS = Assumption(
    "brackets",
    "assumed",
    "--features counts every numeric or ordered feature that the learner was offered (unordered "
    "factors need --levels), and the limits on the trees were set beforehand",
)
_SURROGATES = Assumption(
    "other-splits",
    "omits",
    "surrogate splits, oblique splits, and features learned from these data",
)


def bound(key: str, label: str, symbol: str, formula: str) -> Quantity:
    return Quantity(key, label, symbol, formula, "upper", is_bound=True)


def held_out(result: str = "--errors COUNT") -> str:
    return f"Test the tree on held-out data instead: treebound risk-bound -N 1 -n SIZE {result}"


def class_assumptions(trees: TreeClass) -> list[Assumption]:
    if trees.class_size == 1:
        return [_ONE_PREDICTOR, IID]
    return [IID, _THRESHOLDS, _SURROGATES] if trees.features else [IID, _FIXED_CLASS]


def confidence_level(delta: Fraction, chance: Chance) -> Assumption:
    general = "the bound holds with probability at least 1 − δ"
    text = f"{general}, for {'the default ' if chance == Chance() else ''}δ = {short_text(delta)}"
    return Assumption("confidence", "assumed", text, general)


def loss_range(max_loss: Fraction) -> Assumption:
    text = f"the loss lies in [0, {short_text(max_loss)}]"
    return Assumption("bounded-loss", "assumed", text, "the loss lies in [0, L]")


def defaults(chance: Chance, delta: Fraction) -> dict[str, Value]:
    return {"delta": delta} if chance == Chance() else {}


def symbols(deviation: Deviation, n: int | None) -> Symbols:
    known = {"n": n, "delta": deviation.delta, "L": deviation.max_loss}
    return {**tree_class.symbols(deviation.trees), **known}


class Formulas:
    """The deviation's three forms. Each takes the parts that a usual mistake changes."""

    def __init__(self, deviation: Deviation) -> None:
        self.events = "2*N" if deviation.tails == 2 else "N"
        self.is_scaled = deviation.max_loss != 1
        self.undecided = "H/M" if deviation.trees.brackets else ""

    def scaled(self, formula: str) -> str:
        return f"L*({formula})" if self.is_scaled else formula

    def _room(self, epsilon: str = "epsilon") -> str:
        share = f"{epsilon}/L" if self.is_scaled else epsilon
        return f"({share} - {self.undecided})" if self.undecided else f"({share})"

    def epsilon(
        self, events: str = "", base: str = "", twice: str = "2*", root: str = "sqrt"
    ) -> str:
        term = f"{root}(log({events or self.events}/delta){base}/({twice}n))"
        return self.scaled(f"{term} + {self.undecided}" if self.undecided else term)

    def samples(
        self,
        events: str = "",
        base: str = "",
        twice: str = "2*",
        power: str = "**2",
        epsilon: str = "epsilon",
    ) -> str:
        return f"log({events or self.events}/delta){base}/({twice}{self._room(epsilon)}{power})"

    def delta(self, events: str = "", twice: str = "2*", power: str = "**2") -> str:
        room = f"max(0, {self._room()})" if self.undecided else self._room()
        return f"{events or self.events}*exp(-{twice}n*{room}{power})"


def theorem_steps(given: ClassOptions, deviation: Deviation) -> list[Step]:
    tails = "both tails" if deviation.tails == 2 else "one tail"
    title = f"Hoeffding's inequality for {tails} of one predictor, and a union bound over all N"
    theorem = Step(title, "", f"delta == {Formulas(deviation).delta()}")
    return [*tree_class.count_steps(given, deviation.trees), theorem]


def samples_quantity(unrounded: str) -> Quantity:
    return Quantity("samples", "Observations needed", "n", f"ceil({unrounded})", "upper")


def samples_steps(formula: str, unrounded: Value | None) -> list[Step]:
    solved = Step("Solve for n", "n[0]", formula, {"n[0]": unrounded}, has_decimals=True)
    return [solved, Step("Round up", "n", side="upper")]


def rounded_down(formula: str) -> Mistake:
    return Mistake("rounded-down", ROUNDED_DOWN, [f"floor({formula})"])
