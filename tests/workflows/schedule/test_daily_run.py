from datetime import UTC, datetime, time, timedelta

import pytest
from sqlalchemy.exc import OperationalError

from models.days import today
from models.errors import ConflictError
from store import app_state
from store.jobs import open_jobs
from tests.alarms import set_levels
from tests.inboxes import DUTY, with_settings
from tests.lakes import LAST_DAY, TARGET
from tests.servers import free_port
from tests.workflows.alerts.test_decide_status import FAR, add
from workflows.admin.health import DAILY_RUN_DUE, health_of
from workflows.alerts.levels import TypedLevel
from workflows.data.feeds import OPEN_METEO, add_feed
from workflows.home import open_home
from workflows.schedule import daily_run, heartbeat, job_runner
from workflows.schedule.daily_schedule import submit_if_due
from workflows.settings import Settings
from workflows.training.review import models_of


def run(home):
    return {report.site: report for report in daily_run.run_daily(home, lambda *_: None)}


@pytest.mark.both_backends
def test_each_change_of_state_is_told_once_and_a_second_run_does_nothing(wired, set_today):
    home = wired.home
    set_levels(home, "lake", [TypedLevel("Act", "100", TARGET, "Call")])
    wired.hook_status = 500
    first = run(home)["lake"]
    assert first.done == ["issued forecast 1", f"notified {DUTY}"]
    assert "did not reach the webhook in the settings" in first.faults[0]
    wired.hook_status = 200
    assert run(home)["lake"].done == ["notified the webhook in the settings"]
    assert run(home)["lake"].done == []

    set_levels(home, "lake", [FAR])
    for days_later in 0, 1, 6, 7:
        set_today(LAST_DAY + days_later)
        run(home)
    assert [post["status"] for post in wired.posts][:3] == ["alert", "clear", "unknown"]
    assert len(wired.mail) == len(wired.posts)


def test_one_sites_failure_does_not_stop_the_rest(wired):
    add(wired.home, "broken", "algae.csv", TARGET, LAST_DAY, 5)
    with wired.home.engine.begin() as db:
        db.exec_driver_sql(
            "INSERT INTO model_versions SELECT 99, 2, number, trained_at, target, author, waiting, "
            "turn, 'x', x'00', forecast FROM model_versions"
        )
    reports = run(wired.home)
    assert reports["broken"].faults
    assert "issued forecast 1" in reports["lake"].done


def test_a_due_retraining_waits_for_review_and_is_not_repeated(home, set_today):
    set_today(LAST_DAY + 9_000)
    assert run(home)["lake"].done == []
    add(home, "lake", "algae.csv", TARGET, LAST_DAY + 6, 100)
    assert run(home)["lake"].done == ["Model 2 is trained, and waits for review."]
    assert run(home)["lake"].done == []
    assert models_of(home, "lake").current.number == 1


@pytest.fixture
def runs_at(empty_home, set_today):
    """Sets the clock, and does what a worker would. Gives the number of daily runs that began."""

    def runs_at(day, hour, minute=0):
        set_today(LAST_DAY + day, time(hour, minute))
        for _ in range(2):
            submit_if_due(empty_home)
        with empty_home.engine.connect() as db:
            waiting = open_jobs(db)
        for job in waiting:
            job_runner.run(empty_home, job.id)
        return len(waiting)

    return runs_at


def test_the_schedule_starts_one_run_a_day_and_catches_up(runs_at):
    times = [(1, 5), (1, 6), (1, 23), (2, 1), (2, 9), (4, 2), (4, 6)]
    assert [runs_at(*each) for each in times] == [0, 1, 0, 0, 1, 1, 1]


def test_a_clock_that_was_a_month_ahead_blocks_no_run(runs_at):
    assert [runs_at(*each) for each in [(31, 7), (0, 7), (0, 8), (1, 7)]] == [1, 1, 0, 1]


def test_a_run_that_loses_the_database_starts_again_and_is_overdue_meanwhile(
    empty_home, runs_at, monkeypatch
):
    def outage(*_):
        raise OperationalError("SELECT", None, Exception("the database system is shutting down"))

    add(empty_home, "pond", "algae.csv", TARGET, LAST_DAY, 5)
    with monkeypatch.context() as during:
        during.setattr(daily_run, "fetch_feeds", outage)
        assert [runs_at(1, 6), runs_at(1, 6, 1), runs_at(1, 8)] == [1, 1, 1]
    assert health_of(empty_home).problems == ("daily_run_overdue",)
    assert [runs_at(1, 8, 1), runs_at(1, 8, 2)] == [1, 0]
    assert health_of(empty_home).problems == ()


def test_a_run_takes_over_from_a_dead_one_but_not_from_a_live_one(empty_home, monkeypatch):
    monkeypatch.setattr(daily_run, "CLAIM", timedelta(seconds=1))
    monkeypatch.setattr(heartbeat, "HEARTBEAT_SECONDS", 0.05)
    with daily_run._one_run_at_a_time(empty_home), pytest.raises(ConflictError):
        run(empty_home)
    assert daily_run._claim(empty_home)  # and then dies
    assert run(empty_home) == {}


def test_a_dead_feed_is_told_once(wired):
    nowhere = f"http://127.0.0.1:{free_port()}"
    home = with_settings(wired.home, open_meteo_url=nowhere)
    set_levels(home, "lake", [FAR])
    add_feed(home, "lake", OPEN_METEO, "45,-90")
    assert run(home)["lake"].faults == run(home)["lake"].faults != []
    assert [post["subject"] for post in wired.posts] == [
        "Bloomwheel, lake: Daily digest, 1 thing to put right"
    ]


def test_the_time_zone_setting_decides_the_day_and_the_hour_of_the_daily_run(home, monkeypatch):
    class Clock(datetime):
        @classmethod
        def now(cls, zone):
            return datetime(2020, 6, 15, 20, 30, tzinfo=UTC)

    monkeypatch.setattr("models.days.datetime", Clock)
    monkeypatch.setattr("models.days._zone", None)  # so that it is put back afterwards
    seoul = open_home(Settings(home=home.settings.home, time_zone="Asia/Seoul"))
    submit_if_due(seoul)
    with home.engine.connect() as db:
        assert app_state.find_state(db, DAILY_RUN_DUE).value == "2020-06-15T21:00:00"
    assert today() == LAST_DAY + 1
