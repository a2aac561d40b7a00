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
from models.forecast import target
from models.forecast.error_distribution import HIGH80, LOW80, chance_of_reaching
from models.forecast.neighbours import NEIGHBOURS, neighbours_ratio
from models.forecast.scale import from_log
from models.forecast.scoring.onsets import days_at_level, events_of
from models.forecast.scoring.replay import replay
from models.forecast.training import boosting, evidence, local, smoother
from models.forecast.training.train import train
from models.record import newest_day

# The default, and another value for each constant that was tuned.
SETTINGS = {
    "default": [],
    "raw share 0.4": [(evidence, "_RAW_SHARE", 0.4)],
    "raw share may be 0": [(evidence, "_LEAST_RAW_SHARE", 0)],
    "no correction": [(local, "_MOST_CORRECTION", 0)],
    "depth 4": [(boosting, "DEPTH", 4)],
    "a third of the inputs": [(boosting, "INPUTS_PER_SPLIT", 0.33)],
    "no lead-in days": [(target, "_LEAD_IN_AGE", 0)],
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
    print(cases.round(2).to_string(index=False))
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
    report("Most arcs", cases.arcs.max(), "", at_most=local.MAX_ARCS)
    report("Longest training", cases.seconds.max(), "s", at_most=15)
    _with_neighbours(every, cases)
    if left_out is not None:
        _leaving_programmes_out(every, cases, left_out)
    return len(results.missed) == missed_before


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
    predicted = replay(tracks, series, horizon).on(at).as_log_values(lake.offset)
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
        "outside_weight": sum(each.weight for each in own.members if each.ensemble.recipe.groups),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder")
    parser.add_argument("--left-out", nargs="*", metavar="A,B")
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
