import csv
import json
import re

import pytest

from tests.support import CALLS, refusal, report, results, run
from treebound_cli.cli import app

LIKE = "exchangeable -v 4 -c 3"


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (f"{LIKE} -B 4 --pool", "--pool"),
        (f"{LIKE} -B 4 pd_named.csv", "FILE"),
        (f"{LIKE} -B 4 --no-header", "--header"),
        (f"{LIKE} -B 4 --shared 1", "--shared"),
        (f"{LIKE} -B 4 --json -f csv", "--format"),
        (f"{LIKE} -B 4 -f csv -f json", "--format"),
        (f"{LIKE} -B 4 -f xml", "markdown"),
        (f"{LIKE} -B 4 --value --steps", "--steps"),
        (f"{LIKE} -B 4 --json --plot", "--save-plot"),
        (f"{LIKE} -B 1..3 --check 3", "sweep"),
        (f"{LIKE} -B 4 --check x", "--check"),
        (LIKE, "-B"),
        ("exchangeable -v 4 -B 4", "--covariance"),
        ("exchangeable -v 0 -r 0.5 -B 4", "no correlation"),
        ("floor -v 0 -r 1/B", "no correlation"),
        ("exchangeable -v 4 -r 75 -B 4", "75%"),
        ("variance -m 4 --per-tree --value", "--per-tree"),
        ("exchangeable --shared 3 -B 4", "--noise"),
        ("floor -v 4 -c 1/B --target 1", "--target"),
        ("floor -v 4 -c 1 --target 2 --tolerance 1", "together"),
        ("variance -m 4 pd_named.csv", "FILE"),
        ("variance pd_named.csv --header --no-header", "--no-header"),
        ("variance pd_named.csv --sheet 1", "--sheet"),
        ("variance pd_named.csv --sd 2", "diagonal"),
        ("variance -m '1,0;0,1' --weights 1,-1", "sum to 0"),
        ("variance -m '1,0;0,1' --weights 1,1,1", "2 trees"),
        ("total-variance --variances 1,2 --means 1", "--means"),
        ("total-variance --variances 1,-2 --between 1", "negative"),
        ("count-trees -J 2 -q 2 -D 3 --features 2", "belongs to `treebound hoeffding`"),
        ("hoeffding -N 4 -n 10 --errors 3", "`treebound risk-bound`"),
        ("exchangeable -v 4 -c 1 --tolerance 5%", "`treebound floor`"),
        ("exchangeable -v 4 --sd 2 -c 1 -B 3", "together"),
        ("exchangeable -v 4 -c 1 -B 3 --target 2", "--covariance"),
        ("exchangeable -v 4 -B 1 --target 2", "one tree"),
        ("floor -r 0.5 --target 2", "--variance"),
        ("hoeffding -N 4 -n 10 --confidence 5%", "--delta"),
        ("hoeffding -N 4 -n 1.000..9.000:1000", "type 1000"),
        ("hoeffding -N 4 -e 4 --max-loss 4", "whole range"),
        ("erm-gap -N 4 --gap 5", "5%"),
        ("erm-gap -e 3", "5%"),
        ("pac -N 4 -e 10", "5%"),
        ("pac -N 4 -e 0.1 -n 9 -d 0.1", "--delta"),
        ("total-variance --variances 2,050 --between 1", "comma"),
        ("variance -m '1,000,0;0,1,000'", "comma"),
        ("risk-bound -J 2 -K 3 -q 2 -n 9 --mse 1 --span 2", "--labels"),
        ("risk-bound -J 2 -K 3 -n 9 --mse 1", "--span"),
        ("risk-bound -N 2 -n 9 --empirical-risk 0.1 --bound binomial", "--errors"),
        ("risk-bound -N 2 -n 9 --errors 1 --fitted-leaves 2", "--class-size"),
        ("estimate sk_forest_classes.csv --classes --truth y --tolerance 5%", "--tolerance"),
        ("estimate sk_forest_oob.csv --oob --inbag sk_forest_inbag.csv", "--oob"),
        ("estimate sk_forest_test.csv --truth y --ignore y", "--ignore"),
        ("estimate sk_forest_test.csv --truth y --confidence 0.9", "--confidence"),
        ("count-trees -J 2 -q 2 -D 3 -K 2", "together"),
        ("hoeffding -N 4 -K 2 -n 10", "--leaves"),
        ("hoeffding -N 4 -n 10 --value --exact", "--exact"),
        ("hoeffding -N 4 -n 10 --plot", "range"),
        ("erm-gap -e 0.1 -d 0.05", "--delta"),
        ("erm-gap -N 4 -n 10 --best-risk 2", "--max-loss"),
        ("rounding -s 0.1 -d 0.1", "--leaves"),
        ("risk-bound -J 2 -q 2 -D 3 -n 9 --errors 1 --fitted-leaves 9", "at most 8"),
        ("risk-bound -N 2 -n 9 --errors 1 --empirical-risk 0.1", "together"),
        ("estimate sk_pred_one_forest.txt --rows points --tolerance 5%", "--tolerance"),
        ("estimate sk_pred_nested.csv --rows datasets --group dataset", "--group"),
        ("completion tcsh", "zsh"),
    ],
)
def test_contradictory_or_ignored_options_are_refused(call, named):
    assert named in refusal(call)


