import csv
import json
import re
import shutil
import subprocess

import pytest
from markdown_it import MarkdownIt

from tests.support import CALLS, NO_ANSWER, report, run, shell

LABELS = [
    "=1+1",
    "[red]",
    "a|b",
    r"\input{x}",
    "$x$",
    "[/x]",
    ":smile:",
    "<b>*a*_",
    "@x;-y",
    "\x1b[2J",
    "\u6728\u00c4",
]
LABELLED = "".join(
    "\t".join([row, *(str(1 + 3 * (row == column)) if row else column for column in LABELS)]) + "\n"
    for row in ["", *LABELS]
)
SHOWN = [label.replace("\x1b", r"\x1b") for label in LABELS]
SWEEPS = [
    "exchangeable -v 4 -r 0 -r 1/B -B 1..40",
    "hoeffding -J 10 -q 2 -K 1..3 -n 5",
    "floor -v 4 -c 3 --target 3..4",
]


@pytest.mark.parametrize("steps", ["", "--steps"])
@pytest.mark.parametrize("call", CALLS)
def test_every_format_shows_the_answer_and_the_assumptions(call, steps):
    found = report(call)
    answer = found["results"][found["answer"]]
    for form in ("table", "markdown", "latex"):
        code, out, err = run(f"{call} {steps} -f {form}")
        plain = out.replace(r"\allowbreak ", "")
        assert (code, err) == (0, "")
        assert answer["text"].partition("e")[0] in plain
        for assumption in found["assumptions"]:
            words = re.findall("[a-z]{4,}", f"{assumption['status']} {assumption['text']}")
            assert re.search("(?s)" + ".{1,120}?".join(words), out), assumption
        assert ("Worked solution" in out) == bool(steps)
    rows = list(csv.DictReader(run(f"{call} {steps} -f csv").out.splitlines()))
    assert ("steps" in rows[0]) == bool(steps)
    if "table" in found:
        assert [row[found["table"]["columns"][0]] for row in rows] == [
            row[0] for row in found["table"]["rows"]
        ]
    else:
        assert len(rows) == 1 and rows[0][found["answer"]] in (answer["text"], answer.get("exact"))
        assert set(rows[0]) - {"steps", "vacuous"} == set(found["results"])


@pytest.mark.parametrize("form", ["table", "json", "csv", "markdown", "latex"])
@pytest.mark.parametrize("call", NO_ANSWER)
def test_a_result_without_an_answer_is_still_printed(call, form):
    code, out, _ = run(f"{call} --steps -f {form}")
    assert code == 1
    assert form == "csv" or re.search("unreachable|none", out)
    assert form != "json" or json.loads(out)["answer"] not in json.loads(out)["results"]


def test_labels_stay_text_in_the_table_and_in_json():
    out = run("variance --per-tree", LABELLED).out
    assert all(f"\u2502 {label} " in out for label in SHOWN)
    assert [row[0] for row in report("variance --per-tree", LABELLED)["table"]["rows"]] == LABELS


def test_labels_stay_text_in_csv():
    labels = [
        row[0] for row in csv.reader(run("variance --per-tree -f csv", LABELLED).out.splitlines())
    ]
    assert [label.replace("'", "") for label in labels[1:]] == SHOWN
    assert not any(part.startswith(tuple("=+-@")) for label in labels for part in label.split(";"))


def test_labels_stay_text_in_markdown():
    out = run("variance --per-tree -f markdown", LABELLED).out
    cells = [
        token.children
        for token in MarkdownIt().enable("table").parse(out)
        if token.type == "inline"
    ]
    texts = {cell[0].content for cell in cells if len(cell) == 1 and cell[0].type == "text"}
    assert texts >= set(SHOWN)
    assert r"\$x\$" in out and r"\:smile:" in out


def test_labels_stay_text_in_latex():
    out = run("variance --per-tree -f latex", LABELLED).out
    assert out.isascii()
    for escaped in (
        r"{\textbackslash}input\{x\}",
        r"\$x\$",
        r"a\texttt{\char124}b",
        "{[}red{]}",
        r"\"A",
    ):
        assert escaped in out


