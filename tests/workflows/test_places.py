"""Sites are renamed and removed, and follow their lake by reference."""

import csv
import os
from dataclasses import replace

import pytest

from cli.main import main
from components.application import create_server
from models.alerts.site_status import Status
from models.days import to_date
from models.errors import BloomwheelError, ConflictError
from models.import_choices import Choices
from tests.forms import Form
from tests.lakes import LAST_DAY, TARGET
from tests.workflows.alerts.test_decide_status import TOXIN, add, page_of
from tests.workflows.alerts.test_notices import work
from workflows import jobs
from workflows.admin.keys import make_key
from workflows.alerts import channels
from workflows.alerts.lake_status import lake_status
from workflows.alerts.levels import LAKE, TypedLevel, set_levels
from workflows.alerts.notice_log import send_test
from workflows.alerts.status_cache import cached_status, site_statuses
from workflows.data.files.file_import import File, import_files
from workflows.data.files.watched_folder import import_folder
from workflows.data.merging import merge
from workflows.data.totals import add_total
from workflows.issued.issue import issue
from workflows.issued.lake_briefing import issued_briefings
from workflows.places.moves import rename_lake, set_lake
from workflows.places.renaming_and_removal import remove_or_archive, rename_site, restore_site
from workflows.schedule import daily_run, job_runner
from workflows.site_log import log_page
from workflows.sites import create_site, site_names
from workflows.training import review, train

ADVISORY = TypedLevel("Advisory", "1.6", TOXIN, "Call", applies_to=LAKE)
PARTS = ["particulate_saxitoxin_ug_l", "dissolved_saxitoxin_ug_l"]


@pytest.fixture
def alder(empty_home, set_today):
    """A lake with a level on a toxin, at its sites "dam" and "bay"."""
    set_today(LAST_DAY)
    for site in "dam", "bay":
        add(empty_home, site, "toxins.csv", TOXIN, LAST_DAY - 7, 0.1)
        set_lake(empty_home, site, "Alder", is_intake=False)
    set_levels(empty_home, "dam", [ADVISORY])
    return empty_home


def client_of(home):
    return create_server(home.settings, single_user=True).test_client()


def alarms_at(home, site):
    return [(alarm.level.name, alarm.result) for alarm in cached_status(home, site).active]


def logged(home, site):
    return " ".join(entry.text for entry in log_page(home, site)[0])


def test_a_site_with_another_unit_follows_the_lakes_level_and_is_charted_in_its_unit(alder):
    add(alder, "weir", "toxins.csv", "microcystin_mg_l", LAST_DAY, 0.002)
    with alder.engine.begin() as db:  # as version 0.1.0 kept it
        db.exec_driver_sql("UPDATE variables SET name = 'microcystins_mg_l' WHERE unit = 'mg/L'")
    set_lake(alder, "weir", "Alder", is_intake=False)
    assert alarms_at(alder, "weir")[0][0] == "Advisory"
    ((variable, parts),) = lake_status(alder, "Alder").by_variable.items()
    assert (variable.unit, [part.measured[0].value for part in parts]) == ("µg/L", [0.1, 0.1, 2])
    assert "2 µg/L" in page_of(alder, "/lakes/Alder/season")


def test_a_new_site_keeps_a_variable_in_its_lakes_unit(alder):
    file = File("lab.csv", f"date,Microcystins (mg/L)\n{to_date(LAST_DAY)},0.002\n".encode())
    import_files(alder, "weir", [file], Choices(), lake="alder")
    assert alarms_at(alder, "weir") == [("Advisory", "2 µg/L")]


def test_a_lakes_level_follows_a_merged_variable(alder):
    add(alder, "bay", "toxins.csv", "elisa_kit_ug_l", LAST_DAY - 3, 0.1)
    merge(alder, "bay", TOXIN, "elisa_kit_ug_l")
    set_levels(alder, "dam", [replace(ADVISORY, threshold="0.3")])
    add(alder, "bay", "toxins.csv", "elisa_kit_ug_l", LAST_DAY, 0.5)
    assert alarms_at(alder, "bay") == [("Advisory", "0.5 µg/L")]


@pytest.mark.parametrize(
    "moves", [[("bay", ""), ("bay", "Alder")], [("dam", "Aldor"), ("bay", "Aldor")]]
)
def test_a_site_that_moves_keeps_no_copy_of_an_old_level(alder, moves):
    for site, lake in moves:
        set_lake(alder, site, lake, is_intake=False)
        assert [level.threshold for level in cached_status(alder, site).levels] == [1.6]
    set_levels(alder, "dam", [replace(ADVISORY, threshold="0.3")])
    add(alder, "bay", "toxins.csv", TOXIN, LAST_DAY, 0.5)
    assert alarms_at(alder, "bay") == [("Advisory", "0.5 µg/L")]


