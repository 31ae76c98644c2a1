"""The ways to describe exchangeable trees, for `exchangeable` and `floor`."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Annotated, NamedTuple

from treebound_cli.commands.shared import averages
from treebound_cli.commands.shared.files import FileOptions
from treebound_cli.commands.shared.memo import repeats_last
from treebound_cli.commands.shared.options import (
    NOT_NEGATIVE,
    flag,
    number,
    number_or_function,
    refuse_both,
    refuse_given,
)
from treebound_cli.core import exchangeable as core
from treebound_cli.core.digits import brief
from treebound_cli.core.refusal import Refusal
from treebound_cli.core.values import Number
from treebound_cli.inputs.expression import OfTrees
from treebound_cli.result import Assumption, Curves, Step

if TYPE_CHECKING:
    from treebound_cli.core.polynomials import RationalFunction

Term = Fraction | OfTrees

HOW_TO_GIVE = (
    "give -v with -c or -r, or --shared with --noise, or a covariance matrix as FILE or on "
    "standard input"
)
EXCHANGEABLE = Assumption(
    "exchangeable",
    "assumed",
    "the trees are exchangeable: each has variance v, and each pair has covariance c",
)
_SHARED = Assumption(
    "shared-component",
    "assumed",
    "each tree is a shared term U plus its own noise, and U and the noises are all independent",
)


class TreeOptions(NamedTuple):
    variance: Annotated[
        Term | None, number_or_function("--variance -v", "V", "One tree's variance. May use B.")
    ] = None
    covariance: Annotated[
        Term | None, number_or_function("--covariance -c", "C", "Two trees' covariance. May use B.")
    ] = None
    correlation: Annotated[
        Term | None, number_or_function("--correlation -r", "RHO", "Or their correlation.")
    ] = None
    shared: Annotated[
        Fraction | None,
        number(
            "--shared", "VAR", NOT_NEGATIVE, "Or the variance of a term that all trees share..."
        ),
    ] = None
    noise: Annotated[
        Fraction | None, number("--noise", "VAR", NOT_NEGATIVE, "...and of each tree's own noise.")
    ] = None
    pool: Annotated[
        bool, flag("--pool", "Average a matrix's variances and covariances even if they differ.")
    ] = False


@repeats_last
def _pair(v: Fraction, c: Fraction, is_correlation: bool) -> core.Pair:
    return core.possible_pair(v, core.covariance_from(v, c) if is_correlation else c)


class LikeTrees(NamedTuple):
    v: Term
    c: Term
    is_correlation: bool = False  # `c` then holds rho
    is_shared: bool = False
    # The rest is for trees that come from a matrix.
    size: int | None = None
    in_doubles: bool = False
    assumptions: Sequence[Assumption] = (EXCHANGEABLE,)
    notes: Sequence[str] = ()

    @property
    def is_fixed(self) -> bool:
        return not (isinstance(self.v, OfTrees) or isinstance(self.c, OfTrees))

    def shown(self, value: Fraction) -> Number:
        """What was computed from doubles must not pass for exact."""
        return float(value) if self.in_doubles else value

    def at(self, trees: int) -> core.Pair:
        """v and c for this many trees, if a pair of trees can have them."""
        v = self.v.at(trees) if isinstance(self.v, OfTrees) else self.v
        c = self.c.at(trees) if isinstance(self.c, OfTrees) else self.c
        return _pair(v, c, self.is_correlation)

    def functions(self) -> tuple["RationalFunction", "RationalFunction"]:
        from treebound_cli.core.polynomials import RationalFunction

        v, c = (
            term.function if isinstance(term, OfTrees) else RationalFunction.constant(term)
            for term in (self.v, self.c)
        )
        if self.is_correlation:
            core.check_can_correlate(v.leading_term()[0])
        return v, c * v if self.is_correlation else c

    def describe(self) -> str:
        v, c = (term.text if isinstance(term, OfTrees) else brief(term) for term in self[:2])
        return f"v = {v} and {'rho' if self.is_correlation else 'c'} = {c}"

    def steps(self, v: Fraction, c: Fraction, trees: int | None) -> list[Step]:
        """How v and c follow from what was given."""
        steps = []
        for name, term in (("v", self.v), ("rho" if self.is_correlation else "c", self.c)):
            if isinstance(term, OfTrees) and trees:
                title = f"Put B = {trees} into {term.text}"
                steps.append(Step(title, name, result=term.at(trees)))
        if self.is_correlation:
            title = "A covariance is the correlation times the variance"
            steps.append(Step(title, "c", "rho*v", {"rho": c / v, "v": v}, c))
        elif self.is_shared:
            parts = {"Var(U)": c, "Var(noise)": v - c}
            steps.append(Step("Independent terms add", "v", "Var(U) + Var(noise)", parts, v))
            steps.append(Step("Two trees have only U in common", "c", "Var(U)", {}, c))
        elif self.size:
            steps.append(Step("Average the diagonal", "v", "mean(v[b])", {}, self.shown(v)))
            steps.append(Step("Average the other entries", "c", "mean(c[i,j])", {}, self.shown(c)))
        return steps

    def plot(self, most: int, floor: Fraction | None) -> Curves:
        def variance(trees: int) -> Fraction | None:
            try:
                return core.average_variance(self.at(trees), trees)
            except Refusal:
                return None

        return averages.against_trees(most, variance, lambda trees: self.at(trees).v, floor)


def _missing(given: str, wanted: str) -> Refusal:
    return Refusal(f"{given} needs {wanted}", HOW_TO_GIVE)


@repeats_last
def resolve(options: TreeOptions, file: FileOptions) -> LikeTrees:
    v, c, rho, shared, noise, pool = options
    if v is None and c is None and rho is None and shared is None and noise is None:
        from treebound_cli.commands.shared.pooling import from_matrix

        return from_matrix(file, pool)
    file.refuse_any("when options give the trees")
    if pool:
        refuse_given("without a matrix", {"--pool": pool})
    if shared is not None or noise is not None:
        others = {"--variance": v, "--covariance": c, "--correlation": rho}
        refuse_given("with --shared and --noise, which fix v and c", others)
        if shared is None or noise is None:
            raise _missing(*(("--shared", "--noise") if noise is None else ("--noise", "--shared")))
        return LikeTrees(
            shared + noise, shared, is_shared=True, assumptions=[_SHARED, EXCHANGEABLE]
        )
    if v is None:
        raise _missing("a covariance or a correlation", "--variance")
    if c is not None:
        if rho is not None:
            refuse_both({"--covariance": c, "--correlation": rho})
        return LikeTrees(v, c)
    if rho is None:
        raise _missing("--variance", "--covariance or --correlation (0 for independent trees)")
    return LikeTrees(v, rho, is_correlation=True)


def possible_range(v: Number, least: Number, trees: str) -> Assumption:
    return Assumption(
        "possible-covariance",
        "checked",
        f"{brief(least)} <= c <= {brief(v)}, so this covariance is possible for {trees}",
        "v and c are possible in every row",
    )
