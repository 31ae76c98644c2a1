"""The variance of an average, held against things that are not the same formula again."""

import statistics
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.support import as_csv, refusal, report, results, run

POSITIVE = st.fractions(Fraction(1, 20), 20, max_denominator=20)
OUTCOMES = st.integers(2, 6).flatmap(
    lambda trees: st.lists(st.tuples(*[st.integers(-9, 9)] * trees), min_size=2, max_size=6)
)


def matrix_of(outcomes):
    """The covariance of trees whose joint outcomes are equally likely."""
    trees = list(zip(*outcomes, strict=True))

    def mean(values):
        return Fraction(sum(values), len(outcomes))

    def covariance(a, b):
        return mean(x * y for x, y in zip(a, b, strict=True)) - mean(a) * mean(b)

    return ";".join(",".join(str(covariance(a, b)) for b in trees) for a in trees)


def variance_of_mean(outcomes, weights):
    means = [
        sum(Fraction(w * x, sum(weights)) for w, x in zip(weights, row, strict=True))
        for row in outcomes
    ]
    return statistics.pvariance(means)


@given(OUTCOMES, st.data())
def test_variance_is_that_of_the_averaged_outcomes(outcomes, data):
    trees = len(outcomes[0])
    call = f"variance -m '{matrix_of(outcomes)}'"
    assert results(call)["variance"] == variance_of_mean(outcomes, [1] * trees)
    weights = data.draw(st.lists(st.integers(1, 9), min_size=trees, max_size=trees))
    found = report(f"{call} --per-tree --weights {','.join(map(str, weights))}")
    assert Fraction(found["results"]["variance"]["exact"]) == variance_of_mean(outcomes, weights)
    for i, row in enumerate(found["table"]["rows"]):
        without = [0 if j == i else weight for j, weight in enumerate(weights)]
        assert Fraction(row[3]["exact"]) == variance_of_mean(outcomes, without)


@given(POSITIVE, st.fractions(-1, 1, max_denominator=12), st.integers(2, 8))
def test_exchangeable_trees_agree_with_their_matrix(v, rho, trees):
    rows = [[v if i == j else v * rho for j in range(trees)] for i in range(trees)]
    text = "".join(",".join(map(str, row)) + "\n" for row in rows)
    general, special = (
        run("variance --value --exact", text),
        run(f"exchangeable -v {v} -r {rho} -B {trees} --value --exact"),
    )
    assert special[:2] == general[:2]
    assert run("exchangeable --value --exact", text)[:2] == general[:2]
    assert (general.code == 0) == (np.linalg.eigvalsh(np.array(rows, float))[0] > -1e-9)


@pytest.mark.parametrize("trees", [1, 4, 50])
def test_a_simulated_forest_with_a_shared_component(trees):
    rng = np.random.default_rng(trees)
    forests = rng.normal(0, 3**0.5, (100_000, 1)) + rng.exponential(2, (100_000, trees))
    found = results(f"exchangeable --shared 3 --noise 4 -B {trees}")["variance"]
    assert forests.mean(axis=1).var() == pytest.approx(float(found), rel=0.025)


@given(POSITIVE, st.fractions(Fraction(-1, 2), 1, max_denominator=30), POSITIVE)
def test_one_tree_fewer_misses_the_target(v, rho, target):
    assume(target > v * rho)
    outcome = run(f"floor -v {v} -r {rho} --target {target} --value")
    assume(outcome.code == 0)
    needed = int(outcome.out)
    assert results(f"exchangeable -v {v} -r {rho} -B {needed}")["variance"] <= target
    if needed > 1:
        assert results(f"exchangeable -v {v} -r {rho} -B {needed - 1}")["variance"] > target


@given(st.lists(st.lists(st.integers(-9, 9), min_size=3, max_size=3), min_size=1, max_size=5))
def test_total_variance_is_that_of_all_the_outcomes(data_sets):
    exact = [list(map(Fraction, outcomes)) for outcomes in data_sets]
    variances = ",".join(str(statistics.pvariance(outcomes)) for outcomes in exact)
    means = ",".join(str(statistics.mean(outcomes)) for outcomes in exact)
    pooled = statistics.pvariance([x for outcomes in exact for x in outcomes])
    assert results(f"total-variance --variances {variances} --means {means}")["variance"] == pooled


@pytest.mark.parametrize(
    ("trees", "floor", "rate"),
    [
        ("-v 4 -c 2/B", 0, "1/B:"),
        ("-v B -c 0", 1, "same"),
        ("-v 1/B -r 0", 0, "1/B^2"),
        ("-v 1-1/B -c -1/B", 0, "same"),
    ],
)
def test_limits_of_rational_functions(trees, floor, rate):
    found = report(f"floor {trees}")
    assert found["results"]["floor"]["exact"] == str(floor)
    assert rate in found["notes"][0]


@pytest.mark.parametrize(
    "trees", ["-v B^2 -c 0", "-v B -c B/2", "-v 1 -c 1+1/B", "-v 5-B -c 0", "-v 1 -r 2-1/B"]
)
def test_functions_that_fail_for_large_forests_are_refused(trees):
    assert "B" in refusal(f"floor {trees}")


def test_doubles_that_cancel_give_zero_and_not_noise():
    found = results("variance", as_csv(np.eye(70) - 1 / 70))
    assert found["variance"] == 0
    assert "effective_trees" not in found
    assert results("exchangeable", as_csv(np.eye(70) - 1 / 70))["variance"] == 0


def test_a_dominant_tree_does_not_swallow_the_others():
    matrix = np.diag([1e20] + [1.0] * 59)
    without_it = report("variance --per-tree", as_csv(matrix))["table"]["rows"][0][3]["value"]
    assert without_it == pytest.approx(1 / 59, rel=1e-12)


def test_results_from_doubles_are_not_called_exact():
    found = report("floor --target 3.01", as_csv(np.eye(60) + 3))["results"]
    assert found["floor"] == {"value": 3.0, "text": "3"}
    assert found["trees_needed"]["exact"] == "100"
