import io
import re
import tracemalloc

import numpy as np
import pytest

from tests.support import as_csv, refusal, report, results, run

TRIPLE = np.array([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]])
FORMATS = [".1f", ".2f", ".3f", ".6f", ".3g", ".4g", ".6g", ".2e", ".5e", ".8e", ".17g"]


def singular(trees, rank, seed=0, spread=0.0):
    rng = np.random.default_rng(seed)
    scales = 8 * np.exp(spread * rng.uniform(0, 1, trees))
    return np.cov(
        (rng.normal(size=(rank + 1, trees)) + rng.normal(size=(rank + 1, 1))) * scales, rowvar=False
    )


@pytest.mark.parametrize("style", FORMATS)
@pytest.mark.parametrize(("trees", "rank"), [(4, 2), (12, 3), (50, 9), (130, 20), (700, 40)])
def test_a_rounded_singular_matrix_passes(trees, rank, style):
    matrix = singular(trees, rank, seed=trees, spread=0.5)
    # Small enough to print decimals: a file of whole numbers only is meant as it stands.
    text = as_csv(matrix / 10, lambda x: format(x, style))
    printed = np.loadtxt(text.splitlines(), delimiter=",")
    assert results("variance", text)["variance"] == pytest.approx(printed.mean(), rel=1e-12)


@pytest.mark.parametrize("trees", [9, 80])
@pytest.mark.parametrize("scale", [1e-200, 1e-9, 1e9, 1e200])
def test_rounding_is_judged_at_any_scale(trees, scale):
    assert run("variance", as_csv(singular(trees, 4) * scale, "{:.4e}".format)).code == 0
    impossible = np.eye(trees)
    impossible[:3, :3] = TRIPLE
    assert "T1 - T2 + T3" in refusal("variance", as_csv(impossible * scale, "{:.4e}".format))


@pytest.mark.parametrize("trees", [9, 80])
def test_each_column_may_have_its_own_precision(trees):
    matrix = singular(trees, 4)
    text = "".join(
        ",".join(f"{x:.{2 + j % 5}f}" for j, x in enumerate(row)) + "\n" for row in matrix
    )
    assert "only within its rounding" in report("variance", text)["notes"][0]
    for keep in (np.tril, np.triu):
        cells = np.where(keep(np.ones_like(matrix)), [line.split(",") for line in text.split()], "")
        assert run("variance", "\n".join(map(",".join, cells))).code == 0


@pytest.mark.parametrize("trees", [9, 80])
def test_dropped_zeros_and_single_precision_pass(trees):
    matrix = singular(trees, 4)
    correlations = matrix / np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))
    for rounded in (matrix.round(2), correlations.round(2), matrix.astype(np.float32)):
        assert run("variance", as_csv(rounded)).code == 0


@pytest.mark.parametrize("style", [".2f", ".6g", ".17g"])
@pytest.mark.parametrize(
    ("trees", "replicates"), [(500, 4000), (500, 200), (900, 4000), (900, 300)]
)
def test_three_impossible_trees_among_many_are_named(trees, replicates, style):
    matrix = np.corrcoef(np.random.default_rng(1).normal(size=(trees, replicates)))
    culprits = [17, 230, trees - 5]
    matrix[np.ix_(culprits, culprits)] = TRIPLE * 0.62 + np.eye(3) * 0.38
    message = refusal("variance", as_csv(matrix, lambda x: format(x, style)))
    assert re.findall(r"T(\d+)", message) == [str(tree + 1) for tree in culprits]


@pytest.mark.parametrize("trees", [30, 700])
def test_a_fault_spread_over_all_trees_is_found(trees):
    matrix = np.eye(trees) - 1.05 / trees
    assert "semidefinite" in refusal("variance", as_csv(matrix))


@pytest.mark.parametrize("seed", range(40))
def test_the_verdict_agrees_with_the_eigenvalues_and_the_witness_is_true(seed):
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=(5, 5)) * 0.3
    matrix = np.eye(5) + np.triu(noise, 1) + np.triu(noise, 1).T
    code, _, err = run("variance", as_csv(matrix))
    assert (code == 0) == (np.linalg.eigvalsh(matrix)[0] > 0)
    if code:
        assert_witness_is_true(err, matrix)


def assert_witness_is_true(err, matrix):
    weights = np.zeros(len(matrix))
    for sign, size, tree in re.findall(r"([-+:]) (?:([\d.e-]+)\*)?T(\d)", err):
        weights[int(tree) - 1] = float(size or 1) * (-1 if sign == "-" else 1)
    stated = float(re.search(r"variance (-\S+)", err)[1])
    assert weights @ matrix @ weights == pytest.approx(stated, rel=1e-5)


