"""The one error that users see."""


class Refusal(Exception):
    """Bad usage or impossible input: the cause with its evidence, and the fix."""

    def __init__(self, cause: str, fix: str) -> None:
        super().__init__(cause, fix)
        self.cause = cause
        self.fix = fix

    def within(self, place: str) -> "Refusal":
        """The same refusal, saying where it arose."""
        return Refusal(f"{place}: {self.cause}", self.fix)


def quoted(text: str) -> str:
    """A user's text as evidence, cut to a length that fits a message."""
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"
