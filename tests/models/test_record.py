import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from models.record import STALE_AFTER_DAYS, Series, Variable

ENTRIES = st.lists(
    st.tuples(st.integers(0, 60), st.integers(0, 30), st.integers(0, 99)), min_size=1, max_size=30
)


@given(ENTRIES, st.integers(-5, 100))
def test_a_day_sees_the_last_correction_known_by_then(entries, day):
    entries.sort(key=lambda entry: entry[0])
    sampled, delay, value = map(np.array, zip(*entries, strict=True))
    series = Series(Variable("x", "x", "", "g"), sampled, sampled + delay, value.astype(float))
    seen = {when: amount for when, late, amount in entries if when + late <= day}

    known = series.known_by(day)
    assert dict(zip(known.sampled, known.value, strict=True)) == seen

    age, window = series.recent(np.array([day]), 10)
    np.testing.assert_equal(age[0], day - max(seen) if seen else np.nan)
    fresh = seen and day - max(seen) <= STALE_AFTER_DAYS
    expected = [seen.get(max(seen) - lag, np.nan) if fresh else np.nan for lag in range(10)]
    np.testing.assert_equal(window[0], expected)
