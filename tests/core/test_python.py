"""The Python interface: the same answers and refusals as the command line, and no state."""

import dataclasses
import math
from fractions import Fraction
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from flint import ctx

from tests.support import DATA, refusal, report
from treebound_cli.core.count_trees import count_trees
from treebound_cli.core.estimate import estimate
from treebound_cli.core.exchangeable import exchangeable
from treebound_cli.core.hoeffding import hoeffding
from treebound_cli.core.variance import variance

TEST, INBAG, OOB, CLASSES, NESTED = (
    pd.read_csv(DATA / f"sk_{name}.csv")
    for name in ("forest_test", "forest_inbag", "forest_oob", "forest_classes", "pred_nested")
)
CLASS = {"rules": 10, "leaves": 4, "labels": 2}


def trees_of(frame):
    return frame.filter(like="tree_")


def function(command):
    name = command.replace("-", "_")
    return getattr(import_module(f"treebound_cli.core.{name}"), name)


def flags(keywords):
    def text(value):
        return ",".join(map(str, value)) if isinstance(value, list) else str(value)

    return " ".join(
        f"--{k.replace('_', '-')} {'' if v is True else text(v)}" for k, v in keywords.items()
    )


SAME_KEYWORDS = [
    ("variance", {"variances": [4, 9], "covariances": [0.1], "weights": [3, 1]}),
    ("exchangeable", {"variance": 4, "correlation": 0.1, "trees": 7}),
    ("exchangeable", {"sd": 2, "target": Fraction(5, 2), "trees": 7}),
    ("floor", {"shared": 3, "noise": 1, "target": 3.01}),
    ("floor", {"correlation": 0.25, "tolerance": 0.05}),
    ("total-variance", {"variances": [2, 4], "means": [1, 3.5]}),
    ("vote", {"trees": 6, "error_rate": 0.1, "correlation": 0.2}),
    ("count-trees", {"levels": [3, 4], "depth": 2, "labels": 2, "exactly": True}),
    ("hoeffding", {"class_size": 1000, "samples": 1000}),
    ("hoeffding", CLASS | {"features": 3, "epsilon": 0.05, "confidence": 0.99, "one_sided": True}),
    ("pac", CLASS | {"epsilon": 0.1}),
    ("erm-gap", CLASS | {"gap": 0.2, "slack": 0.01, "best_risk": 0.1}),
    ("rounding", {"rules": 10, "leaves": 4, "samples": 1000}),
    ("risk-bound", CLASS | {"samples": 1000, "errors": 100}),
    ("risk-bound", {"features": 8, "fitted_leaves": 9, "samples": 9999, "mse": 0.5, "span": 4}),
]


def assert_same(record, call):
    results = report(call)["results"]
    for key, shown in results.items():
        value = getattr(record, key)
        assert float(value) == pytest.approx(shown["value"], rel=1e-12)
        assert "exact" not in shown or value == Fraction(shown["exact"])
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(record, next(iter(results)), 0)


@pytest.mark.parametrize(("command", "keywords"), SAME_KEYWORDS)
def test_the_keywords_are_the_options_and_the_attributes_the_keys(command, keywords):
    with ctx.workprec(77):
        record = function(command)(**keywords)
        assert_same(record, f"{command} {flags(keywords)}")
        assert ctx.prec == 77


@pytest.mark.parametrize(
    ("call", "table", "keywords"),
    [
        ("sk_forest_test.csv --truth y -B 9", TEST, {"truth": TEST.y, "trees": 9}),
        ("sk_forest_test.csv --ignore y --inbag sk_forest_inbag.csv", TEST, {"inbag": INBAG}),
        ("sk_forest_oob.csv --oob --truth y", OOB, {"oob": True, "truth": OOB.y}),
        (
            "sk_forest_classes.csv --classes --truth y",
            CLASSES.astype(str),
            {"classes": True, "truth": CLASSES.y.astype(str)},
        ),
        (
            "sk_pred_nested.csv --rows reruns --group dataset --ignore replicate",
            NESTED,
            {"rows": "reruns", "group": NESTED.dataset},
        ),
    ],
)
def test_tables_are_any_arrays(call, table, keywords):
    assert_same(estimate(trees_of(table), **keywords), f"estimate {call}")