@pytest.mark.parametrize("whole_lake", [True, False])
def test_a_site_that_comes_later_has_the_lakes_total(alder, whole_lake):
    for part in PARTS:
        add(alder, "dam", "toxins.csv", part, LAST_DAY, 0.1)
    total = add_total(alder, "dam", "All saxitoxin", PARTS, whole_lake)
    set_levels(alder, "dam", [TypedLevel("High", "3", total.name, "", applies_to=LAKE)])
    add(alder, "weir", "toxins.csv", PARTS[0], LAST_DAY, 2)
    add(alder, "weir", "toxins.csv", "dissolved_saxitoxin_ng_l", LAST_DAY, 1500)
    set_lake(alder, "weir", "Alder", is_intake=False)
    assert alarms_at(alder, "weir") == [("High", "3.5 µg/L")]
    assert "not measured here: All saxitoxin" in page_of(alder, "/sites/bay")
    assert "Not measured, so not judged" in page_of(alder, "/lakes/Alder/settings")


def test_a_level_in_a_unit_that_does_not_convert_is_pointed_out(alder):
    add(alder, "dam", "algae.csv", TARGET, LAST_DAY, 100)
    set_levels(alder, "dam", [TypedLevel("Warning", "10000", TARGET, "", applies_to=LAKE)])
    add(alder, "bay", "algae.csv", "Cyanobacteria (mm3/L)", LAST_DAY, 40)
    assert "cannot be judged here, where it is in mm³/L" in page_of(alder, "/sites/bay")


@pytest.mark.whole_lake
def test_leaving_is_previewed_for_each_site_and_then_logged(home, set_today):
    set_today(LAST_DAY)
    client, path = client_of(home), "/sites/lake/settings/site"
    preview = Form(client, path, "Save the lake").type(lake="").send()
    assert "It no longer reads" in preview.text
    assert (cached_status(home, "lake").lake, "left" in logged(home, "north")) == (
        "Long Lake",
        False,
    )
    before = cached_status(home, "north").summary.horizons[7].forecast
    Form(client, path, "Make the move", html=preview.text).send()
    assert "lake left Long Lake" in logged(home, "north")
    assert cached_status(home, "north").summary.horizons[7].forecast != before
    assert "forecast of Cyanobacteria moves from" in logged(home, "north")


def test_a_renamed_lake_keeps_its_levels_links_and_briefings(alder):
    add(alder, "bay", "toxins.csv", TOXIN, LAST_DAY, 9)
    client = client_of(alder)
    address = Form(client, "/lakes/Alder/briefing", "Issue").type(author="Manager").send().location
    rename_lake(alder, "Alder", "Alder Reservoir")
    assert alarms_at(alder, "bay") == [("Advisory", "9 µg/L")]
    assert "9 µg/L" in client.get(address, follow_redirects=True).text
    assert [author for *_, author in issued_briefings(alder, "Alder Reservoir")] == ["Manager"]


@pytest.mark.both_backends
def test_a_renamed_site_keeps_its_links_embeds_record_and_folder(home, tmp_path):
    home = replace(
        home, settings=home.settings.model_copy(update={"watch_folder": tmp_path / "in"})
    )
    key, number = make_key(home, "Intranet", site_name="lake"), issue(home, "lake", "Operator")
    add(home, "lake", "toxins.csv", TOXIN, LAST_DAY - 7, 0.1)
    rename_site(home, "lake", "North intake")
    client = client_of(home)
    moved = client.get(f"/sites/lake/briefing?issued={number}")
    assert moved.location == f"/sites/North%20intake/briefing?issued={number}"
    assert "North intake" in client.get(f"/embed/card?key={key}").text
    assert client.get("/api/sites/lake/forecast").json["site"] == "North intake"
    (file := tmp_path / "in/lake/toxins.csv").parent.mkdir(parents=True)
    file.write_text(f"date,{TOXIN}\n{to_date(LAST_DAY)},0.2\n")
    os.utime(file, (1e9, 1e9))
    assert [outcome.failed for outcome in import_folder(home)] == [False]
    assert site_names(home) == ["North intake"]
    with pytest.raises(ConflictError, match="former name"):
        create_site(home, "Lake")


@pytest.mark.parametrize("act", ["rename", "remove"])
def test_a_site_can_go_or_be_renamed_while_it_trains(home, monkeypatch, act):
    def train_and_act(*arguments, really=train.train_on):
        model = really(*arguments)
        change = rename_site if act == "rename" else remove_or_archive
        change(home, "lake", "weir" if act == "rename" else "lake")
        return model

    monkeypatch.setattr(train, "train_on", train_and_act)
    job = review.start_training(home, "lake", TARGET, "Operator")
    job_runner.run(home, job.id)
    assert jobs.job_by_id(home, job.id).state == ("done" if act == "rename" else "cancelled")
    waiting = [each.waiting for each in review.models_of(home, "lake").forecasts]
    assert any(waiting) == (act == "rename")


