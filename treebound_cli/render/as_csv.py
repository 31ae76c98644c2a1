"""A header of keys, and a row for each combination, tree or point."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from treebound_cli.core.values import Value
from treebound_cli.render.text import input_text, number_text, printable
from treebound_cli.result import Report, Style

_FORMULA = re.compile(r"(^|;)(?=\s*[=+\-@])(?!-?[\d.]+$)")

Row = dict[str, str]


def _text(label: str) -> str:
    """A spreadsheet runs a cell that starts like a formula, and may split cells at semicolons."""
    return _FORMULA.sub(r"\1'", printable(label))


def _cell(cell: str | Value | None, style: Style) -> str:
    if cell is None or isinstance(cell, str):
        return _text(cell or "")
    return number_text(cell, style.digits, exact=style.exact)


def _steps(report: Report, style: Style) -> str:
    from treebound_cli.render.formula import solution

    steps = solution(report.result.steps(), style, "~")
    return _text(" | ".join(f"{step.title}: {step.text()}" for step in steps))


def _rows(reports: Iterable[Report], style: Style, columns: dict[str, bool]) -> Iterator[Row]:
    """`columns` collects every key in order, and whether any row has it."""
    digits, exact = style.digits, style.exact
    previous: dict[str, tuple[Value, str]] = {}
    for report in reports:
        result, table = report.result, report.result.table
        row: Row = {}
        for name in report.varied:
            value = report.inputs[name]
            row[f"--{name}"] = _text(value.text) if hasattr(value, "text") else input_text(value)
        for key, _, _, value, side, vacuous in () if table else result.quantities:
            if value is None:
                columns.setdefault(key, False)
                continue
            earlier = previous.get(key)
            if earlier is None or earlier[0] is not value:
                earlier = previous[key] = value, number_text(value, digits, side, exact)
                columns[key] = True
            row[key] = earlier[1]
            if vacuous is not None and key == result.answer:
                row["vacuous"] = "true" if vacuous else "false"
        if not table:
            columns[result.answer] = True
        if style.steps:
            row["steps"] = _steps(report, style)
        if table:
            columns |= dict.fromkeys(table.columns, True)
            for cells in table.rows():
                yield row | {k: _cell(c, style) for k, c in zip(table.columns, cells, strict=True)}
                row.pop("steps", None)  # once is enough
        else:
            yield row


def render(reports: Iterable[Report], style: Style) -> str:
    columns: dict[str, bool] = {}
    rows = list(_rows(reports, style, columns))
    inputs = [key for key in rows[0] if key.startswith("--")]
    extras = [key for key in ("vacuous", "steps") if key in rows[0]]
    keys = [*inputs, *(key for key, is_used in columns.items() if is_used), *extras]
    # An input may share its name with a result, as --variance does.
    names = {key: f"input_{key[2:]}" if key[2:] in columns else key[2:] for key in inputs}
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([names.get(key, key) for key in keys])
    writer.writerows(map(row.get, keys) for row in rows)
    return text.getvalue()
