"""The growth model against a network and a hybrid, on runs or years that were held out."""

import re
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Flags, Floats
from models.errors import BloomwheelError
from models.forecast.inputs import InputKind, latest_log_value
from models.forecast.model import ENOUGH_DAYS
from models.forecast.training.evidence import MIN_SCORED_PEAKS
from models.growth.batch import estimate_parameters, fit_batch
from models.growth.cultures import BIOMASS, Cultures
from models.growth.fitting import Estimate, GrowthFit
from models.growth.lake import Conditions, fit_lake
from models.progress import Progress, stage, with_progress
from models.record import Record, Variable
from models.study.chance import Gain, gain_of, matters
from models.study.prediction.leaderboard import by_fold
from models.study.prediction.metrics import gain_over
from models.study.problems.problem import Fold, Problem
from models.study.problems.site_problem import SiteProblem

MODELS = {
    "kinetics": "Growth model",
    "network": "Neural network",
    "hybrid": "Growth model, corrected by a network",
}
FEWEST_RUNS_TO_HOLD_OUT = 3
_FOLDS = 4
_ENOUGH_RUNS = 10  # for each to count as one piece of evidence
# For each driver, what its variable is usually called: the most telling first.
_DRIVERS = {
    "temperature": (r"^water_temp", r"water_temp", r"air_temp.*mean", r"temp"),
    "light": (r"solar", r"^par(_|$)", r"sunshine|radiation|(^|_)light"),
    "phosphorus": (r"^(orthophos|soluble_reactive_p|srp)", r"^(total_p(hosphorus)?|tp)_.*g_l"),
}


@dataclass(frozen=True, eq=False)
class GrowthTrial:
    estimates: list[Estimate]  # from all of the data
    predicted: dict[str, Floats]  # by model, each value from a fit that did not see it
    hidden: dict[str, list[int]]  # the size chosen in each fold
    beats_chance: bool  # whether the growth model does


def try_on_cultures(cultures: Cultures, progress: Progress) -> GrowthTrial:
    """Try the growth model on cultures. Each strain is fitted alone."""
    strains = list(dict.fromkeys(cultures.strains))
    predicted = {name: np.full(len(cultures.value), np.nan) for name in MODELS}
    fits, estimates = [], []
    for place, strain in enumerate(strains):
        runs = np.array(cultures.strains) == strain
        own, readings = cultures.only(runs), np.flatnonzero(runs[cultures.of_run])
        part = stage(progress, place / len(strains), (place + 1) / len(strains))
        for test, validation in with_progress(_folds_of(own), part):
            fits.append(fit_batch(own, ~test, validation))
            for name in MODELS:
                predicted[name][readings[test]] = fits[-1].predicted[name][test]
        estimates += [replace(each, strain=strain) for each in estimate_parameters(own)]
    gain = _gain_over_no_growth(cultures, predicted["kinetics"])
    return GrowthTrial(estimates, predicted, _hidden_sizes(fits), gain.beats_chance)


def _folds_of(cultures: Cultures) -> list[tuple[Flags, Flags]]:
    """Test and validation readings: whole runs, or with only one or two, interleaved times."""
    if len(cultures.runs) >= FEWEST_RUNS_TO_HOLD_OUT:
        unit = np.random.default_rng(0).permutation(len(cultures.runs))[cultures.of_run]
    else:
        series = cultures.of_series
        unit = np.array([(series[:place] == own).sum() for place, own in enumerate(series)])
    tests = [unit % _FOLDS == number for number in np.unique(unit % _FOLDS)]
    return [(test, np.isin(unit, np.unique(unit[~test])[1::3])) for test in tests]


def _gain_over_no_growth(cultures: Cultures, predicted: Floats) -> Gain:
    """Return the gain over a model with no growth.

    With no growth, each run's biomass would stay at its own mean.
    """
    own = cultures.of_series == BIOMASS
    run, truth = cultures.of_run[own], cultures.value[own]
    steady = (np.bincount(run, truth) / np.bincount(run))[run]
    blocks = run if len(cultures.runs) >= _ENOUGH_RUNS else np.arange(len(run))
    return gain_of((steady - truth) ** 2 - (predicted[own] - truth) ** 2, blocks)


