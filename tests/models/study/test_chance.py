from itertools import product

import numpy as np
import pytest
from scipy import stats

from models.study.chance import RISK, Gain, gain_of, luckiest, matters


def test_the_interval_of_normal_gains_is_students():
    gains = np.random.default_rng(0).normal(1, 2, 40)
    found, expected = (
        gain_of(gains, np.arange(40)),
        stats.ttest_1samp(gains, 0).confidence_interval(),
    )
    assert (found.low, found.high) == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("shift", [0.3, 0.5, 0.8, 1.2])
def test_a_gain_beats_chance_when_flipping_its_signs_seldom_matches_it(shift):
    gains = shift + np.random.default_rng(3).normal(size=12)
    flipped = np.array(list(product((1, -1), repeat=12))) @ gains
    assert gain_of(gains, np.arange(12)).beats_chance == (np.mean(flipped >= gains.sum()) < RISK)


def test_the_luckiest_of_several_tries_seldom_beats_chance():
    noise = np.random.default_rng(0).standard_t(3, (100, 6, 20))
    claims = [any(gain_of(e, np.arange(20), 6).beats_chance for e in tries) for tries in noise]
    assert sum(claims) <= 5


def test_copies_of_one_case_are_one_piece_of_evidence():
    gains = np.random.default_rng(0).normal(0.3, 1, 10)
    once, copied = gain_of(gains, np.arange(10)), gain_of(gains.repeat(9), np.arange(10).repeat(9))
    assert (copied.low, copied.high) == pytest.approx((once.low, once.high))


def test_too_few_cases_or_too_small_a_gain_make_no_claim():
    assert not gain_of(np.ones(5), np.arange(5)).beats_chance
    assert gain_of(np.ones(6), np.arange(6)).beats_chance
    assert not matters(Gain(0.002, 0.001, 0.003))


def test_the_luckiest_correlation_of_two_columns_is_the_textbooks():
    table = np.random.default_rng(0).normal(size=(100, 2))
    found = luckiest(lambda each: np.corrcoef(each.T)[0, 1], table)
    assert found == pytest.approx(1.96 / 10, abs=0.03)
