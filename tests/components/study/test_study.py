import io
import json
import re
from html import unescape

import pytest

from models.import_choices import Choices
from models.study.report import Report
from store.database import writing
from store.study import studies
from tests.samples import csv_of, guild_counts, jar_test
from workflows import jobs
from workflows.data.files.file_import import File, import_files
from workflows.schedule import job_runner
from workflows.study import indicator_offer
from workflows.study.stored import Subject, latest_attempt, studies_of

TABLE, OF_TABLE = "/study/tables/1", Subject(table_id=1)


def upload(client, content, name="jars.csv"):
    return client.post("/study", data={"file": (io.BytesIO(content), name)})


def work(home, subject):
    job = latest_attempt(home, subject)[1]
    job_runner.run(home, job.id)
    return jobs.job_by_id(home, job.id)


@pytest.mark.both_backends
def test_a_users_text_stays_text_in_pages_plots_and_downloads(client, home):
    counts = guild_counts()[0].rename(columns=lambda name: f"=<b>{name}</b>")
    upload(client, csv_of(counts), "<i>counts.csv")
    client.post(TABLE, data={"do": "community"})
    assert work(home, OF_TABLE).state == "done"
    page = client.get(f"{TABLE}?question=organisms").text
    assert "<b>guild" not in page
    assert "<i>counts" not in page + client.get("/study").text
    figures = [
        json.dumps(json.loads(unescape(each))) for each in re.findall('data-figure="(.*?)"', page)
    ]
    assert any("&lt;b&gt;guild" in figure for figure in figures)
    assert not any("<b>" in figure for figure in figures)
    rows = client.get(f"{TABLE}/1/tree.csv").data.decode("utf-8-sig").splitlines()
    assert len(rows) == 13
    assert all(row.startswith("'=<b>guild") for row in rows[1:])
    assert client.get("/sites/lake/study/1/tree.csv").status_code == 404
    assert client.get("/sites/lake/study?number=1").status_code == 404


def test_a_site_is_asked_about_an_alert_level_with_our_forecast_on_the_board(client, home):
    form = {"do": "prediction", "split": "1000.0", "horizon": "7"}
    assert client.post("/sites/lake/study", data=form).status_code == 303
    assert "data-job" in client.get("/sites/lake/study").text
    assert client.post("/sites/lake/study", data=form).status_code == 409
    job = work(home, Subject("lake"))
    assert (job.state, job.done) == ("done", job.total)
    assert "reaching 1,000 cells/mL" in client.get("/sites/lake/study?question=models").text
    own = client.get("/sites/lake/study").text
    assert "Days of warning at half the sampling rate" in own
    assert "Leaderboard" not in own
    assert "have changed" not in own
    import_files(home, "lake", [File("late.csv", b"date,secchi_m\n2020-06-01,2\n")], Choices())
    assert "data have changed since this study" in client.get("/sites/lake/study").text
    board = client.get("/sites/lake/study/1/leaderboard.csv").text.splitlines()
    accuracy = {row.split(",")[0]: float(row.split(",")[1]) for row in board[1:]}
    assert len(accuracy) == 8
    assert min(accuracy["Bloomwheel’s forecast"], accuracy["No change (naive)"]) > 0.8


def test_an_older_study_keeps_its_tabs_and_scores_new_rows(client, home):
    upload(client, csv_of(jar_test()))
    for outcome in "removal", "ph":
        form = {"do": "prediction", "outcome": outcome, "ignore": ["ph", "stirring"]}
        client.post(TABLE, data=form)
        work(home, OF_TABLE)
    older = client.get(f"{TABLE}?question=models&number=1").text
    assert "This is an older study" in older
    assert f"{TABLE}?question=measurements&amp;number=1" in older
    assert 'value="1" selected' in client.get(f"{TABLE}?question=compounds&number=1").text

    file = (io.BytesIO(b"jar,dose\nlean,12\nright,30\n"), "new.csv")
    form = {"do": "scoring", "earlier": "1", "file": file}
    scores = client.post(f"{TABLE}?question=compounds", data=form).location
    work(home, OF_TABLE)
    page = client.get(scores).text
    assert re.search(r"highest predicted removal is [78][\d.]+, for right", page)
    assert "of new.csv, scored with study 1 of jars.csv" in page
    assert "Study 1, of jars.csv" in client.get(f"{TABLE}?question=models&number=3").text

    upload(client, csv_of(jar_test(30)))
    assert "a different jars.csv was uploaded" in client.get(TABLE).text