def test_every_command_is_among_the_calls_that_all_formats_are_tested_on():
    assert {call.split()[0] for call in CALLS} == set(app.COMMANDS) - {"completion"}


def test_a_sweep_varies_the_last_option_fastest():
    lines = run("exchangeable -B 1 -B 2 -c 0 -v 2..6:2 --value").out
    assert lines.split() == ["2", "4", "6", "1", "2", "3"]


def test_an_invalid_combination_is_named_and_nothing_is_printed():
    assert "at --covariance -0.5 --trees 4" in refusal("exchangeable -v 1 -c 0 -c -0.5 -B 1..9")


def test_a_sweep_reads_its_pipe_once():
    assert run("exchangeable -B 1..3 --value", "4,1\n1,4").out.split() == ["4", "2.5", "2"]


def test_a_row_without_an_answer_is_empty_and_sets_the_exit_code():
    assert run("floor -v 4 -c 3 --target 3..4:0.5 --value")[:2] == (1, "\n2\n1\n")
    assert "unreachable" in run("floor -v 4 -c 3 --target 3..4:0.5").out
    rows = list(csv.DictReader(run("floor -v 4 -c 3 --target 3..4:0.5 -f csv").out.splitlines()))
    assert [row["trees_needed"] for row in rows] == ["", "2", "1"]


def test_a_sweep_shows_what_varies_and_each_assumption_once():
    out = run("hoeffding -N 10 -n 100 -n 1000 -d 0.01 -d 0.1").out
    assert re.search(r"│ +n │ +δ │", out) and "--" not in out.partition("assumed")[0]
    assert out.count("identically") == 1
    assert "δ =" not in out


def test_a_swept_input_does_not_hide_the_result_of_the_same_name():
    rows = list(csv.DictReader(run("exchangeable -v 4 -v 8 -c 0 -B 4 -f csv").out.splitlines()))
    assert [(row["input_variance"], row["variance"]) for row in rows] == [("4", "1"), ("8", "2")]


def test_each_line_of_a_json_sweep_has_its_inputs_and_defaults():
    lines = map(json.loads, run("hoeffding -N 10 -n 1e2..1e3:x10 --json").out.splitlines())
    common = {"class_size": "10", "delta": "1/20", "max_loss": "1"}
    assert [line["inputs"] for line in lines] == [common | {"samples": n} for n in ("100", "1000")]


def test_vacuous_bounds_are_marked_in_every_format():
    for form in ("table", "markdown", "latex"):
        assert "(vacuous)" in run(f"hoeffding -N 1e9 -n 5 -f {form}").out
    assert run("hoeffding -N 1e9 -n 5 -f csv").out.splitlines()[1].endswith(",true")
    assert "vacuous" not in report("hoeffding -N 1e9 -n 500")["results"]["epsilon"]


def test_slack_and_loss_range_reach_both_gaps():
    plain, scaled = (
        results("erm-gap -N 9 -n 99"),
        results("erm-gap -N 9 -n 99 --max-loss 3 --slack 1"),
    )
    for key in ("gap", "gap_sharp"):
        assert scaled[key] == pytest.approx(3 * plain[key] + 1)
