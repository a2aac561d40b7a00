import io
import pickle
import zipfile
from datetime import date

import numpy as np
import pytest
import skops.io
from sklearn.ensemble import AdaBoostRegressor
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

from models.days import to_day
from models.errors import BloomwheelError
from models.explain import drivers, rules
from models.forecast.day_inputs import inputs_on
from models.forecast.edits import Address
from models.forecast.scale import from_log
from models.library.uploaded import _require_same_scale
from tests.lakes import TARGET, series
from tests.library import booster_on, training_table, upload_of
from workflows.forecast.caveats import caveats_of
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.library import profiles, uploaded_ensembles
from workflows.training import review
from workflows.training.train import borrow_for_review


@pytest.fixture(scope="module")
def table():
    return training_table()


def offered(home, content, csv, scale):
    """The waiting model with its data, its 7-day meta-ensemble, and the upload's place in it."""
    names = uploaded_ensembles.add_ensembles(home, "lake", "mine", content, csv, "peak", 7, scale)
    borrow_for_review(home, lambda *_: None, "lake", *review.with_uploads(home, "lake", names))
    model_and_data = open_site(home, "lake", 2).model_and_data
    meta_ensemble = model_and_data.model.meta_ensembles[7]
    return (
        model_and_data,
        meta_ensemble,
        next(e for e, each in enumerate(meta_ensemble.ensembles) if each.origin),
    )


@pytest.mark.parametrize(("scale", "depth"), [("value", 3), ("log", 6)])
def test_an_upload_answers_as_scikit_learn_does_and_lists_the_rows_at_each_arc(
    home, table, scale, depth
):
    table = table if scale == "value" else table.assign(peak=np.log10(table.peak + 1))
    booster = booster_on(table, estimator=DecisionTreeRegressor(max_depth=depth))
    model_and_data, meta_ensemble, e = offered(
        home, skops.io.dumps(booster), table.to_csv().encode(), scale
    )
    later = training_table("2019-12-31")["2019":].drop(columns="peak")
    days = [to_day(when.date()) for when in later.index]
    rows = np.vstack([inputs_on(model_and_data.record, meta_ensemble, day).row for day in days])
    predicted = meta_ensemble.evaluator.predict_ensembles(rows)[:, e]
    predicted = from_log(predicted, meta_ensemble.offset)
    np.testing.assert_allclose(
        predicted if scale == "value" else np.log10(predicted + 1), booster.predict(later)
    )

    reached = booster.estimators_[2].decision_path(table.drop(columns="peak").to_numpy()).toarray()
    for node, expected in enumerate(reached.T):
        at = Address(7, e, 2, node)
        evidence = rules.evidence_for(meta_ensemble, at, rules.split_at(meta_ensemble, at))
        wanted = {to_day(when.date()) for when in table.index[expected > 0]}
        assert set(evidence.days[evidence.in_arc]) == wanted
    # It is scored only on days after its table ends.
    assert (
        0
        < meta_ensemble.members[e].held_out.days
        <= (meta_ensemble.track.days > to_day(table.index[-1].date())).sum()
    )


def test_sampled_drivers_add_up_exactly_and_lie_close_to_the_exact_ones(home, monkeypatch):
    _, meta_ensemble, e = offered(home, *upload_of(), "log")
    assert len(set(meta_ensemble.owner[meta_ensemble.ensembles[e].columns])) > drivers.EXACT_PLAYERS
    evaluator = meta_ensemble.evaluator
    evaluator.weight[:] = np.arange(len(evaluator.weight)) == e
    for row in meta_ensemble.typical[5::14, None]:
        sampled = drivers.drivers_of(meta_ensemble, evaluator, row)
        assert sampled == drivers.drivers_of(meta_ensemble, evaluator, row)
        total = sampled.typical + sum(sampled.effects.values())
        assert total == pytest.approx(evaluator.predict(row)[0], abs=1e-12)
        with monkeypatch.context() as patch:
            patch.setattr(drivers, "EXACT_PLAYERS", 99)
            exact = np.array(
                list(drivers.drivers_of(meta_ensemble, evaluator, row).effects.values())
            )
        np.testing.assert_allclose(
            list(sampled.effects.values()), exact, atol=0.05 * abs(exact).max()
        )


