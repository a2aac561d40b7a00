import re

import pytest
from dash import Input, Output

from components.application import create_server
from models.errors import BloomwheelError
from models.forecast.edits import Address, Edit
from models.user_roles import Role
from tests.explain_client import PATH, ExplainClient
from tests.inboxes import with_settings
from tests.lakes import LAST_DAY, TARGET
from tests.workflows.alerts.test_decide_status import add
from workflows.admin import accounts, keys
from workflows.forecast.edits import save_edits
from workflows.forecast.open_site import open_site

PASSWORD = "a long enough password"
OWN_PAGE = {"Origin": "http://localhost"}
RANK = {"nobody": 0, "embed": 0, "viewer": 1, "editor": 2, "admin": 3}
# The rank that a route needs, where it is not 1 to read and 2 to write.
EXCEPTIONS = {
    "/healthz": 0,
    "/healthz/strict": 0,
    "POST /sites/<site>/settings/notices": 3,
    "/sites/<site>/settings/removal": 3,
    "/sign-in": 0,
    "/<path:path>": 0,
    "/account": 1,
    "/sign-out": 1,
    "/api/sites/<site>/what-if": 1,
    "/users": 3,
    "POST /excel": 3,
    "/sites/<site>/embed-links": 3,
}
NO_DATA = ("/assets/", "/_dash-component-suites/", "/_dash-layout", "/_dash-dependencies")


@pytest.fixture
def server(home):
    for role in Role:
        accounts.set_user(home, role, role, None)
    return create_server(home.settings)


@pytest.fixture
def key(home):
    return keys.make_key(home, "Intranet", shows=keys.Shows(wheel=True), site_name="lake")


def client_for(server, home, who, key=""):
    client = server.test_client()
    token = (
        key if who == "embed" else who != "nobody" and keys.make_key(home, "Tests", user_name=who)
    )
    client.environ_base |= {"HTTP_AUTHORIZATION": f"Bearer {token}"} if token else {}
    return client


def sign_in(client, name="editor", password=PASSWORD, query=""):
    return client.post(
        f"/sign-in{query}", data={"name": name, "password": password}, headers=OWN_PAGE
    )


def contents(home):
    with home.engine.connect() as db:
        dump = db.connection.driver_connection.iterdump()
        # Anyone may try to sign in, and any user may sign out.
        return hash(
            tuple(line for line in dump if not re.match(r'.*"(users|sign_in_attempts)"', line))
        )


@pytest.mark.parametrize("who", RANK)
def test_every_route_admits_exactly_those_it_should(server, home, key, who):
    client, walked = client_for(server, home, who, key), 0
    before = contents(home)
    for rule in server.url_map.iter_rules():
        if rule.rule.startswith((*NO_DATA, PATH)):
            continue
        path = re.sub(r"<[^>]+>", "1", rule.rule.replace("<site>", "lake"))
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            answer = client.open(
                path, method=method, query_string={"key": key} if who == "embed" else {}
            )
            refused = answer.status_code in (401, 403) or "/sign-in?" in (answer.location or "")
            usual = EXCEPTIONS.get(f"{method} {rule.rule}", 1 if method == "GET" else 2)
            needed = EXCEPTIONS.get(rule.rule, usual)
            allowed = who == "embed" if path.startswith("/embed/") else RANK[who] >= needed
            assert refused != allowed, (method, path)
            assert answer.status_code < 500, (method, path)
            walked += 1
    assert walked > 25
    assert RANK[who] >= 2 or contents(home) == before


