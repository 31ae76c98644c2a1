"""What `estimate` keeps of a forest's predictions: a few numbers a row, gathered as they stream."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from treebound_cli import limits
from treebound_cli.numerics import sums
from treebound_cli.numerics.arrays import Doubles, array_of, blocks_of, codes_of
from treebound_cli.refusal import Refusal


class Rows(NamedTuple):
    """Some rows of predictions, a tree a column. Classes are numbered, and NaN is an empty cell."""

    predictions: Doubles
    truth: Doubles | None = None


@dataclass(frozen=True)
class Forest:
    trees: int
    used: Any  # for each row, whether it has the two predictions that a variance needs
    moments: sums.Moments | None  # of numbers
    votes: sums.Modes | None  # of classes
    truth: Doubles | None
    products: Doubles | None  # T̃ᵀT̃, for the in-bag floor
    has_unmatched_classes: bool  # one is voted but never true, and another true but never voted


@dataclass(frozen=True)
class Bags:
    draws: Doubles  # ÑᵀÑ
    absences: Doubles  # ÕᵀÕ
    observations: int
    mean_count: float
    absent_share: float
    has_repeats: bool


def gather(blocks: Iterable[Rows], classes: bool, oob: bool, has_inbag: bool) -> Forest:
    used, truths, gram = [], [], None
    parts: list[Any] = []
    voted: set[float] = set()
    for block, truth in blocks:
        if (trees := block.shape[1]) < 2:
            raise Refusal(
                "one tree shows no variation between trees",
                "give two trees; a single column is one forest without --no-transpose",
            )
        if has_inbag and trees > limits.INBAG_TREES:
            cause = (
                f"there are {trees:,} trees, and the limit with --inbag is {limits.INBAG_TREES:,}"
            )
            raise Refusal(cause, "export the same first trees in both tables")
        used.append((~np.isnan(block)).sum(axis=1) >= 2 if oob else np.ones(len(block), bool))
        if oob:
            block, truth = block[used[-1]], None if truth is None else truth[used[-1]]
        if truth is not None:
            truths.append(truth)
        if classes:
            parts.append(sums.modes(block, truth))
            voted.update(() if truth is None else sums.distinct(block))
            continue
        moments, centred = sums.moments(block, oob)
        parts.append(moments)
        if has_inbag:
            gram = gram or sums.Gram(trees)
            gram.add(centred)
    if not any(rows.any() for rows in used):
        raise Refusal("no row has two predictions", "grow more trees")
    true = sums.distinct(np.concatenate(truths)) if voted else set()
    if voted.isdisjoint(true) and len(voted | true) > 2:
        cause = "no vote is ever a true label, so the votes and the truth use different codes"
        raise Refusal(cause, "write both alike; in scikit-learn, map votes with forest.classes_")
    columns = list(map(np.concatenate, zip(*parts, strict=True)))
    return Forest(
        trees,
        np.concatenate(used),
        None if classes else sums.Moments(*columns),
        sums.Modes(*columns) if classes else None,
        np.concatenate(truths) if truths else None,
        gram.centred() if gram else None,
        bool(voted - true and true - voted),
    )


def gather_bags(blocks: Iterable[Doubles], trees: int) -> Bags:
    """From the in-bag counts N, with O = [N = 0]."""
    draws, absences = sums.Gram(trees, of_counts=True), sums.Gram(trees, of_counts=True)
    rows, total, absent, most = 0, 0.0, 0, 0.0
    for counts in blocks:
        if counts.shape[1] != trees:
            cause = f"the in-bag table has {counts.shape[1]:,} trees, and the predictions {trees:,}"
            raise Refusal(cause, "export both from the same forest, and in the same orientation")
        if (faults := ~((counts >= 0) & (counts == np.floor(counts)) & (counts < 2**53))).any():
            row, tree = np.argwhere(faults)[0]
            raise Refusal(
                f"an in-bag count must be a whole number and not negative, but tree {tree + 1} "
                f"has {counts[row, tree]:g} for observation {rows + row + 1}",
                "give how often each tree drew each training observation",
            )
        draws.add(counts)
        absences.add(is_absent := counts == 0)
        rows, total, absent = (
            rows + len(counts),
            total + counts.sum(),
            absent + int(is_absent.sum()),
        )
        most = max(most, counts.max())
    if total > 2 * (cells := rows * trees) and most >= rows - 1:
        cause = "the in-bag table holds row numbers, not counts: each tree draws far too many rows"
        raise Refusal(cause, "count them: numpy.bincount(drawn, minlength=n) for each tree")
    return Bags(draws.centred(), absences.centred(), rows, total / cells, absent / cells, most > 1)


def from_arrays(predictions: Any, truth: Any, classes: bool, oob: bool, has_inbag: bool) -> Forest:
    known: dict[object, float] = {}

    def numbers(values: Any, name: str, dimensions: int, may_have_gaps: bool) -> Doubles:
        array = array_of(values, name, dimensions, object if classes else float)
        array = codes_of(array, known) if classes else array
        if np.isinf(array).any() or (np.isnan(array).any() and not may_have_gaps):
            fix = "fill it in; with oob=True, an empty prediction is a tree that trained on the row"
            raise Refusal(f"a value in {name} is missing or infinite", fix)
        return array

    table = numbers(predictions, "the predictions", 2, oob)
    if truth is None:
        return gather(map(Rows, blocks_of(table)), classes, oob, has_inbag)
    y = numbers(truth, "the truth", 1, False)
    if len(y) != len(table):
        raise Refusal(f"there are {len(y):,} true values for {len(table):,} rows", "give one a row")
    return gather([Rows(table, y)], classes, oob, has_inbag)
