"""The class of trees and the sample, described once for all five commands on risk."""

from fractions import Fraction
from typing import Annotated, NamedTuple

from treebound_cli.commands.shared.options import (
    POSITIVE,
    SIZE,
    number,
    ranged,
    refuse_both,
    refuse_given,
    whole,
)
from treebound_cli.core import limits
from treebound_cli.core.deviation import Deviation, TreeClass
from treebound_cli.core.refusal import Refusal

DEFAULT_DELTA = Fraction(1, 20)
UNIT_LOSS = Fraction(1)
_DEFAULTS = {"delta": DEFAULT_DELTA, "max_loss": UNIT_LOSS}

_HOW_TO_COUNT = {
    "--rules": "give -J, the number of split rules: features times thresholds (for thresholds "
    "taken from the data, the bounds have --features in its place)",
    "--labels": "give -q, the number of leaf labels: 2 for two classes",
}
_PROBABILITY = ranged(lambda value: 0 < value < 1, "a probability between 0 and 1, such as 0.05")

Samples = Annotated[int | None, number("--samples -n", "N", SIZE, "The number of observations.")]
Delta = Annotated[
    Fraction | None,
    number(
        "--delta -d", "DELTA", _PROBABILITY, "The chance that the bound fails; 0.05 by default."
    ),
]
Epsilon = Annotated[
    Fraction | None,
    number("--epsilon -e", "EPS", POSITIVE, "The largest gap between training and true risk."),
]
MaxLoss = Annotated[
    Fraction | None, number("--max-loss", "M", POSITIVE, "The loss lies in [0, M]; 1 by default.")
]


class ClassOptions(NamedTuple):
    leaves: Annotated[int | None, number("--leaves -K", "K", SIZE, "At most K leaves.")] = None
    depth: Annotated[
        int | None, number("--depth -D", "D", whole(0, limits.DEPTH), "Or a depth of at most D.")
    ] = None
    rules: Annotated[
        int | None,
        number("--rules -J", "J", whole(1), "Split rules, fixed before the data are seen."),
    ] = None
    features: Annotated[
        int | None,
        number("--features", "F", whole(1), "Or real features, split at any threshold."),
    ] = None
    labels: Annotated[
        int | None, number("--labels -q", "Q", whole(1), "Labels that a leaf can have.")
    ] = None
    class_size: Annotated[
        int | None, number("--class-size -N", "SIZE", whole(1), "Or the size of the class itself.")
    ] = None

    def by_flag(self) -> dict[str, int | None]:
        flags = (f"--{field.replace('_', '-')}" for field in self._fields)
        return dict(zip(flags, self, strict=True))

    def resolve(self, needs_size: bool = True) -> TreeClass:
        leaves, depth, rules, features, labels, class_size = self
        if class_size is not None:
            others = self._replace(class_size=None).by_flag()
            refuse_given("with --class-size, which is the whole class", others)
            return TreeClass(size=class_size)
        if leaves is not None and depth is not None:
            refuse_both({"--leaves": leaves, "--depth": depth})
        if rules and features:
            refuse_both({"--rules": rules, "--features": features})
        if needs_size and leaves is None and depth is None:
            raise Refusal(
                "the size of the trees is missing",
                "give --leaves K or --depth D, as in -K 4",
            )
        if not (rules or features) or not labels:
            missing = ["--rules"] * (not (rules or features)) + ["--labels"] * (not labels)
            raise Refusal(
                f"{' and '.join(missing)} must be given: shapes alone bound nothing, because one "
                "shape is a different predictor for every choice of splits and leaf labels",
                "; ".join(_HOW_TO_COUNT[option] for option in missing),
            )
        return TreeClass(None, leaves, depth, rules or 0, features or 0, labels)


def deviation(trees: TreeClass, delta: Fraction | None, max_loss: Fraction | None) -> Deviation:
    return Deviation(trees, delta or DEFAULT_DELTA, max_loss or UNIT_LOSS)


def defaults(**given: Fraction | None) -> dict[str, Fraction]:
    """The defaults that were used, for those of delta and max_loss that the call needs."""
    return {name: _DEFAULTS[name] for name, value in given.items() if value is None}
