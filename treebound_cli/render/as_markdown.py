"""GitHub-flavoured Markdown, with formulas as $math$."""

import re
from collections.abc import Iterable, Iterator, Sequence

from treebound_cli.render import document
from treebound_cli.render.document import Cell, Document
from treebound_cli.render.figures import Figure
from treebound_cli.render.formula import Written
from treebound_cli.render.text import encodable, has_unicode, printable
from treebound_cli.result import Report, Style

_MARKUP = re.compile(r"[\\`*\[\]|$~@]|(?<![^\W_])_|_(?![^\W_])|<(?!=)|&(?=[#\w])|:(?=[\w+-]+:|//)")


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", encodable(printable(text)))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: int) -> Iterator[str]:
    yield f"| {' | '.join(headings)} |"
    yield f"| {' | '.join(['---'] * left + ['---:'] * (len(headings) - left))} |"
    yield from (f"| {' | '.join(row)} |" for row in rows)
    yield ""


def _math(formula: Written) -> str:
    return f"${formula.latex}$" if formula.latex else ""


def _heading(heading: str | Written) -> str:
    return _text(heading) if isinstance(heading, str) else _math(heading)


def _lines(page: Document) -> Iterator[str]:
    about = "≈" if has_unicode() else "&asymp;"

    def cell(content: Cell) -> str:
        return content.text(about) if isinstance(content, Figure) else _text(content or "")

    title, answer = page.headline(about)
    yield f"**{f'{_text(title)} {answer}'.strip()}**\n"
    rows = ((_text(label), _math(formula), cell(figure)) for label, formula, figure in page.summary)
    summary = list(_table(document.SUMMARY_HEADINGS, rows, 2)) if page.summary else []
    grid: list[str] = []
    if page.grid:
        cells = (list(map(cell, row)) for row in page.grid.rows)
        grid += _table(list(map(_heading, page.grid.headings)), cells, page.grid.keys)
        if page.grid.caption:
            grid.append(f"{_text(page.grid.caption)}\n")
    yield from grid + summary if page.answer is None else summary + grid
    for where, steps in page.solutions:
        yield f"**{_text(where)}**\n"
        for number, step in enumerate(steps, 1):
            indent = " " * len(f"{number}. ")
            yield f"{number}. {_text(step.title)}:\n\n{indent}$${step.latex()}$$\n"
    yield from (f"- *{tag}*: {_text(text)}" for tag, text in page.remarks)


def render(reports: Iterable[Report], style: Style) -> Iterator[str]:
    return (f"{line}\n" for line in _lines(document.build(reports, style, not has_unicode())))
