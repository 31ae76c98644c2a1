"""The options of every command that reads a table, and the reading of a checked matrix."""

from functools import cache
from typing import TYPE_CHECKING, Annotated, NamedTuple

from treebound_cli.commands.shared.options import Option, choice, refuse_given
from treebound_cli.core.refusal import Refusal
from treebound_cli.result import Assumption

if TYPE_CHECKING:
    from treebound_cli.core.validity import Covariances, Verdict
    from treebound_cli.inputs.grid import Hints

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
_DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_VERDICTS = {
    "valid": "",
    "valid to single precision": ", to within single precision",
    "valid within its rounding": ", but only within the rounding of its entries",
}


def _delimiter(text: str) -> str:
    delimiter = _DELIMITERS.get(text, text)
    if len(delimiter) != 1 or delimiter.isalnum() or delimiter in '"\r\n.+-[]':
        raise Refusal("this cannot separate numbers", "give comma, semicolon, tab, space or a mark")
    return delimiter


class FileOptions(NamedTuple):
    file: Annotated[
        str | None,
        Option(
            "FILE",
            "CSV or other text, JSON, .npy or .xlsx; - is standard input.",
            "[FILE]",
            kind="argument",
        ),
    ] = None
    has_header: Annotated[
        bool | None,
        Option("--header", "The first row is labels. | The first row is data.", kind="toggle"),
    ] = None
    has_index: Annotated[
        bool | None,
        Option("--index", "The first column is labels. | The first column is data.", kind="toggle"),
    ] = None
    delimiter: Annotated[
        str | None,
        Option("--delimiter", "comma, semicolon, tab, space or one character.", "MARK", _delimiter),
    ] = None
    decimal: Annotated[str | None, choice("--decimal", _DECIMALS, "The decimal mark.")] = None
    sheet: Annotated[str | None, Option("--sheet", "The workbook's sheet.", "NAME")] = None

    @property
    def hints(self) -> "Hints":
        from treebound_cli.inputs.grid import Hints

        return Hints(self.has_header, self.has_index, self.delimiter, self.decimal, self.sheet)

    def refuse_any(self, reason: str) -> None:
        if self != _NO_FILE:
            names = ("FILE", *(f"--{field.removeprefix('has_')}" for field in self._fields[1:]))
            given = [value is not None for value in self]
            refuse_given(reason, dict(zip(names, given, strict=True)))


_NO_FILE = FileOptions()


@cache  # a sweep must not read a pipe twice
def load_matrix(options: FileOptions, how_to_give: str) -> tuple["Covariances", "Verdict"]:
    from treebound_cli.core import validity
    from treebound_cli.inputs import grid, matrix, source

    with source.opened(options.file, how_to_give) as stream:
        given = matrix.read(grid.read(stream, options.hints, is_matrix=True))
        return given, validity.check(given)


def matrix_assumptions(given: "Covariances", verdict: "Verdict") -> list[Assumption]:
    text = f"the matrix is symmetric and positive semidefinite{_VERDICTS[verdict]}"
    read = [Assumption("reading", "assumed", f"read as {given.reading}")] * bool(given.reading)
    return [Assumption("positive-semidefinite", "checked", text), *read]


def matrix_notes(verdict: "Verdict") -> list[str]:
    if verdict != "valid within its rounding":
        return []
    return [
        "The matrix is valid only within its rounding, as singular ones often are. It was used "
        "as given, not repaired."
    ]
