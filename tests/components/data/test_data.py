import csv
import io
import re

from sqlalchemy.exc import OperationalError

from components.application import create_server
from models.import_choices import Choices
from workflows.data import import_log
from workflows.data.files import file_preview
from workflows.data.files.file_import import File, import_files
from workflows.sites import create_site

DATA = "/sites/pond/data"
MARKUP = "<img src=x>"


def upload(client, text, name="lab.csv"):
    files = {"files": (io.BytesIO(text.encode()), name)}
    return client.post(f"{DATA}/uploads", data=files, follow_redirects=True)


def test_nothing_is_stored_until_the_preview_is_accepted(client, home):
    create_site(home, "pond")
    page = upload(client, "date,ph\n2024-07-01,7\nlater,8\n" + "\n" * 3_000_000).text
    assert "line 3 (later)" in page
    assert import_log.imports_of(home, "pond") == []
    key = file_preview.waiting_of(home, "pond")[0].id
    assert client.post("/sites/lake/data/imports", data={"upload": key}).status_code == 400
    page = client.post(f"{DATA}/imports", data={"upload": key}, follow_redirects=True).text
    assert "Stored 1 new value" in page
    assert 'href="/sites/pond/model"' in page
    assert f"{import_log.imports_of(home, 'pond')[0].imported_at:%b %Y, %H:%M} UTC" in page
    assert client.post(f"{DATA}/imports", data={"upload": key}).status_code == 400


def test_users_text_stays_text_on_pages_and_in_the_export(client, home):
    create_site(home, "pond")
    pages = [
        upload(client, f"date,x (=1+{MARKUP}),note\n2024-07-01,-7,{MARKUP}\n", f"{MARKUP}.csv")
    ]
    client.post(f"{DATA}/imports", data={"upload": file_preview.waiting_of(home, "pond")[0].id})
    (listed,) = import_log.imports_of(home, "pond")
    name, day = listed.imported.variables[0].name, "2024-07-01"
    client.post(f"{DATA}/events", data={"kind": "cleaning", "day": day, "note": MARKUP})
    client.post(
        f"{DATA}/exclusions", data={"name": name, "first": day, "last": day, "reason": "@A1"}
    )
    paths = ("", f"/variable?name={name}", f"/imports/{listed.id}", "/sample")
    for page in [*pages, *(client.get(DATA + path) for path in paths)]:
        assert (page.status_code, MARKUP in page.text, "&lt;img" in page.text) == (200, False, True)
    (row,) = csv.DictReader(io.StringIO(client.get(f"{DATA}/export.csv").text))
    assert (row["unit"], row["value"], row["excluded"]) == (f"'=1+{MARKUP}", "-7", "'@A1")


def test_mistakes_are_explained(client):
    assert "already a site" in client.post("/sites/new", data={"name": "LAKE"}).text
    assert client.get("/sites/lake/data/variable?name=absent").status_code == 404
    typed = client.post(
        "/sites/lake/data/sample", data={"sampled": "2020-06-01", "value:ph": "high"}
    )
    assert (typed.status_code, 'value="high"' in typed.text) == (400, True)
    assert client.post("/sites/lake/log", data={"note": "x" * 3_000_000}).status_code == 413


def test_the_api_takes_two_readings_of_one_variable_and_answers_503_in_an_outage(
    client, monkeypatch
):
    readings = [
        {"variable": "Cyanobacteria", "sampled": f"2020-06-0{d}", "value": 7} for d in (1, 2)
    ]
    assert client.post("/api/sites/lake/readings", json={"readings": readings}).status_code == 201

    def fail(*_):
        raise OperationalError("SELECT", None, Exception("shutting down"))

    monkeypatch.setattr("store.sites.find_site", fail)
    assert client.post("/api/sites/lake/readings", json={"readings": readings}).status_code == 503
    assert client.get("/api/sites/lake/forecast").status_code == 503


def test_a_column_called_value_is_named_in_the_preview(client, home):
    create_site(home, "pond")
    assert "What was measured" in upload(client, "date,Value\n2024-07-01,7\n2024-07-02,70\n").text
    key = file_preview.waiting_of(home, "pond")[0].id
    page = client.post(
        f"{DATA}/uploads/{key}", data={"measured:Value": "pH"}, follow_redirects=True
    ).text
    assert "pH on 2 Jul 2024 is 70, which is not possible" in page


def test_imports_are_listed_a_page_at_a_time(empty_home):
    for day in range(1, 23):
        text = f"date,ph\n2020-05-{day:02},7\n".encode()
        import_files(empty_home, "pond", [File(f"day {day}.csv", text)], Choices())
    client = create_server(empty_home.settings, single_user=True).test_client()
    first = client.get("/sites/pond/data").text
    second = client.get(re.search(r'href="([^"#]*)#imports">Older', first)[1]).text
    days = [set(re.findall(r">\s*day (\d+)\.csv\s*</a>", page)) for page in (first, second)]
    assert (len(days[0]), days[1]) == (20, {"1", "2"})
