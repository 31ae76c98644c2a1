import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from scipy import stats

from tests.support import results
from treebound_cli.core.vote import vote


def chance_of(outcome, p, rho):
    """Voter by voter, from Pólya's urn."""
    chance, step = Fraction(1), rho / (1 - rho)
    for seen, is_wrong in enumerate(outcome):
        share = (p + step * sum(outcome[:seen])) / (1 + step * seen)
        chance *= share if is_wrong else 1 - share
    return chance


@pytest.mark.parametrize("voters", range(1, 9))
@pytest.mark.parametrize(
    ("p", "rho"), [("7/20", "0"), ("1/10", "1/5"), ("3/5", "9/10"), ("0", "1/2")]
)
def test_every_outcome_enumerated(voters, p, rho):
    p, rho = Fraction(p), Fraction(rho)
    chances = {outcome: chance_of(outcome, p, rho) for outcome in product((0, 1), repeat=voters)}
    tie = sum(c for outcome, c in chances.items() if 2 * sum(outcome) == voters)
    lost = sum(c for outcome, c in chances.items() if 2 * sum(outcome) > voters)
    found = results(f"vote -B {voters} -p {p} -r {rho}")
    assert (found["error"], found.get("tie", 0)) == (lost + tie / Fraction(2), tie)
    assert found["share_variance"] == sum(
        c * (Fraction(sum(o), voters) - p) ** 2 for o, c in chances.items()
    )
    assert lost + tie <= found.get("error_upper", 1)


@pytest.mark.parametrize("voters", [10, 51])
def test_a_simulated_correlated_forest(voters):
    rng = np.random.default_rng(voters)
    wrong = rng.random((200_000, voters)) < rng.beta(2.7, 6.3, (200_000, 1))
    assert np.corrcoef(wrong[:, :2].T)[0, 1] == pytest.approx(0.1, abs=0.01)
    lost = 2 * wrong.sum(axis=1) + rng.choice([-0.5, 0.5], len(wrong)) > voters
    assert lost.mean() == pytest.approx(
        float(vote(trees=voters, error_rate=0.3, correlation=0.1).error), abs=0.003
    )


@pytest.mark.parametrize("voters", [1001, 100_000])
@pytest.mark.parametrize(
    ("p", "rho"), [(0.49, 0), (0.3, 0.05), (0.25, 0.2), (0.51, 1e-4), (0.4999, 1e-8)]
)
def test_many_voters_agree_with_scipy(voters, p, rho):
    found = results(f"vote -B {voters} -p {p} -r {rho}")
    a, b = (share * (1 - rho) / (rho or 1) for share in (p, 1 - p))
    wrong = stats.betabinom(voters, a, b) if rho else stats.binom(voters, p)
    chances = wrong.pmf(np.arange(voters // 2, voters + 1))
    assert found["error"] == pytest.approx(
        chances[1:].sum() + chances[0] * (voters % 2 == 0) / 2, rel=1e-6
    )
    assert found["floor"] == pytest.approx(stats.beta.sf(0.5, a, b) if rho else 0, rel=1e-8)


def test_the_limits_of_independent_voters():
    assert [vote(trees=3, error_rate=p).floor for p in (0.4, 0.5, 0.6)] == [0, 0.5, 1]
    assert math.isclose(vote(trees=25, error_rate=0.35).error, 0.0604, abs_tol=5e-5)
