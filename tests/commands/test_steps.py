"""The worked steps are evaluated as printed, so they cannot drift from the core."""

import re

import mpmath
import pytest

from tests.support import CALLS, report

FUNCTIONS = {name: getattr(mpmath, name) for name in ("sqrt", "log", "exp")}
# 1.05 is not exact in binary, which must not push a whole number over the edge.
FUNCTIONS["ceil"] = lambda x: mpmath.ceil(x - mpmath.mpf("1e-45"))
FUNCTIONS["floor"] = lambda x: mpmath.floor(x + mpmath.mpf("1e-45"))


def evaluate(text):
    code = re.sub(r"\d+(\.\d+)?(e[-+]\d+)?", r'mpf("\g<0>")', text).replace("^", "**")
    return eval(code, {"mpf": mpmath.mpf, **FUNCTIONS})


@pytest.mark.parametrize("call", CALLS)
def test_every_line_of_numbers_has_the_value_that_follows_it(call):
    found = report(f"{call} --steps --digits 40")
    assert found["steps"][-1]["result"].items() <= found["results"][found["answer"]].items()
    with mpmath.workdps(60):
        for step in found["steps"]:
            forms = re.split(" [=~] ", step["text"])[1:]
            numeric = [
                f
                for f in forms
                if re.fullmatch(r"(sqrt|log|exp|ceil|floor|max|min|[-+*/^(), \d]|(?<=\d)[.e])+", f)
            ]
            assert bool(numeric) == ("result" in step), step["text"]
            for form in numeric:
                assert mpmath.almosteq(evaluate(form), mpmath.mpf(step["result"]["text"]), 1e-11), (
                    step["text"]
                )


def test_a_long_sum_is_elided_and_ends_with_its_last_term():
    steps = report("variance --variances 1,2,3,4,5,6,7,8,9,10,11 --covariances 0 --steps")["steps"]
    assert "= 1 + 2 + 3 + ... + 11 = 66" in steps[1]["text"]
    assert "c_12 + c_13 + c_14 + ... + c_10,11" in steps[2]["text"]


def test_a_bound_keeps_its_rounding_in_later_steps():
    *_, found, _, used = report("erm-gap -N 1 -n 100 --steps")["steps"]
    assert found["text"].endswith("0.135811") and "2*0.135811" in used["text"]  # 0.1358101...
