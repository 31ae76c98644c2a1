"""The check of diag(v - c) + c 11', in closed form and in time proportional to B."""

import math
from fractions import Fraction

from treebound_cli.validity.matrices import UniformMatrix
from treebound_cli.validity.proof import Witness


def witness(matrix: UniformMatrix, allowance: float) -> Witness | None:
    """Trees join from the smallest variance up, with the weights that vary least, until the
    variance is further below 0 than an allowance of this share of each s_i s_j explains."""
    order = sorted(range(len(matrix.variances)), key=lambda tree: float(matrix.variances[tree]))
    if 0 <= matrix.covariance <= min(matrix.variances):
        return None
    unit = abs(matrix.covariance)
    c = float(matrix.covariance / unit)
    first, *others = (
        float(min(matrix.variances[tree] / unit, Fraction(10**300))) for tree in order
    )
    if others[0] <= c and 2 * c - first - others[0] > 4 * allowance:
        of_pair = matrix.variances[order[0]] + matrix.variances[order[1]] - 2 * unit
        return Witness(sorted(order[:2]), [1, -1], float(of_pair))
    weights: list[float] = []
    total = squares = sds = 0.0
    for v in others:
        weights.append(1 / max(v - c, allowance))
        total += weights[-1]
        squares += (v - c) * weights[-1] ** 2
        sds += math.sqrt(v) * weights[-1]
        lead = 1 / (first - c) if c < 0 else -(1 + total)
        variance = (first - c) * lead**2 + squares + c * (lead + total) ** 2
        if variance < -allowance * (math.sqrt(first) * abs(lead) + sds) ** 2:
            scaled = [weight / lead for weight in (lead, *weights)]
            return Witness(order[: len(scaled)], scaled, variance / lead**2 * float(unit))
    return None
