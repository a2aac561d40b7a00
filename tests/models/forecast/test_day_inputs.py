from dataclasses import replace

import numpy as np
import pytest

from models.forecast.day_inputs import situation_on
from models.forecast.inputs import all_inputs
from models.forecast.outlook import outlook_of
from tests.lakes import LAST_DAY, TARGET


def test_a_what_if_on_the_target_is_the_same_as_measuring_that_value(record):
    inputs, counts = all_inputs(record, TARGET), record[TARGET]
    measured = {**record, TARGET: replace(counts, value=np.append(counts.value[:-1], 123.0))}
    np.testing.assert_allclose(
        situation_on(record, inputs, LAST_DAY, 14).supposing({TARGET: 123.0}).row,
        situation_on(measured, inputs, LAST_DAY, 14).row,
    )


def test_a_what_if_on_another_variable_moves_its_whole_past_week(record):
    inputs, water = all_inputs(record, TARGET), record["water_temp_c"]
    warmer = replace(water, value=water.value + 3 * (water.sampled > LAST_DAY - 7))
    supposed = {"water_temp_c": water.value[-1] + 3}
    np.testing.assert_allclose(
        situation_on(record, inputs, LAST_DAY, 7).supposing(supposed).row,
        situation_on({**record, "water_temp_c": warmer}, inputs, LAST_DAY, 7).row,
    )


def test_a_what_if_supplies_a_stale_variable(record):
    stale = {**record, "ph": record["ph"].known_by(LAST_DAY - 22)}
    situation = situation_on(stale, all_inputs(record, TARGET), LAST_DAY, 7)
    own = situation.columns_of("ph")
    assert np.isnan(situation.row[0, own]).all()
    assert situation.supposing({"ph": 8.5}).row[0, own].tolist() == [8.5, 8.5, 0]


def test_the_range_widens_when_a_sample_is_overdue(record, model):
    forecaster = model.forecasters[7]
    situation = situation_on(record, forecaster.inputs, LAST_DAY, 7)
    usual, overdue = (
        np.ptp(
            outlook_of(
                forecaster, forecaster.evaluator, replace(situation, age=age), None
            ).quantiles
        )
        for age in (6, 13)
    )
    assert overdue / usual == pytest.approx(2**0.5)
