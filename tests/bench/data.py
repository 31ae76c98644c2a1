"""Writes one input file, named for what it holds: `python -m tests.bench.data PATH SEED`.

A name is KIND-SIZE. It runs as its own process, so that the benchmark's stays small.
"""

import sys
from pathlib import Path

import numpy as np


def covariance(rng, trees, replicates):
    predictions = 60 * rng.normal(size=(replicates, trees)) + 12 * rng.normal(size=(replicates, 1))
    return np.cov(predictions, rowvar=False)


def write(path, rows, number=repr, separator=",", header=None, label=None, decimal="."):
    with open(path, "w") as file:
        if header:
            print(*header, sep=separator, file=file)
        for i, row in enumerate(rows):
            line = separator.join(map(number, row.tolist())).replace(".", decimal)
            print(*[label(i)] if label else [], line, sep=separator, file=file)


def one_forest(path, kind, size, rng):
    """1,000 named trees, and for `truth` a response."""
    names = [f"tree_{i}" for i in range(1000)]
    if kind == "inbag":
        counts = rng.multinomial(size, np.full(size, 1 / size), len(names)).T
        return write(path, counts, header=names)
    if kind == "classes":
        species = np.array(["setosa", "versicolor", "virginica"])
        rows = (rng.choice(species, len(names), p=rng.dirichlet([1] * 3)) for _ in range(size))
        return write(path, rows, str, header=names)
    names += ["y"] if kind == "truth" else []
    return write(path, (rng.normal(150, 60, len(names)) for _ in range(size)), header=names)


def make(path, kind, size, rng):
    if kind in ("forest", "truth", "inbag", "classes"):
        return one_forest(path, kind, size, rng)
    if kind in ("predictions", "narrow"):
        trees = 500 if kind == "predictions" else 10
        blocks = (rng.normal(150, 60, (50, trees)) for _ in range(size // 50))
        rows = (row + rng.normal(0, 12) for block in blocks for row in block)
        return write(path, rows)
    matrix = covariance(rng, size, size // 4 if "singular" in kind else size + 200)
    if kind == "invalid":
        triple = np.ix_(*[[size // 3, size // 2, size - 2]] * 2)
        matrix[triple] = 3700 * np.array([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]])
    if kind == "npy":
        with open(path, "wb") as file:
            return np.save(file, matrix)
    names = [f"tree_{i}" for i in range(size)]
    quoted = [f'"{name}"' for name in names]
    r_style = {"header": ['""', *quoted], "label": quoted.__getitem__, "number": "{:.15g}".format}
    styles = {
        "pandas": {"header": ["", *names], "label": names.__getitem__},
        "r": r_style,
        "semicolons": r_style | {"separator": ";", "decimal": ","},
        "savetxt": {"number": "{:.18e}".format, "separator": " "},
        "digits6": {"number": "{:.6g}".format},
        "digits6_singular": {"number": "{:.6g}".format},
    }
    return write(path, matrix, **styles.get(kind, {}))


if __name__ == "__main__":
    target = Path(sys.argv[1])
    kind, _, size = target.name.rpartition("-")
    partial = target.with_name(target.name + ".part")
    make(partial, kind, int(size), np.random.default_rng(int(sys.argv[2])))
    partial.rename(target)
