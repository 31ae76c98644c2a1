"""The output options, which every calculating command has."""

from collections.abc import Mapping
from typing import Annotated, NamedTuple

from treebound_cli import limits
from treebound_cli.commands.shared.options import Option, choice, flag
from treebound_cli.inputs import expression
from treebound_cli.numerics.digits import DEFAULT_DIGITS
from treebound_cli.numerics.domains import whole
from treebound_cli.refusal import Refusal, refuse_both, refuse_given
from treebound_cli.result import Style

FORMATS = ("table", "json", "csv", "markdown", "latex")
PICTURES = ("png", "svg", "pdf")


def _answer(text: str) -> str:
    expression.answer(text)
    return text  # marking needs the digits as they were typed


def _picture(path: str) -> str:
    if path.lower().rpartition(".")[2] not in PICTURES or "." not in path:
        raise Refusal("the name does not say the format", "end it in .png, .svg or .pdf")
    return path


def _output(option: Option) -> Option:
    return option._replace(section="The output")


_DIGITS = Option("--digits", "Significant digits: 6, or up to 1000.", "N", expression.number)
_CHECK = Option(
    "--check", "Mark your own answer, which may use sqrt, ln and exp.", "ANSWER", _answer
)
_SAVE_PLOT = Option("--save-plot", "Save the plot as PNG, SVG or PDF.", "FILE", _picture)


class Output(NamedTuple):
    steps: Annotated[bool, _output(flag("--steps", "Show the worked solution."))] = False
    check: Annotated[str | None, _output(_CHECK)] = None
    value: Annotated[bool, _output(flag("--value", "Print the answer alone, for scripts."))] = False
    exact: Annotated[bool, _output(flag("--exact", "Print fractions, however long."))] = False
    digits: Annotated[int | None, _output(_DIGITS._replace(domain=whole(1, limits.DIGITS)))] = None
    json: Annotated[bool, _output(flag("--json", "Short for --format json."))] = False
    format: Annotated[str | None, _output(choice("--format -f", FORMATS, "The format."))] = None
    plot: Annotated[bool, _output(flag("--plot", "Draw the answer in the terminal."))] = False
    save_plot: Annotated[str | None, _output(_SAVE_PLOT)] = None

    @property
    def renderer(self) -> str:
        return "value" if self.value else "json" if self.json else self.format or "table"

    def style(self, notation: Mapping[str, str]) -> Style:
        return Style(self.digits or DEFAULT_DIGITS, self.exact, self.steps, notation, self.plot)

    def check_consistent(self, is_sweep: bool) -> None:
        other_format = None if self.json and self.format == "json" else self.format
        refuse_both(value=self.value, json=self.json, format=other_format)
        if self.value:
            refuse_given("with --value, which prints the answer alone", steps=self.steps)
        if self.value and self.exact:
            refuse_given("with --value --exact, which rounds nothing", digits=self.digits)
        if self.plot and self.renderer != "table":
            raise Refusal(
                "--plot draws below the table, so it cannot go with another format",
                "use --save-plot FILE to get a picture beside this output",
            )
        if is_sweep:
            refuse_given("with a sweep, which has many answers", check=self.check)
