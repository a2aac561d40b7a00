"""Generated lab tables with known results: each is stored right, or asks."""

from collections import Counter

from tests.lab_tables.outcome import Outcome, outcome_of


def test_no_table_is_stored_wrong_and_plain_ones_seldom_ask():
    outcomes = {seed: outcome_of(seed) for seed in range(200)}
    assert {seed: why for seed, (found, _, why) in outcomes.items() if found is Outcome.WRONG} == {}
    plain = Counter(found for found, is_plain, _ in outcomes.values() if is_plain)
    assert plain[Outcome.ASKED] < 0.05 * plain.total()
