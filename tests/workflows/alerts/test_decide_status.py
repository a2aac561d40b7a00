import os
import re
from dataclasses import replace

import pytest

from components.application import create_server
from models.alerts.site_status import Status
from models.days import to_date
from models.import_choices import Choices
from models.site_log import ALGAECIDE
from tests.alarms import set_levels
from tests.lakes import LAST_DAY, TARGET
from workflows.admin.keys import make_key
from workflows.alerts.levels import TypedLevel, add_preset
from workflows.alerts.status_cache import cached_status, site_statuses
from workflows.data.files.file_import import File, import_files
from workflows.data.files.watched_folder import import_folder
from workflows.data.lab_delays import set_delays
from workflows.data.manual_entry import TypedReading, enter_readings
from workflows.forecast.edits import adjustment_of, save_edits
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import latest_forecast
from workflows.issued.issue import issue, issue_if_changed
from workflows.site_log import add_entry

FAR = TypedLevel("Far", "1e9", TARGET, "")
TOXIN = "microcystin_ug_l"


@pytest.fixture(autouse=True)
def on_the_last_day(set_today):
    set_today(LAST_DAY)


def add(home, site, file, column, day, value):
    text = f"date,{column}\n{to_date(day)},{value}\n"
    import_files(home, site, [File(file, text.encode())], Choices())


def test_a_warning_carries_the_utilitys_action_and_its_reasons(home):
    set_levels(home, "lake", [TypedLevel("Act", "8000", TARGET, "Call the plant"), FAR])
    found = cached_status(home, "lake")
    assert (found.status, found.active[0].level.action) == (Status.ALERT, "Call the plant")
    assert found.measured[0].value < 8000
    assert 0 < len(found.reasons) <= 3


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
    sources = (each for one in site.model.meta_ensembles.values() for each in one.sources)
    read = {group for source in sources if source.weight >= 0.005 for group in source.recipe.groups}
    assert set(found.silent_groups) == {"hydrology", "sonde", "weather"} & read != set()


def test_the_change_is_measured_from_the_last_issued_forecast(home, set_today):
    issue(home, "lake", "Operator")
    set_today(LAST_DAY + 1)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY + 1, 50)
    change = cached_status(home, "lake").change
    assert change.startswith("Down from")
    assert "(the forecast issued for 15 Jun 2020): −" in change
    assert change.endswith("from newer data (mostly the latest sample).")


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
    add_entry(home, "lake", ALGAECIDE, str(to_date(LAST_DAY - 3)), "Copper", "Operator")
    found = cached_status(home, "lake")
    assert found.status is Status.TREATED
    assert "not an all-clear" in found.cautions[0]


def test_a_reason_quotes_the_value_that_the_forecast_read(home, set_today):
    before = cached_status(home, "lake").reasons
    set_today(LAST_DAY + 120)  # too long after the newest data for a rough outlook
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
    assert (found.status, found.measured[1].result()) == (status, shown)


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
    assert found.active[0].level.name == "Alert 1"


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


def page_of(home, path):
    text = create_server(home.settings, single_user=True).test_client().get(path).text
    return " ".join(re.sub("<[^>]+>", " ", text).split())


def test_what_is_due_stands_apart_from_what_to_prepare_for_on_every_screen(home):
    latest = cached_status(home, "lake").measured[0].value
    thresholds = {"Watch": latest / 4, "Caution": latest / 2, "Warning": 8000}
    set_levels(
        home, "lake", [TypedLevel(n, f"{t:.0f}", TARGET, f"Do {n}") for n, t in thresholds.items()]
    )
    key = make_key(home, "Intranet", site_name="lake")
    for path in "/sites/lake", "/sites/lake/briefing", f"/embed/card?key={key}":
        due, _, prepare = (
            page_of(home, path)
            .partition(" Log ")[0]
            .partition("Due now")[2]
            .partition("Prepare for")
        )
        assert (re.findall(r"Do (\w+)", due), re.findall(r"Do (\w+)", prepare)) == (
            ["Caution", "Watch"],
            ["Warning"],
        )


def test_each_level_warns_from_its_own_chance(home):
    set_levels(home, "lake", [TypedLevel("Act", "20000", TARGET, "")])
    percent = int(100 * cached_status(home, "lake").summary.horizons[14].chances[0].chance)
    for trigger, status in (percent, Status.ALERT), (percent + 1, Status.CLEAR):
        set_levels(home, "lake", [TypedLevel("Act", "20000", TARGET, "", f"{trigger} %")])
        assert cached_status(home, "lake").status is status


@pytest.mark.parametrize(
    ("results", "cause"),
    [("2", "unconfirmed"), ("2 3", "measured"), ("2 1 3", "unconfirmed"), ("2 <5 3", "measured")],
)
def test_a_level_can_need_samples_in_a_row(empty_home, results, cause):
    for day, result in enumerate(results.split(), LAST_DAY - 5):
        add(empty_home, "pond", "toxins.csv", TOXIN, day, result)
    set_levels(empty_home, "pond", [TypedLevel("Advisory", "1.6", TOXIN, "", "", "2")])
    found = cached_status(empty_home, "pond")
    assert (found.status, found.active[0].cause) == (Status.TOXIN, cause)


