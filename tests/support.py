"""Calls treebound as a user would: in this process, where that is enough, or as a real one."""

import io
import json
import os
import shlex
import subprocess
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from treebound_cli.cli import app

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
BIN = Path(sys.executable).parent
ENVIRONMENT = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}", "COLUMNS": "80"}


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


def run(arguments, stdin=b"", encoding="utf-8"):
    piped = io.TextIOWrapper(io.BytesIO(stdin.encode() if isinstance(stdin, str) else stdin))
    out = io.TextIOWrapper(io.BytesIO(), encoding, errors="backslashreplace", write_through=True)
    err = io.StringIO()
    with patch("sys.stdin", piped), redirect_stdout(out), redirect_stderr(err), chdir(DATA):
        code = app.run(shlex.split(arguments) if isinstance(arguments, str) else arguments)
    return Outcome(code, out.buffer.getvalue().decode(encoding), err.getvalue())


def report(arguments, stdin=b"", code=0):
    outcome = run(f"{arguments} --json", stdin)
    assert outcome.code == code, outcome.err
    return json.loads(outcome.out.splitlines()[-1])


def results(arguments, stdin=b"", code=0):
    """Each result as a Fraction where it is exact, and otherwise as a double."""
    found = report(arguments, stdin, code)["results"]
    return {key: Fraction(r["exact"]) if "exact" in r else r["value"] for key, r in found.items()}


def refusal(arguments, stdin=b""):
    code, out, err = run(arguments, stdin)
    assert (code, out) == (2, ""), out
    assert err.startswith("error: ") and "\nfix: " in err, err
    return err


def shell(script, timeout=60, cwd=DATA, **environment):
    done = subprocess.run(
        ["bash", "-c", script],
        capture_output=True,
        stdin=subprocess.DEVNULL,
        cwd=cwd,
        env=ENVIRONMENT | environment,
        timeout=timeout,
    )
    return Outcome(
        done.returncode, *(s.decode(errors="replace") for s in (done.stdout, done.stderr))
    )


def as_csv(matrix, number=repr, separator=","):
    return "".join(separator.join(number(float(x)) for x in row) + "\n" for row in matrix)


