"""What `estimate` keeps of a forest's predictions: a few numbers a row, gathered as they stream."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from treebound_cli.numerics import sums
from treebound_cli.numerics.arrays import Doubles
from treebound_cli.refusal import Refusal
from treebound_cli.validity import forests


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


def gather(blocks: Iterable[forests.Rows], classes: bool, oob: bool, has_inbag: bool) -> Forest:
    """A tree a column. Classes are numbered, and NaN is an empty cell."""
    used, truths, gram = [], [], None
    parts: list[Any] = []
    voted: set[float] = set()
    for block, truth in blocks:
        forests.check_size(trees := block.shape[1], has_inbag)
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
    forests.check_classes(voted, true)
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
    for block in blocks:
        counts = forests.as_counts(block, trees, rows)
        draws.add(counts)
        absences.add(is_absent := counts == 0)
        rows, total = rows + len(counts), total + float(counts.sum())
        absent += int(np.count_nonzero(is_absent))
        most = max(most, float(counts.max()))
    cells = rows * trees
    forests.check_not_row_numbers(total / cells, most, rows)
    return Bags(draws.centred(), absences.centred(), rows, total / cells, absent / cells, most > 1)