def test_the_witness_uses_the_files_labels():
    text = ",oak,ash,elm\noak,1,0.9,-0.9\nash,0.9,1,0.9\nelm,-0.9,0.9,1\n"
    assert "oak - ash + elm would have variance -2.4" in refusal("variance", text)


@pytest.mark.parametrize(
    "text",
    [
        "0,1\n1,0",
        "0,1\n1,5.123456",
        "1,1.1\n1.1,1",
        "100,101\n101,100",
        "1/3,17/50\n17/50,1/3",
        "-1e-30,0\n0,1",
    ],
)
def test_numbers_that_are_meant_as_they_stand(text):
    assert "not a valid covariance" in refusal("variance --no-header", text)


def test_typed_numbers_have_no_printed_rounding():
    assert run("variance", "1.00,2.01\n2.01,4.00").code == 0
    assert "semidefinite" in refusal("variance -m '1.00,2.01;2.01,4.00'")


def test_a_formula_below_zero_is_reported_as_zero_with_the_printed_figure():
    text = as_csv(np.eye(6) - 1 / 6, "{:.4f}".format)
    found = report("variance", text)
    assert found["results"]["variance"]["exact"] == "0"
    assert "-1/30000" in found["notes"][1] or "-3.33333e-05" in found["notes"][1]
    assert results("exchangeable", text)["variance"] == 0
    assert results("floor", text, code=1)["max_trees"] == 6


@pytest.mark.parametrize("trees", [3, 60])
def test_trees_that_never_vary_are_possible(trees):
    assert results("variance", as_csv(np.zeros((trees, trees))))["variance"] == 0
    matrix = np.diag([0.0] + [1.0] * (trees - 1))
    assert results("variance", as_csv(matrix))["variance"] == pytest.approx((trees - 1) / trees**2)


def test_exchangeable_form_allows_for_rounding():
    assert run("floor", "4.000,1.333,1.3333\n1.333,4.000,1.3333\n1.333,1.333,4.0000").code == 0
    assert "Cov(T1, T2) = 1.333" in refusal(
        "floor", "4.000,1.333,1.336\n1.333,4.000,1.336\n1.336,1.336,4.000"
    )


@pytest.mark.parametrize("seed", range(60))
def test_one_covariance_for_every_pair_agrees_with_the_eigenvalues(seed):
    rng = np.random.default_rng(seed)
    variances, c = rng.integers(1, 30, rng.integers(2, 7)), rng.integers(-8, 14)
    matrix = np.diag(variances - c) + c
    code, _, err = run(f"variance --variances {','.join(map(str, variances))} --covariances {c}")
    assert (code == 0) == (np.linalg.eigvalsh(matrix)[0] > -1e-9)
    if code:
        assert_witness_is_true(err, matrix)


def test_one_covariance_for_many_trees_never_builds_the_matrix():
    call = f"variance --variances {','.join(['1'] * 20_000)} --covariances"
    tracemalloc.start()
    witness = re.search(r"([\d,]+) trees in all", refusal(f"{call} -0.0001"))
    assert 10_002 <= int(witness[1].replace(",", "")) < 10_100  # 10,001 trees are possible
    assert "T1 - T2" in refusal(f"{call} 1.5")
    assert "averaged over blocks" in run(f"{call} 0.5 --plot").out
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20_000**2 * 8 / 50


@pytest.mark.parametrize(
    ("text", "is_symmetric"),
    [
        ("4,1.1\n1.2,4", False),
        ("4,1.00003\n1.00001,4", True),  # noise
        ("4.00,1.25\n1.26,4.00", False),  # one unit, but 0.25% of the variances
        ("40.00,1.25\n1.26,40.00", True),
        ("40.00,1.25\n1.27,40.00", False),
        ("4.00,1.254\n1.25,4.000", True),  # two precisions
        ("4.00,1.256\n1.25,4.000", False),
        ("4,1.5\n1,4", False),  # whole numbers this coarse are meant as they stand
    ],
)
def test_two_entries_must_be_one_number_printed_twice(text, is_symmetric):
    code, _, err = run("variance", text)
    assert (code, "not symmetric" in err) == ((0, False) if is_symmetric else (2, True))


def test_half_precision_has_a_wider_allowance():
    matrix = singular(12, 3)
    for kind, code in ((np.float16, 0), (float, 2)):
        file = io.BytesIO()
        np.save(file, (matrix / 7).astype(np.float16).astype(kind) * kind(2**-4))
        assert run("variance", file.getvalue()).code == code
