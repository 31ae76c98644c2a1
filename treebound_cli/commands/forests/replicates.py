"""The words for rows that are whole forests: on other data sets, or reruns on one."""

from treebound_cli.commands.forests import words
from treebound_cli.commands.forests.reading import Data
from treebound_cli.commands.forests.words import PROJECTED, SIZES, VARIANCE, Words
from treebound_cli.commands.shared import averages
from treebound_cli.commands.shared.exchangeable_trees import EXCHANGEABLE
from treebound_cli.core.estimate import Estimate
from treebound_cli.refusal import counted
from treebound_cli.result import Assumption, Quantity, Result, Step
from treebound_cli.validity.question import Question

_FEW_ROWS = 20
_ROWS = {
    "datasets": [
        Assumption(
            "rows-datasets",
            "assumed",
            "each row is a forest on an independent training set, at one x; folds and bootstrap "
            "samples of one data set are not independent",
        ),
        averages.OMITS_BIAS,
    ],
    "reruns": [
        Assumption(
            "rows-reruns",
            "assumed",
            "each row is an independent rerun on the same training set, at one x",
        ),
        Assumption("bias-and-data", "omits", "bias, and variation between training sets"),
    ],
}
_NESTED = Assumption(
    "rows-nested",
    "assumed",
    "the groups are independent training sets, and their rows independent reruns, at one x",
)
_NORMAL = Assumption(
    "normal-row-means", "assumed", "the row means are roughly normal, for the intervals"
)
_OBSERVED = Quantity("variance", "Variance, observed", "S")
_COVARIANCE = Quantity("covariance", "Covariance", "c", "S - W/B")
_FLOOR = Quantity("floor", "Floor", "floor", "max(0, c)")
_TOTAL = Quantity("variance", "Total variance", "V", "within + between")
_WITHIN = Quantity("within", "Within: randomisation", "within")
_BETWEEN = Quantity("between", "Between: the data", "between", "max(0, S - within*mean(1/K[g]))")


def _notes(found: Estimate, asked: Question, are_votes: bool) -> list[str]:
    if found.floor_low is None:
        return ["All the predictions are equal, so there is no correlation and no interval."]
    skewness = found.working["skewness"]
    doubts = {
        "the predictions are 0/1 votes": are_votes,
        f"the row means are skewed (skewness {skewness:.1f})": abs(skewness) > 1,
        f"there are only {found.rows} rows": found.rows < _FEW_ROWS,
    }
    reasons = [doubt for doubt, applies in doubts.items() if applies]
    notes = words.target_notes(found, asked.target is not None)
    if found.floor_low == 0:
        notes.append("The interval cannot tell the floor from 0.")
    if reasons:
        notes.append(f"The intervals are less reliable here: {', and '.join(reasons)}.")
    if found.floor_high is None:
        notes.append("The floor's interval has no upper end at this level.")
    if found.correlation_low is None:
        notes.append("The trees of each row agree (W = 0), so the correlation has no interval.")
    if not found.working["jackknife"]:
        notes.append(
            "S or W is 0, at least with one row left out, so the intervals use normal theory alone."
        )
    if (found.covariance or 0) < 0:
        notes.append(
            "The covariance came out negative, which is ordinary noise when it is truly 0. "
            "Projections use 0, so they can exceed the observed variance."
        )
    return notes


def _grouped(found: Estimate, symbols: dict[str, float]) -> Result:
    return Result(
        found,
        "variance",
        f"Total variance, observed with {counted(found.trees, 'tree')}",
        [
            _TOTAL,
            _WITHIN,
            _BETWEEN,
            Quantity("covariance", "Covariance given the data", "", "within - W/B"),
            *SIZES,
        ],
        symbols,
        assumptions=lambda: [
            Assumption("group-sizes", "checked", "each of at least two data sets has two reruns"),
            _NESTED,
            averages.OMITS_BIAS,
        ],
        steps=lambda: [
            _WITHIN.step("The row means' sample variance, averaged over the groups"),
            Step("The sample variance of the group means", "S"),
            _BETWEEN.step("Take out the randomisation that is left in those means"),
            _TOTAL.step("Add the two parts"),
        ],
        notes=[]
        if found.between
        else ["The data sets differ no more than reruns do, so their part is cut at 0."],
    )


def describe(found: Estimate, asked: Question, data: Data) -> tuple[Result, Words]:
    symbols = {"W": found.curve.noise if found.curve else 0}
    if data.groups is not None:
        return _grouped(found, symbols), VARIANCE
    scope = "Total variance" if asked.rows == "datasets" else "Variance given the data"
    return Result(
        found,
        "variance",
        f"{scope}, observed with {counted(found.trees, 'tree')}",
        [
            _OBSERVED,
            PROJECTED,
            _FLOOR,
            *words.ends("floor", "Floor"),
            _COVARIANCE,
            Quantity("tree_variance", "One tree's variance", "v", "c + W"),
            Quantity("correlation", "Correlation", "rho", "c/v"),
            *words.ends("correlation", "Correlation"),
            *SIZES,
        ],
        symbols,
        assumptions=lambda: [*_ROWS[asked.rows], EXCHANGEABLE, _NORMAL],
        steps=lambda: [
            _OBSERVED.step("Each row's mean is one forest's prediction; their sample variance"),
            Step(
                "Within a row, trees differ only by their own noise: the rows' mean variance", "W"
            ),
            _COVARIANCE.step("S still holds W/B of that noise, so take it out"),
            _FLOOR.step("A floor cannot be negative"),
            *(
                [PROJECTED.step("Only the noise is divided by the number of trees")]
                if asked.trees
                else []
            ),
            Step("The forest as grown has both parts", "S", "c + W/B"),
        ],
        notes=_notes(found, asked, data.are_votes),
        traces=("variance_at_trees", "floor") if asked.trees else (),
        band=("floor_low", "floor_high"),
    ), VARIANCE
