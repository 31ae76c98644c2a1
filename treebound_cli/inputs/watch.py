"""What would make a table of numbers something other than predictions, seen as it streams past."""

from collections.abc import Sequence

import numpy as np

from treebound_cli.inputs import cells, summaries
from treebound_cli.inputs.summaries import LOOK
from treebound_cli.numerics.arrays import Doubles
from treebound_cli.numerics.sums import distinct
from treebound_cli.refusal import Refusal, quoted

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
        self.numbered, self.worded = 0, 0  # labels
        self.first_worded = ""

    def add_labels(self, labels: Sequence[str]) -> None:
        worded = [label for label in labels if not (label.isdigit() or cells.is_number(label))]
        for label in filter(summaries.LABEL.fullmatch, worded):
            raise summaries.refusal(f"a row or column is labelled {quoted(label)}")
        if worded and not self.worded:
            self.first_worded = worded[0]
        self.numbered += len(labels) - len(worded)
        self.worded += len(worded)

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
            is_coded = (
                (present == present.round()) & (present >= 0) & (present <= _LARGEST_CODE)
            ).all()
            self.codes = self.codes | distinct(present) if is_coded else None
            self.code_cells += len(present)

    @property
    def are_votes(self) -> bool:
        return self.codes is not None and self.codes <= {0, 1}

    def check_not_codes(self) -> None:
        if self.codes and min(self.codes) <= 1 and 3 <= len(self.codes) <= self.code_cells / 5:
            raise Refusal(
                f"the predictions are {len(self.codes)} small whole numbers, so they may be class "
                "codes, which cannot be averaged",
                "say --classes if they are, or --no-classes if they are quantities",
            )

    def check_not_covariances(self) -> None:
        corner = self.top[:, : len(self.top)]
        is_square, spread = self.rows == self.top.shape[1], np.ptp(corner)
        if is_square and spread > 0 and (abs(corner - corner.T) <= 1e-5 * spread).all():
            fix = "give it to `treebound variance`; `estimate` takes each tree's predictions"
            raise Refusal("this table is square and symmetric, so it is a covariance matrix", fix)

    def check_no_summary(self, is_transposed: bool) -> None:
        """Of the last row or column, or of the one before it, which a spread may follow."""
        if 0 < self.worded < self.numbered:
            raise summaries.refusal(f"the label {quoted(self.first_worded)} is text among numbers")
        sides = [
            (self.bottom, self.sums, self.rows),
            (self.top.T, self.top.sum(1), len(self.top.T)),
        ]
        names = ("column", "row") if is_transposed else ("row", "column")
        for back, place in ((1, "last"), (2, "last but one")):
            for name, (lines, sums, count) in zip(names, sides, strict=True):
                is_large = count - back >= _FEWEST_OTHERS and len(sums) >= _FEWEST_CELLS
                if not (is_large and np.isfinite(sums).all()):
                    continue
                line, sums_before = lines[-back].tolist(), sums - lines[-back:].sum(axis=0)
                others = map(np.ndarray.tolist, lines[:-back])
                if found := summaries.kind(line, sums_before.tolist(), count - back, others):
                    raise summaries.refusal(f"the {place} {name} is the {found} of those before it")
