"""Every formula is worked out as it is shown, so that none can drift from the core."""

import re
from unittest.mock import patch

import mpmath
import pytest
from mpmath import mpf
from scipy import stats

from tests.commands.reader import Unknown, latex_as_text, read
from tests.support import CALLS, report, run
from treebound_cli.numerics.digits import decimal_text
from treebound_cli.render import as_table
from treebound_cli.render.formula import Writer


@pytest.fixture(autouse=True)
def wide_and_precise(monkeypatch):
    monkeypatch.setenv("COLUMNS", "3000")
    with mpmath.workdps(60):
        yield


def shown(call):
    """The output, and the value of each symbol by the way that it is written there."""
    seen = []

    def render(reports, style, render=as_table.render):
        seen.extend([*reports, style])
        return render(seen[:1], style)

    with patch.object(as_table, "render", render):
        out = run(f"{call} --steps --digits 40").out
    result, write = seen[0].result, Writer(False, seen[1].notation)
    named = [step.symbols for step in result.steps()] + [result.known_symbols()]
    symbols = {
        write(k).text: mpf(decimal_text(v, 40))
        for part in named
        for k, v in part.items()
        if v is not None
    }
    return out, symbols


def catalan(index):
    return mpmath.binomial(2 * index, index) / (index + 1)


def value_of(formula, symbols):
    """With the meaning of what no single symbol stands for."""
    if summand := re.fullmatch(r"Σ_\(m≤K\) (.*)", formula):
        sizes = range(max(1, int(symbols["K"]) - 300), int(symbols["K"]) + 1)
        return sum(
            read(summand[1], symbols | {"m": mpf(m), "C_(m−1)": catalan(m - 1)}) for m in sizes
        )
    if limit := re.fullmatch(r"lim\((.*)\)", formula):  # of the one call whose c depends on B
        return read(limit[1], {"B": mpf(10**30), "v": mpf(4), "c": mpf(0.5)})
    extra = {"C_(K−1)": catalan(symbols["K"] - 1)} if "C_(K−1)" in formula else {}
    if "N_(D−1)" in formula:
        extra["N_(D−1)"] = symbols["q"]
        for _ in range(int(symbols["D"]) - 1):
            extra["N_(D−1)"] = symbols["q"] + symbols["J"] * extra["N_(D−1)"] ** 2
    return read(formula, symbols | extra)


def sides(equation):
    return re.split(r" [=≈~] (?![^()]*\))", equation)


def number(figure):
    return mpf(sides(re.sub(r" \(.*", "", figure))[-1].removeprefix("≈ "))


def assert_agree(first, second, context):
    assert mpmath.almosteq(first, second, 1e-9, 1e-300), context


@pytest.mark.parametrize("call", CALLS)
def test_each_formula_in_the_table_gives_the_value_beside_it(call):
    out, symbols = shown(call)
    rows = re.findall(r"(?m)^│ (.*?) +│ (.*?) *│ (.*?) +│$", out.partition("┘")[0])[1:]
    assert len(rows) == len(report(call)["results"])
    for label, formula, figure in rows:
        for side in sides(formula) if formula else ():
            assert_agree(value_of(side, symbols), number(figure), (label, side))


@pytest.mark.parametrize("call", CALLS)
def test_each_form_of_a_step_has_the_value_that_ends_it(call):
    out, symbols = shown(call)
    steps = report(f"{call} --steps --digits 40")["steps"]
    lines = re.findall(
        r"(?m)^ {6}(\S.*)$", out.partition("Worked solution")[2].partition("\n\n")[0]
    )
    assert len(lines) == len(steps)
    for line, step in zip(lines, steps, strict=True):
        if "result" not in step or "…" in line:
            continue
        value, forms = mpf(step["result"]["text"]), sides(line)[1:]
        is_search = "most leaves" in out.lower() and line.startswith("ε")  # at two values of K
        for form in forms[is_search:]:
            assert_agree(value_of(form, symbols), value, line)
        for form in sides(step["text"])[2:]:
            assert_agree(read(form, {}), value, step["text"])
        for form in re.split(r" (?:=|\\approx) (?![^()]*\\right\))", step["latex"])[2:]:
            if r"\max\left\{" not in form:
                assert_agree(read(latex_as_text(form), {}), value, step["latex"])


@pytest.mark.parametrize("call", CALLS)
def test_the_steps_end_with_the_answer(call):
    found = report(f"{call} --steps --digits 40")
    assert found["steps"][-1]["result"].items() <= found["results"][found["answer"]].items()


