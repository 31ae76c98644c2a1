"""LaTeX that needs no package, and that compiles both alone and inside another document."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from treebound_cli.render import document
from treebound_cli.render.document import Cell
from treebound_cli.render.figures import Figure
from treebound_cli.render.formula import Working
from treebound_cli.render.text import printable
from treebound_cli.result import Report, Style

# LaTeX sets \@nodocument to \relax at \begin{document}.
_OPENING = r"""% Compiles as it is, or pasted into the body of another document.
\expandafter\ifx\csname @nodocument\endcsname\relax \def\treeboundend{}\else
\documentclass{article}\def\treeboundend{\end{document}}
\addtolength{\textwidth}{3cm}\addtolength{\hoffset}{-1.5cm}\begin{document}\fi
"""
# In lines, and in widths of a digit.
_PAGE_HEIGHT, _PAGE_WIDTH = 22, 76
_CELL_WIDTH, _COLUMN_GAP = 32, 3
_SPECIAL = {char: f"\\{char}" for char in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "|": r"\textbar{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "<=": r"$\le$",
    ">=": r"$\ge$",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "--": "-{}-",
    "\u00df": r"\ss{}",
    "\u00f8": r"\o{}",
    "\u00e6": r"\ae{}",
}
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def _character(found: re.Match[str]) -> str:
    if found[0] in _SPECIAL:
        return _SPECIAL[found[0]]
    parts = unicodedata.normalize("NFD", found[0])
    letter, mark = parts[0], parts[1:]
    if letter.isascii() and letter.isalpha() and mark in _ACCENTS:
        return f"\\{_ACCENTS[mark]}{{{letter}}}"
    return f"{{[}}U+{ord(found[0]):04X}{{]}}"  # pdflatex has no glyph for it


def _text(text: str) -> str:
    composed = unicodedata.normalize("NFC", printable(text))
    return re.sub(r'<=|>=|--|[#$%&_{}\\^~|<>\[\]*`"]|[^ -~]', _character, composed)


def _width(content: Cell) -> int:
    if isinstance(content, Figure):
        return len(content.text("~~").replace("e", " x 10"))
    return len(ascii(content or "")) * 5 // 4


def _cell(content: Cell) -> str:
    if isinstance(content, Figure):
        written = f"${content.latex()}$"
    else:
        pieces = re.findall(r"(?s).{1,20}", content or "")
        written = r"\allowbreak{}".join(map(_text, pieces))
    is_long = _width(content) > _CELL_WIDTH
    return rf"\parbox[t]{{5.6cm}}{{\raggedright {written}\strut}}" if is_long else written


def _tabular(
    columns: str, headings: Sequence[str], rows: Sequence[Sequence[str]], widest: int
) -> Iterator[str]:
    """In pieces, since a tabular cannot run over a page."""
    step = max(1, _PAGE_HEIGHT // (1 + widest // _CELL_WIDTH))
    for start in range(0, len(rows), step):
        yield r"\begin{center}\renewcommand{\arraystretch}{1.5}"
        yield rf"\begin{{tabular}}{{{columns}}}"
        yield rf"\hline {' & '.join(headings)} \\ \hline"
        yield from (rf"{' & '.join(row)} \\" for row in rows[start : start + step])
        yield r"\hline \end{tabular}\end{center}"


def _grid(grid: document.Grid) -> Iterator[str]:
    stacks = [re.findall(r"\S.{0,11}\b\S*|\S+", heading) for heading in grid.headings]
    widths = [
        max(*map(len, stack), *map(_width, column))
        for stack, column in zip(stacks, zip(*grid.rows, strict=True), strict=True)
    ]
    for block in grid.blocks([min(w, _CELL_WIDTH) + _COLUMN_GAP for w in widths], _PAGE_WIDTH):
        stacked = (r" \\ ".join(map(_text, stacks[i])) for i in block)
        headings = [rf"\shortstack[r]{{{words}}}" for words in stacked]
        rows = [[_cell(row[i]) for i in block] for row in grid.rows]
        columns = "l" * grid.keys + "r" * (len(block) - grid.keys)
        yield from _tabular(columns, headings, rows, max(widths[i] for i in block))
    yield _text(grid.caption)


def _solution(where: str, steps: list[Working]) -> Iterator[str]:
    yield rf"\par\noindent\textbf{{Worked solution{' for ' * bool(where)}{_text(where)}}}"
    yield r"\begin{enumerate}"
    for step in steps:
        yield rf"\item {_text(step.title)}:"
        # Inline, unlike a display, breaks a long line at its signs.
        yield rf"\begin{{flushleft}}\lineskiplimit=6pt\lineskip=6pt $\displaystyle {step.latex()}$"
        yield r"\end{flushleft}"
    yield r"\end{enumerate}"


def render(reports: Iterable[Report], style: Style) -> str:
    page = document.build(reports, style, "~")
    title = rf"\textbf{{{_text(page.headline('~')[0])}}}"
    if isinstance(page.answer, Figure):
        title += f" ${page.answer.latex(page.is_equation)}$"
    rows = [
        (_text(label), formula.latex and f"${formula.latex}$", _cell(shown))
        for label, formula, shown in page.summary
    ]
    widest = max((_width(shown) for *_, shown in page.summary), default=0)
    summary = list(_tabular("llr", ("Quantity", "Formula", "Value"), rows, widest))
    grids = [line for grid in page.grids for line in _grid(grid)]
    lines = [_OPENING, rf"\begin{{flushleft}}{title}\end{{flushleft}}"]
    lines += grids + summary if page.answer is None else summary + grids
    lines += (line for where, steps in page.solutions for line in _solution(where, steps))
    lines += [
        r"\begin{description}",
        *(rf"\item[{tag}] {_text(text)}" for tag, text in page.remarks),
    ]
    return "\n".join([*lines, r"\end{description}", r"\treeboundend"]) + "\n"
