from dataclasses import replace
from datetime import date

import numpy as np

from models.alerts.levels import AlertLevel
from models.days import to_day
from models.season import Season, blooms_in_southern_summer, season_holding, summarise_season
from tests.lakes import series

LEVEL = AlertLevel("Watch", 10, "", "counts")
JUNE = to_day(date(2020, 6, 1))


def test_onset_peak_and_days_above_a_level_by_hand():
    days = JUNE + np.array([0, 7, 14, 21, 49, 56, 63])
    known = replace(
        series("counts", days, [1, 10, 80, 30, 20, 50, 2]),
        censored=np.array([0, 0, 0, 0, 0, -1, 0]),
    )
    summary = summarise_season(known, Season(2020, False), [LEVEL], 366)
    (at,) = summary.levels
    assert (summary.peak.value, summary.peak.sampled) == (80, JUNE + 14)  # not the "<100"
    assert (at.onset, at.last_below, at.samples, at.inconclusive) == (JUNE + 7, JUNE, 4, 1)
    assert at.days == 7 + 7 + 14 + 7
    assert (summary.gaps, summary.is_thin) == (((JUNE + 22, JUNE + 48),), True)


def test_a_season_under_way_compares_with_others_to_the_same_date():
    known = series("counts", JUNE + 7 * np.arange(10), np.arange(10))
    summary = summarise_season(
        known, Season(2020, False), [], JUNE + 15 - Season(2020, False).first
    )
    assert (summary.samples, summary.peak.value, summary.gaps) == (3, 2, ())


def test_a_southern_season_runs_from_july_to_june():
    days = JUNE + 7 * np.arange(200)
    known = series("counts", days, 2 - np.cos(2 * np.pi * (days - JUNE - 45) / 365.25))
    assert [blooms_in_southern_summer(known, each) for each in (None, 40, -40)] == [
        True,
        False,
        True,
    ]
    season = season_holding(to_day(date(2020, 12, 25)), True)
    assert (str(season), season.first, season.last) == (
        "2020–21",
        JUNE + 30,
        to_day(date(2021, 6, 30)),
    )
