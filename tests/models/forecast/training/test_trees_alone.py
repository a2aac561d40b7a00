"""The wheel is the forecast, in any unit, and it is never confident and low beyond experience."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.days import new_year
from models.forecast.day_inputs import inputs_on
from models.forecast.edits import Address, Edit, Overlay
from models.forecast.outlook import outlook_of
from models.forecast.pruning import apply_overlay
from models.forecast.scale import offset_of, spikes_in
from models.forecast.scoring.replay import replay
from models.forecast.training.train import backtest, train
from models.library.donor_pool import DonorPool
from tests.lakes import LAST_DAY, TARGET, series
from tests.library import NO_FACTS, between, donor_of
from tests.reference import lacks_data, start_of, weights_of

WEEKS = new_year(2012) + 7 * np.arange(400)


def outlook_on(model, record, day, horizon=7, overlay=None):
    own = model.meta_ensembles[horizon]
    evaluator = apply_overlay(model, horizon, overlay or Overlay()).evaluator
    return outlook_of(own, evaluator, inputs_on(record, own, day), None)


def times(record, factor):
    return {**record, TARGET: replace(record[TARGET], value=record[TARGET].value * factor)}


def with_value(record, place, value):
    values = record[TARGET].value.copy()
    values[place] = value
    return {**record, TARGET: replace(record[TARGET], value=values)}


@pytest.mark.parametrize("horizon", [7, 14])
def test_a_forecast_is_each_starting_point_moved_by_the_leaves_on_its_paths(model, record, horizon):
    own = model.meta_ensembles[horizon]
    for day in record[TARGET].sampled[-30::6].tolist():
        row, steps = inputs_on(record, own, day).row[0], []
        for ensemble in own.ensembles:
            leaves = []
            for tree in ensemble.trees:
                node = 0
                while tree.column[node] >= 0:
                    goes_left = np.float32(row[tree.column[node]]) <= tree.threshold[node]
                    node = (tree.left if goes_left else tree.right)[node]
                leaves.append(tree.mean[node])
            weights = [tree.weight for tree in ensemble.trees]
            median = np.quantile(leaves, 0.5, weights=weights, method="inverted_cdf")
            steps.append(start_of(own, ensemble, row[None])[0] - row[0] + median)
        present = np.array([not lacks_data(each, row) for each in own.ensembles], float)
        step = steps @ weights_of(own, row[8], present)
        latest = record[TARGET].known_by(day).value[-1]
        expected = (latest + model.offset) * 10**step - model.offset
        assert outlook_on(model, record, day, horizon).forecast == pytest.approx(max(expected, 0))


def test_with_every_ensemble_pruned_the_forecast_is_the_latest_sample(model, record):
    ensembles = range(len(model.meta_ensembles[14].members))
    overlay = Overlay().after(Edit(0, Address(14, e)) for e in ensembles)
    outlook = outlook_on(model, record, LAST_DAY, 14, overlay)
    assert not outlook.has_model
    assert outlook.forecast == pytest.approx(record[TARGET].value[-1])


@pytest.mark.parametrize("factor", [1e-3, 1e-7, 37.3])
@pytest.mark.parametrize("borrows", [False, True])
def test_the_unit_makes_no_difference(record, factor, borrows):
    donors = [donor_of(record)]
    own = between(record, new_year(2019) if borrows else 0, LAST_DAY)

    def quantiles(lake):
        pool = DonorPool(lake, TARGET, NO_FACTS, donors) if borrows else None
        tracks = backtest(lake, TARGET, 14, 2019, donor_source=pool)
        return replay(tracks, lake[TARGET], 14).quantiles[tracks[14].days >= new_year(2019)]

    expected = quantiles(own)
    assert np.isfinite(expected).all()
    found = quantiles(times(own, factor)) / factor
    np.testing.assert_allclose(found, expected, rtol=1e-6, atol=1e-6)


@pytest.mark.parametrize("noise", [0.05, 0.15, 0.3])
@pytest.mark.parametrize("retrained", [False, True])
def test_a_clean_lakes_first_bloom_is_not_forecast_away(noise, retrained):
    values = 55 * 10 ** np.random.default_rng(0).normal(0, noise, 250)
    values[-3:] = 500, 3_000, 9_000
    record = {TARGET: series(TARGET, WEEKS[:250], values)}
    model = train(record, TARGET, WEEKS[249 if retrained else 246])
    for horizon in 7, 14:
        for day, latest in (WEEKS[248], 3_000), (WEEKS[249], 9_000):
            outlook = outlook_on(model, record, day, horizon)
            assert outlook.forecast >= latest / 2
            assert outlook.high80 >= 2 * latest
        assert outlook.chance(10_000) > 0.2


@pytest.mark.parametrize("weeks", [5, 8, 16])
@pytest.mark.parametrize("start", [100, 250])
def test_a_borrowed_first_season_that_keeps_doubling_is_not_forecast_away(record, weeks, start):
    days = new_year(2021) + start + 7 * np.arange(weeks)
    young = {TARGET: series(TARGET, days, np.maximum(7_200 / 2.0 ** np.arange(weeks)[::-1], 50))}
    pool = DonorPool(young, TARGET, NO_FACTS, [donor_of(record)])
    outlook = outlook_on(train(young, TARGET, days[-1], donor_source=pool), young, days[-1])
    assert outlook.forecast >= 3_600
    assert outlook.high80 >= 14_400


@pytest.mark.parametrize("back", [-2, -3, -20])
def test_one_wild_value_is_forecast_as_if_it_had_not_been_sampled(model, record, back):
    wild, target = with_value(record, back, 1e9), record[TARGET]
    without = {**record, TARGET: target.only(target.sampled != target.sampled[back])}
    for horizon in 7, 14:
        found, expected = (outlook_on(model, each, LAST_DAY, horizon) for each in (wild, without))
        np.testing.assert_array_equal(found.quantiles, expected.quantiles)
    retrained = outlook_on(train(wild, TARGET, LAST_DAY), wild, LAST_DAY)
    clean = outlook_on(model, record, LAST_DAY)
    assert retrained.forecast == pytest.approx(clean.forecast, rel=0.5)
    assert retrained.high80 == pytest.approx(clean.high80, rel=0.6)


@given(st.lists(st.one_of(st.just(np.nan), st.floats(0, 9)), min_size=12, max_size=12))
def test_a_spike_stands_far_above_the_samples_on_both_sides(values):
    rows, expected = np.reshape(values, (2, 6)), []
    for number, row in enumerate(rows):
        places = np.flatnonzero(~np.isnan(row))
        for before, place, after in zip(places, places[1:], places[2:], strict=False):
            if row[place] - max(row[before], row[after]) > np.log10(300):
                expected.append((number, place))
    assert list(zip(*spikes_in(rows), strict=True)) == expected


def test_the_offset_is_a_hundredth_of_a_large_value_and_ignores_zeros_and_a_typo():
    assert offset_of(np.array([0, 0, *range(100, 1001, 100), 1e9])) == 10
    assert offset_of(np.array([300, 1e9])) == 3
    assert offset_of(np.zeros(5)) is None


def lake_with(effect, seed):
    rng = np.random.default_rng(seed)
    cause, log_value = rng.normal(size=400), np.full(400, 3.0)
    for week in range(1, 400):
        step = effect * (cause[week - 1] > 0) + rng.normal(0, 0.15)
        log_value[week] = 3 + 0.6 * (log_value[week - 1] - 3) + step
    noise = {g: series(g, WEEKS, rng.normal(size=400), g) for g in ("sonde", "nutrients", "taxa")}
    counts = series(TARGET, WEEKS, 10**log_value, "algae")
    return {TARGET: counts, "cause": series("cause", WEEKS, cause, "weather"), **noise}


def test_a_variable_with_a_strong_effect_is_learnt_in_full():
    record = lake_with(0.5, seed=0)
    own = train(record, TARGET, WEEKS[-1]).meta_ensembles[7]
    day_inputs = inputs_on(record, own, WEEKS[-1])
    low, high = own.evaluator.predict(day_inputs.sweep("cause", np.array([-1.0, 1.0])))
    assert high - low == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_variables_that_are_noise_get_little_weight(seed):
    for own in train(lake_with(0, seed), TARGET, WEEKS[-1]).meta_ensembles.values():
        assert sum(each.weight for each in own.sources if each.recipe.groups) <= 0.03
