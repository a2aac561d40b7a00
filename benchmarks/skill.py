"""The default model's skill, range and warnings on a folder of real lakes.

    python -m benchmarks.skill FOLDER_OF_LAKES [--left-out [A,B ...]]

`--left-out` scores each monitoring programme with the setting that does best on the others. A
programme is one waterbody, or those that are named together with commas.
"""

import argparse
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks import lakes, results
from benchmarks.results import report
from models.alerts.levels import DEFAULT_TRIGGER_CHANCE
from models.days import apart_in_year, days_of_year
from models.forecast.day_inputs import inputs_on
from models.forecast.error_distribution import HIGH80, LOW80, chance_of_reaching
from models.forecast.neighbours import NEIGHBOURS, neighbours_ratio
from models.forecast.scale import from_log
from models.forecast.scoring.onsets import days_at_level, events_of
from models.forecast.scoring.replay import replay
from models.forecast.starting_points import Start
from models.forecast.target import peaks
from models.forecast.training import boosting, evidence, families, local, smoother, weighting
from models.forecast.training.train import train
from models.record import newest_day

# The default, and another value for each constant that was tuned.
SETTINGS = {
    "default": [],
    "raw share 0.4": [(local, "_RAW_SHARE", 0.4)],
    "no correction": [(families, "_MOST_CORRECTION", 0)],
    "depth 4": [(local, "SHALLOW", boosting.Shape(depth=4))],
    "some of the inputs": [(local, "SHALLOW", boosting.Shape(inputs_per_split=0.6))],
    "conditions at 30%": [(weighting, "CONDITIONS_SHARE", 0.3)],
    "groups weighed in step with R²": [(evidence, "_R2_POWER", 1)],
    "no prior mean": [(smoother, "_PRIOR_MEAN", 0 * smoother._PRIOR_MEAN)],
    "wide priors": [(smoother, "_PRIOR_SPREAD", 2 * smoother._PRIOR_SPREAD)],
    "even noise": [(smoother, "_NOISE_POWER", 0)],
}


def main(folder, left_out=None):
    """False when a target is missed."""
    if not (Path(folder) / "index.csv").is_file():
        print("Skipped, as no folder of lakes was found.")
        return True
    missed_before, every = len(results.missed), lakes.lakes_in(Path(folder))
    cases = _cases(every, "default")
    print(cases.drop(columns="chances").round(2).to_string(index=False))
    report("Mean skill, thousandths", 1000 * cases.skill.mean(), "", at_least=260)
    report("Mean skill of the smoother alone, thousandths", 1000 * cases.smoother.mean(), "")
    report("Worst case, thousandths", 1000 * cases.skill.min(), "", at_least=1)
    median = 100 * cases.coverage.median()
    report("Median coverage of the 80% range", median, "%")
    report("Its distance from 80%", abs(median - 80), "%", at_most=4)
    report("Lowest coverage", 100 * cases.coverage.min(), "%", at_least=68)
    for name, days in ("starts", "from_bloom"), ("peaks", "to_bloom"):
        covered = cases[f"{days}_held"].sum() / cases[days].sum()
        report(f"Coverage where the forecast {name} in a bloom", 100 * covered, "%")
    for horizon, own in cases.groupby("horizon"):
        print(
            f"{horizon} days: {own.caught.sum()} of {own.onsets.sum()} onsets caught, with "
            f"{own.false_alarms.sum() / own.seasons.sum():.1f} false alarms a season"
        )
    _of_sources(cases)
    _of_chances(pd.concat(cases.pop("chances").tolist()))
    report("Most arcs", cases.arcs.max(), "")
    report("Longest training", cases.seconds.max(), "s", at_most=15)
    _with_neighbours(every, cases)
    if left_out is not None:
        _leaving_programmes_out(every, cases, left_out)
    return len(results.missed) == missed_before


def _of_sources(cases):
    skilful = cases[cases.best_r2 > 0.2]
    least = 100 * skilful.outside_weight.min()
    report("Least weight of data groups, where one has R² above 0.2", least, "%", at_least=15)
    moved = 100 * cases.groupby("site").moved.first().median()
    report("The strongest condition's usual range moves a summer forecast", moved, "%", at_least=15)


def _of_chances(chances):
    """Chances at each end must come true within a factor of two of their odds."""
    for name, own in (
        ("under 2%", chances.query("given < 0.02")),
        ("over 70%", chances.query("given > 0.7")),
    ):
        given, happened = own.given.mean(), own.happened.mean()
        ratio = given / (1 - given) * (1 - happened) / happened
        title = f"Chances {name} were {given:.1%} and came true {happened:.1%}: odds off by"
        report(title, 100 * max(ratio, 1 / ratio), "%", at_most=200)


def _with_neighbours(every, alone):
    joined = []
    for lake in every:
        others = [
            e.record[lake.target]
            for e in every
            if e is not lake and e.lake == lake.lake != "" and lake.target in e.record
        ]
        if others:
            ratio = neighbours_ratio(lake.record[lake.target], others)
            joined.append(replace(lake, record=lake.record | {NEIGHBOURS.name: ratio}))
    both = _cases(joined, "default").merge(alone, on=["site", "horizon"])
    gain = both.skill_x - both.skill_y
    report(
        f"Gain from neighbours, thousandths ({(gain > 0).sum()} of {len(gain)} cases better)",
        1000 * gain.mean(),
        "",
        at_least=15,
    )


