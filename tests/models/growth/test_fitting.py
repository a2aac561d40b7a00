from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ingest.tables.sample_table import read_samples
from models.errors import BloomwheelError
from models.forecast.scale import to_log
from models.growth import batch
from models.growth.batch import estimate_parameters, simulate_readings
from models.growth.cultures import cultures_in
from models.growth.fitting import half_widths, solve
from models.growth.kinetics import Forcing, Physiology, grow
from models.growth.lake import Conditions, fit_lake
from models.growth.network import search_network
from models.progress import ignore_progress
from models.study.growth_trial import try_on_cultures
from models.study.options import Options
from tests.samples import KINETICS, batch_cultures, csv_of, idle_cultures


def cultures_of(table, **options):
    return cultures_in(read_samples(csv_of(table)), Options(**options))


@pytest.fixture
def small_networks(monkeypatch):
    monkeypatch.setattr(batch, "NETWORK_SIZES", (1,))
    monkeypatch.setattr(batch, "CORRECTION_SIZES", (1,))


def test_a_straight_line_gets_its_textbook_fit_and_interval():
    x = np.arange(12.0)
    y = 2 + 0.5 * x + np.random.default_rng(0).normal(size=12)

    def residuals(sets):
        return sets[:, :1] + sets[:, 1:] * x - y

    point, line = solve(residuals, np.zeros(2), np.zeros(2), 0, 50), stats.linregress(x, y)
    assert point == pytest.approx([line.intercept, line.slope], rel=1e-4)
    expected = stats.t.isf(0.025, 10) * np.array([line.intercept_stderr, line.stderr])
    assert half_widths(residuals, point, np.zeros(12, int), 0) == pytest.approx(expected, rel=1e-4)


def test_the_search_takes_the_hidden_units_that_a_wave_needs():
    inputs = np.linspace(-3, 3, 90)[:, None]
    wave = np.sin(1.5 * inputs[:, 0])
    validation = np.arange(90) % 3 == 1
    network = search_network((1, 4), inputs, lambda each: each(inputs) - wave, validation, 0.01)
    assert network.hidden == 4
    np.testing.assert_allclose(network(inputs)[0], wave, atol=0.05)


@pytest.mark.parametrize("biomass_from", [0, 1])
def test_cultures_grow_as_scipy_integrates_them(biomass_from):
    cultures = cultures_of(batch_cultures(noise=0, biomass_from=biomass_from))
    *kinetic, product = KINETICS.values()
    predicted = simulate_readings(cultures, np.array([[*np.log(kinetic), product]]))[0]
    np.testing.assert_allclose(predicted, cultures.value, atol=0.2)


def test_planted_kinetics_are_recovered_inside_narrow_intervals():
    cultures = cultures_of(batch_cultures())
    estimates = estimate_parameters(cultures)
    for estimate, truth in zip(estimates, KINETICS.values(), strict=True):
        assert estimate.low < truth < estimate.high < 2 * estimate.low


def test_a_yield_does_not_depend_on_the_products_unit():
    table = batch_cultures()
    cultures = cultures_of(table.assign(acid=1e4 * table["acid"]))
    found = estimate_parameters(cultures)[-1]
    assert found.value == pytest.approx(1e4 * KINETICS["product"], rel=0.01)


def test_intervals_hold_the_truth_although_the_first_readings_are_noisy_too():
    held = []
    for seed in range(6):
        estimates = estimate_parameters(cultures_of(batch_cultures(4, noise=0.05, seed=seed)))
        held += [
            e.low < truth < e.high for e, truth in zip(estimates, KINETICS.values(), strict=False)
        ]
    assert np.mean(held) >= 0.85


def test_a_lag_is_found_and_leaves_the_rate_as_it_is():
    rate, *_, lag = estimate_parameters(cultures_of(batch_cultures(4, lag=3)))
    assert (lag.name, lag.value) == ("Lag", pytest.approx(3, abs=0.1))
    assert rate.value == pytest.approx(KINETICS["rate"], rel=0.05)


def test_each_strain_gets_its_own_rate_without_a_substrate(small_networks):
    days, rng = np.arange(0, 24, 2), np.random.default_rng(0)
    logistic = {rate: 2 / (1 + 39 * np.exp(-rate * days)) for rate in (0.3, 0.6)}
    table = pd.concat(
        pd.DataFrame({"Strain": f"at {rate}", "Day": days, "OD750": od * rng.normal(1, 0.005, 12)})
        for rate, od in logistic.items()
    )
    trial = try_on_cultures(cultures_of(table), ignore_progress)
    rates = {e.strain: e.value for e in trial.estimates if e.name == "Maximum growth rate"}
    assert rates == pytest.approx({"at 0.3": 0.3, "at 0.6": 0.6}, rel=0.05)
    assert trial.beats_chance


