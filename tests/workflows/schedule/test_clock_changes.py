from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from store.jobs import open_jobs
from tests.inboxes import with_settings
from workflows.schedule import job_runner
from workflows.schedule.daily_schedule import submit_if_due

EVERY_HOUR = [time(hour) for hour in range(24)] + [time(1, 30), time(2, 30)]
AROUND_MIDNIGHT = [time(23, 30), time(0), time(0, 30)]


@pytest.mark.parametrize(
    ("zone", "eve", "times"),
    [
        ("America/Chicago", "2026-03-07", EVERY_HOUR),
        ("America/Chicago", "2026-10-31", EVERY_HOUR),
        ("America/Santiago", "2026-09-05", AROUND_MIDNIGHT),  # it skips 00:00
        ("America/Nuuk", "2026-03-27", AROUND_MIDNIGHT),  # it skips 23:00
    ],
)
def test_one_run_a_day_across_a_clock_change(empty_home, monkeypatch, zone, eve, times):
    class Clock(datetime):
        @classmethod
        def now(cls, _):
            return moment

    monkeypatch.setattr("models.days.datetime", Clock)
    monkeypatch.setattr("models.days._zone", ZoneInfo(zone))
    first = datetime.fromisoformat(eve)
    for daily_at in times:
        home, started = with_settings(empty_home, daily_at=daily_at), []
        expected = [
            datetime.combine(first + timedelta(day), daily_at, ZoneInfo(zone)).astimezone(UTC)
            for day in range(3)
        ]
        for moment in (due + timedelta(minutes=m) for due in expected for m in (-1, 0, 1, 61, 600)):
            submit_if_due(home)
            with home.engine.connect() as db:
                started += [moment for _ in open_jobs(db)]
            job_runner.run_waiting(home)
        # The first look, just before a midnight run, rightly catches up with the day before.
        assert [start for start in started if start >= expected[0]] == expected, daily_at
