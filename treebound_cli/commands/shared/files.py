"""The options of every command that reads a table, and the reading of a checked matrix."""

from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

from treebound_cli.commands.shared.options import Option, choice, flag
from treebound_cli.refusal import Refusal, refuse_given
from treebound_cli.result import Assumption
from treebound_cli.validity.check import Valid, check

if TYPE_CHECKING:
    from treebound_cli.inputs.table import Choices

_DELIMITERS = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "space": " "}
_DECIMALS = {"point": ".", "comma": ",", ".": ".", ",": ","}
_VERDICTS = {
    "valid": "",
    "valid to single precision": ", to within single precision",
    "valid within its rounding": ", within the rounding of its entries",
}


def _delimiter(text: str) -> str:
    delimiter = _DELIMITERS.get(text, text)
    if len(delimiter) != 1 or delimiter.isalnum() or delimiter in '"\r\n.+-[]':
        raise Refusal("this cannot separate numbers", "give comma, semicolon, tab, space or a mark")
    return delimiter


def of_files(option: Option) -> Option:
    return option._replace(section="Reading the file")


_FILE = Option(
    "FILE",
    "Text, JSON, NumPy, Excel, Parquet or Feather, compressed or not; - is standard input.",
    "[FILE]",
    kind="argument",
)
_HEADER = flag("--header", "The first row is labels. | The first row is data.")
_INDEX = flag("--index", "The first column is labels. | The first column is data.")
_DELIMITER = Option("--delimiter", "comma, semicolon, tab, space or a mark.", "MARK", _delimiter)
_NO_SUMMARY = flag("--no-summary", "What looks like a row or column of totals is data.")


class FileOptions(NamedTuple):
    file: Annotated[str | None, _FILE] = None
    has_header: Annotated[bool | None, of_files(_HEADER)] = None
    has_index: Annotated[bool | None, of_files(_INDEX)] = None
    delimiter: Annotated[str | None, of_files(_DELIMITER)] = None
    decimal: Annotated[
        str | None, of_files(choice("--decimal", _DECIMALS, "The decimal mark."))
    ] = None
    sheet: Annotated[str | None, of_files(Option("--sheet", "The workbook's sheet.", "NAME"))] = (
        None
    )
    no_summary: Annotated[bool, of_files(_NO_SUMMARY)] = False

    def choices(self, **more: Any) -> "Choices":
        from treebound_cli.inputs.table import Choices

        return Choices(*self[1:])._replace(**more)

    def refuse_any(self, reason: str) -> None:
        if self.file is not None:
            raise Refusal(f"FILE cannot be used {reason}", "give one or the other")
        toggles = {"header": self.has_header is not None, "index": self.has_index is not None}
        others = {
            name: getattr(self, name) for name in ("delimiter", "decimal", "sheet", "no_summary")
        }
        refuse_given(reason, **toggles, **others)


def read_matrix(options: FileOptions, how_to_give: str) -> Valid:
    from treebound_cli.inputs import formats, matrix

    with formats.opened(options.file, options.choices(is_matrix=True), how_to_give) as table:
        return check(matrix.read(table))


def matrix_assumptions(matrix: Valid) -> list[Assumption]:
    text = f"the matrix is symmetric and positive semidefinite{_VERDICTS[matrix.verdict]}"
    assumptions = [Assumption("positive-semidefinite", "checked", text)]
    if matrix.given.reading:
        assumptions.append(Assumption("reading", "assumed", f"read as {matrix.given.reading}"))
    return assumptions


def matrix_notes(matrix: Valid) -> list[str]:
    if matrix.verdict != "valid within its rounding":
        return []
    return ["The matrix is valid only within its rounding, as singular ones often are."]
