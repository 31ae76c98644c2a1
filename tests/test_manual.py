"""When one of these fails after a change on purpose, run `python -m tests.regenerate`."""

import re

import pytest

from tests import manual
from tests.support import CALLS, NO_ANSWER, ROOT, report, shell
from treebound_cli.cli import app


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_the_output_shown_is_real(page, tmp_path):
    assert manual.with_real_output(page, tmp_path) == page.read_text()


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text() == manual.reference()


@pytest.mark.parametrize("name", ["", *app.COMMANDS])
def test_the_examples_in_the_help_run(name, tmp_path):
    examples = manual.help_examples(name)
    assert len(examples) >= 2
    for example in examples:
        code, out, err = shell(example, cwd=tmp_path)
        assert (code, err) == (0, "") and out and f"treebound {name}" in example


def test_every_result_key_is_documented():
    usage = (ROOT / "docs" / "usage.md").read_text()
    keys = {key for call in CALLS for key in report(call)["results"]}
    keys |= {key for call in NO_ANSWER for key in report(call, code=1)["results"]}
    assert keys <= set(re.findall(r"\w+", usage))


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_r_recipes(tmp_path):
    if shell("Rscript -e 'library(ranger); library(randomForest)'").code:
        pytest.skip("R with ranger and randomForest is not installed")
    page = (ROOT / "docs" / "how-many-trees.md").read_text()
    recipes = [source for language, source in manual.BLOCK.findall(page) if language == "r"]
    assert len(recipes) == 3
    for source in recipes:
        manual.run_program("Rscript", source, tmp_path)
        command = re.search(r"# (treebound .*)", source)[1]
        assert shell(f"{command} --value", cwd=tmp_path).out.strip().isdigit()
