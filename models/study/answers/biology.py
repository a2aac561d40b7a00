"""Does the biology agree?"""

from collections import Counter
from dataclasses import astuple
from typing import Any

import numpy as np

from models import words
from models.arrays import Floats
from models.forecast.scale import from_log
from models.growth.cultures import BIOMASS, Cultures
from models.growth.fitting import GROWTH_RATE, Estimate
from models.json_keys import JsonFormat
from models.study.answers.models import AXES, OURS, SKILL, share, with_interval
from models.study.chance import matters
from models.study.growth_trial import FEWEST_RUNS_TO_HOLD_OUT, MODELS, GrowthTrial
from models.study.prediction.leaderboard import by_fold
from models.study.prediction.learners import NAMES
from models.study.prediction.metrics import gain_over, scores
from models.study.problems.problem import Problem
from models.study.report import Answer, Bar, Bars, Curve, Curves, Report, ResultTable, StudyQuestion

BLENDED_SHARE = 1 / 3
_GOOD_FIT = 0.8
_NETWORKS = (
    "The neural network knows no biology, and only learns from the numbers. In the corrected "
    "model, a second network adjusts the growth rate. Each fit chooses its own network size."
)
_AT_A_SITE = {
    **MODELS,
    "line": "Seasonal line",
    OURS: NAMES[OURS],
    "blend": "The forecast, with one third growth model",
}


def cultures_report(cultures: Cultures, trial: GrowthTrial) -> Report:
    own = [cultures.of_series == place for place in range(len(cultures.series))]
    r2 = {
        name: [_r2(predicted[at], cultures.value[at]) for at in own]
        for name, predicted in trial.predicted.items()
    }
    mean = {name: float(np.mean(each)) for name, each in r2.items()}
    sentence = (
        "Not beyond chance. The growth model predicts a run’s biomass no better than a flat line "
        "through that run’s readings does."
    )
    if trial.beats_chance:
        sentence = (
            f"{'Yes' if mean['kinetics'] > _GOOD_FIT else 'Partly'}. The growth model explains "
            f"{share(mean['kinetics'])} of the variation in unseen readings, the network "
            f"{share(mean['network'])} and the two together {share(mean['hybrid'])}."
        )
    if mean["kinetics"] < _GOOD_FIT and len(cultures.runs) > 1 and not any(cultures.strains):
        sentence += (
            " If the runs are of different strains or treatments, say which column names them."
        )
    bars = [Bar(MODELS[name], np.array(each)) for name, each in r2.items()]
    fits = tuple(f"{name} (R²)" for name in cultures.series)
    compared = Answer(
        "growth",
        StudyQuestion.BIOLOGY,
        "Growth model against a network",
        sentence,
        _NETWORKS,
        [Bars(AXES["r2"], cultures.series, bars)],
        ResultTable(
            ["Model", *fits, "Network sizes"],
            [[MODELS[name], *each, _sizes(trial, name)] for name, each in r2.items()],
            fits,
        ),
        trial.beats_chance,
    )
    strains = Counter(cultures.strains)
    held = "Whole runs" if min(strains.values()) >= FEWEST_RUNS_TO_HOLD_OUT else "Some times"
    food = f"on {cultures.series[1]}" if cultures.has_substrate else "with no measured substrate"
    apart = f" of {len(strains)} strains, each fitted alone" if len(strains) > 1 else ""
    figures = _figures(trial, {name: {"r2": value} for name, value in mean.items()})
    return Report(
        f"{cultures.series[0]} growing {food}, in {words.count(len(cultures.runs), 'run')}{apart}. "
        f"{held} are held out in turn, and predicted from each run’s first readings.",
        cultures.notes,
        [compared, _parameters(trial), _courses(cultures, trial)],
        figures | {"left_out": cultures.left_out.numeric},
    )


def lake_report(
    problem: Problem, trial: GrowthTrial, ours: Floats, line: Floats, drivers: list[str]
) -> Report:
    blend = ours + BLENDED_SHARE * (trial.predicted["kinetics"] - ours)
    predicted = {**trial.predicted, "line": line, OURS: ours, "blend": blend}
    skill = {
        n: scores(problem, problem.folds, by_fold(problem, predicted[n]))["skill"]
        for n in predicted
    }
    gain = gain_over(problem, by_fold(problem, blend), by_fold(problem, ours))
    sentence = (
        f"{'Yes, beyond chance' if trial.beats_chance else 'Not beyond chance'}. The growth model "
        f"alone has a skill of {share(skill['kinetics'].value)}, against "
        f"{share(skill[OURS].value)} for Bloomwheel’s forecast. "
    )
    if trial.beats_chance and matters(gain):
        sentence += f"Mixing it in would add {with_interval(gain)}."
    else:
        sentence += "Mixing it in would not clearly help."
    values = np.array([astuple(each) for each in skill.values()])
    compared = Answer(
        "growth",
        StudyQuestion.BIOLOGY,
        "Growth model against a network",
        sentence,
        f"The latest sample is grown forward under the past week’s {words.listed(drivers)}. "
        "To beat chance it must do better than no change, and than itself with those conditions "
        f"held steady. {_NETWORKS} {SKILL}",
        [
            Bars(
                AXES["skill"],
                list(_AT_A_SITE.values()),
                [Bar("Skill", values=values[:, 0], spread=values[:, 1])],
                stressed=(MODELS["kinetics"],),
            )
        ],
        ResultTable(
            ["Model", "Skill", "Skill SD", "Network sizes"],
            [
                [_AT_A_SITE[name], *astuple(each), _sizes(trial, name)]
                for name, each in skill.items()
            ],
            ("Skill",),
        ),
        trial.beats_chance,
    )
    rows = problem.tested
    truth, labels = problem.outcome[rows], [problem.labels[row] for row in rows]
    table = from_log(
        np.column_stack([truth, *(trial.predicted[name][rows] for name in MODELS)]), problem.offset
    )
    rmse = np.sqrt(np.mean((trial.predicted["kinetics"][rows] - truth) ** 2))
    curve = Curve(
        MODELS["kinetics"], truth, trial.predicted["kinetics"][rows], has_line=False, labels=labels
    )
    against_observed = Answer(
        "growth-predictions",
        StudyQuestion.BIOLOGY,
        "Observed against predicted",
        f"The growth model typically misses by a factor of {words.number(10**rmse)}.",
        "A perfect forecast lies on the dotted line.",
        [
            Curves(
                f"Observed {problem.outcome_name}",
                "Predicted",
                [curve],
                "levels",
                diagonal=True,
                offset=problem.offset,
            )
        ],
        ResultTable(
            ["Day", "Observed", *MODELS.values()],
            [[label, *row] for label, row in zip(labels, table.tolist(), strict=True)],
        ),
    )
    return Report(
        f"The {problem.outcome_name}, scored on {len(rows):,} days that have a temperature. Each "
        "year is forecast from earlier years only.",
        [],
        [compared, _parameters(trial), against_observed],
        _figures(trial, {name: {"skill": each.value} for name, each in skill.items()}),
    )


