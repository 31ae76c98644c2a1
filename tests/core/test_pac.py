import math

import numpy as np
import pytest

from tests.support import results


@pytest.mark.parametrize(("key", "least"), [("samples", 0.01), ("samples_sharp", 0.06)])
def test_a_consistent_learner_fails_in_at_most_a_share_delta(key, least):
    """The worst class: each of 50 predictors is wrong, independently, just over ε of the time."""
    n, rng = int(results("pac -N 50 -e 0.2 -d 0.1")[key]), np.random.default_rng(0)
    fits_exactly = rng.binomial(n, 0.2001, (40_000, 50)) == 0
    assert least < fits_exactly.any(axis=1).mean() <= 0.1


def test_a_learner_of_conjunctions():
    """Find-S keeps the literals that every positive example has; there are 3^6 conjunctions."""
    n, rng = int(results("pac -N 3^6 -e 0.1")["samples"]), np.random.default_rng(1)
    everything = (np.arange(64)[:, None] >> np.arange(6)) & 1
    is_positive = everything[:, :3].all(axis=1)
    risks = []
    for _ in range(2000):
        drawn = rng.integers(0, 64, n)
        seen = everything[drawn[is_positive[drawn]]]
        predicted = (
            (everything >= seen.min(0, initial=1)) & (everything <= seen.max(0, initial=0))
        ).all(axis=1)
        risks.append((predicted != is_positive).mean())
    assert max(risks) > 0 and np.mean(np.array(risks) > 0.1) <= 0.05


def test_the_three_questions_agree():
    epsilon = results("pac -N 2800 -n 200")["epsilon"]
    assert epsilon == pytest.approx(math.log(2800 * 20) / 200)
    assert results(f"pac -N 2800 -n 200 -e {epsilon}")["delta"] == pytest.approx(0.05)


@pytest.mark.parametrize(("delta", "needed"), [("1/4", 3), ("1/4-1e-3000", 4), ("1/4+1e-9", 3)])
def test_a_tie_in_the_sharp_form_is_exact(delta, needed):
    assert results(f"pac -N 2 -e 1/2 -d {delta}")["samples_sharp"] == needed
