"""What is kept of a table that streams past in blocks: a few numbers a row, and its products."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from treebound_cli.numerics import sums
from treebound_cli.numerics.arrays import Doubles

Rows = tuple[Doubles, Doubles | None]  # a block, and the true value of each of its rows


class Summary(NamedTuple):
    columns: int
    used: Any  # for each row, whether it has the two cells that a variance needs
    moments: sums.Moments | None  # of numbers
    modes: sums.Modes | None  # of codes
    truth: Doubles | None
    products: Doubles | None  # X'X, of the rows less their means
    codes: set[float]
    true_codes: set[float]


class Counts(NamedTuple):
    rows: int
    products: Doubles  # N'N, of the rows less their means
    zero_products: Doubles  # the same of [N = 0]
    total: float
    zeros: int
    largest: float


def summary(blocks: Iterable[Rows], are_codes: bool, has_gaps: bool, has_products: bool) -> Summary:
    """NaN is an empty cell."""
    used, truths, gram = [], [], None
    parts: list[Any] = []
    codes: set[float] = set()
    for block, truth in blocks:
        used.append((~np.isnan(block)).sum(axis=1) >= 2 if has_gaps else np.ones(len(block), bool))
        if has_gaps:
            block, truth = block[used[-1]], None if truth is None else truth[used[-1]]
        if truth is not None:
            truths.append(truth)
        if are_codes:
            parts.append(sums.modes(block, truth))
            codes.update(() if truth is None else sums.distinct(block))
            continue
        moments, centred = sums.moments(block, has_gaps)
        parts.append(moments)
        if has_products:
            gram = gram or sums.Gram(block.shape[1])
            gram.add(centred)
    columns = list(map(np.concatenate, zip(*parts, strict=True)))
    return Summary(
        block.shape[1],
        np.concatenate(used),
        None if are_codes else sums.Moments(*columns),
        sums.Modes(*columns) if are_codes else None,
        np.concatenate(truths) if truths else None,
        gram.centred() if gram else None,
        codes,
        sums.distinct(np.concatenate(truths)) if codes else set(),
    )


def counts(blocks: Iterable[Doubles], columns: int) -> Counts:
    """Of whole numbers from 0."""
    gram, zero_gram = sums.Gram(columns, of_counts=True), sums.Gram(columns, of_counts=True)
    rows, total, zeros, largest = 0, 0.0, 0, 0.0
    for block in blocks:
        gram.add(block)
        zero_gram.add(is_zero := block == 0)
        rows, total = rows + len(block), total + float(block.sum())
        zeros, largest = zeros + int(np.count_nonzero(is_zero)), max(largest, float(block.max()))
    return Counts(rows, gram.centred(), zero_gram.centred(), total, zeros, largest)
