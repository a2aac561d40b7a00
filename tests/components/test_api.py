import csv
import math

import pytest

from tests.lakes import TARGET
from workflows.issued.issue import issue


def test_the_forecast_is_the_same_in_csv_json_and_history(client, home):
    week = client.get("/api/sites/lake/forecast").json["horizons"]["7"]["forecast"]
    rows = csv.DictReader(client.get("/api/sites/lake/forecast?format=csv").text.splitlines())
    assert float(next(rows)["forecast"]) == week
    issue(home, "lake", "Operator")
    (issued,) = client.get("/api/sites/lake/history").json
    assert issued["forecast"]["horizons"]["7"]["forecast"] == week
    assert client.get("/api/sites/lake/history?to=2001-01-01").json == []
    assert [each["site"] for each in client.get("/api/sites").json] == ["lake"]


def test_a_what_ifs_drivers_multiply_to_its_forecast(client):
    found = client.post("/api/sites/lake/what-if", json={"values": {TARGET: 30}}).json
    for horizon, explanation in found["explanations"].items():
        product = (
            math.prod(each["factor"] for each in explanation["drivers"])
            * explanation["floor_factor"]
        )
        forecast = found["result"]["horizons"][horizon]["forecast"]
        offset = explanation["offset"]
        assert (explanation["typical"] + offset) * product == pytest.approx(forecast + offset)
        assert forecast < 5000


@pytest.mark.parametrize(
    ("sent", "status"),
    [
        ({"json": {"values": {"ph": 15}}}, 400),
        ({"json": {"values": {"ph": "7"}}}, 400),
        ({"json": {"values": {"nothing": 1}}}, 404),
        ({"json": {"valeus": {}}}, 400),
        ({"json": []}, 400),
        ({"data": "{", "content_type": "application/json"}, 400),
        ({"data": "ph=7"}, 415),
        ({"data": " " * 3_000_000, "content_type": "application/json"}, 413),
    ],
)
def test_errors_are_json_with_the_right_status(client, sent, status):
    answer = client.post("/api/sites/lake/what-if", **sent)
    assert (answer.status_code, list(answer.json)) == (status, ["error"])


def test_posted_readings_reach_the_forecast_and_a_bad_one_stores_none(client):
    good = {"variable": TARGET, "sampled": "2020-06-16", "value": 123.456}
    bad = {"variable": "ph", "sampled": "2020-06-16", "value": "high"}
    assert (
        client.post("/api/sites/lake/readings", json={"readings": [good, bad]}).status_code == 400
    )
    assert client.get("/api/sites/lake/forecast").json["as_of"] == "2020-06-15"
    statuses = [
        client.post("/api/sites/lake/readings", json={"readings": [good]}).status_code for _ in "12"
    ]
    assert statuses == [201, 200]
    assert client.get("/api/sites/lake/forecast").json["latest"]["value"] == 123.456


@pytest.mark.parametrize("horizon", [7, 14])
def test_the_sources_average_to_the_forecast(client, horizon):
    sources = client.get(f"/api/sites/lake/sources?as_of=2020-06-12&horizon={horizon}").json
    by_name = {each["name"]: each for each in sources}
    assert by_name["Recent samples"]["groups"] == by_name["Season"]["groups"] == []
    assert by_name["Since the sample"]["groups"] == ["sonde"]
    assert by_name["Weather"]["groups"] == ["weather"] and by_name["Weather"]["r2"] > 0.2
    assert sum(each["weight"] for each in sources) == pytest.approx(1)

    answer = client.post("/api/sites/lake/what-if", json={"as_of": "2020-06-12"}).json
    explained = answer["explanations"][str(horizon)]
    offset, forecast = explained["offset"], answer["result"]["horizons"][str(horizon)]["forecast"]
    mean = math.prod((e["forecast"] + offset) ** e["weight"] for e in sources if e["weight"])
    assert mean * explained["floor_factor"] == pytest.approx(forecast + offset)
    assert answer["result"]["estimate"] > 0
    assert client.get("/api/sites/lake/sources?horizon=9").status_code == 400