# One call for each way in which a command can be asked.
CALLS = [
    "variance -m '4,1,-1/3;1,9,0.5;-1/3,0.5,2'",
    "variance -m '1,0.5;0.5,1' --sd 2,3 --weights 3,1",
    "variance --variances 1,2,3,4,5,6,7,8 --covariances 0.1",
    "variance pd_named.csv --per-tree",
    "variance -m 7",
    "exchangeable -v 4 -c 3 -B 4",
    "exchangeable -v 1-1/B -r -1/B -B 7",
    "exchangeable --shared 3 --noise 1 -B 5",
    "exchangeable pd_named.csv --pool -B 100",
    "floor -v 4 -c 3",
    "floor -v 4 -r 0.25 --tolerance 5%",
    "floor -v 1 -c -1/4 --target 0",
    "floor -v 4 -c 3 --target 5",
    "floor -v 4 -c '(B+1)/(2*B)'",
    "total-variance --variances 2,4 --means -1,5 --probabilities 1/4,3/4",
    "total-variance --variances 1,2,3,4,5,6,7 --between 2",
    "exchangeable --sigma2 4 --rho 0.75 -B 4",
    "exchangeable --sd 3 -B 25 --target 2",
    "floor -r 0.25 --tolerance 5%",
    "floor --sd 60 -r 0.5 --target 1900",
    "floor -v 7 -c 3 --tolerance 7%",
    "vote -B 25 -p 0.35",
    "vote -B 6 -p 0.1 -r 0.2",
    "vote -B 2000 -p 0.45 -r 0.01",
    "estimate sk_forest_test.csv --truth y -B 20",
    "estimate sk_forest_test.csv --truth y --tolerance 1%",
    "estimate sk_forest_oob.csv --oob --truth y --target 4600",
    "estimate sk_forest_classes.csv --classes --truth y -B 500",
    "estimate r_pred_class_labels.csv --classes --target 0.1%",
    "estimate sk_forest_test.csv --truth y --inbag sk_forest_inbag.csv -B 500",
    "estimate sk_forest_test.csv --ignore y --inbag sk_forest_inbag.csv --tolerance 5%",
    "estimate sk_pred_datasets_x_trees.csv --rows datasets --target 900",
    "estimate sk_pred_datasets_x_trees.csv --rows datasets -B 500",
    "estimate sk_pred_seeds_x_trees.csv --rows reruns --target 10",
    "estimate sk_pred_nested.csv --rows reruns --group dataset --ignore replicate",
    "estimate ranger_pred_testpoints_x_trees.csv --rows points -B 99",
    "estimate ranger_pred_testpoints_x_trees.csv --rows points --target 0.01",
    "count-trees -J 10 -K 4 -q 2",
    "count-trees -J 10 -K 200 -q 2 --exactly",
    "count-trees -J 3 -D 6 -q 2",
    "count-trees -J 3 -K 1e12 -q 2",
    "count-trees --levels 3,4 -J 2 -D 2 -q 2 --exactly",
    "pac -N 973 -e 0.1",
    "pac -J 10 -K 4 -q 2 -n 500 --confidence 99%",
    "pac -H 100 -n 200 -e 0.05",
    "hoeffding -N 7 -n 300 --one-sided",
    "hoeffding --features 4 --levels 3,12 -J 5 -K 8 -D 4 -q 3 -n 1e4",
    "hoeffding -J 10 -K 4 -q 2 -n 1000",
    "hoeffding -N 100 -e 0.2 --max-loss 4",
    "hoeffding -J 10 -D 2 -q 2 -n 5000 -e 0.05",
    "hoeffding -J 10 -q 2 -n 10000 -e 0.1",
    "hoeffding --features 10 -K 16 -q 2 -n 1e4 --max-loss 2",
    "hoeffding --features 10 -D 3 -q 2 -e 0.1",
    "hoeffding --features 10 -K 4 -q 2 -n 1e4 -e 0.2",
    "hoeffding --features 10 -q 2 -n 1e5 -e 0.1",
    "erm-gap -J 10 -K 4 -q 2 -n 1000 --slack 0.01 --best-risk 0.1",
    "erm-gap -e 0.03",
    "erm-gap -N 50 --gap 0.5 --slack 0.1 --max-loss 3",
    "erm-gap --features 3 -K 4 -q 2 --gap 0.1",
    "rounding -s 0.1",
    "rounding -J 10 -K 4 -n 1000 -s 0.3",
    "rounding --features 5 -D 2 -n 1e5",
    "risk-bound -J 10 -K 4 -q 2 -n 1000 --errors 100",
    "risk-bound --features 10 -K 16 -q 3 -n 1e4 --empirical-risk 0.05 --fitted-leaves 6",
    "risk-bound --features 10 -D 8 -q 2 -n 100 --errors 1",
    "risk-bound --features 30 -q 2 --fitted-leaves 8 -n 569 --errors 10",
    "risk-bound --features 8 -K 16 -n 20000 --mse 0.52 --span 4.85",
    "risk-bound -N 1 -n 500 --mse 300 --span 100",
    "risk-bound -N 2800 -n 200 --errors 20 --bound hoeffding --one-sided",
]
NO_ANSWER = [
    "floor -v 4 -c 3 --target 3",
    "floor -v 1 -c -0.3",
    "floor -v 1 -c -0.3 --target 0",
    "hoeffding -J 10 -q 2 -n 10 -e 0.01",
    "erm-gap -N 10 --gap 0.1 --slack 0.1",
    "estimate sk_pred_datasets_x_trees.csv --rows datasets --target 100",
    "estimate sk_pred_one_forest.txt --rows points --target 0",
    "estimate sk_pred_seeds_x_trees.csv --rows reruns --tolerance 5%",
    "estimate sk_forest_test.csv --truth y --target 10",
    "estimate r_pred_class_labels.csv --classes --target 0",
]
