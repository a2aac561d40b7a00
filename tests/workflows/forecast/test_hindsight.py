"""What is learnt about a value later on never improves a forecast that is scored."""

import numpy as np
import pytest

from models.days import new_year, to_date
from models.import_choices import Choices
from store.data.records import load_record
from tests.lakes import LAST_DAY, TARGET
from workflows.data.exclusions import exclude
from workflows.data.files.file_import import File, import_files
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.forecast.open_site import open_site
from workflows.forecast.summary import summarise_site
from workflows.sites import create_site, require_site
from workflows.training.backtest import backtest_site
from workflows.training.train import train_site

SPRING = new_year(2020) + 60


def backtest(home):
    return backtest_site(home, "lake", TARGET, 7, 2020, lambda *_: None).day_by_day()


def add(home, day, value):
    text = f"date,{TARGET}\n{to_date(day)},{value}\n"
    import_files(home, "lake", [File("algae.csv", text.encode())], Choices())


@pytest.mark.parametrize("variable", [TARGET, "water_temp_c"])
def test_an_exclusion_leaves_training_but_changes_no_forecast_of_its_own_year(home, variable):
    days, before = backtest(home)
    exclude(home, "lake", variable, str(to_date(SPRING)), str(to_date(SPRING + 50)), "Fouled")
    same_days, after = backtest(home)
    np.testing.assert_array_equal(same_days, days)
    np.testing.assert_array_equal(after[:, :3], before[:, :3])

    trained = train_site(home, "lake", TARGET, lambda *_: None).model.meta_ensembles[7]
    column = [item.variable for item in trained.inputs].index(variable)
    late = (trained.samples.days > SPRING + 22) & (trained.samples.days <= SPRING + 50)
    assert late.any() == (variable != TARGET)
    assert np.isnan(trained.samples.rows[late, column]).all()


def test_a_correction_moves_the_forecast_now_but_not_the_one_that_is_scored(home, set_today):
    day = LAST_DAY + 6
    set_today(day)
    add(home, day, 90_000)
    predicted, scored = (
        summarise_site(home, "lake", None).horizons[7].forecast,
        backtest(home)[1][-1],
    )
    set_today(day + 3)
    add(home, day, 900)
    assert summarise_site(home, "lake", None).horizons[7].forecast < predicted / 5
    assert backtest(home)[1][-1, 0] == scored[0] > 10_000
    seen = open_site(home, "lake").record[TARGET].as_seen
    assert [seen.known_by(day + wait).value[-1] for wait in (2, 3)] == [90_000, 900]


@pytest.mark.parametrize("reports", [(2, 10, 2), (None, None, 2), (None, 2, 2)])
@pytest.mark.parametrize("start", [0, 400])
def test_a_labs_cumulative_file_never_backdates_a_correction(empty_home, set_today, reports, start):
    """Its row keeps the first report date. Of old history, only report dates can tell."""
    for wait, value, report in zip((2, 10, 12), (900, 25_000, 25_000), reports, strict=True):
        set_today(LAST_DAY + start + wait)
        reported = str(to_date(LAST_DAY + report)) if report else ""
        if wait == 2:
            create_site(empty_home, "pond")
        reading = TypedReading(TARGET, str(to_date(LAST_DAY)), str(value), reported=reported)
        enter_readings(empty_home, "pond", [reading])
    with empty_home.engine.connect() as db:
        seen = load_record(db, require_site(db, "pond"))[TARGET].as_seen
    can_tell = not start or reports[1] == 10
    assert seen.known_by(LAST_DAY + 3).value.tolist() == [900 if can_tell else 25_000]
