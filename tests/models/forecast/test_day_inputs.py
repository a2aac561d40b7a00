from dataclasses import replace

import numpy as np
import pytest

from models.forecast.day_inputs import inputs_on
from models.forecast.inputs import AT_SAMPLE, OF_SENSOR, all_inputs, calendar_inputs
from models.forecast.outlook import outlook_of
from tests.lakes import LAST_DAY, TARGET


@pytest.fixture
def reading_all(record, model):
    """The meta-ensembles with every input of the day itself, whether or not a rule reads it."""
    of_the_sample = (*AT_SAMPLE, *OF_SENSOR)
    every = (*all_inputs(record, TARGET), *calendar_inputs(TARGET))
    inputs = tuple(item for item in every if item.kind not in of_the_sample)
    return {horizon: replace(each, inputs=inputs) for horizon, each in model.meta_ensembles.items()}


def test_a_what_if_on_the_target_is_the_same_as_measuring_that_value(record, reading_all):
    counts = record[TARGET]
    measured = {**record, TARGET: replace(counts, value=np.append(counts.value[:-1], 123.0))}
    np.testing.assert_allclose(
        inputs_on(record, reading_all[14], LAST_DAY).with_what_if({TARGET: 123.0}).row,
        inputs_on(measured, reading_all[14], LAST_DAY).row,
    )


def test_a_what_if_on_another_variable_moves_its_whole_past_week(record, reading_all):
    water = record["water_temp_c"]
    warmer = replace(water, value=water.value + 3 * (water.sampled > LAST_DAY - 7))
    supposed = {"water_temp_c": water.value[-1] + 3}
    np.testing.assert_allclose(
        inputs_on(record, reading_all[7], LAST_DAY).with_what_if(supposed).row,
        inputs_on({**record, "water_temp_c": warmer}, reading_all[7], LAST_DAY).row,
    )


def test_a_what_if_supplies_a_stale_variable(record, reading_all):
    stale = {**record, "ph": record["ph"].known_by(LAST_DAY - 22)}
    day_inputs = inputs_on(stale, reading_all[7], LAST_DAY)
    own = day_inputs.columns_of("ph")
    assert np.isnan(day_inputs.row[0, own]).all()
    assert day_inputs.with_what_if({"ph": 8.5}).row[0, own].tolist() == [8.5, 8.5, 0]


def test_the_range_widens_when_a_sample_is_overdue(record, model):
    meta_ensemble = model.meta_ensembles[7]
    day_inputs = inputs_on(record, meta_ensemble, LAST_DAY)
    usual, overdue = (
        np.ptp(
            outlook_of(
                meta_ensemble, meta_ensemble.evaluator, replace(day_inputs, age=age), None
            ).quantiles
        )
        for age in (6, 13)
    )
    assert overdue / usual == pytest.approx(2**0.5)
