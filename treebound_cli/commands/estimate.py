"""`treebound estimate`."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from typing import TYPE_CHECKING, Annotated

from treebound_cli.commands.shared import averages
from treebound_cli.commands.shared.calculator import calculator
from treebound_cli.commands.shared.files import FileOptions
from treebound_cli.commands.shared.options import (
    SIZE,
    Option,
    choice,
    number,
    ranged,
    refuse_both,
    refuse_given,
)
from treebound_cli.core.refusal import Refusal
from treebound_cli.result import Assumption, Result

if TYPE_CHECKING:
    from treebound_cli.inputs.predictions import Choices, Predictions

_KINDS = {kind: kind for kind in ("datasets", "reruns", "points")}
_LEVEL = ranged(
    lambda level: Fraction(1, 100) <= level <= Fraction(999_999, 1_000_000),
    "a confidence level from 0.01 to 0.999999, such as 0.95 or 95%",
)


@cache  # a sweep must not read a pipe twice
def _load(file: FileOptions, choices: "Choices") -> "Predictions":
    from treebound_cli.inputs import grid, predictions, source

    how_to_give = "give per-tree predictions as FILE or on standard input, a tree a column"
    with source.opened(file.file, how_to_give) as stream:
        found = predictions.read(grid.read(stream, file.hints, is_matrix=False), choices)
    rows, trees = len(found.moments.offsets), found.moments.trees
    if trees < 2:
        raise Refusal("one tree shows no variation between trees", "give at least two trees")
    if rows < 3 and not choices.rows_are_points:
        raise Refusal(
            f"a floor needs at least 3 rows, each a forest, and this table has {rows}",
            "fit more forests; for one forest's predictions use --rows points",
        )
    return found


@calculator
def estimate(
    *,
    rows: Annotated[str | None, choice("--rows", _KINDS, "What each row is. Required.")] = None,
    transpose: Annotated[
        bool | None,
        Option(
            "--transpose", "The file has a tree a row. | It has a tree a column.", kind="toggle"
        ),
    ] = None,
    trees: Annotated[
        int | None, number("--trees -B", "B", SIZE, "Project the variance to this many trees.")
    ] = None,
    target: averages.Target = None,
    tolerance: averages.Tolerance = None,
    confidence: Annotated[
        Fraction | None,
        number("--confidence", "LEVEL", _LEVEL, "Of the intervals; 0.95 by default."),
    ] = None,
    group: Annotated[
        str | None, Option("--group", "With reruns: the column that names the data set.", "COLUMN")
    ] = None,
    ignore: Annotated[
        Sequence[str],
        Option("--ignore", "A column that is not a tree. Repeatable.", "COLUMN", kind="repeatable"),
    ] = (),
    file: FileOptions,
) -> Result:
    """A real forest's floor and the trees it needs, from predictions.

    \b
    Examples:
      printf '3,1,2\\n5,7,6\\n2,2,4\\n9,6,8\\n' |
          treebound estimate --rows datasets --tolerance 5%
      printf 't1,t2,t3\\n15,21,18\\n23,24,22\\n' |
          treebound estimate --rows points --target 0.1

    \b
    The table has a column for each tree. What a row is decides the answer:
      datasets  a forest fitted to a new training set: the total variance
      reruns    a forest with a new seed: the variance given the data
      points    one forest at another x: each point's Monte Carlo variance
    Rows that are datasets or reruns all predict at the same x. A floor
    needs them: one forest gives only points, and the trees for a --target.

    \b
    From one scikit-learn forest, which has a tree a row:
      np.savetxt("p.txt", [tree.predict(X) for tree in forest.estimators_])
    and then: treebound estimate p.txt --rows points --transpose
    """
    if rows is None:
        raise Refusal(
            "--rows is missing. What a row is decides the answer, and the numbers cannot reveal it",
            "say --rows datasets if each row is a forest fitted to another training set, --rows "
            "reruns if each is a new seed on the same data (both at one x), or --rows points if "
            "the rows are test points of one forest",
        )
    refuse_both({"--target": target, "--tolerance": tolerance})
    if rows != "reruns":
        refuse_given("unless the rows are reruns", {"--group": group})
    if group in ignore:
        refuse_given("on the column that --group names", {"--ignore": True})
    of_floor = {"--trees": trees, "--tolerance": tolerance, "--confidence": confidence}
    if rows == "points":
        refuse_given("with --rows points, which give no floor; --target asks for trees", of_floor)
    elif group is not None:
        reason = "with --group; for a floor, give one rerun of each data set with --rows datasets"
        refuse_given(reason, of_floor | {"--target": target})

    from treebound_cli.commands.forests import nested, points, replicates
    from treebound_cli.inputs.predictions import Choices

    found = _load(file, Choices(rows == "points", transpose, group, tuple(ignore)))
    if rows == "points":
        result = points.answer(found, target)
    elif group is not None:
        result = nested.answer(found)
    else:
        result = replicates.answer(found, rows, trees, target, tolerance, confidence)
    reading = Assumption("reading", "assumed", f"read as {found.reading}")
    return result._replace(assumptions=lambda: [reading, *result.assumptions()])
