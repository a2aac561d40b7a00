from dataclasses import replace

import pytest

from models.days import to_date
from models.forecast.edits import Overlay
from models.import_choices import Choices
from tests.lakes import LAST_DAY, RESERVOIR, TARGET, files_of
from workflows.alerts.status_cache import cached_status
from workflows.data.files.file_import import File, import_files
from workflows.forecast.caveats import caveats_of
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import forecast_on
from workflows.training.train import train_site


@pytest.fixture(autouse=True)
def on_the_last_day(set_today):
    set_today(LAST_DAY)


def kinds(home, day=None, **what_if):
    forecast = forecast_on(open_site(home, "lake").model_and_data, day, Overlay(), what_if)
    return {limit.kind for limit in caveats_of(forecast, 7)} - {"climbing"}


def test_each_limit_shows_when_it_applies_and_not_before(home):
    assert kinds(home) <= {"outside_range"}
    assert kinds(home, LAST_DAY - 8) == {"trained_on"}
    assert kinds(home, LAST_DAY - 8, water_temp_c=44.0) == {"trained_on", "outside_range"}


def test_old_data_are_never_good_news(empty_home):
    files = files_of(LAST_DAY - 400, replace(RESERVOIR, years=1))
    import_files(empty_home, "lake", files, Choices())
    train_site(empty_home, "lake", TARGET, lambda *_: None)
    assert {"out_of_date", "short_record"} <= kinds(empty_home)

    lone_count = f"date,{TARGET}\n{to_date(LAST_DAY - 15)},10\n".encode()
    weather = f"date,air_temp_c\n{to_date(LAST_DAY)},20\n".encode()
    new = [File("algae.csv", lone_count), File("weather.csv", weather)]
    import_files(empty_home, "lake", new, Choices())
    assert {"stale", "sitting_out"} <= kinds(empty_home)


def test_a_time_of_year_that_was_never_sampled_is_out_of_season(empty_home):
    summers = [day for day in range(LAST_DAY - 1500, LAST_DAY, 5) if 6 <= to_date(day).month <= 8]
    text = f"date,{TARGET}\n" + "".join(f"{to_date(day)},{day % 97}\n" for day in summers)
    import_files(empty_home, "lake", [File("algae.csv", f"{text}2020-01-15,5".encode())], Choices())
    train_site(empty_home, "lake", TARGET, lambda *_: None)
    assert "out_of_season" in kinds(empty_home, LAST_DAY - 150)
    assert "out_of_season" not in kinds(empty_home)


def test_with_no_recent_sample_the_outlook_is_rough_and_the_site_is_not_clear(home, set_today):
    set_today(LAST_DAY + 30)
    days = map(to_date, range(LAST_DAY + 1, LAST_DAY + 31))
    weather = "date,air_temp_c\n" + "".join(f"{day},{2 + day.day % 3}\n" for day in days)
    import_files(home, "lake", [File("weather.csv", weather.encode())], Choices())
    status = cached_status(home, "lake")
    assert status.summary.is_rough and status.summary.as_of == to_date(LAST_DAY + 30)
    assert "rough" in kinds(home)
    assert "No recent sample" in status.concerns and status.status != "clear"
