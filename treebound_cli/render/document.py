"""What a reader is shown, in order, whether as a terminal table, Markdown or LaTeX."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from treebound_cli.numerics.values import FunctionOfB, Value
from treebound_cli.render import figures
from treebound_cli.render.figures import Figure
from treebound_cli.render.formula import Writer, Written
from treebound_cli.render.solution import Working, solution
from treebound_cli.render.text import input_text
from treebound_cli.result import Assumption, Quantity, Report, Result, Style, Table

_LONGEST_HEADLINE = 10_000  # digits of a count
_ROWS_BESIDE_A_PLOT = 6
_STATUSES = ("checked", "assumed", "omits")
_ROUNDED = {"upper": "rounded up", "lower": "rounded down"}

Cell = str | Figure | None
SUMMARY_HEADINGS = ("Quantity", "Formula", "Value")


class Grid(NamedTuple):
    headings: list[str | Written]  # a label, or a swept input's symbol
    rows: list[list[Cell]]
    keys: int  # how many columns say which row this is
    caption: str = ""

    def blocks(self, widths: Sequence[int], room: float) -> list[list[int]]:
        """The columns in groups that each fit the room, and each begin with the keys."""
        blocks = [list(range(self.keys))]
        for column in range(self.keys, len(widths)):
            needed = sum(widths[i] for i in (*blocks[-1], column))
            if needed > room and len(blocks[-1]) > self.keys:
                blocks.append(list(range(self.keys)))
            blocks[-1].append(column)
        return blocks


class Document(NamedTuple):
    title: str
    answer: Figure | str | None  # a figure, or why there is none; None for a sweep
    summary: list[tuple[str, Written, Figure]]
    grid: Grid | None
    solutions: list[tuple[str, list[Working]]]
    remarks: list[tuple[str, str]]  # a tag such as "assumed", and its sentence

    @property
    def is_equation(self) -> bool:
        """Whether "title = answer" reads well, which it does not after a number."""
        return not self.title[-1].isdigit()

    def headline(self, about: str) -> tuple[str, str]:
        """The title, and what follows it after a space."""
        if not isinstance(self.answer, Figure):
            return f"{self.title}: {self.answer}" if self.answer else self.title, ""
        title = self.title if self.is_equation else f"{self.title}:"
        return title, self.answer.text(about, self.is_equation)


def _marked(figure: Figure, result: Result, quantity: Quantity) -> Figure:
    return figure._replace(remark="vacuous") if result.is_vacuous(quantity) else figure


def _input(value: object) -> Cell:
    return value.text if isinstance(value, FunctionOfB) else Figure(input_text(value), None)


def _digits(cell: Cell) -> str | None:
    return cell.exact or cell.decimal if isinstance(cell, Figure) else cell


class _Builder:
    def __init__(self, style: Style, is_ascii: bool, on_screen: bool) -> None:
        self.style, self.is_ascii, self.on_screen = style, is_ascii, on_screen
        self.write = Writer(is_ascii, style.notation)

    def summary_row(
        self, result: Result, quantity: Quantity, value: Value
    ) -> tuple[str, Written, Figure]:
        formula = " == ".join(filter(None, (quantity.symbol, quantity.formula)))
        figure = _marked(figures.figure(value, self.style, quantity.side), result, quantity)
        return quantity.label, self.write(formula), figure

    def table(self, table: Table) -> Grid:
        is_cut = self.on_screen and table.on_screen is not None
        rows = map(table.row, table.on_screen()) if is_cut and table.on_screen else table.rows()
        cells: list[list[Cell]] = [
            [c if c is None or isinstance(c, str) else figures.compact(c, self.style) for c in row]
            for row in rows
        ]
        caption = table.caption if is_cut or table.on_screen is None else ""
        return Grid(list(table.columns.values()), cells, 1, caption)

    def where(self, report: Report) -> str:
        named = (
            (self.write(symbol).text, report.inputs[key]) for key, symbol in report.varied.items()
        )
        return ", ".join(f"{symbol} = {input_text(value)}" for symbol, value in named)

    def solutions(self, report: Report) -> list[tuple[str, list[Working]]]:
        if not self.style.steps:
            return []
        heading = (
            f"Worked solution for {self.where(report)}" if report.varied else "Worked solution"
        )
        return [(heading, solution(report.result, self.style, self.is_ascii))]

    def single(self, report: Report) -> Document:
        result = report.result
        answer: Figure | str = result.why_not
        quantity, value = result.quantity(result.answer), result.value(result.answer)
        if value is not None:
            answer = figures.figure(value, self.style, quantity.side, _LONGEST_HEADLINE)
            if answer.is_rounded:
                answer = answer._replace(remark=_ROUNDED.get(quantity.side, ""))
            answer = _marked(answer, result, quantity)
        marks = [("mark", " ".join(report.verdict.explanations))] if report.verdict else []
        return Document(
            result.title,
            answer,
            [self.summary_row(result, *figure) for figure in result.figures()],
            self.table(result.table) if result.table else None,
            self.solutions(report),
            marks + _remarks(result.all_notes(), result.assumptions()),
        )

    def sweep(self, reports: Iterable[Report]) -> Document:
        rows: list[dict[str, Cell]] = []
        labels: dict[str, str] = {}
        notes: dict[str, list[str]] = {}
        assumptions: dict[str, Assumption] = {}
        solutions = []
        for report in reports:
            result = report.result
            rows.append({f"--{name}": _input(report.inputs[name]) for name in report.varied})
            labels |= {quantity.key: quantity.label for quantity in result.quantities}
            for quantity, value in result.figures():
                cell = figures.compact(value, self.style, quantity.side)
                rows[-1][quantity.key] = _marked(cell, result, quantity)
            if result.why_not:
                rows[-1][result.answer] = result.why_not.partition(",")[0]
            for note in result.all_notes():
                notes.setdefault(note, []).append(self.where(report))
            for assumption in result.assumptions():
                first = assumptions.setdefault(assumption.id, assumption)
                if first.text != assumption.text and assumption.general:
                    assumptions[assumption.id] = assumption._replace(text=assumption.general)
            solutions += self.solutions(report)

        # What is the same in every row is shown once, and what repeats an input not at all.
        others = [key for key in labels if key != result.answer]
        varying = [key for key in others if any(row.get(key) != rows[0].get(key) for row in rows)]
        constant = [(q, v) for q, v in result.figures() if q.key in others and q.key not in varying]
        inputs = [f"--{name}" for name in report.varied]
        keys = [result.answer]
        for key in varying:
            if all(
                any(_digits(row.get(key)) != _digits(row.get(shown)) for row in rows)
                for shown in inputs + keys
            ):
                keys.append(key)
        symbols = [self.write(symbol) for symbol in report.varied.values()]
        cells = [[row.get(key) for key in inputs + keys] for row in rows]
        grid = Grid([*symbols, *(labels[key] for key in keys)], cells, len(inputs))
        located = [_located(note, places, len(rows)) for note, places in notes.items()]
        return Document(
            f"{labels[result.answer]}, by {' and '.join(symbol.text for symbol in symbols)}",
            None,
            [self.summary_row(result, *figure) for figure in constant],
            _thinned(grid) if self.style.has_plot else grid,
            solutions,
            _remarks(located, assumptions.values()),
        )


def _thinned(grid: Grid) -> Grid:
    """So that a long sweep and its plot fit one screen."""
    last, steps = len(grid.rows) - 1, _ROWS_BESIDE_A_PLOT - 1
    if last < 2 * steps:
        return grid
    caption = f"{steps + 1} of the {last + 1:,} rows; without --plot all are listed."
    rows = [grid.rows[last * step // steps] for step in range(steps + 1)]
    return grid._replace(rows=rows, caption=caption)


def _located(note: str, places: list[str], rows: int) -> str:
    more = f" and {len(places) - 3:,} more" if len(places) > 3 else ""
    return note if len(places) == rows else f"At {'; '.join(places[:3])}{more}: {note}"


def _remarks(notes: Iterable[str], assumptions: Iterable[Assumption]) -> list[tuple[str, str]]:
    ordered = sorted(assumptions, key=lambda assumption: _STATUSES.index(assumption.status))
    return [("note", note) for note in notes] + [(a.status, a.text) for a in ordered]


def build(
    reports: Iterable[Report], style: Style, is_ascii: bool, on_screen: bool = False
) -> Document:
    builder, remaining = _Builder(style, is_ascii, on_screen), iter(reports)
    first = next(remaining)
    return builder.sweep(chain([first], remaining)) if first.varied else builder.single(first)
