"""Every data group has its say, by its skill on later days, and on every morning."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.days import new_year
from models.forecast.day_inputs import inputs_on
from models.forecast.inputs import AGE_COLUMN
from models.forecast.outlook import outlook_of
from models.forecast.scoring.track_record import track_record
from models.forecast.starting_points import Start
from models.forecast.target import one_morning_each
from models.forecast.training.train import train
from tests.lakes import TARGET, series

DAYS = new_year(2012) + np.arange(7 * 365)
LAST = int(DAYS[-1])
LAST_SAMPLE = int(DAYS[:-40:7][-1])


@pytest.fixture(scope="module")
def record():
    """Weekly counts, three days late, that follow the warmth. Sampling stops before the weather."""
    rng = np.random.default_rng(0)
    warmth = np.sin(2 * np.pi * DAYS / 365.25) + np.convolve(
        rng.normal(0, 0.1, len(DAYS)), np.ones(30), "same"
    )
    counts = 10 ** (3 + 0.5 * warmth + rng.normal(0, 0.25, len(DAYS)))
    noise = {
        f"random_{n}": series(f"random_{n}", DAYS, rng.random(len(DAYS)), "random")
        for n in range(4)
    }
    return {
        TARGET: series(TARGET, DAYS[:-40:7], counts[:-40:7], "algae", delay=3),
        "air_temp_c": series("air_temp_c", DAYS, 15 + 8 * warmth, "weather"),
        **noise,
    }


@pytest.fixture(scope="module")
def model(record):
    return train(record, TARGET, LAST)


def weight_of(meta_ensemble, group):
    return sum(each.weight for each in meta_ensemble.sources if group in each.recipe.groups)


def test_a_group_with_skill_has_its_say_and_random_numbers_do_not(model):
    for meta_ensemble in model.meta_ensembles.values():
        assert weight_of(meta_ensemble, "weather") >= 0.15
        assert 0 < weight_of(meta_ensemble, "random") <= 0.03
        assert sum(each.weight for each in meta_ensemble.sources) == pytest.approx(1)


def test_a_group_learns_the_real_peak_and_reads_nothing_else(model):
    week = model.meta_ensembles[7]
    (source,) = (
        e
        for e in week.sources
        if (e.recipe.start, e.recipe.groups) == (Start.AVERAGE, ("weather",))
    )
    ensemble = source.members[0].ensemble
    assert week.variables_of(source) == ["air_temp_c"]
    np.testing.assert_allclose(ensemble.average + ensemble.y_train, week.samples.outcome, atol=1e-5)
    assert source.held_out.r2 > 0.5


def test_the_conditions_count_for_more_as_the_sample_ages(model, record):
    week = model.meta_ensembles[7]
    rows = np.vstack([inputs_on(record, week, LAST_SAMPLE + age).row for age in (3, 9, 21, 22)])
    shares = week.evaluator.shares(rows)[:, week.evaluator.is_condition].sum(axis=1)
    assert (np.diff(shares) > 0).all() and shares[-2] < 0.5
    assert shares[-1] == pytest.approx(1)


def test_a_group_that_sits_out_leaves_its_weight_to_the_other_conditions(model, record):
    week, day = model.meta_ensembles[7], LAST_SAMPLE + 3
    without = {name: each for name, each in record.items() if name != "air_temp_c"}
    whole, less = (
        week.evaluator.shares(inputs_on(each, week, day).row)[0] for each in (record, without)
    )
    is_weather = np.array(["weather" in each.recipe.groups for each in week.ensembles])
    assert whole[is_weather].sum() > 0.15 and not less[is_weather].any()
    assert less[week.evaluator.is_condition].sum() == pytest.approx(
        whole[week.evaluator.is_condition].sum()
    )


def test_with_no_recent_sample_the_conditions_give_a_rough_outlook(model, record):
    week = model.meta_ensembles[7]

    def outlook(day, **what_if):
        day_inputs = inputs_on(record, week, day).with_what_if(what_if)
        return outlook_of(week, week.evaluator, day_inputs, None)

    fresh, cold, warm = (
        outlook(LAST_SAMPLE + 3),
        outlook(LAST, air_temp_c=7),
        outlook(LAST, air_temp_c=23),
    )
    assert warm.is_rough and not fresh.is_rough
    assert warm.forecast > 3 * cold.forecast
    assert np.ptp(warm.quantiles[[19, 179]]) > np.ptp(fresh.quantiles[[19, 179]])
    assert not outlook(LAST, **{TARGET: 5_000}).is_rough


def test_it_trains_and_scores_at_the_ages_that_results_really_have(model, record):
    week = model.meta_ensembles[7]
    ages = np.bincount(week.samples.rows[:, AGE_COLUMN].astype(int))
    assert not ages[:3].any() and (ages[3:10] > 0.08 * ages.sum()).all()
    assert len(np.unique(week.samples.sampled)) == len(week.samples.days)

    scored = track_record({7: week.track}, record[TARGET], 7, new_year(2015), LAST, [], week.offset)
    assert scored.days.tolist() == list(range(new_year(2015), LAST_SAMPLE))
    assert scored.overall.peaks == (record[TARGET].sampled > new_year(2015)).sum()
    assert 0.7 < scored.overall.coverage < 0.9


@given(st.lists(st.tuples(st.booleans(), st.booleans()), min_size=1, max_size=60), st.booleans())
def test_one_usable_morning_is_chosen_for_each_sample(mornings, freshest):
    is_new, usable = np.array(mornings).T
    days = np.arange(len(mornings))
    sampled = np.maximum.accumulate(days * is_new)
    chosen = one_morning_each(days, sampled, usable, freshest)
    assert not (chosen & ~usable).any()
    assert sampled[chosen].tolist() == sorted(set(sampled[usable]))
    if freshest:
        assert days[chosen].tolist() == [days[usable & (sampled == s)][0] for s in sampled[chosen]]
