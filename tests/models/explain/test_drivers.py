import numpy as np
import pytest

from models.explain.drivers import drivers_of
from models.forecast.edits import Address, Edit, Overlay
from models.forecast.pruning import apply_overlay
from tests.reference import predict_as_weighed, shapley_by_orders

EDITS = [Edit(0.0, Address(7, 1)), Edit(0.4, Address(7, 0, 2)), Edit(0.5, Address(7, 2, 0, 0))]


@pytest.fixture(scope="module")
def small(driven):
    return driven[0]


@pytest.mark.parametrize("edits", [[], EDITS])
@pytest.mark.parametrize("day", [3, 30, 60])
def test_drivers_are_the_shapley_values_of_the_edited_forecast(small, edits, day):
    meta_ensemble = small.meta_ensembles[7]
    evaluator = apply_overlay(small, 7, Overlay().after(edits)).evaluator
    row, players = meta_ensemble.typical[[day]], len(meta_ensemble.variables)
    mixed = (
        np.where(c >> meta_ensemble.owner & 1, row, meta_ensemble.typical)
        for c in range(2**players)
    )
    worth = [predict_as_weighed(evaluator, rows, row).mean() for rows in mixed]
    found = drivers_of(meta_ensemble, evaluator, row)
    assert players == 6
    assert not evaluator.novelty(meta_ensemble.typical).any()
    assert found.typical == pytest.approx(worth[0])
    expected = shapley_by_orders(worth, players)
    np.testing.assert_allclose(list(found.effects.values()), expected, atol=1e-12)


def test_drivers_add_up_on_every_day_including_those_with_missing_data(model):
    meta_ensemble = model.meta_ensembles[14]
    rows = meta_ensemble.samples.rows.copy()
    rows[::3, meta_ensemble.owner == 2] = np.nan
    assert meta_ensemble.evaluator.sits_out(rows).any()
    for row in rows[:, None]:
        found = drivers_of(meta_ensemble, meta_ensemble.evaluator, row)
        total = found.typical + sum(found.effects.values())
        assert total == pytest.approx(meta_ensemble.evaluator.predict(row)[0], abs=1e-12)


def test_a_distrusted_variable_drives_nothing(small):
    meta_ensemble, row = small.meta_ensembles[7], small.meta_ensembles[7].typical[[40]]
    evaluator = apply_overlay(small, 7, Overlay(variables={"air_temp_c": 0})).evaluator
    assert abs(drivers_of(meta_ensemble, meta_ensemble.evaluator, row).effects["air_temp_c"]) > 1e-4
    assert drivers_of(meta_ensemble, evaluator, row).effects["air_temp_c"] == pytest.approx(
        0, abs=1e-12
    )
