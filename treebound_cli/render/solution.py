"""A worked solution: each step's formula, the formula with the numbers put in, and the result."""

from typing import NamedTuple

from treebound_cli.numerics.digits import Side, magnitude
from treebound_cli.numerics.values import Value
from treebound_cli.render import figures
from treebound_cli.render.formula import Writer, Written
from treebound_cli.result import Result, Style

_LONGEST = 30  # digits


class Working(NamedTuple):
    """A step's left-hand side, and each form that it is then equal to."""

    title: str
    name: Written
    forms: list[Written]  # each opens with its sign of equality, if there is a name
    value: Value | None = None
    side: Side = "nearest"

    def text(self) -> str:
        return " ".join(part.text for part in (self.name, *self.forms)).strip()

    def latex(self) -> str:
        return " ".join(part.latex for part in (self.name, *self.forms)).strip()


def _equal_to(form: Written, about: str | None) -> Written:
    if about:
        return Written(f"{about} {form.text}", rf"\approx {form.latex}")
    return Written(f"= {form.text}", f"= {form.latex}")


def solution(result: Result, style: Style, is_ascii: bool) -> list[Working]:
    steps, known = result.steps(), result.known_symbols()
    write, about = Writer(is_ascii, style.notation), "~" if is_ascii else "≈"
    # A bound that a later step uses is rounded there as it was where it was found.
    sides = {step.name: step.side for step in steps}
    worked = []
    for step in steps:
        name, general = write(step.name), write(step.formula)
        if not step.name:
            worked.append(Working(step.title, name, [general]))
            continue
        symbols = known | {k: value for k, value in step.symbols.items() if value is not None}
        value = symbols.pop(step.name)
        numbers = {
            k: figures.operand(v, style, sides.get(k, "nearest")) for k, v in symbols.items()
        }
        put_in = Writer(is_ascii, style.notation, numbers)
        digits = max(style.digits, min(_LONGEST, magnitude(value) + 3) if step.has_decimals else 0)
        figure = figures.figure(value, style._replace(digits=digits), step.side)
        numeric = put_in(step.formula)
        forms = [_equal_to(general, None)] if step.formula else []
        is_new = numeric.text.replace("−", "-") not in (figure.exact, figure.decimal)
        if is_new and numeric.text != general.text:
            is_rounded = any(number.is_rounded for number in put_in.used)
            forms.append(_equal_to(numeric, about if is_rounded else None))
        forms.append(Written(figure.text(about, as_result=True), figure.latex(as_result=True)))
        worked.append(Working(step.title, name, forms, value, step.side))
    return worked
