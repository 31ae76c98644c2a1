"""One description of a formula, written as a Python expression, to text and to LaTeX.

Beyond arithmetic it knows v[b] for a subscript, names such as epsilon and g_hat, `==`, `|` for
"given", `...`, Sum(term, condition), largest(p, condition), sqrt, ceil, floor, binom and limit.
"""

import ast
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from treebound_cli.core.digits import Side
from treebound_cli.render import figures
from treebound_cli.render.figures import Figure
from treebound_cli.result import Step, Style

_RELATION, _SUM, _SIGNED, _PRODUCT, _POWER, _ATOM = range(6)
_GREEK = {"epsilon": r"\varepsilon"} | {
    name: f"\\{name}" for name in ("delta", "eta", "mu", "rho", "tau", "Pi")
}
_ACCENTS = {"hat": ("{}_hat", r"\hat{{{}}}"), "star": ("{}*", "{}^*"), "prime": ("{}'", "{}'")}
_RELATIONS: dict[type, tuple[str, str]] = {
    ast.Eq: ("=", "="),
    ast.Lt: ("<", "<"),
    ast.LtE: ("<=", r"\le"),
    ast.GtE: (">=", r"\ge"),
    ast.BitOr: ("|", r"\mid"),
}
_LATEX_CALLS = {
    "sqrt": r"\sqrt{{{0}}}",
    "ceil": r"\left\lceil {0} \right\rceil",
    "floor": r"\left\lfloor {0} \right\rfloor",
    "binom": r"{{{0} \choose {1}}}",
    "limit": r"\lim_{{B \to \infty}} \left({0}\right)",
    "largest": r"\max\left\{{{0} : {1}\right\}}",
}
_TEXT_CALLS = {"largest": "max{{{0} : {1}}}"}


class Written(NamedTuple):
    text: str
    latex: str
    binding: int = _ATOM

    def at_least(self, binding: int) -> "Written":
        if self.binding >= binding:
            return self
        return Written(f"({self.text})", rf"\left({self.latex}\right)")


def _name(name: str) -> Written:
    stem, _, accent = name.partition("_")
    latex = _GREEK.get(stem) or (stem if len(stem) == 1 else rf"\mathrm{{{stem}}}")
    text_form, latex_form = _ACCENTS.get(accent, ("{}", "{}"))
    return Written(text_form.format(stem), latex_form.format(latex))


def _number(figure: Figure) -> Written:
    text = figure.exact or figure.decimal or ""
    is_compound = "/" in text or "e" in text
    binding = _SIGNED if text.startswith("-") else _PRODUCT if is_compound else _ATOM
    return Written(text, figures.number_latex(text), binding)


