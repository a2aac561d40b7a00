"""Against a mock of both services on the loopback address."""

import json
import threading
from dataclasses import replace
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from models.days import to_day
from models.errors import BloomwheelError
from store.data.records import load_record
from workflows.data import feeds, import_log
from workflows.sites import create_site, require_site

WEATHER = {
    "daily_units": {"time": "iso8601", "temperature_2m_max": "°C", "precipitation_sum": "mm"},
    "daily": {
        "time": ["2024-07-01", "2024-07-02"],
        "temperature_2m_max": [25.125, None],
        "precipitation_sum": [0, 3],
    },
}


def flow(day, value, **more):
    properties = {"monitoring_location_id": "USGS-01234567", "parameter_code": "00060", "time": day}
    properties |= {"value": value, "unit_of_measure": "ft^3/s", "time_series_id": "abc"}
    properties |= more
    return {"type": "Feature", "id": day, "geometry": None, "properties": properties}


def page(features, onward=None):
    links = [{"rel": "next", "href": onward}] if onward else []
    return {
        "type": "FeatureCollection",
        "features": features,
        "numberReturned": len(features),
        "links": links,
    }


class Service(BaseHTTPRequestHandler):
    def do_GET(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.asked.append(query)
        key = "weather" if url.path in ("/archive", "/customer") else query.get("cursor", "usgs")
        status, body = self.server.replies[key]
        if "apikey" in query and url.path == "/archive":
            self.send_response(303)
            self.send_header("Location", f"/customer?{url.query}")
        else:
            self.send_response(status)
        self.end_headers()
        self.wfile.write(body.encode() if isinstance(body, str) else json.dumps(body).encode())

    do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def mock(empty_home, monkeypatch):
    monkeypatch.setenv("API_USGS_RETRIES", "0")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Service) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        urls = {"usgs_url": url, "open_meteo_url": f"{url}/archive"}
        server.home = replace(empty_home, settings=empty_home.settings.model_copy(update=urls))
        server.asked = []
        server.replies = {
            "weather": (200, WEATHER),
            "usgs": (200, page([flow("2024-07-01", "100")], f"{url}/items?cursor=more")),
            "more": (200, page([flow("2024-07-02", "200"), flow("2024-07-03", None)])),
        }
        create_site(server.home, "pond")
        feeds.add_feed(server.home, "pond", feeds.USGS, "01234567", "2020-01-01")
        feeds.add_feed(server.home, "pond", feeds.OPEN_METEO, "44.7, -122.2", "2020-01-01")
        yield server
        server.shutdown()


def values_of(home):
    with home.engine.connect() as db:
        record = load_record(db, require_site(db, "pond"))
    return {name: series.value.round(3).tolist() for name, series in record.items()}


def test_every_page_is_fetched_and_the_next_fetch_asks_only_for_recent_days(mock):
    assert mock.asked == []
    assert [each.message for each in feeds.fetch_feeds(mock.home, "pond") if each.failed] == []
    assert values_of(mock.home) == {
        "air_temp_max_c_open_meteo": [25.125],
        "precipitation_mm_open_meteo": [0, 3],
        "discharge_m3_s_usgs_01234567": [2.832, 5.663],
    }
    assert [each.message for each in feeds.fetch_feeds(mock.home, "pond")] == ["Nothing new."] * 2
    assert [q["start_date"] for q in mock.asked if "daily" in q] == ["2020-01-01", "2024-06-02"]
    assert len(import_log.imports_of(mock.home, "pond")) == 2


@pytest.mark.parametrize(
    ("key", "reply", "cause"),
    [
        ("usgs", (200, page([])), "no daily values"),
        ("usgs", (429, {}), "too many requests"),
        ("usgs", (200, "<html>"), "something other than data"),
        ("more", (503, {}), "no usable answer"),
        ("weather", (400, {"error": True, "reason": "Bad day"}), "Bad day"),
        ("weather", (429, {}), "too many requests"),
        ("weather", (429, {"reason": "Hourly API request limit exceeded."}), "in an hour"),
        ("weather", (200, "<html>"), "something other than data"),
        ("weather", (200, {"daily": {"time": []}}), "no daily values"),
    ],
)
def test_a_failing_feed_stores_nothing_and_does_not_stop_the_other(mock, key, reply, cause):
    mock.replies[key] = reply
    (failure,) = [each for each in feeds.fetch_feeds(mock.home, "pond") if each.failed]
    assert cause in failure.message
    assert {"usgs" in name for name in values_of(mock.home)} == {key == "weather"}