@pytest.mark.both_backends
def test_a_typo_is_removed_whole_even_with_a_notice_in_flight(wired, monkeypatch):
    home = wired.home
    add(home, "typo", "algae.csv", TARGET, LAST_DAY, 5)
    with pytest.raises(BloomwheelError, match="type its name"):
        remove_or_archive(home, "typo", "lake")
    monkeypatch.setattr("workflows.alerts.notice_log.PATIENCE_SECONDS", 0)
    send_test(home, "typo", "Admin")

    def remove_and_send(settings, notice, key, to, really=channels.send):
        if notice.site == "typo" and to.address:
            remove_or_archive(home, "typo", "typo")
        return really(settings, notice, key, to)

    monkeypatch.setattr(channels, "send", remove_and_send)
    assert not any(work(home).values())
    assert site_names(home) + site_names(home, archived=True) == ["lake"]


def test_a_site_with_a_record_is_archived_and_can_come_back(wired):
    add(wired.home, "pond", "toxins.csv", TOXIN, LAST_DAY, 9)
    number = issue(wired.home, "pond", "Operator", "Switch to the well")
    client = client_of(wired.home)
    Form(client, "/sites/pond/settings/site", "Archive").type(confirm="pond").send()
    work(wired.home)
    assert any("has been archived" in body for body in wired.bodies())
    assert [status.site for status in site_statuses(wired.home)] == ["lake"]
    assert "Switch to the well" in page_of(wired.home, f"/sites/pond/briefing?issued={number}")
    assert client.get("/sites/pond/issued?export=1").status_code == 200
    assert cached_status(wired.home, "pond").status is Status.UNKNOWN
    with pytest.raises(ConflictError, match="archived"):
        add(wired.home, "pond", "toxins.csv", TOXIN, LAST_DAY, 1)
    restore_site(wired.home, "pond")
    assert alarms_at(wired.home, "pond") == [("No level", "9 µg/L")]


def test_removing_a_site_does_not_abort_the_daily_run(alder, monkeypatch):
    def visit_and_remove(home, name, really=daily_run._visit):
        if "dam" in site_names(home):
            remove_or_archive(home, "dam", "dam")
        return really(home, name)

    monkeypatch.setattr(daily_run, "_visit", visit_and_remove)
    assert [(r.site, r.faults) for r in daily_run.run_daily(alder, lambda *_: None)] == [
        ("bay", [])
    ]


def test_the_table_for_excel_has_the_toxin_result_behind_a_status(home, set_today):
    set_today(LAST_DAY)
    add(home, "lake", "toxins.csv", TOXIN, LAST_DAY, 9)
    rows = csv.DictReader(client_of(home).get("/api/forecasts?format=csv").text.splitlines())
    shown = [(row["latest_value"], row["forecast"]) for row in rows if row["variable"] == TOXIN]
    assert shown == [("9.0", "")] * 2


def test_a_site_has_one_colour_on_each_of_its_lakes_charts(alder):
    add(alder, "dam", "algae.csv", TARGET, LAST_DAY, 100)
    set_levels(alder, "dam", [ADVISORY, TypedLevel("Warning", "1e4", TARGET, "", applies_to=LAKE)])
    page = client_of(alder).get("/lakes/Alder").text
    assert (page.count('<g class="series-0"'), page.count('<g class="series-1"')) == (1, 2)


def test_the_commands(alder, monkeypatch, capsys):
    monkeypatch.setenv("BLOOMWHEEL_HOME", str(alder.settings.home))

    def run(line):
        with pytest.raises(SystemExit) as end:
            main(line.split())
        return end.value.code

    assert run("level add dam --variable Microcystin --threshold 0.05 --name Low --whole-lake") == 0
    assert alarms_at(alder, "bay") == [("Low", "0.1 µg/L")]
    assert run("alarm list bay") == 0
    number = capsys.readouterr().out.splitlines()[-1].split("\t")[0]
    assert run(f"alarm answer bay {number} done --name Operator") == 0
    assert cached_status(alder, "bay").active[0].done.author == "Operator"
    assert run("site rename bay cove") == run("lake rename Alder Birch") == 0
    assert "would be archived" in run("site remove cove")
    assert run("site remove cove --yes") == 0
    assert [(status.site, status.lake) for status in site_statuses(alder)] == [("dam", "Birch")]
