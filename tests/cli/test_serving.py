import json
import sys

import pytest

from models.days import to_date, today
from tests.servers import fetch, serving

GUNICORN = [sys.executable, "-m", "gunicorn", "--bind", "127.0.0.1:{port}", "app:server"]
WAITRESS = [
    sys.executable,
    "-c",
    "from cli.serving import *; serve_with_waitress(create_server(), {port})",
]


def test_an_empty_home_gets_three_simulated_sites_and_one_is_heading_into_a_bloom(tmp_path):
    with serving(tmp_path) as (url, _):
        assert json.load(fetch(f"{url}/healthz"))["sites"] == 3
        assert fetch(url).read().decode().count("Simulated data") == 3
        heron = json.load(fetch(f"{url}/api/sites/demo-heron/forecast"))
    assert heron["simulated"]
    assert heron["as_of"] == str(to_date(today()))
    assert heron["latest"]["value"] < 10_000 < heron["horizons"]["14"]["forecast"]


@pytest.mark.parametrize("command", [GUNICORN, WAITRESS], ids=["gunicorn", "waitress"])
def test_other_servers_serve_the_same_app(home, command):
    if command is GUNICORN and sys.platform == "win32":
        pytest.skip("gunicorn does not run on Windows")
    with serving(home.settings.home, command) as (url, _):
        assert json.load(fetch(f"{url}/api/sites/lake/forecast"))["site"] == "lake"
