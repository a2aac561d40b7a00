import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.ensemble import AdaBoostRegressor
from sklearn.tree import DecisionTreeRegressor

from models.forecast.evaluator import evaluator_of
from models.forecast.starting_points import Start
from models.forecast.training.boosting import RecordingTree, boost, export
from models.forecast.trees import Ensemble, Recipe
from tests.reference import ScikitMetaEnsemble, weights_of


def departures(booster, rows, trained_on):
    columns = np.arange(rows.shape[1])
    trees = export(booster, columns, np.arange(trained_on), trained_on)
    ensemble = Ensemble(Recipe(Start.LATEST, ()), trees, 0, 0, trained_on)
    forest = evaluator_of([ensemble], len(columns)).forest
    return forest.departures(forest.reach(rows))[:, 0]


def numbered(rows):
    return np.column_stack([rows, np.arange(len(rows))])


@given(st.integers(0, 999), st.integers(1, 6), st.integers(1, 25), st.sampled_from([0, 0.1, 5]))
def test_the_evaluator_equals_plain_scikit_learn_to_the_last_bit(seed, depth, trees, noise):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(150, 4)).round(1)
    outcome = (rows[:, 0] > 0) + noise * rng.normal(size=150)
    options = {"n_estimators": trees, "random_state": seed}
    plain = AdaBoostRegressor(DecisionTreeRegressor(max_depth=depth), **options).fit(rows, outcome)
    ours = AdaBoostRegressor(RecordingTree(max_depth=depth), **options).fit(numbered(rows), outcome)
    # Twentieths fall on the thresholds, where rounding to float32 decides the side.
    new = (rng.normal(size=(400, 4)) * 20).round() / 20
    np.testing.assert_array_equal(departures(ours, new, 150), plain.predict(new))


def test_an_ensemble_that_stops_at_one_weightless_tree_still_answers():
    rows, outcome = np.zeros((40, 2)), np.tile([0.0, 1.0], 20)
    booster = boost(rows, outcome, np.ones(40), seed=0)
    assert not booster.estimator_weights_.any()
    np.testing.assert_array_equal(departures(booster, rows, 40), booster.predict(numbered(rows)))


@pytest.mark.parametrize("horizon", [7, 14])
def test_a_trained_model_equals_the_weighted_average_of_its_boosters(trained, record, horizon):
    meta_ensemble = trained[0].meta_ensembles[horizon]
    rows = meta_ensemble.samples.rows[~np.isnan(meta_ensemble.samples.rows).any(axis=1)]
    expected = ScikitMetaEnsemble(meta_ensemble, trained[1], record).predict(rows)
    assert len(rows) > 100
    np.testing.assert_allclose(meta_ensemble.evaluator.predict(rows), expected, atol=1e-12)


def test_the_rows_behind_every_node_reproduce_its_mean(model):
    for meta_ensemble in model.meta_ensembles.values():
        for e, ensemble in enumerate(meta_ensemble.ensembles):
            for t, tree in enumerate(ensemble.trees):
                assert tree.draws.sum() == ensemble.days
                for node, mean in enumerate(tree.mean):
                    drawn = np.average(
                        ensemble.y_train, weights=meta_ensemble.draws_behind(e, t, node)
                    )
                    assert drawn == pytest.approx(mean, abs=1e-10)


def test_an_ensemble_with_missing_data_sits_out_and_the_rest_are_renormalised(model):
    meta_ensemble = model.meta_ensembles[7]
    evaluator, row = meta_ensemble.evaluator, meta_ensemble.typical[:1].copy()
    before = evaluator.predict_ensembles(row)[0]
    read = np.concatenate([ensemble.columns for ensemble in meta_ensemble.ensembles])
    missing = read[meta_ensemble.owner[read] > 1].max()  # neither the target nor the season
    row[0, missing] = np.nan
    stays = np.array([missing not in ensemble.columns for ensemble in meta_ensemble.ensembles])
    assert 0 < stays.sum() < len(stays)
    expected = np.nan_to_num(before) @ weights_of(
        meta_ensemble, row[0, 8], 1.0 * (stays & ~np.isnan(before))
    )
    assert evaluator.predict(row)[0] == pytest.approx(expected)
