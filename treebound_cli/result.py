"""What a command returns, and all that a renderer may know.

Formulas are Python expressions with a few extra names (see `render.formula`), so that one
description gives both text and LaTeX. What costs time to build is a function, called on request.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from treebound_cli.core.digits import Side
from treebound_cli.core.values import Value

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles


class Quantity(NamedTuple):
    key: str  # stable: scripts depend on it
    label: str
    formula: str
    value: Value | None  # None where it does not apply
    side: Side = "nearest"
    vacuous: bool | None = None  # None for what is not a bound


class Assumption(NamedTuple):
    id: str
    status: Literal["checked", "assumed", "omits"]
    text: str
    general: str = ""  # the text without this call's numbers, for a sweep


class Step(NamedTuple):
    """name = formula = the formula with the values put in = result."""

    title: str
    name: str
    formula: str = ""
    values: Mapping[str, Value] = {}
    result: Value | None = None
    side: Side = "nearest"


class Mistake(NamedTuple):
    id: str
    explanation: str
    results: Sequence[Value | None]


class Table(NamedTuple):
    """A row for each tree or point. The first cell of a row is its label."""

    columns: Mapping[str, str]  # key to heading
    rows: Callable[[], list[list[str | Value | None]]]
    on_screen: Sequence[int] | None = None  # the rows to show where all would be too many
    caption: str = ""
    option: str = ""  # that asked for it


class Curve(NamedTuple):
    label: str
    points: Sequence[tuple[Value, Value]]
    is_reference: bool = False


class Curves(NamedTuple):
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    band: tuple[Curve, Curve] | None = None


class HeatMap(NamedTuple):
    title: str
    labels: Sequence[str]
    entries: "Doubles"


Plot = Curves | HeatMap


class Result(NamedTuple):
    answer: str  # the key of the quantity that answers the question
    title: str
    quantities: Sequence[Quantity]
    assumptions: Callable[[], list[Assumption]]
    steps: Callable[[], list[Step]]
    mistakes: Callable[[], list[Mistake]] = list
    notes: Sequence[str] = ()
    why_not: str = ""  # said in place of the answer when there is none
    defaults: Mapping[str, Value] = {}
    table: Table | None = None
    plot: Callable[[], Plot] | None = None
    traces: Sequence[str] = ()  # what a sweep plots if not the answer: a key, then references
    band: Sequence[str] = ()  # the keys of an interval around them

    def find(self, key: str) -> Quantity | None:
        for quantity in self.quantities:
            if quantity.key == key and quantity.value is not None:
                return quantity
        return None


class Verdict(NamedTuple):
    correct: bool
    mistake: str | None
    explanations: Sequence[str]


class Report(NamedTuple):
    """A result with the call that it answers."""

    command: str
    inputs: Mapping[str, object]
    varied: Sequence[str]  # the inputs that a sweep varies
    result: Result
    verdict: Verdict | None = None


class Style(NamedTuple):
    digits: int
    exact: bool
    steps: bool
