"""The source "Since the sample": weekly counts that come late, beside a daily sonde."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.explain.drivers import drivers_of
from models.explain.sources import estimate_of_today
from models.forecast.day_inputs import inputs_on
from models.forecast.edits import Address, Edit, Overlay
from models.forecast.outlook import outlook_of
from models.forecast.pruning import apply_overlay
from models.forecast.scale import from_log
from models.forecast.sensors import against_samples
from models.forecast.starting_points import Start
from models.forecast.training.since_sample import robust_slopes
from models.forecast.training.train import train
from tests.lakes import LAST_DAY, TARGET, series

SONDE = "phycocyanin_rfu"
DAYS = LAST_DAY - np.arange(1_100)[::-1]


def lake(sonde_days=1_100):
    """Its latest count is five days old."""
    rng, bloom = np.random.default_rng(0), np.zeros(len(DAYS))
    for day in range(1, len(DAYS)):
        bloom[day] = 0.96 * bloom[day - 1] + rng.normal(0, 0.12)
    counts = 3_000 * 10 ** (bloom + rng.normal(0, 0.1, len(DAYS)))
    pigment, weekly = 10 ** (bloom + rng.normal(0, 0.04, len(DAYS))), (LAST_DAY - DAYS) % 7 == 5
    return {
        TARGET: series(TARGET, DAYS[weekly], counts[weekly], "algae", delay=3),
        SONDE: series(SONDE, DAYS[-sonde_days:], pigment[-sonde_days:]),
    }


def with_sonde_times(record, factor, first, last=LAST_DAY):
    sonde = record[SONDE]
    inside = (sonde.sampled >= first) & (sonde.sampled <= last)
    return record | {SONDE: replace(sonde, value=np.where(inside, factor, 1) * sonde.value)}


def forecast(model, record, overlay=None, **what_if):
    week = model.meta_ensembles[7]
    evaluator = apply_overlay(model, 7, overlay or Overlay()).evaluator
    day_inputs = inputs_on(record, week, LAST_DAY).with_what_if(what_if)
    return outlook_of(week, evaluator, day_inputs, None).forecast


@pytest.fixture(scope="module")
def model():
    return train(lake(), TARGET, LAST_DAY)


@pytest.mark.parametrize("sonde_days", [10, 60, 1_100])
def test_two_days_at_ten_times_double_the_forecast_from_a_sondes_first_weeks(sonde_days):
    record = lake(sonde_days)
    trained = train(record, TARGET, LAST_DAY)
    jumped = with_sonde_times(record, 10, LAST_DAY - 1)
    assert forecast(trained, jumped) >= 2 * forecast(trained, record)


def test_the_sonde_removes_error_between_samples(model):
    def error(trained):
        week = trained.meta_ensembles[7]
        tested = week.samples.days[week.samples.days > DAYS[400]]
        said = week.track.values(week.track.forecast)[week.track.days.searchsorted(tested)]
        peaks = from_log(week.samples.outcome[-len(tested) :], week.offset)
        return np.mean(np.log10(said / peaks) ** 2)

    assert error(model) < 0.7 * error(train({TARGET: lake()[TARGET]}, TARGET, LAST_DAY))


def test_the_estimate_of_today_follows_the_sonde(model):
    week = model.meta_ensembles[7]
    calm, jumped = (
        estimate_of_today(week.evaluator, inputs_on(each, week, LAST_DAY).row)
        for each in (lake(), with_sonde_times(lake(), 4, LAST_DAY - 2))
    )
    assert 10 ** (jumped - calm) == pytest.approx(4, rel=0.2)


@pytest.mark.parametrize("factor", [0.3, 3])
def test_a_probe_that_was_recalibrated_before_the_sample_hardly_moves_the_estimate(model, factor):
    week = model.meta_ensembles[7]
    before, after = (
        estimate_of_today(week.evaluator, inputs_on(each, week, LAST_DAY).row)
        for each in (lake(), with_sonde_times(lake(), factor, LAST_DAY - 45))
    )
    assert after == pytest.approx(before, abs=0.1)


def test_fouled_stretches_in_training_do_not_teach_it_to_ignore_the_sonde():
    fouled = lake()
    for start in DAYS[100:1_000:120]:
        fouled = with_sonde_times(fouled, 20, start, start + 11)
    trained = train(fouled, TARGET, LAST_DAY)
    jumped = with_sonde_times(fouled, 10, LAST_DAY - 1)
    assert forecast(trained, jumped) >= 2 * forecast(trained, fouled)


@pytest.mark.parametrize("fault", ["silent", "zero", "stuck"])
def test_a_dead_probe_sits_out_and_is_not_taken_for_the_end_of_a_bloom(model, fault):
    record, week = lake(), model.meta_ensembles[7]
    sonde = record[SONDE]
    since = sonde.sampled > LAST_DAY - 5
    record[SONDE] = {
        "silent": sonde.only(~since),
        "zero": replace(sonde, value=np.where(since, 0, sonde.value)),
        "stuck": replace(sonde, value=np.where(since, 0.01, sonde.value)),
    }[fault]
    row = inputs_on(record, week, LAST_DAY).row
    is_since = [each.recipe.start is Start.ESTIMATE for each in week.ensembles]
    assert any(is_since) and week.evaluator.sits_out(row)[0][is_since].all()
    assert estimate_of_today(week.evaluator, row) is None
    assert week.evaluator.shares(row).sum() == pytest.approx(1)


def test_a_what_if_on_the_sonde_moves_the_estimate_as_that_reading_would(model):
    week, record = model.meta_ensembles[7], lake()
    supposed = inputs_on(record, week, LAST_DAY).with_what_if({SONDE: 5 * record[SONDE].value[-1]})
    real = inputs_on(with_sonde_times(record, 5, LAST_DAY), week, LAST_DAY)
    assert estimate_of_today(week.evaluator, supposed.row) == pytest.approx(
        estimate_of_today(week.evaluator, real.row)
    )


def test_distrusting_the_sonde_or_pruning_its_roots_takes_the_jump_away(model):
    jumped, week = with_sonde_times(lake(), 10, LAST_DAY - 1), model.meta_ensembles[7]
    distrust = Overlay().after([Edit(0, variable=SONDE)])
    assert forecast(model, jumped, distrust) == forecast(model, lake(), distrust)
    roots = [
        Address(7, e, t, 0)
        for e, ensemble in enumerate(week.ensembles)
        for t in range(len(ensemble.trees))
        if ensemble.sensors
    ]
    pruned = Overlay().after([Edit(0, arcs=tuple(roots))])
    assert forecast(model, jumped, pruned) < 0.5 * forecast(model, jumped)


def test_drivers_add_up_and_give_the_jump_to_the_sonde(model):
    week = model.meta_ensembles[7]
    rows = [
        inputs_on(e, week, LAST_DAY).row for e in (lake(), with_sonde_times(lake(), 10, LAST_DAY))
    ]
    calm, jumped = (drivers_of(week, week.evaluator, row) for row in rows)
    before, after = week.evaluator.predict(np.vstack(rows))
    assert jumped.typical + sum(jumped.effects.values()) == pytest.approx(after)
    assert jumped.effects[SONDE] - calm.effects[SONDE] == pytest.approx(after - before, abs=0.02)


def test_a_pigment_that_is_read_on_the_same_visits_is_no_sensor():
    record = lake()
    record[SONDE] = replace(record[TARGET], variable=record[SONDE].variable)
    assert not any(e.sensors for e in train(record, TARGET, LAST_DAY).meta_ensembles[7].ensembles)


readings = st.dictionaries(st.integers(0, 40), st.integers(0, 1_000), min_size=1)


@given(readings, readings, st.integers(0, 5), st.integers(0, 45))
def test_a_day_sees_nothing_that_was_known_later(samples, sonde, delay, day):
    both = [
        series("x", *zip(*sorted(values.items()), strict=True), delay=wait)
        for values, wait in ((sonde, 0), (samples, delay))
    ]
    then = [each.known_by(day) for each in both]
    expected = np.full((2, 1), np.nan)
    if all(len(each.value) for each in then):
        expected = against_samples(*then, np.array([day]))
    np.testing.assert_array_equal(against_samples(*both, np.array([day])), expected)


def test_robust_slopes_find_the_line_through_wild_rows():
    rng = np.random.default_rng(0)
    terms = rng.normal(size=(300, 1))
    outcome = 0.5 * terms[:, 0] + rng.normal(0, 0.05, 300)
    terms[:30] += 8
    assert robust_slopes(terms, outcome, np.array([0.8]), np.ones(1)) == pytest.approx(
        [0.5], abs=0.05
    )
