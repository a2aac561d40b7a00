from dataclasses import replace

import numpy as np
import pytest

from models.errors import BloomwheelError
from models.forecast.inputs import InputKind
from models.forecast.scoring.track_record import track_record
from models.forecast.training import train
from models.forecast.training.weighting import skill
from models.progress import ignore_progress
from models.study.community.indicators import choose_offer
from models.study.community.taxa import taxa_at_site, taxa_series
from models.study.options import Options
from models.study.prediction.leaderboard import by_fold, predict_folds
from models.study.prediction.learners import FOR_AMOUNTS, FOR_CLASSES
from models.study.prediction.metrics import scores
from models.study.problems.problem import prepare
from models.study.problems.site_problem import our_forecasts, site_problem_of
from tests.lakes import LAST_DAY, TARGET, series
from tests.samples import guild_counts

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def scrambled(each, day):
    """The series with every value that arrives from `day` on changed."""
    noise = np.random.default_rng(0).uniform(0.2, 5, len(each.value))
    return replace(each, value=np.where(each.known >= day, each.value * noise, each.value))


@pytest.mark.parametrize("classes", [False, True])
def test_no_model_on_the_leaderboard_sees_the_future(record, classes):
    options, names = Options(above_mean=classes), FOR_CLASSES if classes else FOR_AMOUNTS
    lake = site_problem_of(record, TARGET, LAST_DAY, options)
    fold = lake.problem.folds[1]
    day = lake.days[fold.test[2]] + 1
    changed = site_problem_of(
        {n: scrambled(s, day) for n, s in record.items()}, TARGET, LAST_DAY, options
    )
    before, after = (
        predict_folds(replace(each.problem, folds=each.problem.folds[1:2]), names, ignore_progress)
        for each in (lake, changed)
    )
    assert lake.days[fold.train].max() + 7 < fold.cutoff <= lake.days[fold.test].min()
    assert changed.threshold == lake.threshold
    for name in names:
        np.testing.assert_allclose(after[name][0][:3], before[name][0][:3], err_msg=name)
        assert not np.allclose(after[name][0], before[name][0])


def test_our_skill_on_the_leaderboard_is_the_track_records_on_the_same_mornings(record):
    lake = site_problem_of(record, TARGET, LAST_DAY, Options())
    problem = lake.problem
    ours = scores(problem, problem.folds, by_fold(problem, our_forecasts(lake, ignore_progress)[0]))
    tracks = train.backtest(record, TARGET, 7, 2019)
    theirs = track_record(
        tracks, record[TARGET], 7, problem.folds[0].cutoff, LAST_DAY, [], problem.offset
    )
    same = np.isin(theirs.days, lake.days)
    expected = skill(theirs.forecast[same], theirs.naive[same], theirs.outcome[same])
    assert ours["skill"].value == pytest.approx(expected, abs=0.01)


def test_offered_taxa_are_chosen_without_any_later_count():
    counts, days = guild_counts(90)[0], LAST_DAY - 7 * np.arange(90)[::-1]
    taxa = [series(name, days, values, "taxa", delay=3) for name, values in counts.items()]
    offer = choose_offer(taxa, LAST_DAY + 3, raw=False)
    assert offer.chosen_on == days[29] + 3
    later = [scrambled(each, offer.chosen_on + 1) for each in reversed(taxa)]
    mixed = [
        replace(own, value=np.where(own.known > offer.chosen_on, other.value, own.value))
        for own, other in zip(taxa, later, strict=True)
    ]
    assert choose_offer(mixed, LAST_DAY + 3, raw=False) == offer


def test_a_short_record_or_a_level_never_reached_is_refused(record):
    with pytest.raises(BloomwheelError, match="only one class"):
        site_problem_of(record, TARGET, LAST_DAY, Options(above=1e9))
    short = {TARGET: series(TARGET, LAST_DAY - 7 * np.arange(20)[::-1], range(20))}
    with pytest.raises(BloomwheelError, match="Too little history"):
        site_problem_of(short, TARGET, LAST_DAY, Options())


def test_only_organisms_are_taxa_and_gaps_in_their_counts_are_noted():
    days = LAST_DAY - 7 * np.arange(12)[::-1]
    record = {
        f"{group}{place}": series(f"{group}{place}", days[place:], range(1, 13 - place), group)
        for group in ("nutrients", "diatoms")
        for place in range(5)
    }
    with pytest.raises(BloomwheelError, match="or choose from diatoms"):
        taxa_series(record, "cells", "nutrients")
    taxa = taxa_at_site(taxa_series(record, "cells", "diatoms"), LAST_DAY)
    assert taxa.notes == ["Counted 10 empty cells as zero."]


def test_excluded_values_are_not_trained_on_but_are_read_on_the_days_that_are_scored(record):
    name = "water_temp_c"
    seen = replace(record[name], value=np.where(record[name].sampled % 100 < 30, 99, 1.0))
    cleaned = replace(seen.only(seen.value < 99), unrevised=seen)
    lake = site_problem_of({**record, name: cleaned}, TARGET, LAST_DAY, Options())
    column = np.array([lake.column(name, InputKind.LATEST)])
    prepared = prepare(replace(lake.problem, naive=None), lake.problem.folds[-1], column)
    assert (set(prepared.train.flat), set(prepared.test.flat)) == ({1}, {1, 99})
