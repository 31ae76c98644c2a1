"""How an option is declared, and the ranges that its number may have."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from treebound_cli.core import limits
from treebound_cli.core.digits import brief
from treebound_cli.core.refusal import Refusal
from treebound_cli.inputs import expression

Check = Callable[[Fraction], Any]


class Option(NamedTuple):
    """Annotates a command's parameter. The command receives what `parse` returns."""

    flags: str
    help: str
    metavar: str = ""
    parse: Callable[[str], Any] = str
    kind: Literal["single", "sweepable", "repeatable", "flag", "toggle", "argument"] = "single"
    check: Check | None = None  # for each value of a range

    @property
    def name(self) -> str:
        return self.flags.split()[0]


class Without(NamedTuple):
    """Annotates a group of options, of which this command takes only some."""

    fields: tuple[str, ...]


def any_number(value: Fraction) -> Fraction:
    return value


def number(flags: str, metavar: str, check: Check, help: str) -> Option:
    return Option(
        flags, help, metavar, lambda text: check(expression.number(text)), "sweepable", check
    )


def number_or_function(flags: str, metavar: str, help: str) -> Option:
    return Option(flags, help, metavar, expression.number_or_function, "sweepable", any_number)


def number_list(flags: str, check: Check, help: str) -> Option:
    return Option(flags, help, "LIST", lambda text: tuple(map(check, expression.number_list(text))))


def flag(flags: str, help: str) -> Option:
    return Option(flags, help, kind="flag")


def choice(flags: str, values: Mapping[str, str], help: str) -> Option:
    def parse(text: str) -> str:
        if text not in values:
            raise Refusal("this is not one of the choices", f"choose from {', '.join(values)}")
        return values[text]

    return Option(flags, help, "|".join(name for name in values if name.isalpha()), parse)


def ranged(holds: Callable[[Fraction], bool], wanted: str) -> Check:
    def check(value: Fraction) -> Fraction:
        if not holds(value):
            raise Refusal(f"{brief(value)} is not possible here", f"give {wanted}")
        return value

    return check


def whole(least: int, most: int | None = None, limit: str = "") -> Check:
    def check(value: Fraction) -> int:
        count, denominator = value.as_integer_ratio()
        if denominator != 1 or count < least:
            fault = "is not a whole number" if denominator != 1 else f"is below {least}"
            raise Refusal(f"{brief(value)} {fault}", f"give a whole number of at least {least}")
        if most is not None and count > most:
            stated = limit or f"{most:,}"
            raise Refusal(
                f"{brief(value)} is above the limit of {stated}", f"give at most {stated}"
            )
        return count

    return check


POSITIVE = ranged(lambda value: value > 0, "a number above 0")
NOT_NEGATIVE = ranged(lambda value: value >= 0, "a number that is not negative")
PROPORTION = ranged(lambda value: 0 <= value <= 1, "a number from 0 to 1, such as 0.1 or 10%")
SIZE = whole(1, 10**limits.SIZE_EXPONENT, f"10^{limits.SIZE_EXPONENT}")


def refuse_given(reason: str, options: Mapping[str, object]) -> None:
    """Options that the call would ignore, or that contradict it, are errors."""
    given = [name for name, value in options.items() if value is not None and value is not False]
    if given:
        raise Refusal(f"{' and '.join(given)} cannot be used {reason}", f"leave out {given[0]}")


def refuse_both(options: Mapping[str, object]) -> None:
    """Alternatives, of which at most one may be given."""
    given = [name for name, value in options.items() if value is not None and value is not False]
    if len(given) > 1:
        raise Refusal(f"{' and '.join(given)} cannot be used together", "give only one of them")
