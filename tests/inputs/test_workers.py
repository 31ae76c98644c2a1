"""A large file on several cores: the same answers and refusals, and no process left behind."""

import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest

from tests.support import ENVIRONMENT, run
from treebound_cli import workers
from treebound_cli.inputs.formats import delimited

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(RNG.normal(size=(1500, 20))).add_prefix("tree_")
LINES = FRAME.to_csv().splitlines(keepends=True)
GAPPY = FRAME.mask(RNG.random(FRAME.shape) < 0.6).assign(y=1.5)


def spoiled(line):
    return "".join([*LINES[:900], line, *LINES[900:]])


FILES = {
    "plain": ("estimate --rows points", FRAME.to_csv(index=False)),
    "windows": (
        "estimate --rows datasets",
        FRAME.to_csv(lineterminator="\r\n", sep=";", decimal=","),
    ),
    "a tree a row": (
        "estimate --rows datasets --transpose",
        FRAME.to_csv(index=False, header=False),
    ),
    "out of bag": ("estimate --oob --truth y", GAPPY.to_csv()),
    "classes": (
        "estimate --classes",
        FRAME.map(lambda x: "yes" if x > 0 else "no").to_csv(quoting=1),
    ),
    "a matrix": ("variance --per-tree", FRAME[:200].T.cov().to_csv()),
    "a comment": ("estimate --rows datasets", spoiled("# half way\n")),
    "a repeated header": ("estimate --rows datasets", spoiled(LINES[0])),
    "a label of two lines": (
        "estimate --rows points --no-summary",
        spoiled('"a\nb"' + LINES[1][1:]),
    ),
    "a fault": ("estimate --rows datasets", spoiled(LINES[1].replace(",", ",x", 1))),
    "a cut": ("estimate --rows datasets", FRAME.to_csv(float_format="%.9f")[:-3]),
}


def on_cores(cores, call, start_method="fork"):
    with ExitStack() as stack:
        stack.enter_context(
            patch.multiple(delimited, _WORTH_WORKERS=0, _CHUNK=4096, usable_cores=lambda: cores)
        )
        stack.enter_context(patch.object(workers, "START_METHOD", start_method))
        started = stack.enter_context(patch.object(workers, "in_turn", wraps=workers.in_turn))
        outcome = run(f"{call} --json")
    assert started.called == (cores > 1)
    return outcome


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("name", FILES)
def test_the_number_of_cores_changes_nothing(name, tmp_path):
    call, text = FILES[name]
    (tmp_path / "table").write_bytes(text.encode())
    expected = run(f"{call} - --json", text)
    assert expected.code == (2 if name in ("a fault", "a cut") else 0), expected.err
    assert name != "a fault" or "line 901, column 2" in expected.err
    for cores, start_method in ((1, "fork"), (2, "fork"), (5, "fork"), (2, "spawn")):
        found = on_cores(cores, f"{call} {tmp_path}/table", start_method)
        assert found._replace(out=found.out.replace(f"{tmp_path}/table", "-")) == expected


SLOW_PARENT = """
import sys, time
from treebound_cli import __main__, workers
from treebound_cli.inputs.formats import delimited, plain
def block(*arguments, block=plain.Parsed.block):
    print("reading", file=sys.stderr, flush=True)
    time.sleep(0.1)
    return block(*arguments)
plain.Parsed.block, delimited.usable_cores, workers.START_METHOD = block, lambda: 2, sys.argv.pop()
__main__.main()
"""


def is_alive(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().rpartition(") ")[2][0] != "Z"


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
@pytest.mark.parametrize("start_method", ["fork", "spawn"])
@pytest.mark.parametrize("victim", ["parent", "worker"])
def test_an_interruption_leaves_no_process_and_no_answer(victim, start_method, tmp_path):
    (tmp_path / "table").write_text("".join(LINES[1:]) * 120)  # more than workers can run ahead
    call = ["estimate", tmp_path / "table", "--rows", "reruns", "--index", start_method]
    with subprocess.Popen(
        [sys.executable, "-c", SLOW_PARENT, *call],
        env=ENVIRONMENT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        assert process.stderr.readline() == b"reading\n"
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        assert len(children) >= 2
        os.kill(
            *(
                (process.pid, signal.SIGINT)
                if victim == "parent"
                else (int(children[-1]), signal.SIGKILL)
            )
        )
        out, err = process.communicate(timeout=60)
    assert (process.returncode, out) == (-signal.SIGINT if victim == "parent" else 2, b"")
    assert b"Traceback" not in err and (victim == "parent" or b"worker" in err)
    deadline = time.monotonic() + 30
    while any(map(is_alive, children)) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not any(map(is_alive, children))