@pytest.mark.parametrize(
    ("service", "place"),
    [(feeds.USGS, "12"), (feeds.OPEN_METEO, "95,10"), (feeds.OPEN_METEO, "4 N 9 W")],
)
def test_an_impossible_place_is_refused(service, place):
    with pytest.raises(BloomwheelError, match="is not a"):
        feeds.place_of(service, place)


def test_a_feed_is_known_as_late_as_the_service_runs_and_a_revision_when_it_comes(mock, set_today):
    first = to_day(date(2024, 7, 1))
    set_today(first + 6)
    feeds.fetch_feeds(mock.home, "pond")
    set_today(first + 9)
    days = {
        "time": ["2024-07-01", "2024-07-02", "2024-07-03", "2024-07-08"],
        "precipitation_sum": [0, 4, 2, 1],
    }
    mock.replies["weather"] = 200, WEATHER | {"daily": days}
    feeds.fetch_feeds(mock.home, "pond")
    with mock.home.engine.connect() as db:
        rain = load_record(db, require_site(db, "pond"))["precipitation_mm_open_meteo"]
    found = zip(rain.sampled - first, rain.known - first, rain.value, strict=True)
    assert list(found) == [(0, 5, 0), (1, 6, 3), (1, 9, 4), (2, 7, 2), (7, 9, 1)]


def test_an_undone_fetch_is_asked_for_again_in_full(mock):
    feeds.fetch_feeds(mock.home, "pond")
    for each in import_log.imports_of(mock.home, "pond"):
        import_log.undo_import(mock.home, "pond", each.id)
    feeds.fetch_feeds(mock.home, "pond")
    assert [q["start_date"] for q in mock.asked if "daily" in q] == ["2020-01-01"] * 2


def test_another_weather_place_takes_over_only_when_asked(mock):
    with pytest.raises(BloomwheelError, match="remove that feed first"):
        feeds.add_feed(mock.home, "pond", feeds.OPEN_METEO, "10, –20.5")
    feeds.add_feed(mock.home, "pond", feeds.OPEN_METEO, "10, –20.5", replacing=True)
    assert feeds.feeds_of(mock.home, "pond")[0].place == "10.0000,-20.5000"


def test_a_paid_key_follows_its_redirect_and_is_never_shown(mock):
    url = f"{mock.home.settings.open_meteo_url}?apikey=s3cret"
    home = replace(
        mock.home, settings=mock.home.settings.model_copy(update={"open_meteo_url": url})
    )
    assert not any(each.failed for each in feeds.fetch_feeds(home, "pond"))
    mock.replies["weather"] = 400, {"reason": "The key s3cret has expired"}
    assert feeds.fetch_feeds(home, "pond")[0].message.endswith("The key … has expired")


def test_each_usgs_series_keeps_its_name_and_ice_is_left_out(mock):
    level = {"parameter_code": "00062", "unit_of_measure": "ft", "statistic_id": "32400"}
    heat = {"parameter_code": "00010", "unit_of_measure": "degC"}
    first = [
        flow("2024-07-01", "100", qualifier=["ICE"]),
        flow("2024-07-02", "100", qualifier=["ICE", "ESTIMATED"]),
        flow("2024-07-01", "900", time_series_id="lev", **level),
        flow("2024-07-01", "20", time_series_id="top", **heat),
        flow("2024-07-01", "8", time_series_id="low", **heat),
    ]
    for features in (first, [flow("2024-09-01", "21", time_series_id="top", **heat)]):
        mock.replies["usgs"] = 200, page(features)
        feeds.fetch_feeds(mock.home, "pond")
    found = {
        name.removesuffix("_usgs_01234567"): v
        for name, v in values_of(mock.home).items()
        if "usgs" in name
    }
    assert found == {
        "discharge_m3_s": [2.832],
        "reservoir_elevation_at_midnight_ft": [900],
        "water_temperature_sensor_top_c": [20, 21],
        "water_temperature_sensor_low_c": [8],
    }
