"""Could these predictions, true values and in-bag counts have come from one forest?"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from treebound_cli import limits
from treebound_cli.numerics import streams
from treebound_cli.numerics.arrays import Doubles, array_of, codes_of
from treebound_cli.refusal import Refusal, quoted


def from_arrays(
    predictions: Any, truth: Any, classes: bool, oob: bool
) -> tuple[Doubles, Doubles | None]:
    """As doubles, with the classes numbered alike in both."""
    known: dict[object, float] = {}

    def numbers(values: Any, name: str, dimensions: int, may_have_gaps: bool) -> Doubles:
        array = array_of(values, name, dimensions, object if classes else float)
        array = codes_of(array, known) if classes else array
        if np.isinf(array).any() or (np.isnan(array).any() and not may_have_gaps):
            fix = "fill it in; with oob=True, an empty prediction is a tree that trained on the row"
            raise Refusal(f"a value in {name} is missing or infinite", fix)
        return array

    table = numbers(predictions, "the predictions", 2, oob)
    y = None if truth is None else numbers(truth, "the truth", 1, False)
    if y is not None and len(y) != len(table):
        raise Refusal(f"there are {len(y):,} true values for {len(table):,} rows", "give one a row")
    return table, y


def group_numbers(names: Any, rows: int) -> Doubles:
    known: dict[object, float] = {}
    numbers = codes_of(array_of(names, "the group", 1, object), known)
    if len(numbers) != rows or np.isnan(numbers).any():
        raise Refusal("a row's group is missing", "name the data set of every row")
    if len(known) < 2:
        raise Refusal("all the rows are from one data set", "leave out --group, and --ignore it")
    if (sizes := np.bincount(numbers.astype(np.intp))).min() < 2:
        lone = quoted(str(list(known)[sizes.argmin()]))
        cause = f"the data set {lone} has one row, and each group needs at least 2 reruns"
        raise Refusal(cause, "rerun it; with one row for every data set, use --rows datasets")
    return numbers


def _sized(blocks: Iterable[streams.Rows], has_inbag: bool) -> Iterator[streams.Rows]:
    for block, truth in blocks:
        if (trees := block.shape[1]) < 2:
            fix = "give two trees; a single column is one forest without --no-transpose"
            raise Refusal("one tree shows no variation between trees", fix)
        if has_inbag and trees > (most := limits.INBAG_TREES):
            cause = f"there are {trees:,} trees, and the limit with --inbag is {most:,}"
            raise Refusal(cause, "export the same first trees in both tables")
        yield block, truth


def predictions(
    blocks: Iterable[streams.Rows], classes: bool, oob: bool, has_inbag: bool
) -> streams.Summary:
    """A tree a column, with the classes numbered."""
    found = streams.summary(_sized(blocks, has_inbag), classes, oob, has_inbag)
    if not found.used.any():
        raise Refusal("no row has two predictions", "grow more trees")
    if found.codes.isdisjoint(found.true_codes) and len(found.codes | found.true_codes) > 2:
        cause = "no vote is ever a true label, so the votes and the truth use different codes"
        raise Refusal(cause, "write both alike; in scikit-learn, map votes with forest.classes_")
    return found


def check_replicates(rows: int) -> None:
    if rows < 3:
        cause = f"a floor needs at least 3 rows, each a forest, and this table has {rows}"
        raise Refusal(cause, "fit more forests; for one forest's predictions use --rows points")


def check_resampled(count_variance: float, absent_share: float) -> None:
    if count_variance < 1e-9 or not absent_share:
        raise Refusal(
            "the in-bag counts show no resampling: every tree drew the same observations",
            "a floor needs trees that were grown on bootstrap samples or subsamples",
        )


def _as_counts(counts: Doubles, trees: int, rows_before: int) -> Any:
    """As bytes if they fit, which makes every later pass over them cheap."""
    if counts.shape[1] != trees:
        cause = f"the in-bag table has {counts.shape[1]:,} trees, and the predictions {trees:,}"
        raise Refusal(cause, "export both from the same forest, and in the same orientation")
    with np.errstate(invalid="ignore"):
        if ((small := counts.astype(np.uint8)) == counts).all():
            return small
    if (faults := ~((counts >= 0) & (counts == np.floor(counts)) & (counts < 2**53))).any():
        row, tree = np.argwhere(faults)[0]
        raise Refusal(
            f"an in-bag count must be a whole number and not negative, but tree {tree + 1} "
            f"has {counts[row, tree]:g} for observation {rows_before + row + 1}",
            "give how often each tree drew each training observation",
        )
    return counts


def inbag_counts(blocks: Iterable[Doubles], trees: int) -> streams.Counts:
    def checked() -> Iterator[Doubles]:
        rows = 0
        for block in blocks:
            yield _as_counts(block, trees, rows)
            rows += len(block)

    found = streams.counts(checked(), trees)
    if found.total > 2 * found.rows * trees and found.largest >= found.rows - 1:
        cause = "the in-bag table holds row numbers, not counts: each tree draws far too many rows"
        raise Refusal(cause, "count them: numpy.bincount(drawn, minlength=n) for each tree")
    return found
