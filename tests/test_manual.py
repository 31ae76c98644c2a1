"""When one of these fails after a change on purpose, run `python -m tests.regenerate`."""

import json
import re

import pandas as pd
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


R_RECIPES = [
    source
    for page in manual.PAGES
    for language, source in manual.BLOCK.findall(page.read_text())
    if language == "r"
]


@pytest.mark.parametrize("library", ["rpart", "ranger", "randomForest"])
def test_the_r_recipes(library, tmp_path):
    if shell(f"Rscript -e 'library({library})'").code:
        pytest.skip(f"R with {library} is not installed")
    (source,) = (source for source in R_RECIPES if f"library({library})" in source)
    manual.run_program("Rscript", source, tmp_path)
    found = {}
    for command in re.findall(r"# (treebound .*)", source):
        results = json.loads(shell(f"{command} --json", cwd=tmp_path).out)["results"]
        found |= {key: number["value"] for key, number in results.items()}
    if library == "rpart":
        assert 0.08 < found["risk_upper"] < 0.25  # the Bayes risk is 0.08
        return
    # Rows out of order would give an error above var(mag) = 0.16, and wrong codes one of 2/3.
    assert found["mse"] < 0.06 and found["error"] < 0.1
    assert 0 < found["floor"] < found["mse"]
    counts = pd.read_csv(tmp_path / "inbag.csv")
    assert set(counts.sum()) == {len(counts)}
