import math

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.core import enumeration
from tests.support import report, results, run


@given(st.integers(1, 5), st.integers(1, 3), st.integers(1, 2))
def test_count_by_leaves_equals_the_trees_built(leaves, rules, labels):
    trees = enumeration.up_to_leaves(leaves, range(rules), range(labels))
    found = results(f"count-trees -K {leaves} -J {rules} -q {labels}")
    assert found["count"] == len(set(trees))
    assert found["shapes"] == len(enumeration.up_to_leaves(leaves, [0], [0]))
    assert found["log_count"] == pytest.approx(math.log(len(trees)))
    exactly = results(f"count-trees -K {leaves} -J {rules} -q {labels} --exactly")["count"]
    assert exactly == len(enumeration.with_leaves(leaves, range(rules), range(labels)))


@given(st.integers(0, 3), st.integers(1, 2), st.integers(1, 2))
def test_count_by_depth_equals_the_trees_built(depth, rules, labels):
    trees = enumeration.up_to_depth(depth, range(rules), range(labels))
    assert results(f"count-trees -D {depth} -J {rules} -q {labels}")["count"] == len(set(trees))


@given(st.integers(1, 400), st.integers(1, 1000), st.integers(1, 5))
def test_long_counts_and_their_logarithms_match_binomial_coefficients(leaves, rules, labels):
    count = sum(
        math.comb(2 * m - 2, m - 1) // m * rules ** (m - 1) * labels**m
        for m in range(1, leaves + 1)
    )
    found = report(f"count-trees -K {leaves} -J {rules} -q {labels} --digits 60")["results"]
    assert found["count"]["exact"] == str(count)
    assert found["digits"]["exact"] == str(len(str(count)))
    with mpmath.workdps(90):
        error = abs(mpmath.mpf(found["log_count"]["text"]) - mpmath.log(count))
        assert error <= mpmath.log(count) * mpmath.mpf("1e-59")


@pytest.mark.parametrize(("labels", "digits"), [("10^300", 301), ("10^300-1", 300), ("10", 2)])
def test_digits_next_to_a_power_of_ten(labels, digits):
    assert results(f"count-trees -K 1 -J 1 -q {labels}")["digits"] == digits


def test_a_count_past_the_limit_is_text_only():
    count = report("count-trees -J 1 -q 1 -K 1e12")["results"]["count"]
    with mpmath.workdps(40):
        leaves = mpmath.mpf(10) ** 12
        expected = mpmath.nstr(mpmath.binomial(2 * leaves - 2, leaves - 1) / leaves * 4 / 3, 6)
    assert count == {"value": None, "text": expected}
    assert run("count-trees -J 1 -q 1 -K 1e12 --value").out == expected + "\n"
