"""Would another model do better?"""

from dataclasses import astuple, replace

import numpy as np

from models import words
from models.arrays import Floats
from models.forecast.scale import from_log
from models.study.chance import Gain, matters
from models.study.prediction.learners import NAMES
from models.study.prediction.metrics import (
    METRICS,
    FoldPredictions,
    MetricScore,
    gain_over,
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


def with_interval(gain: Gain) -> str:
    """Word a gain, as in "4.1 points (likely 1.2 to 7.0)"."""
    value, low, high = (f"{100 * each:z.1f}".replace("-", "−") for each in astuple(gain))
    return f"{value} points" + ("" if np.isnan(gain.low) else f" (likely {low} to {high})")


def title_of(problem: Problem, name: str) -> str:
    selects = name == "random_forest" and not problem.classes
    return NAMES[name] + (" (RF-ACE)" if selects else "")


def leaderboard(
    problem: Problem, board: Board, predicted: dict[str, FoldPredictions], predicts: bool
) -> Answer:
    """Report which model does best. `predicts` says whether the best model beats having none."""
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
    if problem.is_site:
        sentence, is_finding = _against_ours(problem, board, predicted)
    else:
        sentence, is_finding = _best(problem, board, predicted, predicts), predicts
    return Answer(
        "leaderboard",
        StudyQuestion.MODELS,
        "Leaderboard",
        sentence,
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
        is_finding,
    )


def beside_repeats_split(answer: Answer, problem: Problem, board: Board) -> Answer:
    """Add the scores from splitting repeated rows at random.

    `board` is in the order of the answer's rows.
    """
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


def _best(
    problem: Problem, board: Board, predicted: dict[str, FoldPredictions], predicts: bool
) -> str:
    name, *others = board
    value, title = board[name][main_metric(problem)].value, title_of(problem, name)
    if problem.classes:
        upper = problem.outcome[problem.tested].mean()
        no_model = f"always giving the commoner answer ({share(max(upper, 1 - upper))})"
        score = f"is right for {share(value)} of unseen samples"
    else:
        no_model, score = (
            "their mean",
            f"explains {share(value)} of the variation in unseen samples",
        )
    if not predicts:
        luck = f" The best, {title}, {score}, which could be chance." if value > 0 else ""
        return f"No model predicts these samples clearly better than {no_model}.{luck}"
    sentence = f"{title} does best: it {score}."
    if problem.classes:
        sentence += f" That is clearly better than {no_model}."
    close = [
        title_of(problem, other)
        for other in others
        if not gain_over(problem, predicted[name], predicted[other], len(others)).beats_chance
    ]
    if close:
        sentence += f" Its lead over {words.count(len(close), 'other model')} could be chance."
    return sentence


def _against_ours(
    problem: Problem, board: Board, predicted: dict[str, FoldPredictions]
) -> tuple[str, bool]:
    metric = main_metric(problem)
    rival = next(name for name in board if name != OURS)
    ours, theirs = board[OURS][metric].value, board[rival][metric].value
    gain = gain_over(problem, predicted[rival], predicted[OURS], len(board) - 1)
    both = (
        f"Bloomwheel’s {metric} is {share(ours)}. The best of the others, "
        f"{title_of(problem, rival)}, has {share(theirs)}"
    )
    if matters(gain):
        return f"Yes. {both}: a lead of {with_interval(gain)}.", True
    if ours >= theirs:
        return f"No. {both}.", False
    return f"Not clearly. {both}: a lead of {with_interval(gain)}, which could be chance.", False


def observed_against_predicted(
    problem: Problem, board: Board, predicted: dict[str, FoldPredictions]
) -> Answer:
    rows, names = problem.tested, [name for name in board if name != NAIVE]
    truth, labels = problem.outcome[rows], [problem.labels[row] for row in rows]
    pooled = {name: np.concatenate(predicted[name]) for name in board}
    drawn = [OURS, next(n for n in names if n != OURS)] if problem.is_site else names[:2]
    error = board[drawn[0]]["rmse"].value
    typical, without = (
        f"a factor of {words.number(10**each)}" if problem.is_site else words.number(each)
        for each in (error, problem.baseline_error(rows) ** 0.5)
    )
    table = np.column_stack([truth, *pooled.values()])
    table = from_log(table, problem.offset) if problem.is_site else table
    return Answer(
        "predictions",
        StudyQuestion.MODELS,
        "Observed against predicted",
        f"{title_of(problem, drawn[0])} typically misses by {typical}. Having no model misses by "
        f"{without}.",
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


def surviving_terms(
    problem: Problem, terms: dict[str, float], offered: int, predicts: bool
) -> Answer:
    """Report the terms that the Lasso keeps. `predicts` says whether the Lasso beats chance."""
    names = list(terms)[:_TERMS_DRAWN] if predicts else []
    sentence = "The Lasso finds nothing that beats chance, so any terms that it kept say nothing."
    if names:
        sentence = f"{len(terms)} of {offered} terms survive. The largest is “{names[0]}”."
    axis = "Change for one standard deviation"
    if problem.is_site:
        terms = {name: 10**size - 1 for name, size in terms.items()}
    sizes = np.array([terms[name] for name in names])
    return Answer(
        "lasso",
        StudyQuestion.MODELS,
        "What the Lasso kept",
        sentence,
        "The Lasso drops terms that do not earn their place. Its penalty is chosen by a second "
        "cross-validation inside the training rows. These terms come from a fit to every row.",
        [Bars(axis, names, [Bar("Change", sizes)], percent=problem.is_site)] if names else [],
        ResultTable(
            ["Term", axis],
            [[*term] for term in terms.items()],
            shares=(axis,) if problem.is_site else (),
        ),
        bool(names),
    )


def best_region(
    problem: Problem, name: str, plots: list[Surface] | list[Curves], lowest: bool
) -> Answer:
    """Report where the outcome is best. `plots` hold only inputs whose effect beats chance."""
    sentence = "No setting can be recommended: no input that can be varied has a clear effect."
    rows: list[list[Cell]] = []
    settings = []
    for plot in plots:
        if isinstance(plot, Surface):
            settings.append(
                _near(plot.x_axis, plot.best[0], plot.x)
                + " and "
                + _near(plot.y_axis, plot.best[1], plot.y)
            )
            for down, across in np.argwhere(~np.isnan(plot.z)):
                x, y, z = float(plot.x[across]), float(plot.y[down]), float(plot.z[down, across])
                rows.append([plot.x_axis, x, plot.y_axis, y, z])
        else:
            assert plot.chosen is not None
            settings.append(_near(plot.x_axis, plot.chosen, plot.curves[0].x))
            points = np.column_stack([plot.curves[0].x, plot.curves[0].y]).tolist()
            rows += [[plot.x_axis, x, None, None, z] for x, z in points]
    if settings:
        sentence = (
            f"{title_of(problem, name)} puts the {'lowest' if lowest else 'highest'} "
            f"{problem.outcome_name} where {settings[0]}."
        )
    axis = "Peak over latest sample" if problem.is_site else problem.outcome_name
    return Answer(
        "surfaces",
        StudyQuestion.MODELS,
        "Response surfaces",
        sentence,
        "Only inputs whose effect beats chance are drawn, with the rest at their means. On a "
        f"surface the outline encloses the best {BEST_SHARE:.0%} of its range, the star is its "
        "best point, and pairs beyond those sampled are blank. This is what the model has learned, "
        "not proof of cause.",
        list(plots),
        ResultTable(["First input", "Its value", "Second input", "Its value", axis], rows),
        bool(plots),
    )


def _near(name: str, value: float, drawn: Floats) -> str:
    edge = " (the end of the range studied)" if value in (drawn[0], drawn[-1]) else ""
    return f"“{name}” is near {words.number(value, 3)}{edge}"
