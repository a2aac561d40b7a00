import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.inspection import permutation_importance

from models.progress import ignore_progress
from models.study.prediction.filters import FilterScores, filter_curves, ranking
from models.study.prediction.importance import donors_within, importances
from models.study.prediction.learners import PLAIN_FOREST, fit, predict
from models.study.prediction.metrics import MetricScore
from models.study.prediction.shuffling import Shuffler
from models.study.problems.problem import prepare
from tests.samples import planted_correlate


@pytest.mark.parametrize("kind", [RandomForestRegressor, RandomForestClassifier])
@pytest.mark.parametrize("count", [40, 900])
def test_shuffled_predictions_equal_scikit_learns(kind, count):
    rng = np.random.default_rng(0)
    # Finer rounding in the held-out rows puts many of them exactly on a threshold.
    train, test = (
        rng.normal(size=(200, 6)).round(1),
        (20 * rng.normal(size=(count, 6))).round() / 20,
    )
    train[:, 5] = 0
    forest = kind(25, random_state=0).fit(
        train, (train[:, 0] + train[:, 1] * train[:, 2] > 0) * 1.0
    )
    variable_of = np.array([0, 1, 1, 2, 3, 4])
    shuffler, donors = Shuffler(forest, test, variable_of), donors_within(np.zeros(count), 7, rng)
    np.testing.assert_allclose(shuffler.predicted, predict(forest, test), atol=1e-12)
    for variable in range(5):
        tables = [np.where(variable_of == variable, test[donor], test) for donor in donors]
        expected = predict(forest, np.vstack(tables)).reshape(7, count)
        np.testing.assert_allclose(shuffler.shuffled(variable, donors), expected, atol=1e-12)


def test_a_forest_without_a_split_is_unmoved():
    forest = RandomForestRegressor(3).fit(np.eye(4), np.full(4, 2.0))
    predicted = Shuffler(forest, np.eye(4), np.arange(4)).shuffled(0, np.array([[3, 2, 1, 0]]))
    np.testing.assert_allclose(predicted, 2)


def test_donors_are_permutations_within_each_stratum():
    strata = np.array([7, 2, 7, 2, 2, 9, 7])
    donors = donors_within(strata, 200, np.random.default_rng(0))
    assert (strata[donors] == strata).all()
    assert (np.sort(donors, axis=1) == np.arange(7)).all()
    assert len(np.unique(donors, axis=0)) > 30  # of the 36 that there are


def test_the_conditional_importance_demotes_a_mere_correlate(problem_from):
    problem = problem_from(planted_correlate(), "bloom")
    found = {each.variable: each for each in importances(problem, ignore_progress)}
    assert list(found)[:3] == ["warmth", "echo", "phosphorus"]
    assert found["echo"].cmda < min(found["echo"].mda / 10, found["warmth"].cmda / 3)
    assert found["phosphorus"].cmda == pytest.approx(found["phosphorus"].mda, rel=0.2)

    theirs = []
    for fold in problem.splits:
        prepared = prepare(problem, fold)
        forest, truth = fit(PLAIN_FOREST, prepared), problem.outcome[fold.test]
        measured = permutation_importance(
            forest, prepared.test, truth, scoring="neg_mean_squared_error", random_state=0
        )
        theirs.append(measured.importances_mean / problem.outcome.var())
    ours = [found[name].mda for name in problem.columns]
    np.testing.assert_allclose(ours, np.mean(theirs, axis=0), atol=0.04)


def test_each_filter_ranks_by_its_own_measure():
    rng = np.random.default_rng(0)
    outcome = np.repeat([0.0, 1.0], 150)
    shifted, noise, wider = rng.normal(size=(3, 300))
    shifted += 0.8 * outcome
    rows = np.column_stack(
        [noise, shifted, shifted + 0.3 * rng.normal(size=300), wider * 9**outcome]
    )
    low, high = rows[:150], rows[150:]
    fisher = (low.mean(0) - high.mean(0)) ** 2 / (low.var(0) + high.var(0))
    assert ranking("fisher", rows, outcome, True).tolist() == np.argsort(-fisher).tolist()
    assert ranking("mutual_information", rows, outcome, True)[0] == 3
    assert ranking("collinearity", rows, outcome, True)[-1] in (1, 2)


def test_filters_find_nothing_in_noise_because_they_never_see_held_out_rows(problem_from):
    noise = planted_correlate(50)[["bloom"]].reindex(columns=["bloom", *range(120)])
    noise[list(range(120))] = np.random.default_rng(5).normal(size=(50, 120)).round(3)
    problem = problem_from(noise, "bloom", above_mean=True)
    curve = filter_curves(problem, ignore_progress).score["fisher"]
    assert max(score.value for score in curve) < 0.62


def test_one_lucky_short_list_is_not_taken_for_enough():
    curve = [MetricScore(value, 0) for value in (0.9, 0.2, 0.6, 0.5)]
    filtered = FilterScores([1, 3, 6, 11], {"fisher": curve}, True)
    assert filtered.shortest == ("fisher", 2)
