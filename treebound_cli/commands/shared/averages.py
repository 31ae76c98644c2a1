"""What every command about an average of trees says and draws."""

from collections.abc import Callable
from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared.options import NOT_NEGATIVE, number
from treebound_cli.core.values import Number, square_root
from treebound_cli.result import Assumption, Curve, Curves, Mistake, Step

Target = Annotated[
    Fraction | None, number("--target", "T", NOT_NEGATIVE, "How many trees reach this variance?")
]
Tolerance = Annotated[
    Fraction | None,
    number("--tolerance", "SHARE", NOT_NEGATIVE, "How many come this close to the floor, as 5%?"),
]

SAME_RANDOMNESS = Assumption(
    "same-randomness", "assumed", "the result is over the same randomness as its inputs, at one x"
)
OMITS = Assumption(
    "bias-and-data",
    "omits",
    "bias; and, if the inputs are given the training data, variation between training sets",
)
OMITS_BIAS = Assumption("bias", "omits", "bias, and the noise in a new response")
IDENTITY = Step(
    "The variance of an average counts every variance, and every covariance twice",
    "Var(average)",
    "(Sum(v[b]) + 2*Sum(c[i,j], i < j))/B**2",
)


def trees_text(trees: int) -> str:
    return f"{trees:,} trees" if trees != 1 else "1 tree"


def variance_mistakes(variance: Number, independent: Number, trees: int | None) -> list[Mistake]:
    return [
        Mistake(
            "ignored-covariance",
            "That is the variance if the trees were independent. They are not, so add the "
            "covariance terms, which averaging does not remove.",
            [independent],
        ),
        Mistake(
            "missed-factor-two",
            "That counts each pair of trees once. The square of a sum has both c_ij and c_ji, so "
            "each covariance counts twice.",
            [(variance + independent) / 2],
        ),
        Mistake(
            "divided-by-b",
            "That divides by B. A constant comes out of a variance squared, so divide by B^2.",
            [variance * trees] if trees else [],
        ),
        Mistake(
            "sd-not-variance",
            "That is the standard deviation. The variance is its square.",
            [square_root(variance)],
        ),
    ]


def forest_sizes(most: float) -> list[int]:
    """From 1 to `most`, evenly on a logarithmic axis."""
    most = int(min(most, 10**300))
    return sorted({min(most, round(most ** (step / 120))) for step in range(121)} | {most})


def against_trees(
    most: float,
    variance: Callable[[int], Number | None],
    tree_variance: Callable[[int], Number] | None,
    floor: Number | None,
    band: tuple[Callable[[int], Number], Callable[[int], Number]] | None = None,
) -> Curves:
    """Variance against B, beside its floor and the naive v/B. None marks an impossible B."""
    points = [(b, value) for b in forest_sizes(most) if (value := variance(b)) is not None]
    sizes = [b for b, _ in points]
    curves = [Curve("Variance of the average", points)]
    if floor is not None:
        curves.append(Curve("Floor", [(b, floor) for b in sizes], True))
    if tree_variance:
        curves.append(
            Curve("v/B, if independent", [(b, tree_variance(b) / b) for b in sizes], True)
        )
    ends = [Curve("With the floor's interval", [(b, end(b)) for b in sizes]) for end in band or ()]
    return Curves("trees B", "Variance", curves, (ends[0], ends[1]) if ends else None)
