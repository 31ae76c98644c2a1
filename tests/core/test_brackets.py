"""The bracket argument, built outright, and its promise on fitted trees."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import stats
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.core import enumeration
from tests.support import report, results, run
from treebound_cli.core.hoeffding import hoeffding
from treebound_cli.core.risk_bound import risk_bound

VALUES = [0, 1, 2, 3, 4, 5, None]  # None is missing
THRESHOLDS = [-1, 0, 0.5, 2, 2.5, 3, 4.5, 5, 9]
UNDECIDED = "undecided"


def distribution(seed):
    """On two features and a label, with heavy ties."""
    points = list(product(VALUES, VALUES[3:], (0, 1)))
    weights = (np.random.default_rng(seed).integers(1, 5, len(points)) ** 3).tolist()
    return {point: Fraction(w, sum(weights)) for point, w in zip(points, weights, strict=True)}


def cuts(masses, feature, gaps):
    """The M-quantiles at a node, with an infinite one at each end."""
    present = sorted((x[feature], mass) for x, mass in masses.items() if x[feature] is not None)
    total, below = sum(mass for _, mass in present), np.cumsum([mass for _, mass in present])
    inner = [present[np.argmax(below >= total * j / gaps)][0] for j in range(1, gaps) if present]
    return [-math.inf, *inner, math.inf]


def bracket_of(tree, masses, gaps):
    """The bracket's description, and what it says of each point."""
    if not isinstance(tree, tuple):
        return tree, dict.fromkeys(masses, tree)
    (feature, threshold, is_strict, missing_side), *children = tree
    ends = cuts(masses, feature, gaps)
    gap = next(
        i for i, b in enumerate(ends[1:]) if (threshold <= b if is_strict else threshold < b)
    )

    def side(x):
        return (
            missing_side
            if x is None
            else 0
            if x <= ends[gap]
            else 1
            if x >= ends[gap + 1]
            else None
        )

    parts = [
        bracket_of(child, {x: m for x, m in masses.items() if side(x[feature]) == i}, gaps)
        for i, child in enumerate(children)
    ]
    labels = dict.fromkeys(masses, UNDECIDED) | parts[0][1] | parts[1][1]
    return ((feature, gap, missing_side), parts[0][0], parts[1][0]), labels


def predict(tree, x):
    while isinstance(tree, tuple):
        feature, threshold, is_strict, missing_side = tree[0]
        value = x[feature]
        goes_right = (
            missing_side
            if value is None
            else value >= threshold
            if is_strict
            else value > threshold
        )
        tree = tree[1 + goes_right]
    return tree


@pytest.mark.parametrize(("seed", "gaps"), [(0, 2), (1, 4), (2, 8)])
def test_every_threshold_tree_lies_between_its_brackets_two_losses(seed, gaps):
    masses, rng = distribution(seed), np.random.default_rng(seed)
    rules = list(product((0, 1), THRESHOLDS, (False, True), (0, 1)))
    deeper = enumeration.with_leaves(3, rules, (0, 1))
    trees = enumeration.up_to_leaves(2, rules, (0, 1)) + [
        deeper[i] for i in rng.choice(len(deeper), 1200)
    ]
    brackets, undecided_masses = {}, []
    for tree in trees:
        description, labels = bracket_of(tree, masses, gaps)
        assert brackets.setdefault(description, labels) == labels
        for x in masses:
            low, high = (0, 1) if labels[x] == UNDECIDED else (labels[x] != x[2],) * 2
            assert low <= (predict(tree, x) != x[2]) <= high
        undecided_masses.append(sum(masses[x] for x in masses if labels[x] == UNDECIDED))
        assert undecided_masses[-1] <= Fraction(depth(tree), gaps)
    assert max(undecided_masses) > 0
    assert len(brackets) <= results(f"count-trees -J {2 * 2 * gaps} -K 3 -q 2")["count"]


def depth(tree):
    return 1 + max(map(depth, tree[1:])) if isinstance(tree, tuple) else 0


def log_count(rules, leaves, labels):
    return math.log(
        sum(
            math.comb(2 * m - 2, m - 1) // m * rules ** (m - 1) * labels**m
            for m in range(1, leaves + 1)
        )
    )


