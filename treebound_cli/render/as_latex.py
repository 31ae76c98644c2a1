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
_ROWS_A_PAGE = 30
_COLUMNS_A_PAGE = 6
_LONG = 40  # digits that still fit a cell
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


def _cell(content: Cell) -> str:
    if not isinstance(content, Figure):
        return _text(content or "")
    if max(len(content.exact or ""), len(content.decimal or "")) > _LONG:
        return rf"\parbox{{6cm}}{{\raggedright ${content.latex()}$}}"
    return f"${content.latex()}$"


def _tabular(columns: str, headings: Sequence[str], rows: Sequence[Sequence[str]]) -> Iterator[str]:
    """In pieces, since a tabular cannot run over a page."""
    for start in range(0, len(rows), _ROWS_A_PAGE):
        yield r"\begin{center}\renewcommand{\arraystretch}{1.5}"
        yield rf"\begin{{tabular}}{{{columns}}}"
        yield rf"\hline {' & '.join(headings)} \\ \hline"
        yield from (rf"{' & '.join(row)} \\" for row in rows[start : start + _ROWS_A_PAGE])
        yield r"\hline \end{tabular}\end{center}"


def _grid(grid: document.Grid) -> Iterator[str]:
    step = max(1, _COLUMNS_A_PAGE - grid.keys)
    for start in range(grid.keys, len(grid.headings), step):
        block = [*range(grid.keys), *range(start, min(start + step, len(grid.headings)))]
        stacked = (
            r" \\ ".join(map(_text, re.findall(r"\S.{0,11}\b\S*|\S+", grid.headings[i])))
            for i in block
        )
        headings = [rf"\shortstack[r]{{{words}}}" for words in stacked]
        rows = [[_cell(row[i]) for i in block] for row in grid.rows]
        yield from _tabular("l" * grid.keys + "r" * (len(block) - grid.keys), headings, rows)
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
    summary = list(_tabular("llr", ("Quantity", "Formula", "Value"), rows))
    grids = [line for grid in page.grids for line in _grid(grid)]
    lines = [_OPENING, rf"\begin{{flushleft}}{title}\end{{flushleft}}"]
    lines += grids + summary if page.answer is None else summary + grids
    lines += (line for where, steps in page.solutions for line in _solution(where, steps))
    lines += [
        r"\begin{description}",
        *(rf"\item[{tag}] {_text(text)}" for tag, text in page.remarks),
    ]
    return "\n".join([*lines, r"\end{description}", r"\treeboundend"]) + "\n"
