"""treebound as a real process, on machines and terminals that misbehave."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import BIN, DATA, ENVIRONMENT, shell
from tests.terminal import Terminal
from treebound_cli import __version__

HEAVY = {"numpy", "rich", "flint", "plotext", "matplotlib", "python_calamine", "scipy", "pandas"}
HEAVY |= {"arro3", "shtab", "pylatexenc", "multiprocessing"}
LIKE = "exchangeable -v 4 -c 3 -B 4"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's /dev/full or limits")


@pytest.mark.parametrize(
    ("call", "loaded"),
    [
        (f"{LIKE} --value", set()),
        (f"{LIKE} --json --steps --check 3.25", set()),
        (LIKE, {"rich"}),
        ("floor -v 4 -c 3 --target 3.1 -f csv", set()),
        ("total-variance --variances 2,4 --means 1,3", {"rich"}),
        ("variance pd_named.csv --json", set()),
        ("variance pd.xlsx --value", {"python_calamine"}),
        ("count-trees -J 10 -K 4 -q 2", {"rich", "flint"}),
        ("hoeffding -N 9 -n 99 --json", {"flint"}),
        ("pac -N 9 -n 99 --json", {"flint"}),
        ("vote -B 9 -p 0.1 -r 0.1 --json", {"flint"}),
        ("variance pd_named.csv.gz --value", set()),
        ("variance pd.parquet --value", {"numpy", "multiprocessing"}),
        ("variance --variances 1,1,1 --covariances -0.4 --value", set()),
        ("erm-gap -N 9 -n 99 --value", {"flint"}),
        ("rounding -J 10 -K 4 -n 1000 --value", {"flint"}),
        ("risk-bound -N 9 -n 99 --errors 3 --value", {"flint"}),
        ("estimate sk_pred_square.csv --rows reruns --json", {"numpy", "flint"}),
        ("--version", set()),
    ],
)
def test_only_what_is_needed_is_loaded(call, loaded):
    code, _, err = shell(f"treebound {call}", PYTHONPROFILEIMPORTTIME="1")
    imported = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert (code, imported & HEAVY) == (0, loaded)


def test_version():
    assert shell("treebound --version") == (0, f"treebound {__version__}\n", "")


def test_the_package_runs_as_a_module():
    assert shell(f"python -m treebound_cli {LIKE} --value") == (0, "3.25\n", "")


def test_a_slow_sweep_shows_progress_on_a_terminal():
    call = "treebound hoeffding -J 9 -q 2 -K 1..1e5 -n 1e6 --digits 300 --value"
    with Terminal(call.split()) as terminal:
        assert "Calculating" in terminal.read_until("Calculating")


def test_a_closed_pipe_is_silent():
    outcome = shell(
        "treebound exchangeable -v 4 -c 3 -B 1..20000 -f csv | head -c 5; exit $PIPESTATUS"
    )
    assert outcome == (128 + signal.SIGPIPE, "trees", "")


def test_options_leave_standard_input_to_a_loop():
    assert (
        shell("seq 2 | while read b; do treebound exchangeable -v 4 -c 0 -B $b --value; done").out
        == "4\n2\n"
    )


@pytest.mark.parametrize("stage", ["typer", "charset_normalizer"])
def test_ctrl_c_during_start_up_or_reading(stage):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [BIN / "treebound", "estimate", "--rows", "reruns"],
        env=ENVIRONMENT | {"PYTHONPROFILEIMPORTTIME": "1"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as process:
        if stage != "typer":
            os.write(process.stdin.fileno(), b"1.5,2.5,3.5\n" * 12_000)
        next(line for line in process.stderr if stage.encode() in line)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
        assert (process.wait(), process.stdout.read()) == (-signal.SIGINT, b"")


@on_linux
@pytest.mark.parametrize("call", [LIKE, f"{LIKE} --value", "--help", "completion bash"])
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_full_disk(call, unbuffered):
    code, _, err = shell(f"treebound {call} >/dev/full", PYTHONUNBUFFERED=unbuffered)
    assert (code, err.splitlines()[0]) == (
        2,
        "error: cannot write the output: No space left on device",
    )


@pytest.mark.parametrize(
    ("redirection", "message"),
    [
        ("<&-", "no input"),
        (">&-", "closed"),
        ("/proc/self/mem", "cannot read"),
        ("2>&- </dev/null", ""),
    ],
)
def test_streams_that_are_closed_or_unreadable(redirection, message):
    code, _, err = shell(f"treebound variance {redirection}")
    assert code == 2 and message in err and "Traceback" not in err


@on_linux
def test_too_little_memory():
    rows = f"yes {','.join(['1'] * 9000)} | head -n 9000"
    code, out, err = shell(f"ulimit -d 400000; {rows} | treebound variance")
    assert (code, out) == (2, "") and "not enough memory" in err


def test_a_terminal_with_no_source_is_told_how_to_give_one():
    with Terminal(["treebound", "variance"]) as terminal:
        assert "--matrix" in terminal.read_all()
        assert terminal.process.wait() == 2


@pytest.mark.parametrize(
    ("environment", "has_colour"),
    [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)],
)
def test_colour_follows_the_terminal(environment, has_colour):
    with Terminal(["treebound", *LIKE.split()], columns=40, **environment) as terminal:
        screen = terminal.read_all()
    assert ("\x1b[" in screen) == has_colour
    assert "16/13 \u2248 1.23077" in screen


def test_slow_reading_shows_progress_on_a_terminal_only(tmp_path):
    gate = tmp_path / "gate"
    slow = f"(yes 1.5,2.5,7 | head -n 20000; until [ -e {gate} ]; do sleep 0.1; done)"
    script = f"{slow} | treebound estimate --rows reruns --value"
    with Terminal(["bash", "-c", script]) as terminal:
        assert "Reading" in terminal.read_until("Reading")
        Path(gate).touch()
        assert terminal.read_all().endswith("0\r\n")
    assert shell(script.replace("until", "sleep 1.5; until")) == (0, "0\n", "")


def test_a_cp1252_console():
    code, out, err = shell(
        f"treebound variance {DATA}/pd_named.csv --steps --plot", PYTHONIOENCODING="cp1252"
    )
    assert (code, err) == (0, "") and out.isascii() and "~ 1179.02" in out
