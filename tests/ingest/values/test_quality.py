import numpy as np
import pandas as pd
import pytest

from ingest.values.batches import understand
from models.import_choices import Choices
from tests.imports import read_table

HOURS = 24 * 10


def contribution(header, values):
    times = pd.date_range("2020-07-01", periods=len(values), freq="h", name="time")
    content = pd.DataFrame({header: np.round(values, 3)}, times).to_csv().encode()
    readings = read_table(content, Choices())
    return understand(readings, "sonde.csv", Choices(), []).batches[0].contribution


def calm(baseline):
    return baseline + np.random.default_rng(0).normal(0, 0.05, HOURS)


def faulty():
    values = calm(20)
    values[30], values[60], values[100:150] = 35, 200, 19
    return values


def test_a_spike_an_impossible_reading_and_a_flat_line_are_flagged():
    found = contribution("water_temp_c", faulty())
    counts = pd.DataFrame(found.flagged).groupby("test")["readings"].sum()
    assert counts.to_dict() == {"spike": 1, "out of range": 1, "flat line": 50 - 24}
    assert found.values["value"][:3] == pytest.approx([20] * 3, abs=0.05)


@pytest.mark.parametrize("days", range(1, 8))
def test_later_readings_never_change_an_earlier_day(days):
    whole, start = (contribution("water_temp_c", faulty()[:end]) for end in (None, 24 * days))
    assert start.values.tolist() == whole.values[:days].tolist()
    assert set(start.flagged) == {f for f in whole.flagged if f.day <= start.values["sampled"][-1]}


def test_a_sudden_bloom_that_saturates_the_sensor_is_flagged_but_kept():
    values = calm(1)
    values[48:120] = 100
    found = contribution("BGA-PC RFU", values)
    assert {flag.test for flag in found.flagged} == {"spike", "flat line"}
    assert found.values["value"][2:5].tolist() == [100] * 3


def test_a_table_of_days_gets_no_sensor_tests():
    readings = read_table(b"date,ph\n2020-07-01,7\n2020-07-02,11\n", Choices())
    found = understand(readings, "sonde.csv", Choices(), []).batches[0].contribution
    assert (found.values["value"].tolist(), found.flagged) == ([7, 11], ())
