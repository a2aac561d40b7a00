"""One study that answers two questions: which model, and which measurements."""

from typing import Any

import numpy as np

from models.arrays import Flags, Floats
from models.json_keys import JsonFormat
from models.study.answers import measurements, models
from models.study.answers.models import NAIVE, OURS
from models.study.prediction import leaderboard, learners
from models.study.prediction.filters import filter_curves
from models.study.prediction.importance import Importance, importances
from models.study.prediction.leaderboard import by_fold
from models.study.prediction.metrics import MetricScore, beats_chance, main_metric, scores
from models.study.prediction.surfaces import lasso_terms, response_surfaces
from models.study.problems.problem import Problem
from models.study.problems.site_problem import SiteProblem, our_forecasts
from models.study.progress import Progress, stage, with_progress
from models.study.report import Report


def study_problem(
    problem: Problem, given: dict[str, Floats], notes: list[str], lowest: bool, progress: Progress
) -> Report:
    """`given` holds forecasts made elsewhere, for every row, to rank beside the others."""
    names = learners.FOR_CLASSES if problem.classes else learners.FOR_AMOUNTS
    predicted = {name: by_fold(problem, each) for name, each in given.items()}
    predicted |= leaderboard.predict_folds(problem, names, stage(progress, 0, 0.5))
    scored = {name: scores(problem, problem.folds, each) for name, each in predicted.items()}
    metric = main_metric(problem)
    board = dict(sorted(scored.items(), key=lambda entry: -entry[1][metric].value))
    found = importances(problem, stage(progress, 0.5, 0.75))
    filtered = filter_curves(problem, stage(progress, 0.75, 0.98))

    answers = [models.leaderboard(problem, board, predicted)]
    figures: dict[str, Any] = {
        "outcome": problem.outcome_name,
        "models": {name: _figures(each) for name, each in board.items()},
        "importance": JsonFormat(list[Importance]).to_plain(found),
        "filters": {
            name: dict(zip(map(str, filtered.kept), (each.value for each in row), strict=True))
            for name, row in filtered.score.items()
        },
    }
    if not problem.classes:
        best = next(name for name in board if name in names)
        figures["lasso_terms"], offered = lasso_terms(problem)
        answers.append(models.observed_against_predicted(problem, board, predicted))
        if surfaces := response_surfaces(problem, best, [e.variable for e in found], lowest):
            predicts = beats_chance(problem, predicted[best])
            answers.append(models.best_region(problem, best, surfaces, lowest, predicts))
        answers.append(models.surviving_terms(problem, figures["lasso_terms"], offered))
    answers += [
        measurements.variable_importance(
            problem, found, beats_chance(problem, predicted["random_forest"])
        ),
        measurements.fewer_inputs(problem, filtered),
    ]
    return Report(problem.about, notes, answers, figures)


def with_repeats_split(report: Report, problem: Problem, progress: Progress) -> None:
    """Add the scores that published studies give, for a `problem` that splits repeated rows."""
    predicted = leaderboard.predict_folds(problem, list(report.figures["models"]), progress)
    board = {name: scores(problem, problem.folds, each) for name, each in predicted.items()}
    report.answers[0] = models.beside_repeats_split(report.answers[0], problem, board)
    report.figures["models"] = {
        name: _figures(board[name]) | {"on_new_samples": apart}
        for name, apart in report.figures["models"].items()
    }


def _figures(scored: dict[str, MetricScore]) -> dict[str, Any]:
    values = {key: score.value for key, score in scored.items()}
    return values | {f"{key}_sd": score.spread for key, score in scored.items()}


def study_lake(lake: SiteProblem, progress: Progress) -> Report:
    problem = lake.problem
    assert problem.naive is not None
    given = {OURS: our_forecasts(lake, stage(progress, 0, 0.2))[0], NAIVE: problem.naive}
    report = study_problem(
        problem, given, notes=[], lowest=True, progress=stage(progress, 0.2, 0.7)
    )
    if worth := group_worth(lake, stage(progress, 0.7, 1)):
        report.answers.insert(-2, measurements.data_groups(problem, worth))
        report.figures["groups"] = {
            group: {"added_to_history": alone, "added_to_the_rest": last}
            for group, (alone, last) in worth.items()
        }
    return report


def group_worth(lake: SiteProblem, progress: Progress) -> dict[str, tuple[float, float]]:
    """What each data group adds to history and season, and what it adds to all the others."""
    problem, of_column = lake.problem, np.array(lake.groups)
    groups, own = sorted(set(lake.groups) - {""}), of_column == ""
    if not groups:
        return {}

    def score(allowed: Flags, shuffled: bool = False) -> float:
        predicted = leaderboard.with_columns(problem, allowed, shuffled)
        return scores(problem, problem.folds, predicted)[main_metric(problem)].value

    history, everything = score(own), score(np.ones_like(own))
    worth = {}
    for group in with_progress(groups, progress):
        added = own | (of_column == group)
        # Any further columns, even noise, make a forest of few inputs more cautious and so better.
        alone = score(added) - max(history, score(added, shuffled=True))
        worth[group] = alone, everything - score(of_column != group)
    return worth
