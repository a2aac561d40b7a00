import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import StratifiedShuffleSplit

from models.errors import BloomwheelError
from models.progress import ignore_progress
from models.study.prediction.leaderboard import predict_folds
from models.study.prediction.metrics import scores
from tests.samples import jar_test


def noise(rows):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 4)), columns=[*"abcy"]).round(3)


def forest_score(problem, metric):
    predicted = predict_folds(problem, ["plain_forest"], ignore_progress)["plain_forest"]
    return scores(problem, problem.folds, predicted)[metric]


@pytest.mark.parametrize("rows", [20, 70])
def test_triplicates_of_noise_cannot_be_predicted(problem_from, rows):
    table = pd.concat([noise(rows)] * 3)
    score = forest_score(problem_from(table, "y"), "r2")
    assert score.value < 0.1
    assert np.isnan(score.spread) == (rows == 20)


@pytest.mark.parametrize("options", [{}, {"above_mean": True}])
def test_replicates_stay_on_one_side_of_every_split(problem_from, options):
    table = pd.concat([jar_test(15)] * 3).drop(columns="jar")
    table["removal"] += np.random.default_rng(0).normal(0, 3, 45)
    problem = problem_from(table, "removal", **options)
    for fold in problem.folds + problem.splits:
        assert not set(fold.train % 15) & set(fold.test % 15)
        assert len(fold.train) + len(fold.test) == 45


def test_a_compound_tested_at_several_doses_stays_on_one_side(problem_from):
    smiles = ["C" * length + "O" for length in range(1, 11)]
    table = noise(20).assign(SMILES=smiles + [each[::-1] for each in smiles])
    for fold in problem_from(table, "y").splits:
        assert not set(fold.train % 10) & set(fold.test % 10)


def test_a_table_without_repeats_gets_scikit_learns_splits(problem_from):
    problem = problem_from(noise(40), "y", above_mean=True)
    theirs = StratifiedShuffleSplit(30, test_size=0.4, random_state=0)
    for fold, (train, _) in zip(
        problem.folds, theirs.split(problem.rows, problem.outcome), strict=True
    ):
        np.testing.assert_array_equal(fold.train, train)


@pytest.mark.parametrize("written", ["%Y-%m-%d", "%m/%d/%Y"])
def test_a_dated_table_is_predicted_from_earlier_days_only(problem_from, written):
    days = pd.date_range("2020-01-01", periods=50, freq="7D").repeat(2)
    order = np.random.default_rng(0).permutation(100)
    table = noise(100).assign(sampled=days[order].strftime(written))
    problem = problem_from(table, "y")
    assert problem.columns == [*"abc"]
    assert sorted(order[problem.tested]) == list(range(50, 100))
    for fold in problem.folds:
        assert days[order[fold.train]].max() < days[order[fold.test]].min()
    assert len(problem_from(table, "y", ignore=("sampled",)).tested) == 100


def test_a_missing_date_is_refused_with_its_line(problem_from):
    days = ["", *(f"2020-01-{day:02}" for day in range(1, 20))]
    with pytest.raises(BloomwheelError, match="line 2 is missing or unclear"):
        problem_from(noise(20).assign(date=days), "y")


def test_a_sample_number_is_no_input(problem_from):
    table = noise(20).assign(SampleID=np.arange(20) * 3 + 100)
    assert problem_from(table, "y").columns == [*"abc"]
