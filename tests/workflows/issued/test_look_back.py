import time
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from components.application import create_server
from models import words
from models.days import local_day, start_of, to_date, use_time_zone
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


def test_a_result_typed_in_a_day_later_was_not_held_on_its_own_day(home, set_today):
    for offset, sampled, value in (0, 0, "900"), (5, 4, "25000"):
        set_today(DAY + offset)
        enter_readings(home, "lake", [TypedReading(TARGET, date(sampled), value)])
    before, after = (known_on(home, "lake", date(offset)) for offset in (4, 5))
    assert [held.then.value for held in before.values] == [900]
    assert before.came_later[0].then.value == after.values[0].then.value == 25_000
    named = ["25,000" in " ".join(entry.text for entry in day.alarms) for day in (before, after)]
    assert named == [False, True]


def test_excluding_a_result_marks_the_briefing_that_was_issued_on_it(home, season, set_today):
    set_today(DAY + 6)
    number = issue(home, "lake", "Operator")
    set_today(DAY + 7)
    exclude(home, "lake", TARGET, date(0), date(0), "Wrong bottle", "Operator")
    client = create_server(home.settings, single_user=True).test_client()
    assert (
        "Excluded after this was issued" in client.get(f"/sites/lake/briefing?issued={number}").text
    )
    assert (
        "25,000 cells/mL → <b>excluded"
        in client.get("/sites/lake/issued/corrections/1?excluded=1").text
    )


def test_a_moment_is_worded_in_the_configured_zone():
    use_time_zone(ZoneInfo("America/Chicago"))
    try:
        assert words.moment(datetime(2020, 6, 15, 3, 30)) == "14 Jun 2020, 22:30 CDT"
    finally:
        use_time_zone(None)
