"""The bounds' promises themselves, on classes small enough to enumerate."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize, special, stats
from sklearn.datasets import make_classification, make_friedman1
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.core import enumeration
from tests.support import report, results, run

SAMPLES = 2000
XS = range(6)
THRESHOLDS = range(5)
CLASSES = st.sampled_from(
    [
        "-N 1",
        "-N 1000",
        "-J 10 -K 4 -q 2",
        "-J 7 -D 3 -q 3",
        "--features 4 -K 5 -q 2",
        "--features 1 -D 1 -q 1",
    ]
)


def risks(losses, probabilities, n):
    """Each predictor's true risk, and its training risk on each of many seeded samples."""
    counts = np.random.default_rng(n).multinomial(n, probabilities, SAMPLES)
    return losses @ probabilities, counts @ losses.T / n


def classification(n):
    trees = enumeration.up_to_leaves(3, THRESHOLDS, [0, 1])
    outcomes = [(x, y) for x in XS for y in (0, 1)]
    losses = np.array([[enumeration.predict(tree, x) != y for x, y in outcomes] for tree in trees])
    chances = np.array([0.45, 0.6, 0.5, 0.35, 0.55, 0.5])
    return risks(losses * 1.0, np.column_stack([1 - chances, chances]).ravel() / len(XS), n)


@pytest.mark.parametrize("splits", ["-J 5", "--features 1"])
@pytest.mark.parametrize(("n", "delta"), [(20, 0.5), (100, 0.05), (1000, 0.2)])
def test_deviation_and_gap_fail_in_at_most_a_share_delta(n, delta, splits):
    true, training = classification(n)
    found = results(f"erm-gap {splits} -K 3 -q 2 -n {n} -d {delta}")
    assert (abs(training - true).max(axis=1) > found["epsilon"]).mean() <= delta
    is_minimiser = training == training.min(axis=1, keepdims=True)
    worst_excess = np.where(is_minimiser, true, 0).max(axis=1) - true.min()
    assert (worst_excess > found.get("gap_sharp", found["gap"])).mean() <= delta
    assert found.get("gap_sharp", 0) <= found["gap"]


def test_the_experiment_can_tell_a_wrong_bound():
    true, training = classification(100)
    without_union = results("hoeffding -N 1 -n 100 -d 0.5")["epsilon"]
    assert (abs(training - true).max(axis=1) > without_union).mean() > 0.5


@pytest.mark.parametrize("spacing", ["-s 1/2", "-s 0.1", ""])
def test_rounding_bounds_hold_for_trees_off_the_grid(spacing):
    trees = enumeration.up_to_leaves(2, THRESHOLDS, np.linspace(0, 1, 14).tolist())
    outcomes = [(x, y) for x in XS for y in (0, 0.4, 1)]
    losses = np.array([[(enumeration.predict(t, x) - y) ** 2 for x, y in outcomes] for t in trees])
    true, training = risks(losses, np.tile([0.45, 0.1, 0.45], len(XS)) / len(XS), 200)
    found = results(f"rounding -J 5 -K 2 -n 200 -d 0.1 {spacing}")
    assert found["bound_sharp"] <= found["bound"]
    assert (abs(training - true).max(axis=1) > found["bound_sharp"]).mean() <= 0.1


@pytest.mark.parametrize(
    "trees", ["-J 10 -K 4 -n 300", "--features 2 -D 2 -n 2000", "-J 1 -K 1 -n 1"]
)
def test_the_best_grids_beat_every_other(trees):
    best = results(f"rounding {trees}")
    grids = {q: results(f"rounding {trees} -s 1/{q - 1}") for q in range(2, 600)}
    assert best["grid_points"] == min(grids, key=lambda q: grids[q]["bound"])
    assert best["grid_points_sharp"] == min(grids, key=lambda q: grids[q]["bound_sharp"])


@pytest.mark.parametrize(("n", "delta"), [(10, 0.05), (60, 0.01), (200, 0.3)])
def test_the_binomial_bound_misses_at_most_delta_and_no_less(n, delta):
    lines = run(f"risk-bound -N 1 -n {n} --errors 0..{n} -d {delta} --value --digits 15").out
    bounds = np.array(lines.split(), float)
    truths = np.concatenate([np.linspace(0.001, 0.999, 300), bounds[:-1] + 1e-12])
    misses = [stats.binom.pmf(np.flatnonzero(bounds < p), n, p).sum() for p in truths]
    assert delta * (1 - 1e-6) <= max(misses) <= delta


@given(CLASSES, st.integers(1, 10**6), st.floats(0, 1), st.sampled_from([0.001, 0.05, 0.5]))
def test_each_bound_is_at_most_the_one_before(trees, n, share, delta):
    found = results(f"risk-bound {trees} -n {n} --errors {int(n * share)} -d {delta}")
    assert found["risk_upper"] == found["risk_upper_binomial"]
    assert 0 < found["risk_upper"] <= found["risk_upper_kl"] <= found["risk_upper_hoeffding"] <= 1


@given(st.integers(2, 10**7), st.floats(0, 0.99), st.integers(1, 10**12))
def test_scipy_agrees_where_it_does_not_underflow(n, share, size):
    errors, tail = int(n * share), 0.05 / size
    found, risk = results(f"risk-bound -N {size} -n {n} --errors {errors}"), errors / n
    assert found["risk_upper"] == pytest.approx(stats.beta.isf(tail, errors + 1, n - errors), 1e-9)

    def excess(p):
        return n * (special.rel_entr(risk, p) + special.rel_entr(1 - risk, 1 - p)) + np.log(tail)

    top = 1 - 1e-15
    root = optimize.brentq(excess, risk, top, xtol=1e-300) if excess(top) > 0 else 1
    assert found["risk_upper_kl"] == pytest.approx(root, rel=1e-8)


