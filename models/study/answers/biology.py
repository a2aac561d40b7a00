"""Does the biology agree?"""

from dataclasses import astuple
from typing import Any

import numpy as np

from models.arrays import Floats
from models.explain import words
from models.forecast.scale import from_log
from models.growth.cultures import Cultures
from models.growth.fitting import Estimate
from models.json_keys import JsonFormat
from models.study.answers.models import AXES, OURS, SKILL, points, share
from models.study.growth_trial import FEWEST_RUNS_TO_HOLD_OUT, MODELS, GrowthTrial
from models.study.prediction.leaderboard import by_fold
from models.study.prediction.learners import NAMES
from models.study.prediction.metrics import scores
from models.study.problems.problem import Problem
from models.study.report import Answer, Bar, Bars, Curve, Curves, Report, ResultTable, StudyQuestion

# What the forecast gives at first to ensembles from its lesser starting point.
BLENDED_SHARE = 1 / 3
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
    best = max(mean, key=mean.__getitem__)
    sentence = (
        f"{_verdict(mean['kinetics'])}. The "
        f"growth model explains {share(mean['kinetics'])} of the variation in unseen readings, the "
        f"network {share(mean['network'])} and the two together {share(mean['hybrid'])}."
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
    )
    held = "Whole runs are" if len(cultures.runs) >= FEWEST_RUNS_TO_HOLD_OUT else "Some times are"
    return Report(
        f"{cultures.series[0]} growing on {cultures.series[1]}, in "
        f"{words.count(len(cultures.runs), 'run')}. {held} held out in turn, and predicted from "
        "each run’s first readings.",
        cultures.notes,
        [compared, _parameters(trial.estimates), _courses(cultures, trial, best)],
        _figures(trial, {name: {"r2": value} for name, value in mean.items()}),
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
    own, gain = skill["kinetics"].value, skill["blend"].value - skill[OURS].value
    sentence = (
        f"{'In part' if own > 0 else 'No'}. The growth model alone has a skill of {share(own)}, "
        f"against {share(skill[OURS].value)} for Bloomwheel’s forecast. Mixing it in would "
        f"{'add' if gain > 0 else 'cost'} {points(gain)}."
    )
    values = np.array([astuple(each) for each in skill.values()])
    compared = Answer(
        "growth",
        StudyQuestion.BIOLOGY,
        "Growth model against a network",
        sentence,
        f"The latest sample is grown forward under the past week’s {words.listed(drivers)}. "
        f"{_NETWORKS} {SKILL}",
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
        [compared, _parameters(trial.estimates), against_observed],
        _figures(trial, {name: {"skill": each.value} for name, each in skill.items()}),
    )


def _parameters(estimates: list[Estimate]) -> Answer:
    pinned = [each for each in estimates if each.pinned]
    sentence = "These data pin down none of the parameters."
    if pinned:
        first = min(pinned, key=lambda each: each.high / each.low)
        value, low, high = (words.number(each, 3) for each in (first.value, first.low, first.high))
        sentence = (
            f"The data pin down {len(pinned)} of {len(estimates)} parameters. The surest is "
            f"“{first.name}”: {value} {first.unit}, likely between {low} and {high}."
        )
    width = np.array([(each.high - each.low) / 2 / each.value for each in pinned])
    bars = Bars(
        "Uncertainty, as plus or minus", [each.name for each in pinned], [Bar("Uncertainty", width)]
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
                [*astuple(each)]
                if each.pinned
                else [each.name, each.unit, each.value, "unclear", "unclear"]
                for each in estimates
            ],
        ),
    )


def _courses(cultures: Cultures, trial: GrowthTrial, best: str) -> Answer:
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
        f"“{MODELS[best]}” comes closest to unseen readings, over all runs.",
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


def _verdict(r2: float) -> str:
    if r2 > 0.8:
        return "Yes"
    return "Partly" if r2 > 0.3 else "No"


def _r2(predicted: Floats, truth: Floats) -> float:
    return float(1 - np.mean((predicted - truth) ** 2) / truth.var()) if np.ptp(truth) else 0.0


def _sizes(trial: GrowthTrial, name: str) -> str:
    return ", ".join(map(str, trial.hidden.get(name, [])))


def _figures(trial: GrowthTrial, models: dict[str, dict[str, float]]) -> dict[str, Any]:
    estimate = JsonFormat(Estimate)
    parameters = [estimate.to_plain(each) | {"pinned": each.pinned} for each in trial.estimates]
    return {"models": models, "parameters": parameters, "hidden": trial.hidden}
