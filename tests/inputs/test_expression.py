from fractions import Fraction

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.support import refusal, results, run
from treebound_cli.inputs import expression, ranges
from treebound_cli.refusal import Refusal

SPELLED = st.recursive(
    st.integers(0, 99).map(lambda n: (str(n), f"Fraction({n})")),
    lambda parts: st.one_of(
        st.builds(
            lambda a, op, b: (f"{a[0]}{op}{b[0]}", f"{a[1]}{op}{b[1]}"),
            parts,
            st.sampled_from("+-*/"),
            parts,
        ),
        st.builds(lambda a, n: (f"({a[0]})^{n}", f"({a[1]})**{n}"), parts, st.integers(-3, 3)),
        parts.map(lambda a: (f"-{a[0]}", f"-{a[1]}")),
    ),
    max_leaves=8,
)


@given(SPELLED)
def test_precedence_is_pythons(spelled):
    try:
        expected = eval(spelled[1])
    except ZeroDivisionError:
        assume(False)
    assert expression.number(spelled[0]) == expected


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.1", "1/10"),
        ("5%", "1/20"),
        ("10_000", "10000"),
        ("2^3^2", "512"),
        ("2**-2", "1/4"),
        (" .5e1 ", "5"),
        ("\u22121\u00f74", "-1/4"),
        ("0e999999999", "0"),
        ("(-1)^(10^30+1)", "-1"),
        ("10^9000/10^8999", "10"),
        ("0^0", "1"),
    ],
)
def test_spellings(text, value):
    assert expression.number(text) == Fraction(value)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "nan",
        "inf",
        "1/0",
        "0^-1",
        "2^0.5",
        "1 000",
        "2(3)",
        "1e",
        "0x10",
        "1_",
        "__import__('os')",
        "(1",
        "1)",
        "B",
        "4\u00b2",
        ".",
        "1.2.3",
    ],
)
def test_what_is_not_a_number_is_refused(text):
    with pytest.raises(Refusal):
        expression.number(text)


def test_long_fractions_stay_exact():
    value = expression.number("3^20000/7^9000")
    plain = Fraction(3**20000, 7**9000)
    assert [value + 1, 1 - value, value * value, 2 / value, -value] == [
        plain + 1,
        1 - plain,
        plain**2,
        2 / plain,
        -plain,
    ]
    assert value.__floor__() == plain.__floor__() < value < value.__ceil__()


def test_a_cancelled_pole_still_has_no_value():
    assert "division by zero" in refusal("exchangeable -v '(B-1)/(B-1)' -c 0 -B 1")
    assert results("exchangeable -v '(B-1)/(B-1)' -c 0 -B 2")["variance"] == Fraction(1, 2)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1..3", "1 2 3"),
        ("0..0.3:0.1", "0 1/10 1/5 3/10"),
        ("3..1:-1", "3 2 1"),
        ("1..9:x3", "1 3 9"),
        ("1..10:x3", "1 3 9"),
        ("1..1/4:x0.5", "1 1/2 1/4"),
        ("-1..-4:x2", "-1 -2 -4"),
        ("2..2", "2"),
        ("1..1e8888:x1e8000", "1 1e8000"),
        ("1%..2%:1%", "1/100 1/50"),
    ],
)
def test_ranges_are_inclusive_and_exact(text, values):
    assert ranges.expand(text) == list(map(Fraction, values.split()))


@pytest.mark.parametrize(
    "text",
    [
        "3..1",
        "1..",
        "..2",
        "1...5",
        "1..2..3",
        "0.1..0.5",
        "1..5:0",
        "0..8:x2",
        "1..8:x1",
        "1..8:x0.5",
        "1..5:",
    ],
)
def test_ranges_that_lead_nowhere_are_refused(text):
    with pytest.raises(Refusal):
        ranges.expand(text)


@pytest.mark.parametrize(
    "matrix",
    [
        "4,1;1,4",
        "[[4,1],[1,4]]",
        "[4 1; 1 4]",
        "4;1,4",
        "4,1;4",
        "4,1;,4",
        "2^2,100%;(3-2),8/2;",
        "4, 1\n1, 4",
    ],
)
def test_typed_matrices(matrix):
    assert run(["variance", "-m", matrix, "--value"]).out == "2.5\n"


@pytest.mark.parametrize(
    ("matrix", "evidence"),
    [
        ("4,1,1;1,4;1,1,4", "row 2"),
        ("4,x;1,4", "row 1, column 2"),
        ("1,2,3", "square"),
        (";", "empty"),
        ("1e400", "double"),
    ],
)
def test_typed_matrices_that_cannot_be_read(matrix, evidence):
    assert evidence in refusal(["variance", "-m", matrix])
