"""Would the growth model raise the forecast's skill, as one more starting point for ensembles?"""

import numpy as np
import pandas as pd

from benchmarks.results import report
from models.errors import BloomwheelError
from models.forecast.inputs import OWN
from models.forecast.starting_points import STEP, Start
from models.forecast.training.boosting import boost
from models.growth.lake import fit_lake
from models.import_choices import Choices
from models.record import newest_day
from models.study import growth_trial
from models.study.answers.biology import BLENDED_SHARE
from models.study.options import Options
from models.study.prediction.metrics import measure
from models.study.problems.site_problem import lake_of, our_forecasts
from models.study.progress import unwatched
from store.data.records import load_record
from workflows.data.file_import import file_at, import_files
from workflows.home import require_site

_ENSEMBLES = 4


def lakes(home, data):
    skills = []
    for lake in pd.read_csv(data / "lakes" / "index.csv", dtype=str).itertuples():
        files = [file_at(path) for path in sorted((data / "lakes" / lake.name).glob("*.csv"))]
        import_files(home, lake.name, files, Choices())
        with home.engine.connect() as db:
            record = load_record(db, require_site(db, lake.name))
        try:
            skills += [_skills(record, lake.target, int(days)) for days in lake.horizons.split()]
        except BloomwheelError as error:
            print(f"{lake.name}: {error}")
    table = pd.DataFrame(skills)
    for name, skill in table.items():
        better = (skill > table["the forecast"]).sum()
        report(
            f"Mean skill of {name} (better in {better} of {len(table)})", 100 * skill.mean(), "%"
        )


def _skills(record, target, horizon):
    drivers = growth_trial.drivers_of(record, {})
    lake = lake_of(record, target, newest_day(record), Options(horizon=horizon))
    problem, conditions = growth_trial.with_temperature(lake, drivers)
    history = np.column_stack([problem.rows[:, : len(OWN)], np.arange(len(problem.rows))])
    alone, adjusted = [], []
    for fold in problem.folds:
        start = fit_lake(conditions, fold.train, fold.taught, networks=False).said["kinetics"]
        departure = STEP[Start.LINE] * (fold.taught - start[fold.train])
        steps = [
            boost(history[fold.train, :-1], departure, np.ones(len(departure)), seed).predict(
                history[fold.test]
            )
            for seed in range(_ENSEMBLES)
        ]
        alone.append(start[fold.test])
        adjusted.append(np.maximum(start[fold.test] + np.mean(steps, axis=0), 0))
    rows, trees = problem.tested, np.concatenate(adjusted)
    ours, line = (each[rows] for each in our_forecasts(lake, unwatched))
    said = {
        "the forecast": ours,
        "the seasonal line": line,
        "the growth model": np.concatenate(alone),
        "ensembles started from it": trees,
        "the forecast with a third of them": ours + BLENDED_SHARE * (trees - ours),
    }
    return {name: measure(problem, rows, each)["skill"] for name, each in said.items()}
