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
        cause = f"the sweep has {size} combinations, and the limit is {limits.COMBINATIONS:,}"
        raise Refusal(cause, "use a longer step, or a geometric range such as 1..1e9:x10")


def _check_size(count: float, bits_each: float) -> None:
    check_combinations(count)
    if count * bits_each * math.log10(2) > limits.RANGE_DIGITS:
        cause = f"the range's exact values are past the limit of {limits.RANGE_DIGITS:,} digits"
        raise Refusal(cause, "use fewer values, or a rounder step")


def _log(ratio: Fraction) -> float:
    if 0.5 < ratio < 2:
        return math.log1p(ratio - 1)
    return math.log(ratio.numerator) - math.log(ratio.denominator)


def _geometric(start: Fraction, stop: Fraction, factor: Fraction) -> list[Fraction]:
    if factor <= 0 or start * stop <= 0 or factor == 1 or (stop / start - 1) * (factor - 1) < 0:
        return []
    count = min(abs(_log(stop / start)) / max(abs(_log(factor)), 1e-300) + 1, 1e15)
    _check_size(count // 1, height(start) + count * height(factor) / 2)
    values, value = [], start
    while abs(value) <= abs(stop) if factor > 1 else abs(value) >= abs(stop):
        values.append(value)
        _check_size(len(values), height(value) / 2)
        value *= factor
    return values


def expand(text: str, read: Callable[[str], Fraction] = number) -> list[Fraction]:
    ends, has_step, step = (part.strip() for part in text.partition(":"))
    first, _, last = ends.partition("..")
    if not first or not last or last.startswith(".") or ".." in last:
        raise Refusal("a range needs two ends with two dots between them", _FORMS)
    start, stop = read(first), read(last)
    if step.startswith(("x", "*")):
        values = _geometric(start, stop, number(step[1:]))
    else:
        size = read(step) if has_step else Fraction(1)
        may_arrive = size and (has_step or (stop - start).denominator == 1)
        count = math.floor((stop - start) / size) + 1 if may_arrive else 0
        _check_size(max(0, min(count, 1e15)), height(start) + height(size))
        values = [start + i * size for i in range(count)]
    if not values:
        cause = f"the step does not lead from {short_text(start)} to {short_text(stop)}"
        raise Refusal(cause, f"{_FORMS}; give the step to count down or in fractions: 20..1:-1")
    return values
