"""For the terminal: the answer, Rich tables, the working and the assumptions.

Numbers never pass through Rich's wrapping, which would crop them, and text is never markup.
"""

import textwrap
from collections.abc import Iterable, Iterator

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from treebound_cli.render import document
from treebound_cli.render.document import Cell, Document, Grid
from treebound_cli.render.figures import Figure
from treebound_cli.render.solution import Working
from treebound_cli.render.text import encodable, has_unicode, printable
from treebound_cli.result import Report, Style

_TAG_STYLES = {"checked": "green", "assumed": "yellow", "omits": "magenta", "mark": "bold"}
_TAG_WIDTH = 9
_NARROWEST_LABEL = 15
_BORDER = 3  # a rule and its padding


def _safe(text: str) -> str:
    return encodable(printable(text))


class _Page:
    def __init__(self) -> None:
        self.console = Console(highlight=False, markup=False, emoji=False)
        self.width = max(20, self.console.width)
        self.about = "\u2248" if has_unicode() else "~"
        self.box = box.SQUARE if has_unicode() else box.ASCII2
        self.is_plain = self.console.color_system is None or self.console.no_color

    def styled(self, text: str, style: str) -> str:
        if not style or self.is_plain:
            return text
        with self.console.capture() as captured:
            self.console.print(Text(text, style), end="", soft_wrap=True)
        return captured.get()

    def wrapped(self, text: str, first: str = "", indent: str = "", joiners: str = "") -> list[str]:
        """No line breaks beside one of `joiners`."""
        wrapper = textwrap.TextWrapper(
            self.width, first, indent, break_long_words=False, break_on_hyphens=False
        )
        text = _safe(text)
        for sign in joiners:
            text = text.replace(f" {sign} ", f"\0{sign}\0")
        return [line.replace("\0", " ") for line in wrapper.wrap(text)]

    def headline(self, title: str, answer: str) -> Iterator[str]:
        is_short = not answer or len(title) + len(answer) < self.width
        lines = self.wrapped(f"{title} {answer}") if is_short else [*self.wrapped(title), answer]
        return (self.styled(line, "bold") for line in lines)

    def summary(self, page: Document) -> Iterator[str]:
        rows = [(label, form.text, figure.text(self.about)) for label, form, figure in page.summary]
        headed = [document.SUMMARY_HEADINGS, *rows]
        labels, formulas, values = (max(len(row[i]) for row in headed) for i in range(3))
        room = self.width - values - 2 * _BORDER - 1
        if room < 12:
            yield from (f"{label}: {value}" for label, _, value in rows)
            return
        # A label wraps more readably than a formula.
        formulas = min(formulas, room - min(labels, _NARROWEST_LABEL) - _BORDER)
        has_formulas = formulas >= max(len(word) for row in headed for word in row[1].split())
        table = Table(box=self.box, safe_box=False, header_style="" if self.is_plain else "bold")
        table.add_column(
            headed[0][0],
            width=min(labels, room - formulas - _BORDER if has_formulas else room),
            overflow="fold",
        )
        if has_formulas:
            table.add_column(headed[0][1], width=formulas)
        table.add_column(headed[0][2], width=values, no_wrap=True, style="cyan")
        for row in rows:
            table.add_row(*map(Text, row if has_formulas else row[::2]))
        with self.console.capture() as captured:
            self.console.print(table, width=self.width, crop=False)
        yield captured.get().removesuffix("\n")

    def cell(self, cell: Cell) -> str:
        return cell.text(self.about) if isinstance(cell, Figure) else _safe(cell or "")

    def grid(self, grid: Grid, is_sweep: bool) -> Iterator[str]:
        """Drawn with Rich's box but not its Table, which takes a minute for 100,000 rows."""
        columns = [[self.cell(row[i]) for row in grid.rows] for i in range(len(grid.headings))]
        measures = [
            len if "".join(c).replace(self.about, "").isascii() else cell_len for c in columns
        ]
        names = [name if isinstance(name, str) else name.text for name in grid.headings]
        widths = [
            max(*map(len, heading.split()), max(map(measure, column)))
            for heading, column, measure in zip(names, columns, measures, strict=True)
        ]
        for i, (column, measure) in enumerate(zip(columns, measures, strict=True)):
            is_text = isinstance(grid.rows[0][i], str) and i < grid.keys
            gaps = (" " * (widths[i] - measure(cell)) for cell in column)
            column[:] = [
                c + gap if is_text else gap + c for c, gap in zip(column, gaps, strict=True)
            ]
        headings = [
            textwrap.wrap(h, w, break_on_hyphens=False) for h, w in zip(names, widths, strict=True)
        ]
        blocks = grid.blocks([width + _BORDER for width in widths], self.width - 1)
        for block in blocks[:1] if is_sweep else blocks:
            yield from self.boxed(
                [headings[i] for i in block],
                [columns[i] for i in block],
                [widths[i] for i in block],
            )
        yield from self.wrapped(grid.caption)
        if is_sweep and len(blocks) > 1:
            hidden = ", ".join(names[len(blocks[0]) :]).lower()
            yield from self.wrapped(f"No room for: {hidden}. --format csv has every column.")

    def boxed(
        self, headings: list[list[str]], columns: list[list[str]], widths: list[int]
    ) -> Iterator[str]:
        bar, padded = self.box.mid_vertical, [width + 2 for width in widths]

        def line(cells: Iterable[str]) -> str:
            return f"{bar} {f' {bar} '.join(cells)} {bar}"

        yield self.box.get_top(padded)
        for up in range(max(map(len, headings)), 0, -1):
            words = (heading[-up] if up <= len(heading) else "" for heading in headings)
            yield line(self.styled(w.rjust(n), "bold") for w, n in zip(words, widths, strict=True))
        yield self.box.get_row(padded, "head")
        yield from map(line, zip(*columns, strict=True))
        yield self.box.get_bottom(padded)

    def solution(self, heading: str, steps: list[Working]) -> Iterator[str]:
        yield self.styled(_safe(heading), "bold")
        for number, step in enumerate(steps, 1):
            yield from self.wrapped(f"{step.title}:", f"{number:>2}. ", "    ")
            margin = "      "
            if len(margin + step.text()) <= self.width or not step.name.text:
                yield from self.wrapped(step.text(), margin, margin + "  ")
                continue
            name = step.name.text if len(step.name.text) < self.width // 4 else ""
            if not name:
                yield margin + step.name.text
            for position, form in enumerate(step.forms):
                first = f"{margin}{' ' * len(name) if position else name} "
                yield from self.wrapped(form.text, first, " " * (len(first) + 2))

    def remarks(self, remarks: list[tuple[str, str]]) -> Iterator[str]:
        for tag, text in remarks:
            first, *others = self.wrapped(text, " " * _TAG_WIDTH, " " * _TAG_WIDTH, "=−")
            yield self.styled(tag, _TAG_STYLES.get(tag, "")) + first[len(tag) :]
            yield from others


def _lines(content: Document) -> Iterator[str]:
    page, is_sweep = _Page(), content.answer is None
    yield from page.headline(*content.headline(page.about))
    if content.grid and is_sweep:
        yield from page.grid(content.grid, is_sweep)
    if content.summary:
        if is_sweep:
            yield "In every row:"
        yield from page.summary(content)
    if content.grid and not is_sweep:
        yield from page.grid(content.grid, is_sweep)
    for heading, steps in content.solutions:
        yield ""
        yield from page.solution(heading, steps)
    if content.solutions:
        yield ""
    yield from page.remarks(content.remarks)


def render(reports: Iterable[Report], style: Style) -> Iterator[str]:
    content = document.build(reports, style, not has_unicode(), on_screen=True)
    return (f"{line}\n" for line in _lines(content))
