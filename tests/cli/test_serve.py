import json
import sys

import pytest

from models.days import to_date, today
from tests.servers import GUNICORN, fetch, serving


def test_an_empty_home_gets_a_simulated_lake_that_is_heading_into_a_bloom(tmp_path):
    with serving(tmp_path) as (url, _):
        assert json.load(fetch(f"{url}/healthz"))["sites"] == 4
        assert fetch(url).read().decode().count("Simulated data") == 4
        assert json.load(fetch(f"{url}/api/sites/demo-heron/forecast?target=microcystin_ug_l"))[
            "simulated"
        ]
        heron = json.load(fetch(f"{url}/api/sites/demo-heron/forecast"))
    assert heron["simulated"]
    assert heron["as_of"] == str(to_date(today()))
    assert heron["latest"]["value"] < 10_000 < heron["horizons"]["14"]["forecast"]


@pytest.mark.skipif(sys.platform == "win32", reason="gunicorn does not run on Windows")
def test_gunicorn_asks_for_sign_in_and_says_how_to_make_the_first_admin(home):
    with serving(home.settings.home, GUNICORN) as (url, _):
        page = fetch(url).read().decode()
    assert "bloomwheel user add NAME --role admin" in page
    assert "lake" not in page
