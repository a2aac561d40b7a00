import numpy as np
import pytest

from models.explain.dependence import dependence_of, grid_for, surface_of
from models.explain.similar import similar_days
from models.forecast.day_inputs import inputs_on
from models.forecast.inputs import SEASON
from tests.lakes import LAST_DAY, TARGET
from tests.reference import ScikitMetaEnsemble, scikit_dependence

RANGES = {TARGET: (0, 1e5), SEASON.name: (1, 365), "water_temp_c": (2, 32)}


@pytest.fixture
def meta_ensemble(driven):
    return driven[0].meta_ensembles[7]


@pytest.fixture
def day_inputs(meta_ensemble, driven):
    return inputs_on(driven[2], meta_ensemble, LAST_DAY)


@pytest.mark.parametrize("variable", RANGES)
def test_dependence_equals_scikit_learns(driven, meta_ensemble, day_inputs, variable):
    grid = grid_for(meta_ensemble, day_inputs, variable, *RANGES[variable])
    grid = grid[:: len(grid) // 15 + 1]
    found = dependence_of(meta_ensemble, meta_ensemble.evaluator, day_inputs, variable, grid)
    reference = ScikitMetaEnsemble(meta_ensemble, *driven[1:], weighed_as=day_inputs.row)
    swept, own = day_inputs.sweep(variable, grid), day_inputs.columns_of(variable)
    expected = scikit_dependence(reference, meta_ensemble.typical, swept, own)
    assert np.ptp(expected) > 0.001
    np.testing.assert_allclose(found.average, expected, atol=1e-12)
    np.testing.assert_allclose(found.today, reference.predict(swept), atol=1e-12)


def test_the_grid_puts_every_step_in_its_place(meta_ensemble, day_inputs):
    grid = grid_for(meta_ensemble, day_inputs, "water_temp_c", 2, 32)
    fine = np.random.default_rng(0).uniform(2, 32, 2000)
    coarse, exact = (
        meta_ensemble.evaluator.predict(day_inputs.sweep("water_temp_c", at)) for at in (grid, fine)
    )
    assert len(set(exact)) > 3
    assert np.mean(np.abs(np.interp(fine, grid, coarse) - exact) > 1e-9) < 0.002


def test_each_cell_of_the_surface_is_that_what_if(meta_ensemble, day_inputs):
    xs, ys = np.array([10.0, 1e4]), np.array([5.0, 18, 29])
    found = surface_of(meta_ensemble.evaluator, day_inputs, TARGET, xs, "water_temp_c", ys)
    for (row, column), log_value in np.ndenumerate(found):
        supposed = day_inputs.with_what_if({TARGET: xs[column], "water_temp_c": ys[row]})
        assert log_value == pytest.approx(meta_ensemble.evaluator.predict(supposed.row)[0])


def test_similar_days_are_earlier_separate_and_led_by_an_exact_match(meta_ensemble):
    days, twin = meta_ensemble.samples.days, 40
    found = similar_days(meta_ensemble, meta_ensemble.samples.rows[[twin]], int(days[120]), 6)
    assert found[0] == twin
    assert days[found].max() + 7 <= days[120]
    assert np.diff(np.sort(days[found])).min() >= 21