def drivers_of(record: Record, chosen: dict[str, str]) -> dict[str, Variable]:
    """Return the variables that drive growth.

    A driver that is not `chosen` is found by its name, or does not limit growth.
    """
    found = {}
    for driver, patterns in _DRIVERS.items():
        if driver in chosen:
            found[driver] = record[chosen[driver]].variable
            continue
        names = [n for each in patterns for n in sorted(record, key=len) if re.search(each, n)]
        if names:
            found[driver] = record[names[0]].variable
    if "temperature" not in found:
        raise BloomwheelError(
            "The growth model needs a water or air temperature. Import one, or say which "
            "measurement it is."
        )
    return found


def with_temperature(lake: SiteProblem, drivers: dict[str, Variable]) -> tuple[Problem, Conditions]:
    """Return the problem, restricted to the days on which a temperature is known."""
    problem, blank = lake.problem, np.full(len(lake.days), np.nan)
    if lake.target in drivers.values():
        raise BloomwheelError(f"{lake.target.label} is what grows, so it cannot also drive growth.")
    week = {
        driver: problem.rows[:, lake.column(variable.name, InputKind.WEEK_MEAN)]
        for driver, variable in drivers.items()
    }
    warmth = week["temperature"]
    warmth = (warmth - 32) / 1.8 if drivers["temperature"].unit == "°F" else warmth
    known = ~np.isnan(warmth + latest_log_value(problem.rows))
    read = [lake.column(variable.name, InputKind.WEEK_MEAN) for variable in drivers.values()]
    assert problem.revised is not None
    seen, revised = problem.rows[:, read], problem.revised[:, read]
    sound = known & np.isclose(seen, revised, equal_nan=True).all(axis=1)
    folds = [
        Fold(f.train[sound[f.train]], f.test[known[f.test]], f.y_train[sound[f.train]], f.cutoff)
        for f in problem.folds
        if sound[f.train].sum() >= ENOUGH_DAYS and known[f.test].any()
    ]
    if sum(len(fold.test) for fold in folds) < MIN_SCORED_PEAKS:
        raise BloomwheelError(
            f"Too few days have both {lake.target.label} and {drivers['temperature'].label}. "
            "Import more, or choose another temperature."
        )
    units = [drivers[each].unit if each in drivers else "" for each in ("light", "phosphorus")]
    conditions = Conditions(
        days=lake.days,
        log_value=np.nan_to_num(latest_log_value(problem.rows)),
        temperature=np.nan_to_num(warmth),
        light=week.get("light", blank),
        phosphorus=week.get("phosphorus", blank),
        horizon=lake.table.horizon,
        offset=problem.offset,
        units=(lake.target.unit, units[0], units[1]),
    )
    outcome = np.where(known, problem.outcome, np.nan)
    return replace(problem, folds=folds, splits=folds, outcome=outcome), conditions


def try_on_lake(problem: Problem, conditions: Conditions, progress: Progress) -> GrowthTrial:
    """Try the growth model on a lake.

    The growth model must beat no change, and also itself under conditions that never change. Any
    model that draws a high sample back toward the usual does the first, with no biology.
    """
    blank = np.full(len(conditions.days), np.nan)
    predicted = {name: np.full(len(conditions.days), np.nan) for name in MODELS}
    fits, control = [], []
    for fold in with_progress(problem.folds, progress):
        fits.append(fit_lake(conditions, fold.train, fold.y_train, networks=True)[0])
        for name in MODELS:
            predicted[name][fold.test] = fits[-1].predicted[name][fold.test]
        usual = np.full(len(blank), conditions.temperature[fold.train].mean())
        steady = replace(conditions, temperature=usual, light=blank, phosphorus=blank)
        blind = fit_lake(steady, fold.train, fold.y_train, networks=False)[0]
        control.append(blind.predicted["kinetics"][fold.test])
    whole, kinetics = problem.whole, by_fold(problem, predicted["kinetics"])
    return GrowthTrial(
        fit_lake(conditions, whole.train, whole.y_train, networks=False)[1],
        predicted,
        _hidden_sizes(fits),
        all(matters(gain_over(problem, kinetics, other)) for other in (None, control)),
    )


def _hidden_sizes(fits: list[GrowthFit]) -> dict[str, list[int]]:
    return {name: [fit.hidden[name] for fit in fits] for name in fits[0].hidden}
