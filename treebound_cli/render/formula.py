"""One description of a formula, written as a Python expression, to text and to LaTeX.

Beyond arithmetic it knows v[b] for a subscript, names such as epsilon and g_hat, `==`, `|` for
"given", `...`, Sum(term, condition), largest(p, condition), sqrt, ceil, floor, binom and limit.
"""

import ast
import re
from collections.abc import Mapping
from typing import NamedTuple

from treebound_cli.render.figures import Figure, number_latex

_RELATION, _SUM, _SIGNED, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(7)
_GREEK = {"alpha": "α", "beta": "β", "delta": "δ", "epsilon": "ε", "eta": "η", "mu": "μ"}
_GREEK |= {"rho": "ρ", "sigma": "σ", "tau": "τ", "Phi": "Φ"}
# As mathematics, in ASCII and in LaTeX.
_ACCENTS = {
    "": ("{}", "{}", "{}"),
    "hat": ("ĝ", "{}_hat", r"\hat{{{}}}"),
    "star": ("{}*", "{}_best", "{}^*"),
    "prime": ("{}′", "{}'", "{}'"),
}
_RELATIONS: dict[type, tuple[str, str, str]] = {
    ast.Eq: ("=", "=", "="),
    ast.Lt: ("<", "<", "<"),
    ast.NotEq: ("≠", "!=", r"\ne"),
    ast.Gt: (">", ">", ">"),
    ast.LtE: ("≤", "<=", r"\le"),
    ast.GtE: ("≥", ">=", r"\ge"),
    ast.BitOr: ("|", "|", r"\mid"),
}
_CALLS = {
    "sqrt": ("√({0})", "sqrt({0})", r"\sqrt{{{0}}}"),
    "log": ("ln({0})", "ln({0})", r"\ln\left({0}\right)"),
    "exp": ("exp({0})", "exp({0})", r"\exp\left({0}\right)"),
    "ceil": ("⌈{0}⌉", "ceil({0})", r"\left\lceil {0} \right\rceil"),
    "floor": ("⌊{0}⌋", "floor({0})", r"\left\lfloor {0} \right\rfloor"),
    "abs": ("|{0}|", "|{0}|", r"\vert {0} \vert"),
    "binom": ("binom({0}, {1})", "binom({0}, {1})", r"{{{0} \choose {1}}}"),
    "limit": ("lim({0})", "lim({0})", r"\lim_{{B \to \infty}} \left({0}\right)"),
    "largest": ("max{{{0} : {1}}}", "max{{{0} : {1}}}", r"\max\left\{{{0} : {1}\right\}}"),
}
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_ENDS_IN_WORD = re.compile(r"(?:[A-Za-z]{3}|_\S*|\^\w+)$")
_STARTS_WITH_WORD = re.compile(r"[A-Za-z]{2}")
_SHORT_SUM = re.compile(r"\S{1,3} [+−] \S{1,2}")


class Written(NamedTuple):
    text: str
    latex: str
    binding: int = _ATOM


def parse(formula: str) -> ast.expr:
    return ast.parse(formula, mode="eval").body