@pytest.mark.parametrize(
    ("fixed", "features", "leaves", "n"), [(0, 1, 2, 9), (7, 3, 9, 800), (10**9, 40, 70, 10**12)]
)
def test_the_searches_find_the_best_of_all_brackets_and_grids(fixed, features, leaves, n):
    sizes = [2**a for a in range(1, 65)]
    call = f"{f'-J {fixed}' if fixed else ''} --features {features} -K {leaves} -n {n}"

    def log_n(m, q=2):
        return log_count(fixed + 2 * features * m, leaves, q)

    epsilons = {m: math.sqrt((log_n(m) + math.log(40)) / 2 / n) + (leaves - 1) / m for m in sizes}
    found = results(f"hoeffding {call} -q 2")
    assert (found["brackets"], found["epsilon"]) == (
        min(epsilons, key=epsilons.get),
        pytest.approx(min(epsilons.values())),
    )
    costs = {
        (m, 2**a + 1): log_n(m, 2**a + 1) / n + (leaves - 1) / m + 4.0 ** -(a + 1)
        for m in sizes[:45]
        for a in range(25)
    }
    found = results(f"risk-bound {call} --mse 0 --span 1")
    assert (found["brackets"], found["grid_points"]) == min(costs, key=costs.get)


def test_a_single_leaf_needs_no_brackets():
    assert results("hoeffding --features 9 -K 1 -q 2 -n 50") == results("hoeffding -N 2 -n 50") | {
        "brackets": 2
    }


def noise(seed, n, missing=0.0):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n, 5)).round(2)
    return np.where(rng.random(x.shape) < missing, np.nan, x), rng.integers(0, 2, n)


@pytest.mark.parametrize(("splitter", "missing"), [("best", 0), ("random", 0), ("best", 0.3)])
def test_trees_fitted_to_noise_are_not_promised_less_than_a_half(splitter, missing):
    failures, without_the_union = 0, 0
    for seed in range(100):
        x, y = noise(seed, 600, missing)
        tree = DecisionTreeClassifier(splitter=splitter, max_leaf_nodes=12, random_state=seed).fit(
            x, y
        )
        errors = int((tree.predict(x) != y).sum())
        question = {"features": 5, "labels": 2, "samples": 600, "errors": errors}
        failures += risk_bound(leaves=12, **question).risk_upper < 0.5
        failures += risk_bound(fitted_leaves=tree.get_n_leaves(), **question).risk_upper < 0.5
        failures += (
            hoeffding(features=5, leaves=12, labels=2, samples=600).epsilon < 0.5 - errors / 600
        )
        without_the_union += risk_bound(class_size=1, samples=600, errors=errors).risk_upper < 0.5
    assert failures <= 5 < without_the_union


def test_a_split_on_a_factor_with_many_levels():
    failures, as_numeric = 0, 0
    for seed in range(100):
        rng = np.random.default_rng(seed)
        counts = np.zeros((500, 2), int)
        np.add.at(counts, (rng.integers(0, 500, 2000), rng.integers(0, 2, 2000)), 1)
        question = {
            "depth": 1,
            "labels": 2,
            "samples": 2000,
            "errors": int(counts.min(axis=1).sum()),
        }
        failures += risk_bound(levels=[500], **question).risk_upper < 0.5
        as_numeric += risk_bound(features=1, **question).risk_upper < 0.5
    assert failures <= 5 < 95 < as_numeric


def test_a_regression_tree_fitted_to_noise():
    for seed in range(30):
        x, coin = noise(seed, 3000)
        tree = DecisionTreeRegressor(max_leaf_nodes=8, random_state=seed).fit(x, 10.0 * coin)
        error = float(((tree.predict(x) - 10 * coin) ** 2).mean())
        true_error = 25 + ((tree.predict(noise(seed + 99, 9000)[0]) - 5) ** 2).mean()
        assert (
            true_error
            < risk_bound(features=5, leaves=8, samples=3000, mse=error, span=10).risk_upper
            < 40
        )


@pytest.mark.parametrize("n", [7, 1000, 10**6])
def test_the_quick_root_agrees_with_scipy(n):
    errors = np.unique(np.linspace(0, n - 1, 60).astype(int))
    call = f"risk-bound -N 81642 -n {n} {' '.join(f'--errors {k}' for k in errors)} --value"
    excess = (
        np.array(run(call).out.split(), float)
        / stats.beta.isf(0.05 / 81642, errors + 1, n - errors)
        - 1
    )
    assert excess.min() > -1e-12 and excess.max() < 1e-5


def test_held_out_data_are_asked_for():
    assert (
        "held-out" in report("risk-bound --features 30 -K 200 -q 2 -n 300 --errors 0")["notes"][0]
    )
    assert "never saw" in run("risk-bound -N 1 -n 50 --errors 7").out.splitlines()[0]
    assert report("risk-bound -N 1 -n 50 --errors 7")["assumptions"][0]["id"] == "held-out"
