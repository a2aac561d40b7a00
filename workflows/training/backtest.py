"""What the default model would have forecast in earlier years."""

from dataclasses import dataclass

import numpy as np

from models.alerts.levels import AlertLevel
from models.arrays import Floats, Ints
from models.days import new_year, today
from models.errors import BloomwheelError
from models.forecast.error_distribution import HIGH80, LOW80
from models.forecast.model import PastForecasts
from models.forecast.scoring.replay import replay
from models.forecast.scoring.track_record import TrackRecord, scoring_offset, track_record
from models.forecast.target import HORIZONS, peaks
from models.forecast.training import train
from models.progress import Progress
from models.record import Series, newest_day
from store.alerts import levels
from store.data import records
from store.data.lake_records import with_lake
from workflows.forecast.targets import find_target
from workflows.home import Home
from workflows.library.donors import donor_pool_for_backtest
from workflows.sites import read_site


@dataclass(frozen=True, eq=False)
class Backtest:
    target: Series
    horizon: int
    first_day: int
    as_of: int
    tracks: dict[int, PastForecasts]
    levels: tuple[AlertLevel, ...]

    def day_by_day(self) -> tuple[Ints, Floats]:
        """Return the days on which the target was measured, and [days, 4] values in its unit.

        The values are the forecast, its 80% range and the observed peak, NaN where there is none.
        """
        days = self.tracks[self.horizon].days
        predicted = replay(self.tracks, self.target, self.horizon)
        observed = peaks(self.target, days, self.horizon, self.as_of)
        table = np.column_stack(
            [predicted.forecast, predicted.quantiles[:, [LOW80, HIGH80]], observed]
        )
        shown = np.isin(days, self.target.as_seen.sampled) & (days >= self.first_day)
        return days[shown], table[shown]

    def scored(self) -> TrackRecord | None:
        offset = scoring_offset(self.target)
        return track_record(
            self.tracks, self.target, self.horizon, self.first_day, self.as_of, self.levels, offset
        )


def backtest_site(
    home: Home,
    site_name: str,
    target: str,
    horizon: int,
    first_year: int,
    progress: Progress,
    borrow: bool = False,
) -> Backtest:
    if horizon not in HORIZONS:
        raise BloomwheelError(f"There is no {horizon}-day forecast. Choose 7 or 14.")
    with read_site(home, site_name) as (db, site):
        record, every_level = records.load_record(db, site), levels.levels_of(db, site)
        name = find_target(record, target)
        record = with_lake(db, site, record, name)
        donor_pool = donor_pool_for_backtest(db, site, record, name) if borrow else None
    return Backtest(
        target=record[name],
        horizon=horizon,
        first_day=new_year(first_year),
        as_of=min(newest_day(record), today()),
        tracks=train.backtest(record, name, horizon, first_year, progress, donor_pool),
        levels=tuple(level for level in every_level if level.variable == name),
    )