class Writer:
    """`notation` respells symbols, and `numbers` are put in for theirs."""

    def __init__(
        self,
        is_ascii: bool,
        notation: Mapping[str, str],
        numbers: Mapping[str, Figure] | None = None,
    ) -> None:
        self.is_ascii, self.notation = is_ascii, notation
        self.minus = "-" if is_ascii else "−"
        self.numbers = {ast.dump(parse(symbol)): n for symbol, n in (numbers or {}).items()}
        self.used: list[Figure] = []

    def __call__(self, formula: str) -> Written:
        return self.write(parse(formula)) if formula else Written("", "")

    def write(self, node: ast.expr) -> Written:
        if self.numbers and (figure := self.numbers.get(ast.dump(node))):
            self.used.append(figure)
            return self.number(figure.exact or figure.decimal or "")
        match node:
            case ast.Constant(value) if value is ...:
                return Written("..." if self.is_ascii else "…", r"\cdots")
            case ast.Constant(value):
                return self.number(str(value))
            case ast.Name(name):
                return self.name(name)
            case ast.Subscript(base, index):
                return self.subscript(self.write(base), index)
            case ast.UnaryOp(_, operand):
                inner = self.grouped(self.write(operand), _QUOTIENT)
                return Written(self.minus + inner.text, f"-{inner.latex}", _SIGNED)
            case ast.BinOp(left, operator, right):
                return self.binary(self.write(left), operator, self.write(right))
            case ast.Compare(left, operators, others):
                written = self.write(left)
                for relation, other in zip(operators, others, strict=True):
                    written = self.related(written, type(relation), self.write(other))
                return written
            case ast.Call(function, arguments):
                return self.call(function, [self.write(argument) for argument in arguments])
        raise ValueError(f"not a formula: {ast.unparse(node)}")

    def grouped(self, part: Written, binding: int) -> Written:
        if part.binding >= binding:
            return part
        is_short = not self.numbers and _SHORT_SUM.fullmatch(part.text)
        text = f"({part.text.replace(' ', '') if is_short else part.text})"
        is_fraction = part.binding == _QUOTIENT and binding < _ATOM
        return Written(text, part.latex if is_fraction else rf"\left({part.latex}\right)")

    def number(self, text: str) -> Written:
        binding = _QUOTIENT if "/" in text else _PRODUCT if "e" in text else _ATOM
        if text.startswith("-"):
            return Written(self.minus + text[1:], number_latex(text), _SIGNED)
        return Written(text, number_latex(text), binding)

    def name(self, name: str) -> Written:
        if name in self.notation:
            return Writer(self.is_ascii, {})(self.notation[name])
        stem, _, accent = name.partition("_")
        letter = stem if self.is_ascii else _GREEK.get(stem, stem)
        latex = f"\\{stem}" if stem in _GREEK else stem if len(stem) == 1 else rf"\mathrm{{{stem}}}"
        forms = _ACCENTS[accent]
        latex = latex.replace(r"\epsilon", r"\varepsilon")
        return Written(forms[self.is_ascii].format(letter), forms[2].format(latex))

    def subscript(self, base: Written, index: ast.expr) -> Written:
        nodes = index.elts if isinstance(index, ast.Tuple) else [index]
        parts = [Writer(self.is_ascii, self.notation).write(node) for node in nodes]
        comma = "," if any(len(part.text) > 1 for part in parts) else ""
        text = comma.join(self.grouped(part, _ATOM).text.replace(" ", "") for part in parts)
        is_lowered = not self.is_ascii and text.replace(",", "").isdigit()
        return Written(
            base.text + (text.translate(_LOWERED) if is_lowered else f"_{text}"),
            f"{base.latex}_{{{comma.join(part.latex for part in parts)}}}",
        )

    def related(self, left: Written, relation: type, right: Written) -> Written:
        signs = _RELATIONS[relation]
        text = f"{left.text} {signs[self.is_ascii]} {right.text}"
        return Written(text, f"{left.latex} {signs[2]} {right.latex}", _RELATION)

    def binary(self, left: Written, operator: ast.operator, right: Written) -> Written:
        match operator:
            case ast.BitOr():
                return self.related(left, ast.BitOr, right)
            case ast.Add() | ast.Sub():
                signs = ("+", "+") if isinstance(operator, ast.Add) else (self.minus, "-")
                after = self.grouped(right, _QUOTIENT)
                text = f"{left.text} {signs[0]} {after.text}"
                return Written(text, f"{left.latex} {signs[1]} {after.latex}", _SUM)
            case ast.Pow():
                base, is_raised = (
                    self.grouped(left, _ATOM),
                    right.text.isdigit() and not self.is_ascii,
                )
                power = (
                    right.text.translate(_RAISED)
                    if is_raised
                    else f"^{self.grouped(right, _ATOM).text}"
                )
                return Written(base.text + power, f"{{{base.latex}}}^{{{right.latex}}}", _POWER)
            case ast.Div():
                return self.quotient(left, right)
        return self.product(left, right)

    def quotient(self, top: Written, bottom: Written) -> Written:
        """Textbooks write /2n for /(2n)."""
        is_bare = not self.is_ascii and re.fullmatch(r"\d+[^\W\d_]²?", bottom.text)
        before = self.grouped(top, _SIGNED if top.binding == _SIGNED else _PRODUCT)
        text = f"{before.text}/{bottom.text if is_bare else self.grouped(bottom, _POWER).text}"
        return Written(
            text, rf"\frac{{{top.latex}}}{{{bottom.latex}}}", min(before.binding, _QUOTIENT)
        )

    def product(self, left: Written, right: Written) -> Written:
        is_negated = left.binding == _SIGNED and "/" not in left.text
        before, after = (
            left if is_negated else self.grouped(left, _PRODUCT),
            self.grouped(right, _PRODUCT),
        )
        needs_sign = bool(self.numbers) or after.text[0].isdigit()
        if self.is_ascii:
            sign = "*"
        elif needs_sign or _ENDS_IN_WORD.search(before.text):
            sign = "·"
        else:
            sign = " " if _STARTS_WITH_WORD.match(after.text) else ""
        times = r" \cdot " if needs_sign else r"\,"
        binding = min(before.binding, _PRODUCT)
        return Written(before.text + sign + after.text, before.latex + times + after.latex, binding)

    def call(self, function: ast.expr, arguments: list[Written]) -> Written:
        name = function.id if isinstance(function, ast.Name) else ""
        texts, latexes = [a.text for a in arguments], [a.latex for a in arguments]
        if name == "Sum":
            over = f"_({texts[1].replace(' ', '')})" if len(texts) > 1 else ""
            text = f"sum({', '.join(texts)})" if self.is_ascii else f"Σ{over} {texts[0]}"
            return Written(text, rf"\sum_{{{''.join(latexes[1:])}}} {latexes[0]}", _PRODUCT)
        if name in _CALLS:
            forms = _CALLS[name]
            text, latex = forms[self.is_ascii].format(*texts), forms[2].format(*latexes)
            if name == "sqrt" and not self.is_ascii and len(texts[0]) == 1:
                return Written(f"√{texts[0]}", latex, _POWER)
            return Written(text, latex)
        head = Writer(self.is_ascii, {}).write(function)
        operator = f"\\{name}" if name in ("max", "min") else head.latex
        latex = rf"{operator}\!\left({', '.join(latexes)}\right)"
        return Written(f"{head.text}({', '.join(texts)})", latex)