@pytest.mark.parametrize(
    ("command", "keywords"),
    [
        ("exchangeable", {"variance": 1, "covariance": -0.6, "trees": 3}),
        ("exchangeable", {"variance": 1, "covariance": 0, "trees": 2.5}),
        ("variance", {"variances": [1, 1], "covariances": [2]}),
        ("total-variance", {"variances": [1, -1], "between": 1}),
        ("vote", {"trees": 10**6, "error_rate": 0.3}),
        ("count-trees", {"leaves": 4}),
        ("hoeffding", {"class_size": 1, "samples": 9, "delta": 0.95}),
        ("hoeffding", {"levels": [1], "leaves": 4, "labels": 2, "samples": 9}),
        ("pac", {"class_size": 9, "epsilon": 5}),
        ("rounding", {"spacing": 0}),
        ("risk-bound", {"class_size": 9, "samples": 9, "errors": 10}),
    ],
)
def test_impossible_input_has_the_same_cause(command, keywords):
    with pytest.raises(ValueError) as raised:
        function(command)(**keywords)
    assert refusal(f"{command} {flags(keywords)}").startswith(f"error: {raised.value}\n")


@pytest.mark.parametrize(
    "call",
    [
        lambda: variance([[1, 2], [2, 1]]),
        lambda: variance([[1, 2], [2]]),
        lambda: variance([[1, math.nan], [math.nan, 1]]),
        lambda: variance(np.eye(60), sd=[1e-200]).sd,
        lambda: variance([[1.00, 2.01], [2.01, 4.00]]),  # no allowance for printing
        lambda: estimate([[1, 2], [3, math.inf], [4, 5]], rows="datasets"),
        lambda: estimate(trees_of(OOB), rows="points"),
        lambda: estimate(trees_of(TEST), truth=[1, 2]),
        lambda: estimate([["a", "b"]], rows="points"),
        lambda: hoeffding(class_size=math.inf, samples=9),
    ],
)
def test_impossible_arrays_raise_value_error(call):
    with pytest.raises(ValueError, match=r"\w+ \w+"):
        call()


def test_a_key_that_does_not_apply_is_none():
    found = hoeffding(class_size=1000, samples=1000)
    assert (found.samples, found.delta, found.brackets, found.max_leaves) == (None,) * 4
    assert 0.0727895 < found.epsilon < 0.0727896 and f"{found.epsilon:.3f}" == "0.073"


def test_a_float_means_its_shortest_decimal():
    assert exchangeable(variance=0.3, covariance=np.float32(0.1), trees=2).variance == Fraction(
        1, 5
    )
    assert variance(np.array([[0.3, 0.1], [0.1, 0.3]])).variance == Fraction(1, 5)


def test_a_long_count_is_a_whole_number():
    expected = math.comb(398, 199) // 200 * 10**199 * 2**200
    found = count_trees(rules=10, leaves=200, labels=2, exactly=True).count
    assert found == expected == int(found) and found != expected + 1


def test_a_callers_arrays_are_only_read():
    predictions = np.random.default_rng(0).normal(size=(40, 300))
    singular, counts = np.cov(predictions, rowvar=False), np.ones((9, 300)) * np.arange(300) % 3
    for array in (predictions, singular, counts):
        array.flags.writeable = False
    assert variance(singular, per_tree=True).variance == pytest.approx(singular.mean())
    assert exchangeable(singular, pool=True).variance == pytest.approx(singular.mean())
    assert estimate(predictions, inbag=counts, truth=predictions[:, 0]).trees == 300
    with pytest.raises(ValueError, match="semidefinite"):
        variance(np.broadcast_to(singular - np.eye(300) / 9, singular.shape))


def test_each_trees_mean_covariance_is_over_the_others():
    table = variance([[4, 1, 2], [1, 5, 3], [2, 3, 6]], per_tree=True).table
    assert [tree.mean_covariance for tree in table] == [1.5, 2, 2.5]
