"""The one error that users see."""

from collections.abc import Iterable, Sequence


class Refusal(ValueError):
    """Bad usage or impossible input: the cause with its evidence, and the fix."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause = cause
        self.fix = fix

    def __str__(self) -> str:
        return self.cause

    def within(self, place: str) -> "Refusal":
        """The same refusal, saying where it arose."""
        return Refusal(f"{place}: {self.cause}", self.fix)


def quoted(text: str) -> str:
    """A user's text as evidence, cut to a length that fits a message."""
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


def listing(names: Sequence[str]) -> str:
    more = f" and {len(names) - 6:,} more" if len(names) > 6 else ""
    return ", ".join(map(quoted, names[:6])) + more


def counted(count: int, noun: str) -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def flag(keyword: str) -> str:
    return "--" + keyword.replace("_", "-")


def _given(options: dict[str, object]) -> list[str]:
    return [flag(key) for key, value in options.items() if value is not None and value is not False]


def refuse_given(reason: str, /, **options: object) -> None:
    """Options that the call would ignore, or that contradict it, are errors."""
    if given := _given(options):
        raise Refusal(f"{' and '.join(given)} cannot be used {reason}", f"leave out {given[0]}")


def refuse_unknown(keywords: Iterable[str], known: Iterable[str]) -> None:
    """As Python does for a function that lists its keywords."""
    if unknown := set(keywords).difference(known):
        raise TypeError(f"unexpected keyword argument {unknown.pop()!r}")


def refuse_both(**options: object) -> None:
    """Alternatives, of which at most one may be given."""
    if len(given := _given(options)) > 1:
        raise Refusal(f"{' and '.join(given)} cannot be used together", "give only one of them")
