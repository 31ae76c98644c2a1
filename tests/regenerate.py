"""Rewrites what is generated: the completions, the command reference and the examples' output."""

from tempfile import TemporaryDirectory

from tests import conftest, manual  # noqa: F401 (conftest fixes the terminal's width)
from tests.support import ROOT, run

if __name__ == "__main__":
    for shell, name in manual.SCRIPTS.items():
        (ROOT / "completions" / name).write_text(run(f"completion {shell}").out)
    (ROOT / "docs" / "commands.md").write_text(manual.reference())
    for page in manual.PAGES:
        with TemporaryDirectory() as folder:
            page.write_text(manual.with_real_output(page, folder))
