"""Do the tests notice a wrong formula? `python -m tests.faults` tries one fault at a time."""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).parent.parent
# file | what is right | what is wrong
FAULTS = """
core/variance.py | total(cross) / 2 | total(cross)
core/variance.py | c / (b - 1) if | c / b if
core/exchangeable.py | (b - 1) * c / b | b * c / b
core/exchangeable.py | (b * t / v - 1) / (b - 1) | (b * t / v - 1) / b
core/floor.py | math.floor(1 - v / c) | math.ceil(1 - v / c)
core/exchangeable_trees.py | known["noise"], known["shared"] | known["noise"], known["noise"]
core/floor.py | math.ceil(unrounded) | math.floor(unrounded) + 1
core/floor.py | (1 + tau) * c | (1 + tau) * v
core/total_variance.py | - mean * mean | - mean
core/vote.py | tie * HALF | tie
core/vote.py | (HALF - p) ** 2 | (HALF - p)
core/tree_class.py | 2 ** (c - 1) - 1 | 2 ** (c - 1)
core/tree_class.py | 2 * self.features | self.features
core/tree_class.py | m * (m + 1) | m * m
core/tree_class.py | return min(counts) | return max(counts)
core/deviation.py | (root + self.trees.undecided) | root
core/deviation.py | exp(-2 * n | exp(-n
core/hoeffding.py | > epsilon) - 1 | > epsilon)
core/pac.py | 1 / (1 - risk) | 1 + risk
core/erm_gap.py | 2 * (count - 1) | 2 * count
core/erm_gap.py | - eta) / 2 | + eta) / 2
core/rounding.py | 4 * (q - 1) ** 2 | 4 * q**2
core/risk_bound.py | p + trees.undecided | p
core/risk_bound.py | r + rounding_variance(trees.labels) | r
core/estimate.py | _less_noise(s, w / b) | _less_noise(s, w / (b - 1))
core/estimate.py | rows.variances / rows.sizes | rows.variances / found.trees
core/estimate.py | * k / (k - 1) | * 1
core/floors.py | - w * factor * gram.trace() | - 0
core/floors.py | 1 / o**2 | 1 / o
commands/floor.py | "(v - c)/(t - c)" | "v/(t - c)"
commands/vote.py | (rho + (1 - rho)/B) | (rho + 1/B)
commands/erm_gap.py | f"2*epsilon{eta}" | f"epsilon{eta}"
commands/rounding.py | 1/(4*(q - 1)**2) | 1/(4*q**2)
commands/shared/bounds.py | "2*N" if | "N" if
commands/shared/tree_class.py | "2*d*M" | "d*M"
commands/forests/one_forest.py | "floor + W/B" | "floor + W"
"""
SUITES = {
    "core": ["tests/test_cases.py", "tests/core", "tests/commands"],
    "commands": ["tests/commands"],
}


def is_noticed(copy, name, right, wrong):
    path = copy / "treebound_cli" / name
    source = path.read_text()
    assert right in source, f"{name} no longer holds {right}"
    path.write_text(source.replace(right, wrong, 1))
    suites = SUITES[name.partition("/")[0]]
    command = [sys.executable, "-B", "-m", "pytest", "-x", "-n0", *suites]
    outcome = subprocess.run(command, cwd=copy, capture_output=True, check=False)
    path.write_text(source)
    return outcome.returncode == 1


if __name__ == "__main__":
    faults = [line.split(" | ") for line in FAULTS.strip().split("\n")]
    missed = 0
    with TemporaryDirectory() as folder:
        ignore = shutil.ignore_patterns(".*", "__pycache__")
        copy = Path(shutil.copytree(ROOT, Path(folder) / "copy", ignore=ignore))
        for fault in faults:
            if not is_noticed(copy, *fault):
                missed += 1
                print("not noticed:", " | ".join(fault), flush=True)
    print(f"{len(faults) - missed} of {len(faults)} faults fail a test")
    sys.exit(bool(missed))
