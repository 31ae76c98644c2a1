"""A number as a reader sees it: the exact form while that is short, and a marked decimal."""

import re
from fractions import Fraction
from typing import NamedTuple

from treebound_cli.numerics.digits import DOUBLE_DIGITS, Side, decimal_text, exact_text, is_rounded
from treebound_cli.numerics.values import Real, Value, height
from treebound_cli.render.text import READABLE_DIGITS, count_text
from treebound_cli.result import Style

_READABLE_FRACTION = 11  # characters


class Figure(NamedTuple):
    exact: str | None
    decimal: str | None
    is_rounded: bool = False
    remark: str = ""  # such as "vacuous"

    def text(self, about: str, as_result: bool = False) -> str:
        """13/4 = 3.25, or ~ 1.80278. As a result it opens with its sign of equality."""
        text = self._joined(self.exact, self.decimal, about, as_result)
        return f"{text} ({self.remark})" if self.remark else text

    def latex(self, as_result: bool = False) -> str:
        exact, decimal = (part and number_latex(part) for part in (self.exact, self.decimal))
        latex = self._joined(exact, decimal, r"\approx", as_result)
        return rf"{latex}\ \mbox{{({self.remark})}}" if self.remark else latex

    def _joined(self, exact: str | None, decimal: str | None, about: str, as_result: bool) -> str:
        parts = [f"= {exact}"] if exact else []
        if decimal:
            parts.append(f"{about if self.is_rounded else '='} {decimal}")
        return " ".join(parts) if as_result else " ".join(parts).removeprefix("= ")


def number_latex(number: str) -> str:
    if "/" in number:
        return re.sub(r"(\d+)/(\d+)", r"\\frac{\1}{\2}", number)
    mantissa, has_exponent, exponent = number.partition("e")
    if has_exponent:
        power = int(exponent)
        return rf"{mantissa} \times 10^{{{power}}}"
    return r"\allowbreak ".join(re.findall(".{1,10}", number)) if len(number) > 25 else number


def figure(
    value: Value, style: Style, side: Side = "nearest", longest: int = READABLE_DIGITS
) -> Figure:
    if whole := count_text(value, None if style.exact else longest):
        return Figure(whole, None)
    decimal, rounded = decimal_text(value, style.digits, side), is_rounded(value, style.digits)
    exact = None
    if isinstance(value, Fraction) and (style.exact or height(value) < 64):
        exact = exact_text(value) or ""
        if value.denominator == 1 and (style.exact or len(exact) <= _READABLE_FRACTION):
            return Figure(exact, None)
        exact = exact if style.exact or len(exact) <= _READABLE_FRACTION else None
    return Figure(exact, decimal, rounded)


def compact(value: Value, style: Style, side: Side = "nearest") -> Figure:
    """One form only, for a cell of a long table."""
    full = figure(value, style, side)
    if full.exact and (style.exact or not full.decimal):
        return Figure(full.exact, None)
    return Figure(None, full.decimal, full.is_rounded)


def operand(value: Value, style: Style, side: Side) -> Figure:
    """One form only, for a formula: exact if either form is, and then the decimal."""
    if isinstance(value, Real):  # LaTeX cannot break a line inside a root or a fraction
        style = style._replace(digits=min(style.digits, DOUBLE_DIGITS))
    full = figure(value, style, side)
    if full.exact and (full.is_rounded or not full.decimal or len(full.decimal) > 6):
        return Figure(full.exact, None)
    return Figure(None, full.decimal, full.is_rounded)
