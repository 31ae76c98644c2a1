"""Exact arithmetic on what users type: 5%, -1/4, 2^20, 1-1/B. Nothing is passed to eval."""

import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from treebound_cli.core import limits
from treebound_cli.core.refusal import Refusal, quoted
from treebound_cli.core.values import WIDE_BITS, height

if TYPE_CHECKING:
    from treebound_cli.core.polynomials import RationalFunction

_DIGITS = "[0-9]+(?:_[0-9]+)*"
DECIMAL = rf"(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][+-]?[0-9]+)?"
_TOKEN = re.compile(rf"{DECIMAL}|[^\W\d]+|\*\*|\S")
TYPESET = str.maketrans("\u2212\u2013\u00d7\u00b7\u00f7", "--**/")
_VALUE_BITS = limits.VALUE_DIGITS * math.log2(10)
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_SYNTAX = "type a number or an exact expression, such as 0.05, 5%, -1/4, 1e6, 2^20 or (1+2)/3"

Program = tuple[Fraction | str, ...]  # in postfix order


class OfTrees(NamedTuple):
    """An expression that depends on the number of trees B."""

    text: str
    program: Program
    function: "RationalFunction"

    def at(self, trees: int) -> Fraction:
        """From the expression as typed, so that (B-1)/(B-1) still has no value at B = 1."""
        try:
            value: Fraction = _run(self.program, Fraction(trees), lambda number: number)
        except Refusal as refusal:
            raise refusal.within(f"{quoted(self.text)} at B = {trees}") from None
        return value


class _Parser:
    def __init__(self, text: str) -> None:
        self.tokens = _TOKEN.findall(text.translate(TYPESET))[::-1]
        self.program: list[Fraction | str] = []

    def take(self, *wanted: str) -> str | None:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else None

    def unexpected(self) -> Refusal:
        if not self.tokens:
            return Refusal("the expression is incomplete", _SYNTAX)
        token = self.tokens[-1]
        if token == ",":
            return Refusal(
                "a comma cannot be part of a single number",
                "type 10000 or 10_000 for ten thousand, and 0.05 with a decimal point; to try "
                "several values, repeat the option or give a range such as 1..20",
            )
        if token in ("B", "("):
            return Refusal(f"an operator is missing before {token}", "write a product as 2*B")
        return Refusal(f"{quoted(token)} does not belong in a number", _SYNTAX)

    def sum(self, depth: int) -> None:
        self.product(depth)
        while sign := self.take("+", "-"):
            self.product(depth)
            self.program.append(sign)

    def product(self, depth: int) -> None:
        self.power(depth)
        while sign := self.take("*", "/"):
            self.power(depth)
            self.program.append(sign)

    def power(self, depth: int) -> None:
        if depth > limits.EXPRESSION_DEPTH:
            raise Refusal(
                f"the expression is nested beyond the limit of {limits.EXPRESSION_DEPTH} levels",
                "simplify it",
            )
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        self.atom(depth)
        if self.take("%"):
            self.program += [Fraction(100), "/"]
        if self.take("^", "**"):
            self.power(depth + 1)
            self.program.append("^")
        if negative:
            self.program.append("negate")

    def atom(self, depth: int) -> None:
        if self.take("("):
            self.sum(depth + 1)
            if not self.take(")"):
                raise self.unexpected()
        elif self.take("B"):
            self.program.append("B")
        elif self.tokens and self.tokens[-1].lstrip(".").startswith(tuple("0123456789")):
            self.program.append(_literal(self.tokens.pop()))
        else:
            raise self.unexpected()


def _too_long() -> Refusal:
    return Refusal(
        f"a value would be longer than the limit of a million ({limits.VALUE_DIGITS:,}) digits",
        "use a smaller power or exponent",
    )


def _literal(token: str) -> Fraction:
    mantissa, _, exponent = token.lower().partition("e")
    value = Fraction(mantissa)
    if not exponent or not value:
        return value
    if abs(int(exponent)) > limits.VALUE_DIGITS + limits.EXPRESSION_LENGTH:
        raise _too_long()
    scaled: Fraction = _checked(value * _raised(Fraction(10), int(exponent)))
    return scaled


