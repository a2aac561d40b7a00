from dataclasses import replace

import numpy as np
import pytest

from models.days import new_year
from models.errors import BloomwheelError
from models.forecast.day_inputs import inputs_on
from models.forecast.outlook import outlook_of
from models.forecast.scale import to_log
from models.forecast.scoring.replay import replay
from models.forecast.training import boosting
from models.forecast.training.evidence import Evidence
from models.forecast.training.train import backtest, train
from models.forecast.training.weighting import naive_share_of
from models.record import Series
from store.forecast.versions import to_json
from tests.lakes import LAST_DAY, TARGET, series


def with_another_future(record, day):
    """Values known after `day` change or vanish, corrections arrive, and a variable is added."""
    rng = np.random.default_rng(day)
    changed = {"newcomer": series("newcomer", day + np.arange(1, 99), rng.random(98), "toxins")}
    for name, old in record.items():
        future = old.known > day
        value = np.where(future, rng.random(len(future)) * 1e5, old.value)
        kept = ~future | (rng.random(len(future)) > 0.3)
        fixed = old.sampled[~future][-40::3]
        sampled = np.append(old.sampled[kept], fixed)
        known = np.append(old.known[kept], np.full(len(fixed), day + 1))
        value = np.append(value[kept], np.full(len(fixed), 777.0))
        order = np.argsort(sampled, kind="stable")
        changed[name] = Series(old.variable, sampled[order], known[order], value[order])
    return changed


def delayed(record, days):
    return {**record, TARGET: replace(record[TARGET], known=record[TARGET].sampled + days)}


def said_by(record, day):
    tracks = backtest(record, TARGET, 14, 2018)
    shown = np.isin(tracks[14].days, record[TARGET].sampled) & (tracks[14].days <= day)
    predicted = replay(tracks, record[TARGET], 14)
    return dict(zip(tracks[14].days[shown], predicted.quantiles[shown].tolist(), strict=True))


@pytest.mark.parametrize(
    ("day", "delay"), [(new_year(2019) + 3, 0), (new_year(2019) + 200, 0), (new_year(2020) + 9, 5)]
)
def test_changing_data_after_a_day_changes_nothing_said_up_to_it(record, day, delay):
    record = delayed(record, delay)
    before, after = said_by(record, day), said_by(with_another_future(record, day), day)
    days = [each for each in after if each >= new_year(2018)]
    assert len(days) > 40
    np.testing.assert_allclose([after[d] for d in days], [before[d] for d in days], atol=1e-9)


def test_a_forecast_for_a_past_day_ignores_what_came_later(record, model):
    day, meta_ensemble = LAST_DAY - 300, model.meta_ensembles[7]
    later = with_another_future(record, day)
    np.testing.assert_array_equal(
        inputs_on(later, meta_ensemble, day).row, inputs_on(record, meta_ensemble, day).row
    )


def test_the_backtest_says_what_a_model_trained_that_new_year_would_have_said(record):
    cutoff = new_year(2020)
    model = train({n: s.known_by(cutoff - 1) for n, s in record.items()}, TARGET, cutoff - 1)
    tracks = backtest(record, TARGET, 14, 2020)
    predicted = replay(tracks, record[TARGET], 14)
    for day in record[TARGET].sampled[-12::4].tolist():
        outlook = None
        for each in model.meta_ensembles.values():
            day_inputs = inputs_on(record, each, day)
            outlook = outlook_of(each, each.evaluator, day_inputs, outlook)
        row = np.searchsorted(tracks[14].days, day)
        said = to_log(predicted.quantiles[row], model.offset)
        np.testing.assert_allclose(said, np.maximum(outlook.quantiles, 0), atol=1e-9)


def test_a_late_result_is_unseen_by_model_and_baseline_until_it_arrives(record, model):
    late, meta_ensemble = delayed(record, 3), model.meta_ensembles[7]
    days, values = late[TARGET].sampled[-3:-1], late[TARGET].value[-3:-1]
    levels = to_log(values, model.offset)
    assert inputs_on(late, meta_ensemble, days[1] + 2).row[0, 0] == levels[0]
    assert inputs_on(late, meta_ensemble, days[1] + 3).row[0, 0] == levels[1]
    track = backtest(late, TARGET, 7, 2020)[7]
    row = np.searchsorted(track.days, days[1])
    assert track.rows[row, 0] == to_log(values[0], track.offset[row])


