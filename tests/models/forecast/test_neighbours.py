import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.forecast.neighbours import (
    NEIGHBOURS,
    NEIGHBOURS_RECIPE,
    neighbours_ratio,
    with_own_corrected,
)
from models.forecast.training.train import train
from tests.lakes import LAST_DAY, series


def on(ratio, day):
    return ratio.recent(np.array([day]), 1)[1][0, 0] if ratio else np.nan


def test_the_ratio_is_of_the_geometric_mean_and_lapses_without_a_recent_neighbour():
    own = series("own", [0, 7, 14], [100, 100, 100])  # so its offset is 1
    others = [series("a", [0, 7], [403, 100]), series("b", [0], [908], delay=2)]
    ratio = neighbours_ratio(own, others)
    assert [on(ratio, day) for day in (0, 1, 2, 7, 13)] == pytest.approx([4, 4, 6, 1, 1], rel=1e-3)
    assert np.isnan(on(ratio, 14))


def test_a_correction_of_the_sites_own_value_moves_the_ratio_as_working_it_out_afresh_does():
    days = 7 * np.arange(6)
    old, new = (series("own", days, [100] * 5 + [last]) for last in (100, 4_039))
    others = [series("other", days, [403] * 6)]
    moved = with_own_corrected(neighbours_ratio(old, others), old, new)
    assert moved.value == pytest.approx(neighbours_ratio(new, others).value, rel=1e-3)
    assert moved.value[-2:] == pytest.approx([4, 0.1], rel=1e-3)


samples = st.dictionaries(st.integers(0, 60), st.integers(0, 10_000), min_size=1)


@given(samples, samples, st.integers(0, 5), st.integers(0, 60))
def test_a_day_sees_nothing_that_was_known_later(own, other, delay, day):
    both = [
        series("x", *zip(*sorted(each.items()), strict=True), delay=delay) for each in (own, other)
    ]
    then = [each.known_by(day) for each in both]
    expected = (
        on(neighbours_ratio(then[0], then[1:]), day) if all(len(e.value) for e in then) else np.nan
    )
    np.testing.assert_equal(on(neighbours_ratio(both[0], both[1:]), day), expected)


def test_neighbours_that_share_a_noisy_sites_bloom_improve_its_forecast():
    rng, days = np.random.default_rng(0), LAST_DAY - 7 * np.arange(200)[::-1]
    bloom = 3 + np.convolve(rng.normal(0, 0.25, 211), np.ones(12), "valid") * 0.7
    own, *others = (
        series("counts", days, 10 ** (bloom + rng.normal(0, 0.3, 200))) for _ in range(4)
    )

    def error(record):
        week = train(record, "counts", LAST_DAY).meta_ensembles[7]
        assert (NEIGHBOURS_RECIPE in {each.recipe for each in week.ensembles}) == (len(record) > 1)
        said = week.track.values(week.track.forecast)[np.isin(week.track.days, days)]
        return np.mean(np.log10(said[60:-1] / own.value[61:]) ** 2)

    assert error({"counts": own, NEIGHBOURS.name: neighbours_ratio(own, others)}) < 0.9 * error(
        {"counts": own}
    )
