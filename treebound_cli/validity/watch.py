"""What would make a table of numbers something other than predictions, seen as it streams past."""

import numpy as np

from treebound_cli.numerics.arrays import Doubles
from treebound_cli.numerics.sums import distinct
from treebound_cli.refusal import Refusal, quoted
from treebound_cli.validity import summaries
from treebound_cli.validity.summaries import LOOK

_FEWEST_OTHERS, _FEWEST_CELLS = 5, 3
_LARGEST_CODE = 100


class Watch:
    def __init__(self) -> None:
        self.rows = 0
        self.top: Doubles = np.zeros(0)  # the first rows
        self.bottom: Doubles = np.zeros(0)  # the last rows' first cells
        self.sums: Doubles = np.zeros(0)
        self.codes: set[float] | None = set()  # the values, while all could be class codes
        self.code_cells = 0
        self.numbered, self.worded, self.first_worded = 0, 0, ""  # of the labels

    def add_labels(self, count: int, words: list[str]) -> None:
        """`words` are those that are not numbers."""
        for label in filter(summaries.LABEL.fullmatch, words):
            raise summaries.refusal(f"a row or column is labelled {quoted(label)}")
        self.first_worded = self.first_worded or "".join(words[:1])
        self.numbered, self.worded = self.numbered + count - len(words), self.worded + len(words)

    @np.errstate(all="ignore")
    def add(self, block: Doubles) -> None:
        part = block[:, :LOOK]
        if not self.rows:
            self.top, self.bottom, self.sums = block[:0], part[:0], np.zeros(part.shape[1])
        if len(self.top) < min(LOOK, 10**6 // block.shape[1]):
            self.top = np.vstack([self.top, block[:LOOK]])[:LOOK]
        self.bottom = np.vstack([self.bottom, part[-LOOK:]])[-LOOK:]
        self.rows, self.sums = self.rows + len(block), self.sums + part.sum(axis=0)
        if self.codes is not None:
            present = block[~np.isnan(block)]
            is_coded = (present == present.round().clip(0, _LARGEST_CODE)).all()
            self.codes = self.codes | distinct(present) if is_coded else None
            self.code_cells += len(present)

    @property
    def are_votes(self) -> bool:
        return self.codes is not None and self.codes <= {0, 1}

    def check(self, is_transposed: bool, no_summary: bool, no_classes: bool) -> None:
        if self.rows:
            self._check_not_covariances()
        if self.rows and not no_summary:
            self._check_no_summary(is_transposed)
        if not no_classes:
            self._check_not_codes()

    def _check_not_codes(self) -> None:
        if self.codes and min(self.codes) <= 1 and 3 <= len(self.codes) <= self.code_cells / 5:
            cause = f"{len(self.codes)} small whole numbers may be class codes, and have no average"
            fix = "say --classes if they are, or --no-classes if they are quantities"
            raise Refusal(cause, fix)

    def _check_not_covariances(self) -> None:
        corner = self.top[:, : len(self.top)]
        is_square, spread = self.rows == self.top.shape[1], np.ptp(corner)
        if is_square and spread > 0 and (abs(corner - corner.T) <= 1e-5 * spread).all():
            fix = "give it to `treebound variance`; `estimate` takes each tree's predictions"
            raise Refusal("this table is square and symmetric, so it is a covariance matrix", fix)

    def _check_no_summary(self, is_transposed: bool) -> None:
        """Of the last row or column, or of the one before it, which a spread may follow."""
        if 0 < self.worded < self.numbered:
            raise summaries.refusal(f"the label {quoted(self.first_worded)} is text among numbers")
        names = ("column", "row") if is_transposed else ("row", "column")
        rows = self.bottom, self.sums, self.rows
        columns = self.top.T, self.top.sum(1), len(self.top.T)
        for back, place in ((1, "last"), (2, "last but one")):
            for name, (lines, sums, count) in zip(names, (rows, columns), strict=True):
                is_large = count - back >= _FEWEST_OTHERS and len(sums) >= _FEWEST_CELLS
                if not (is_large and np.isfinite(sums).all()):
                    continue
                line, sums_before = lines[-back].tolist(), sums - lines[-back:].sum(axis=0)
                others = map(np.ndarray.tolist, lines[:-back])
                if found := summaries.kind(line, sums_before.tolist(), count - back, others):
                    raise summaries.refusal(f"the {place} {name} is the {found} of those before it")
