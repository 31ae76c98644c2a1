"""One JSON object a line, a line a combination."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from treebound_cli.core.digits import Side, decimal_text, exact_text, to_double
from treebound_cli.core.values import Value
from treebound_cli.render.text import READABLE_DIGITS, count_text, input_text
from treebound_cli.result import Report, Step, Style


def _number(value: Value, style: Style, side: Side = "nearest") -> dict[str, Any]:
    number: dict[str, Any] = {"value": to_double(value)}
    if exact := exact_text(value):
        number["exact"] = exact
    number["text"] = count_text(value, READABLE_DIGITS) or decimal_text(value, style.digits, side)
    return number


def _steps(steps: list[Step], style: Style) -> Iterator[dict[str, Any]]:
    from treebound_cli.render.formula import solution

    for step, worked in zip(steps, solution(steps, style, "~"), strict=True):
        result = {} if step.result is None else {"result": _number(step.result, style, step.side)}
        yield {"title": step.title, "text": worked.text(), "latex": worked.latex(), **result}


def _cell(cell: str | Value | None, style: Style) -> object:
    return cell if cell is None or isinstance(cell, str) else _number(cell, style)


def _object(report: Report, style: Style) -> dict[str, Any]:
    result, inputs = report.result, {**report.inputs, **report.result.defaults}
    found: dict[str, Any] = {
        "command": report.command,
        "answer": result.answer,
        "inputs": {name: input_text(value, as_fraction=True) for name, value in inputs.items()},
        "results": {
            key: _number(value, style, side) | ({"vacuous": True} if vacuous else {})
            for key, _, _, value, side, vacuous in result.quantities
            if value is not None
        },
        "assumptions": [
            {"id": id, "status": status, "text": text}
            for id, status, text, _ in result.assumptions()
        ],
        "notes": [f"{result.title}: {result.why_not}."] * bool(result.why_not) + list(result.notes),
    }
    if style.steps:
        found["steps"] = list(_steps(result.steps(), style))
    if table := result.table:
        rows = [[_cell(cell, style) for cell in row] for row in table.rows()]
        found["table"] = {"columns": list(table.columns), "rows": rows}
    if report.verdict:
        found["check"] = report.verdict._asdict()
    return found


def render(reports: Iterable[Report], style: Style) -> str:
    encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode
    return "".join(f"{encode(_object(report, style))}\n" for report in reports)
