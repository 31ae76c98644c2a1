"""LaTeX that needs no package, and that compiles both alone and inside another document."""

import re
from collections.abc import Iterable, Iterator, Sequence

from pylatexenc.latexencode import (
    RULE_REGEX,
    UnicodeToLatexConversionRule,
    UnicodeToLatexEncoder,
)

from treebound_cli.render import document
from treebound_cli.render.document import Cell
from treebound_cli.render.figures import Figure
from treebound_cli.render.solution import Working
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
# What every pdflatex can set with no package: most of Latin and Greek, and some signs.
_NO_GLYPH = re.compile("[^ -~À-ÏÑ-Ýß-ïñ-ýÿ-ăĆ-ďĒ-ėĚ-ĥĨ-ĭĽľŁ-ňŌ-řŚ-ťŨ-űŴ-žα-ξπρσ-ω−≤≥²·]")
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[
        UnicodeToLatexConversionRule(
            RULE_REGEX,
            [
                (re.compile("′"), "$'$"),
                (_NO_GLYPH, lambda found: f"{{[}}U+{ord(found[0]):04X}{{]}}"),
                (re.compile(r"[\[\]*]|-(?=-)"), r"{\g<0>}"),  # arguments of \\, and ligatures
                (re.compile('[|`"]'), lambda found: rf"\texttt{{\char{ord(found[0])}}}"),
            ],
        ),
        "defaults",
    ]
)


def _text(text: str) -> str:
    return str(_ENCODER.unicode_to_latex(printable(text)))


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
    stacks = [
        re.findall(r"\S.{0,11}\b\S*|\S+", heading) if isinstance(heading, str) else [heading.text]
        for heading in grid.headings
    ]
    headings = [
        r"\shortstack[r]{" + r" \\ ".join(map(_text, stack)) + "}"
        if isinstance(heading, str)
        else f"${heading.latex}$"
        for heading, stack in zip(grid.headings, stacks, strict=True)
    ]
    widths = [
        max(*map(len, stack), *map(_width, column))
        for stack, column in zip(stacks, zip(*grid.rows, strict=True), strict=True)
    ]
    for block in grid.blocks([min(w, _CELL_WIDTH) + _COLUMN_GAP for w in widths], _PAGE_WIDTH):
        rows = [[_cell(row[i]) for i in block] for row in grid.rows]
        columns = "l" * grid.keys + "r" * (len(block) - grid.keys)
        yield from _tabular(
            columns, [headings[i] for i in block], rows, max(widths[i] for i in block)
        )
    yield _text(grid.caption)


def _solution(heading: str, steps: list[Working]) -> Iterator[str]:
    yield rf"\par\noindent\textbf{{{_text(heading)}}}"
    yield r"\begin{enumerate}"
    for step in steps:
        yield rf"\item {_text(step.title)}:"
        # Inline, unlike a display, breaks a long line at its signs.
        yield rf"\begin{{flushleft}}\lineskiplimit=6pt\lineskip=6pt $\displaystyle {step.latex()}$"
        yield r"\end{flushleft}"
    yield r"\end{enumerate}"


def render(reports: Iterable[Report], style: Style) -> Iterator[str]:
    page = document.build(reports, style, is_ascii=False)
    title = rf"\textbf{{{_text(page.headline('~')[0])}}}"
    if isinstance(page.answer, Figure):
        title += f" ${page.answer.latex(page.is_equation)}$"
    rows = [
        (_text(label), f"${formula.latex}$" if formula.latex else "", _cell(shown))
        for label, formula, shown in page.summary
    ]
    widest = max((_width(shown) for *_, shown in page.summary), default=0)
    summary = list(_tabular("llr", document.SUMMARY_HEADINGS, rows, widest))
    grids = list(_grid(page.grid)) if page.grid else []
    lines = [_OPENING, rf"\begin{{flushleft}}{title}\end{{flushleft}}"]
    lines += grids + summary if page.answer is None else summary + grids
    lines += (line for where, steps in page.solutions for line in _solution(where, steps))
    lines += [
        r"\begin{description}",
        *(rf"\item[{tag}] {_text(text)}" for tag, text in page.remarks),
    ]
    return (f"{line}\n" for line in (*lines, r"\end{description}", r"\treeboundend"))
