import re
import shutil

import pytest

from tests.manual import SCRIPTS
from tests.support import ROOT, run, shell
from tests.terminal import Terminal

COMPLETIONS = {
    "treebound cou": "count-trees",
    "treebound --vers": "--version",
    "treebound hoeffding --max": "--max-loss",
    "treebound floor -v 4 -f mark": "markdown",
    "treebound estimate --rows rer": "reruns",
    "treebound estimate --no-tr": "--no-transpose",
    "treebound variance cova": "covariance.csv",
    "treebound variance --json cova": "covariance.csv",
    "treebound floor --save-plot cova": "covariance.csv",
    "treebound completion pow": "powershell",
}


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "covariance.csv").touch()
    return tmp_path


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_committed_script_is_current(name):
    stale = "run `python -m tests.regenerate`"
    assert (ROOT / "completions" / SCRIPTS[name]).read_text() == run(f"completion {name}").out, (
        stale
    )


@pytest.mark.parametrize(
    ("command", "setup"),
    [
        pytest.param(["bash", "--norc"], "source {}/treebound.bash", marks=needs("bash")),
        pytest.param(
            ["zsh", "-f"], "fpath=({} $fpath); autoload compinit; compinit -uD", marks=needs("zsh")
        ),
        pytest.param(
            ["zsh", "-f"],
            "autoload compinit; compinit -uD; source {}/_treebound",
            marks=needs("zsh"),
        ),
    ],
)
def test_tab_completes_at_a_prompt(command, setup, folder):
    with Terminal(command, folder, HOME=str(folder)) as terminal:
        # A function stands in for the program, so completion cannot be starting Python.
        terminal.type(
            setup.format(ROOT / "completions")
            + '; treebound() { echo "<${@: -1}>"; }; echo $((6*7))up\n'
        )
        terminal.read_until("42up")
        for line, word in COMPLETIONS.items():
            terminal.screen = ""
            terminal.type(f"{line}\t\n")
            assert re.findall(r"<([\w.-]+)>", terminal.read_until(r"<[\w.-]+>")) == [word]


@needs("fish")
@pytest.mark.parametrize(("line", "word"), COMPLETIONS.items())
def test_fish_completes(line, word, folder):
    script = (
        f"function treebound; end; source {ROOT}/completions/treebound.fish; complete -C '{line}'"
    )
    out = shell(f'fish --no-config -c "{script}"', cwd=folder).out
    assert [offer.split("\t")[0] for offer in out.splitlines()] == [word]


@needs("pwsh")
def test_powershell_completes(folder):
    asks = (
        f"(TabExpansion2 '{line}' {len(line)}).CompletionMatches.ListItemText"
        for line in COMPLETIONS
    )
    (folder / "ask.ps1").write_text("\n".join([f". {ROOT}/completions/treebound.ps1", *asks]))
    assert shell("pwsh -NoProfile -File ask.ps1", cwd=folder).out.split() == list(
        COMPLETIONS.values()
    )
