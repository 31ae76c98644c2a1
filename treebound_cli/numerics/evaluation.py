"""The value of a formula that is written as a Python expression. Nothing is passed to eval."""

import ast
import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any

from treebound_cli.limits import LONG_BITS
from treebound_cli.numerics.values import Value, height


def _power(base: Any, power: Fraction) -> Any:
    if isinstance(base, Fraction) and height(base) * abs(power) > LONG_BITS:
        base = _function("Ball")(operator.pos, base)
    return base ** int(power)


_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: _power,
}
_HAIR = Fraction(1, 10**60)  # a ball cannot prove that ln 1024/ln 2 is exactly 10
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ceil": lambda x: math.ceil(x if isinstance(x, Fraction | float) else x - _HAIR),
    "floor": math.floor,
    "max": max,
}


def _function(name: str) -> Any:
    if name in _FUNCTIONS:
        return _FUNCTIONS[name]
    from treebound_cli.numerics import balls

    return getattr(balls, name)


def evaluate(formula: str, symbols: Mapping[str, Value]) -> Value:
    known = {ast.unparse(ast.parse(name)): symbol for name, symbol in symbols.items()}

    def value(node: ast.expr) -> Any:
        if (symbol := known.get(ast.unparse(node))) is not None:
            return Fraction(symbol) if isinstance(symbol, int) else symbol
        match node:
            case ast.Constant(int(number)):
                return Fraction(number)
            case ast.UnaryOp(ast.USub(), operand):
                return -value(operand)
            case ast.BinOp(left, operation, right):
                return _OPERATORS[type(operation)](value(left), value(right))
            case ast.Call(ast.Name(name), arguments):
                return _function(name)(*map(value, arguments))
        raise ValueError(f"not a formula: {formula}")

    result: Value = value(ast.parse(formula, mode="eval").body)
    return result
