import numpy as np
import pytest
from scipy import stats

from tests.core import coverage
from tests.support import as_csv, refusal, report, results, run
from treebound_cli.core.estimate import estimate
from treebound_cli.numerics import quantiles


@pytest.mark.parametrize(
    ("shape", "least"), [("normal", 0.93), ("gamma(4)", 0.90), ("exponential", 0.83)]
)
def test_estimates_are_unbiased_and_intervals_cover(shape, least):
    estimates, covered = coverage.simulate(shape, 4000)
    errors = estimates.mean(axis=0) - [coverage.SHARED, coverage.SHARED + coverage.NOISE]
    assert (abs(errors) < 3.5 * stats.sem(estimates)).all()
    assert covered.min() >= least


def test_grouped_reruns_recover_both_parts():
    rng, sizes = np.random.default_rng(5), np.tile([2, 3, 7], 10)
    groups = np.repeat(np.arange(len(sizes)), sizes)
    found = []
    for _ in range(1500):
        forests = rng.normal(0, 3, len(sizes))[groups] + rng.normal(0, 1, len(groups))
        table = forests[:, None] + rng.normal(0, 4, (len(groups), 8))
        parts = estimate(table, rows="reruns", group=groups)
        found.append((parts.within, parts.between, parts.covariance))
    assert (abs(np.mean(found, axis=0) - [1 + 16 / 8, 9, 1]) < 3.5 * stats.sem(found)).all()


@pytest.mark.parametrize("tail", [0.0005, 0.025, 0.495])
@pytest.mark.parametrize(
    ("first", "second"), [(2, 3), (29, 1470), (999, 4000), (49_999, 24_950_000)]
)
def test_quantiles_match_scipy(tail, first, second):
    ours = [
        *(
            quantiles.chi_squared(tail, d, upper)
            for d in (first, second)
            for upper in (True, False)
        ),
        quantiles.f_upper(tail, first, second),
        quantiles.f_upper(tail, second, first),
        quantiles.student(tail, first),
    ]
    theirs = [
        *(f(tail, d) for d in (first, second) for f in (stats.chi2.isf, stats.chi2.ppf)),
        stats.f.isf(tail, first, second),
        stats.f.isf(tail, second, first),
        stats.t.isf(tail, first),
    ]
    assert ours == pytest.approx(theirs, rel=1e-9)


def test_components_equal_the_means_of_the_full_covariance_matrix():
    table = np.random.default_rng(1).normal(size=(40, 7)) + np.arange(40)[:, None] / 9
    found, centred = results("estimate --rows datasets", as_csv(table)), table - table.mean()
    products = centred.T @ centred / 40
    assert found["variance"] == pytest.approx(np.cov(table, rowvar=False).mean())
    assert found["tree_variance"] == pytest.approx(products.trace() / 7 + found["variance"] / 40)


@pytest.mark.parametrize("rows", ["datasets", "points --no-transpose"])
def test_a_large_offset_changes_nothing(rows):
    table = np.random.default_rng(2).integers(2, 9, (30, 6))
    near, far = (results(f"estimate --rows {rows}", as_csv(table + shift)) for shift in (0, 1e15))
    assert far == pytest.approx(near, rel=1e-12)


def test_blocks_and_transposition_change_nothing():
    table = np.random.default_rng(3).normal(1e6, 2, (300, 400))
    by_column = results("estimate --rows datasets", as_csv(table))
    assert results("estimate --rows datasets --transpose", as_csv(table.T)) == pytest.approx(
        by_column, 1e-9
    )
    assert by_column["variance"] == pytest.approx(table.mean(axis=1).var(ddof=1), 1e-8)


def test_a_target_that_is_met_exactly_needs_no_extra_tree():
    assert (
        results("estimate --rows points --target 0.001", "t1,t2,t3\n0.1,0.4,0.7\n")["trees_needed"]
        == 90
    )


@pytest.mark.parametrize(
    ("table", "note", "absent"),
    [
        ("5,5\n5,5\n5,5", "All the predictions are equal", {"floor_low", "correlation"}),
        ("5,5\n7,7\n4,4", "W = 0", {"correlation_low"}),
        ("0.1,0.2,0.4\n0.4,0.1,0.2\n0.2,0.4,0.1", "normal theory alone", set()),
        ("5,6\n5,6\n9,7", "normal theory alone", set()),
        ("1,0,1\n0,0,1\n1,1,1\n0,1,0", "0/1 votes", set()),
        ("5,9\n8,4\n6,7\n7,7", "cannot tell the floor from 0", set()),
    ],
)
def test_what_the_intervals_cannot_say_is_said(table, note, absent):
    found = report("estimate --rows reruns", table)
    assert note in " ".join(found["notes"])
    assert absent.isdisjoint(found["results"])


def test_a_target_inside_the_interval_and_skewed_rows_are_flagged():
    notes = report("estimate sk_pred_datasets_x_trees.csv --rows datasets --target 200")["notes"]
    assert "target lies inside" in notes[0]
    skewed = np.random.default_rng(0).lognormal(size=(200, 1)) + np.arange(3) / 9
    assert "skewed" in " ".join(report("estimate --rows datasets", as_csv(skewed))["notes"])


def test_targets_that_need_more_trees_than_a_double_can_count():
    table = "a,b\n1,2\n3,3\n6,5\n9,11"  # W = 3/4, the floor is 323/24, and s^2 at most 2
    needed = results("estimate --rows datasets --tolerance 1e-15", table)["trees_needed"]
    assert needed == pytest.approx(18 / 323 * 1e15)
    assert run("estimate --rows points --target 7e-18 --value", table).out == "2.85715e+17\n"
    assert "the target" in refusal("estimate --rows points --target 1e-400", table)
