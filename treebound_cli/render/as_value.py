"""The answer alone, a line a combination."""

from collections.abc import Iterable, Iterator

from treebound_cli.numerics.digits import exact_text
from treebound_cli.refusal import Refusal
from treebound_cli.render.text import number_text
from treebound_cli.result import Report, Result, Style


def _line(result: Result, style: Style) -> str:
    if result.table and result.table.option:
        raise Refusal(
            f"{result.table.option} cannot be used with --value, which prints the answer alone",
            "use --format csv for its table",
        )
    if (value := result.value(result.answer)) is None:
        return ""
    if not style.exact:
        return number_text(value, style.digits, result.quantity(result.answer).side)
    if exact := exact_text(value):
        return exact
    raise Refusal(
        f"{result.answer} is not known as an exact fraction here",
        "leave out --exact; --digits N gives more digits",
    )


def render(reports: Iterable[Report], style: Style) -> Iterator[str]:
    return (f"{_line(report.result, style)}\n" for report in reports)
