"""What the default model would have said in earlier years."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.days import new_year
from models.errors import BloomwheelError
from models.forecast import training
from models.forecast.replay import replay
from models.forecast.spread import HIGH80, LOW80
from models.forecast.target import HORIZONS, peaks, to_value
from models.forecast.training import Progress
from store import records
from workflows.home import Home, require_site
from workflows.training import find_target


@dataclass(frozen=True, eq=False)
class Backtest:
    """In the target's unit, for each day on which it was measured. NaN where there is no value."""

    days: Ints
    forecast: Floats
    low80: Floats
    high80: Floats
    observed: Floats


def backtest_site(
    home: Home, site_name: str, target: str, horizon: int, first_year: int, progress: Progress
) -> Backtest:
    if horizon not in HORIZONS:
        raise BloomwheelError(f"There is no {horizon}-day forecast. Choose 7 or 14.")
    with home.engine.connect() as db:
        record = records.load_record(db, require_site(db, site_name))
    series = record[find_target(record, target)]
    tracks = training.backtest(record, series.variable.name, horizon, first_year, progress)
    said, days = replay(tracks, series, horizon), tracks[horizon].days
    shown = np.isin(days, series.sampled) & (days >= new_year(first_year))
    observed = peaks(series, days, horizon, int(series.known.max()) + horizon)
    levels = (said.level, said.quantiles[:, LOW80], said.quantiles[:, HIGH80], observed)
    return Backtest(days[shown], *(to_value(level[shown]) for level in levels))