def test_every_group_has_a_source_and_no_two_ensembles_are_the_same(model):
    for meta_ensemble in model.meta_ensembles.values():
        conditions = {e.recipe.groups for e in meta_ensemble.ensembles if e.average is not None}
        assert conditions >= {(), *((group,) for group in model.groups)}
        fits = {ensemble.trees[0].mean.tobytes() for ensemble in meta_ensemble.ensembles}
        assert len(fits) == len(meta_ensemble.ensembles)
        assert sum(member.weight for member in meta_ensemble.members) == pytest.approx(1)


def test_the_group_that_holds_the_signal_gets_the_most_weight():
    rng = np.random.default_rng(0)
    days = new_year(2012) + 7 * np.arange(400)
    cause = rng.normal(size=400)
    record = {
        "counts": series("counts", days, 10 ** (3 + np.roll(cause, 1) / 2), "algae"),
        "cause": series("cause", days, cause, "nutrients"),
        "noise": series("noise", days, rng.normal(size=400), "weather"),
    }
    members = train(record, "counts", days[-1]).meta_ensembles[7].members
    assert sum(m.weight for m in members if "nutrients" in m.ensemble.recipe.groups) > 0.8


def test_a_model_that_loses_to_the_naive_forecast_leans_on_it():
    outcome, days = np.arange(20.0), 30 * np.arange(20)
    evidence = Evidence(days, days, outcome, outcome, {}, {})
    assert naive_share_of(outcome + 0.1, outcome + 1, evidence) == 0
    assert naive_share_of(outcome + 1, outcome - 0.25, evidence) == pytest.approx(0.8)
    one_bad_day = np.where(days == 0, 9, 0.1)
    assert naive_share_of(outcome + one_bad_day, outcome + 0.2, evidence) == 0

    rng = np.random.default_rng(3)
    days = new_year(2012) + 7 * np.arange(300)
    walk = {"counts": series("counts", days, 10 ** (5 + rng.normal(0, 0.1, 300).cumsum()))}
    meta_ensemble = train(walk, "counts", days[-1]).meta_ensembles[7]
    assert meta_ensemble.naive_share >= 0.5
    assert meta_ensemble.evaluator.shares(meta_ensemble.typical[:1]).sum() <= 0.5


@pytest.mark.parametrize("gap", [1, 7, 14, 21])
def test_a_lone_series_trains_at_any_usual_sampling_interval(gap):
    days = new_year(2015) + gap * np.arange(60)
    record = {"counts": series("counts", days, np.random.default_rng(gap).random(60) * 1000)}
    for each in train(record, "counts", days[-1]).meta_ensembles.values():
        day_inputs = inputs_on(record, each, days[-1])
        outlook = outlook_of(each, each.evaluator, day_inputs, None)
        assert outlook.low80 <= outlook.forecast <= outlook.high80 < 1e5


def test_a_backtest_takes_any_year_and_refuses_only_a_record_that_is_too_short(record):
    short = {TARGET: record[TARGET].only(np.arange(10))}
    with pytest.raises(BloomwheelError, match="Too little history"):
        backtest(short, TARGET, 7, 2016)
    assert len(backtest(record, TARGET, 7, 2016)[7].days)


def test_training_repeats_exactly_with_threads_or_kept_fits(record, monkeypatch):
    boosting._fit.cache_clear()
    alone = to_json(train(record, TARGET, LAST_DAY))
    kept = len(boosting._fit.cache)
    assert to_json(train(record, TARGET, LAST_DAY)) == alone
    assert len(boosting._fit.cache) == kept > 0

    boosting._fit.cache_clear()
    monkeypatch.setattr("models.forecast.training.train._DAYS_FOR_THREADS", 0)
    assert to_json(train(record, TARGET, LAST_DAY)) == alone
