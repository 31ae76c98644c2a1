"""The manual's examples, and the parts of it that are generated."""

import re
import shlex
import shutil
import sys
from pathlib import Path

from tests.support import ROOT, run, shell
from treebound_cli.cli import app

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SCRIPTS = {
    "bash": "treebound.bash",
    "zsh": "_treebound",
    "fish": "treebound.fish",
    "powershell": "treebound.ps1",
}
BLOCK = re.compile(r"(?ms)^```(console|python|r)\n(.*?)^```$")
_COMMAND = re.compile(r"(?m)^\$ ((?:.*[\\|]\n)*.*)\n")


def run_program(interpreter, source, folder):
    (Path(folder) / "example").write_text(source)
    outcome = shell(f"{shlex.quote(interpreter)} example", timeout=300, cwd=folder)
    assert outcome.code == 0, outcome.err


def with_real_output(page, folder):
    """The page with what its commands print now. Its Python blocks run too, in order."""

    shutil.copytree(ROOT / "tests" / "data", Path(folder) / "tests" / "data")

    def rerun(block):
        if block[1] == "python":
            run_program(sys.executable, block[2], folder)
        if block[1] != "console":
            return block[0]
        commands = _COMMAND.findall(block[2])
        shown = (f"$ {line}\n{shell(f'exec 2>&1; {line}', cwd=folder).out}" for line in commands)
        return f"```console\n{''.join(shown)}```"

    return BLOCK.sub(rerun, page.read_text())


def reference():
    def section(name):
        return f"## {name or 'treebound'}\n\n```text\n{run(f'{name} --help').out}```\n"

    opening = "This page is each command's `--help`. [Usage](usage.md) has what they share.\n"
    return "\n".join(["# Commands\n", opening, *map(section, ("", *app.COMMANDS))])


def help_examples(name):
    """The commands under "Examples:", which is the first section of the help."""
    section = re.search(r"(?s)\n\n.*?\n\n  Examples:\n(.*?)\n\n", run(f"{name} --help").out)[1]
    return re.findall(r"(?:.*[\\|]\n)*.+", section)
