"""A header of keys, and a row for each combination, tree or point."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from types import SimpleNamespace

from treebound_cli.numerics.values import FunctionOfB, Value
from treebound_cli.render.text import encodable, input_text, number_text, printable
from treebound_cli.result import Report, Style

_FORMULA = re.compile(r"(^|;)(?=\s*[=+\-@])(?!-?[\d.]+$)")
_line = csv.writer(SimpleNamespace(write=str), lineterminator="\n").writerow


def _text(label: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, and may split cells at semicolons."""
    return _FORMULA.sub(r"\1'", encodable(printable(label)))


def _cell(cell: str | Value | None, style: Style) -> str:
    if cell is None or isinstance(cell, str):
        return _text(cell or "")
    return number_text(cell, style.digits, exact=style.exact)


def _inputs(report: Report) -> list[str]:
    values = (report.inputs[name] for name in report.varied)
    return [_text(v.text) if isinstance(v, FunctionOfB) else input_text(v) for v in values]


def _steps(report: Report, style: Style) -> list[str]:
    if not style.steps:
        return []
    from treebound_cli.render.solution import solution

    steps = solution(report.result, style, is_ascii=True)
    return [_text(" | ".join(f"{step.title}: {step.text()}" for step in steps))]


def _header(report: Report, keys: Iterable[str], used: Iterable[str], style: Style) -> str:
    """An input may share its name with a result, as --variance does."""
    inputs = [f"input_{name}" if name in keys else name for name in report.varied]
    return str(_line([*inputs, *used, *(["steps"] if style.steps else [])]))


def _tables(reports: Iterable[Report], style: Style) -> Iterator[str]:
    for report in reports:
        inputs, steps, table = _inputs(report), _steps(report, style), report.result.table
        for row in table.rows() if table else ():
            yield _line([*inputs, *(_cell(cell, style) for cell in row), *steps])
            steps = ["" for _ in steps]  # once is enough


def render(reports: Iterable[Report], style: Style) -> Iterator[str]:
    remaining = iter(reports)
    first = next(remaining)
    if table := first.result.table:
        yield _header(first, table.columns, table.columns, style)
        yield from _tables(chain([first], remaining), style)
        return
    # Which keys have a column is known only after the last row.
    rows: list[tuple[list[str], dict[str, str], list[str]]] = []
    keys: dict[str, None] = {}
    for report in chain([first], remaining):
        result = report.result
        keys |= dict.fromkeys(quantity.key for quantity in result.quantities)
        cells = {result.answer: ""}
        for quantity, value in result.figures():
            cells[quantity.key] = number_text(value, style.digits, quantity.side, style.exact)
        if (answer := result.quantity(result.answer)).is_bound:
            cells["vacuous"] = "true" if result.is_vacuous(answer) else "false"
        rows.append((_inputs(report), cells, _steps(report, style)))
    used = [key for key in (*keys, "vacuous") if any(key in cells for _, cells, _ in rows)]
    yield _header(first, keys, used, style)
    yield from (_line([*inputs, *map(cells.get, used), *steps]) for inputs, cells, steps in rows)
