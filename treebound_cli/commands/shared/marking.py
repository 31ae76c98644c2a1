"""Marks a user's own answer, and finds the usual mistake that explains a wrong one."""

import re
from fractions import Fraction
from typing import NamedTuple, cast

from treebound_cli.core import limits
from treebound_cli.core.digits import exact_text, round_to
from treebound_cli.core.values import Count, Value
from treebound_cli.inputs import expression
from treebound_cli.result import Result, Verdict

_DECIMAL = re.compile(
    r"[+-]?([0-9]*)\.?([0-9]*)(?:(?:[eE]|\*10(?:\^|\*\*))\(?([+-]?[0-9]+)\)?)?(%?)"
)
_DOUBLE_NOISE = Fraction(1, 10**12)


class _Typed(NamedTuple):
    value: Fraction
    digits: str = ""  # the significant ones, if it was typed as a decimal
    has_exponent: bool = False

    @property
    def unit(self) -> Fraction:
        """One unit of the last digit."""
        return abs(self.value) / int(self.digits)


def _read(text: str) -> _Typed:
    value = expression.number(text)
    decimal = _DECIMAL.fullmatch(re.sub(r"[\s_]", "", text.translate(expression.TYPESET)))
    if decimal is None:
        return _Typed(value)
    return _Typed(value, (decimal[1] + decimal[2]).lstrip("0"), decimal[3] is not None)


def _rounded(truth: Value, digits: int) -> Fraction | None:
    """None if it is beyond anything that can be typed."""
    mantissa, shift = round_to(truth, digits)
    if abs(mantissa.adjusted() + shift) > limits.VALUE_DIGITS:
        return None
    return Fraction(mantissa) * Fraction(10) ** shift


def _matches(typed: _Typed, truth: Value | None) -> bool:
    if truth is None:
        return False
    is_exact = isinstance(truth, Fraction | int)
    near = cast(Fraction, truth) if is_exact else _rounded(truth, len(typed.digits) + 20)
    if near is None:
        return False
    error = abs(typed.value - near)
    if isinstance(truth, float) and error <= abs(near) * _DOUBLE_NOISE:
        return True
    if error <= abs(near) * _DOUBLE_NOISE and exact_text(truth) == exact_text(typed.value):
        return True
    must_be_exact = isinstance(truth, int | Count) and not typed.has_exponent
    return len(typed.digits) >= 2 and not must_be_exact and error < typed.unit


def _hint(typed: _Typed, truth: Value | None, result: Result) -> str:
    """What can be said of an answer that is none of the usual mistakes."""
    if truth is None:
        return "There is no answer to give."
    if isinstance(truth, int) and truth - 1 < typed.value < truth:
        return "The answer is a whole number: round up."
    for quantity in result.quantities:
        if not isinstance(quantity.value, Count) and _matches(typed, quantity.value):
            return f'That is the figure "{quantity.label}", but the question asks for another.'
    return "It matches no usual mistake. Compare it with the worked solution (--steps)."


def mark(text: str, result: Result) -> Verdict:
    typed, answer = _read(text), result.find(result.answer)
    truth = answer and answer.value
    if _matches(typed, truth):
        return Verdict(True, None, [f"{text} is right."])
    found = [
        (mistake.id, mistake.explanation)
        for mistake in result.mistakes()
        if any(_matches(typed, value) for value in mistake.results)
    ]
    is_one_digit = len(typed.digits if "." in text else typed.digits.rstrip("0")) == 1
    if not found and truth is not None and is_one_digit and typed.value == _rounded(truth, 1):
        found = [("too-few-digits", "It is right to one digit, but give at least two.")]
    explanations = [explanation for _, explanation in found] or [_hint(typed, truth, result)]
    return Verdict(False, found[0][0] if found else None, [f"{text} is wrong.", *explanations])
