"""Searches over whole numbers, and Newton's method."""

from collections.abc import Callable
from functools import cache
from typing import Any

from treebound_cli import limits
from treebound_cli.numerics.balls import Certified, too_large


def least(holds: Callable[[int], bool], start: int = 1) -> int:
    """The least whole number from `start` on for which `holds`, which must then stay true."""
    below, above, largest = start - 1, start, 10**limits.SEARCH_EXPONENT
    while not holds(above):
        if above >= largest:
            raise too_large(limits.SEARCH_EXPONENT)
        below, above = above, min(max(1, 4 * above, above << above.bit_length() // 2), largest)
    while above - below > 1:
        far_apart = above > 4 * below > 0
        middle = 1 << (above * below).bit_length() // 2 if far_apart else (above + below) // 2
        if holds(middle):
            above = middle
        else:
            below = middle
    return above


def minimiser(cost: Callable[[int], Certified], start: int, stop: int | None = None) -> int:
    """The first whole number at which a cost that falls and then rises is least."""
    known = cache(cost)
    return least(lambda x: (stop is not None and x >= stop) or known(x + 1) >= known(x), start)


def newton(function: Callable[[Any], tuple[Any, Any]], start: Any, last_step: Any) -> Any:
    """Near the root of a concave, monotone function that returns its value and its slope.

    On such a function the method cannot cycle. It works in doubles or in balls, and leaves a
    relative error of about the square of `last_step`. The result is not yet certified.
    """
    point = start
    for _ in range(200):
        value, slope = function(point)
        step = value / slope
        point = point - step
        if not isinstance(point, float):
            point, step = point.mid(), step.mid()
        if not abs(step) > abs(point) * last_step:
            break
    return point
