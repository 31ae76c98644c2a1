"""One forest's error, flip rate and floor, against sums written out and forests really grown."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.support import as_csv, refusal, report, results
from treebound_cli.core.estimate import estimate

RNG = np.random.default_rng(0)
TABLE, TRUTH = RNG.normal(9, 2, (40, 7)), RNG.normal(9, 3, 40)
COUNTS = RNG.multinomial(1500, np.ones(1500) / 1500, 7).T


def csv(table, **columns):
    return pd.DataFrame(table).add_prefix("tree_").assign(**columns).to_csv(index=False)


def test_the_error_with_fewer_trees_is_the_mean_over_all_subforests():
    errors = [
        ((TABLE[:, list(some)].mean(axis=1) - TRUTH) ** 2).mean()
        for some in combinations(range(7), 3)
    ]
    found = results("estimate --truth y -B 3", csv(TABLE, y=TRUTH))
    assert found["mse_at_trees"] == pytest.approx(np.mean(errors))
    assert found["mse"] == pytest.approx(((TABLE.mean(axis=1) - TRUTH) ** 2).mean())


@pytest.mark.parametrize("asked", ["--tolerance 3%", "--target 12"])
def test_one_tree_fewer_misses_the_target(asked):
    table = csv(TABLE, y=TRUTH)
    found = results(f"estimate --truth y {asked}", table)
    target = 12 if "target" in asked else 1.03 * found["mse_limit"]
    enough, fewer = (
        results(f"estimate --truth y -B {found['trees_needed'] - less}", table)["mse_at_trees"]
        for less in (0, 1)
    )
    assert enough <= target < fewer


def test_out_of_bag_rows_with_one_prediction_are_left_out_and_counted():
    gappy = np.where(np.random.default_rng(1).random(TABLE.shape) < 0.6, np.nan, TABLE)
    frame = pd.DataFrame(gappy)
    kept = frame.count(axis=1) >= 2
    limit = ((frame.mean(axis=1) - TRUTH) ** 2 - frame.var(axis=1) / frame.count(axis=1))[
        kept
    ].mean()
    found = report("estimate --oob --truth y", csv(gappy, y=TRUTH))
    assert found["results"]["mse_limit"]["value"] == pytest.approx(limit)
    assert found["results"]["rows"]["value"] == kept.sum() < 40
    assert f"Left out: {40 - kept.sum()} rows" in found["notes"][0]
    points = report("estimate --oob", csv(gappy))["table"]["rows"]
    assert [row[0] for row in points] == [str(i + 1) for i in np.flatnonzero(kept)]


@pytest.mark.parametrize("classes", [2, 3, 40])
def test_the_flip_rate_and_the_error_row_by_row(classes):
    rng = np.random.default_rng(classes)
    votes, truth = (
        rng.integers(0, classes, (300, 12)) // rng.integers(1, 4, (300, 1)),
        rng.integers(0, 2, 300),
    )
    factors, wrong = [], []
    for row, y in zip(votes.tolist(), truth, strict=True):
        counts = Counter(row)
        a, b = ([count / 12 for _, count in counts.most_common(2)] + [0])[:2]
        u = np.sqrt((a + b - (a - b) ** 2) * 12 / 11)
        factors.append(np.sqrt(12) * stats.norm.cdf(-(a - b) * np.sqrt(12) / u) if u else 0)
        leaders = [label for label, count in counts.items() if count == max(counts.values())]
        wrong.append(1 - (y in leaders) / len(leaders))
    for name in (str, "class {}".format, '"{}", we think'.format):
        labels = np.vectorize(name)
        found = results("estimate --classes --truth y -B 400", csv(labels(votes), y=labels(truth)))
        assert found["flip_rate_at_trees"] == pytest.approx(np.mean(factors) / 20)
        assert found["error"] == pytest.approx(np.mean(wrong))


def test_the_flip_rate_foretells_a_larger_forest():
    rng = np.random.default_rng(3)
    shares = rng.random((20_000, 1))
    found = estimate(rng.random((20_000, 101)) < shares, classes=True, trees=401)
    flipped = (rng.binomial(401, shares) > 200) != (shares > 0.5)
    assert found.flip_rate_at_trees == pytest.approx(flipped.mean(), rel=0.12)


def test_the_floor_is_the_mean_of_two_jackknives_point_by_point():
    centred, b = TABLE - TABLE.mean(axis=1, keepdims=True), 7
    both = []
    for weights, scale in (
        (COUNTS, COUNTS.mean() / COUNTS.var(axis=1, ddof=1).mean()),
        (COUNTS == 0, 1 / (COUNTS == 0).mean()),
    ):
        weights = scale * (weights - weights.mean(axis=1, keepdims=True))
        covariances = weights @ centred.T / (b - 1)
        bias = (weights**2).sum() * centred.var(axis=1, ddof=1) / (b - 1) ** 2
        both.append(((covariances**2).sum(axis=0) - bias).mean())
    found = estimate(TABLE, inbag=COUNTS)
    assert [found.working["c[1]"], found.working["c[2]"]] == pytest.approx(both)


@pytest.mark.parametrize("has_repeats", [True, False])
def test_the_floor_of_bagged_means_is_the_variance_of_a_mean(has_repeats):
    rng = np.random.default_rng(4)
    y = rng.normal(size=(60, 80))  # a response at each of 80 points
    counts = (
        rng.multinomial(60, np.ones(60) / 60, 3000).T
        if has_repeats
        else rng.permuted(np.tile(np.arange(60)[:, None] < 30, 3000), axis=0) * 1
    )
    found = estimate(y.T @ counts / counts.sum(axis=0), inbag=counts)
    assert found.floor == pytest.approx(1 / 60, rel=0.08)
    assert (found.floor_low is not None) == has_repeats
    assert (found.floor_low or 0) < 1 / 60 < found.floor_high


@pytest.mark.parametrize(
    ("counts", "evidence"),
    [
        (csv(COUNTS[:, :6]), "6 trees"),
        (csv(COUNTS).replace("tree_3", "tree_9"), "'tree_9'"),
        (
            pd.DataFrame(COUNTS).add_prefix("tree_").iloc[:, ::-1].to_csv(index=False),
            "another order",
        ),
        (csv(-COUNTS), "negative"),
        (csv(COUNTS / 2), "whole"),
        (csv(np.ones_like(COUNTS)), "no resampling"),
        (csv(COUNTS).replace("\n0,", "\n,", 1), "missing"),
    ],
    ids=lambda value: value[:12],
)
def test_in_bag_tables_that_are_refused(counts, evidence, tmp_path):
    (tmp_path / "inbag").write_text(counts)
    assert evidence in refusal(f"estimate --inbag {tmp_path}/inbag", csv(TABLE))


def test_both_tables_may_have_a_tree_a_row(tmp_path):
    (tmp_path / "by_row").write_text(as_csv(COUNTS.T))
    (tmp_path / "by_column").write_text(csv(COUNTS))
    expected = results(f"estimate --truth y --inbag {tmp_path}/by_column", csv(TABLE, y=TRUTH))
    text = pd.DataFrame(TABLE).add_prefix("tree_").assign(y=TRUTH).T.to_csv()
    found = results(f"estimate --transpose --truth y --inbag {tmp_path}/by_row", text)
    assert found == pytest.approx(expected)


def test_the_limit_on_trees_with_in_bag_counts():
    assert "5,000" in refusal("estimate --inbag sk_forest_inbag.csv", csv(np.ones((2, 5001)) / 2))


@pytest.mark.parametrize("options", ["", "--oob", "--classes", "--classes --oob"])
def test_a_missing_true_value_is_refused_with_its_line(options):
    truth = np.where(np.arange(40) == 30, np.nan, TRUTH.round())
    message = refusal(f"estimate --truth y {options}", csv(TABLE.round(), y=truth))
    assert "line 32, column 8" in message and "missing" in message and "--oob" not in message


def test_class_codes_are_not_compared_with_class_names():
    votes = np.random.default_rng(5).integers(0, 3, (40, 9))
    assert "codes" in refusal(
        "estimate --classes --truth y", csv(votes, y=np.array(["a", "b", "c"])[votes[:, 0]])
    )
    notes = report("estimate --classes --truth y", csv(votes, y=votes[:, 0] + 1))["notes"]
    assert any("never" in note for note in notes)
    assert "probabilities" in refusal("estimate --classes", csv(TABLE))


@pytest.mark.parametrize("scale", [30, 1_001])
def test_large_in_bag_counts_lose_no_digits(scale):
    rng = np.random.default_rng(8)
    table, counts = rng.normal(size=(40, 30)), rng.multinomial(20, [1 / 20] * 20, 30).T
    counts = np.vstack([counts, np.zeros((20 * scale, 30), int)])  # keeps the mean count small
    plain, scaled = (estimate(table, inbag=counts * factor) for factor in (1, scale))
    assert scaled.working == pytest.approx(plain.working, rel=1e-9)  # the floor is scale-free