def statement(call, start):
    """The sides of the step that has no numbers and begins so, and the symbols."""
    out, symbols = shown(call)
    return re.split(
        r" [=≤] (?![^()]*\))", re.search(rf"(?m)^ {{6}}({re.escape(start)}.*)$", out)[1]
    ), symbols


@pytest.mark.parametrize(
    ("call", "start", "unknowns"),
    [
        ("exchangeable -v 7 -c 2 -B 5", "V = (Σ", {"Σ v_b": 35, "Σ_(i<j) c_ij": 20}),
        ("exchangeable -v 7 -c 2 -B 5", "V = (B", {}),
        ("exchangeable -v 7 -r 0.3 -B 5", "V = (B", {}),
        ("floor -v 7 -c 2", "V =", {"B": 5, "V": 3}),
        ("floor -v 10 -r 0.2", "V =", {"B": 4, "V": 4}),
        ("hoeffding -N 9 -n 99", "δ =", {}),
        ("hoeffding -N 9 -n 99 --one-sided --max-loss 3", "δ =", {}),
        ("hoeffding --features 3 -K 4 -q 2 -n 999", "δ =", {}),
        ("count-trees -J 3 -q 2 -K 4", "t_m =", {"m": 4, "C_(m−1)": 5, "t_m": 5 * 27 * 16}),
        ("vote -B 9 -p 0.3", "P(X = k)", {"k": 2, "P(X = k)": stats.binom.pmf(2, 9, 0.3)}),
        (
            "vote -B 9 -p 0.3 -r 0.2",
            "P(X = k)",
            {"k": 2, "P(X = k)": stats.betabinom.pmf(2, 9, 1.2, 2.8)},
        ),
    ],
)
def test_a_step_without_numbers_is_true(call, start, unknowns):
    (first, *others), symbols = statement(call, start)
    symbols |= {name: mpf(value) for name, value in unknowns.items()}
    assert others
    for other in others:
        assert_agree(read(other, symbols), read(first, symbols), other)


def test_the_consistent_learners_bound_is_shown_truly():
    (sharp, loose, delta), symbols = statement("pac -N 9 -n 99", "N(1−ε)")
    assert_agree(read(sharp, symbols), 9 * (1 - symbols["ε"]) ** 99, sharp)
    assert_agree(read(loose, symbols), read(delta, symbols), loose)


def test_the_flip_rates_formulas_give_its_factor(tmp_path):
    (tmp_path / "votes").write_text("t1,t2,t3,t4,t5,t6\nx,x,x,y,y,z\n")
    (_, square), symbols = statement(f"estimate {tmp_path}/votes --classes", "u² =")
    (_, factor), _ = statement(f"estimate {tmp_path}/votes --classes", "F = mean")
    row = {"k": mpf(6), "a": mpf(3) / 6, "b": mpf(2) / 6}
    assert_agree(read(factor, row | {"u": mpmath.sqrt(read(square, row))}), symbols["F"], factor)


def test_the_chain_of_the_erm_gap():
    chain = "R(ĝ) ≤ R_n(ĝ) + ε ≤ R_n(g*) + ε + η ≤ R(g*) + 2ε + η"
    assert chain in run("erm-gap -e 0.1 --slack 0.01 --steps").out


def test_the_reader_tells_a_wrong_formula():
    assert read("√(ln(2N/δ)/2n)", {"N": 1, "δ": 2 / mpmath.e, "n": mpf(2)}) == pytest.approx(0.5)
    with pytest.raises(Unknown):
        read("2x", {})


def test_a_long_sum_is_elided_and_ends_with_its_last_term():
    steps = report("variance --variances 1,2,3,4,5,6,7,8,9,10,11 --covariances 0 --steps")["steps"]
    assert "= 1 + 2 + 3 + ... + 11 = 66" in steps[0]["text"]
    assert "c_12 + c_13 + c_14 + ... + c_10,11" in steps[1]["text"]


def test_a_bound_keeps_its_rounding_in_later_steps():
    *_, found, _, used = report("erm-gap -N 1 -n 100 --steps")["steps"]
    assert found["text"].endswith("0.135811") and "2*0.135811" in used["text"]  # 0.1358101...


def test_a_sample_size_is_shown_before_it_is_rounded_up():
    unrounded = f"{float(mpmath.log(40) / 2e-8):.2f}"
    assert unrounded in run("hoeffding -N 1 -e 1e-4 --steps").out
