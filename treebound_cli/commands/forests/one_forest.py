"""The words for rows that are points of one forest."""

from collections.abc import Sequence

from treebound_cli.commands.forests import words
from treebound_cli.commands.forests.reading import Data
from treebound_cli.commands.forests.words import PROJECTED, SIZES, VARIANCE, Words
from treebound_cli.core import estimate as core
from treebound_cli.core.estimate import Estimate
from treebound_cli.numerics.values import Value
from treebound_cli.refusal import counted
from treebound_cli.result import Assumption, Quantity, Result, Step, Table
from treebound_cli.validity.question import Question

_ALL_ON_SCREEN, _WORST_ON_SCREEN, _FEW_VOTED_ROWS = 50, 20, 100
_POINTS = Assumption(
    "rows-points",
    "assumed",
    "each row is a point of one forest, whose trees are independent given the data",
)
_UNSEEN = Assumption("held-out", "assumed", "no tree saw a point that it predicts")
_OMITS_DATA = Assumption(
    "bias-and-data", "omits", "bias, and variation between training sets, for which add --inbag"
)
_SPREAD = Step("The trees' sample variance at a point, averaged over the points", "W")
_MEAN = Quantity("mean_variance", "Variance from the seed, on average", "", "W/B")
_LIMIT = Quantity("mse_limit", "Its limit as trees are added", "limit", "max(0, E - mean(s**2/k))")
_MSE = Quantity("mse", "Mean squared error", "MSE", "limit + W/B")


def _table(data: Data, asked: Question, size: int) -> Table:
    columns = {"point": "Point", "mean": "Prediction", "variance": "Variance"}
    if asked.target is not None:
        columns["trees_needed"] = "Trees needed"

    def row(i: int) -> Sequence[str | Value | None]:
        label = data.labels[i] if data.labels else str(i + 1)
        return (label, *core.point(data.forest, i, asked.target))[: len(columns)]

    def worst() -> list[int]:
        assert data.forest.moments
        return list(
            data.forest.moments.variances.argsort(kind="stable")[::-1][:_WORST_ON_SCREEN].tolist()
        )

    if size <= _ALL_ON_SCREEN:
        return Table(columns, size, row)
    caption = f"The {_WORST_ON_SCREEN} worst of {size:,} points; --format csv lists them all."
    return Table(columns, size, row, worst, caption)


def _points(found: Estimate, asked: Question, data: Data) -> tuple[Result, Words]:
    worst = Quantity("max_variance", "Variance at the worst point", "V", "s**2/B")
    projected = PROJECTED._replace(formula="s**2/B_prime")
    return Result(
        found,
        "max_variance",
        f"Variance from the seed at the worst point, with {counted(found.trees, 'tree')}",
        [worst, projected, _MEAN, *SIZES],
        {"s**2": found.curve.noise if found.curve else 0},
        assumptions=lambda: [_POINTS, _OMITS_DATA],
        steps=lambda: [
            Step("The trees' sample variance at the point where they differ most", "s**2"),
            *([projected.step("With another number of trees")] if asked.trees else []),
            worst.step("Independent trees divide it by B"),
        ],
        table=_table(data, asked, found.rows),
        traces=("variance_at_trees",) if asked.trees else (),
    ), Words("Variance at the worst point", "a variance at every point", "limit", "s**2/t")


def _error(found: Estimate, asked: Question) -> tuple[Result, Words]:
    projected = Quantity("mse_at_trees", "Error with B′ trees", "MSE_prime", "limit + W/B_prime")
    return Result(
        found,
        "mse",
        f"Mean squared error with {counted(found.trees, 'tree')}",
        [_MSE, _LIMIT, projected, _MEAN, *SIZES],
        {},
        assumptions=lambda: [
            _POINTS,
            _UNSEEN,
            Assumption("test-noise", "omits", "how the error would change on other points"),
        ],
        steps=lambda: [
            Step("The mean squared error of the rows' means", "E"),
            _LIMIT.step("A mean of k trees still holds s²/k of their noise, so take that out"),
            _SPREAD,
            *([projected.step("With another number of trees")] if asked.trees else []),
            _MSE.step("Only the noise is divided by the number of trees"),
        ],
        traces=("mse_at_trees", "mse_limit") if asked.trees else (),
    ), Words("Mean squared error", "an error", "limit", "W/(t - limit)", "W/(tau*limit)")