def _raised(base: Fraction, power: int) -> Fraction:
    if height(base) * abs(power) <= WIDE_BITS:
        return base**power
    from treebound_cli.core.wide import from_fmpq, to_fmpq

    return from_fmpq(to_fmpq(base) ** power)


def _checked(value: Any) -> Any:
    """The value, if it is within the limits, in a form that stays fast however long it is."""
    if not isinstance(value, Fraction):
        _check_function(value.degree, value.height)
    elif height(value) > WIDE_BITS:
        from treebound_cli.core.wide import from_fmpq, to_fmpq

        wide = to_fmpq(value)
        ten = to_fmpq(10).p
        if height(value) > _VALUE_BITS and max(abs(wide.p), wide.q) >= ten**limits.VALUE_DIGITS:
            raise _too_long()
        return from_fmpq(wide)
    return value


def _check_function(degree: int, bits: float) -> None:
    if degree > limits.DEGREE:
        raise Refusal(f"the degree in B is above the limit of {limits.DEGREE}", "use a lower power")
    if (degree + 1) * bits > _VALUE_BITS:
        raise _too_long()


def _constant(value: Any) -> Fraction | None:
    if isinstance(value, Fraction):
        return value
    return value.limit() if value.degree == 0 else None


def _power(base: Any, exponent: Any, lift: Callable[[Fraction], Any]) -> Any:
    whole = _constant(exponent)
    if whole is None or whole.denominator != 1:
        raise Refusal(
            "an exponent must be a whole number, without B, so that the value stays exact",
            "type the value of a root as a decimal",
        )
    power, number = whole.numerator, _constant(base)
    if number is None:
        _check_function(base.degree * abs(power), 0)
        _check_function(base.degree * abs(power), (base.height - 1) * abs(power))
        return base**power
    if height(number) == 1:  # 0, 1 and -1 need only the sign and parity of the exponent
        return lift(number ** (power and (2 + power % 2) * (1 if power > 0 else -1)))
    if abs(power) > (_VALUE_BITS + 1) / math.log2(max(abs(number.numerator), number.denominator)):
        raise _too_long()
    return lift(_raised(number, power))


def _run(program: Program, trees: Any, lift: Callable[[Fraction], Any]) -> Any:
    """Evaluate in fractions or in rational functions: `lift` makes one from a number."""
    stack: list[Any] = []
    try:
        for step in program:
            if isinstance(step, Fraction):
                stack.append(lift(step))
            elif step == "B":
                stack.append(trees)
            elif step == "negate":
                stack.append(_checked(-stack.pop()))
            else:
                right, left = stack.pop(), stack.pop()
                value = _power(left, right, lift) if step == "^" else _OPERATIONS[step](left, right)
                stack.append(_checked(value))
    except ZeroDivisionError:
        raise Refusal("division by zero", "check the denominator") from None
    return stack.pop()


def _compiled(text: str) -> Program:
    if len(text) > limits.EXPRESSION_LENGTH:
        raise Refusal(
            f"the expression has {len(text):,} characters, and the limit is "
            f"{limits.EXPRESSION_LENGTH:,}",
            "shorten it, with powers for long numbers",
        )
    parser = _Parser(text)
    parser.sum(0)
    if parser.tokens:
        raise parser.unexpected()
    return tuple(parser.program)


def number(text: str) -> Fraction:
    program = _compiled(text)
    if "B" in program:
        raise Refusal("B has no value here", "only v, c and the correlation may depend on B")
    value: Fraction = _run(program, None, lambda number: number)
    return value


def number_or_function(text: str) -> Fraction | OfTrees:
    program = _compiled(text)
    if "B" not in program:
        return number(text)
    from treebound_cli.core.polynomials import B, RationalFunction

    return OfTrees(text, program, _run(program, B, RationalFunction.constant))


def number_list(text: str) -> tuple[Fraction, ...]:
    items = text.strip().removeprefix("[").removesuffix("]").split(",")
    if not all(item.strip() for item in items):
        raise Refusal("the list has an empty item", "separate the numbers by single commas: 4,1,9")
    values = {item: number(item) for item in dict.fromkeys(items)}
    return tuple(values[item] for item in items)
