import numpy as np

from models.forecast.target import peaks
from tests.lakes import series

COUNTS = series("counts", [0, 3, 7, 8, 30], [9, 999, 99, 9999, 0])


def test_the_peak_covers_the_days_after_and_only_real_samples():
    found = peaks(COUNTS, np.array([0, 3, 7, 8, 23]), 7, as_of=40)
    np.testing.assert_allclose(found, [999, 9999, 9999, np.nan, 0])


def test_a_window_that_is_not_over_has_no_peak():
    assert np.isnan(peaks(COUNTS, np.array([0]), 7, as_of=6)[0])
    assert peaks(COUNTS, np.array([0]), 7, as_of=7)[0] == 999


def test_a_window_stays_open_until_late_results_are_due():
    late = series("counts", [0, 3, 7], [9, 99, 999], delay=4)
    assert np.isnan(peaks(late, np.array([0]), 7, as_of=10)[0])
    assert peaks(late, np.array([0]), 7, as_of=11)[0] == 999
