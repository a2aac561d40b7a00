from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest

from models.days import new_year
from models.explain import rules
from models.explain.drivers import drivers_of
from models.forecast.day_inputs import inputs_on
from models.forecast.edits import Address, Edit, Overlay
from models.forecast.error_distribution import HIGH80, LOW80
from models.forecast.inputs import SEASON, latest_log_value
from models.forecast.pruning import apply_overlay
from models.forecast.scale import from_log, offset_of, to_log
from models.forecast.scoring.replay import replay
from models.forecast.target import peaks
from models.forecast.training.boosting import predict_steps
from models.forecast.training.train import backtest, train
from models.library import snapshots
from models.library.donor_pool import DonorPool
from models.library.profile import Facts
from tests.lakes import LAST_DAY, TARGET
from tests.library import NO_FACTS, between, donor_of
from tests.reference import predict_as_weighed, shapley_by_orders


def donor_pool(record, *donors, facts=NO_FACTS):
    return DonorPool(record, TARGET, facts, donors, best=4)


def trained(record, *donors, facts=NO_FACTS):
    return train(record, TARGET, LAST_DAY, donor_source=donor_pool(record, *donors, facts=facts))


def last_days(record, days):
    return between({TARGET: record[TARGET]}, LAST_DAY - days, LAST_DAY)


def with_values(record, change):
    return {**record, TARGET: replace(record[TARGET], value=change(record[TARGET]))}


def said_in(record, year, *donors):
    tracks = backtest(record, TARGET, 7, year, donor_source=donor_pool(record, *donors))
    return tracks[7], replay(tracks, record[TARGET], 7)


def test_a_site_with_no_earlier_data_beats_no_change_and_its_range_holds(neighbour, donor):
    young = between(neighbour, new_year(2019), new_year(2020))
    track, predicted = said_in(young, 2019, donor)
    assert not np.isnan(predicted.quantiles).any()
    truth, offset = peaks(young[TARGET], track.days, 7, LAST_DAY), offset_of(young[TARGET].value)
    ours, naive = (
        np.nanmean((to_log(each, offset) - to_log(truth, offset)) ** 2)
        for each in (predicted.forecast, track.values(latest_log_value(track.rows)))
    )
    low, high = predicted.quantiles[:, [LOW80, HIGH80]].T
    assert np.mean(((low <= truth) & (truth <= high))[~np.isnan(truth)]) > 0.7
    assert ours < naive


@pytest.mark.parametrize("future", ["scrambled", "absent"])
def test_a_forecast_cannot_see_a_donors_future(neighbour, record, donor, future):
    cutoff, young = new_year(2019), last_days(neighbour, 800)
    other = between(record, 0, cutoff - 1)
    if future == "scrambled":
        other = with_values(record, lambda s: np.where(s.sampled < cutoff, s.value, s.value[::-1]))
    (track, predicted), (_, again) = (
        said_in(young, 2018, each) for each in (donor, donor_of(other))
    )
    before = track.days < new_year(2020)
    np.testing.assert_array_equal(predicted.quantiles[before], again.quantiles[before])
    assert (predicted.forecast[~before] != again.forecast[~before]).any()


def test_a_borrowing_forecast_cannot_see_its_own_future(neighbour, donor):
    young, day = between(neighbour, new_year(2019), LAST_DAY), new_year(2019) + 150
    changed = with_values(young, lambda s: np.where(s.sampled <= day, s.value, s.value * 50))
    (track, predicted), (_, again) = (said_in(each, 2019, donor) for each in (young, changed))
    before = track.days <= day
    np.testing.assert_array_equal(predicted.quantiles[before], again.quantiles[before])


def test_a_donor_whose_sensor_has_another_scale_lends_the_same(neighbour, record, donor):
    offset = donor.histories[7].offset
    rescaled = with_values(record, lambda s: from_log(0.2 * to_log(s.value, offset) + 3, 1))
    young = last_days(neighbour, 330)
    usual, other = (trained(young, each).meta_ensembles[7] for each in (donor, donor_of(rescaled)))
    lent = [next(e for e in f.ensembles if e.origin) for f in (usual, other)]
    assert lent[1].origin.scale > 4 * lent[0].origin.scale
    rows = usual.samples.rows
    steps = [predict_steps(each, rows) for each in lent]
    assert np.abs(steps[1] - steps[0]).mean() < 0.1 * np.abs(steps[0]).max()


