"""Matrices as programs print them and people type them: brackets, Markdown and LaTeX."""

import re
from collections.abc import Callable, Iterator
from itertools import chain

from treebound_cli.inputs import asides, cells
from treebound_cli.inputs.table import ONE_COLUMN, SPACES, Row, Table
from treebound_cli.refusal import Refusal, quoted

_CALL = r"(?:[\w. ]{0,40}[=:]\s*)?(?:[\w.]+\()?"  # as in cov = array(
_NESTED = re.compile(rf"(?m)^{_CALL}\[\s*\[(?![^\W\dntfTF])")
_FIRST_ITEM = r"""[-+.\d"']|np\.|[Tt]rue|[Ff]alse"""
_FLAT = re.compile(rf"\s*{_CALL}\[\s*(?:{_FIRST_ITEM})[^][]*(?:\][^][\n]*\s*)?")
_R_VECTOR = re.compile(r"(?m)^ *\[\d+\] ")
_AFTER_BRACKETS = re.compile(r"\s*(?:,\s*\w+=[\w.':<>]+\s*)*\)?;?\s*(?:```\s*)?")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()]*)\)")
_RULE = re.compile(r"(?m)^(?=[^|\n]*\|)(?=[^-\n]*-)[-:|+ \t]+$")
_LATEX = re.compile(
    r"\\begin\{(\w*matrix\*?|array|tabular)\}(?:\[\w\])?(?:\{[^&\\\n]*\}(?=\s|\\|\d))?"
)
_LATEX_LEAD = re.compile(r"(?:[^\s=$]{0,40}\d\}?|\\times|\\cdot)\s*(?:\\[,;!]|\\left.)?\s*\Z")
_LATEX_TRAIL = re.compile(r"[\w*]+\}\s*(?:\\right.\s*)?((?:\\times|\\cdot|[/*]|\^\{?-?\d).*)")
_NOTES = r"(?:[ \t]*(?:#.*|[^\W\d][^;\n]*)?\n){1,8}(?=\s*[-+.\d][^;\n]*;\s*[-+.,\d])"
_ONE_LINE = re.compile(rf"({_NOTES}|)([^;\n]*;[; \t]*[^;\s].*)\s*")
_ENDED_ROWS = re.compile(r"(?:[-+./\d]+(?:(?:, *| +)[-+./\d]+)+ *;\n){1,200}[-+./\d, ]+;?\s*")
_LATEX_NOISE = re.compile(r"\\(?:hline|\w+rule|phantom\{.\}|[,;! ])|\$|^\s*\[\d\w*\]|(?<!\\)%.*")
_LATEX_FRACTION = re.compile(r"\\[dt]?frac(?:\{(-?\d+)\}|(\d))(?:\{(\d+)\}|(\d))")
_LATEX_POWER = re.compile(r"\s*\\(?:times|cdot)\s*10\^\{?([+-]?\d+)\}?")


def _bracket_row(line: int, text: str) -> Row:
    text = _NUMPY_SCALAR.sub(r"\1", text) if "(" in text else text
    return Row(line, text.replace("\n", " ").replace("'", '"'), "," if "," in text else SPACES)


def _stray(line: int, text: str) -> Refusal:
    cause = f"line {line}: {quoted(text.strip())} does not belong in a bracketed table"
    return Refusal(cause, "give one table of two dimensions, such as [[4,1],[1,4]]")


def _nested_rows(text: str, start: int) -> Iterator[Row]:
    position = text.index("[", start) + 1
    line = text.count("\n", 0, position) + 1
    while (close := text.find("]", position)) >= 0:
        between, is_row, body = text[position:close].partition("[")
        line += between.count("\n")
        if "..." in between:
            raise cells.truncated(f"line {line}")
        if between.strip(" ,\t\n") or "[" in body:
            raise _stray(line, between.strip(" ,\t\n") or "[")
        if not is_row:
            if not _AFTER_BRACKETS.fullmatch(text, close + 1):
                raise _stray(line, text[close + 1 : close + 80])
            return
        yield _bracket_row(line, body)
        line += body.count("\n") if "\n" in body else 0
        position = close + 1
    raise cells.truncated(f"line {line}")


def semicolon_rows(text: str) -> Iterator[Row]:
    """4,1;1,4 as people type it, and MATLAB's [4 1; 1 4]."""
    parts = [part for part in re.split("[;\n]", text) if part.strip()]
    return (_bracket_row(number, part) for number, part in enumerate(parts, 1))


