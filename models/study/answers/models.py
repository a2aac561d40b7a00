"""Would another model do better?"""

from dataclasses import replace

import numpy as np

from models.explain import words
from models.forecast.scale import from_log
from models.study.prediction.learners import NAMES
from models.study.prediction.metrics import (
    METRICS,
    FoldPredictions,
    MetricScore,
    beats_chance,
    main_metric,
)
from models.study.prediction.surfaces import BEST_SHARE
from models.study.problems.problem import Problem
from models.study.report import (
    Answer,
    Bar,
    Bars,
    Cell,
    Curve,
    Curves,
    ResultTable,
    StudyQuestion,
    Surface,
)

Board = dict[str, dict[str, MetricScore]]  # by model, best first, then by metric
OURS, NAIVE = "meta_ensemble", "naive"
AXES = {
    "accuracy": "Share classed correctly",
    "r2": "Variation explained (R²)",
    "skill": "Skill over no change",
}
SKILL = "Skill is 0% when no better than expecting no change, and 100% when perfect."
_TERMS_DRAWN = 12


def share(value: float) -> str:
    percent = min(round(100 * value, 1), 99.9) if 0.99 < value < 1 else round(100 * value)
    return f"{percent}%".replace("-", "−")


def points(value: float) -> str:
    return f"{abs(100 * value):.1f} points"


def title_of(problem: Problem, name: str) -> str:
    selects = name == "random_forest" and not problem.classes
    return NAMES[name] + (" (RF-ACE)" if selects else "")


def leaderboard(problem: Problem, board: Board, predicted: dict[str, FoldPredictions]) -> Answer:
    metric, titles = main_metric(problem), [title_of(problem, name) for name in board]
    metrics = list(next(iter(board.values())))
    main = np.array([(each[metric].value, each[metric].spread) for each in board.values()])
    stressed = NAMES[OURS] if problem.is_site else titles[0]
    columns, rows = ["Model"], [list[Cell]([title]) for title in titles]
    has_spreads = not np.isnan(main[:, 1]).all()
    for each in metrics:
        if each == "rmse" and problem.is_site:
            columns.append("Typical miss, as a factor")
            for row, score in zip(rows, board.values(), strict=True):
                row.append(10 ** score[each].value)
            continue
        columns.append(METRICS[each])
        if has_spreads:
            columns.append(f"{METRICS[each]} SD")
        for row, score in zip(rows, board.values(), strict=True):
            row.append(score[each].value)
            if has_spreads:
                row.append(score[each].spread)
    if problem.classes:
        method = (
            "Sensitivity is the share of yes cases caught, and specificity the share of no cases "
            "cleared. MCC and AUC are 1 when perfect; guessing gives 0 and 0.5. "
        )
    elif problem.is_site:
        method = f"{SKILL} "
    else:
        method = "An R² of zero is no better than the mean. "
    if has_spreads:
        method += (
            f"Whiskers and ± show the spread between {'years' if problem.is_site else 'splits'}."
        )
    return Answer(
        "leaderboard",
        StudyQuestion.MODELS,
        "Leaderboard",
        _against_ours(problem, board, predicted)
        if problem.is_site
        else _best(problem, board, predicted),
        method,
        [
            Bars(
                AXES[metric],
                titles,
                [Bar(METRICS[metric], main[:, 0], spread=main[:, 1])],
                stressed=(stressed,),
            )
        ],
        ResultTable(columns, rows, ("Accuracy", "Sensitivity", "Specificity", "Skill", "R²")),
    )


def beside_repeats_split(answer: Answer, problem: Problem, board: Board) -> Answer:
    """`board` is in the order of the answer's rows."""
    metric, sheet = main_metric(problem), answer.sheet
    heading = f"{METRICS[metric]} with repeats split"
    values = [each[metric].value for each in board.values()]
    return replace(
        answer,
        method=f"{answer.method} “{heading}” comes from splitting the rows at random, as published "
        "studies do. A model is then tested on copies of what it was taught, which flatters it.",
        sheet=ResultTable(
            [*sheet.columns, heading],
            [[*row, value] for row, value in zip(sheet.rows, values, strict=True)],
            (*sheet.shares, heading),
        ),
    )


def _best(problem: Problem, board: Board, predicted: dict[str, FoldPredictions]) -> str:
    (name, best), metric = next(iter(board.items())), main_metric(problem)
    value, title = best[metric].value, title_of(problem, name)
    if problem.classes:
        upper = problem.outcome[problem.tested].mean()
        guess = max(upper, 1 - upper)
        if value <= guess:
            return "No model classes unseen samples better than always giving the commoner answer."
        sentence = (
            f"{title} does best: it is right for {share(value)} of samples that it has not seen. "
            f"Always giving the commoner answer would be right for {share(guess)}."
        )
    elif value <= 0:
        return "No model predicts unseen samples better than their mean does."
    else:
        sentence = (
            f"{title} does best: it explains {share(value)} of the variation in unseen samples."
        )
    if not beats_chance(problem, predicted[name]):
        return f"{sentence} With six models tried on these samples, that could be chance."
    close = [
        each for each in board.values() if value - each[metric].value < best[metric].spread / 2
    ]
    if len(close) > 1:
        sentence += f" The top {len(close)} are too close to tell apart."
    return sentence


