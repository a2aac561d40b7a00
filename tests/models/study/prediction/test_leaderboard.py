from dataclasses import replace

import numpy as np
import pytest
from sklearn import metrics

from models.errors import BloomwheelError
from models.progress import ignore_progress
from models.study.prediction import learners
from models.study.prediction.bayes import AveragedBayes, type_of
from models.study.prediction.leaderboard import predict_folds
from models.study.prediction.metrics import class_metrics, gain_over, scores
from models.study.prediction.selection import beats_shuffled_copies
from models.study.prediction.surfaces import Response, inputs_that_matter, lasso_terms
from tests.samples import jar_test, planted_correlate

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def test_class_metrics_equal_scikit_learns():
    rng = np.random.default_rng(0)
    truth = rng.random(80) < 0.3
    predicted = 0.25 * truth + 0.75 * rng.random(80)
    assert class_metrics(truth, predicted) == pytest.approx(
        {
            "accuracy": metrics.accuracy_score(truth, predicted >= 0.5),
            "sensitivity": metrics.recall_score(truth, predicted >= 0.5),
            "specificity": metrics.recall_score(~truth, predicted < 0.5),
            "mcc": metrics.matthews_corrcoef(truth, predicted >= 0.5),
            "auc": metrics.roc_auc_score(truth, predicted),
        }
    )


def test_leave_one_out_matches_the_hat_matrix(problem_from):
    table = jar_test(20)
    problem = problem_from(table, "removal")
    predicted = predict_folds(problem, ["quadratic"], ignore_progress)["quadratic"]
    inputs = np.column_stack([np.ones(20), table[["dose", "ph", "stirring"]]])
    design = np.column_stack([inputs[:, i] * inputs[:, j] for i in range(4) for j in range(i + 1)])
    hat, truth = design @ np.linalg.pinv(design), table["removal"].to_numpy()
    errors = (truth - hat @ truth) / (1 - np.diag(hat))
    r2 = scores(problem, problem.folds, predicted)["r2"].value
    assert r2 == pytest.approx(1 - np.mean(errors**2) / truth.var())


@pytest.mark.parametrize("classes", [False, True])
def test_a_prediction_depends_on_no_other_held_out_row_or_outcome(problem_from, classes):
    table = jar_test()
    table.loc[::4, "ph"] = np.nan
    problem = problem_from(table, "removal", above_mean=classes)
    fold, rows, outcome = problem.folds[0], problem.rows.copy(), problem.outcome.copy()
    watched = np.isnan(rows[fold.test]).any(axis=1).argmax()
    rows[np.delete(fold.test, watched)] *= 50
    outcome[fold.test] = 1 - outcome[fold.test]
    names = learners.FOR_CLASSES if classes else learners.FOR_AMOUNTS
    before = predict_folds(replace(problem, folds=[fold]), names, ignore_progress)
    after = predict_folds(
        replace(problem, folds=[fold], rows=rows, outcome=outcome), names, ignore_progress
    )
    for name in names:
        assert after[name][0][watched] == pytest.approx(before[name][0][watched]), name


def test_the_lasso_and_the_surface_find_a_planted_optimum(problem_from):
    problem = problem_from(jar_test(), "removal")
    terms, offered = lasso_terms(problem)
    large = {name for name, size in terms.items() if abs(size) > 0.5}
    assert (large, offered) == ({"dose", "ph", "dose squared", "ph squared"}, 9)
    assert inputs_that_matter(problem, "lasso", ["dose", "stirring", "ph"]) == [0, 1]
    surface = Response(problem, "lasso", lowest=False).surfaces([0, 1])[0]
    assert surface.best == pytest.approx((30, 6.5), rel=0.03)
    assert Response(problem, "lasso", lowest=True).surfaces([0, 1])[0].best[1] > 8


def test_a_surface_is_blank_where_correlated_inputs_never_go(problem_from):
    problem = problem_from(planted_correlate(), "bloom")
    z = Response(problem, "linear", lowest=False).surfaces([0, 1])[0].z
    assert np.isnan(z[[0, -1, 15], [-1, 0, 15]]).tolist() == [True, True, False]


def test_a_pair_that_the_model_all_but_ignores_has_no_surface(problem_from):
    problem = problem_from(planted_correlate(), "bloom")
    assert Response(problem, "lasso", lowest=False).surfaces([3, 4]) == []


