"""Matching speed, and the skill of borrowing with whole waterbodies left out.

python -m benchmarks.library [FOLDER_OF_LAKES]
"""

import argparse
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks import homes, lakes, results
from benchmarks.results import median_seconds, report
from models.forecast.error_distribution import HIGH80, LOW80
from models.forecast.scoring.replay import replay
from models.forecast.target import HORIZONS
from models.forecast.training.mornings import Mornings
from models.forecast.training.train import run_walks
from models.forecast.training.training_days import TrainingDays
from models.forecast.training.walk_forward import WalkForward
from models.forecast.trees import BranchPlan
from models.library.donor import Donor
from models.library.donor_pool import BEST_MATCHES, DonorPool
from models.library.profile import Facts
from models.library.snapshots import snapshots_of
from models.record import newest_day
from store import library as stored
from store.database import writing
from store.shipped_library import public_records, shipped_donors
from workflows.home import open_home
from workflows.library import catalogue, profiles
from workflows.settings import Settings

MODELS = 500
NONE, ONE, FULL = "No earlier season", "One earlier season", "Full history"


def main(folder=None):
    """False when a target is missed."""
    missed_before = len(results.missed)
    _matching()
    if folder and (Path(folder) / "index.csv").is_file():
        with threadpool_limits(1):
            every = lakes.lakes_in(Path(folder))
            donors = {lake.name: _donor_of(lake) for lake in every}
            _with_shipped_files(every)
            _leaving_lakes_out(every, donors)
    else:
        print("Leaving lakes out: skipped, as no folder of lakes was given or found.")
    return len(results.missed) == missed_before


def _matching():
    with tempfile.TemporaryDirectory() as folder:
        home, rng = open_home(Settings(home=Path(folder))), np.random.default_rng(0)
        homes.add_site(home, "site", 2000)
        content = catalogue.export_model(home, "site", with_samples=False)
        entry = catalogue.import_model(home, content, "file")
        with writing(home.engine) as db:
            for number in range(MODELS - 1):
                facts = Facts(depth_m=rng.uniform(1, 60), latitude=rng.uniform(-60, 60))
                other = replace(
                    entry, name=f"file {number}", profile=replace(entry.profile, facts=facts)
                )
                stored.add_file(db, other, content)

        def rank(_):
            donors = profiles.site_library(home, "site").donors
            assert len([(each.match.alike, each.match.unlike) for each in donors]) >= MODELS

        name = f"Ranking {MODELS} stored models, with reasons"
        report(name, 1000 * median_seconds(rank, range(5)), "ms", at_most=1000)
        home.engine.dispose()


def _with_shipped_files(every):
    """Score the lakes whose waterbody lent nothing, with the shipped files alone."""
    fitted_on = {Path(record.file).parent.name for record in public_records()}
    lenders = {lake.waterbody for lake in every if lake.name in fitted_on}
    others = [lake for lake in every if lake.waterbody not in lenders]
    donors = [donor for donor, _ in shipped_donors().values()]

    def donor_source(lake, record):
        return DonorPool(record, lake.target, Facts(), donors, best=BEST_MATCHES)

    for history, least in (NONE, 0.07), (ONE, 0.17):
        skill, coverage = _scores(others, history, donor_source)
        _report(f"{history}: mean skill of {len(skill)} cases, shipped files", skill.mean(), least)
        _report(f"{history}: worst case, shipped files", skill.min())
        _report(f"{history}: median coverage, shipped files", np.median(coverage))


def _leaving_lakes_out(every, donors):
    def donor_source(lake, record):
        others = [donors[other.name] for other in every if other.waterbody != lake.waterbody]
        return DonorPool(record, lake.target, Facts(), others, best=BEST_MATCHES)

    for history in NONE, ONE, FULL:
        alone, _ = _scores(every, history, lambda lake, record: None)
        skill, coverage = _scores(every, history, donor_source)
        _report(f"{history}: mean skill, local only", alone.mean())
        least = 0.15 if history == ONE else None
        _report(f"{history}: mean skill, borrowing", skill.mean(), least)
        _report(f"{history}: worst case, local only", alone.min())
        _report(f"{history}: worst case, borrowing", skill.min(), -0.5 if history == ONE else None)
        print(f"{history}: borrowing improves {sum(skill > alone)} of {len(skill)} cases")
        _report(f"{history}: median coverage of the 80% range", np.median(coverage))


def _report(name, share, at_least=None):
    """`report` with a third decimal, which is where skills differ."""
    met = at_least is None or share >= at_least
    target = "" if at_least is None else f"target >= {at_least:.3f}{'' if met else '  MISSED'}"
    results.missed.extend([] if met else [name])
    print(f"{name:<66}{share:>10.3f}      {target}", flush=True)


def _scores(every, history, donor_source):
    """Skill and coverage for each lake and horizon, over all its test years together."""
    scores = []
    for lake in every:
        for horizon in lake.horizons:
            truth = lake.truth(horizon)
            tested = truth[truth.test]
            years = sorted(set(tested.year))
            if history == FULL:
                spans = [(lake.record, tested)]
            else:
                firsts = [truth.year[truth.year < y].max() if history == ONE else y for y in years]
                spans = [
                    (lake.between(first, year), tested[tested.year == year])
                    for first, year in zip(firsts, years, strict=True)
                ]
            predicted = [
                _predictions(r, lake.target, horizon, days, donor_source(lake, r))
                for r, days in spans
            ]
            forecast, low, high = lake.log_values(np.concatenate(predicted)).T
            forecast = np.where(np.isnan(forecast), tested.latest, forecast)
            inside = tested.peak.between(low - 1e-9, high + 1e-9)
            scores.append((lakes.skill(tested, forecast), inside.mean()))
    return np.array(scores).T


def _predictions(record, target, horizon, days, donor_source):
    """[days, 3]: forecast and range, as `backtest` gives them. NaN for an unanswered day."""
    tracks = {}
    for each in (each for each in HORIZONS if each <= horizon):
        walk = WalkForward(TrainingDays(Mornings(record, target), each), BranchPlan(), donor_source)
        run_walks([walk], newest_day(record))
        tracks[each] = walk.track
    predicted, at = (
        replay(tracks, record[target], horizon),
        tracks[horizon].days.searchsorted(days.day),
    )
    return np.column_stack([predicted.forecast[at], predicted.quantiles[at][:, [LOW80, HIGH80]]])


def _donor_of(lake):
    fitted = snapshots_of(lake.record, lake.target, newest_day(lake.record) + 366, {})
    return Donor(lake.name, False, lake.record[lake.target].variable, Facts(), *fitted)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", nargs="?")

    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
