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
        worded = (
            []
            if all(map(str.isdigit, labels))
            else [label for label in labels if not label.isdigit() and not cells.is_number(label)]
        )
        for label in filter(summaries.LABEL.fullmatch, worded):
            raise summaries.refusal(f"a row or column is labelled {quoted(label)}")
        self.first_worded = self.first_worded if self.worded else "".join(worded[:1])
        self.numbered, self.worded = (
            self.numbered + len(labels) - len(worded),
            self.worded + len(worded),
        )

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
        if (
            self.rows == self.top.shape[1]
            and np.ptp(corner) > 0
            and (abs(corner - corner.T) <= 1e-5 * np.ptp(corner)).all()
        ):
            cause = "this table is square and symmetric, so it is a covariance matrix"
            raise Refusal(
                cause, "give it to `treebound variance`; `estimate` takes each tree's predictions"
            )

    def check_no_summary(self, row_name: str, column_name: str) -> None:
        """Of the last row or column, or of the one before it, which a spread may follow."""
        if 0 < self.worded < self.numbered:
            raise summaries.refusal(f"the label {quoted(self.first_worded)} is text among numbers")
        for back, place in ((1, "last"), (2, "last but one")):
            for name, lines, sums, count in (
                (row_name, self.bottom, self.sums, self.rows),
                (column_name, self.top.T, self.top.sum(axis=1), self.top.shape[1]),
            ):
                if (
                    count - back < _FEWEST_OTHERS
                    or len(sums) < _FEWEST_CELLS
                    or not np.isfinite(sums).all()
                ):
                    continue
                others = map(np.ndarray.tolist, lines[:-back])
                if found := summaries.kind(
                    lines[-back].tolist(),
                    (sums - lines[-back:].sum(axis=0)).tolist(),
                    count - back,
                    others,
                ):
                    raise summaries.refusal(f"the {place} {name} is the {found} of those before it")
