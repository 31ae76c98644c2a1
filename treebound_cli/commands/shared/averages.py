"""What the commands about an average of trees ask and say."""

from fractions import Fraction
from typing import Annotated

from treebound_cli.commands.shared.options import number
from treebound_cli.numerics.domains import NOT_NEGATIVE
from treebound_cli.numerics.values import Value
from treebound_cli.result import Assumption, Mistake, Quantity, Step

Target = Annotated[
    Fraction | None, number("--target", "t", NOT_NEGATIVE, "How many trees bring it down to t?")
]
Tolerance = Annotated[
    Fraction | None,
    number("--tolerance", "tau", NOT_NEGATIVE, "Or to within this share of its limit, such as 5%?"),
]

OMITS = Assumption(
    "bias-and-data",
    "omits",
    "bias, and any randomness that the inputs leave out, such as a new training set",
)
OMITS_BIAS = Assumption("bias", "omits", "bias, and the noise in a new response")
AVERAGE = "(Sum(v[b]) + 2*Sum(c[i,j], i < j))/B**2"
IDENTITY = Step(
    "The variance V of an average counts every variance, and every covariance twice",
    "",
    f"V == {AVERAGE}",
)
SD = Quantity("sd", "Standard deviation", "", "sqrt(V)")


def variance_mistakes(sd: Value, is_weighted: bool = False) -> list[Mistake]:
    """In the variance V, and the variance V_0 of independent trees."""
    return [
        Mistake(
            "ignored-covariance",
            "That is the variance if the trees were independent. They are not, so add the "
            "covariance terms, which averaging does not remove.",
            ["V[0]"],
        ),
        Mistake(
            "missed-factor-two",
            "That counts each pair of trees once. The square of a sum has both c_ij and c_ji, so "
            "each covariance counts twice.",
            ["(V + V[0])/2"],
        ),
        Mistake(
            "divided-by-b",
            "That divides by B. A constant comes out of a variance squared, so divide by B².",
            [] if is_weighted else ["V*B"],
        ),
        Mistake(
            "sd-not-variance", "That is the standard deviation. The variance is its square.", [sd]
        ),
    ]