def test_an_offer_says_what_it_did_and_what_to_do_next(client, home, monkeypatch):
    monkeypatch.setattr(indicator_offer, "offer_indicators", lambda *_: "It now has 3 taxa.")
    client.post("/sites/lake/study", data={"do": "monitoring"})
    with writing(home.engine) as db:
        studies.finish(db, 1, Report("Some study.", [], [], {}), None)
    form = {"do": "offer", "grouping": "gaussian", "number": "1"}
    answer = client.post("/sites/lake/study", data=form)
    assert answer.status_code == 303
    assert "It now has 3 taxa. Next, open" in client.get(answer.location).text


def test_analyst_tools_are_off_the_main_navigation_and_keep_a_refused_upload(client):
    navigation, rest = client.get("/").text.split("</nav>")
    assert ('href="/study"' in navigation, 'href="/study"' in rest) == (False, True)
    files = {name: (io.BytesIO(b"x" * 3_000_000), "mine") for name in ("skops", "table")}
    form = {"site": "lake", "outcome": "my peak", "horizon": "7", "scale": "log", **files}
    refused = client.post("/study/ensembles", data=form)
    assert (refused.status_code, 'value="my peak"' in refused.text) == (400, True)


def test_a_failed_study_says_why_and_keeps_the_choices(client, home):
    upload(client, csv_of(jar_test(6)))
    client.post(TABLE, data={"do": "prediction", "outcome": "removal", "ignore": "ph"})
    assert work(home, OF_TABLE).state == "failed"
    page = client.get(TABLE).text
    assert "Too few rows" in page
    assert 'value="removal" selected' in page
    assert 'value="ph" checked' in page


def test_a_mistyped_level_keeps_every_choice(client):
    upload(client, csv_of(jar_test()))
    form = {"outcome": "removal", "ignore": "ph", "split": "typed", "above": "8o"}
    page = client.post(TABLE, data={"do": "prediction", **form}).text
    for kept in '"removal" selected', '"ph" checked', '"typed" selected', '"8o"':
        assert f"value={kept}" in page


@pytest.mark.both_backends
def test_deleting_a_table_stops_and_removes_its_studies(client, home):
    upload(client, csv_of(jar_test()))
    client.post(TABLE, data={"do": "prediction", "outcome": "removal"})
    job = latest_attempt(home, OF_TABLE)[1]
    assert client.get(f"{TABLE}/delete").status_code in (404, 405)
    assert client.post(f"{TABLE}/delete").status_code == 303
    assert jobs.job_by_id(home, job.id).state == "cancelled"
    assert (client.get(TABLE).status_code, studies_of(home, Subject())) == (404, [])


def test_only_uploads_may_be_large(client):
    wide = csv_of(jar_test().assign(note="x" * 40_000))
    assert upload(client, wide).status_code == 303
    assert client.post("/sites/lake/study", data={"do": wide}).status_code == 413
    refused = upload(client, b"1" * 11_000_000)
    assert (refused.status_code, "up to 10 MB" in refused.text) == (413, True)


@pytest.mark.parametrize(
    ("path", "form", "status", "message"),
    [
        ("/study", {}, 400, "Choose a file"),
        ("/study/tables/99999999999999999999", {"do": "growth"}, 404, "no table"),
        ("/sites/nowhere/study", {"do": "growth"}, 404, "no site"),
        ("/sites/lake/study", {"do": "magic"}, 400, "Choose a study"),
        ("/sites/lake/study", {"do": "prediction", "split": "typed", "above": "x"}, 400, "level"),
        ("/sites/lake/study", {"do": "offer", "grouping": "gaussian"}, 404, "no finished study"),
    ],
)
def test_a_bad_request_gets_a_message_and_starts_nothing(client, home, path, form, status, message):
    answer = client.post(path, data=form)
    assert (answer.status_code, message in answer.text) == (status, True)
    assert studies_of(home, Subject()) == []