def test_flasks_in_which_nothing_grows_do_not_beat_chance(small_networks):
    assert not try_on_cultures(cultures_of(idle_cultures(0).head(16)), ignore_progress).beats_chance


def test_the_substrate_is_the_column_that_is_used_up_and_never_a_condition():
    table = batch_cultures(2).assign(pH=lambda t: 8 - t["time"] / 6, salt=3.0)
    cultures = cultures_of(table[["run", "time", "biomass", "pH", "salt", "acid", "sugar"]])
    assert cultures.series == ["biomass", "sugar", "acid"]
    with pytest.raises(BloomwheelError, match='"acid" is not used up'):
        cultures_of(table, substrate="acid")


def test_one_run_leaves_inhibition_open_but_not_the_yield():
    cultures = cultures_of(batch_cultures(runs=1, noise=0.1))
    _, _, inhibition, cell_yield, _ = estimate_parameters(cultures)
    assert (inhibition.pinned, cell_yield.pinned) == (False, True)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (batch_cultures(1).head(4), "Too few rows"),
        (batch_cultures(1).head(1), "Too few rows"),
        (batch_cultures().rename(columns={"biomass": "goo"}), "Say which columns"),
        (batch_cultures().drop(columns="run"), "Line 12 repeats an earlier time"),
        (batch_cultures().rename(columns={"run": "jar"}).sort_values("time"), "Line 3 repeats"),
        (batch_cultures().assign(run=lambda t: t["run"].where(t["time"] == 0)), "empty on line 3"),
    ],
)
def test_cultures_that_cannot_be_fitted_get_a_clear_message(table, message):
    with pytest.raises(BloomwheelError, match=message):
        cultures_of(table)


def test_a_replicate_number_names_a_run_with_its_strain_and_is_not_the_substrate():
    table = batch_cultures(4).drop(columns="run")
    table.insert(0, "replicate", np.repeat([1, 2, 1, 2], 10))
    table.insert(0, "strain", np.repeat(["wild", "mutant"], 20))
    cultures = cultures_of(table)
    assert cultures.runs == ["mutant 1", "mutant 2", "wild 1", "wild 2"]
    assert cultures.series == ["biomass", "sugar", "acid"]


def test_duplicate_readings_are_averaged_with_a_note():
    table = batch_cultures(1)
    twice = table.loc[table.index.repeat(2)].assign(acid=lambda t: t["acid"] * ([0.5, 1.5] * 10))
    cultures = cultures_of(twice)
    np.testing.assert_allclose(cultures.value, cultures_of(table).value)
    assert cultures.notes == ["Averaged 30 readings with others of the same time."]


def test_a_lake_gives_up_its_planted_physiology_and_later_days_change_nothing():
    rng, cell = np.random.default_rng(0), Physiology(best_temperature=21, loss=0.15)
    warmth, light, food, log_value = rng.uniform([5, 5, 2, 2], [32, 25, 40, 4.8], (260, 4)).T
    peaks = []
    for day in range(260):
        week = Forcing(*(np.full(7, each) for each in (warmth[day], light[day], 0, 0, 0)))
        peaks.append(grow(cell, week, 10 ** log_value[day] - 1, food[day])[0][-1])
    truth, train = to_log(peaks, 1.0), np.arange(200)
    given = Conditions(
        7 * np.arange(260), log_value, warmth, light, food, 7, ("cells/mL", "MJ", "µg/L")
    )
    fit, estimates = fit_lake(given, train, truth[train] + rng.normal(0, 0.02, 200), networks=False)
    found = {each.name: each.value for each in estimates}
    assert (found["Best temperature"], found["Loss rate"]) == pytest.approx((21, 0.15), rel=0.07)
    np.testing.assert_allclose(fit.predicted["kinetics"][200:], truth[200:], atol=0.08)

    later = np.where(np.arange(260) > 230, 3.0, 1.0)
    changed = replace(
        given, log_value=log_value * later, light=light * later, phosphorus=food * later
    )
    before, after = (
        fit_lake(each, train, truth[train], True)[0].predicted for each in (given, changed)
    )
    for name in before:
        np.testing.assert_allclose(after[name][:231], before[name][:231], atol=1e-3)