@pytest.mark.parametrize("who", RANK)
def test_every_callback_admits_exactly_those_it_should(server, home, key, who):
    client, dash = client_for(server, home, who, key), server.extensions["dash"]
    add(home, "other", "algae.csv", TARGET, LAST_DAY, 5)
    dash.callback(Output("page", "title"), Input("page", "id"))(str)  # one that nobody has marked
    assert (client.post(PATH, json={"output": "page.title"}).status_code == 401) == (not RANK[who])
    if not RANK[who]:
        stranger = ExplainClient.on(client, "other", key=key if who == "embed" else None)
        for store in set(stranger.callbacks) - {"location", "page"}:
            answer = stranger._call(store, {"view": stranger.view})
            assert re.search("signed out|This link", str(answer)), store

    def layout(path):
        body = {
            "output": "page.children",
            "outputs": {"id": "page", "property": "children"},
            "inputs": [{"id": "location", "property": "pathname", "value": path}],
            "state": [
                {"id": "location", "property": "search", "value": f"?key={key}" * (who == "embed")}
            ],
        }
        return client.post(PATH, json=body).status_code

    for path in "/sites/lake/explain", "/sites/lake/record":
        assert layout(path) == (200 if RANK[who] else 403)
    assert layout("/embed/record") != 200
    assert (layout("/embed/explain") == 200) == (who == "embed")

    def tab(site, **view):
        found = ExplainClient.on(client, site)
        found.view |= view | ({"key": key} if who == "embed" else {})
        return found.do("open_link")

    if who == "nobody":
        with pytest.raises(AssertionError, match="signed out"):
            tab("lake")
        return
    before = contents(home)
    lake = (
        tab("lake")
        .type("ph", "9")
        .do("select_arc", arc="7-0")
        .press("proposal", "(?:Prune|Discount|Set|Restore)")
    )
    lake.do("save_scenario", name="Mine").do("remove_scenario", name="Mine")
    lake.do("save_draft", author="Someone else", reason="Why")
    if RANK[who] >= 2:
        assert [entry.author for entry in open_site(home, "lake").log] == [who]
    else:
        assert contents(home) == before
    if who == "embed":
        for site, view in ("other", {}), ("lake", {"pinned": 1}), ("lake", {"issued": 1}):
            with pytest.raises(AssertionError, match="This link"):
                tab(site, **view)


def test_an_embed_sets_no_cookie_names_no_other_site_and_can_be_revoked(home, key):
    settings = home.settings.model_copy(update={"frame_parents": ("https://intranet.example",)})
    add(home, "unlisted", "algae.csv", TARGET, LAST_DAY, 5)
    client = create_server(settings).test_client()
    for path in "/embed/card", "/embed/explain":
        answer = client.get(f"{path}?key={key}")
        assert "Set-Cookie" not in answer.headers
        assert "unlisted" not in answer.text
        assert answer.headers["Content-Security-Policy"].endswith(" https://intranet.example")
    assert client.get("/sign-in").headers["Content-Security-Policy"].endswith("ancestors 'self'")
    keys.revoke(home, 1, site_name="lake")
    assert client.get(f"/embed/card?key={key}").status_code == 403


def test_a_session_needs_its_own_page_to_write_and_ends_with_a_new_password(server, home):
    accounts.set_user(home, "Editor", None, PASSWORD)
    client, form = server.test_client(), {"do": "delays"}
    answer = sign_in(client, " EDITOR", query="?next=//elsewhere.example")
    assert answer.location == "/"
    assert "HttpOnly" in answer.headers["Set-Cookie"]
    for headers in {}, {"Origin": "http://other.example"}, {"Sec-Fetch-Site": "same-site"}:
        assert client.post("/sites/lake/settings", data=form, headers=headers).status_code == 403
    assert client.post("/sites/lake/settings", data=form, headers=OWN_PAGE).status_code == 303
    accounts.set_user(home, "editor", None, PASSWORD + "!")
    assert client.get("/api/sites").status_code == 401


def test_guessing_is_cut_off_without_locking_the_user_out_elsewhere(server, home):
    accounts.set_user(home, "editor", None, PASSWORD)
    guesser, owner = server.test_client(), server.test_client()
    owner.environ_base["REMOTE_ADDR"] = "127.0.0.2"
    assert [sign_in(guesser, password="guess").status_code for _ in range(6)] == [400] * 5 + [429]
    assert sign_in(guesser).status_code == 429
    assert sign_in(guesser, "viewer", "").status_code == 400
    assert sign_in(owner).status_code == 303


