from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from models.days import to_date
from models.errors import BloomwheelError, ConflictError
from models.forecast.edits import Address, Edit, Overlay
from models.import_choices import Choices
from tests.alarms import set_levels
from tests.lakes import LAST_DAY, TARGET, files_of
from workflows.alerts.levels import TypedLevel
from workflows.data.files.file_import import File, import_files
from workflows.forecast.edits import past_errors, save_edits, why_unchanged
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import forecast_on
from workflows.forecast.summary import summarise_site
from workflows.training.train import train_site

pytestmark = pytest.mark.both_backends


def save(home, *edits, author="Operator"):
    site = open_site(home, "lake")
    return save_edits(home, site, edits, len(site.log), author, "A reason")


def test_saved_edits_apply_with_the_unedited_forecast_beside_them(home):
    before = summarise_site(home, "lake", None).horizons[7].forecast
    entry = save(home, Edit(0.0, Address(7, 0)))
    after = summarise_site(home, "lake", None).horizons[7]
    assert after.unedited.forecast == before != after.forecast
    assert (entry.before[7], entry.after[7]) == (before, after.forecast)

    save(home, Edit(1.0, Address(7, 0)))
    assert summarise_site(home, "lake", None).horizons[7].forecast == before
    assert open_site(home, "lake").log[0] == entry


def test_an_edit_needs_a_name_and_a_reason(home):
    site, edits = open_site(home, "lake"), [Edit(0.0, Address(7, 0))]
    for author, reason, wanted in (" ", "Why", "name"), ("Operator", " ", "reason"):
        with pytest.raises(BloomwheelError, match=wanted):
            save_edits(home, site, edits, 0, author, reason)
    assert open_site(home, "lake").log == ()


def test_of_people_saving_at_once_one_succeeds_and_the_rest_are_told(home):
    site = open_site(home, "lake")

    def attempt(number):
        try:
            return save_edits(home, site, [Edit(0.0, Address(7, number))], 0, f"#{number}", "Why")
        except ConflictError as error:
            return str(error)

    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(attempt, range(6)))
    (entry,) = open_site(home, "lake").log
    assert sum(f"{entry.author} saved edits" in str(result) for result in results) == 5


def test_an_edit_that_lowers_an_alert_is_flagged(home):
    site = open_site(home, "lake")
    forecast = forecast_on(site.model_and_data, None, Overlay(), {})
    edit = Edit(0.0, Address(7, int(forecast.votes(7).log_value.argmax())))
    between = (
        forecast.outlooks[7].forecast + forecast.under(Overlay().after([edit])).outlooks[7].forecast
    ) / 2
    set_levels(home, "lake", [TypedLevel("Act", str(between), TARGET, "")])
    assert save(home, edit).lowered == ("Act",)
    assert summarise_site(home, "lake", None).lowered_by_edits == ("Act",)


def test_retraining_keeps_edits_to_variables_and_days_but_not_to_arcs(home):
    old = open_site(home, "lake")
    day = int(old.model.meta_ensembles[7].samples.days[9])
    save(home, Edit(0.0, Address(7, 0)), Edit(0.5, variable="ph"), Edit(0.0, days=(day,)))
    trained = train_site(home, "lake", TARGET, lambda *_: None)
    assert trained.left_behind == 1
    assert trained.carried_over == ("50% trust in rules on pH", "discounts on 1 training day")

    assert open_site(home, "lake").saved == Overlay({}, {"ph": 0.5}, {day: 0.0})
    with pytest.raises(ConflictError, match="retrained"):
        save_edits(home, old, [Edit(0.0, Address(7, 1))], 1, "Operator", "Why")


def test_every_edit_that_changes_nothing_gets_the_true_reason(home):
    site = open_site(home, "lake")
    before = forecast_on(site.model_and_data, None, Overlay(), {})
    votes, reasons = before.votes(7), set()
    for t, tree in enumerate(site.model.meta_ensembles[7].ensembles[0].trees):
        for node in range(len(tree.column)):
            edit = Edit(0.0, Address(7, 0, t, node))
            after = before.under(Overlay().after([edit]))
            reason = why_unchanged(before, after, 7, edit)
            if after.outlooks[7].log_value != before.outlooks[7].log_value:
                assert reason is None
            elif node in tree.path(votes.leaf[0, t]):
                assert f"stays tree {votes.deciding[0] + 1}" in reason
            else:
                assert "off this day’s path" in reason
            reasons.add(reason)
    assert len(reasons) == 3


def test_past_errors_keep_days_since_training_apart(empty_home):
    files = files_of(LAST_DAY)
    cutoff = str(to_date(LAST_DAY - 200)).encode()
    early = [File(f.name, f.content[: f.content.index(b"\n" + cutoff[:7])]) for f in files]
    import_files(empty_home, "lake", early, Choices())
    train_site(empty_home, "lake", TARGET, lambda *_: None)
    assert past_errors(open_site(empty_home, "lake").model_and_data, 7, Overlay()).since is None

    import_files(empty_home, "lake", files, Choices())
    model_and_data = open_site(empty_home, "lake").model_and_data
    counts, meta_ensemble = model_and_data.record[TARGET], model_and_data.model.meta_ensembles[7]
    errors = [
        forecast_on(model_and_data, int(day), Overlay(), {}).outlooks[7].log_value
        - np.log10(peak / meta_ensemble.offset + 1)
        for day, then, peak in zip(
            counts.sampled, counts.sampled[1:], counts.value[1:], strict=False
        )
        if then - day == 7 and not meta_ensemble.has_seen(day)
    ]
    rmse = past_errors(model_and_data, 7, Overlay())
    assert rmse.days_since == len(errors) > 20
    assert rmse.since == pytest.approx(np.sqrt(np.mean(np.square(errors))))
