"""One JSON object a line, a line a combination."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from treebound_cli.numerics.digits import Side, decimal_text, exact_text, to_double
from treebound_cli.numerics.values import Count, Value
from treebound_cli.render.text import READABLE_DIGITS, count_text, input_text
from treebound_cli.result import Report, Result, Style

_encode = json.JSONEncoder(allow_nan=False, check_circular=False).encode


def _number(
    value: Value, style: Style, side: Side = "nearest", is_step: bool = False
) -> dict[str, Any]:
    """A step never writes out a count that only its logarithm is needed of."""
    number: dict[str, Any] = {"value": to_double(value)}
    is_too_long = is_step and isinstance(value, Count) and value.length() > READABLE_DIGITS
    if not is_too_long and (exact := exact_text(value)):
        number["exact"] = exact
    number["text"] = count_text(value, READABLE_DIGITS) or decimal_text(value, style.digits, side)
    return number


def _steps(result: Result, style: Style) -> Iterator[dict[str, Any]]:
    from treebound_cli.render.solution import solution

    for step in solution(result, style, is_ascii=True):
        value = (
            {} if step.value is None else {"result": _number(step.value, style, step.side, True)}
        )
        yield {"title": step.title, "text": step.text(), "latex": step.latex(), **value}


def _object(report: Report, style: Style) -> dict[str, Any]:
    result, inputs = report.result, {**report.inputs, **report.result.defaults}
    results = {}
    for quantity, value in result.figures():
        results[quantity.key] = _number(value, style, quantity.side)
        if result.is_vacuous(quantity):
            results[quantity.key]["vacuous"] = True
    why_not = [f"{result.title}: {result.why_not}."] if result.why_not else []
    found: dict[str, Any] = {
        "command": report.command,
        "answer": result.answer,
        "inputs": {name: input_text(value, as_fraction=True) for name, value in inputs.items()},
        "results": results,
        "assumptions": [
            {"id": a.id, "status": a.status, "text": a.text} for a in result.assumptions()
        ],
        "notes": why_not + result.all_notes(),
    }
    if style.steps:
        found["steps"] = list(_steps(result, style))
    if report.verdict:
        found["check"] = report.verdict._asdict()
    return found


def render(reports: Iterable[Report], style: Style) -> Iterator[str]:
    for report in reports:
        text, table = _encode(_object(report, style)), report.result.table
        if table is None:
            yield f"{text}\n"
            continue
        # A row at a time, since a table may have millions.
        yield f'{text[:-1]}, "table": {{"columns": {_encode(list(table.columns))}, "rows": ['
        for number, row in enumerate(table.rows()):
            cells = [c if c is None or isinstance(c, str) else _number(c, style) for c in row]
            yield f", {_encode(cells)}" if number else _encode(cells)
        yield "]}}\n"
