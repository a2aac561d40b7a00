import csv
import html
import re

import pytest

from components.application import create_server
from models.days import to_date
from models.import_choices import Choices
from tests.explain_client import ExplainClient
from tests.forms import Form
from tests.inboxes import with_settings
from tests.lakes import LAST_DAY, TARGET
from tests.whole_lake import NAME, TOXIN
from tests.workflows.alerts.test_decide_status import add
from workflows.admin import keys
from workflows.admin.health import health_of
from workflows.alerts import flat_table
from workflows.alerts.levels import TypedLevel, set_levels
from workflows.data.files.file_import import File, import_files
from workflows.data.totals import add_total
from workflows.forecast.open_site import open_site
from workflows.forecast.summary import summarise_site
from workflows.issued.affected import affected_by
from workflows.issued.corrections import corrections_of
from workflows.issued.history import issued_history
from workflows.issued.season_report import site_report
from workflows.site_log import add_entry

pytestmark = pytest.mark.whole_lake


@pytest.fixture(autouse=True)
def on_the_last_day(set_today):
    set_today(LAST_DAY)


def words_of(answer):
    assert answer.status_code == 200
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", answer.text)).split())


def test_the_overview_the_briefing_and_the_embed_name_each_forecast(client, home):
    key = keys.make_key(home, "Intranet", site_name="lake")
    for path in "/sites/lake", "/sites/lake/briefing", f"/embed/card?key={key}":
        shown = words_of(client.get(path))
        assert all(
            f"{label} from 15 Jun 2020" in shown for label in ("Cyanobacteria", "Microcystin")
        )


def test_the_wheel_its_plots_and_the_api_follow_the_target(client, home):
    peak = summarise_site(home, "lake", None, TOXIN).horizons[7].forecast
    tab = ExplainClient.on(client, target=TOXIN).do("open_link")
    assert tab.forecast == pytest.approx(peak)
    main = ExplainClient.on(client).do("open_link", query=f"variable={TOXIN}")
    assert tab.figures["dependence-plot"] != main.figures["dependence-plot"]
    answer = client.post(f"/api/sites/lake/what-if?target={TOXIN}", json={}).json
    assert answer["result"]["horizons"]["7"]["forecast"] == peak
    assert client.get("/api/sites/lake/forecast").json["target"] == TARGET
    assert client.get("/api/sites/lake/forecast?target=ph").status_code == 404


def test_a_lakes_briefing_issues_every_site_or_none_and_opens_as_issued(client, home):
    path = f"/lakes/{NAME}/briefing"
    stale = Form(client, path, "Issue").type(author="Operator", text="Sample the beach")
    add(home, "north", "toxins.csv", TOXIN, LAST_DAY, 500)
    assert stale.send().status_code == 409
    assert issued_history(home, "lake", LAST_DAY, LAST_DAY) == []
    address = (
        Form(client, path, "Issue").type(author="Operator", text="Sample the beach").send().location
    )
    add(home, "north", "toxins.csv", TOXIN, LAST_DAY, 5)
    shown = words_of(client.get(address))
    for part in (
        "Worst now: north",
        "The intake is lake",
        "Sample the beach",
        "Corrected after this was issued",
    ):
        assert part in shown
    assert "Microcystin measured at or above" in shown
    assert "has been corrected from 500 µg/L to 5 µg/L" in words_of(client.get(f"/lakes/{NAME}"))


def test_the_season_report_agrees_with_the_record(client, home):
    add_entry(home, "lake", "carbon dose", "2019-05-20", "12 mg/L", "Operator")
    counts = open_site(home, "lake").record[TARGET]
    peaks = {to_date(day).year: 0 for day in counts.sampled}
    for day, value in zip(counts.sampled, counts.value, strict=True):
        peaks[to_date(day).year] = max(peaks[to_date(day).year], value)
    (own,) = site_report(home, "lake", "2019").sites
    assert own.summary.peak.value == peaks[2019]
    assert (
        own.rank
        == sorted((peaks[e.season.year] for e in own.ranked), reverse=True).index(peaks[2019]) + 1
    )
    for path in "/sites/lake/season", f"/lakes/{NAME}/season":
        shown = words_of(client.get(f"{path}?year=2019"))
        assert all(
            part in shown for part in (f"{peaks[2019]:,.0f} cells/mL", "12 mg/L", "Replayed")
        )
        assert "The season is not over" in words_of(client.get(path))
        assert "It was not sampled" in words_of(client.get(f"{path}?year=1999"))
        assert [client.get(f"{path}?year={y}").status_code for y in ("9999", "soon")] == [400, 400]


def test_a_variables_plot_has_its_levels_and_can_overlay_years(client, home):
    add(home, "lake", "toxins.csv", TOXIN, LAST_DAY, 90)
    path = f"/sites/lake/data/variable?name={TOXIN}"
    assert "Advisory, 400" in words_of(client.get(path))
    assert (
        client.get(f"{path}&overlay=on").text.count('<path class="faint"') == 4 + 1
    )  # with the key


