"""Arithmetic on typed numbers and functions of B, which stops at the limits on their size."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from treebound_cli import limits
from treebound_cli.limits import LONG_BITS
from treebound_cli.numerics.values import Real, height
from treebound_cli.refusal import Refusal

_VALUE_BITS = limits.VALUE_DIGITS * math.log2(10)


def _too_long() -> Refusal:
    cause = f"a value would be longer than the limit of a million ({limits.VALUE_DIGITS:,}) digits"
    return Refusal(cause, "use a smaller power or exponent")


def _raised(base: Fraction, power: int) -> Fraction:
    if height(base) * abs(power) <= LONG_BITS:
        return base**power
    from treebound_cli.numerics.long_fractions import from_fmpq, to_fmpq

    return from_fmpq(to_fmpq(base) ** power)


def _check_function(degree: int, bits: float) -> None:
    if degree > limits.DEGREE:
        raise Refusal(f"the degree in B is above the limit of {limits.DEGREE}", "use a lower power")
    if (degree + 1) * bits > _VALUE_BITS:
        raise _too_long()


def checked(value: Any) -> Any:
    """The value, if it is within the limits, in a form that stays fast however long it is."""
    if not isinstance(value, Fraction | Real):
        _check_function(value.degree, value.height)
    elif isinstance(value, Fraction) and height(value) > LONG_BITS:
        from treebound_cli.numerics.long_fractions import from_fmpq, to_fmpq

        wide, ten = to_fmpq(value), to_fmpq(10).p
        if height(value) > _VALUE_BITS and max(abs(wide.p), wide.q) >= ten**limits.VALUE_DIGITS:
            raise _too_long()
        return from_fmpq(wide)
    return value


def times_ten_to(value: Fraction, exponent: int) -> Any:
    if value and abs(exponent) > limits.VALUE_DIGITS + limits.EXPRESSION_LENGTH:
        raise _too_long()
    return checked(value * _raised(Fraction(10), exponent)) if value and exponent else value


def _constant(value: Any) -> Fraction | None:
    if isinstance(value, Fraction):
        return value
    return value.limit() if value.degree == 0 else None


def exact_power(base: Any, exponent: Any, lift: Callable[[Fraction], Any]) -> Any:
    """Of numbers or of rational functions: `lift` makes one from a number."""
    whole = _constant(exponent)
    if whole is None or whole.denominator != 1:
        cause = "an exponent must be a whole number, without B, so that the value stays exact"
        raise Refusal(cause, "type the value of a root as a decimal")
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


def applied(name: str, value: Any) -> Any:
    """sqrt, log or exp."""
    from treebound_cli.numerics import balls

    if (name == "log" and value <= 0) or (name == "sqrt" and value < 0):
        raise Refusal(f"{name} has no value there", "check the sign of its argument")
    return getattr(balls, name)(value)


def real_power(base: Any, exponent: Any) -> Any:
    if not (isinstance(exponent, Fraction) and exponent.denominator == 1):
        return applied("exp", applied("log", base) * exponent)
    if isinstance(base, Fraction):
        return exact_power(base, exponent, checked)
    return base**exponent.numerator
