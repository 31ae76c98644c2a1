"""GitHub-flavoured Markdown, with formulas as $math$."""

import re
from collections.abc import Iterable, Iterator, Sequence

from treebound_cli.render import document
from treebound_cli.render.document import Cell
from treebound_cli.render.figures import Figure
from treebound_cli.render.text import has_unicode, printable
from treebound_cli.result import Report, Style

_MARKUP = re.compile(r"[\\`*\[\]|$~@]|(?<![^\W_])_|_(?![^\W_])|<(?!=)|&(?=[#\w])|:(?=[\w+-]+:|//)")


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(text))


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], left: int) -> Iterator[str]:
    yield f"| {' | '.join(headings)} |"
    yield f"| {' | '.join(['---'] * left + ['---:'] * (len(headings) - left))} |"
    yield from (f"| {' | '.join(row)} |" for row in rows)
    yield ""


def render(reports: Iterable[Report], style: Style) -> str:
    about = "\u2248" if has_unicode() else "&asymp;"

    def cell(content: Cell) -> str:
        return content.text(about) if isinstance(content, Figure) else _text(content or "")

    page = document.build(reports, style, about)
    title, answer = page.headline(about)
    lines = [f"**{f'{_text(title)} {answer}'.strip()}**", ""]
    summary = [
        (_text(label), formula.latex and f"${formula.latex}$", cell(shown))
        for label, formula, shown in page.summary
    ]
    tables = [list(_table(("Quantity", "Formula", "Value"), summary, 2))] * bool(summary)
    for grid in page.grids:
        rows = (list(map(cell, row)) for row in grid.rows)
        table = list(_table(list(map(_text, grid.headings)), rows, grid.keys))
        tables.insert(
            0 if page.answer is None else 1, table + [_text(grid.caption), ""] * bool(grid.caption)
        )
    lines += (line for table in tables for line in table)
    for where, steps in page.solutions:
        lines += [f"**Worked solution{' for ' * bool(where)}{_text(where)}**", ""]
        for number, step in enumerate(steps, 1):
            indent = " " * len(f"{number}. ")
            lines += [f"{number}. {_text(step.title)}:", "", f"{indent}$${step.latex()}$$", ""]
    lines += (f"- *{tag}*: {_text(text)}" for tag, text in page.remarks)
    return "\n".join(lines) + "\n"