def test_the_flat_table_has_a_row_for_each_site_forecast_and_horizon(client, home):
    add(home, "pond", "algae.csv", TARGET, LAST_DAY - 30, "<5")
    rows = list(csv.DictReader(client.get("/api/forecasts?format=csv").text.splitlines()))
    by_key = {(each["site"], each["variable"], each["horizon_days"]): each for each in rows}
    assert len(by_key) == len(rows) == 10  # with the toxin of "north", which is not forecast
    peak, row = summarise_site(home, "lake", None, TOXIN).horizons[14], by_key["lake", TOXIN, "14"]
    assert (float(row["forecast"]), row["level_1"], row["status"], row["status_code"]) == (
        peak.forecast,
        "Advisory",
        "clear",
        "1",
    )
    row = by_key["pond", TARGET, "7"]
    assert [row[n] for n in ("forecast", "latest_qualifier", "latest_age_days", "status")] == [
        "",
        "<",
        "30",
        "unknown",
    ]


def test_a_link_to_the_table_reads_nothing_else_and_can_be_revoked(client, home):
    stranger = create_server(home.settings).test_client()
    made = client.get(Form(client, "/excel", "Make a link").type(label="SCADA").send().location)
    key = re.search(r"key=([\w-]+)", made.text)[1]
    embed = keys.make_key(home, "Intranet", site_name="lake")
    asked = [
        "/api/forecasts?key=" + key,
        "/api/forecasts",
        "/api/forecasts?key=" + embed,
        "/embed/card?key=" + key,
    ]
    assert [stranger.get(path).status_code for path in asked] == [200, 401, 403, 403]
    assert stranger.get("/api/sites", headers={"Authorization": f"Bearer {key}"}).status_code == 401
    Form(client, "/excel", "Revoke").send()
    assert stranger.get(asked[0]).status_code == 403


def test_the_table_reaches_its_folder_whole_or_the_health_check_says_so(home, tmp_path, set_today):
    folder = tmp_path / "out"
    writer = with_settings(home, export_folder=folder)
    with pytest.raises(FileNotFoundError):
        flat_table.write_to_folder(writer)
    set_today(LAST_DAY + 1)
    assert "table_not_written" in health_of(writer).problems
    folder.mkdir()
    flat_table.write_to_folder(writer)
    assert [each.name for each in folder.iterdir()] == [flat_table.FILE_NAME]
    assert len((folder / flat_table.FILE_NAME).read_text("utf-8-sig").splitlines()) == 1 + 8
    assert "table_not_written" not in health_of(writer).problems


def test_a_large_lakes_season_report_gives_each_site_one_row(client, home):
    for number in range(3):
        file = File("algae.csv", f"date,{TARGET}\n2019-08-01,1234{number}\n".encode())
        import_files(home, f"bay {number}", [file], Choices(), lake=NAME)
    shown = words_of(client.get(f"/lakes/{NAME}/season?year=2019"))
    assert "bay 2 12,342 cells/mL" in shown
    assert "How the forecasts did" not in shown


def test_a_caveat_that_every_forecast_has_is_given_once(client, set_today):
    set_today(LAST_DAY + 60)
    shown = words_of(client.get("/sites/lake/briefing"))
    assert shown.count("Out of date.") == 1
    assert "forecast. Out of date" not in shown


def test_what_a_forecast_would_have_said_is_what_it_says_once_corrected(client, home):
    Form(client, "/sites/north/briefing", "Issue").type(author="Operator").send()
    sampled = int(open_site(home, "north").record[TARGET].sampled[-1])
    add(home, "north", "algae.csv", TARGET, sampled, 900)
    (found,) = affected_by(home, "north", corrections_of(home, "north"))
    now = summarise_site(home, "north", None).horizons[7].forecast
    assert found.would_have_been[7].forecast == pytest.approx(now, rel=1e-3)


def test_a_genus_is_a_share_of_all_cyanobacteria_and_an_open_total_is_not_ruled_out(client, home):
    parts = ["particulate_saxitoxin_ug_l", "dissolved_saxitoxin_ug_l"]
    results = {TARGET: 10_000, "microcystis_cells_ml": 95, "dolichospermum_cells_ml": 5}
    for column, value in (results | dict(zip(parts, (2, "<2"), strict=True))).items():
        add(home, "pond", "lab.csv", column, LAST_DAY, value)
    assert "Microcystis 1% of all cyanobacteria" in words_of(client.get("/sites/pond/season"))
    total = add_total(home, "pond", "Both", parts)
    set_levels(home, "pond", [TypedLevel("High", "3", total.name, "")])
    assert "Not ruled out" in words_of(client.get("/sites/pond/season"))
    assert "No sample from 1 Jan 2019" in words_of(client.get("/sites/pond/season?year=2019"))
