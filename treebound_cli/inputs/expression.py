"""Exact arithmetic on what users type: 5%, -1/4, 2^20, 1-1/B. Nothing is passed to eval."""

import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, cast

from treebound_cli import limits
from treebound_cli.numerics.bounded import applied, checked, exact_power, real_power, times_ten_to
from treebound_cli.numerics.values import FunctionOfB, Real
from treebound_cli.refusal import Refusal, quoted

_DIGITS = "[0-9]+(?:_[0-9]+)*"
_DECIMAL = rf"(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][+-]?[0-9]+)?"
_TOKEN = re.compile(rf"{_DECIMAL}|[^\W\d]+|\*\*|\S")
TYPESET = str.maketrans("\u2212\u2013\u00d7\u00b7\u00f7", "--**/")
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_FUNCTIONS = {"sqrt": "sqrt", "\u221a": "sqrt", "ln": "log", "log": "log", "exp": "exp"}
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(\.[0-9]{3})+")
_SYNTAX = "type a number or an exact expression, such as 0.05, 5%, -1/4, 1e6, 2^20 or (1+2)/3"
_NO_COMMAS = "type 10000 or 10_000 for ten thousand, and 0.05 with a decimal point"


class _Reader:
    """Calculates as it reads, in numbers or in rational functions: `lift` makes one of a number."""

    def __init__(self, text: str, b: Any = None, lift: Any = checked, is_answer: bool = False):
        if len(text) > limits.EXPRESSION_LENGTH:
            cause = f"the expression is past the limit of {limits.EXPRESSION_LENGTH:,} characters"
            raise Refusal(cause, "shorten it, with powers for long numbers")
        self.b, self.lift, self.is_answer = b, lift, is_answer
        self.tokens = _TOKEN.findall(text.translate(TYPESET))[::-1]
        try:
            self.value = self.sum(0)
        except ZeroDivisionError:
            raise Refusal("division by zero", "check the denominator") from None
        if self.tokens:
            raise self.unexpected()

    def take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else None

    def unexpected(self) -> Refusal:
        if not self.tokens:
            return Refusal("the expression is incomplete", _SYNTAX)
        if (token := self.tokens[-1]) == ",":
            fix = f"{_NO_COMMAS}; for several values, repeat the option or give a range like 1..20"
            return Refusal("a comma cannot be part of a single number", fix)
        more = "; the functions are sqrt(), ln(), log() and exp()" if self.is_answer else ""
        if token in ("B", "(") or (self.is_answer and token in _FUNCTIONS):
            return Refusal(f"an operator is missing before {token}", f"multiply with *{more}")
        return Refusal(f"{quoted(token)} does not belong in a number", _SYNTAX + more)

    def sum(self, depth: int) -> Any:
        value = self.product(depth)
        while sign := self.take("+", "-"):
            value = checked(_OPERATIONS[sign](value, self.product(depth)))
        return value

    def product(self, depth: int) -> Any:
        value = self.power(depth)
        while sign := self.take("*", "/"):
            value = checked(_OPERATIONS[sign](value, self.power(depth)))
        return value

    def power(self, depth: int) -> Any:
        is_negative = False
        while sign := self.take("+", "-"):
            is_negative ^= sign == "-"
        value = self.atom(depth)
        if self.take("%"):
            value = checked(value / self.lift(Fraction(100)))
        if self.take("^", "**"):
            pair = value, self.power(depth + 1)
            value = checked(real_power(*pair) if self.is_answer else exact_power(*pair, self.lift))
        return -value if is_negative else value

    def atom(self, depth: int) -> Any:
        if depth > limits.EXPRESSION_DEPTH:
            cause = f"the expression is nested beyond the limit of {limits.EXPRESSION_DEPTH} levels"
            raise Refusal(cause, "simplify it")
        if self.take("("):
            value = self.sum(depth + 1)
            if self.take(")"):
                return value
        elif self.is_answer and (name := self.take(*_FUNCTIONS)):
            return applied(_FUNCTIONS[name], self.atom(depth + 1))
        elif self.take("B"):
            if self.b is None:
                raise Refusal("B has no value here", "only v, c and the correlation may use B")
            return self.b
        elif self.tokens and re.match(r"\.?[0-9]", self.tokens[-1]):
            mantissa, _, exponent = self.tokens.pop().lower().partition("e")
            return self.lift(times_ten_to(Fraction(mantissa), int(exponent or 0)))
        raise self.unexpected()


def number(text: str) -> Fraction:
    return cast(Fraction, _Reader(text).value)


def count(text: str) -> Fraction:
    if _THOUSANDS.fullmatch(text.strip()):
        fix = f"type {text.strip().replace('.', '')} if the point separates thousands"
        raise Refusal("a count has no decimals", fix)
    return number(text)


def answer(text: str) -> Fraction | Real:
    """A user's own answer, which may also have roots, logarithms and any power."""
    return cast(Fraction | Real, _Reader(text, is_answer=True).value)


def number_or_function(text: str) -> Fraction | FunctionOfB:
    if "B" not in text:
        return number(text)
    from treebound_cli.numerics.polynomials import B, RationalFunction

    def at(trees: int) -> Fraction:
        """From the expression as typed, so that (B-1)/(B-1) still has no value at B = 1."""
        try:
            return cast(Fraction, _Reader(text, Fraction(trees)).value)
        except Refusal as refusal:
            raise refusal.within(f"{quoted(text)} at B = {trees}") from None

    return FunctionOfB(text, at, _Reader(text, B, RationalFunction.constant).value)


def number_list(text: str, read: Callable[[str], Fraction]) -> tuple[Fraction, ...]:
    items = text.strip().removeprefix("[").removesuffix("]").split(",")
    if not all(item.strip() for item in items):
        raise Refusal("the list has an empty item", "separate the numbers by single commas: 4,1,9")
    check_commas(items)
    values = {item: read(item) for item in dict.fromkeys(items)}
    return tuple(values[item] for item in items)


def check_commas(items: list[str]) -> None:
    for item in items[1:]:
        if re.match("0[0-9]", item):
            cause = f"the item {quoted(item)} shows a comma in a number, but commas separate items"
            raise Refusal(cause, _NO_COMMAS)