def test_labels_stay_text_in_a_refusal():
    assert "\x1b" not in run("variance", ",\x1b[2J,b\n\x1b[2J,1,2\nb,2,1").err


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles_alone_and_inside_a_document(tmp_path):
    pieces = [run(f"{call} --steps -f latex").out for call in (*CALLS, *NO_ANSWER, *SWEEPS)]
    alone = run("variance --per-tree --steps --check 1 -f latex", LABELLED).out
    inside = "\\documentclass{article}\\begin{document}\n" + "".join(pieces) + "\\end{document}"
    for name, source in (("alone", alone), ("inside", inside)):
        (tmp_path / f"{name}.tex").write_text(source)
        done = subprocess.run(
            ["pdflatex", "-halt-on-error", name],
            cwd=tmp_path,
            capture_output=True,
            stdin=subprocess.DEVNULL,
        )
        assert done.returncode == 0, done.stdout[-800:]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
@pytest.mark.parametrize(
    "call",
    [
        "exchangeable -v 4 -c 1 -B 3..60 --digits 15",
        "count-trees -J 10 -q 2 -K 1..40",
        "risk-bound -N 10 -n 100 --errors 3 --digits 80 --steps",
        "hoeffding -N 10 -n 1..9 --digits 1000",
        "variance --per-tree",
    ],
)
def test_latex_stays_on_the_page(call, tmp_path):
    label = "long" * 100
    (tmp_path / "a.tex").write_text(run(f"{call} -f latex", f"{label},b\n4,1\n1,4").out)
    log = shell("pdflatex -halt-on-error a", cwd=tmp_path).out
    assert "Output written" in log and "Overfull" not in log


@pytest.mark.parametrize("columns", [20, 40, 80])
@pytest.mark.parametrize(
    "call", [*CALLS[::3], "hoeffding -N 9 -n 99 --digits 300", "count-trees -J 10 -K 200 -q 2"]
)
def test_no_number_is_cropped_or_wrapped(call, columns, monkeypatch):
    monkeypatch.setenv("COLUMNS", str(columns))
    out = run(call).out
    assert "\u2026" not in out
    assert all(number["text"] in out for number in report(call)["results"].values())


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_a_console_without_unicode_gets_aligned_ascii(encoding):
    out = run("variance --per-tree --steps --plot", LABELLED, encoding).out
    assert "~ " in out and "\\u2" not in out and r"\u6728" in out
    per_tree = [line for line in out.splitlines() if line.count("|") >= 5]
    assert len(per_tree) > len(LABELS) and len(set(map(len, per_tree))) == 1


@pytest.mark.parametrize("call", CALLS)
def test_an_answer_fits_80_columns_and_says_nothing_twice(call):
    out = run(f"{call} --steps").out
    assert max(len(line) for line in out.splitlines() if not re.search(r"\d{60}", line)) <= 80
    assert re.search("│ Quantity +│ Formula +│ Value +│", out)
    assert not re.search(r"sqrt|\*\*|\bdelta|epsilon", out)
    sentences = [a["text"] for a in report(call)["assumptions"]] + report(call)["notes"]
    assert len(set(sentences)) == len(sentences)


def test_a_sweep_is_headed_by_symbols():
    call = "exchangeable --sigma2 4 -r 0..1:0.25 -B 1..1000:x10"
    assert max(map(len, run(call).out.splitlines())) <= 80
    assert "| $\\rho$ | $B$ | Variance of the average |" in run(f"{call} -f markdown").out
    assert r"\hline $\rho$ & $B$ &" in run(f"{call} -f latex").out


def test_the_symbols_are_those_that_were_given():
    assert "ρv + (1−ρ)v/B" in run("exchangeable -v 4 -r 0.75 -B 4").out
    assert "ρσ² + (1−ρ)σ²/B" in run("exchangeable --sigma2 4 --rho 0.75 -B 4").out
    assert "v/B + (B−1)c/B" in run("exchangeable -v 4 -c 3 -B 4").out
    assert "√(ln(2|H|/δ)/2n)" in run("hoeffding -H 9 -n 99").out
    assert "sqrt(ln(2*N/delta)/(2*n))" in run("hoeffding -N 9 -n 99", encoding="ascii").out


def test_a_wide_sweep_fits_a_narrow_terminal():
    out = shell(
        "treebound exchangeable -v 4 -c 3 -B 1..3", COLUMNS="40", TTY_COMPATIBLE="1", NO_COLOR="1"
    ).out
    assert max(map(len, re.sub(r"\x1b\[\d+m", "", out).splitlines())) <= 40
    assert "1.82574" in out
