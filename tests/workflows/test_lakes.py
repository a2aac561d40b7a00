from dataclasses import replace

import pytest

from models.days import to_date
from models.errors import BloomwheelError
from models.forecast.neighbours import NEIGHBOURS, NEIGHBOURS_RECIPE
from tests.lakes import LAST_DAY, TARGET
from tests.whole_lake import NAME, TOXIN
from tests.workflows.alerts.test_decide_status import add
from workflows.alerts.lake_status import lake_status
from workflows.alerts.levels import LAKE, TypedLevel, set_levels, settings_of
from workflows.alerts.status_cache import cached_status, site_statuses
from workflows.data.exclusions import exclude
from workflows.data.import_log import undo_import
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.issued.corrections import corrected_since, corrections_of
from workflows.issued.issue import find_issued, issue
from workflows.places.moves import set_lake
from workflows.training.train import train_for_review

pytestmark = pytest.mark.whole_lake
SAMPLED = str(to_date(LAST_DAY - 1))


@pytest.fixture(autouse=True)
def on_the_last_day(set_today):
    set_today(LAST_DAY)


def thresholds(home, site):
    return [each.threshold for each in cached_status(home, site).levels]


@pytest.mark.both_backends
def test_levels_are_the_lakes_unless_a_site_differs_and_stay_when_it_leaves(home):
    assert thresholds(home, "north") == [1e9, 400]
    set_levels(
        home, "north", [*settings_of(home, "north").rows, TypedLevel("Own", "77", TARGET, "")]
    )
    rows = [
        replace(e, threshold="2") if e.variable == TOXIN else e
        for e in settings_of(home, "lake").rows
    ]
    set_levels(home, "lake", rows)
    assert (thresholds(home, "north"), thresholds(home, "lake")) == ([77, 2], [1e9, 2])
    set_lake(home, "north", "", False)
    set_levels(home, "lake", [TypedLevel("New", "5", TOXIN, "", applies_to=LAKE)])
    assert thresholds(home, "north") == [77, 2]


def test_weather_and_flow_come_from_the_lake_unless_a_site_has_its_own(home):
    def record(site):
        return open_site(home, site).record

    assert "ph" not in record("north")
    add(home, "lake", "weather.csv", "air_temp_c", LAST_DAY, 33.5)
    assert record("north")["air_temp_c"].value[-1] == 33.5
    add(home, "north", "weather.csv", "air_temp_c", LAST_DAY, 12)
    assert [record(each)["air_temp_c"].value[-1] for each in ("north", "lake")] == [12, 33.5]
    assert "inflow_m3_s" in record("north")


@pytest.mark.both_backends
def test_a_neighbours_correction_exclusion_and_removal_reach_the_site_that_reads_it(home):
    def peak():
        return latest_forecast(open_site(home, "north")).outlooks[7].forecast

    before, number = peak(), issue(home, "north", "Operator")
    corrected = enter_readings(home, "lake", [TypedReading(TARGET, SAMPLED, "100")])
    assert peak() < 0.9 * before
    (marked,) = corrected_since(
        find_issued(home, "north", number)[0], corrections_of(home, "north")
    )
    assert (marked.neighbour, marked.new) == ("lake", 100)
    undo_import(home, "lake", corrected.id)
    assert peak() == before

    def caveats():
        return {each.kind for each in cached_status(home, "north").summary.horizons[7].caveats}

    assert "sitting_out" not in caveats()
    exclude(home, "lake", TARGET, SAMPLED, SAMPLED, "Wrong bottle")
    assert "sitting_out" in caveats()
    set_lake(home, "lake", "", False)
    assert NEIGHBOURS.name not in open_site(home, "north").record
    assert "sitting_out" in caveats()


def test_neighbours_come_to_a_trained_site_as_a_branch(home):
    train_for_review(home, lambda *_: None, "lake", TARGET)
    assert NEIGHBOURS_RECIPE in open_site(home, "lake", 3).model.plan.offered


def test_a_lake_is_one_group_with_its_worst_site_first(home):
    add(home, "pond", "algae.csv", TARGET, LAST_DAY, 5)
    add(home, "north", "toxins.csv", TOXIN, LAST_DAY, 500)
    lake = lake_status(home, NAME)
    assert (len(lake.sites), lake.worst.site, lake.intakes) == (2, "north", ["lake"])
    assert [[each.site for each in own] for own in lake.by_variable.values()] == [
        ["lake", "north"]
    ] * 2
    set_lake(home, "pond", " long  LAKE", False)
    assert {status.lake for status in site_statuses(home)} == {NAME}
    with pytest.raises(BloomwheelError, match="cannot be a lake name"):
        set_lake(home, "pond", "a/b", False)
