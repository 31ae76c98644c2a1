"""Simulated forests with known components. `python -m tests.core.coverage` prints the table."""

import numpy as np

from treebound_cli.core.estimate import estimate

ROWS, TREES = 30, 50
SHARED, NOISE = 1.0, 4.0
SHAPES = {  # each with variance 1
    "normal": lambda rng, size: rng.normal(size=size),
    "gamma(4)": lambda rng, size: rng.gamma(4, size=size) / 2,
    "exponential": lambda rng, size: rng.exponential(size=size),
    "lognormal": lambda rng, size: rng.lognormal(size=size) / np.sqrt(np.e * (np.e - 1)),
}


def simulate(shape, runs):
    """Each run's c and v, and the shares of runs whose intervals hold c and rho."""
    rng, draw = np.random.default_rng(2027), SHAPES[shape]
    estimates, hits = [], []
    for _ in range(runs):
        table = SHARED**0.5 * draw(rng, (ROWS, 1)) + NOISE**0.5 * draw(rng, (ROWS, TREES))
        found, rho = estimate(table, rows="datasets"), SHARED / (SHARED + NOISE)
        estimates.append((found.covariance, found.tree_variance))
        hits.append(
            (
                found.floor_low <= SHARED <= found.floor_high,
                found.correlation_low <= rho <= found.correlation_high,
            )
        )
    return np.array(estimates), np.mean(hits, axis=0)


if __name__ == "__main__":
    for name in SHAPES:
        floor, correlation = simulate(name, 20_000)[1]
        print(f"| {name} | {floor:.1%} | {correlation:.1%} |")