@pytest.mark.parametrize(
    ("peer", "name", "status"),
    [("127.0.0.9", "viewer", 200), ("127.0.0.1", "viewer", 401), ("127.0.0.9", "stranger", 403)],
)
def test_the_sign_on_header_counts_only_from_a_trusted_proxy(server, home, peer, name, status):
    proxy = {"sso_header": "X-User", "sso_secret": "s" * 32, "trusted_proxies": "127.0.0.9"}
    client = create_server(with_settings(home, **proxy).settings).test_client()
    headers = {"X-User": name, "X-Forwarded-For": "127.0.0.9", "X-Bloomwheel-Secret": "s" * 32}
    answer = client.get("/api/sites", headers=headers, environ_base={"REMOTE_ADDR": peer})
    assert answer.status_code == status


def test_the_last_admin_stays_and_a_removed_users_token_dies(server, home):
    admin, editor = (client_for(server, home, who) for who in ("admin", "editor"))
    assert admin.post("/users", data={"do": "remove", "name": "admin"}).status_code == 400
    assert admin.post("/users", data={"name": "admin", "role": "viewer"}).status_code == 400
    admin.post("/users", data={"do": "remove", "name": "editor"})
    assert editor.get("/api/sites").status_code == 401


def test_a_fault_logs_no_key(server, key, caplog, monkeypatch):
    monkeypatch.setattr("components.pages.embed.cached_status", lambda *_: 1 / 0)
    assert server.test_client().get(f"/embed/card?key={key}").status_code == 500
    assert "ZeroDivisionError" in caplog.text
    assert key not in caplog.text


def test_a_fault_says_that_it_is_no_good_news(server, key, monkeypatch):
    monkeypatch.setattr("components.pages.embed.cached_status", lambda *_: 1 / 0)
    client = server.test_client()
    page = client.get(f"/embed/card?key={key}").text
    assert "Do not take this as good news" in page
    sheets = re.findall(r'href="([^"]+\.css)"', page)
    assert [client.get(each).status_code for each in sheets] == [200, 200]


def test_a_link_may_be_framed_by_its_own_intranet_alone(server, home, key):
    own = keys.make_key(home, "Water", "https://Intranet.example:8443/a; b *", site_name="lake")
    teams = "https://teams.microsoft.com https://*.teams.microsoft.com https://*.cloud.microsoft"
    for used, parents in (own, f" {teams} https://intranet.example:8443"), (key, ""):
        policy = (
            server.test_client().get(f"/embed/card?key={used}").headers["Content-Security-Policy"]
        )
        assert policy.endswith(f"frame-ancestors 'self'{parents}")
    for address in "intranet.example", "https://*", "https://a.example *", "https://a.example\n;x":
        with pytest.raises(BloomwheelError, match="not the address of a web page"):
            keys.make_key(home, "Water", address, site_name="lake")


def test_a_new_link_shows_the_card_alone_and_no_staff_unless_chosen(server, home):
    save_edits(home, open_site(home, "lake"), [Edit(0.0, Address(7, 0))], 0, "Day shift", "A hunch")
    client = server.test_client()
    card = keys.make_key(home, "Card", site_name="lake")
    assert "Why?" not in client.get(f"/embed/card?key={card}").text
    refusal = client.get(f"/embed/explain?key={card}")
    assert "the forecast card only" in refusal.text
    assert refusal.headers["Content-Security-Policy"].endswith("*")
    for names in False, True:
        key = keys.make_key(home, "Wheel", shows=keys.Shows(True, names), site_name="lake")
        shown = str(ExplainClient.on(client, key=key).do("open_link", query="tab=edits").html)
        assert ("Day shift" in shown, "A hunch" in shown) == (names, names)
