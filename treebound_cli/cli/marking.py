"""Marks a user's own answer, and finds the usual mistake that explains a wrong one."""

import re
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from treebound_cli.inputs import expression
from treebound_cli.numerics.digits import Side, round_to
from treebound_cli.numerics.evaluation import evaluate
from treebound_cli.numerics.values import Count, Value
from treebound_cli.result import Mistake, Result, Verdict

_DECIMAL = re.compile(
    r"[+-]?([0-9]*)\.?([0-9]*)(?:(?:[eE]|\*10(?:\^|\*\*))\(?([+-]?[0-9]+)\)?)?(%?)"
)
_FOURTEEN_DIGITS, _DOUBLE_NOISE = Decimal("5e-14"), Decimal("1e-12")


class _Typed(NamedTuple):
    value: Value
    digits: int = 0  # significant ones, if it was typed as a decimal
    has_exponent: bool = False


def _read(text: str) -> _Typed:
    value = expression.answer(text)
    decimal = _DECIMAL.fullmatch(re.sub(r"[\s_]", "", text.translate(expression.TYPESET)))
    if decimal is None:
        return _Typed(value)
    return _Typed(value, len((decimal[1] + decimal[2]).lstrip("0")), decimal[3] is not None)


def _scientific(value: Value, digits: int, side: Side = "nearest") -> tuple[Fraction, int]:
    """m and e, with 1 <= |m| < 10 or both 0. The exponent may be too large for a Fraction."""
    mantissa, shift = round_to(value, digits, side)
    size = mantissa.adjusted()
    return Fraction(mantissa) / Fraction(10) ** size, size + shift if mantissa else 0


def _close(first: Value, second: Value) -> bool:
    (a, a_exponent), (b, b_exponent) = _scientific(first, 20), _scientific(second, 20)
    if abs(a_exponent - b_exponent) > 1:
        return False
    noise = _DOUBLE_NOISE if float in (type(first), type(second)) else _FOURTEEN_DIGITS
    return abs(a * Fraction(10) ** (a_exponent - b_exponent) - b) <= abs(b) * Fraction(noise)


def _equals(typed: _Typed, value: Value) -> bool:
    if (
        isinstance(value, int | Count)
        and isinstance(typed.value, Fraction)
        and not typed.has_exponent
    ):
        return value == typed.value
    return _close(typed.value, value)


def _is_rounding(typed: _Typed, value: Value) -> bool:
    """Whether it is the value rounded down or up to as many digits as were typed."""
    if not typed.digits:
        return False
    sides: tuple[Side, ...] = ("lower", "upper")
    roundings = [_scientific(value, typed.digits, side) for side in sides]
    return _scientific(typed.value, typed.digits) in roundings


def _matches(typed: _Typed, value: Value) -> bool:
    may_round = typed.digits >= 2 and (typed.has_exponent or not isinstance(value, int | Count))
    return _equals(typed, value) or (may_round and _is_rounding(typed, value))


def _mistakes(result: Result, truth: Value | None) -> list[tuple[Mistake, list[Value]]]:
    """Each with its results, less any that is the truth."""
    symbols, found = result.known_symbols(), []
    for mistake in result.mistakes():
        values = (evaluate(r, symbols) if isinstance(r, str) else r for r in mistake.results)
        wrong = [v for v in values if v is not None and not (truth is not None and _same(v, truth))]
        found.append((mistake, wrong))
    return found


def _same(first: Value, second: Value) -> bool:
    return first == second if isinstance(first, int) else _close(first, second)


def _is_just_below(value: Any, whole: int) -> bool:
    return bool(whole - 1 < value < whole)


def _hint(typed: _Typed, truth: Value | None, result: Result) -> str:
    """What can be said of an answer that is none of the usual mistakes."""
    if truth is None:
        return "There is no answer to give."
    if isinstance(truth, int) and _is_just_below(typed.value, truth):
        return "The answer is a whole number: round up."
    for quantity, value in result.figures():
        if quantity.formula and _matches(typed, value):
            return f'That is the figure "{quantity.label}", but the question asks for another.'
    return "It matches no usual mistake. Compare it with the worked solution (--steps)."


def mark(text: str, result: Result) -> Verdict:
    typed, truth = _read(text), result.value(result.answer)
    right = Verdict(True, None, [f"{text} is right."])
    if truth is not None and _equals(typed, truth):
        return right
    mistakes = _mistakes(result, truth)
    is_a_mistake = any(_equals(typed, value) for _, values in mistakes for value in values)
    if truth is not None and _matches(typed, truth) and not is_a_mistake:
        return right
    found = [m for m, values in mistakes if any(_matches(typed, value) for value in values)]
    if not found and truth is not None and typed.digits == 1 and _is_rounding(typed, truth):
        found = [Mistake("too-few-digits", "It is right to one digit, but give at least two.", ())]
    explanations = [mistake.explanation for mistake in found] or [_hint(typed, truth, result)]
    return Verdict(False, found[0].id if found else None, [f"{text} is wrong.", *explanations])
