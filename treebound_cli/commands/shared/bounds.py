"""What every bound over a class of trees assumes, and the working for its count and epsilon."""

from fractions import Fraction

from treebound_cli.commands.shared.working import Term, series
from treebound_cli.core.balls import Certified, reaches
from treebound_cli.core.counting import TreeCount, Trees, log_count
from treebound_cli.core.deviation import Deviation, TreeClass
from treebound_cli.core.digits import brief
from treebound_cli.core.values import Value
from treebound_cli.result import Assumption, Quantity, Step

IID = Assumption("iid", "assumed", "the observations are independent and identically distributed")
FIXED_CLASS = Assumption(
    "fixed-class",
    "assumed",
    "the class is fixed before the data are seen; split points taken from the training set are "
    "not a fixed dictionary, and need --features",
)
OMITS_QUALITY = Assumption("approximation", "omits", "whether any tree in the class is good")
_CONTINUOUS = Assumption(
    "continuous-splits",
    "assumed",
    "each split is a threshold on one real feature, so the labellings of n points are counted "
    "(Massart's lemma and McDiarmid's inequality); the size limit and labels are fixed in advance",
)


def bound(key: str, label: str, formula: str, value: Certified | None, top: Fraction) -> Quantity:
    """An upper bound, which says nothing once it reaches `top`."""
    return Quantity(key, label, formula, value, "upper", value is not None and reaches(value, top))


def confidence_level(delta: Fraction) -> Assumption:
    text = "the statement holds with probability at least 1 - delta over the sample"
    slip = ", which is the chance of failure and not the confidence" * (2 * delta > 1)
    return Assumption("confidence", "assumed", f"{text}, with delta = {brief(delta)}{slip}", text)


def loss_range(max_loss: Fraction) -> Assumption:
    text = f"the loss lies in [0, {brief(max_loss)}]"
    return Assumption("bounded-loss", "assumed", text, "the loss lies in [0, max_loss]")


def class_assumption(trees: TreeClass) -> Assumption:
    return _CONTINUOUS if trees.features else FIXED_CLASS


def count_name(trees: TreeClass) -> str:
    return "Pi" if trees.features else "N"


def log_count_quantity(trees: TreeClass, n: int) -> Quantity:
    if trees.features:
        return Quantity("log_count", "Log of the labellings", "log(Pi)", trees.log_count(n))
    return Quantity("log_count", "Log of the class size", "log(N)", trees.log_count(n))


def count_steps(trees: Trees, name: str = "N") -> list[Step]:
    rules, labels, leaves, depth, exactly = trees
    count, known = TreeCount(trees), {"J": rules, "q": labels}
    if leaves is None:
        return _depth_steps(trees, depth or 0, name)

    def term(position: int) -> Term:
        m = leaves if exactly else position + 1
        shapes = TreeCount(Trees(1, 1, m, exactly=True))
        return f"C[{m - 1}]*J**{m - 1}*q**{m}", {f"C[{m - 1}]": shapes, **known}

    each_size = Step(
        "A tree with m leaves has a shape (the Catalan numbers C count these), a rule at each of "
        "its m - 1 splits, and a label at each leaf",
        "t[m]",
        "C[m-1]*J**(m-1)*q**m == binom(2*m-2, m-1)/m*J**(m-1)*q**m",
    )
    title = f"Take m = {leaves}" if exactly else f"Add up the sizes from 1 to K = {leaves}"
    return [each_size, Step(title, name, *series(1 if exactly else leaves, term), count)]


def _depth_steps(trees: Trees, depth: int, name: str) -> list[Step]:
    steps = [Step("A tree of depth 0 is one leaf", f"{name}[0]", "q", {}, trees.labels)]
    for level in range(1, depth + 1) if depth <= 4 else (1, 2, depth):
        below = f"{name}[{level - 1}]"
        values: dict[str, Value] = {"q": trees.labels, "J": trees.rules}
        values[below] = TreeCount(trees._replace(depth=level - 1))
        reason = "A deeper tree is a leaf, or a rule and two subtrees"
        steps.append(
            Step(
                reason if level == 1 else f"Likewise up to depth {level}",
                f"{name}[{level}]",
                f"q + J*{below}**2",
                values,
                TreeCount(trees._replace(depth=level)),
            )
        )
    return steps


def log_count_steps(counted: Trees | int, name: str = "N") -> list[Step]:
    steps = [] if isinstance(counted, int) else count_steps(counted, name)
    size = counted if isinstance(counted, int) else TreeCount(counted)
    logarithm = f"log({name})"
    title = "Take the natural logarithm"
    return [*steps, Step(title, logarithm, logarithm, {name: size}, log_count(counted))]


def class_steps(trees: TreeClass, n: int) -> list[Step]:
    steps = log_count_steps(trees.counted(n - 1), count_name(trees))
    if not trees.features:
        return steps
    title = "On n points, a feature has at most n - 1 thresholds that split them differently"
    values = {"d": trees.features, "n": n}
    return [Step(title, "J", "d*(n - 1)", values, trees.features * (n - 1)), *steps]


def epsilon_formula(deviation: Deviation) -> str:
    if deviation.trees.features:
        formula = "sqrt(2*log(Pi)/n) + sqrt(log(2/delta)/(2*n))"
    else:
        formula = "sqrt((log(N) + log(2/delta))/(2*n))"
    return formula if deviation.max_loss == 1 else f"M*({formula})"


def symbols(deviation: Deviation, n: int) -> dict[str, Value]:
    log = f"log({count_name(deviation.trees)})"
    known: dict[str, Value] = {"n": n, "delta": deviation.delta, "M": deviation.max_loss}
    return {log: deviation.trees.log_count(n), **known}


def theorem_step(deviation: Deviation) -> Step:
    scaled = "epsilon" if deviation.max_loss == 1 else "(epsilon/M)"
    if deviation.trees.features:
        title = "Massart's lemma bounds the mean of the largest deviation, and McDiarmid's its tail"
        return Step(title, "delta", f"2*exp(-2*n*max(0, {scaled} - sqrt(2*log(Pi)/n))**2)")
    title = "Hoeffding's inequality for both tails of one tree, and a union bound over all N"
    return Step(title, "delta", f"2*N*exp(-2*n*{scaled}**2)")


def epsilon_step(deviation: Deviation, n: int, title: str = "Solve for epsilon") -> Step:
    formula, values = epsilon_formula(deviation), symbols(deviation, n)
    return Step(title, "epsilon", formula, values, deviation.epsilon(n), "upper")


def epsilon_steps(deviation: Deviation, n: int) -> list[Step]:
    return [*class_steps(deviation.trees, n), theorem_step(deviation), epsilon_step(deviation, n)]


def samples_steps(deviation: Deviation, epsilon: Fraction, n: int) -> list[Step]:
    steps = [*class_steps(deviation.trees, n), theorem_step(deviation)]
    if deviation.trees.features:
        title = "Pi grows with n, so search for the least n that brings epsilon to "
        steps.append(epsilon_step(deviation, n, title + brief(epsilon)))
        return [*steps, Step("With any fewer observations it is above that", "n", result=n)]
    scaled = "epsilon" if deviation.max_loss == 1 else "(epsilon/M)"
    formula = f"ceil((log(N) + log(2/delta))/(2*{scaled}**2))"
    values = symbols(deviation, n) | {"epsilon": epsilon}
    return [*steps, Step("Solve for n, and round up", "n", formula, values, n)]
