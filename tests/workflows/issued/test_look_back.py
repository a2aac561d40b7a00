import time
from datetime import datetime, timedelta

import pytest

from models.days import local_day, start_of, to_date
from tests.lakes import LAST_DAY, TARGET
from workflows.data.exclusions import exclude
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.issued.corrections import corrected_since, corrections_of
from workflows.issued.history import issued_history
from workflows.issued.issue import draft_briefing, find_issued, issue
from workflows.issued.look_back import known_on
from workflows.training.train import train_site

DAY = LAST_DAY + 3


def date(offset):
    return str(to_date(DAY + offset))


@pytest.fixture
def season(home, set_today):
    """A count on DAY is issued a day later, and corrected four days after that."""
    set_today(DAY)
    enter_readings(home, "lake", [TypedReading(TARGET, date(0), "900")])
    set_today(DAY + 1)
    number = issue(home, "lake", "Operator")
    set_today(DAY + 5)
    enter_readings(home, "lake", [TypedReading(TARGET, date(0), "25000")])
    return number


def test_a_day_shows_the_value_and_the_forecast_of_that_day(home, season):
    before, issued, after = (known_on(home, "lake", date(offset)) for offset in (0, 4, 5))
    assert (before.in_force, before.issued_later.id, issued.in_force.id) == (None, season, season)
    assert (issued.values[0].then.value, issued.values[0].correction.value) == (900, 25_000)
    assert (after.values[0].then.value, after.values[0].correction) == (25_000, None)


def test_a_period_holds_the_forecasts_for_its_days_and_those_issued_in_it(home, season):
    found = [len(issued_history(home, "lake", day, day)) for day in range(DAY - 1, DAY + 3)]
    assert found == [0, 1, 1, 0]


def test_an_issued_forecast_knows_of_later_corrections_only(home, season, set_today):
    set_today(DAY + 6)
    later, corrections = issue(home, "lake", "Operator"), corrections_of(home, "lake")
    found = [corrected_since(find_issued(home, "lake", n)[0], corrections) for n in (season, later)]
    assert [[(each.old, each.new) for each in one] for one in found] == [[(900, 25_000)], []]


def test_the_briefing_tells_of_an_exclusion_and_asks_for_training_until_it_is_done(home):
    def caveats():
        return [each.kind for each in draft_briefing(home, "lake").summary.horizons[7].caveats]

    exclude(home, "lake", TARGET, "2019-07-01", "2019-07-31", "Wrong bottles", "Operator")
    briefing = draft_briefing(home, "lake").briefing
    (excluded,) = briefing.excluded
    assert excluded.description == "Excluded Cyanobacteria, 1 Jul 2019 to 31 Jul 2019"
    assert "excluded samples." in briefing.verdict
    assert "excluded_since" in caveats()
    train_site(home, "lake", TARGET, lambda *_: None)
    assert "excluded_since" not in caveats()


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows cannot change a process's zone")
@pytest.mark.parametrize(
    ("zone", "hour", "day"), [("PST8", 1, -1), ("KST-9", 23, 1), ("UTC", 1, 0)]
)
def test_a_moment_falls_on_the_local_day(monkeypatch, zone, hour, day):
    moment = datetime(2020, 6, 15, hour)
    with monkeypatch.context() as changed:
        changed.setenv("TZ", zone)
        time.tzset()
        found, start = local_day(moment), start_of(LAST_DAY + day)
    time.tzset()
    assert found == LAST_DAY + day
    assert start <= moment < start + timedelta(1)