def test_a_dict_names_its_ensembles_and_bare_arrays_take_the_tables_columns(home, table):
    bare = AdaBoostRegressor(n_estimators=3).fit(table.drop(columns="peak").to_numpy(), table.peak)
    content = skops.io.dumps({"bare": bare, "named": booster_on(table)})
    arguments = ("lake", "file", content, table.to_csv().encode(), "peak", 14, "value")
    assert uploaded_ensembles.add_ensembles(home, *arguments) == ["bare", "named"]
    uploaded_ensembles.remove_ensemble(home, "lake", "bare")
    with pytest.raises(BloomwheelError, match='already has an ensemble "named"'):
        uploaded_ensembles.add_ensembles(home, *arguments)
    assert profiles.site_library(home, "lake").uploads == {"named": 14}


def cyclic(table):
    booster = booster_on(table)
    booster.estimators_[0].tree_.children_left[1] = 0
    return skops.io.dumps(booster)


def padded():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("schema.json", bytes(21_000_000))
    return content.getvalue()


def test_bad_uploads_are_refused_clearly_and_store_nothing(home, table):
    dump, good, renamed = skops.io.dumps, booster_on(table), table.rename(columns={TARGET: "other"})
    deep = booster_on(table, n_estimators=2, estimator=DecisionTreeRegressor(max_depth=9))
    for content, rows, scale, wanted in (
        (pickle.dumps(good), table, "value", "not a readable skops file"),
        (dump(good)[:-100], table, "value", "not a readable skops file"),
        (padded(), table, "value", "too large"),
        (dump([good, np.sqrt]), table, "value", "does not load"),
        (dump(booster_on(table, estimator=LinearRegression())), table, "value", "LinearRegression"),
        (dump(AdaBoostRegressor()), table, "value", "not a fitted"),
        (dump(deep), table, "value", "more than 6 splits deep"),
        (cyclic(table), table, "value", "cycle"),
        (dump(good), table, "log", "value or a logarithm"),
        (dump(good), table.assign(peak=1), "value", "not fitted on this outcome"),
        (dump(good), table.drop(columns="ph"), "value", 'no column "ph"'),
        (dump(good), table.assign(ph="high"), "value", "Line 2 .* needs a number"),
        (dump(good), table.reset_index(drop=True), "value", 'no column "date"'),
        (dump(good), table.shift(900, freq="D"), "value", "Import the newer data"),
        (dump(booster_on(renamed)), renamed, "value", "does not measure"),
    ):
        with pytest.raises(BloomwheelError, match=wanted):
            uploaded_ensembles.add_ensembles(
                home, "lake", "x", content, rows.to_csv().encode(), "peak", 7, scale
            )
    assert profiles.site_library(home, "lake").uploads == {}


def test_an_upload_fitted_on_the_whole_record_is_untested_and_weighs_little(home):
    _, meta_ensemble, e = offered(home, *upload_of(training_table("2020-06-15")), "log")
    assert meta_ensemble.members[e].is_untested
    assert meta_ensemble.members[e].weight <= 0.011
    caveats = caveats_of(latest_forecast(open_site(home, "lake", 2)), 7)
    assert "untested" in [each.kind for each in caveats]


def test_an_uploads_day_of_year_is_its_authors_in_a_leap_year_too(home, table):
    content = upload_of(table[["day_of_year", "peak"]])
    model_and_data, meta_ensemble, e = offered(home, *content, "log")
    row = inputs_on(model_and_data.record, meta_ensemble, to_day(date(2020, 3, 1))).row
    assert row[0, meta_ensemble.ensembles[e].columns].tolist() == [31 + 29 + 1]


def test_logs_that_are_called_values_are_refused_even_where_the_two_are_close():
    days, values = 7 * np.arange(40), np.tile([2.0, 5.0, 9.0, 4.0], 10)
    logs, target = np.log10(np.roll(values, -1) + 1), series("pigment", days, values)
    _require_same_scale(days, logs, np.log10(logs + 1), target, 7)
    with pytest.raises(BloomwheelError, match="a value or a logarithm"):
        _require_same_scale(days, np.log10(logs + 1), logs, target, 7)


def test_a_second_upload_keeps_the_first_in_the_waiting_review(home):
    offered(home, *upload_of(), "log")
    names = uploaded_ensembles.add_ensembles(home, "lake", "more", *upload_of(), "peak", 7, "log")
    assert review.with_uploads(home, "lake", names)[2] == ["mine", "more"]
