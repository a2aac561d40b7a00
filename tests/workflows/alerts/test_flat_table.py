import csv
from datetime import time

import pytest

from components.application import create_server
from models.days import now, to_date
from models.forecast.edits import Address, Edit
from tests.alarms import set_levels
from tests.lakes import LAST_DAY, TARGET
from tests.workflows.alerts.test_decide_status import add
from workflows.admin import keys
from workflows.alerts.levels import TypedLevel
from workflows.forecast.edits import save_edits
from workflows.forecast.open_site import open_site
from workflows.places.moves import set_lake


@pytest.fixture
def client(home, set_today):
    set_today(LAST_DAY + 2, time(12))
    return create_server(home.settings, single_user=True).test_client()


def linked_table(client, home):
    key = keys.make_key(home, "Excel", **keys.NO_OWNER)
    content = client.get(f"/api/forecasts?format=csv&key={key}").data
    assert content.startswith(b"\xef\xbb\xbfsite,")
    return list(csv.DictReader(content.decode("utf-8-sig").splitlines()))


def test_each_column_of_the_excel_link_has_its_place_and_its_value(client, home):
    set_lake(home, "lake", "Long Lake", is_intake=True)
    add(home, "lake", "algae.csv", TARGET, LAST_DAY + 1, ">4321")
    set_levels(
        home,
        "lake",
        [TypedLevel("High", "9000", TARGET, ""), TypedLevel("Low", "3000", TARGET, "")],
    )
    unedited = client.get("/api/sites/lake/forecast").json["horizons"]["7"]["forecast"]
    ensembles = open_site(home, "lake").model.meta_ensembles[7].ensembles
    pruned = [Edit(0.0, Address(7, place)) for place in range(len(ensembles) - 1)]
    save_edits(home, open_site(home, "lake"), pruned, 0, "Day shift", "Why")
    summary, (site,) = client.get("/api/sites/lake/forecast").json, client.get("/api/sites").json
    peak = summary["horizons"]["7"]
    assert peak["forecast"] != unedited
    expected = {
        "site": "lake",
        "lake": "Long Lake",
        "variable": TARGET,
        "label": "Cyanobacteria",
        "unit": "cells/mL",
        "horizon_days": 7,
        "status": "alert",
        "status_code": 5,
        "headline": site["headline"],
        "as_of": summary["as_of"],
        "latest_value": 4321.0,
        "latest_qualifier": ">",
        "latest_sampled": to_date(LAST_DAY + 1),
        "latest_age_days": 1,
        "forecast": peak["forecast"],
        "low80": peak["low80"],
        "high80": peak["high80"],
        "unedited_forecast": unedited,
        "caveats": "; ".join([limit["headline"] for limit in peak["limits"]] + site["cautions"]),
        "is_main": True,
        "simulated": False,
        "generated_at_utc": now(),
        "level_1": "Low",
        "threshold_1": 3000.0,
        "chance_1": round(peak["chances"][0]["chance"], 4),
        "level_2": "High",
        "threshold_2": 9000.0,
        "chance_2": round(peak["chances"][1]["chance"], 4),
    } | {f"{part}_{n}": "" for n in range(3, 21) for part in ("level", "threshold", "chance")}
    row = linked_table(client, home)[0]
    assert list(row.items()) == [(name, str(value)) for name, value in expected.items()]


def test_more_levels_change_no_column_and_programs_get_no_byte_order_mark(client, home):
    before = list(linked_table(client, home)[0])
    set_levels(home, "lake", [TypedLevel(f"L{n}", f"{n}e7", TARGET, "") for n in range(1, 21)])
    row = linked_table(client, home)[0]
    assert (list(row), row["level_20"]) == (before, "L20")
    assert client.get("/api/forecasts?format=csv").data.startswith(b"site,")
