"""Values as digits. All rounding happens here, and a bound is only ever rounded outwards."""

import math
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from fractions import Fraction
from functools import cache
from typing import Literal

from treebound_cli.limits import LONG_BITS
from treebound_cli.numerics.values import Count, Real, Value, height

Side = Literal["nearest", "upper", "lower"]

DEFAULT_DIGITS = 6
DOUBLE_DIGITS = 15
_ROUNDING = {"nearest": "ROUND_HALF_UP", "upper": "ROUND_CEILING", "lower": "ROUND_FLOOR"}


@cache
def _context(digits: int, side: Side) -> Context:
    return Context(prec=digits, rounding=_ROUNDING[side], Emax=MAX_EMAX, Emin=MIN_EMIN)


def _round_real(value: Real, digits: int, side: Side) -> tuple[Decimal, int]:
    rounded = _context(digits, side).create_decimal
    enclosures = value.enclosures(digits)
    while True:
        low, high, exponent = next(enclosures)
        below, above = rounded(low), rounded(high)
        # An enclosure this tight that still straddles a boundary is a tie: take the safe side.
        if below == above or (high - low) * 10 ** (digits + 60) < abs(low):
            return (below if side == "lower" else above), exponent


def round_to(value: Value, digits: int, side: Side = "nearest") -> tuple[Decimal, int]:
    """The value to `digits` significant digits as m * 10^e, since e can overflow a Decimal."""
    if isinstance(value, Real):
        return _round_real(value, digits, side)
    if isinstance(value, float):
        noise_free = f"{value + 0.0:.{DOUBLE_DIGITS}g}"
        return _context(digits, side).create_decimal(noise_free), 0
    numerator, denominator = value.as_integer_ratio()
    shift = 0
    if numerator.bit_length() > LONG_BITS or denominator.bit_length() > LONG_BITS:
        numerator, denominator, shift = _narrowed(numerator, denominator, digits)
    return _context(digits, side).divide(numerator, denominator), shift


def _narrowed(numerator: int, denominator: int, digits: int) -> tuple[int, int, int]:
    """A short fraction, times a power of ten, that rounds as the long one does."""
    from flint import fmpz

    shift = int((numerator.bit_length() - denominator.bit_length()) * math.log10(2)) - digits - 3
    scale = fmpz(10) ** abs(shift)
    top, bottom = (
        (numerator, denominator * scale) if shift > 0 else (numerator * scale, denominator)
    )
    whole, remainder = divmod(top, bottom)
    return 2 * int(whole) + (remainder != 0), 2, shift


def magnitude(value: Value) -> int:
    """The power of ten of its first digit."""
    mantissa, shift = round_to(value, DEFAULT_DIGITS)
    return mantissa.adjusted() + shift


def decimal_text(value: Value, digits: int = DEFAULT_DIGITS, side: Side = "nearest") -> str:
    """The rounded value in the notation of printf's %g, but keeping zeros that are rounded."""
    mantissa, shift = round_to(value, digits, side)
    if not mantissa:
        return "0"
    power = mantissa.adjusted() + shift
    if -5 < power < max(digits, DEFAULT_DIGITS):
        scaled = _context(digits, side).scaleb(mantissa, shift) if shift else mantissa
        quick = str(scaled)
        return format(scaled, "f") if "E" in quick else quick
    if not is_rounded(value, digits):
        mantissa = _context(digits, side).normalize(mantissa)
    return f"{format(mantissa, 'e').partition('e')[0]}e{power:+03d}"


def is_rounded(value: Value, digits: int) -> bool:
    """Whether `decimal_text` differs from the value."""
    if isinstance(value, (Real, float)):
        return value != 0
    return round_to(value, digits, "upper") != round_to(value, digits, "lower")


def whole_text(whole: int) -> str:
    if whole.bit_length() <= LONG_BITS:
        return str(whole)
    from flint import fmpz

    return str(fmpz(whole))


def exact_text(value: Value) -> str | None:
    """All of a count or a fraction; None for a number that is not known exactly."""
    if isinstance(value, (Real, float)):
        return value.in_full() if isinstance(value, Count) else None
    numerator, denominator = value.as_integer_ratio()
    return whole_text(numerator) + (f"/{whole_text(denominator)}" if denominator > 1 else "")


def to_double(value: Value) -> float | None:
    """The nearest double; None outside a double's range."""
    try:
        double = float(value)
    except OverflowError:
        return None
    return double if 0 < abs(double) < math.inf or not round_to(value, 1)[0] else None


def short_text(value: Value) -> str:
    """A number as a person would type it: exactly while that is short."""
    if not isinstance(value, Fraction | int) or height(value) > 64:
        return decimal_text(value)
    if value.denominator > 1 and not is_rounded(value, 12):
        return decimal_text(value, 12)
    return str(value) if value.denominator < 10_000 else decimal_text(value)


def percent_text(share: Fraction) -> str:
    return f"{decimal_text(100 * share)}%"
