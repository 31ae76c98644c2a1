"""How close one forest's estimates are to brute force: `python -m tests.bench.accuracy`."""

import contextlib
import io
import warnings

import forestci
import numpy as np
from sklearn import datasets
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from treebound_cli.core.estimate import estimate

RNG = np.random.default_rng(2027)
POINTS, TREES, RUNS, REFITS = 100, 500, 20, 150


def seed():
    return int(RNG.integers(2**31))


def friedman(number, noise):
    make = getattr(datasets, f"make_friedman{number}")
    return lambda n: make(n, noise=noise, random_state=seed())


def uniform(features, response):
    def draw(n):
        x = RNG.random((n, features))
        return x, response(x, RNG.normal(size=n))

    return draw


SETTINGS = {
    "Friedman 1, n = 300": (friedman(1, 1), 300, {}),
    "Friedman 1, n = 600, 3 features a split": (friedman(1, 2), 600, {"max_features": 3}),
    "Friedman 2, n = 150": (friedman(2, 100), 150, {}),
    "Friedman 3, n = 400, leaves of 5": (friedman(3, 0.1), 400, {"min_samples_leaf": 5}),
    "a step, n = 250, depth 4": (
        uniform(4, lambda x, e: 3 * (x[:, 0] > 0.4) + e),
        250,
        {"max_depth": 4},
    ),
    "linear with uneven noise, n = 200": (
        uniform(8, lambda x, e: x.sum(1) + 2 * x[:, 0] * e),
        200,
        {"max_features": 2},
    ),
    "pure noise, n = 200": (uniform(5, lambda x, e: e), 200, {}),
    "a sine, n = 500, half-size samples": (
        uniform(3, lambda x, e: np.sin(6 * x[:, 0]) + e / 2),
        500,
        {"max_samples": 0.5},
    ),
}


def grown(kind, x, y, trees, **options):
    return kind(trees, random_state=seed(), **options).fit(x, y)


def per_tree(forest, points):
    return np.column_stack([tree.predict(points) for tree in forest.estimators_])


def true_floor(draw, n, options, points):
    """The variance across training sets, as the covariance of two independent half-forests."""
    forests = (grown(RandomForestRegressor, *draw(n), 40, **options) for _ in range(REFITS))
    tables = np.array([per_tree(forest, points) for forest in forests])
    first, second = (half.mean(2) for half in np.split(tables, 2, axis=2))
    return ((first - first.mean(0)) * (second - second.mean(0))).sum(0).mean() / (REFITS - 1)


def by_forestci(forest, x, points, counts):
    with warnings.catch_warnings(action="ignore"), contextlib.redirect_stdout(io.StringIO()):
        return forestci.random_forest_error(forest, x.shape, points, inbag=counts).mean()


def floors():
    print("| setting | floor | worst run | forestci | its worst run | covered |")
    for name, (draw, n, options) in SETTINGS.items():
        points = draw(POINTS)[0]
        truth, ours, theirs, covered = true_floor(draw, n, options, points), [], [], 0
        for _ in range(RUNS):
            x, y = draw(n)
            forest = grown(RandomForestRegressor, x, y, TREES, **options)
            drawn = forest.estimators_samples_
            counts = np.column_stack([np.bincount(rows, minlength=n) for rows in drawn])
            found = estimate(per_tree(forest, points), inbag=counts)
            ours.append(found.floor / truth)
            theirs.append(by_forestci(forest, x, points, counts) / truth)
            covered += found.floor_low <= truth <= found.floor_high
        cells = [
            f"{np.mean(ratios):.2f} | {max(ratios, key=lambda r: abs(r - 1)):.2f}"
            for ratios in (ours, theirs)
        ]
        print(f"| {name} | {' | '.join(cells)} | {covered} of {RUNS} |", flush=True)


def forests_of(size, table):
    """Disjoint forests of this many trees."""
    return np.split(table[:, : table.shape[1] // size * size], table.shape[1] // size, axis=1)


def errors(sizes=(5, 25, 400)):
    print(f"\n| error, from 50 trees, over that of forests of | {sizes} | worst run |")
    for name, (draw, n, options) in SETTINGS.items():
        points, y = draw(2_000)
        table = per_tree(grown(RandomForestRegressor, *draw(n), 2_500, **options), points)
        pilots, ratios = forests_of(50, table[:, :500]), []
        for size in sizes:
            real = np.mean([(f.mean(1) - y) ** 2 for f in forests_of(size, table[:, 500:])])
            ratios.append([estimate(p, truth=y, trees=size).mse_at_trees / real for p in pilots])
        worst = max(np.ravel(ratios), key=lambda ratio: abs(ratio - 1))
        print(f"| {name} | {np.mean(ratios, 1).round(3)} | {worst:.2f} |", flush=True)


def majority(votes):
    classes = np.unique(votes)
    tallies = np.array([(votes == label).sum(1) for label in classes])
    return classes[(tallies + RNG.random(tallies.shape) / 2).argmax(0)]  # a coin settles ties


def flips(sizes=(10, 25, 100, 400)):
    print(f"\n| flip rate, from 100 trees, over that of forests of | {sizes} |")
    make = datasets.make_classification
    for name, (x, y) in {
        "digits": datasets.load_digits(return_X_y=True),
        "breast cancer": datasets.load_breast_cancer(return_X_y=True),
        "moons": datasets.make_moons(2_400, noise=0.35, random_state=seed()),
        "Hastie 10.2": datasets.make_hastie_10_2(2_400, random_state=seed()),
        "2 noisy classes": make(2_400, flip_y=0.2, random_state=seed()),
        "5 classes": make(2_400, n_informative=6, n_classes=5, random_state=seed()),
    }.items():
        train, test = np.split(RNG.permutation(len(y)), [min(400, len(y) // 3)])
        votes = per_tree(grown(RandomForestClassifier, x[train], y[train], 9_000), x[test])
        pilots, endless, ratios = forests_of(100, votes[:, :1_000]), majority(votes[:, 4_000:]), []
        for size in sizes:
            real = np.mean([majority(f) != endless for f in forests_of(size, votes[:, :4_000])])
            rates = [estimate(p, classes=True, trees=size).flip_rate_at_trees for p in pilots]
            ratios.append(np.mean(rates) / real)
        print(f"| {name} | {np.round(ratios, 2)} |", flush=True)


if __name__ == "__main__":
    floors()
    errors()
    flips()
