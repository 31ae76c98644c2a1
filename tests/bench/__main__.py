"""Times whole processes side by side, and prints the ratios as a Markdown table.

The treebound and the Python that are timed are those of the environment that runs this.
"""

import argparse
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.bench.cases import GROUPS

TREEBOUND = str(Path(sys.executable).with_name("treebound"))
SECONDS_A_CASE = 3
MOST_ROUNDS = 15


def input_file(name, options):
    path = options.data / f"seed{options.seed}" / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(
            [sys.executable, "-m", "tests.bench.data", path, str(options.seed)], check=True
        )
    return str(path)


def on_one_core():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})


def timed(command, files, exit_code=0, prepare=None):
    """Seconds of one run, and the peak megabytes of its largest process, workers included."""
    file, second_file = files
    is_piped = isinstance(command, str) and command.startswith("|")
    words = [TREEBOUND, *shlex.split(command.lstrip("|"))] if isinstance(command, str) else command
    words = [sys.executable if word == "python" else word for word in words]
    words = [word.replace("{0}", file).replace("{1}", second_file) for word in words]
    start = time.perf_counter()
    feeder = subprocess.Popen(["cat", file], stdout=subprocess.PIPE) if is_piped else None
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    process = subprocess.Popen(
        words, stdin=feeder.stdout if feeder else subprocess.DEVNULL, preexec_fn=prepare, **quiet
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if feeder:
        feeder.communicate()
    if os.waitstatus_to_exitcode(status) != exit_code:
        sys.exit(f"failed: {shlex.join(words)[:300]}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def measure(case, options, slow_peers):
    """Ours and the peer in turn. A peer that takes over ten seconds is run only once."""
    file, peer_file, second_file = (
        input_file(name, options) if name else ""
        for name in (case.file, case.peer_file or case.file, case.second_file)
    )
    file, peer_file = (file, second_file), (peer_file, second_file)
    prepare = on_one_core if case.peer_name == "one core" else None
    key = (str(case.peer), peer_file, prepare)
    ours, theirs = [], []
    timed(case.ours, file, case.exit_code)  # fills the file cache
    deadline = time.perf_counter() + SECONDS_A_CASE * bool(case.at_least or case.at_most)
    while len(ours) < options.rounds or (
        time.perf_counter() < deadline and len(ours) < MOST_ROUNDS
    ):
        ours.append(timed(case.ours, file, case.exit_code))
        theirs.append(slow_peers.get(key) or timed(case.peer, peer_file, 0, prepare))
        if theirs[-1][0] > 10:
            slow_peers[key] = theirs[-1]
    return [
        [statistics.median(column) for column in zip(*runs, strict=True)] for runs in (ours, theirs)
    ]


def report(case, ours, theirs):
    """One row of the table, and whether the case met its targets."""
    (seconds, megabytes), (peer_seconds, peer_megabytes) = ours, theirs
    if case.at_most:
        ratio, target = f"{seconds / peer_seconds:.2f}x the time", f"at most {case.at_most}"
    else:
        ratio = f"{peer_seconds / seconds:.1f}x as fast"
        target = f"at least {case.at_least}" if case.at_least else ""
    holds = (
        seconds * (case.at_least or 0) <= peer_seconds
        and seconds <= peer_seconds * (case.at_most or float("inf"))
        and megabytes <= (case.megabytes or float("inf"))
    )
    target += f", {case.megabytes:.0f} MB" if case.megabytes else ""
    call = case.ours.replace("| variance", "variance < {0} (piped)").replace("{0}", case.file or "")
    call = call.replace("{1}", case.second_file or "")
    call = call if len(call) < 90 else f"{call[:30]}...{call[-25:]}"
    cells = [f"`{call}`", f"{seconds:.3f} s, {megabytes:.0f} MB"]
    cells += [f"{case.peer_name}: {peer_seconds:.3f} s, {peer_megabytes:.0f} MB", ratio]
    return f"| {' | '.join([*cells, target + ' (missed)' * (not holds)])} |", holds


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.bench", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}; all by default")
    parser.add_argument("--seed", type=int, default=1, help="another seed gives other inputs")
    parser.add_argument("--rounds", type=int, default=3, help="the fewest runs of each case")
    parser.add_argument("--only", default="", help="the cases whose call holds this text")
    default_data = Path(tempfile.gettempdir()) / "treebound-bench"
    parser.add_argument("--data", type=Path, default=default_data, help="kept inputs: about 6 GB")
    options = parser.parse_args()
    if unknown := set(options.groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(unknown)}")
    misses, slow_peers = 0, {}
    for group in options.groups or GROUPS:
        print(f"\n### {group}\n\n| call | treebound | peer | ratio | target |\n{'| --- ' * 5}|")
        for case in GROUPS[group]():
            if case.peer_name == "qalc" and not shutil.which("qalc"):
                print(f"| `{case.ours}` | | qalc is not installed | | |")
                continue
            if options.only not in case.ours + (case.file or ""):
                continue
            row, holds = report(case, *measure(case, options, slow_peers))
            print(row, flush=True)
            misses += not holds
    print(f"\n{misses} missed")
    return bool(misses)


sys.exit(main())
