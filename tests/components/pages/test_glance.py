"""Today, the tabs and Setup, as a manager meets them."""

import re
from datetime import time

import pytest

from components.application import create_server
from models.user_roles import Role
from tests.forms import OWN_PAGE, Form
from tests.lakes import LAST_DAY, TARGET
from tests.workflows.alerts.test_decide_status import TOXIN, add
from workflows.admin import accounts, keys
from workflows.alerts.levels import TypedLevel, set_levels
from workflows.alerts.notice_log import notice_log
from workflows.alerts.recipients import add_recipients
from workflows.alerts.status_cache import cached_status
from workflows.sites import create_site

PASSWORD = "a long enough password"


@pytest.fixture
def server(home, set_today, monkeypatch):
    set_today(LAST_DAY, time(8))
    monkeypatch.setattr("workflows.alerts.notice_log.PATIENCE_SECONDS", 0)
    for role in Role:
        accounts.set_user(home, role, role, None)
    return create_server(home.settings)


def client_of(server, home, name):
    client = server.test_client()
    token = keys.make_key(home, "Tests", user_name=name)
    client.environ_base["HTTP_AUTHORIZATION"] = f"Bearer {token}"
    return client


def news(client, path="/", **headers):
    with client.get(path, headers=headers) as answer:
        return re.findall(r'chip new">([^<]*)', answer.text)


def test_what_is_new_stays_marked_until_that_person_has_looked(server, home, set_today):
    one, other = (client_of(server, home, name) for name in ("editor", "viewer"))
    assert news(one) == news(other) == []
    add(home, "lake", "lab.csv", TOXIN, LAST_DAY, 5)
    assert news(one) == news(one) == news(other, **{"X-Renewal": "1"}) == ["new alarm"]
    set_today(LAST_DAY, time(9))
    assert (news(one), news(other)) == ([], ["new alarm"])
    news(other, "/sites/lake")
    assert news(other) == []


def test_setup_leads_to_what_is_missing_in_order(server, home):
    admin = client_of(server, home, "admin")

    def following(site):
        return re.findall(r"Next: ([^<]*)", admin.get(f"/sites/{site}").text)

    create_site(home, "pond")
    assert following("pond") == ["add data"]
    add(home, "pond", "algae.csv", TARGET, LAST_DAY, 5)
    assert following("pond") == ["train a forecast"]
    set_levels(home, "lake", [])
    assert admin.get("/sites/lake/setup").location == "/sites/lake/settings"
    set_levels(home, "lake", [TypedLevel("Act", "1e9", TARGET, "")])
    assert following("lake") == ["say who is told"]
    add_recipients(home, "lake", "e-mail", "duty@utility.example")
    assert following("lake") == []


def test_an_overview_gives_a_result_once_and_no_chance_of_a_passed_level(server, home):
    levels = [TypedLevel("Low", "1", TARGET, "Look"), TypedLevel("Far", "1e9", TARGET, "Act")]
    set_levels(home, "lake", levels)
    result = cached_status(home, "lake").active[0].result
    story = client_of(server, home, "viewer").get("/sites/lake").text.partition('id="log"')[0]
    assert story.count(result) == 1, re.findall(f".*{result}.*", story)
    assert re.findall(r'scope="row">(\w+) <span', story) == ["Far"]


def test_a_viewer_has_no_field_to_type_in_and_an_editor_sees_if_anyone_is_told(server, home):
    page = client_of(server, home, "viewer").get("/sites/lake/settings").text
    assert set(re.findall(r'<input (disabled )?name="threshold"', page)) == {"disabled "}
    editor, path = client_of(server, home, "editor"), "/sites/lake/settings/notices"
    assert "Nobody is told" in editor.get(path).text
    add_recipients(home, "lake", "webhook", "https://hooks.utility.example/secret")
    assert "goes to 1 recipient" in editor.get(path).text
    assert "hooks" not in editor.get(path).text


def test_a_test_goes_to_the_address_that_is_typed(server, home):
    form = Form(client_of(server, home, "admin"), "/sites/lake/settings/notices", "Send a test")
    form.type(address="duty@utility.example").send()
    assert [str(d.recipient) for d in notice_log(home, "lake").deliveries] == [
        "duty@utility.example"
    ]


def test_a_long_recommendation_is_saved_as_a_file(server, home):
    text = "\r\n".join(["조류경보"] * 399)
    answer = client_of(server, home, "editor").post(
        "/sites/lake/briefing?download=1", data={"text": text}, headers=OWN_PAGE
    )
    assert (answer.status_code, answer.text.count("조류경보")) == (200, 399)


def test_a_new_user_needs_a_password_and_a_new_password_ends_tokens(server, home):
    admin, viewer = (client_of(server, home, name) for name in ("admin", "viewer"))
    assert Form(admin, "/users", "Add").type(name="new").send().status_code == 400
    answer = Form(admin, "/users", "Save viewer").type(password=PASSWORD).send()
    assert "The password is changed" in admin.get(answer.location).text
    assert viewer.get("/api/sites").status_code == 401
    refused = Form(admin, "/users", "Save admin").type(role="viewer").send()
    assert Form(admin, "/users", "Save admin", html=refused.text).fields["role"] == "admin"


def test_a_suggested_action_is_adopted_with_one_click(server, home):
    set_levels(home, "lake", [TypedLevel("Low", "1", TARGET, "")])
    suggested = cached_status(home, "lake").active[0].action
    Form(client_of(server, home, "editor"), "/sites/lake/settings", "Adopt the suggestion").send()
    assert f"Suggested: {cached_status(home, 'lake').active[0].action}" == suggested
