"""What a reader is shown, in order, whether as a terminal table, Markdown or LaTeX."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from treebound_cli.core.values import Value
from treebound_cli.render import figures, formula
from treebound_cli.render.figures import Figure
from treebound_cli.render.formula import Working, Written
from treebound_cli.render.text import input_text
from treebound_cli.result import Assumption, Quantity, Report, Style, Table

_LONGEST_HEADLINE = 10_000  # digits of a count
_STATUSES = ("checked", "assumed", "omits")

Cell = str | Figure | None


class Grid(NamedTuple):
    headings: list[str]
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
    grids: list[Grid]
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
        return self.title + ":" * (not self.is_equation), self.answer.text(about, self.is_equation)


def _figure(quantity: Quantity, value: Value, style: Style, **options: int) -> Figure:
    shown = figures.figure(value, style, quantity.side, **options)
    return shown._replace(vacuous=bool(quantity.vacuous))


def _table(table: Table, style: Style, on_screen: bool) -> Grid:
    rows = table.rows()
    is_cut = on_screen and table.on_screen is not None
    if is_cut:
        rows = [rows[i] for i in table.on_screen or ()]
    cells: list[list[Cell]] = [
        [c if c is None or isinstance(c, str) else figures.compact(c, style) for c in row]
        for row in rows
    ]
    caption = table.caption if is_cut or table.on_screen is None else ""
    return Grid(list(table.columns.values()), cells, 1, caption)


def _solution(report: Report, style: Style, about: str) -> list[tuple[str, list[Working]]]:
    if not style.steps:
        return []
    return [(_where(report), formula.solution(report.result.steps(), style, about))]


def _where(report: Report) -> str:
    return ", ".join(f"{name} = {input_text(report.inputs[name])}" for name in report.varied)


def _remarks(
    report: Report, notes: Iterable[str], assumptions: Sequence[Assumption], is_rounded_out: bool
) -> list[tuple[str, str]]:
    remarks = [("note", note) for note in notes]
    if is_rounded_out:
        remarks.append(("note", "Upper bounds are rounded up, and lower bounds down."))
    if defaults := report.result.defaults:
        used = (
            f"--{name.replace('_', '-')} {input_text(value)}" for name, value in defaults.items()
        )
        remarks.append(("default", ", ".join(used)))
    ordered = sorted(assumptions, key=lambda assumption: _STATUSES.index(assumption.status))
    return remarks + [(assumption.status, assumption.text) for assumption in ordered]


def _single(report: Report, style: Style, about: str, on_screen: bool) -> Document:
    result, verdict = report.result, report.verdict
    answer: Figure | str = result.why_not
    summary, notes, is_rounded_out = [], list(result.notes), False
    for quantity in result.quantities:
        if quantity.value is None:
            continue
        shown = _figure(quantity, quantity.value, style)
        summary.append((quantity.label, formula.written(quantity.formula), shown))
        is_rounded_out |= shown.is_rounded and quantity.side != "nearest"
        if quantity.key == result.answer:
            answer = _figure(quantity, quantity.value, style, longest=_LONGEST_HEADLINE)
            if answer.vacuous:
                notes.append("A vacuous bound is true but says nothing: it spans the whole range.")
    remarks = _remarks(report, notes, result.assumptions(), is_rounded_out)
    if verdict:
        remarks[:0] = [("mark", text) for text in verdict.explanations]
    grids = [_table(result.table, style, on_screen)] if result.table else []
    return Document(result.title, answer, summary, grids, _solution(report, style, about), remarks)


class _Sweep:
    """Gathers a row a combination, and each note and assumption once."""

    def __init__(self) -> None:
        self.rows: list[dict[str, Cell]] = []
        self.labels: dict[str, str] = {}
        self.notes: dict[str, list[str]] = {}
        self.assumptions: dict[str, Assumption] = {}
        self.is_rounded_out = False
        self._previous: dict[str, tuple[Quantity, Figure]] = {}

    def add(self, report: Report, style: Style) -> None:
        result = report.result
        row: dict[str, Cell] = {f"--{n}": _input(report.inputs[n]) for n in report.varied}
        for quantity in result.quantities:
            self.labels.setdefault(quantity.key, quantity.label)
            if quantity.value is not None:
                row[quantity.key] = self._cell(quantity, quantity.value, style)
        if result.why_not:
            row[result.answer] = result.why_not.partition(",")[0]
        self.rows.append(row)
        for note in result.notes:
            self.notes.setdefault(note, []).append(_where(report))
        for assumption in result.assumptions():
            first = self.assumptions.setdefault(assumption.id, assumption)
            if first.text != assumption.text and assumption.general:
                self.assumptions[assumption.id] = assumption._replace(text=assumption.general)

    def _cell(self, quantity: Quantity, value: Value, style: Style) -> Figure:
        earlier = self._previous.get(quantity.key)
        if earlier and earlier[0].value is value and earlier[0].vacuous == quantity.vacuous:
            return earlier[1]
        shown = figures.compact(value, style, quantity.side)
        shown = shown._replace(vacuous=True) if quantity.vacuous else shown
        self.is_rounded_out |= shown.is_rounded and quantity.side != "nearest"
        self._previous[quantity.key] = quantity, shown
        return shown

    def located_notes(self) -> Iterable[str]:
        for note, places in self.notes.items():
            more = f" and {len(places) - 3:,} more" if len(places) > 3 else ""
            everywhere = len(places) == len(self.rows)
            yield note if everywhere else f"At {'; '.join(places[:3])}{more}: {note}"


def _input(value: object) -> Cell:
    return value.text if hasattr(value, "text") else Figure(input_text(value), None)


def _sweep(reports: Iterable[Report], style: Style, about: str) -> Document:
    sweep, solutions = _Sweep(), []
    for report in reports:
        sweep.add(report, style)
        solutions += _solution(report, style, about)
    result, first = report.result, sweep.rows[0]
    others = [key for key in sweep.labels if key != result.answer]
    # What is the same in every row is shown once, above the rows.
    varying = [key for key in others if any(row.get(key) != first.get(key) for row in sweep.rows)]
    summary = [
        (
            quantity.label,
            formula.written(quantity.formula),
            _figure(quantity, quantity.value, style),
        )
        for quantity in result.quantities
        if quantity.key in others and quantity.key not in varying and quantity.value is not None
    ]
    inputs = [f"--{name}" for name in report.varied]
    varying = [k for k in varying if any(row.get(k) != row.get(f"--{k}") for row in sweep.rows)]
    keys = [*inputs, result.answer, *varying]
    headings = [key.replace("_", "-") if key in inputs else sweep.labels[key] for key in keys]
    grid = Grid(headings, [[row.get(key) for key in keys] for row in sweep.rows], len(inputs))
    assumptions = list(sweep.assumptions.values())
    remarks = _remarks(report, sweep.located_notes(), assumptions, sweep.is_rounded_out)
    title = f"{sweep.labels[result.answer]}, by {' and '.join(report.varied).replace('_', ' ')}"
    return Document(title, None, summary, [grid], solutions, remarks)


def build(reports: Iterable[Report], style: Style, about: str, on_screen: bool = False) -> Document:
    """`about` marks an inexact figure in plain text."""
    remaining = iter(reports)
    first = next(remaining)
    if first.varied:
        return _sweep(chain([first], remaining), style, about)
    return _single(first, style, about, on_screen)
