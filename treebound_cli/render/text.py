"""Values and users' text as plain strings."""

import sys
from fractions import Fraction

from treebound_cli.numerics.digits import (
    DOUBLE_DIGITS,
    Side,
    decimal_text,
    exact_text,
    is_rounded,
)
from treebound_cli.numerics.values import Count, FunctionOfB, Value

READABLE_DIGITS = 30  # a longer count is shown in scientific notation, unless all of it is wanted
_SPELLED = str.maketrans(
    {"α": "alpha", "β": "beta", "δ": "delta", "ε": "epsilon", "η": "eta", "ρ": "rho"}
    | {"σ": "sigma", "τ": "tau", "−": "-", "≤": "<=", "≥": ">=", "²": "^2", "′": "'", "·": "*"}
)


def printable(text: str) -> str:
    """With control characters spelled out, so that a label cannot drive the terminal."""
    if text.isprintable():
        return text
    spaced = text.replace("\u00a0", " ")
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in spaced)


def encodable(text: str) -> str:
    """As standard output can write it: with mathematics in ASCII if it has no Unicode."""
    if text.isascii():
        return text
    encoding = sys.stdout.encoding or "utf-8"
    spelled = text if has_unicode() else text.translate(_SPELLED)
    return spelled.encode(encoding, "backslashreplace").decode(encoding)


def has_unicode() -> bool:
    return (sys.stdout.encoding or "utf-8").lower().startswith("utf")


def count_text(value: Value, longest: int | None = None) -> str | None:
    """All the digits of a count, if it is one and has at most `longest`."""
    if isinstance(value, int):
        return exact_text(value) if longest is None or abs(value) < 10**longest else None
    if isinstance(value, Count) and (longest is None or value.length() <= longest):
        return value.in_full()
    return None


def number_text(value: Value, digits: int, side: Side = "nearest", exact: bool = False) -> str:
    """A number for a program to read: a count in full, and a fraction only if `exact`."""
    whole = exact_text(value) if exact or isinstance(value, (int, Count)) else None
    return whole or decimal_text(value, digits, side)


def input_text(value: object, as_fraction: bool = False) -> str:
    """An option's value, exactly: as a decimal if it has a short one, unless `as_fraction`."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, (int, Fraction)):
        is_plain = value.denominator == 1 and value.numerator.bit_length() < 64
        if is_plain or as_fraction or is_rounded(value, DOUBLE_DIGITS):
            return exact_text(value) or ""
        return decimal_text(value, DOUBLE_DIGITS)
    if isinstance(value, FunctionOfB):
        return value.text
    if isinstance(value, tuple):
        return ",".join(input_text(item, as_fraction) for item in value)
    return str(value)
