"""What an ensemble's trees step from: the latest sample, unless it was made some other way."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from models.arrays import Floats
from models.forecast.inputs import COLUMN, InputKind, day_of_year_in, latest_log_value


class Start(StrEnum):
    LATEST = "latest"
    ESTIMATE = "estimate"  # of today's value, from sensors: the source "Since the sample"
    AVERAGE = "average"  # the site's average peak: the conditions, which do not read the target
    BORROWED = "borrowed"  # the latest sample too. In the first release, the donor's seasonal line
    TABLE = "table"  # the average outcome in the table that came with an uploaded ensemble
    LINE = "line"  # the seasonal line, in a model that the first release trained


LOCAL_STARTS = (Start.LATEST, Start.ESTIMATE, Start.AVERAGE, Start.LINE)
LINE_STEP = 0.6  # the share of each departure from the seasonal line that its trees learnt


class Naive(StrEnum):
    """The two forecasts that need no model. Skill is measured against the better one."""

    LATEST = "latest"
    RECENT_PEAK = "recent_peak"  # the highest sample in the horizon that ends at the latest one

    def predict(self, rows: Floats) -> Floats:
        if self is Naive.LATEST:
            return latest_log_value(rows)
        return latest_log_value(rows) - np.minimum(rows[..., COLUMN[InputKind.OVER_RECENT_PEAK]], 0)


_TERMS = (
    InputKind.LOG_VALUE,
    InputKind.SINCE_PREVIOUS,
    InputKind.OVER_MONTH_LOW,
    InputKind.OVER_YEAR_MEAN,
    InputKind.OVER_RECENT_PEAK,
)
_TERM_COLUMNS = np.array([COLUMN[kind] for kind in _TERMS])
_TERM_CEILING = np.array([np.inf, np.inf, np.inf, np.inf, 0])


@dataclass(frozen=True, eq=False)
class SeasonalLine:
    """The latest log value + a term from recent history + a term from the season."""

    history: Floats  # one coefficient a term
    season: Floats  # one step for each day of the year, indexed from 1

    def predict(self, rows: Floats) -> Floats:
        season = self.season[day_of_year_in(rows)]
        terms = np.minimum(rows[..., _TERM_COLUMNS], _TERM_CEILING)
        return np.maximum(latest_log_value(rows) + terms @ self.history + season, 0)


def constant_line(log_value: float) -> SeasonalLine:
    cancels_latest = np.where(COLUMN[InputKind.LOG_VALUE] == _TERM_COLUMNS, -1.0, 0.0)
    return SeasonalLine(cancels_latest, np.full(366, log_value))
