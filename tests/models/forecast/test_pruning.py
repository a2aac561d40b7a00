import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.forecast.day_inputs import inputs_on
from models.forecast.edits import Address, Edit, Overlay
from models.forecast.outlook import outlook_of
from models.forecast.pruning import apply_overlay
from tests.lakes import LAST_DAY
from tests.reference import deepest_step, lacks_data, start_of, weights_of


def edits_of(model, trust=None):
    trust = st.sampled_from([0.0, 1.0]) | st.floats(0, 1) if trust is None else trust
    addresses = [
        address
        for horizon, meta_ensemble in model.meta_ensembles.items()
        for e, ensemble in enumerate(meta_ensemble.ensembles)
        for t, tree in enumerate(ensemble.trees)
        for node in range(len(tree.column))
        for address in (Address(horizon, e), Address(horizon, e, t), Address(horizon, e, t, node))
    ]
    meta_ensemble = model.meta_ensembles[7]
    days = meta_ensemble.samples.days.tolist()
    spans = st.tuples(st.integers(0, len(days) - 1), st.integers(1, 2 * len(days)))
    return st.lists(
        st.builds(Edit, trust, address=st.sampled_from(addresses))
        | st.builds(Edit, trust, variable=st.sampled_from(meta_ensemble.variables))
        | st.builds(Edit, trust, days=spans.map(lambda s: tuple(days[s[0] : s[0] + s[1]]))),
        max_size=25,
    )


def levels(model, overlay):
    return apply_overlay(model, 7, overlay).evaluator.predict(model.meta_ensembles[7].samples.rows)


def by_the_definition(model, overlay, row):
    """Walks each tree one node at a time, as the table of edits in docs/method.md describes."""
    meta_ensemble = model.meta_ensembles[7]
    samples = meta_ensemble.samples
    kept = np.minimum(
        *(
            [overlay.days.get(day, 1.0) for day in days.tolist()]
            for days in (samples.days, samples.sampled)
        )
    )
    predicted, trust = np.zeros((2, len(meta_ensemble.members)))
    for e, member in enumerate(meta_ensemble.members):
        departures = member.ensemble.y_train
        answers, tree_weights = [], []
        for t, tree in enumerate(member.ensemble.trees):

            def mean(node, otherwise, e=e, t=t, departures=departures):
                drawn = meta_ensemble.draws_behind(e, t, node) * kept
                return np.average(departures, weights=drawn) if drawn.sum() else otherwise

            node, scale = 0, 1.0
            answer = here = mean(0, None)
            while answer is not None and tree.column[node] >= 0:
                scale *= overlay.addresses.get(Address(7, e, t, node), 1.0)
                scale *= overlay.variables.get(
                    meta_ensemble.inputs[tree.column[node]].variable, 1.0
                )
                left = float(np.float32(row[tree.column[node]])) <= tree.threshold[node]
                node = int((tree.left if left else tree.right)[node])
                if tree.column[node] < 0:
                    scale *= overlay.addresses.get(Address(7, e, t, node), 1.0)
                below = mean(node, here)
                answer, here = answer + scale * (below - here), below
            if answer is not None:
                answers.append(answer)
                tree_weights.append(tree.weight * overlay.addresses.get(Address(7, e, t), 1.0))
        if any(tree_weights) and not lacks_data(member.ensemble, row):
            median = np.quantile(answers, 0.5, weights=tree_weights, method="inverted_cdf")
            start = start_of(meta_ensemble, member.ensemble, row[None], overlay.variables)[0]
            predicted[e] = max(start + median, row[0] + deepest_step(meta_ensemble, row[None])[0])
            trust[e] = overlay.addresses.get(Address(7, e), 1.0)
    return predicted @ weights_of(meta_ensemble, row[8], trust) if trust.any() else row[0]


@given(st.data())
def test_edits_mean_what_the_manual_says(model, data):
    overlay = Overlay().after(data.draw(edits_of(model, st.sampled_from([0.0, 0.25, 0.6]))))
    row = model.meta_ensembles[7].typical[data.draw(st.integers(0, 63))]
    found = apply_overlay(model, 7, overlay).evaluator.predict(row[None])[0]
    assert found == pytest.approx(by_the_definition(model, overlay, row), abs=1e-9)


@given(st.data())
def test_full_trust_is_the_identity_whatever_came_before(model, data):
    edits = data.draw(edits_of(model))
    restored = [Edit(1.0, edit.address, edit.variable, edit.days) for edit in edits]
    overlay = Overlay().after([*edits, *restored])
    np.testing.assert_array_equal(levels(model, overlay), levels(model, Overlay()))


@given(st.data())
def test_no_edits_yield_nan_change_the_model_or_put_14_days_below_7(model, record, data):
    before = levels(model, Overlay())
    overlay = Overlay().after(data.draw(edits_of(model)))
    assert np.isfinite(levels(model, overlay)).all()
    np.testing.assert_array_equal(levels(model, Overlay()), before)
    assert Overlay().after(overlay.as_edits()) == overlay

    day, outlooks = LAST_DAY - data.draw(st.integers(0, 400)), [None]
    for horizon, meta_ensemble in model.meta_ensembles.items():
        evaluator = apply_overlay(model, horizon, overlay).evaluator
        day_inputs = inputs_on(record, meta_ensemble, day)
        outlooks.append(outlook_of(meta_ensemble, evaluator, day_inputs, outlooks[-1]))
    _, week, fortnight = outlooks
    assert week.low80 <= week.forecast <= fortnight.forecast <= fortnight.high80
    assert all(week.chance(level) <= fortnight.chance(level) for level in (10, 1e3, 1e4, 1e6))


def test_dropping_everything_leaves_the_starting_point_and_says_so(model, record):
    meta_ensemble = model.meta_ensembles[7]
    overlay = Overlay(days=dict.fromkeys(meta_ensemble.samples.days.tolist(), 0.0))
    day_inputs = inputs_on(record, meta_ensemble, LAST_DAY)
    outlook = outlook_of(
        meta_ensemble, apply_overlay(model, 7, overlay).evaluator, day_inputs, None
    )
    assert not outlook.has_model
    assert outlook.log_value == day_inputs.row[0, 0]
