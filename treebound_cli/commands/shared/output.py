"""The output options, which every calculating command has."""

from typing import Annotated, NamedTuple

from treebound_cli.commands.shared.options import (
    Option,
    choice,
    flag,
    refuse_both,
    refuse_given,
    whole,
)
from treebound_cli.core import limits
from treebound_cli.core.digits import DEFAULT_DIGITS
from treebound_cli.core.refusal import Refusal
from treebound_cli.inputs import expression
from treebound_cli.result import Style

FORMATS = ("table", "json", "csv", "markdown", "latex")
PICTURES = ("png", "svg", "pdf")


def _digits(text: str) -> int:
    digits: int = whole(1, limits.DIGITS)(expression.number(text))
    return digits


def _answer(text: str) -> str:
    expression.number(text)
    return text  # marking needs the digits as they were typed


def _picture(path: str) -> str:
    if path.lower().rpartition(".")[2] not in PICTURES or "." not in path:
        raise Refusal("the name does not say the format", "end it in .png, .svg or .pdf")
    return path


class Output(NamedTuple):
    steps: Annotated[bool, flag("--steps", "Show the worked solution.")] = False
    check: Annotated[
        str | None,
        Option("--check", "Mark your own answer, and name the mistake.", "ANSWER", _answer),
    ] = None
    value: Annotated[bool, flag("--value", "Print the answer alone, for scripts.")] = False
    exact: Annotated[bool, flag("--exact", "Print fractions, however long.")] = False
    digits: Annotated[
        int | None, Option("--digits", "Significant digits: 6, or up to 1000.", "N", _digits)
    ] = None
    json: Annotated[bool, flag("--json", "Short for --format json.")] = False
    format: Annotated[
        str | None, choice("--format -f", {name: name for name in FORMATS}, "The output format.")
    ] = None
    plot: Annotated[bool, flag("--plot", "Draw the answer in the terminal.")] = False
    save_plot: Annotated[
        str | None, Option("--save-plot", "Save the plot as PNG, SVG or PDF.", "FILE", _picture)
    ] = None

    @property
    def renderer(self) -> str:
        return "value" if self.value else "json" if self.json else self.format or "table"

    @property
    def style(self) -> Style:
        return Style(self.digits or DEFAULT_DIGITS, self.exact, self.steps)

    def check_consistent(self, is_sweep: bool) -> None:
        other_format = None if self.json and self.format == "json" else self.format
        refuse_both({"--value": self.value, "--json": self.json, "--format": other_format})
        if self.value:
            refuse_given("with --value, which prints the answer alone", {"--steps": self.steps})
        if self.value and self.exact:
            refuse_given("with --value --exact, which rounds nothing", {"--digits": self.digits})
        if self.plot and self.renderer != "table":
            raise Refusal(
                "--plot draws below the table, so it cannot go with another format",
                "use --save-plot FILE to get a picture beside this output",
            )
        if is_sweep:
            refuse_given("with a sweep, which has many answers", {"--check": self.check})
