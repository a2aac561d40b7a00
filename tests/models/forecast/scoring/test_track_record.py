from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, mean_squared_error

from models.alerts.levels import AlertLevel
from models.explain.verdict import verdict
from models.forecast.error_distribution import (
    HIGH80,
    LOW80,
    chance_of_reaching,
    error_distribution_of,
)
from models.forecast.scale import to_log
from models.forecast.scoring.onsets import Onset, days_at_level, events_of
from models.forecast.scoring.replay import replay
from models.forecast.scoring.track_record import Baseline, track_record
from tests.lakes import LAST_DAY, TARGET, series


def test_scores_agree_with_scikit_learn(model, record):
    tracks = {horizon: each.track for horizon, each in model.meta_ensembles.items()}
    level = AlertLevel("Caution", 1000, "", TARGET)
    found = track_record(tracks, record[TARGET], 7, 0, LAST_DAY, [level], model.offset)
    rows = np.searchsorted(tracks[7].days, found.days)
    latest = record[TARGET].value[np.searchsorted(record[TARGET].sampled, found.days, "right") - 1]
    ours, naive = (
        mean_squared_error(found.outcome, predicted)
        for predicted in (found.forecast, np.log10(latest / model.offset + 1))
    )
    assert found.overall.skill[Baseline.NAIVE] == pytest.approx(1 - ours / naive)
    assert found.skill_interval[0] < 1 - ours / naive < found.skill_interval[1]
    assert sum(score.days for score in found.by_year.values()) == len(found.days)
    assert 0.7 < found.overall.coverage < 0.95

    threshold = float(to_log(1000, model.offset))
    quantiles = to_log(replay(tracks, record[TARGET], 7).quantiles[rows], model.offset)
    chances = [chance_of_reaching(each, threshold) for each in quantiles]
    brier = brier_score_loss(found.outcome >= threshold, chances)
    assert found.levels[0].brier == pytest.approx(brier)
    assert "is a better guide" in verdict(replace(found, skill_interval=(0.01, 0.4)))
    assert "unproven" in verdict(replace(found, skill_interval=(-0.01, 0.4)))
    assert f"{1 - ours / naive:.0%} better" in verdict(found)


def test_a_record_with_nothing_to_score_says_not_to_rely_on_it(model, record):
    tracks = {7: model.meta_ensembles[7].track}
    nothing = track_record(tracks, record[TARGET], 7, LAST_DAY - 30, LAST_DAY, [], model.offset)
    assert verdict(nothing).startswith("Do not rely")


def test_the_range_recovers_errors_whose_size_depends_on_the_level():
    rng = np.random.default_rng(0)
    rows = np.zeros((3000, 8))
    rows[:, 0], rows[:, 7] = rng.choice([1, 4], 3000), rng.integers(1, 366, 3000)
    errors = rng.normal(0, rows[:, 0] / 10)
    quantiles = error_distribution_of(np.arange(3000), np.arange(3000), rows, errors).quantiles(
        rows, np.zeros(3000)
    )
    for level in (1, 4):
        width = (quantiles[:, HIGH80] - quantiles[:, LOW80])[rows[:, 0] == level].mean()
        assert width == pytest.approx(2 * 1.2816 * level / 10, rel=0.45)
    inside = (errors > quantiles[:, LOW80]) & (errors < quantiles[:, HIGH80])
    assert inside.mean() == pytest.approx(0.8, abs=0.03)


def test_onsets_are_counted_once_as_caught_missed_or_unwatched():
    days = np.array([*range(0, 211, 7), 300, 307])
    high = {35, 42, 56, 140, 300}
    counts = series("counts", days, [5000 if day in high else 10 for day in days])
    warned = np.isin(days, [21, 28, 35, 63, 98, 105])
    events = events_of(days_at_level(counts, 1000), 14, days, warned)
    assert events.onsets == (Onset(35, True, 14), Onset(140, True, 0), Onset(300, False, 0))
    assert (events.caught, events.missed, events.unwatched) == (1, 1, 1)
    # The warning on day 63 trails a bloom. Those on days 98 and 105 are one false alarm.
    assert events.false_alarms == (98,)
