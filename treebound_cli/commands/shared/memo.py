"""Saves a sweep from redoing what its varying option does not touch."""

from collections.abc import Callable
from operator import is_
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])


def repeats_last(function: Function) -> Function:
    """Reuses the last result for the very same arguments. Hashing fractions would cost more."""
    last: list[Any] = [(), None]

    def remembered(*arguments: Any) -> Any:
        if len(arguments) != len(last[0]) or not all(map(is_, arguments, last[0])):
            last[:] = arguments, function(*arguments)
        return last[1]

    return cast(Function, remembered)
