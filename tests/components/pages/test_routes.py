import pytest

from components.application import create_server
from models.forecast.summary import SUMMARY_JSON
from store.admin.backups import holds_data
from store.database import writing
from store.schema import sites
from tests.lakes import TARGET
from workflows.admin import keys
from workflows.alerts.levels import settings_of
from workflows.forecast.summary import summarise_site
from workflows.issued.issue import issue
from workflows.sites import site_names


def test_the_api_gives_the_same_json_as_the_command(client, home):
    answer = client.get("/api/sites/lake/forecast")
    assert answer.data == SUMMARY_JSON.to_json(summarise_site(home, "lake", None))


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/nowhere", 404),
        ("/sites/nowhere/explain", 404),
        ("/api/sites/nowhere/forecast", 404),
        ("/api/sites/lake/forecast?as_of=soon", 400),
    ],
)
def test_bad_addresses_get_the_right_status(client, path, status):
    answer = client.get(path)
    assert answer.status_code == status
    assert answer.is_json == path.startswith("/api/")


def test_other_web_pages_cannot_read_or_write(client, home):
    assert client.get("/", headers={"Host": "rebound.example"}).status_code == 403
    assert client.get("/", headers={"X-Forwarded-For": "192.0.2.1"}).status_code == 403
    foreign = {"Origin": "https://other.example"}
    assert (
        client.post("/sites/lake/settings", data={"do": "levels"}, headers=foreign).status_code
        == 403
    )
    assert len(settings_of(home, "lake").levels) == 3


# These forms drop the levels that the site has, and so end its alarms.
AGREED = {"ends_alarm": [1, 2, 3], "ending_reason": "New levels", "ending_author": "Operator"}


def level_form(name="Act", threshold="2,500", action="Call the plant"):
    return {
        "do": "levels",
        "name": name,
        "threshold": threshold,
        "variable": TARGET,
        "action": action,
        **AGREED,
    }


def test_a_typed_level_is_stored_and_its_text_stays_text(client, home):
    client.post("/sites/lake/settings", data=level_form("<i>Act</i>", action="<script>x</script>"))
    (level,) = settings_of(home, "lake").levels
    assert (level.threshold, level.unit, level.framework) == (2500, "cells/mL", "")
    page = client.get("/").text
    assert "&lt;i&gt;Act" in page
    assert "&lt;script&gt;x" in page
    assert "<script>x" not in page


@pytest.mark.parametrize("threshold", ["", "lots", "0", "-5", "nan"])
def test_a_bad_threshold_changes_nothing_and_keeps_what_was_typed(client, home, threshold):
    answer = client.post("/sites/lake/settings", data=level_form(threshold=threshold))
    assert answer.status_code == 400
    assert "Call the plant" in answer.text
    assert len(settings_of(home, "lake").levels) == 3


def test_a_preset_is_refused_for_another_unit_and_second_hand_ones_are_marked(client):
    framework = "WHO 1999, drinking-water sources"
    form, field = {"framework": framework, **AGREED}, f"measurement for {framework}"
    wrong = client.post("/sites/lake/settings", data=form | {field: "phycocyanin_rfu"})
    assert wrong.status_code == 400
    right = client.post("/sites/lake/settings", data=form | {field: TARGET}, follow_redirects=True)
    assert right.text.count("· to be checked") == 3


@pytest.mark.both_backends
def test_demo_sites_are_removed_whole_and_for_good_and_real_ones_stay(client, home):
    issue(home, "lake", "Operator")
    keys.make_key(home, "Intranet", site_name="lake")
    client.post("/remove-demo-sites")
    assert site_names(home) == ["lake"]
    with writing(home.engine) as db:
        db.execute(sites.update().values(simulated=True))
    client.post("/remove-demo-sites")
    with home.engine.connect() as db:
        assert not holds_data(db)
    assert (
        "No sites yet" in create_server(home.settings, single_user=True).test_client().get("/").text
    )
