from datetime import date

import numpy as np
import pytest

from models.alerts.measured import latest_of
from models.alerts.this_week import about_sampling, compare_conditions, sensed_since
from models.days import to_day
from models.record import Series, Variable

ON = to_day(date(2020, 7, 15))
CELLS = Variable("cyanobacteria_cells_ml", "Cyanobacteria", "cells/mL", "algae")
TOXIN = Variable("microcystin_ug_l", "Microcystin", "µg/L", "toxins")
WATER = Variable("water_temp_c", "Water temperature", "°C", "sonde")


def series(variable, days, values, delay=0):
    days = np.array(days)
    return Series(variable, days, days + delay, np.broadcast_to(values, days.shape).astype(float))


def conditions(this_week, years=3, until=ON):
    days = np.arange(ON - 365 * years - 30, until + 1)
    values = np.where(days > ON - 7, this_week, 20 + days % 3)
    return compare_conditions({WATER.name: series(WATER, days, values)}, ON)


def test_only_what_is_unusual_for_the_date_is_said():
    said = "Water temperature is high for the date: 26 °C this week, where 21 is usual."
    assert conditions(26) == ((said,), ())
    assert conditions(21.6) == ((), ("temperature",))


@pytest.mark.parametrize("lack", [{"years": 1}, {"until": ON - 10}])
def test_a_short_or_stale_record_is_not_called_normal(lack):
    assert conditions(21, **lack) == ((), ())


@pytest.mark.parametrize(
    ("age", "said"),
    [
        (4, "The next sample is due on 18 Jul 2020"),
        (8, "A sample was due on 14 Jul 2020. Its result is expected by 17 Jul 2020"),
        (13, "and no result has come"),
    ],
)
def test_the_next_sample_follows_the_sites_routine(age, said):
    days = ON - age - np.array([21, 14, 7, 0])
    first, second = about_sampling(series(CELLS, days, 5, 3), [series(TOXIN, days[:-1], 1)], ON)
    assert said in first
    assert second.endswith(": Microcystin.")


def test_a_sensor_starts_at_the_last_sample():
    sample = latest_of(series(CELLS, [ON - 2], 1000), ())
    sensed = sensed_since(sample, [series(WATER, range(ON - 3, ON + 1), [1, 2, 4, 6])])
    assert sensed.scaled == ((ON - 2, 1000), (ON - 1, 2000), (ON, 3000))
