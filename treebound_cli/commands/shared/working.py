"""Long sums for the worked steps, with their middle left out."""

from collections.abc import Callable, Mapping

from treebound_cli.core.values import Value

_SHOWN = 6

Term = tuple[str, Mapping[str, Value]]


def series(count: int, term: Callable[[int], Term]) -> tuple[str, dict[str, Value]]:
    """The formula term(0) + ... + term(count - 1), and the values in it."""
    positions = list(range(count)) if count <= _SHOWN else [0, 1, 2, count - 1]
    terms = [term(position) for position in positions]
    formulas = [formula for formula, _ in terms]
    if count > _SHOWN:
        formulas.insert(-1, "...")
    return " + ".join(formulas) or "0", {k: v for _, values in terms for k, v in values.items()}