def _leaving_programmes_out(every, default, together):
    skills = pd.DataFrame(
        {
            name: (_cases(every, name) if changes else default).skill
            for name, changes in SETTINGS.items()
        }
    )
    print(skills.mean().round(3).to_string())
    left_out = []
    programmes = default.waterbody.replace(
        {one: group for group in together for one in group.split(",")}
    )
    for programme in programmes.unique():
        own = programmes == programme
        left_out += skills.loc[own, skills[~own].mean().idxmax()].tolist()
    report("Mean skill with each programme left out, thousandths", 1000 * np.mean(left_out), "")


def _cases(every, setting):
    with ProcessPoolExecutor(2) as pool:
        scored = pool.map(_score_lake, every, [setting] * len(every))
        return pd.DataFrame([case for cases in scored for case in cases])


def _score_lake(lake, setting):
    with ExitStack() as stack:
        for module, name, value in SETTINGS[setting]:
            stack.enter_context(patch.object(module, name, value))
        started = time.perf_counter()
        model = train(lake.record, lake.target, newest_day(lake.record))
        seconds = time.perf_counter() - started
    return [_score_case(lake, model, horizon) | {"seconds": seconds} for horizon in lake.horizons]


def _score_case(lake, model, horizon):
    """A bloom is a value above the site's own 90th percentile."""
    series, own = lake.record[lake.target], model.meta_ensembles[horizon]
    tracks = {each: one.track for each, one in model.meta_ensembles.items()}
    truth = lake.truth(horizon).query("test")
    at = own.track.days.searchsorted(truth.day)
    every_morning = replay(tracks, series, horizon).as_log_values(lake.offset)
    predicted = every_morning.on(at)
    low, high = predicted.quantiles[:, [LOW80, HIGH80]].T
    held = truth.peak.between(low - 1e-9, high + 1e-9)
    bloom = float(lake.log_values(100 * lake.offset))
    from_bloom, to_bloom = truth.latest >= bloom, truth.peak >= bloom
    chances = np.array([chance_of_reaching(each, bloom) for each in predicted.quantiles])
    at_bloom = days_at_level(series, float(from_log(bloom, lake.offset)))
    events = events_of(at_bloom, horizon, truth.day.to_numpy(), chances >= DEFAULT_TRIGGER_CHANCE)
    return {
        "waterbody": lake.waterbody,
        "site": lake.name,
        "horizon": horizon,
        "skill": lakes.skill(truth, predicted.forecast),
        "smoother": lakes.skill(truth, lake.log_values(own.track.values(own.track.line)[at])),
        "coverage": held.mean(),
        "from_bloom": from_bloom.sum(),
        "from_bloom_held": held[from_bloom].sum(),
        "to_bloom": to_bloom.sum(),
        "to_bloom_held": held[to_bloom].sum(),
        "onsets": events.caught + events.missed,
        "caught": events.caught,
        "false_alarms": len(events.false_alarms),
        "seasons": events.seasons,
        "arcs": own.arcs,
        "outside_weight": sum(each.weight for each in own.sources if each.recipe.groups),
        "best_r2": max(
            (
                e.held_out.r2
                for e in own.sources
                if e.held_out and e.recipe.groups and e.recipe.start is Start.AVERAGE
            ),
            default=np.nan,
        ),
        "moved": _moved_by_conditions(lake, own, truth),
        "chances": _chances(lake, own.track, every_morning, truth.day.min(), horizon),
    }


def _moved_by_conditions(lake, meta_ensemble, truth):
    """How far one variable's middle 80% for the date moves a forecast in the month of blooms."""
    month = truth.groupby(truth.index.month).peak.mean().idxmax()
    moves = []
    for day in truth.day[truth.index.month == month].tolist()[-6:]:
        day_inputs, spans = inputs_on(lake.record, meta_ensemble, day), [0.0]
        for series in (lake.record[name] for name in meta_ensemble.variables[2:]):
            near = apart_in_year(days_of_year(series.sampled), days_of_year(np.array([day]))) <= 30
            if near.any():
                swept = day_inputs.sweep(
                    series.variable.name, np.quantile(series.value[near], [0.1, 0.9])
                )
                spans.append(np.ptp(meta_ensemble.evaluator.predict(swept)))
        moves.append(10 ** max(spans) - 1)
    return np.median(moves)


def _chances(lake, track, predicted, first_day, horizon):
    """Every morning's chance of four levels that its latest sample was below, and what happened."""
    series = lake.record[lake.target]
    peak = lake.log_values(peaks(series, track.days, horizon, newest_day(lake.record)))
    latest = lake.log_values(track.values(track.rows[:, 0]))
    scored = ~np.isnan(peak + predicted.forecast) & (track.days >= first_day)
    levels = lake.log_values(np.quantile(series.value[series.value > 0], [0.5, 0.75, 0.9, 0.97]))
    rows = [
        (chance_of_reaching(predicted.quantiles[place], level), peak[place] >= level)
        for level in levels
        for place in np.flatnonzero(scored & (latest < level))
    ]
    return pd.DataFrame(rows, columns=["given", "happened"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("--left-out", nargs="*", metavar="A,B")
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
