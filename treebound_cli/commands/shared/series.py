"""Long sums for the worked steps, with their middle left out."""

from collections.abc import Callable, Iterable
from itertools import islice
from typing import TypeVar

from treebound_cli.result import Step, Symbols

_SHOWN = 6

Place = TypeVar("Place")
Term = tuple[str, Symbols]


def sum_step(
    title: str, name: str, places: Iterable[Place], last: Place, term: Callable[[Place], Term]
) -> Step:
    first = list(islice(places, _SHOWN + 1))
    is_long = len(first) > _SHOWN
    terms = [term(place) for place in ([*first[:3], last] if is_long else first)]
    formulas = [formula for formula, _ in terms]
    if is_long:
        formulas.insert(-1, "...")
    symbols = {symbol: value for _, values in terms for symbol, value in values.items()}
    return Step(title, name, " + ".join(formulas), symbols)
