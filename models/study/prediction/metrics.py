"""Score a model's predictions for the rows held out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import roc_auc_score

from models.arrays import Flags, Floats, Ints
from models.study.chance import Gain, gain_of
from models.study.problems.problem import Fold, Problem

METRICS = {
    "accuracy": "Accuracy",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "mcc": "MCC",
    "auc": "AUC",
    "skill": "Skill",
    "r2": "R²",
    "correlation": "Correlation",
    "rmse": "Typical error",
}
# A model's predictions for each fold's test rows.
FoldPredictions = list[Floats]


@dataclass(frozen=True)
class MetricScore:
    value: float
    spread: float  # the standard deviation over splits or years; NaN for leave-one-out


def main_metric(problem: Problem) -> str:
    if problem.classes:
        return "accuracy"
    return "skill" if problem.is_site else "r2"


def scores(
    problem: Problem, folds: Sequence[Fold], predicted: FoldPredictions
) -> dict[str, MetricScore]:
    """Score predictions. Repeated splits are averaged. Folds that share no row are pooled."""
    rows = np.concatenate([fold.test for fold in folds])
    overall = measure(problem, rows, np.concatenate(predicted))
    each = [
        measure(problem, fold.test, part)
        for fold, part in zip(folds, predicted, strict=True)
        if len(fold.test) > 2 and not (folds is problem.folds and problem.leaves_one_out)
    ]
    averaged = problem.classes and len(np.unique(rows)) < len(rows)
    found = {}
    for metric, pooled in overall.items():
        values = np.array([one[metric] for one in each if not np.isnan(one[metric])])
        spread = values.std(ddof=1) if len(values) > 1 else np.nan
        found[metric] = MetricScore(
            float(values.mean() if averaged and len(values) else pooled), float(spread)
        )
    return found


def losses(problem: Problem, rows: Ints, predicted: Floats) -> Floats:
    """Return what each prediction takes away from the main metric, before averaging."""
    truth = problem.outcome[rows]
    if problem.classes:
        # Rounded, so that the order of a sum cannot decide a tied vote.
        return ((predicted.round(9) >= 0.5) != truth).astype(np.float64)
    return (predicted - truth) ** 2 / problem.baseline_error(problem.tested)


def gain_over(
    problem: Problem, predicted: FoldPredictions, other: FoldPredictions | None, tries: int = 1
) -> Gain:
    """Return the gain in the main metric, over `other` predictions of the problem's folds or over
    no model.
    """
    rows = problem.tested
    theirs = problem.no_model(rows) if other is None else np.concatenate(other)
    gains = losses(problem, rows, theirs) - losses(problem, rows, np.concatenate(predicted))
    return gain_of(gains, problem.blocks[rows], tries)


def measure(problem: Problem, rows: Ints, predicted: Floats) -> dict[str, float]:
    truth = problem.outcome[rows]
    if problem.classes:
        return class_metrics(truth > 0.5, predicted)
    error, variance = float(np.mean((predicted - truth) ** 2)), float(truth.var())
    varied = np.ptp(truth) > 0 and np.ptp(predicted) > 0
    skill = {"skill": 1 - error / problem.baseline_error(rows)} if problem.is_site else {}
    return skill | {
        "r2": 1 - error / variance if np.ptp(truth) > 0 else np.nan,
        "correlation": float(np.corrcoef(predicted, truth)[0, 1]) if varied else np.nan,
        "rmse": error**0.5,
    }


def class_metrics(truth: Flags, predicted: Floats) -> dict[str, float]:
    """Return the metrics from one count of the four cases. scikit-learn would check five times."""
    yes = predicted >= 0.5
    tn, fp, fn, tp = np.bincount(2 * truth + yes, minlength=4).tolist()  # as in `confusion_matrix`
    positives, negatives = tp + fn, tn + fp
    margins = positives * negatives * (tp + fp) * (tn + fn)
    return {
        "accuracy": (tp + tn) / len(truth),
        "sensitivity": tp / positives if positives else np.nan,
        "specificity": tn / negatives if negatives else np.nan,
        "mcc": (tp * tn - fp * fn) / margins**0.5 if margins else 0.0,
        "auc": float(roc_auc_score(truth, predicted)) if positives and negatives else np.nan,
    }
