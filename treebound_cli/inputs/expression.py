"""Exact arithmetic on what users type: 5%, -1/4, 2^20, 1-1/B. Nothing is passed to eval."""

import math
import operator
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, cast

from treebound_cli import limits
from treebound_cli.limits import LONG_BITS
from treebound_cli.numerics.values import FunctionOfB, Real, height
from treebound_cli.refusal import Refusal, quoted

_DIGITS = "[0-9]+(?:_[0-9]+)*"
DECIMAL = rf"(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][+-]?[0-9]+)?"
_TOKEN = re.compile(rf"{DECIMAL}|[^\W\d]+|\*\*|\S")
TYPESET = str.maketrans("\u2212\u2013\u00d7\u00b7\u00f7", "--**/")
_VALUE_BITS = limits.VALUE_DIGITS * math.log2(10)
_OPERATIONS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_FUNCTIONS = {"sqrt": "sqrt", "\u221a": "sqrt", "ln": "log", "log": "log", "exp": "exp"}
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(\.[0-9]{3})+")
_SYNTAX = "type a number or an exact expression, such as 0.05, 5%, -1/4, 1e6, 2^20 or (1+2)/3"

Program = tuple[Fraction | str, ...]  # in postfix order


class _Parser:
    def __init__(self, text: str, is_answer: bool) -> None:
        self.is_answer = is_answer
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
        functions = "; the functions are sqrt(), ln(), log() and exp()" if self.is_answer else ""
        if token in ("B", "(") or (self.is_answer and token in _FUNCTIONS):
            fix = f"write a product with *{functions}"
            return Refusal(f"an operator is missing before {token}", fix)
        return Refusal(f"{quoted(token)} does not belong in a number", _SYNTAX + functions)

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
        negative = False
        while sign := self.take("+", "-"):
            negative ^= sign == "-"
        self.atom(depth)
        if self.take("%"):
            self.program += [Fraction(100), "/"]
        if self.take("^", "**"):
            self.power(depth + 1)
            self.program.append("power" if self.is_answer else "^")
        if negative:
            self.program.append("negate")

    def atom(self, depth: int) -> None:
        if depth > limits.EXPRESSION_DEPTH:
            cause = f"the expression is nested beyond the limit of {limits.EXPRESSION_DEPTH} levels"
            raise Refusal(cause, "simplify it")
        if self.take("("):
            self.sum(depth + 1)
            if not self.take(")"):
                raise self.unexpected()
        elif self.is_answer and (name := self.take(*_FUNCTIONS)):
            self.atom(depth + 1)
            self.program.append(name)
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
    if height(base) * abs(power) <= LONG_BITS:
        return base**power
    from treebound_cli.numerics.long_fractions import from_fmpq, to_fmpq

    return from_fmpq(to_fmpq(base) ** power)


def _checked(value: Any) -> Any:
    """The value, if it is within the limits, in a form that stays fast however long it is."""
    if isinstance(value, Real):
        return value
    if not isinstance(value, Fraction):
        _check_function(value.degree, value.height)
    elif height(value) > LONG_BITS:
        from treebound_cli.numerics.long_fractions import from_fmpq, to_fmpq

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


def _applied(name: str, value: Any) -> Any:
    from treebound_cli.numerics import balls

    if (name == "log" and value <= 0) or (name == "sqrt" and value < 0):
        raise Refusal(f"{name} has no value there", "check the sign of its argument")
    return getattr(balls, name)(value)


def _binary(step: str, left: Any, right: Any, lift: Callable[[Fraction], Any]) -> Any:
    if step in _OPERATIONS:
        return _OPERATIONS[step](left, right)
    is_whole = isinstance(right, Fraction) and right.denominator == 1
    if step == "^" or (is_whole and isinstance(left, Fraction)):
        return _power(left, right, lift)
    return left**right.numerator if is_whole else _applied("exp", _applied("log", left) * right)


def _run(program: Program, trees: Any = None, lift: Callable[[Fraction], Any] = _checked) -> Any:
    """Evaluate in numbers or in rational functions: `lift` makes one from a number."""
    if trees is None and "B" in program:
        raise Refusal("B has no value here", "only v, c and the correlation may depend on B")
    stack: list[Any] = []
    try:
        for step in program:
            if isinstance(step, Fraction):
                stack.append(lift(step))
            elif step == "B":
                stack.append(trees)
            elif step == "negate":
                stack.append(_checked(-stack.pop()))
            elif step in _FUNCTIONS:
                stack.append(_applied(_FUNCTIONS[step], stack.pop()))
            else:
                right, left = stack.pop(), stack.pop()
                stack.append(_checked(_binary(step, left, right, lift)))
    except ZeroDivisionError:
        raise Refusal("division by zero", "check the denominator") from None
    return stack.pop()


def _compiled(text: str, is_answer: bool = False) -> Program:
    if len(text) > limits.EXPRESSION_LENGTH:
        cause = (
            f"the expression is longer than the limit of {limits.EXPRESSION_LENGTH:,} characters"
        )
        raise Refusal(cause, "shorten it, with powers for long numbers")
    parser = _Parser(text, is_answer)
    parser.sum(0)
    if parser.tokens:
        raise parser.unexpected()
    return tuple(parser.program)


def number(text: str) -> Fraction:
    return cast(Fraction, _run(_compiled(text)))


def count(text: str) -> Fraction:
    if _THOUSANDS.fullmatch(text.strip()):
        fix = f"type {text.strip().replace('.', '')} if the point separates thousands"
        raise Refusal("a count has no decimals", fix)
    return number(text)


def answer(text: str) -> Fraction | Real:
    """A user's own answer, which may also have roots, logarithms and any power."""
    return cast(Fraction | Real, _run(_compiled(text, is_answer=True)))


def number_or_function(text: str) -> Fraction | FunctionOfB:
    if "B" not in (program := _compiled(text)):
        return number(text)
    from treebound_cli.numerics.polynomials import B, RationalFunction

    def at(trees: int) -> Fraction:
        """From the expression as typed, so that (B-1)/(B-1) still has no value at B = 1."""
        try:
            return cast(Fraction, _run(program, Fraction(trees)))
        except Refusal as refusal:
            raise refusal.within(f"{quoted(text)} at B = {trees}") from None

    return FunctionOfB(text, at, _run(program, B, RationalFunction.constant))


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
            raise Refusal(
                f"the item {quoted(item)} shows a comma inside a number, but commas separate items",
                "type thousands with no separator (1000), and decimals with a point (0.05)",
            )
