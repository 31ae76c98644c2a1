"""Inclusive ranges: 1..20, 0..1:0.1 and the geometric 10..1e6:x10."""

import math
from collections.abc import Callable
from fractions import Fraction

from treebound_cli import limits
from treebound_cli.inputs.expression import number
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.values import height
from treebound_cli.refusal import Refusal

_FORMS = "write a range as 1..20, 0..1:0.1 or 10..1e6:x10"


def check_combinations(count: float) -> None:
    if count > limits.COMBINATIONS:
        size = f"{count:,.0f}" if count < 1e15 else "too many"
        raise Refusal(
            f"the sweep has {size} combinations, and the limit is {limits.COMBINATIONS:,}",
            "use a longer step, or a geometric range such as 1..1e9:x10",
        )


def _check_size(count: float, bits_each: float) -> None:
    check_combinations(count)
    if count * bits_each * math.log10(2) > limits.RANGE_DIGITS:
        raise Refusal(
            f"the range's exact values come to more than the limit of {limits.RANGE_DIGITS:,} "
            "digits",
            "use fewer values, or a rounder step",
        )


def _log(ratio: Fraction) -> float:
    if 0.5 < ratio < 2:
        return math.log1p(ratio - 1)
    return math.log(ratio.numerator) - math.log(ratio.denominator)


def _never_arrives(start: Fraction, stop: Fraction) -> Refusal:
    return Refusal(
        f"the step does not lead from {short_text(start)} to {short_text(stop)}",
        f"{_FORMS}; to count down, 20..1:-1",
    )


def _arithmetic(start: Fraction, stop: Fraction, step: Fraction) -> list[Fraction]:
    if not step or (steps := (stop - start) / step) < 0:
        raise _never_arrives(start, stop)
    count = math.floor(steps) + 1
    _check_size(min(count, 1e15), height(start) + height(step))
    return [start + i * step for i in range(count)]


def _geometric(start: Fraction, stop: Fraction, factor: Fraction) -> list[Fraction]:
    if factor <= 0 or factor == 1 or start * stop <= 0:
        raise _never_arrives(start, stop)
    span = stop / start
    if span != 1 and (span > 1) != (factor > 1):
        raise _never_arrives(start, stop)
    count = abs(_log(span)) / max(abs(_log(factor)), 1e-300) + 1
    _check_size(min(count, 1e15) // 1, height(start) + min(count, 1e15) * height(factor) / 2)
    values = []
    value = start
    while abs(value) <= abs(stop) if factor > 1 else abs(value) >= abs(stop):
        values.append(value)
        _check_size(len(values), height(value) / 2)
        value *= factor
    return values


def expand(text: str, read: Callable[[str], Fraction] = number) -> list[Fraction]:
    ends, has_step, step = text.partition(":")
    first, _, last = ends.partition("..")
    if not first.strip() or not last.strip() or last.startswith(".") or ".." in last:
        raise Refusal("a range needs two ends with two dots between them", _FORMS)
    start, stop = read(first), read(last)
    if step.strip().startswith(("x", "*")):
        return _geometric(start, stop, number(step.strip()[1:]))
    if not has_step and (stop - start).denominator != 1:
        raise Refusal(
            f"steps of 1 from {short_text(start)} do not arrive at {short_text(stop)}",
            "give the step, as in 0.1..0.5:0.1",
        )
    return _arithmetic(start, stop, read(step) if has_step else Fraction(1))