def test_only_real_signals_beat_their_shuffled_copies():
    table = planted_correlate()
    rows = table.drop(columns=["bloom", "echo"])
    kept = beats_shuffled_copies(rows.to_numpy(), table["bloom"].to_numpy(), 1)
    assert rows.columns[kept].tolist() == ["warmth", "phosphorus"]


def test_averaged_bayes_trusts_the_type_that_knows_and_copes_with_a_new_category():
    rng = np.random.default_rng(0)
    outcome = rng.integers(2, size=600).astype(float)
    flag = np.where(rng.random(600) < 0.9, outcome, 1 - outcome)
    rows = np.column_stack([flag, rng.integers(4, size=600), rng.lognormal(size=600)])
    assert list(map(type_of, rows.T)) == ["binary", "categorical", "skewed"]
    model = AveragedBayes().fit(rows, outcome)
    chances = model.predict_proba(np.array([[1, 77, 1.0], [0, 2, 1e6]]))[:, 1]
    np.testing.assert_allclose(chances, [0.9, 0.1], atol=0.04)


def test_words_become_categories_and_names_and_row_counters_are_left_out(problem_from):
    table = jar_test(12).assign(run=range(1, 13), aid=["alum", "ferric", "none"] * 4)
    problem = problem_from(table, "removal", ignore=("stirring",))
    assert problem.columns == ["dose", "ph", "aid is alum", "aid is ferric", "aid is none"]
    np.testing.assert_array_equal(problem.rows[:3, 2:], np.eye(3))


def test_a_dose_series_is_an_input_and_run_numbers_can_be_kept(problem_from):
    table = jar_test(12).assign(dose=range(12), run=range(1, 13))
    assert problem_from(table, "removal").columns == ["dose", "ph", "stirring"]
    assert problem_from(table, "removal", keep=("run",)).columns[-1] == "run"


@pytest.mark.parametrize(
    ("classes", "wanted", "name"),
    [
        (["Yes", "No", "yes", "no"], "", "Yes"),
        (["Fail", "Pass"] * 2, "fail", "Fail"),
        ([0, 1] * 2, "0", "0"),
    ],
)
def test_the_class_of_interest_can_be_chosen_in_any_case(problem_from, classes, wanted, name):
    problem = problem_from(jar_test(12).assign(removal=classes * 3), "removal", positive=wanted)
    assert (problem.outcome_name, problem.outcome.tolist()) == (f"removal is {name}", [1, 0] * 6)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (jar_test(9), {}, "Too few rows"),
        (jar_test().assign(removal=3), {}, "only one class"),
        (jar_test().assign(removal="yes"), {}, "only one class"),
        (jar_test(), {"above": 500}, "only one class"),
        (jar_test().assign(removal=[1] * 62 + [0, 0]), {}, "leaves 2 on one side"),
        (jar_test().assign(ph=["high", *range(63)]), {}, 'line 2 holds "high"'),
        (jar_test().assign(removal=list("abcd") * 16), {}, "numbers or two classes"),
        (
            jar_test().assign(removal=[*"ab"] * 32),
            {"positive": "c"},
            'no class "c". It holds a and b',
        ),
        (jar_test(), {"ignore": ("doze",)}, 'no column "doze". Choose from dose'),
        (jar_test()[["jar", "removal"]], {}, "No column is left"),
    ],
)
def test_a_table_that_cannot_be_studied_gets_a_clear_message(problem_from, table, options, message):
    with pytest.raises(BloomwheelError, match=message):
        problem_from(table, "removal", **options)


@pytest.mark.parametrize("classes", [False, True])
def test_the_luckiest_model_of_noise_does_not_beat_chance_but_a_real_one_does(
    problem_from, classes
):
    table, name = planted_correlate(61), "naive_bayes" if classes else "linear"
    lucky = []
    for outcome in "bloom", *(f"noise_{place}" for place in range(8)):
        problem = problem_from(table, outcome, above_mean=classes)
        predicted = predict_folds(problem, [name], ignore_progress)[name]
        lucky.append(gain_over(problem, predicted, None, 6).beats_chance)
    assert lucky == [True] + [False] * 8
