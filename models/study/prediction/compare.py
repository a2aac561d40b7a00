"""One study that answers two questions: which model, and which measurements."""

from dataclasses import replace
from typing import Any

from models.arrays import Floats
from models.json_keys import JsonFormat
from models.progress import Progress, stage
from models.study.answers import measurements, models
from models.study.answers.models import NAIVE, OURS
from models.study.prediction import leaderboard, learners
from models.study.prediction.filters import filter_curves, leading_inputs
from models.study.prediction.importance import Importance, importances
from models.study.prediction.leaderboard import by_fold
from models.study.prediction.metrics import MetricScore, gain_over, main_metric, scores
from models.study.prediction.surfaces import Response, inputs_that_matter, lasso_terms
from models.study.problems.problem import Problem
from models.study.report import Curves, Report, Surface


def study_problem(
    problem: Problem, ours: Floats | None, notes: list[str], lowest: bool, progress: Progress
) -> Report:
    """Compare models on a problem, and rank its inputs.

    `ours` holds a site's forecast for every row, to rank beside the others.
    """
    names = learners.FOR_CLASSES if problem.classes else learners.FOR_AMOUNTS
    given = {OURS: ours, NAIVE: problem.naive}
    predicted = {name: by_fold(problem, each) for name, each in given.items() if each is not None}
    predicted |= leaderboard.predict_folds(problem, names, stage(progress, 0, 0.5))
    scored = {name: scores(problem, problem.folds, each) for name, each in predicted.items()}
    metric = main_metric(problem)
    board = dict(sorted(scored.items(), key=lambda entry: -entry[1][metric].value))
    best = next(name for name in board if name in names)
    predicts = {
        name: gain_over(problem, each, None, len(names)).beats_chance
        for name, each in predicted.items()
    }

    found = importances(problem, stage(progress, 0.5, 0.7))
    # Where no model beats chance, neither does anything that a model has learned.
    if not predicts[best]:
        found = [replace(e, beats_chance=False, own_part_beats_chance=False) for e in found]
    history = {problem.variables[column] for column in problem.spared}
    real = [each for each in found if each.beats_chance and each.variable not in history]
    # At a site, history and season alone beat having no model.
    inputs_help = bool(real) if problem.is_site else predicts[best]
    filtered, enough = filter_curves(problem, stage(progress, 0.7, 0.92)), None
    if inputs_help and filtered.beats_chance:
        chooser, place = filtered.shortest
        enough = leading_inputs(problem, chooser, filtered.kept[place])

    answers = [models.leaderboard(problem, board, predicted, predicts[best])]
    figures: dict[str, Any] = {
        "outcome": problem.outcome_name,
        "models": {
            name: _figures(each) | {"beats_chance": predicts[name]} for name, each in board.items()
        },
        "importance": JsonFormat(list[Importance]).to_plain(found),
        "filters": {
            name: dict(zip(map(str, filtered.kept), (each.value for each in row), strict=True))
            for name, row in filtered.score.items()
        },
        "enough_inputs": enough,
    }
    if not problem.classes:
        terms, offered = lasso_terms(problem)
        figures["lasso_terms"] = terms
        ranked = [each.variable for each in found] if inputs_help else []
        plots = _responses(problem, best, ranked, lowest)
        figures["best_settings"] = _best_settings(plots)
        answers += [
            models.observed_against_predicted(problem, board, predicted),
            models.best_region(problem, best, plots, lowest),
            models.surviving_terms(problem, terms, offered, inputs_help and predicts["lasso"]),
        ]
    answers += [
        measurements.variable_importance(problem, found, real),
        measurements.fewer_inputs(problem, filtered, enough),
    ]
    return Report(problem.about, notes, answers, figures)


def with_repeats_split(report: Report, problem: Problem, progress: Progress) -> None:
    """Add the scores that published studies give, for a `problem` that splits repeated rows."""
    predicted = leaderboard.predict_folds(problem, list(report.figures["models"]), progress)
    board = {name: scores(problem, problem.folds, each) for name, each in predicted.items()}
    report.answers[0] = models.beside_repeats_split(report.answers[0], problem, board)
    for name, figures in report.figures["models"].items():
        figures |= {"with_repeats_split": _figures(board[name])}


def _responses(
    problem: Problem, name: str, ranked: list[str], lowest: bool
) -> list[Surface] | list[Curves]:
    """Return surfaces where two inputs or more matter, and otherwise curves."""
    columns = inputs_that_matter(problem, name, ranked)
    if not columns:
        return []
    response = Response(problem, name, lowest)
    curves = [curve for column in columns if (curve := response.curve(column))]
    return response.surfaces(columns) or curves


def _best_settings(plots: list[Surface] | list[Curves]) -> dict[str, float | None]:
    """Return each input's best setting, from the first plot that it is in."""
    settings: dict[str, float | None] = {}
    for plot in plots[::-1]:
        if isinstance(plot, Surface):
            settings |= {plot.x_axis: plot.best[0], plot.y_axis: plot.best[1]}
        else:
            settings[plot.x_axis] = plot.chosen
    return settings


def _figures(scored: dict[str, MetricScore]) -> dict[str, Any]:
    values = {key: score.value for key, score in scored.items()}
    return values | {f"{key}_sd": score.spread for key, score in scored.items()}
