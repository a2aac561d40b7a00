import os
from dataclasses import replace

import pytest

from models.days import to_date
from models.import_choices import Choices
from models.site_status import Status
from tests.lakes import LAST_DAY, TARGET
from workflows.alerts.levels import TypedLevel, add_preset, set_levels
from workflows.alerts.status_cache import cached_status, site_statuses
from workflows.data.events import ALGAECIDE, log_event
from workflows.data.file_import import File, import_files
from workflows.data.lab_delays import set_delays
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.data.watched_folder import import_folder
from workflows.forecast.open_site import open_site
from workflows.issued.issue import issue

FAR = TypedLevel("Far", "1e9", TARGET, "")


@pytest.fixture(autouse=True)
def on_the_last_day(set_today):
    set_today(LAST_DAY)


def add(home, site, file, column, day, value):
    text = f"date,{column}\n{to_date(day)},{value}\n"
    import_files(home, site, [File(file, text.encode())], Choices())


def test_a_warning_carries_the_utilitys_action_and_three_reasons(home):
    set_levels(home, "lake", [TypedLevel("Act", "8000", TARGET, "Call the plant"), FAR])
    found = cached_status(home, "lake")
    assert (found.status, found.level.action) == (Status.ALERT, "Call the plant")
    assert found.measured[0].value < 8000
    assert len(found.reasons) == 3


def test_a_measured_toxin_outranks_any_forecast_even_at_a_site_with_no_model(home):
    add(home, "pond", "toxins.csv", "microcystin_ug_l", LAST_DAY, 0.4)
    assert [each.site for each in site_statuses(home)] == ["lake", "pond"]
    set_levels(home, "pond", [TypedLevel("Children", "0.3", "microcystin_ug_l", "")])
    assert [(each.site, each.status) for each in site_statuses(home)] == [
        ("pond", Status.TOXIN),
        ("lake", Status.ALERT),
    ]


def test_a_silent_feed_or_missing_levels_are_never_clear(home, set_today):
    set_levels(home, "lake", [])
    assert cached_status(home, "lake").status is Status.NO_LEVELS
    set_levels(home, "lake", [FAR])
    assert cached_status(home, "lake").status is Status.CLEAR
    set_today(LAST_DAY + 6)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY + 6, 100)
    found = cached_status(home, "lake")
    assert found.status is Status.UNKNOWN
    site = open_site(home, "lake")
    read = {site.variables[name].group for name in site.model.variables}
    assert set(found.silent_groups) == {"hydrology", "sonde", "weather"} & read != set()


def test_the_change_is_measured_from_the_last_issued_forecast(home, set_today):
    issue(home, "lake", "Operator")
    set_today(LAST_DAY + 1)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY + 1, 50)
    change = cached_status(home, "lake").change
    assert change.startswith("Down from")
    assert "(the forecast issued for 15 Jun 2020), mostly through the latest sample." in change


@pytest.mark.parametrize("fault", ["not a folder", "garbage"])
def test_a_broken_cache_only_slows_things(home, fault):
    cache = home.settings.home / "cache"
    if fault == "not a folder":
        cache.write_text("")
    expected = cached_status(home, "lake")
    for file in cache.glob("*"):
        file.write_bytes(file.read_bytes()[:50])
    assert cached_status(home, "lake") == expected
    assert expected.summary


def test_after_an_algaecide_a_falling_count_is_no_all_clear(home):
    set_levels(home, "lake", [FAR])
    add(home, "lake", "algae.csv", TARGET, LAST_DAY, 20)
    assert cached_status(home, "lake").status is Status.CLEAR
    log_event(home, "lake", ALGAECIDE, str(to_date(LAST_DAY - 3)), "Copper")
    found = cached_status(home, "lake")
    assert found.status is Status.TREATED
    assert "not an all-clear" in found.cautions[0]


