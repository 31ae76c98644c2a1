"""What a command returns, and all that a renderer may know.

A formula is a Python expression with a few extra names (see `render.formula`), so that one
description gives the text, the LaTeX and the numbers put in. What costs time to build is a
function, called on request.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Literal, NamedTuple

from treebound_cli.numerics.digits import Side
from treebound_cli.numerics.values import Real, Value

if TYPE_CHECKING:
    from treebound_cli.numerics.arrays import Doubles

Symbols = Mapping[str, Value | None]
_NONE: Symbols = {}
_ALMOST_ALL = 1 - Fraction(1, 2**54)  # what a double cannot tell from 1


class Step(NamedTuple):
    """name = formula = the formula with the symbols' values put in = the name's value."""

    title: str
    name: str  # empty if the formula is a statement of its own
    formula: str = ""
    symbols: Symbols = _NONE  # beyond those of the result
    side: Side = "nearest"
    has_decimals: bool = False  # however large it is, since it is about to be rounded


class Quantity(NamedTuple):
    """The one description of a figure. Its value is the record's attribute `key`."""

    key: str  # stable: scripts depend on it
    label: str
    symbol: str = ""
    formula: str = ""
    side: Side = "nearest"
    is_bound: bool = False  # and so says nothing once it reaches the result's `top`

    def step(self, title: str) -> Step:
        return Step(title, self.symbol, self.formula, side=self.side)


class Assumption(NamedTuple):
    id: str
    status: Literal["checked", "assumed", "omits"]
    text: str
    general: str = ""  # the text without this call's numbers, for a sweep


class Mistake(NamedTuple):
    id: str
    explanation: str
    results: Sequence[str | Value | None]  # text is a formula in the result's symbols


class Table(NamedTuple):
    """A row for each tree or point. The first cell of a row is its label."""

    columns: Mapping[str, str]  # key to heading
    size: int
    row: Callable[[int], Sequence[str | Value | None]]
    on_screen: Callable[[], Sequence[int]] | None = None  # where all rows would be too many
    caption: str = ""
    option: str = ""  # that asked for it

    def rows(self) -> Iterator[Sequence[str | Value | None]]:
        return map(self.row, range(self.size))


class Curve(NamedTuple):
    label: str
    points: Sequence[tuple[Value, Value]]
    is_reference: bool = False


class Curves(NamedTuple):
    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    band: tuple[Curve, Curve] | None = None
    present: int | None = None  # a value of x to mark


OfTrees = Callable[[int], Value | None]  # None where that many trees are impossible


class AgainstTrees(NamedTuple):
    """A quantity against the number of trees, over a range that shows each of `sizes`."""

    title: str
    y_label: str
    answer: OfTrees
    references: Mapping[str, OfTrees | Value | None]
    sizes: Sequence[float | None]
    present: int | None = None
    band: tuple[OfTrees, OfTrees] | None = None


class HeatMap(NamedTuple):
    title: str
    labels: Sequence[str]
    block_means: Callable[[Sequence[int]], "Doubles"]


Plot = Curves | AgainstTrees | HeatMap


class Result(NamedTuple):
    record: object  # the core's answer
    answer: str  # the key of the quantity that answers the question
    title: str
    quantities: Sequence[Quantity]
    symbols: Symbols  # in the formulas, beyond the quantities' own
    assumptions: Callable[[], list[Assumption]]
    steps: Callable[[], list[Step]]
    mistakes: Callable[[], list[Mistake]] = list
    notes: Sequence[str] = ()
    why_not: str = ""  # said in place of the answer when there is none
    top: Fraction = Fraction(1)
    if_vacuous: str = ""  # what to do instead
    defaults: Mapping[str, Value] = {}
    table: Table | None = None
    plot: Callable[[], Plot] | None = None
    traces: Sequence[str] = ()  # what a sweep plots if not the answer: a key, then references
    band: Sequence[str] = ()  # the keys of an interval around them

    def value(self, key: str) -> Value | None:
        found: Value | None = getattr(self.record, key)
        return found

    def quantity(self, key: str) -> Quantity:
        return next(quantity for quantity in self.quantities if quantity.key == key)

    def figures(self) -> list[tuple[Quantity, Value]]:
        """The quantities that apply."""
        valued = ((quantity, self.value(quantity.key)) for quantity in self.quantities)
        return [(quantity, value) for quantity, value in valued if value is not None]

    def known_symbols(self) -> dict[str, Value]:
        given = {name: value for name, value in self.symbols.items() if value is not None}
        return given | {q.symbol: value for q, value in self.figures() if q.symbol}

    def is_vacuous(self, quantity: Quantity) -> bool:
        value = getattr(self.record, quantity.key)
        if not quantity.is_bound or value is None:
            return False
        return bool(value >= (self.top * _ALMOST_ALL if isinstance(value, Real) else self.top))

    def all_notes(self) -> list[str]:
        if self.is_vacuous(self.quantity(self.answer)):
            vacuous = "This bound is vacuous: it spans the whole range, so it says nothing."
            return [*self.notes, f"{vacuous} {self.if_vacuous}".strip()]
        return list(self.notes)


class Verdict(NamedTuple):
    correct: bool
    mistake: str | None
    explanations: Sequence[str]


class Report(NamedTuple):
    """A result with the call that it answers."""

    command: str
    inputs: Mapping[str, object]
    varied: Mapping[str, str]  # the inputs that a sweep varies, with their symbols
    result: Result
    verdict: Verdict | None = None


class Style(NamedTuple):
    digits: int
    exact: bool
    steps: bool
    notation: Mapping[str, str] = {}  # symbols that the user wrote in another way
    has_plot: bool = False
