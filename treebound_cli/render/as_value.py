"""The answer alone, a line a combination."""

from collections.abc import Iterable

from treebound_cli.core.digits import exact_text
from treebound_cli.core.refusal import Refusal
from treebound_cli.render.text import number_text
from treebound_cli.result import Report, Style


def _line(report: Report, style: Style) -> str:
    if (table := report.result.table) and table.option:
        raise Refusal(
            f"{table.option} cannot be used with --value, which prints the answer alone",
            "use --format csv for its table",
        )
    answer = report.result.find(report.result.answer)
    if answer is None or answer.value is None:
        return ""
    if not style.exact:
        return number_text(answer.value, style.digits, answer.side)
    if exact := exact_text(answer.value):
        return exact
    raise Refusal(
        f"{answer.key} is not known as an exact fraction here",
        "leave out --exact; --digits N gives more digits",
    )


def render(reports: Iterable[Report], style: Style) -> str:
    return "".join(f"{_line(report, style)}\n" for report in reports)
