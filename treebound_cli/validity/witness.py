"""The search for weights w which prove that no valid matrix rounds to the one given:

w'Cw < -(sum of |w_i| |w_j| u_ij)
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from treebound_cli.numerics.arrays import Doubles
from treebound_cli.numerics.doubles import out_of_range
from treebound_cli.validity.allowance import TIE, first_place
from treebound_cli.validity.cholesky import Factor, factorise, in_parallel
from treebound_cli.validity.matrices import bands
from treebound_cli.validity.proof import Witness

_ALL_EIGENVECTORS = 600  # beyond this many trees only the lowest are found
_LOWEST = 8
_KRYLOV_STEPS = 12

Support = NDArray[np.intp]


class _Search:
    def __init__(self, matrix: Doubles, allowed: Doubles) -> None:
        self.matrix, self.allowed = matrix, allowed
        self.largest_sd = np.sqrt(matrix.diagonal() + allowed.diagonal())
        # Trees of variance 0 still need a scale to divide by.
        self.scales = np.where(self.largest_sd > 0, self.largest_sd, self.largest_sd.max() or 1)

    def part(self, array: Doubles, trees: Support) -> Doubles:
        return array if len(trees) == len(array) else array[np.ix_(trees, trees)]

    def form(self, array: Doubles, trees: Support, columns: Doubles) -> Doubles:
        """w'Aw for each column w. A part of over 1,000 trees is not worth copying out."""
        if len(trees) > 1_000:
            padded = np.zeros((len(array), columns.shape[1]))
            padded[trees] = columns
            return np.asarray((padded * (array @ padded)).sum(axis=0))
        return np.asarray((columns * (self.part(array, trees) @ columns)).sum(axis=0))

    def proofs(self, trees: Support, columns: Doubles) -> NDArray[np.bool_]:
        """Which columns of weights, on these trees in ascending order, are witnesses."""
        variances = self.form(self.matrix, trees, columns)
        slack = self.form(self.allowed, trees, abs(columns))
        return np.asarray(variances < -TIE * slack)

    def proves(self, trees: Support, weights: Doubles) -> bool:
        return bool(self.proofs(trees, weights[:, None])[0])

    def pair(self) -> tuple[Support, Doubles] | None:
        sd = self.largest_sd

        def faults(rows: slice, columns: slice) -> NDArray[np.bool_]:
            allowed = self.allowed[rows, columns]
            excess = abs(self.matrix[rows, columns]) - allowed - np.outer(sd[rows], sd[columns])
            return np.asarray(excess > 2 * (TIE - 1) * allowed)

        if fault := first_place(faults, len(sd)):
            small, large = sorted(fault, key=lambda tree: float(sd[tree]))
            covariance = self.matrix[small, large] / 2 + self.matrix[large, small] / 2
            excess = abs(covariance) - self.allowed[small, large]
            ratio = min(excess / sd[large] / sd[large], 1) if sd[large] else 1
            weights = {small: 1, large: -np.sign(covariance) * ratio}
            trees = np.array(sorted(weights))
            found = np.array([weights[tree] for tree in trees], dtype=float)
            if self.proves(trees, found):
                return trees, found
        return None

    def negative_eigenvectors(self, trees: Support) -> Doubles:
        """As weights on the trees, the most negative first."""
        scales = self.scales[trees]
        scaled = self.part(self.matrix, trees) / scales / scales[:, None]
        values, vectors = np.linalg.eigh(scaled / 2 + scaled.T / 2)
        return np.asarray(vectors[:, values < 0] / scales[:, None])

    def shifted_factor(self) -> Factor:
        """A factor whose shift is just enough, starting from what rounding noise alone needs."""
        row_noise = in_parallel(
            lambda row: np.linalg.norm(self.allowed[row] / self.scales, axis=1) / self.scales[row],
            bands(len(self.matrix)),
        )
        shift = min(1.0, 1.3 * float(np.concatenate(row_noise).max()))
        while (factor := factorise(self.matrix, self.scales, shift)) is None:
            if shift > 1e30:
                raise out_of_range("large")
            shift *= 32
        return factor

    def lowest_eigenvectors(self) -> Doubles:
        """By block Lanczos on the shifted inverse, at a tenth of the cost of finding them all."""
        factor = self.shifted_factor()
        block = np.random.default_rng(0).normal(size=(len(self.matrix), _LOWEST))
        basis = images = np.empty((len(self.matrix), 0))
        for _ in range(_KRYLOV_STEPS):
            for _ in range(2):  # once is not enough to stay orthogonal
                block = np.linalg.qr(block - basis @ (basis.T @ block))[0].astype(float)
            basis = np.hstack([basis, block])
            block = factor.solve(block)
            images = np.hstack([images, block])
        vectors = np.linalg.eigh(basis.T @ images)[1][:, ::-1][:, : 4 * _LOWEST]
        return np.asarray(basis @ vectors / self.scales[:, None])

    def cuts(self, vectors: Doubles) -> Iterator[tuple[Support, Doubles]]:
        """The lowest vectors on their largest entries alone, the shortest first."""
        lowest = vectors[:, :_LOWEST].T
        orders = np.argsort(-abs(lowest * self.scales), axis=1, kind="stable")
        size = 2
        while size < len(self.matrix):
            for vector, order in zip(lowest[: _LOWEST if size <= 256 else 1], orders, strict=False):
                trees = np.sort(order[:size])
                yield trees, vector[trees, None]
                if size <= 64:
                    yield trees, self.negative_eigenvectors(trees)
            size = size + 1 if size < 4 else size * 2

    def candidates(self) -> Iterator[tuple[Support, Doubles]]:
        everyone = np.arange(len(self.matrix))
        is_small = len(everyone) <= _ALL_EIGENVECTORS
        vectors = self.negative_eigenvectors(everyone) if is_small else self.lowest_eigenvectors()
        yield from self.cuts(vectors)
        yield everyone, np.column_stack([np.ones(len(everyone)), vectors])

    def simplest(self, trees: Support, weights: Doubles) -> Witness:
        """The witness without the trees that it can spare, and with the shortest weights."""
        while 2 < len(trees) <= 64:
            keep = np.arange(len(trees)) != abs(weights * self.scales[trees]).argmin()
            if not self.proves(trees[keep], weights[keep]):
                break
            trees, weights = trees[keep], weights[keep]
        weights = weights / abs(weights).max() * (-1 if weights[0] < 0 else 1)
        rounded = [[float(f"{weight:.{places}e}") for weight in weights] for places in range(12)]
        forms = np.column_stack([np.sign(weights), *rounded, weights])
        weights = forms[:, self.proofs(trees, forms).argmax()]
        variance = float(self.form(self.matrix, trees, weights[:, None])[0])
        return Witness(trees.tolist(), weights.tolist(), variance)


@np.errstate(all="ignore")
def find(matrix: Doubles, allowed: Doubles) -> Witness | None:
    search = _Search(matrix, allowed)
    if pair := search.pair():
        return search.simplest(*pair)
    diagonal = np.maximum(allowed.diagonal() / search.scales / search.scales, 1e-12)
    if factorise(matrix, search.scales, diagonal) is not None:
        return None
    for trees, columns in search.candidates():
        proofs = search.proofs(trees, columns)
        if proofs.any():
            return search.simplest(trees, columns[:, proofs.argmax()])
    return None