@pytest.mark.parametrize(("n", "errors"), [(5000, 300), (30_000, 2500), (2600, 2590)])
def test_far_below_any_double_the_digits_bracket_the_tail(n, errors):
    size = "2^2000" if n > 3000 else "2^20"
    text = run(f"risk-bound -N {size} -n {n} --errors {errors} --value --digits 40").out
    with mpmath.workdps(80):

        def tail(p):
            terms = (mpmath.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in range(errors + 1))
            return mpmath.fsum(terms) * 20 * 2 ** int(size[2:])

        assert tail(mpmath.mpf(text)) < 1 < tail(mpmath.mpf(text) - mpmath.mpf("1e-40"))


def test_a_huge_sample_meets_the_normal_limit():
    bound = Fraction(run("risk-bound -N 1 -n 1e18 --errors 1e17 --value --digits 25").out.strip())
    assert float(bound - Fraction(1, 10)) / 0.3e-9 == pytest.approx(stats.norm.isf(0.05), rel=1e-7)


@given(CLASSES, st.sampled_from(["0.003", "0.05", "0.4", "0.99"]))
def test_one_observation_fewer_misses_epsilon(trees, epsilon):
    n = int(results(f"hoeffding {trees} -e {epsilon}")["samples"])
    fewer = {*range(1, min(n, 9)), n - 1} - {0}
    assert results(f"hoeffding {trees} -n {n}")["epsilon"] <= float(epsilon)
    assert all(results(f"hoeffding {trees} -n {m}")["epsilon"] > float(epsilon) for m in fewer)


@pytest.mark.parametrize("splits", ["-J 1 -q 1", "-J 100 -q 2", "--features 10 -q 3"])
@pytest.mark.parametrize("n", ["1e4", "1e9"])
def test_one_leaf_more_misses_epsilon(splits, n):
    leaves = results(f"hoeffding {splits} -n {n} -e 0.1")["max_leaves"]
    within, beyond = (
        results(f"hoeffding {splits} -n {n} -K {k}")["epsilon"] for k in (leaves, leaves + 1)
    )
    assert within <= 0.1 < beyond


def test_a_least_n_beyond_doubles_is_exact():
    with mpmath.workdps(700):
        expected = int(mpmath.ceil(mpmath.log(400) * mpmath.mpf(10) ** 600 / 2))
    assert results("hoeffding -N 10 -e 1e-300")["samples"] == expected


@pytest.mark.parametrize("leaves", [2, 8, 32, 200])
def test_a_fitted_classifier_stays_below_its_bound(leaves):
    x, y = make_classification(60_000, 10, n_informative=5, flip_y=0.05, random_state=leaves)
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(x[:10_000], y[:10_000])
    wrong = tree.predict(x) != y
    call = f"risk-bound --features 10 -K {leaves} -q 2 -n 10000 --errors {wrong[:10_000].sum()}"
    for option in ("", f"--fitted-leaves {tree.get_n_leaves()}"):
        assert wrong[10_000:].mean() < results(f"{call} {option}")["risk_upper"] < 0.75


def test_a_fitted_regressor_stays_within_its_bound():
    x, y = make_friedman1(60_000, noise=1, random_state=0)
    y = np.clip(y / 30, 0, 1)
    tree = DecisionTreeRegressor(max_depth=3, random_state=0).fit(x[:20_000], y[:20_000])
    losses = (tree.predict(x) - y) ** 2
    bound = results("rounding --features 10 -D 3 -n 20000")["bound_sharp"]
    assert abs(losses[20_000:].mean() - losses[:20_000].mean()) < bound < 0.2


@pytest.mark.parametrize("call", ["hoeffding", "erm-gap", "risk-bound --errors 3"])
def test_the_assumptions_follow_the_theorem(call):
    def ids(splits):
        return {a["id"] for a in report(f"{call} {splits} -K 4 -q 2 -n 900")["assumptions"]}

    assert ids("-J 3") - ids("--features 3") == {"fixed-class"}
    assert ids("--features 3") - ids("-J 3") == {"brackets", "other-splits"}


@pytest.mark.parametrize(
    ("options", "key", "root"),
    [
        ("-J 10 -K 4 -q 2 -n 1 --errors 0", "risk_upper", 1 - Fraction(1, 20 * 81642)),
        ("-N 5 -n 2 --empirical-risk 0", "risk_upper", Fraction(9, 10)),  # (1 - p)^2 = 1/100
        ("-N 1 -n 2 --errors 1 -d 7/16", "risk_upper", Fraction(3, 4)),  # 1 - p^2 = 7/16
        ("-N 1 -n 2 --errors 1 -d 9/25", "risk_upper_kl", Fraction(9, 10)),  # 4p(1 - p) = 9/25
        ("-N 1 -n 1 --empirical-risk 1/2 -d 7/25", "risk_upper", Fraction(49, 50)),
    ],
)
def test_a_rational_bound_is_exact(options, key, root):
    found = results(f"risk-bound {options}")[key]
    assert isinstance(found, Fraction) and found == root


def test_a_nearly_rational_bound_is_not_exact():
    found = results("risk-bound -N 1 -n 2 --errors 0 -d 1/4+1e-50")["risk_upper"]
    assert isinstance(found, float)
