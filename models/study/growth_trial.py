"""The growth model against a network and a hybrid, on runs or years that were held out."""

import re
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Floats, Ints
from models.errors import BloomwheelError
from models.forecast.inputs import InputKind, latest_log_value
from models.forecast.model import ENOUGH_DAYS
from models.forecast.training.weighting import MIN_SCORED_DAYS
from models.growth.batch import fit_batch
from models.growth.cultures import Cultures
from models.growth.fitting import Estimate, GrowthFit
from models.growth.lake import Conditions, fit_lake
from models.record import Record, Variable
from models.study.problems.problem import Fold, Problem
from models.study.problems.site_problem import SiteProblem
from models.study.progress import Progress, with_progress

MODELS = {
    "kinetics": "Growth model",
    "network": "Neural network",
    "hybrid": "Growth model, corrected by a network",
}
FEWEST_RUNS_TO_HOLD_OUT = 3
_FOLDS = 4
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


def try_on_cultures(cultures: Cultures, progress: Progress) -> GrowthTrial:
    """Whole runs are held out. With only one or two, interleaved times are."""
    if len(cultures.runs) >= FEWEST_RUNS_TO_HOLD_OUT:
        unit = np.random.default_rng(0).permutation(len(cultures.runs))[cultures.of_run]
    else:
        series = cultures.of_series
        unit = np.array([(series[:place] == own).sum() for place, own in enumerate(series)])
    fits = []
    for number in with_progress(np.unique(unit % _FOLDS).tolist(), progress):
        test = unit % _FOLDS == number
        validation = np.isin(unit, np.unique(unit[~test])[1::3])
        fits.append((np.flatnonzero(test), fit_batch(cultures, ~test, validation)))
    return _trial(fits, fit_batch(cultures, unit >= 0, None))


def drivers_of(record: Record, chosen: dict[str, str]) -> dict[str, Variable]:
    """A driver that is not `chosen` is found by its name, or does not limit growth."""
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
    """The problem, restricted to the days on which a temperature is known."""
    problem, blank = lake.problem, np.full(len(lake.table.days), np.nan)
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
    if sum(len(fold.test) for fold in folds) < MIN_SCORED_DAYS:
        raise BloomwheelError(
            f"Too few days have both {lake.target.label} and {drivers['temperature'].label}. "
            "Import more, or choose another temperature."
        )
    units = [drivers[each].unit if each in drivers else "" for each in ("light", "phosphorus")]
    conditions = Conditions(
        days=lake.table.days,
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
    fits = [
        (fold.test, fit_lake(conditions, fold.train, fold.y_train, networks=True))
        for fold in with_progress(problem.folds, progress)
    ]
    whole = problem.whole
    return _trial(fits, fit_lake(conditions, whole.train, whole.y_train, networks=False))


def _trial(fits: list[tuple[Ints, GrowthFit]], whole: GrowthFit) -> GrowthTrial:
    """Each of `fits` comes with the rows that it did not see."""
    predicted = {name: np.full(len(whole.predicted["kinetics"]), np.nan) for name in MODELS}
    hidden: dict[str, list[int]] = {}
    for test, fit in fits:
        for name in MODELS:
            predicted[name][test] = fit.predicted[name][test]
        for name, size in fit.hidden.items():
            hidden.setdefault(name, []).append(size)
    return GrowthTrial(whole.estimates, predicted, hidden)
