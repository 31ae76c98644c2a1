"""The ways to describe exchangeable trees, and their words, for `exchangeable` and `floor`."""

from fractions import Fraction
from typing import Annotated, NamedTuple

from treebound_cli.commands.shared import files
from treebound_cli.commands.shared.options import Once, flag, number, number_or_function
from treebound_cli.core.exchangeable import Average, exchangeable
from treebound_cli.core.exchangeable_trees import Exchangeable, pooled
from treebound_cli.numerics.digits import short_text
from treebound_cli.numerics.domains import NOT_NEGATIVE
from treebound_cli.numerics.values import FunctionOfB, Value
from treebound_cli.refusal import Refusal
from treebound_cli.result import AgainstTrees, Assumption, Quantity, Step, Symbols
from treebound_cli.validity.moments import HOW_TO_GIVE, Term

_SIGMA = ("v", "sigma**2")
_VARIANCE = number_or_function("--variance -v --sigma2", "v", "One tree's variance. May use B.")
_SD = number("--sd", "sigma", NOT_NEGATIVE, "Or its standard deviation.")
_COVARIANCE = number_or_function("--covariance -c", "c", "Two trees' covariance. May use B.")
_CORRELATION = number_or_function("--correlation -r --rho", "rho", "Or their correlation.")
_SHARED = number("--shared", "Var(U)", NOT_NEGATIVE, "Or the variance of a shared term...", "VAR")
_NOISE = number("--noise", "Var(noise)", NOT_NEGATIVE, "...and of each tree's own noise.", "VAR")
_POOL = flag("--pool", "Average a matrix's variances and covariances even if they differ.")

EXCHANGEABLE = Assumption(
    "exchangeable",
    "assumed",
    "the trees are exchangeable: all have the same variance, and all pairs the same correlation",
)
_SHARED_TERM = Assumption(
    "shared-component",
    "assumed",
    "each tree is a shared term U plus its own noise, and all of these are independent",
)


class TreeOptions(NamedTuple):
    variance: Annotated[Term | None, _VARIANCE._replace(notation={"--sigma2": _SIGMA})] = None
    sd: Annotated[Fraction | None, _SD._replace(notation={"--sd": _SIGMA})] = None
    covariance: Annotated[Term | None, _COVARIANCE] = None
    correlation: Annotated[Term | None, _CORRELATION] = None
    shared: Annotated[Fraction | None, _SHARED] = None
    noise: Annotated[Fraction | None, _NOISE] = None
    pool: Annotated[bool, _POOL] = False

    def symbols(self) -> Symbols:
        return {"Var(U)": self.shared, "Var(noise)": self.noise}


def _read(given: TreeOptions, file: files.FileOptions) -> Exchangeable | None:
    """Standard input is read only when no option gives the trees."""
    if given._replace(pool=False) == TreeOptions():
        return pooled(files.read_matrix(file, HOW_TO_GIVE), given.pool)
    file.refuse_any("when options give the trees")
    return None


FromMatrix = Annotated[Exchangeable | None, Once(_read)]


def moments(given: TreeOptions, model: Exchangeable) -> tuple[Quantity, Quantity, Quantity]:
    """v, c and ρ, each with the formula that it came from."""
    v = Quantity("tree_variance", "One tree's variance", "v")
    c = Quantity("covariance", "Covariance", "c")
    rho = Quantity("correlation", "Correlation", "rho", "c/v")
    if model.is_correlation:
        return v, c._replace(formula="rho*v"), rho._replace(formula="")
    if given.shared is not None:
        return v._replace(formula="Var(U) + Var(noise)"), c._replace(formula="Var(U)"), rho
    return v, c, rho


def moment_steps(given: TreeOptions, model: Exchangeable, trees: int | None) -> list[Step]:
    """How v and c follow from what was given."""
    v, c, rho = moments(given, model)
    if given.shared is not None:
        return [v.step("Independent terms add"), c.step("Two trees have only U in common")]
    if model.matrix:
        return [v.step("Average the matrix's diagonal"), c.step("Average its other entries")]
    terms = ((v, model.variance), (rho if model.is_correlation else c, model.dependence))
    return [
        quantity.step(f"Put B = {trees} into {term.text}")
        for quantity, term in terms
        if isinstance(term, FunctionOfB)
    ]


def assumptions(given: TreeOptions, model: Exchangeable) -> list[Assumption]:
    if model.matrix is None:
        return [EXCHANGEABLE] if given.shared is None else [_SHARED_TERM, EXCHANGEABLE]
    form = Assumption(
        "exchangeable-form", "checked", "its variances agree, and so do its covariances"
    )
    if given.pool:
        text = (
            f"v and c are the matrix's means: exact for its own {model.size:,} trees, and an "
            "extrapolation for any other number"
        )
        form = Assumption("pooled", "assumed", text)
    return [*files.matrix_assumptions(model.matrix), form, EXCHANGEABLE]


def notes(model: Exchangeable) -> list[str]:
    found = files.matrix_notes(model.matrix) if model.matrix else []
    if model.as_printed is not None:
        found.append(
            f"As printed the mean covariance is {short_text(model.as_printed)}, just past what "
            "is possible, so the nearest possible one is used."
        )
    return found


def plot(
    model: Exchangeable, floor: Value | None, sizes: list[int | None], target: Value | None = None
) -> AgainstTrees:
    def at(trees: int) -> Average | None:
        try:
            return exchangeable(model, trees=trees)
        except Refusal:
            return None

    return AgainstTrees(
        "Variance of the average, by the number of trees",
        "Variance",
        lambda trees: getattr(at(trees), "variance", None),
        {
            "Floor": floor,
            "v/B, if independent": lambda trees: getattr(at(trees), "independent_variance", None),
            "Target": target,
        },
        sizes,
    )
