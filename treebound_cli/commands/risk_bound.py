"""`treebound risk-bound`."""

from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared import bounds, tree_class
from treebound_cli.commands.shared.calculator import calculator
from treebound_cli.commands.shared.options import PROPORTION, SIZE, number, refuse_both, whole
from treebound_cli.commands.shared.tree_class import ClassOptions
from treebound_cli.core import counting, risk
from treebound_cli.core.balls import Certified
from treebound_cli.core.counting import Trees
from treebound_cli.core.deviation import TreeClass
from treebound_cli.core.digits import brief, to_double
from treebound_cli.core.refusal import Refusal
from treebound_cli.core.values import Value
from treebound_cli.result import Assumption, Quantity, Result, Step

_LARGEST_DELTA = Fraction(999, 1000)  # nearer to 1, the tail is too flat to invert quickly
_HOEFFDING = "min(1, r + sqrt((log(N) + log(2/delta))/(2*n)))"
_ENTROPY = "largest(p, n*kl(r, p) <= log(N) - log(delta))"
_BINOMIAL = "largest(p, P(Bin(n, p) <= k) >= delta*exp(-log(N)))"
_THRESHOLDS = Assumption(
    "sample-compression",
    "assumed",
    "each threshold is a training value or the midpoint of two, as in scikit-learn, rpart and "
    "ranger, so two points a split describe the tree; the size limit and labels are fixed "
    "in advance",
)
_ZERO_ONE = Assumption(
    "zero-one-loss", "assumed", "the loss is 0-1: each observation is right or wrong"
)
_BY_SIZE = Assumption(
    "fitted-leaves",
    "assumed",
    "each of the K sizes gets delta/K, and this was chosen before seeing the data: taking the "
    "better of the bounds with and without --fitted-leaves is not covered",
)
_SHIFT = Assumption("distribution-shift", "omits", "data from any other distribution")


def _training_risk(n: int, errors: int | None, empirical_risk: Fraction | None) -> Fraction:
    refuse_both({"--errors": errors, "--empirical-risk": empirical_risk})
    if empirical_risk is not None:
        return empirical_risk
    if errors is None:
        raise Refusal(
            "the tree's training result is missing",
            "give --errors for a classifier, or --empirical-risk for any loss in [0, 1]",
        )
    if errors > n:
        raise Refusal(f"{brief(errors)} errors in {n} observations are impossible", "check both")
    return Fraction(errors, n)


def _check_fitted(trees: TreeClass, fitted_leaves: int) -> None:
    if trees.leaves is None:
        raise Refusal("--fitted-leaves needs the leaf budget", "give it as --leaves K")
    if fitted_leaves > trees.leaves:
        raise Refusal(
            f"a tree with {fitted_leaves} leaves is not in a class with at most {trees.leaves}",
            "give the K that was fixed before fitting, such as max_leaf_nodes",
        )