class _Writer:
    def __init__(self, numbers: Mapping[str, Figure]) -> None:
        self.numbers = {ast.dump(parse(symbol)): figure for symbol, figure in numbers.items()}
        self.used: list[Figure] = []

    def write(self, node: ast.expr) -> Written:
        if self.numbers and (figure := self.numbers.get(ast.dump(node))):
            self.used.append(figure)
            return _number(figure)
        match node:
            case ast.Constant(value):
                return (
                    Written("...", r"\cdots") if value is ... else Written(str(value), str(value))
                )
            case ast.Name(name):
                return _name(name)
            case ast.Subscript(base, index):
                return _subscript(self.write(base), index)
            case ast.UnaryOp(_, operand):
                inner = self.write(operand).at_least(_PRODUCT)
                return Written(f"-{inner.text}", f"-{inner.latex}", _SIGNED)
            case ast.BinOp(left, operator, right):
                return self.binary(self.write(left), operator, self.write(right))
            case ast.Compare(left, operators, others):
                written = self.write(left)
                for relation, other in zip(operators, others, strict=True):
                    written = _related(written, type(relation), self.write(other))
                return written
            case ast.Call(function, arguments):
                return self.call(function, [self.write(argument) for argument in arguments])
        raise ValueError(f"not a formula: {ast.unparse(node)}")

    def binary(self, left: Written, operator: ast.operator, right: Written) -> Written:
        if isinstance(operator, ast.BitOr):
            return _related(left, ast.BitOr, right)
        if isinstance(operator, ast.Add | ast.Sub):
            sign, after = "+" if isinstance(operator, ast.Add) else "-", right.at_least(_PRODUCT)
            return Written(
                f"{left.text} {sign} {after.text}", f"{left.latex} {sign} {after.latex}", _SUM
            )
        if isinstance(operator, ast.Pow):
            base, power = left.at_least(_ATOM), right.at_least(_ATOM).text
            return Written(f"{base.text}^{power}", f"{base.latex}^{{{right.latex}}}", _POWER)
        before = left.at_least(_SIGNED)
        binding = min(before.binding, _PRODUCT)
        if isinstance(operator, ast.Div):
            top = left.at_least(_POWER) if left.text.replace("/", "", 1).isdigit() else before
            text = f"{top.text}/{right.at_least(_POWER).text}"
            return Written(text, rf"\frac{{{left.latex}}}{{{right.latex}}}", binding)
        after = right.at_least(_PRODUCT)
        is_fraction = "/" in after.text and after.binding == _PRODUCT
        times = r" \cdot " if self.numbers or after.latex[0].isdigit() else r"\,"
        text = f"{before.text}*{right.at_least(_POWER if is_fraction else _PRODUCT).text}"
        return Written(text, f"{before.latex}{times}{after.latex}", binding)

    def call(self, function: ast.expr, arguments: list[Written]) -> Written:
        name = function.id if isinstance(function, ast.Name) else ""
        texts, latexes = [a.text for a in arguments], [a.latex for a in arguments]
        if name == "Sum":
            return Written(
                f"sum({', '.join(texts)})", rf"\sum_{{{''.join(latexes[1:])}}} {latexes[0]}"
            )
        head = _Writer({}).write(function)
        operator = f"\\{name}" if name in ("log", "exp", "max", "min") else head.latex
        text = _TEXT_CALLS.get(name, "").format(*texts) or f"{head.text}({', '.join(texts)})"
        latex = _LATEX_CALLS.get(name, "").format(*latexes)
        return Written(text, latex or rf"{operator}\!\left({', '.join(latexes)}\right)")


def _related(left: Written, relation: type, right: Written) -> Written:
    text, latex = _RELATIONS[relation]
    return Written(
        f"{left.text} {text} {right.text}", f"{left.latex} {latex} {right.latex}", _RELATION
    )


def _subscript(base: Written, index: ast.expr) -> Written:
    parts = [
        _Writer({}).write(part)
        for part in (index.elts if isinstance(index, ast.Tuple) else [index])
    ]
    comma = "," * any(len(part.text) > 1 for part in parts)
    text = comma.join(part.at_least(_ATOM).text.replace(" ", "") for part in parts)
    return Written(f"{base.text}_{text}", f"{base.latex}_{{{comma.join(p.latex for p in parts)}}}")


@lru_cache(maxsize=1024)
def parse(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


@lru_cache(maxsize=1024)
def written(formula: str) -> Written:
    return _Writer({}).write(parse(formula)) if formula else Written("", "")


class Working(NamedTuple):
    """A step's left-hand side, and each form that it is then equal to."""

    title: str
    name: Written
    forms: list[Written]  # each opens with its sign of equality, if there is a name

    def text(self) -> str:
        return " ".join(part.text for part in (self.name, *self.forms)).strip()

    def latex(self) -> str:
        return " ".join(part.latex for part in (self.name, *self.forms)).strip()


def _working(step: Step, style: Style, about: str, sides: Mapping[str, Side]) -> Working:
    name, general = written(step.name), written(step.formula)
    if not step.name:
        return Working(step.title, name, [general])
    forms, seen = [], {"", name.text}

    def add(form: Written, is_approximate: bool = False) -> None:
        if form.text not in seen:
            seen.add(form.text)
            signs = (about, r"\approx") if is_approximate else ("=", "=")
            forms.append(Written(f"{signs[0]} {form.text}", f"{signs[1]} {form.latex}"))

    add(general)
    result = None if step.result is None else figures.figure(step.result, style, step.side)
    seen.add((result.exact or result.decimal or "") if result else "")
    if step.values and step.formula:
        given = step.values.items()
        writer = _Writer({k: figures.operand(v, style, sides.get(k, "nearest")) for k, v in given})
        add(writer.write(parse(step.formula)), any(figure.is_rounded for figure in writer.used))
    if result:
        forms.append(Written(result.text(about, as_result=True), result.latex(as_result=True)))
    return Working(step.title, name, forms)


def solution(steps: Sequence[Step], style: Style, about: str) -> list[Working]:
    """A bound that a later step uses is rounded there as it was where it was found."""
    sides = {step.name: step.side for step in steps}
    return [_working(step, style, about, sides) for step in steps]
