"""How an option is declared."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from treebound_cli.inputs import expression, ranges
from treebound_cli.numerics.domains import Domain
from treebound_cli.refusal import Refusal, quoted

SECTIONS = ("The question", "The output", "Reading the file")


class Option(NamedTuple):
    """Annotates a command's parameter. The command receives what `parse` returns."""

    flags: str
    help: str  # a toggle has one for each of its two flags, with " | " between
    metavar: str = ""
    parse: Callable[[str], Any] = str
    kind: Literal["single", "sweepable", "repeatable", "flag", "toggle", "argument"] = "single"
    domain: Domain[Any] | None = None
    symbol: str = ""  # in formulas
    notation: Mapping[str, tuple[str, str]] = {}  # a flag, and the symbol that it respells
    section: str = SECTIONS[0]

    @property
    def name(self) -> str:
        return self.flags.split()[0]

    def values(self, text: str) -> list[Any]:
        """One value, or those of a range."""
        try:
            is_range = self.kind == "sweepable" and ".." in text
            read = expression.count if self.domain and self.domain.counts else expression.number
            found: list[Any] = ranges.expand(text, read) if is_range else [self.parse(text)]
        except Refusal as refusal:
            raise refusal.within(f"{self.name} {quoted(text)}") from None
        if self.domain is None:
            return found
        keyword = self.name.removeprefix("--")
        if self.metavar == "LIST":
            return [tuple(self.domain.each(keyword, found[0]))]
        return self.domain.each(keyword, found)


class Without(NamedTuple):
    """Annotates a group of options, of which this command takes only some."""

    fields: tuple[str, ...]


class Once(NamedTuple):
    """Annotates a parameter that `read` gives from its own options, once for a whole sweep."""

    read: Callable[..., Any]


def number(flags: str, symbol: str, domain: Domain[Any], help: str, metavar: str = "") -> Option:
    parse = expression.count if domain.counts else expression.number
    return Option(flags, help, metavar or symbol, parse, "sweepable", domain, symbol)


def number_or_function(flags: str, symbol: str, help: str) -> Option:
    return Option(flags, help, symbol, expression.number_or_function, "sweepable", None, symbol)


def number_list(flags: str, domain: Domain[Any], help: str) -> Option:
    read = expression.count if domain.counts else expression.number
    return Option(
        flags, help, "LIST", lambda text: expression.number_list(text, read), domain=domain
    )


def flag(flags: str, help: str) -> Option:
    return Option(flags, help, kind="toggle" if " | " in help else "flag")


def choice(flags: str, choices: Iterable[str], help: str) -> Option:
    """A mapping gives the value that each choice stands for."""
    values = choices if isinstance(choices, Mapping) else {name: name for name in choices}

    def parse(text: str) -> str:
        if text not in values:
            raise Refusal("this is not one of the choices", f"choose from {', '.join(values)}")
        return str(values[text])

    return Option(flags, help, "|".join(name for name in values if name.isalpha()), parse)
