from decimal import Decimal
from fractions import Fraction

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support import report, run
from treebound_cli.numerics.digits import decimal_text, to_double
from treebound_cli.numerics.values import square_root

NUMBERS = st.builds(
    lambda top, bottom, power: Fraction(top, bottom) * Fraction(10) ** power,
    st.integers(-(10**20), 10**20),
    st.integers(1, 10**20),
    st.integers(-30, 30) | st.sampled_from([-5000, 5000]),
)


@given(NUMBERS, st.integers(1, 40))
def test_directed_rounding_brackets_the_value_within_one_unit(value, digits):
    low, near, high = (
        Decimal(decimal_text(value, digits, s)) for s in ("lower", "nearest", "upper")
    )
    assert Fraction(low) <= value <= Fraction(high)
    unit = Fraction(10) ** (max(abs(low), abs(high)).adjusted() - digits + 1)
    assert Fraction(high) - Fraction(low) <= unit
    assert abs(Fraction(near) - value) <= unit / 2


@given(NUMBERS, st.integers(1, 40))
def test_square_roots_are_bracketed(value, digits):
    root = square_root(abs(value))
    low, high = (Fraction(Decimal(decimal_text(root, digits, s))) for s in ("lower", "upper"))
    assert low**2 <= abs(value) <= high**2
    assert high - low <= high / 10 ** (digits - 1)


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Fraction(13, 4), "3.25"),
        (Fraction(1, 10**5), "1e-05"),
        (Fraction(10**6), "1e+06"),
        (Fraction(999_999_9, 10), "1.00000e+06"),
        (Fraction(1_250_000_1, 10**7), "1.25000"),
        (-0.0, "0"),
        (0.1 + 0.2, "0.3"),
    ],
)
def test_notation(value, text):
    assert decimal_text(value) == text


def test_a_double_never_shows_more_digits_than_it_has():
    assert decimal_text(1 / 3, 100) == "0." + "3" * 15


def test_values_outside_a_double_have_none():
    assert to_double(Fraction(10**400)) is None
    assert to_double(Fraction(1, 10**400)) is None
    delta = report("hoeffding -N 1 -n 1e6 -e 0.5")["results"]["delta"]
    assert delta["value"] is None
    assert mpmath.mpf(delta["text"]) / (2 * mpmath.exp(-500_000)) == pytest.approx(1, abs=1e-5)


def test_a_thousand_digits_are_all_right_and_rounded_up():
    text = run("hoeffding -N 81642 -n 1000 --value --digits 1000").out
    with mpmath.workdps(1100):
        excess = mpmath.mpf(text) - mpmath.sqrt(mpmath.log(40 * 81642) / 2000)
        assert 0 <= excess < mpmath.mpf("1e-1001")


def test_a_tie_ends_on_the_safe_side():
    assert run("risk-bound -N 1 -n 128 --errors 0 -d 20^-128 --value").out in (
        "0.950000\n",
        "0.950001\n",
    )
    assert report("hoeffding -N 1 -n 1e9 -e 0.5")["results"]["confidence"]["text"] == "0.999999"
    assert run("risk-bound -N 2^100000 -n 10 --errors 1 --value").out == "1.00000\n"
