"""Each wrong answer here was worked by hand from the mistaken formula."""

import math

import pytest

from tests.support import CALLS, NO_ANSWER, refusal, report, run

LOG = math.log(2 * 1000 / 0.05)
LIKE = "exchangeable -v 4 -c 3 -B 4"
COUNT = "count-trees -J 10 -K 4 -q 2"


@pytest.mark.parametrize(
    ("call", "answer", "mistake"),
    [
        (LIKE, "17/8", "missed-factor-two"),
        (LIKE, "13", "divided-by-b"),
        (LIKE, "1.80", "sd-not-variance"),
        (LIKE, "4", "dropped-one-minus-rho"),
        (LIKE, "25/16", "rho-as-covariance"),
        ("exchangeable -v 4 -c 2.1 -B 4", "2", "too-few-digits"),
        ("exchangeable -v 9.01 -c 0 -B 1", "10", None),
        ("exchangeable -v 40 -c 30 -B 100", "30", "floor-only"),
        ("floor -r 0.3 --tolerance 7%", "33", "rounded-down"),
        ("vote -B 3 -p 0.2 -r 0.5", "0.104", "ignored-covariance"),
        ("vote -B 2 -p 0.2", "0.36", "tie-as-error"),
        ("vote -B 2000 -p 0.5", "2^-2000", "all-wrong"),
        ("pac -N 973 -e 0.1", "30", "no-union"),
        ("pac -N 1024 -e 0.1 -d 1/16", "140", "log-base"),
        ("pac -N 1000 -n 1000", "sqrt(ln(40000)/2000)", "agnostic"),
        ("hoeffding -N 1000 -n 1000 --one-sided", "0.0728", "two-sided"),
        ("hoeffding -N 1000 -e 0.1", str(math.ceil(LOG * 100)), "n-not-2n"),
        ("hoeffding -N 1000 -e 0.1", str(math.ceil(LOG * 5)), "no-root"),
        ("hoeffding -N 10 -n 2000 -e 0.05", "20*exp(-5)", "n-not-2n"),
        ("hoeffding -J 10 -q 2 -n 10000 -e 0.1", "24", "n-not-2n"),
        (LIKE, "3.26", None),
        (LIKE, "3.0001", None),
        ("exchangeable -v 4 -c 2.2 -B 4", "3", "too-few-digits"),
        ("floor -v 4 -c 3 --target 3.03", "33", "rounded-down"),
        ("floor -v 4 -c 3 --target 3.03", "2", "ignored-covariance"),
        ("floor -v 4 -c 3 --target 1", "4", "ignored-covariance"),
        ("total-variance --variances 2,4 --means 1,3", "1", "between-only"),
        (COUNT, str(2 + 2 * 40 + 5 * 800 + 14 * 16000), "catalan-index"),
        (f"{COUNT} --exactly", str(14 * 16000), "catalan-index"),
        (COUNT, "81600", None),
        (COUNT, "81642.5", None),
        ("count-trees -J 10 -D 2 -q 2", "5", "shapes-only"),
        ("hoeffding -N 1000 -n 1000", f"{math.sqrt(LOG / math.log(2) / 2000):.4f}", "log-base"),
        ("hoeffding -N 1000 -e 0.1", str(math.ceil(math.log(1000 / 0.05) * 50)), "one-sided"),
        ("hoeffding -N 1000 -e 0.1", str(math.ceil(math.log(40) * 50)), "no-union"),
        ("hoeffding -N 1000 -e 0.1", str(math.ceil(math.log10(40000) * 50)), "log-base"),
        ("hoeffding -N 10 -n 2000 -e 0.05", f"{10 * math.exp(-10):.3g}", "one-sided"),
        ("hoeffding -N 10 -n 2000 -e 0.05", f"{2 * math.exp(-10):.3g}", "no-union"),
        ("erm-gap -N 1000 --gap 0.1", str(math.ceil(LOG * 50)), "one-epsilon"),
        ("rounding -J 10 -K 4 -n 1000 -s 0.01", "0.1338", "one-h"),
        ("risk-bound -N 1 -n 50 --errors 7 -d 0.025", "0.3", "too-few-digits"),
    ],
)
def test_wrong_answers(call, answer, mistake):
    check = report(f"{call} --check {answer}", code=1)["check"]
    assert (check["correct"], check["mistake"]) == (False, mistake)


@pytest.mark.parametrize(
    ("call", "answer"),
    [
        (LIKE, "3.2"),
        (LIKE, "3.3"),
        (LIKE, "sqrt(169)/4"),
        (LIKE, "exp(ln(3.25))"),
        ("exchangeable -v 9.96 -c 0 -B 1", "10"),
        ("exchangeable -v 4 -c 0 -B 4", "1"),
        ("exchangeable -v 4 -c 3 -B 3", "3.3333333333333335"),
        ("hoeffding -N 1000 -n 1000", "(log(40000)/2000)^0.5"),
        (LIKE, "325%"),
        (LIKE, "1+9/4"),
        (LIKE, "3.250000"),
        (COUNT, "8.2*10^4"),
        ("hoeffding -N 1000 -n 1000", "7.3%"),
        ("count-trees -J 10 -K 200 -q 2", "2.1e375"),
        ("exchangeable -v 1-1/B -c -1/B -B 7", "0"),
        ("risk-bound -N 1 -n 1 --errors 0", "19/20"),
    ],
)
def test_right_answers(call, answer):
    assert report(f"{call} --check '{answer}'")["check"]["correct"]


@pytest.mark.parametrize("call", [call for call in CALLS if "1e12" not in call])
def test_the_printed_answer_is_marked_right_and_another_wrong(call):
    printed = run(f"{call.replace('--per-tree', '')} --value").out.strip()
    assert run(f"{call} --check {printed}").code == 0
    wrong = report(f"{call} --check {printed}*7+1", code=1)["check"]
    assert not wrong["correct"] and len(wrong["explanations"]) > 1


@pytest.mark.parametrize("call", NO_ANSWER)
def test_any_answer_to_an_unreachable_target_is_wrong(call):
    assert not report(f"{call} --check 100", code=1)["check"]["correct"]


def test_every_matching_mistake_is_explained():
    out = " ".join(run("exchangeable -v 4 -c 1 -B 4 --check 1").out.split())
    assert "if the trees were independent" in out and "That is the floor" in out


@pytest.mark.parametrize("answer", ["sqrt(-1)", "ln(0)", "1/ln(1)", "2sqrt(2)", "sin(1)"])
def test_an_answer_that_has_no_value_is_refused(answer):
    assert "--check" in refusal(f"{LIKE} --check '{answer}'")


def test_other_slips_get_a_hint():
    assert "round up" in run("floor -v 4 -c 3 --target 3.3 --check 3.33").out
    assert '"By Hoeffding"' in run("risk-bound -N 1000 -n 1000 --errors 100 --check 0.173").out


def test_with_value_the_verdict_goes_to_standard_error():
    code, out, err = run(f"{LIKE} --check 3 --value")
    assert (code, out) == (1, "3.25\n") and "floor" in err
