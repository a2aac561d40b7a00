import pytest

from models.alerts.alarms import AlarmChange, Happened
from models.alerts.site_status import Status
from models.days import as_on
from models.errors import ConflictError, NotFoundError
from models.forecast.edits import Edit
from tests.alarms import set_levels
from tests.lakes import LAST_DAY, TARGET
from tests.whole_lake import TOXIN
from tests.workflows.alerts.test_decide_status import FAR
from workflows.alerts.decide_status import status_of_site
from workflows.alerts.levels import TypedLevel
from workflows.alerts.notice_text import alarm_notice
from workflows.alerts.status_cache import cached_status
from workflows.data.import_log import imports_of, undo_import
from workflows.forecast.edits import save_edits
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.forecast.summary import summarise_site
from workflows.forecast.targets import targets_of
from workflows.issued.issue import issue, open_issued
from workflows.training import review
from workflows.training.train import train_site

pytestmark = pytest.mark.whole_lake


@pytest.fixture(autouse=True)
def on_the_last_day(set_today):
    set_today(LAST_DAY)


def targets(home):
    return [each.name for each in targets_of(home, "lake")]


@pytest.mark.both_backends
def test_each_forecast_keeps_its_own_model_and_edits_even_once_issued(home):
    main = summarise_site(home, "lake", None)
    save_edits(
        home,
        open_site(home, "lake", target=TOXIN),
        [Edit(0.0, variable="time of year")],
        0,
        "A",
        "Why",
    )
    toxin = summarise_site(home, "lake", None, "Microcystin")
    assert (summarise_site(home, "lake", None), toxin.target, toxin.edited) == (main, TOXIN, True)
    assert (
        save_edits(
            home, open_site(home, "lake"), [Edit(0.0, variable="ph")], 0, "B", "Why"
        ).revision
        == 2
    )
    number = issue(home, "lake", "Operator")

    with pytest.raises(ConflictError, match="main forecast"):
        review.remove_forecast(home, "lake", TARGET)
    review.make_main(home, "lake", TOXIN)
    assert (targets(home), summarise_site(home, "lake", None)) == ([TOXIN, TARGET], toxin)
    review.remove_forecast(home, "lake", TARGET)
    with pytest.raises(NotFoundError, match="no forecast of Cyanobacteria"):
        summarise_site(home, "lake", None, TARGET)
    frozen = latest_forecast(open_issued(home, "lake", number, TOXIN))
    assert frozen.outlooks[14].forecast == toxin.horizons[14].forecast


def test_training_an_added_forecast_again_leaves_the_main_one(home):
    train_site(home, "lake", TOXIN, lambda *_: None)
    assert (targets(home), open_site(home, "lake").version.number) == ([TARGET, TOXIN], 1)
    review.roll_back(home, "lake", 2)
    assert [each.current.number for each in review.models_of(home, "lake").forecasts] == [1, 2]


def test_status_takes_the_worst_and_names_the_forecast(home):
    assert cached_status(home, "lake").status is Status.CLEAR
    latest = summarise_site(home, "lake", None, TOXIN).latest.value
    set_levels(home, "lake", [FAR, TypedLevel("Act", str(1.05 * latest), TOXIN, "")])
    found = cached_status(home, "lake")
    assert (found.status, found.headline.partition(":")[0]) == (Status.ALERT, "Microcystin")
    body = alarm_notice(home.settings, found, [AlarmChange(Happened.RAISED, found.active[0])]).body
    assert all(f"{label}, peak within 7 days" in body for label in ("Cyanobacteria", "Microcystin"))

    set_levels(home, "lake", [FAR])
    undo_import(
        home, "lake", next(e.id for e in imports_of(home, "lake") if "toxin" in e.imported.file)
    )
    found = cached_status(home, "lake")
    assert (found.status, found.summary.target) == (Status.UNKNOWN, TARGET)
    assert any(concern.endswith(": no forecast") for concern in found.concerns)


def test_a_status_worked_out_the_evening_before_is_the_mornings(home, set_today):
    with as_on(LAST_DAY + 7):
        prepared = cached_status(home, "lake")
    assert prepared != cached_status(home, "lake")
    set_today(LAST_DAY + 7)
    assert prepared == status_of_site(home, "lake", LAST_DAY + 7)