def _against_ours(problem: Problem, board: Board, predicted: dict[str, FoldPredictions]) -> str:
    metric = main_metric(problem)
    rival = next(name for name in board if name != OURS)
    ours, theirs = board[OURS][metric].value, board[rival][metric].value

    def error(name: str, year: int) -> float:
        truth, own = problem.outcome[problem.folds[year].test], predicted[name][year]
        return float(np.mean(((own >= 0.5 if problem.classes else own) - truth) ** 2))

    years = len(problem.folds)
    won = sum(error(rival, year) < error(OURS, year) for year in range(years))
    if ours >= theirs:
        opening = "No."
    elif won == years and years > 2:
        opening = "Yes."
    else:
        opening = "Perhaps."
    return (
        f"{opening} Bloomwheel’s {metric} is {share(ours)}. The best of the others, "
        f"{title_of(problem, rival)}, has {share(theirs)}, and did better in {won} of "
        f"{words.count(years, 'year')}."
    )


def observed_against_predicted(
    problem: Problem, board: Board, predicted: dict[str, FoldPredictions]
) -> Answer:
    rows, names = problem.tested, [name for name in board if name != NAIVE]
    truth, labels = problem.outcome[rows], [problem.labels[row] for row in rows]
    pooled = {name: np.concatenate(predicted[name]) for name in board}
    drawn = [OURS, next(n for n in names if n != OURS)] if problem.is_site else names[:2]
    error = board[drawn[0]]["rmse"].value
    typical = f"a factor of {words.number(10**error)}" if problem.is_site else words.number(error)
    table = np.column_stack([truth, *pooled.values()])
    table = from_log(table, problem.offset) if problem.is_site else table
    return Answer(
        "predictions",
        StudyQuestion.MODELS,
        "Observed against predicted",
        f"{title_of(problem, drawn[0])} typically misses by {typical}.",
        "Every point was predicted without being seen. A perfect one lies on the dotted line.",
        [
            Curves(
                f"Observed {problem.outcome_name}",
                "Predicted",
                [
                    Curve(
                        title_of(problem, name), truth, pooled[name], has_line=False, labels=labels
                    )
                ],
                "levels" if problem.is_site else "plain",
                diagonal=True,
                offset=problem.offset,
            )
            for name in drawn
        ],
        ResultTable(
            ["Sample", "Observed", *(title_of(problem, name) for name in pooled)],
            [[label, *row] for label, row in zip(labels, table.tolist(), strict=True)],
        ),
    )


def surviving_terms(problem: Problem, terms: dict[str, float], offered: int) -> Answer:
    names = list(terms)[:_TERMS_DRAWN]
    axis = "Change for one standard deviation"
    if problem.is_site:
        terms = {name: 10**size - 1 for name, size in terms.items()}
    sizes = np.array([terms[name] for name in names])
    return Answer(
        "lasso",
        StudyQuestion.MODELS,
        "What the Lasso kept",
        f"{len(terms)} of {offered} terms survive."
        + (f" The largest is “{names[0]}”." if names else " None predicts better than a constant."),
        "The Lasso drops terms that do not earn their place. Its penalty is chosen by a second "
        "cross-validation inside the training rows. These terms come from a fit to every row.",
        [Bars(axis, names, [Bar("Change", sizes)], percent=problem.is_site)] if names else [],
        ResultTable(
            ["Term", axis],
            [[*term] for term in terms.items()],
            shares=(axis,) if problem.is_site else (),
        ),
    )


def best_region(
    problem: Problem, name: str, surfaces: list[Surface], lowest: bool, predicts: bool
) -> Answer:
    first = surfaces[0]
    x, y = (words.number(value, 3) for value in first.best)
    sentence = (
        f"{title_of(problem, name)} puts the {'lowest' if lowest else 'highest'} "
        f"{problem.outcome_name} where “{first.x_axis}” is near {x} and “{first.y_axis}” near {y}."
    )
    if not predicts:
        sentence += " Do not rely on it: this model is not clearly better than having none."
    return Answer(
        "surfaces",
        StudyQuestion.MODELS,
        "Response surfaces",
        sentence,
        f"Two inputs vary and the rest stay at their means. The outline encloses the best "
        f"{BEST_SHARE:.0%} of each surface’s range, and the star is its best point. This is what "
        "the model has learned, not proof of cause. Pairs beyond those sampled are left blank.",
        list(surfaces),
        ResultTable(
            ["First input", "Its value", "Second input", "Its value", first.z_axis],
            [
                [each.x_axis, across, each.y_axis, down, float(each.z[j, i])]
                for each in surfaces
                for j, down in enumerate(each.y.tolist())
                for i, across in enumerate(each.x.tolist())
                if not np.isnan(each.z[j, i])
            ],
        ),
    )
