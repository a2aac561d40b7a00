"""Starting points: the simple forecasts that an ensemble's trees then adjust."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from models.arrays import Floats, Ints
from models.days import YEAR
from models.forecast.inputs import COLUMN, InputKind
from models.json_keys import json_keys


class Start(StrEnum):
    LATEST = "latest"
    LINE = "line"
    BORROWED = "borrowed"  # a donor's seasonal line, rescaled to this site
    TABLE = "table"  # the average outcome in the table that came with an uploaded ensemble


LOCAL_STARTS = (Start.LATEST, Start.LINE)


class Naive(StrEnum):
    """The two forecasts that need no model. Skill is measured against the better one."""

    LATEST = "latest"
    RECENT_PEAK = (
        "recent_peak"  # the highest log value in the horizon that ends at the latest sample
    )

    def predict(self, rows: Floats) -> Floats:
        if self is Naive.LATEST:
            return latest_log_value(rows)
        return latest_log_value(rows) - np.minimum(rows[..., COLUMN[InputKind.OVER_RECENT_PEAK]], 0)


# The share of a past departure that the trees are asked to learn. What the line leaves
# unexplained is mostly noise, so patterns found in it come back weaker in later years.
STEP = {Start.LATEST: 1.0, Start.LINE: 0.6, Start.BORROWED: 0.6, Start.TABLE: 1.0}


# The line is a ridge regression on the change from the latest log value, written as a prior on each
# coefficient. docs/method.md says how the constants were chosen.
_TERMS = (
    InputKind.LOG_VALUE,
    InputKind.SINCE_PREVIOUS,
    InputKind.OVER_MONTH_LOW,
    InputKind.OVER_YEAR_MEAN,
    InputKind.OVER_RECENT_PEAK,
)
_TERM_COLUMNS = np.array([COLUMN[kind] for kind in _TERMS])
# A sample below the recent peak may be a lull. One above it is simply the new peak.
_TERM_CEILING = np.array([np.inf, np.inf, np.inf, np.inf, 0])
_PRIOR_SPREAD = np.array([0.17, 0.12, 0.2, 0.12, 0.05])
# A lone weekly sample is noisy, so part of its last move is expected to reverse.
_PRIOR_MEAN = np.array([0, -0.2, 0, 0, -0.2])
_CYCLES = np.arange(1.0, 9.0)
_CYCLE_SPREAD = np.tile(0.35 * _CYCLES**-0.8 * np.exp(-((_CYCLES / 5) ** 2) / 2), 2)
_INTERCEPT_SPREAD = 3.0
_ANGLES = np.outer(np.arange(366), _CYCLES) * 2 * np.pi / YEAR
_HARMONICS = np.hstack([np.sin(_ANGLES), np.cos(_ANGLES)])


@json_keys("history season")
@dataclass(frozen=True, eq=False)
class SeasonalLine:
    """The seasonal line: latest log value + a term from recent history + a term from the season."""

    history: Floats  # one coefficient a term
    season: Floats  # one offset for each day of the year, indexed from 1

    def predict(self, rows: Floats, season_from: Floats | None = None) -> Floats:
        season = self.season[_day_of_year(rows if season_from is None else season_from)]
        return np.maximum(latest_log_value(rows) + _terms(rows) @ self.history + season, 0)


NO_CHANGE = SeasonalLine(np.zeros(len(_TERMS)), np.zeros(len(_HARMONICS)))


def constant_line(log_value: float) -> SeasonalLine:
    cancels_latest = np.where(COLUMN[InputKind.LOG_VALUE] == _TERM_COLUMNS, -1.0, 0.0)
    return SeasonalLine(cancels_latest, np.full(len(_HARMONICS), log_value))


def starting_log_values(start: Start, line: SeasonalLine, rows: Floats) -> Floats:
    return line.predict(rows) if start is Start.LINE else latest_log_value(rows)


def latest_log_value(rows: Floats) -> Floats:
    return rows[..., COLUMN[InputKind.LOG_VALUE]]


def samples_a_week(days: Ints) -> float:
    return max(1.0, 7 / float(np.median(np.diff(days)))) if len(days) > 1 else 1.0


def fit_line(rows: Floats, outcome: Floats, weight: Floats, days: Ints) -> SeasonalLine:
    # Daily rows overlap and move together, so they carry far less evidence than their number.
    density = samples_a_week(days)
    prior = _PRIOR_MEAN / density
    terms = _terms(rows)
    change = outcome - latest_log_value(rows)
    spread = np.concatenate([_PRIOR_SPREAD / max(change.std(), 1e-3), _CYCLE_SPREAD])
    design = np.hstack([terms, _HARMONICS[_day_of_year(rows)]])
    centre = design.mean(axis=0)
    scaled = np.column_stack([(design - centre) * spread, np.full(len(rows), _INTERCEPT_SPREAD)])
    weighted = scaled.T * (weight / weight.mean())
    penalty = density**1.75 * np.eye(scaled.shape[1])
    solved = np.linalg.solve(weighted @ scaled + penalty, weighted @ (change - terms @ prior))
    slopes = solved[:-1] * spread
    intercept = solved[-1] * _INTERCEPT_SPREAD - centre @ slopes
    return SeasonalLine(
        prior + slopes[: len(_TERMS)], intercept + _HARMONICS @ slopes[len(_TERMS) :]
    )


def _terms(rows: Floats) -> Floats:
    return np.minimum(rows[..., _TERM_COLUMNS], _TERM_CEILING)


def _day_of_year(rows: Floats) -> Ints:
    return np.rint(rows[..., COLUMN[InputKind.DAY_OF_YEAR]]).astype(np.int64)