def _flat_rows(text: str, is_matrix: bool) -> Iterator[Row]:
    body, is_closed, after = text.partition("[")[2].partition("]")
    if not is_closed:
        raise cells.truncated("line 1")
    if not _AFTER_BRACKETS.fullmatch(after):
        raise _stray(body.count("\n") + 1, after)
    if is_matrix or ";" in body:
        return semicolon_rows(body)
    return (Row(number, [cell]) for number, cell in enumerate(_bracket_row(1, body).cells, 1))


def _markdown_rows(text: str) -> Iterator[Row]:
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if line and not _RULE.fullmatch(line) and not cells.DECORATION.fullmatch(line):
            found = re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line))
            plain = [cell.strip().replace("\\|", "|") for cell in found]
            yield Row(number, [c[2:-2] if c[:2] == "**" == c[-2:] else c for c in plain])


def _latex_cell(cell: str) -> str:
    cell = _LATEX_FRACTION.sub(lambda f: f"{f[1] or f[2]}/{f[3] or f[4]}", cell)
    cell = _LATEX_POWER.sub(r"e\1", cell).replace("{,}", ",").replace("\\_", "_").strip()
    if re.fullmatch(r"\\[cdlv]?dots", cell):
        return "..."
    return "" if cell == "{}" else re.sub(r"^-\s+", "-", cell)


def _latex_rows(text: str, start: int) -> Iterator[Row]:
    body, is_closed, after = text[start:].partition("\\end{")
    line = text.count("\n", 0, start) + 1
    if not is_closed:
        raise cells.truncated(f"line {line}")
    if trail := _LATEX_TRAIL.match(after):
        raise asides.scaled(trail[1])
    if _LATEX.search(after):
        raise Refusal("the text holds more than one LaTeX matrix", "give one at a time")
    for part in body.split("\\\\"):
        first = line + part[: len(part) - len(part.lstrip())].count("\n")
        yield Row(first, [_latex_cell(cell) for cell in _LATEX_NOISE.sub("", part).split("&")])
        line += part.count("\n")
    yield from _around(after.partition("}")[2], line)


def _around(text: str, first_line: int = 1) -> Iterator[Row]:
    """The lines around a bracketed table, which the layout reports or refuses as comments."""
    numbered = enumerate(text.split("\n"), first_line)
    wordy = ((number, line) for number, line in numbered if re.search(r"(?<![\\\w`])\w", line))
    return (Row(number, f"# {line}", ONE_COLUMN) for number, line in wordy)


def read(sample: str, whole: Callable[[], str], is_matrix: bool) -> Table | None:
    """The printed form that the text begins like; None for delimited text."""
    opening = sample[:2_000]
    if is_matrix and _ENDED_ROWS.fullmatch(opening):
        return Table("rows ended by semicolons", semicolon_rows(whole()), "row")
    if (found := _NESTED.search(opening)) and opening.count("\n", 0, found.start()) < 5:
        nested = chain(_around(opening[: found.start()]), _nested_rows(whole(), found.start()))
        return Table("nested brackets", nested, is_notation_fixed=True)
    is_from_r = _R_VECTOR.match(opening) and not is_matrix
    if is_from_r or _FLAT.fullmatch(sample):
        rows = _flat_rows(f"[{_R_VECTOR.sub('', whole())}]" if is_from_r else whole(), is_matrix)
        return Table("a bracketed list", rows, "row", False, False, is_notation_fixed=True)
    if (found := _LATEX.search(opening)) and ("&" in sample or "\\end{" in sample):
        if found[1] != "tabular" and (lead := _LATEX_LEAD.search(opening, 0, found.start())):
            raise asides.scaled(lead[0])
        rows = chain(_around(opening[: found.start()]), _latex_rows(whole(), found.end()))
        return Table("LaTeX", rows)
    if "|" in opening and any(_RULE.fullmatch(line) for line in sample.split("\n", 12)[:12]):
        return Table("Markdown", _markdown_rows(whole()))
    if is_matrix and len(sample) < 60_000 and (found := _ONE_LINE.fullmatch(sample)):
        rows = chain(_around(found[1]), semicolon_rows(whole()[found.end(1) :]))
        return Table("one line", rows, "row")
    return None
