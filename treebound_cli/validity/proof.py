"""The evidence against a matrix: weights whose sum of trees would have a negative variance."""

from collections.abc import Sequence
from typing import NamedTuple

from treebound_cli.numerics.digits import short_text
from treebound_cli.refusal import Refusal

_NAMED = 8


class Witness(NamedTuple):
    trees: list[int]
    weights: list[float]
    variance: float

    def refusal(self, labels: Sequence[str]) -> Refusal:
        terms = []
        for tree, weight in zip(self.trees[:_NAMED], self.weights, strict=False):
            name = labels[tree] if labels[tree][:1].isalpha() else f"'{labels[tree]}'"
            factor = "" if abs(weight) == 1 else f"{abs(weight):.12g}*"
            terms.append(f"{'-' if weight < 0 else '+'} {factor}{name}")
        if len(self.trees) > _NAMED:
            terms.append(f"+ ... ({len(self.trees):,} trees in all)")
        return Refusal(
            "not a valid covariance matrix (it is not positive semidefinite): "
            f"{' '.join(terms).removeprefix('+ ')} would have variance {short_text(self.variance)}",
            "check those trees' entries, and export them with more digits if they were rounded. "
            "Covariances estimated pair by pair around missing values are a usual cause",
        )