def _classes(found: Estimate, asked: Question, data: Data) -> tuple[Result, Words]:
    rate = Quantity("flip_rate", "Flip rate", "rate", "min(1, F/sqrt(B))")
    projected = Quantity(
        "flip_rate_at_trees", "With B′ trees", "rate_prime", "min(1, F/sqrt(B_prime))"
    )
    vote = Assumption(
        "majority-vote",
        "assumed",
        "the forest takes a majority vote, as averaged probabilities do for fully grown trees",
    )
    notes = []
    if found.rows < _FEW_VOTED_ROWS:
        notes.append(f"The rate is rough with only {counted(found.rows, 'row')}.")
    voted, true = data.forest.codes, data.forest.true_codes
    if not (voted <= true or true <= voted):
        notes.append("A class is voted but never true, and another the reverse: check their codes.")
    normal = Assumption(
        "normal-margins",
        "assumed",
        "each row's lead is roughly normal, which needs about 25 trees or more",
    )
    return Result(
        found,
        "flip_rate",
        f"Share of votes that an endless forest would reverse, with {counted(found.trees, 'tree')}",
        [rate, projected, Quantity("error", "Share that the vote gets wrong"), *SIZES],
        {},
        assumptions=lambda: [_POINTS, vote, normal, *([] if found.error is None else [_UNSEEN])],
        steps=lambda: [
            Step(
                "A row with k votes and largest shares a and b has the spread",
                "",
                "u**2 == (a + b - (a - b)**2)*k/(k - 1)",
            ),
            Step(
                "Average its chance of flipping over the rows",
                "",
                "F == mean(sqrt(k)*Phi(-(a - b)*sqrt(k)/u))",
            ),
            Step("Here that is", "F"),
            *([projected.step("With another number of trees")] if asked.trees else []),
            rate.step("The rate falls as the root of the number of trees"),
        ],
        notes=notes,
        traces=("flip_rate_at_trees",) if asked.trees else (),
    ), Words("Flip rate", "a flip rate", "limit", "(F/t)**2")


def _inbag_notes(found: Estimate, asked: Question, has_repeats: bool) -> list[str]:
    notes = words.target_notes(found, asked.target is not None)
    if found.rows < core.FEWEST_POINTS:
        notes.append(
            f"With fewer than {core.FEWEST_POINTS} points the floor is rough, and has no interval."
        )
    if found.floor_low == 0:
        notes.append(
            "The interval reaches 0: these are too few trees for a training set of this size, "
            "so grow more."
        )
    if not has_repeats:
        notes.append(
            "No count exceeds 1. Without replacement the floor tends to run about 15% high, so "
            "it has no low end."
        )
    return notes


def _inbag(found: Estimate, asked: Question, has_repeats: bool) -> tuple[Result, Words]:
    floor = Quantity("floor", "Floor", "floor", "max(0, (c[1] + c[2])/2)")
    variance = Quantity("variance", "Variance of this forest", "V", "floor + W/B")
    omits = Assumption(
        "one-training-set",
        "omits",
        "bias; and, from the interval, the luck of having one training set",
    )
    return Result(
        found,
        "floor",
        "Floor of the variance across training sets, averaged over the points",
        [
            floor,
            *words.ends("floor", "Floor"),
            variance,
            PROJECTED,
            Quantity("tree_variance", "One tree's variance", "v", "floor + W"),
            Quantity("correlation", "Correlation", "rho", "floor/v"),
            _MSE,
            _LIMIT,
            *SIZES,
        ],
        {},
        assumptions=lambda: [
            _POINTS,
            _UNSEEN,
            Assumption(
                "inbag",
                "assumed",
                "the in-bag counts are those of the same trees, in the same order",
            ),
            omits,
        ],
        steps=lambda: [
            _SPREAD,
            Step("The infinitesimal jackknife, less the bias of having only B trees", "c[1]"),
            Step("The jackknife after the bootstrap, less the same", "c[2]"),
            floor.step("The first runs low and the second high, so take their mean"),
        ],
        notes=_inbag_notes(found, asked, has_repeats),
        traces=("variance_at_trees", "floor") if asked.trees else (),
        band=("floor_low", "floor_high"),
    ), VARIANCE


def describe(found: Estimate, asked: Question, data: Data) -> tuple[Result, Words]:
    if data.jackknives:
        result, said = _inbag(found, asked, data.jackknives.has_repeats)
    elif found.flip_rate is not None:
        result, said = _classes(found, asked, data)
    else:
        result, said = _points(found, asked, data) if found.mse is None else _error(found, asked)
    if found.rows_left_out:
        note = f"Left out: {counted(found.rows_left_out, 'row')} with fewer than two predictions."
        result = result._replace(notes=[*result.notes, note])
    return result, said
