import numpy as np
import pytest

from models.explain.dependence import dependence_of, grid_for, surface_of
from models.explain.similar import similar_days
from models.forecast.day_inputs import situation_on
from models.forecast.inputs import SEASON
from tests.lakes import LAST_DAY, TARGET
from tests.reference import ScikitForecaster, scikit_dependence

RANGES = {TARGET: (0, 1e5), SEASON.name: (1, 365), "water_temp_c": (2, 32)}


@pytest.fixture
def forecaster(model):
    return model.forecasters[7]


@pytest.fixture
def situation(forecaster, record):
    return situation_on(record, forecaster.inputs, LAST_DAY, 7)


@pytest.mark.parametrize("variable", RANGES)
def test_dependence_equals_scikit_learns(trained, record, forecaster, situation, variable):
    grid = grid_for(forecaster, situation, variable, *RANGES[variable])
    grid = grid[:: len(grid) // 15 + 1]
    found = dependence_of(forecaster, forecaster.evaluator, situation, variable, grid)
    reference = ScikitForecaster(forecaster, trained[1], record)
    swept, own = situation.sweep(variable, grid), situation.columns_of(variable)
    expected = scikit_dependence(reference, forecaster.typical, swept, own)
    assert np.ptp(expected) > 0.001
    np.testing.assert_allclose(found.average, expected, atol=1e-12)
    np.testing.assert_allclose(found.today, reference.predict(swept), atol=1e-12)


def test_the_grid_puts_every_step_in_its_place(forecaster, situation):
    grid = grid_for(forecaster, situation, "water_temp_c", 2, 32)
    fine = np.random.default_rng(0).uniform(2, 32, 2000)
    coarse, exact = (
        forecaster.evaluator.levels(situation.sweep("water_temp_c", at)) for at in (grid, fine)
    )
    assert len(set(exact)) > 3
    assert np.mean(np.abs(np.interp(fine, grid, coarse) - exact) > 1e-9) < 0.002


def test_each_cell_of_the_surface_is_that_what_if(forecaster, situation):
    xs, ys = np.array([10.0, 1e4]), np.array([5.0, 18, 29])
    found = surface_of(forecaster.evaluator, situation, TARGET, xs, "water_temp_c", ys)
    for (row, column), level in np.ndenumerate(found):
        supposed = situation.supposing({TARGET: xs[column], "water_temp_c": ys[row]})
        assert level == pytest.approx(forecaster.evaluator.levels(supposed.row)[0])


def test_similar_days_are_earlier_separate_and_led_by_an_exact_match(forecaster):
    days, twin = forecaster.samples.days, 40
    found = similar_days(forecaster, forecaster.samples.rows[[twin]], int(days[120]), 6)
    assert found[0] == twin
    assert days[found].max() + 7 <= days[120]
    assert np.diff(np.sort(days[found])).min() >= 21