def _parameters(trial: GrowthTrial) -> Answer:
    """Report the fitted parameters.

    Those of a model that does not beat chance say nothing, however narrow their intervals.
    """
    estimates = trial.estimates
    pinned = [estimate for estimate in estimates if estimate.pinned and trial.beats_chance]
    sentence = "These data pin down none of the parameters."
    if pinned:
        sentence = f"The data pin down {len(pinned)} of {len(estimates)} parameters."
    if rates := [each for each in pinned if each.name == GROWTH_RATE]:
        told = words.listed(list(map(_likely, rates)), len(rates))
        sentence = f"The maximum growth rate, {rates[0].unit}, is {told}. {sentence}"
    if lags := [each for each in pinned if each.name == "Lag"]:
        sentence += (
            f" Growth starts after a lag of {words.listed(list(map(_likely, lags)), len(lags))}."
        )
    width = np.array([(each.high - each.low) / 2 / each.value for each in pinned])
    bars = Bars(
        "Uncertainty, as plus or minus", list(map(_title, pinned)), [Bar("Uncertainty", width)]
    )
    return Answer(
        "parameters",
        StudyQuestion.BIOLOGY,
        "Fitted parameters",
        sentence,
        "Intervals are 95%, from a fit to all of the data. A parameter whose interval spans more "
        "than a factor of ten is unclear, and its value says little.",
        [bars] if pinned else [],
        ResultTable(
            ["Parameter", "Unit", "Value", "From", "To"],
            [
                [_title(estimate), estimate.unit, estimate.value, estimate.low, estimate.high]
                if estimate in pinned
                else [_title(estimate), estimate.unit, estimate.value, "unclear", "unclear"]
                for estimate in estimates
            ],
        ),
        bool(pinned),
    )


def _title(estimate: Estimate) -> str:
    return f"{estimate.name}, {estimate.strain}" if estimate.strain else estimate.name


def _likely(estimate: Estimate) -> str:
    value, low, high = (words.number(e, 3) for e in (estimate.value, estimate.low, estimate.high))
    return f"{value} (likely {low} to {high})" + (
        f" for {estimate.strain}" if estimate.strain else ""
    )


def _courses(cultures: Cultures, trial: GrowthTrial) -> Answer:
    misses = (trial.predicted["kinetics"] - cultures.value)[cultures.of_series == BIOMASS]
    run = int(np.bincount(cultures.of_run).argmax())
    plots = []
    for place, series in enumerate(cultures.series):
        at = (cultures.of_run == run) & (cultures.of_series == place)
        time = np.append(cultures.first_time[place, run], cultures.time[at])
        first = cultures.first_value[place, run]
        curves = [
            Curve(MODELS[n], time, np.append(first, predicted[at]))
            for n, predicted in trial.predicted.items()
        ]
        if at.any():
            observed = Curve("Observed", time, np.append(first, cultures.value[at]), has_line=False)
            plots.append(
                Curves(f"{cultures.time_name}, from the start", series, [*curves, observed])
            )
    table = np.column_stack([cultures.time, cultures.value, *trial.predicted.values()]).tolist()
    return Answer(
        "growth-predictions",
        StudyQuestion.BIOLOGY,
        "Observed against predicted",
        f"The growth model typically misses {cultures.series[BIOMASS]} by "
        f"{words.number(np.sqrt(np.mean(misses**2)))}.",
        f"Shown for the run with the most readings, “{cultures.runs[run]}”.",
        list(plots),
        ResultTable(
            ["Run", "Series", "Time from the start", "Observed", *MODELS.values()],
            [
                [cultures.runs[own], cultures.series[series], *row]
                for own, series, row in zip(cultures.of_run, cultures.of_series, table, strict=True)
            ],
        ),
    )


def _r2(predicted: Floats, truth: Floats) -> float:
    return float(1 - np.mean((predicted - truth) ** 2) / truth.var()) if np.ptp(truth) else 0.0


def _sizes(trial: GrowthTrial, name: str) -> str:
    return ", ".join(map(str, trial.hidden.get(name, [])))


def _figures(trial: GrowthTrial, models: dict[str, dict[str, float]]) -> dict[str, Any]:
    estimate = JsonFormat(Estimate)
    parameters = [
        estimate.to_plain(each) | {"pinned": each.pinned and trial.beats_chance}
        for each in trial.estimates
    ]
    return {"models": models, "parameters": parameters, "hidden": trial.hidden}
