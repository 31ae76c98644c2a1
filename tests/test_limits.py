"""Just inside each limit the call works. Past it, the refusal names the limit."""

import io
from fractions import Fraction

import numpy as np
import pytest

from tests.support import refusal, report, results, run, shell

V = "exchangeable -c 0 -B 2 --value -v"


@pytest.mark.parametrize(
    ("inside", "past", "limit"),
    [
        (f"{V} 10{'+0' * 499}", f"{V} 100{'+0' * 499}", "1,000"),
        (f"{V} {'(' * 50}1{')' * 50}", f"{V} {'(' * 51}1{')' * 51}", "50"),
        (f"{V} 1{'^1' * 50}", f"{V} 1{'^1' * 51}", "50"),
        (f"{V} 9e999999", f"{V} 1e1000000", "million"),
        (f"{V} 3^2000000/7^1000000", f"{V} 3^2000000*7^1000000", "million"),
        (f"{V} 1e-999999", f"{V} 9^9^9", "million"),
        ("floor -v 4 -c 1/(B+1)^100", "floor -v 4 -c 1/(B+1)^100/B", "100"),
        ("exchangeable -v 4 -c 3 -B 1e18", "exchangeable -v 4 -c 3 -B 1e18+1", "10^18"),
        ("hoeffding -J 9 -q 2 -K 1e18 -n 1e18", "hoeffding -J 9 -q 2 -K 1e18+1 -n 9", "10^18"),
        (
            "risk-bound -N 9 -n 1e18 --errors 1e18-1",
            "risk-bound -N 9 -n 1e18+1 --errors 0",
            "10^18",
        ),
        ("count-trees -J 9 -q 2 -D 64 --steps", "count-trees -J 9 -q 2 -D 65", "64"),
        ("hoeffding -N 9 -e 1e-499", "hoeffding -N 9 -e 1e-501", "10^1000"),
        (
            "hoeffding --features 2 -K 3 -q 2 -e 1e-18",
            "hoeffding --features 2 -K 3 -q 2 -e 1e-19",
            "2^64",
        ),
        (
            "risk-bound -N 1 -n 1e9 --errors 1e8 -d 0.5",
            "risk-bound -N 1 -n 9 --errors 1 -d 0.5001",
            "1/2",
        ),
        ("vote -B 1e5 -p 0.4999 -r 1e-12", "vote -B 100001 -p 0.3", "100,000"),
        ("pac --levels 1000 -K 9 -q 2 -n 9 --steps", "pac --levels 1001 -K 9 -q 2 -n 9", "1,000"),
        ("rounding -J 9 -K 3 -n 9 -s 1e-9999 --steps", "rounding -s 1e-1000001", "million"),
        (
            "risk-bound -N 9 -n 999 --errors 99 --digits 1000",
            "rounding -s 1 --digits 1001",
            "1,000",
        ),
        ("rounding -s 1e-5..1:1e-5 --value", "rounding -s 1e-5..1:1e-5 -s 1 --value", "100,000"),
        ("rounding -s 1e-9..1:x1.01 --value", "rounding -s 1e-9..1:x1.0001", "100,000"),
        ("exchangeable -v 1..9 -c 0 -B 1..9", "exchangeable -v 1..400 -c 0 -B 1..400", "100,000"),
    ],
    ids=lambda value: value[:40],
)
def test_limits(inside, past, limit):
    assert run(inside).code == 0
    assert limit in refusal(past)


def test_twenty_thousand_trees():
    ones = ",".join(["1"] * 20_000)
    found = results(f"variance --variances {ones} --covariances 0.5")
    assert found["variance"] == Fraction(1, 2) + Fraction(1, 40_000)
    assert "20,000" in refusal(f"variance --variances {ones},1 --covariances 0.5")
    rows = ["".join(f"{(i * j) % 7 + 2.5}," for j in range(20_000)) for i in (1, 2, 3)]
    assert results("estimate --rows reruns", "\n".join(rows))["trees"] == 20_000
    for command in ("estimate --rows reruns", "variance"):
        assert "limit is 20,000" in refusal(command, "5\n".join([*rows, ""]))


def test_an_exact_count_of_many_digits():
    count = run("count-trees -J 10^999999 -q 1 -K 11 --exactly --value").out
    assert count == "16796" + "0" * 9_999_990 + "\n"
    beyond = report("count-trees -J 10^999999 -q 10 -K 11 --exactly")["results"]["count"]
    assert beyond == {"value": None, "text": "1.67960e+10000005"}


@pytest.mark.parametrize(
    ("script", "limit"),
    [
        ("yes 1,2,3 | treebound variance", "20,000"),
        ("yes 7 | treebound estimate --rows points", "20,000"),
        ("yes 1, | tr -d '\\n' | treebound variance", "limit"),
        ("yes 1, | tr -d '\\n' | treebound estimate --rows reruns", "limit"),
        ("treebound variance /dev/zero", "not text"),
    ],
)
def test_endless_input_is_refused_under_a_cap_on_memory(script, limit):
    code, _, err = shell(f"ulimit -d 1000000; {script}")
    assert code == 2 and limit in err


def test_an_array_that_only_claims_to_be_huge():
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(
        file, {"descr": "<f8", "fortran_order": True, "shape": (30_000, 30_000)}
    )
    assert "20,000" in refusal("variance", file.getvalue())