def _class_steps(trees: TreeClass, n: int, fitted: int | None, data: risk.Evidence) -> list[Step]:
    counted = trees.counted(n * (n + 1) // 2)
    if isinstance(counted, int):
        return bounds.log_count_steps(counted)
    steps = []
    if trees.features:
        title = "A threshold comes from a feature and two training points"
        steps.append(
            Step(title, "J", "d*n*(n + 1)/2", {"d": trees.features, "n": n}, counted.rules)
        )
    if fitted is None:
        return steps + bounds.log_count_steps(counted)
    one_size: Trees = counted._replace(leaves=fitted, exactly=True)
    values: dict[str, Value] = {"K": trees.leaves or 0, "log(t[m])": counting.log_count(one_size)}
    shared = Step("Give each size delta/K", "log(N)", "log(K) + log(t[m])", values, data.log_count)
    return [*steps, *bounds.count_steps(one_size, "t[m]"), shared]


def _held_out_steps(leaves: int, n: int, training: Fraction, data: risk.Evidence) -> list[Step]:
    title = "The points that do not describe the tree are independent of it; below, they are n"
    rest = Step(title, "n_prime", "n - 2*(L - 1)", {"n": n, "L": leaves}, data.samples)
    if data.samples < 1:
        return [rest]
    values: dict[str, Value] = {"n": n, "r": training, "n_prime": data.samples}
    title = "At worst they carry all the loss; below, this is r"
    return [rest, Step(title, "r_prime", "min(1, n*r/n_prime)", values, data.risk)]


def _upper(key: str, label: str, formula: str, value: Certified | None) -> Quantity:
    return Quantity(
        key, label, formula, value, "upper", value is not None and to_double(value) == 1
    )


@calculator
def risk_bound(
    described: ClassOptions,
    samples: tree_class.Samples = None,
    errors: Annotated[
        int | None, number("--errors", "COUNT", whole(0), "The tree's training errors (0-1 loss).")
    ] = None,
    empirical_risk: Annotated[
        Fraction | None,
        number("--empirical-risk", "R", PROPORTION, "Or its training risk, for a loss in [0, 1]."),
    ] = None,
    fitted_leaves: Annotated[
        int | None,
        number("--fitted-leaves", "M", SIZE, "The leaves that it has, of the K allowed."),
    ] = None,
    delta: tree_class.Delta = None,
) -> Result:
    """The most that a fitted tree's true risk can be.

    \b
    Examples:
      treebound risk-bound -J 100 -K 16 -q 2 -n 10000 --errors 0
      treebound risk-bound --features 10 -K 16 -q 2 -n 10000 --errors 1000
      treebound risk-bound -N 1 -n 50 --errors 7     # on a held-out test set

    For a tree from scikit-learn, rpart or ranger, use --features, not -J.
    """
    trees, level = described.resolve(), delta or tree_class.DEFAULT_DELTA
    if samples is None:
        raise Refusal("the bound needs the number of observations", "give it as -n 1000")
    if level > _LARGEST_DELTA:
        cause = f"delta = {brief(level)} is above this command's limit of {brief(_LARGEST_DELTA)}"
        raise Refusal(cause, "delta is the chance of failure: give 0.05 for 95% confidence")
    training = _training_risk(samples, errors, empirical_risk)
    if fitted_leaves:
        _check_fitted(trees, fitted_leaves)
    data = risk.evidence(trees, samples, training, fitted_leaves)
    hoeffding, entropy = risk.hoeffding_bound(data, level), risk.entropy_bound(data, level)
    binomial = None if errors is None else risk.binomial_bound(data, errors, level, entropy)
    tightest = entropy if binomial is None else binomial

    def steps() -> list[Step]:
        found = _class_steps(trees, samples, fitted_leaves, data)
        if trees.features:
            leaves = risk.describing_leaves(trees, fitted_leaves)
            found += _held_out_steps(leaves, samples, training, data)
        if data.risk == 1:
            return [*found, Step("No point speaks for the tree", "R[max]", result=tightest)]
        values: dict[str, Value] = {"log(N)": data.log_count, "delta": level, "k": errors or 0}
        values |= {"n": data.samples, "r": data.risk}
        ladder = [
            ("Hoeffding's inequality, with a union bound", _HOEFFDING, hoeffding),
            ("The relative-entropy form is never worse, as kl >= 2(p - r)^2", _ENTROPY, entropy),
            ("Under the 0-1 loss the errors are binomial, which is exact", _BINOMIAL, binomial),
        ]
        return found + [
            Step(title, "R[max]", formula, values, value, "upper")
            for title, formula, value in ladder
            if value is not None
        ]

    return Result(
        "risk_upper",
        "Most that the tree's true risk can be",
        [
            _upper("risk_upper", "True risk, at most", "", tightest),
            _upper("risk_upper_hoeffding", "By Hoeffding", "r + epsilon", hoeffding),
            _upper("risk_upper_kl", "By relative entropy", "n*kl(r, p) <= log(N/delta)", entropy),
            _upper(
                "risk_upper_binomial",
                "By the binomial tail",
                "P(Bin(n, p) <= k) >= delta/N",
                binomial,
            ),
        ],
        assumptions=lambda: [
            bounds.IID,
            bounds.loss_range(tree_class.UNIT_LOSS) if errors is None else _ZERO_ONE,
            _THRESHOLDS if trees.features else bounds.FIXED_CLASS,
            *[_BY_SIZE] * bool(fitted_leaves),
            bounds.confidence_level(level),
            _SHIFT,
        ],
        steps=steps,
        defaults=tree_class.defaults(delta=delta),
        traces=("risk_upper", "risk_upper_hoeffding"),
    )