@pytest.mark.parametrize(
    ("before", "latest", "headline"),
    [
        (3e5, 2e6, "The latest sample is outside the model’s experience"),
        (30, 30_000, "Check the latest sample"),
        (30_000, 30, "Check the latest sample"),
        (3_000, 30_000, "No alert level expected"),
    ],
)
def test_a_value_that_the_model_cannot_vouch_for_is_never_clear(home, before, latest, headline):
    set_levels(home, "lake", [replace(FAR, threshold="1e11")])
    add(home, "lake", "algae.csv", TARGET, LAST_DAY - 1, before)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY, latest)
    assert cached_status(home, "lake").headline == headline


def test_an_old_result_masks_no_new_one_at_its_own_site_or_another(home):
    for site in "lake", "a-pond":
        add(home, site, "toxins.csv", TOXIN, LAST_DAY - 500, 9)
        set_levels(home, site, [TypedLevel("Advisory", "1.6", TOXIN, "")])
    set_levels(
        home, "lake", [TypedLevel("Advisory", "1.6", TOXIN, ""), replace(FAR, threshold="1e6")]
    )
    add(home, "lake", "algae.csv", TARGET, LAST_DAY, 1_500_000)
    assert [each.headline for each in site_statuses(home)] == [
        "Cyanobacteria measured at or above “Far”",
        "Microcystin measured at or above “Advisory”, on old data",
    ]


def test_a_new_high_in_geosmin_is_shown_and_is_not_clear(home):
    set_levels(home, "lake", [FAR])
    add(home, "lake", "lab.csv", "Geosmin (ng/L)", LAST_DAY - 14, 12)
    add(home, "lake", "lab.csv", "Geosmin (ng/L)", LAST_DAY - 7, 4)
    assert cached_status(home, "lake").status is Status.CLEAR
    add(home, "lake", "lab.csv", "Geosmin (ng/L)", LAST_DAY, 85)
    assert (
        cached_status(home, "lake").headline == "Geosmin is at a new high, and has no alert level"
    )
    for path in "/sites/lake", "/sites/lake/briefing":
        assert re.search("Geosmin: 85 ng/L .* the year before reached 12 ng/L", page_of(home, path))


@pytest.mark.parametrize(
    ("result", "sentence"),
    [
        ("<5000", "(below 5,000 cells/mL) , on 15 Jun 2020. That does not rule out the Caution"),
        (">500", "over 500 cells/mL , on 15 Jun 2020. That does not rule out the Caution"),
        ("9996", "9,996 cells/mL , on 15 Jun 2020. ▲ It has reached the Caution level."),
    ],
)
def test_the_model_screen_judges_as_today_does(empty_home, result, sentence):
    add(empty_home, "pond", "algae.csv", TARGET, LAST_DAY, result)
    add_preset(empty_home, "pond", "Korea, supply waters", TARGET)
    text = page_of(empty_home, "/sites/pond/model")
    assert sentence in text
    assert "below every" not in text


def test_a_broken_model_hides_no_toxin(home):
    add(home, "lake", "toxins.csv", TOXIN, LAST_DAY, 9)
    set_levels(home, "lake", [TypedLevel("Advisory", "1.6", TOXIN, "")])
    with home.engine.begin() as db:
        db.exec_driver_sql("UPDATE model_versions SET digest = 'x', zlib_json = x'00'")
    assert cached_status(home, "lake").status is Status.TOXIN


def test_an_adjustment_that_has_expired_is_not_blamed_on_the_data(home, set_today):
    set_today(LAST_DAY)
    site = open_site(home, "lake")
    save_edits(home, site, [adjustment_of(latest_forecast(site), 7, "3")], 0, "Operator", "Scum")
    issue_if_changed(home, "lake", "Operator")
    then = cached_status(home, "lake").summary.horizons[7].forecast
    set_today(LAST_DAY + 7)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY + 7, 5_000)
    found = cached_status(home, "lake")
    parts = {
        cause: float(amount.replace(",", "").replace("−", "-"))
        for amount, cause in re.findall(r"([+−][\d,.]+) from (\w+)", found.change)
    }
    unadjusted = (then + site.model.offset) / 3 - site.model.offset
    assert parts["edits"] == pytest.approx(unadjusted - then, rel=0.05)
    now = found.summary.horizons[7].forecast
    assert then + sum(parts.values()) == pytest.approx(now, abs=0.05 * then)


def test_a_caveat_on_the_14_day_peak_alone_is_shown(home, set_today):
    set_today(LAST_DAY)
    site = open_site(home, "lake")
    save_edits(home, site, [adjustment_of(latest_forecast(site), 14, "3")], 0, "Operator", "Scum")
    assert "Adjusted by hand" in [each.headline for each in cached_status(home, "lake").caveats]