def test_seasons_shift_by_half_a_year_across_the_equator(neighbour, donor):
    young = last_days(neighbour, 30)
    north, south = (
        trained(young, donor, facts=Facts(latitude=at)).meta_ensembles[7] for at in (40, -40)
    )
    assert [each.ensembles[0].origin.shift_days for each in (north, south)] == [0, 182]

    def through_the_year(meta_ensemble):
        day_inputs = inputs_on(young, meta_ensemble, LAST_DAY)
        rows = day_inputs.sweep(SEASON.name, np.arange(1.0, 366))
        return predict_steps(meta_ensemble.ensembles[0], rows)

    north, south = through_the_year(north), through_the_year(south)
    np.testing.assert_array_equal(south, np.roll(north, 182))
    assert np.corrcoef(north, south)[0, 1] < 0


def test_local_ensembles_take_over_as_the_record_grows(neighbour, donor):
    meta_ensembles = [
        trained(last_days(neighbour, d), donor).meta_ensembles[7] for d in (30, 250, 1460)
    ]
    first, second, last = (each.borrowed_weight for each in meta_ensembles)
    assert first == 1 > second > 0.2 > last > 0
    assert [each.is_unvalidated for each in meta_ensembles] == [True, True, False]


def test_a_donor_that_does_badly_here_loses_weight(neighbour, donor):
    def backwards(donor_model):
        trees = tuple(replace(tree, mean=-tree.mean) for tree in donor_model.trees)
        return replace(donor_model, trees=trees)

    reversed_ = tuple(
        replace(each, models={h: backwards(one) for h, one in each.models.items()})
        for each in donor.snapshots
    )
    model = trained(
        last_days(neighbour, 700), donor, replace(donor, name="bad", snapshots=reversed_)
    )
    weight = {m.ensemble.recipe.source: m.weight for m in model.meta_ensembles[7].members}
    assert weight["bad"] < 0.5 * weight["donor"]


def test_borrowed_arcs_are_explained_and_pruned_like_any_other(neighbour, record):
    with patch.object(snapshots, "_fit_trees", wraps=snapshots._fit_trees) as fit:
        donor = donor_of(record)
    _, steps, _, places, _ = fit.call_args_list[-2].args  # the last snapshot, for 7 days
    history = donor.histories[7]
    learnt = dict(zip(history.days[places].tolist(), steps.round(6), strict=True))
    model = trained(last_days(neighbour, 250), donor)
    meta_ensemble = model.meta_ensembles[7]
    e = next(place for place, each in enumerate(meta_ensemble.ensembles) if each.origin)
    tree, root = meta_ensemble.ensembles[e].trees[0], Address(7, e, 0, 0)
    scale = meta_ensemble.ensembles[e].origin.scale
    for node in range(len(tree.column)):
        at = replace(root, node=node)
        evidence = rules.evidence_for(meta_ensemble, at, rules.split_at(meta_ensemble, at))
        drawn = np.average(
            [learnt[day] for day in evidence.days], weights=evidence.draws * evidence.in_arc
        )
        assert scale * drawn == pytest.approx(tree.mean[node], abs=1e-9)
        peak = peaks(record[TARGET], evidence.days, 7, LAST_DAY)
        start = record[TARGET].value[
            record[TARGET].sampled.searchsorted(evidence.days, "right") - 1
        ]
        ratio = (peak + history.offset) / (start + history.offset)
        np.testing.assert_allclose(evidence.peak, peak)
        np.testing.assert_allclose(evidence.followed, scale * np.log10(ratio), atol=1e-6)

    edits = [Edit(0.0, root), Edit(0.0, days=tuple(meta_ensemble.samples.days.tolist()[:9]))]
    edited = apply_overlay(model, 7, Overlay().after(edits))
    assert set(edited.evaluator.forest.answer[e, 0, : len(tree.leaves)]) == {tree.mean[0]}
    np.testing.assert_array_equal(edited.departure[e, 1:], meta_ensemble.means[e, 1:])

    row, typical = meta_ensemble.typical[[5]], meta_ensemble.typical
    mixed = (np.where(both >> meta_ensemble.owner & 1, row, typical) for both in range(4))
    worth = [predict_as_weighed(edited.evaluator, rows, row).mean() for rows in mixed]
    expected = shapley_by_orders(worth, 2)
    found = drivers_of(meta_ensemble, edited.evaluator, row).effects
    np.testing.assert_allclose(list(found.values()), expected, atol=1e-12)
