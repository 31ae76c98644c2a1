"""The mean and sample variance of each row of predictions, gathered a block at a time."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from treebound_cli.core.matrices import Doubles


class RowMoments(NamedTuple):
    """Means are kept as offsets from `origin`, so that those near 1e9 keep their differences."""

    origin: float
    offsets: "Doubles"
    variances: "Doubles"
    trees: int


def _centred(block: "Doubles", firsts: "Doubles") -> tuple["Doubles", "Doubles"]:
    """Each row's mean less its first prediction, and its sum of squares about the mean."""
    deviations = block - firsts[:, None]
    means = deviations.mean(axis=1)
    deviations -= means[:, None]
    return means, np.einsum("ij,ij->i", deviations, deviations)


def _finished(origin: float, offsets: "Doubles", squares: "Doubles", trees: int) -> RowMoments:
    if not (np.isfinite(squares.sum()) and np.isfinite(offsets @ offsets)):
        raise OverflowError
    return RowMoments(origin, offsets, squares / max(1, trees - 1), trees)


@np.errstate(all="ignore")
def of_rows(blocks: Iterable["Doubles"]) -> RowMoments:
    """From blocks of whole rows, a tree a column."""
    offsets: list[Doubles] = []
    squares = []
    origin, trees = 0.0, 0
    for block in blocks:
        if not offsets:
            origin, trees = float(block[0, 0]), block.shape[1]
        means, sums = _centred(block, block[:, 0])
        offsets.append(block[:, 0] - origin + means)
        squares.append(sums)
    return _finished(origin, np.concatenate(offsets), np.concatenate(squares), trees)


@np.errstate(all="ignore")
def of_columns(blocks: Iterable["Doubles"]) -> RowMoments:
    """From blocks of whole trees, a tree a row, merged by Chan's formula."""
    trees = 0
    firsts = means = squares = np.zeros(1)
    for block in blocks:
        if not trees:
            firsts = block[0].copy()
        new_means, new_squares = _centred(block.T, firsts)
        share, step = len(block) / (trees + len(block)), new_means - means
        means = means + share * step
        squares = squares + new_squares + trees * share * step * step
        trees += len(block)
    return _finished(float(firsts[0]), firsts - firsts[0] + means, squares, trees)