def test_a_reason_quotes_the_value_that_the_forecast_read(home, set_today):
    before = cached_status(home, "lake").reasons
    set_today(LAST_DAY + 99)
    for name, series in open_site(home, "lake").record.items():
        if name != TARGET:
            add(home, "lake", f"{series.variable.group}.csv", name, LAST_DAY + 99, 3.21)
    after = cached_status(home, "lake").reasons
    assert len(after) == len(before)
    assert not any("3.21" in reason for reason in after)


@pytest.mark.parametrize(
    ("result", "status", "shown"),
    [
        ("<0.3", Status.CLEAR, "not detected (below 0.3 µg/L)"),
        ("ND", Status.CLEAR, "not detected"),
        ("<1", Status.UNKNOWN, "not detected (below 1 µg/L)"),
        (">0.2", Status.UNKNOWN, "over 0.2 µg/L"),
        (">5", Status.TOXIN, "over 5 µg/L"),
    ],
)
def test_a_result_that_is_a_limit_is_shown_and_judged_as_one(home, result, status, shown):
    add(home, "lake", "toxins.csv", "microcystin_ug_l", LAST_DAY, result)
    set_levels(home, "lake", [FAR, TypedLevel("Children", "0.3", "microcystin_ug_l", "")])
    found = cached_status(home, "lake")
    assert (found.status, found.measured[1].result) == (status, shown)


def test_a_result_that_comes_sooner_than_the_labs_usual_delay_counts_at_once(home):
    add(home, "lake", "toxins.csv", "microcystin_ug_l", LAST_DAY - 1, 2)
    set_delays(home, "lake", {"toxins": "5"})
    set_levels(home, "lake", [TypedLevel("Children", "0.3", "microcystin_ug_l", "")])
    assert cached_status(home, "lake").status is Status.TOXIN


def test_a_framework_is_applied_in_the_sites_own_unit_of_the_same_quantity(home):
    add(home, "pond", "algae.csv", "cyanobacteria_biovolume_um3_ml", LAST_DAY, 400_000)
    add_preset(home, "pond", "WHO 2021, drinking-water sources", "cyanobacteria_biovolume_um3_ml")
    found = cached_status(home, "pond")
    assert [(each.threshold, each.unit) for each in found.levels] == [
        (3e5, "µm³/mL"),
        (4e6, "µm³/mL"),
    ]
    assert found.level.name == "Alert 1"


@pytest.mark.parametrize(("result", "status"), [("4", Status.UNKNOWN), ("<0.3", Status.CLEAR)])
def test_a_toxin_that_is_found_is_never_clear_for_want_of_a_level(home, result, status):
    set_levels(home, "lake", [FAR])
    add(home, "lake", "toxins.csv", "microcystin_ug_l", LAST_DAY, result)
    assert cached_status(home, "lake").status is status


def test_a_refused_file_in_the_watched_folder_is_not_clear_until_it_is_gone(home, tmp_path):
    home = replace(home, settings=home.settings.model_copy(update={"watch_folder": tmp_path}))
    set_levels(home, "lake", [FAR])
    assert cached_status(home, "lake").status is Status.CLEAR
    (tmp_path / "lake").mkdir()
    (file := tmp_path / "lake" / "lab.csv").write_text("date,microcystin\n2020-06-15,9\n")
    os.utime(file, (1e9, 1e9))
    import_folder(home)
    found = cached_status(home, "lake")
    assert (found.status, "lab.csv" in found.cautions[0]) == (Status.UNKNOWN, True)
    file.unlink()
    import_folder(home)
    assert cached_status(home, "lake").status is Status.CLEAR


def test_correcting_an_old_sample_does_not_end_a_silence(home, set_today):
    set_levels(home, "lake", [FAR])
    set_today(LAST_DAY + 18)
    sampled = to_date(open_site(home, "lake").record[TARGET].sampled[-20])
    fix = TypedReading(TARGET, str(sampled), "7", reported=str(to_date(LAST_DAY + 18)))
    enter_readings(home, "lake", [fix])
    found = cached_status(home, "lake")
    assert (found.status, "algae" in found.silent_groups) == (Status.UNKNOWN, True)
