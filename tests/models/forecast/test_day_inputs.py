from dataclasses import replace

import numpy as np
import pytest

from models.forecast.day_inputs import inputs_on
from models.forecast.inputs import all_inputs
from models.forecast.outlook import outlook_of
from tests.lakes import LAST_DAY, TARGET


def test_a_what_if_on_the_target_is_the_same_as_measuring_that_value(record):
    inputs, counts = all_inputs(record, TARGET), record[TARGET]
    measured = {**record, TARGET: replace(counts, value=np.append(counts.value[:-1], 123.0))}
    np.testing.assert_allclose(
        inputs_on(record, inputs, LAST_DAY, 14).with_what_if({TARGET: 123.0}).row,
        inputs_on(measured, inputs, LAST_DAY, 14).row,
    )


def test_a_what_if_on_another_variable_moves_its_whole_past_week(record):
    inputs, water = all_inputs(record, TARGET), record["water_temp_c"]
    warmer = replace(water, value=water.value + 3 * (water.sampled > LAST_DAY - 7))
    supposed = {"water_temp_c": water.value[-1] + 3}
    np.testing.assert_allclose(
        inputs_on(record, inputs, LAST_DAY, 7).with_what_if(supposed).row,
        inputs_on({**record, "water_temp_c": warmer}, inputs, LAST_DAY, 7).row,
    )


def test_a_what_if_supplies_a_stale_variable(record):
    stale = {**record, "ph": record["ph"].known_by(LAST_DAY - 22)}
    day_inputs = inputs_on(stale, all_inputs(record, TARGET), LAST_DAY, 7)
    own = day_inputs.columns_of("ph")
    assert np.isnan(day_inputs.row[0, own]).all()
    assert day_inputs.with_what_if({"ph": 8.5}).row[0, own].tolist() == [8.5, 8.5, 0]


def test_the_range_widens_when_a_sample_is_overdue(record, model):
    meta_ensemble = model.meta_ensembles[7]
    day_inputs = inputs_on(record, meta_ensemble.inputs, LAST_DAY, 7)
    usual, overdue = (
        np.ptp(
            outlook_of(
                meta_ensemble, meta_ensemble.evaluator, replace(day_inputs, age=age), None
            ).quantiles
        )
        for age in (6, 13)
    )
    assert overdue / usual == pytest.approx(2**0.5)
