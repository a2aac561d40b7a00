"""The manual's nginx blocks in a real nginx, and the headers that IIS sends."""

import re
from contextlib import ExitStack, contextmanager

import httpx
import pytest
from pydantic import ValidationError
from werkzeug import Request, Response

from components.application import create_server
from models.user_roles import Role
from tests.inboxes import with_settings
from tests.servers import serving_in_thread
from tests.services import documented_proxy, nginx
from workflows.admin import accounts, keys
from workflows.settings import Settings

SECRET, PASSWORD = "0123456789abcdef" * 2, "a long enough password"
SIGN_ON = {"sso_header": "X-Remote-User", "sso_secret": SECRET, "trusted_proxies": "127.0.0.1"}
FORGED = {"X-Remote-User": "admin", "X_Remote_User": "admin", "X-Bloomwheel-Secret": "a guess"}


@Request.application
def oauth2_proxy(request):
    """Answer 202 and name the user of a known cookie, in UTF-8. Otherwise answer 401."""
    name = {"1": "admin", "2": "josé"}.get(request.cookies.get("session"))
    if name is None:
        return Response(status=401)
    return Response(status=202, headers={"X-Auth-Request-Email": name.encode().decode("latin-1")})


@pytest.fixture
def behind(home, tmp_path):
    accounts.set_user(home, "admin", Role.ADMIN, None)
    accounts.set_user(home, "José", Role.VIEWER, None)

    @contextmanager
    def behind(heading, **settings):
        server = create_server(with_settings(home, url_prefix="/blooms", **settings).settings)
        with ExitStack() as stack:
            app, sign_on = (
                stack.enter_context(serving_in_thread(wsgi)) for wsgi in (server, oauth2_proxy)
            )
            block = documented_proxy([app], tmp_path, heading).replace("SECRET", SECRET)
            block = block.replace("127.0.0.1:4180", sign_on.removeprefix("http://"))
            url = stack.enter_context(nginx(tmp_path, block)).replace("http:", "https:")
            yield stack.enter_context(
                httpx.Client(base_url=f"{url}/blooms", verify=False, trust_env=False)
            )

    return behind


@pytest.mark.parametrize("secret", ["", SECRET])
def test_a_browsers_header_opens_nothing_through_the_plain_block(behind, secret, caplog):
    with behind("nginx", **SIGN_ON | {"sso_secret": secret}) as browser:
        for headers in FORGED, {"X-Remote-User": "admin"}:
            assert "/sign-in?" in browser.get("/users", headers=headers).headers["Location"]
    assert ("BLOOMWHEEL_SSO_HEADER is ignored" in caplog.text) == (not secret)


def test_the_sign_on_block_names_people_and_lets_programs_through(behind, home):
    token = keys.make_key(home, "Logger", user_name="admin")
    excel = keys.make_key(home, "Excel", **keys.NO_OWNER)
    embed = keys.make_key(home, "Intranet", site_name="lake")
    with behind("Sign-on at the proxy", **SIGN_ON) as browser:
        assert "/oauth2/start" in browser.get("/users", headers=FORGED).headers["Location"]
        assert browser.get("/api/sites", headers=FORGED).status_code == 401
        assert browser.get("/users", headers={"Cookie": "session=1"}).status_code == 200

        as_jose = FORGED | {"Cookie": "session=2"}
        assert "<h1>josé</h1>" in browser.get("/account", headers=as_jose).text
        assert browser.get("/api/sites", headers=as_jose).status_code == 200
        assert browser.get("/users", headers=as_jose).status_code == 403

        for path in (
            "/healthz",
            f"/api/forecasts?format=csv&key={excel}",
            f"/embed/card?key={embed}",
        ):
            assert browser.get(path).status_code == 200
        bearer, body = {"Authorization": f"Bearer {token}"}, {"as_of": "2019-07-01"}
        answer = browser.post("/api/sites/lake/what-if", headers=bearer, json=body)
        assert answer.status_code == 200
        assert "2019-07-01" in answer.text


def test_a_short_secret_is_refused():
    with pytest.raises(ValidationError, match="32 or more"):
        Settings(sso_secret="SECRET")


@pytest.fixture
def through_iis(home):
    accounts.set_user(home, "admin", Role.ADMIN, PASSWORD)
    settings = {"trusted_proxies": "127.0.0.1", "public_url": "https://blooms.example"}
    client = create_server(with_settings(home, **settings).settings).test_client()

    def post(path, address, **form):
        headers = {"X-Forwarded-For": address, "Origin": "https://blooms.example"}
        return client.post(path, "http://127.0.0.1:8050", data=form, headers=headers)

    client.send_form = post
    return client


@pytest.mark.parametrize("address", ["192.0.2.1", "[2001:db8::1]", "192.0.2.7, 192.0.2.1"])
def test_the_lockout_fires_although_iis_adds_a_port(through_iis, address):
    answers = [
        through_iis.send_form("/sign-in", f"{address}:{port}", name="admin", password="guess")
        for port in range(50_000, 50_006)
    ]
    assert [answer.status_code for answer in answers] == [400] * 5 + [429]
    other = through_iis.send_form("/sign-in", "192.0.2.2:50000", name="admin", password=PASSWORD)
    assert other.status_code == 303


def test_the_excel_link_has_the_public_address_although_iis_names_no_host(through_iis):
    address = "192.0.2.1:50000"
    signed_in = through_iis.send_form("/sign-in", address, name="admin", password=PASSWORD)
    assert "Secure" in signed_in.headers["Set-Cookie"]
    made = through_iis.send_form("/excel", address, label="Excel").location
    page = through_iis.get(made, "http://127.0.0.1:8050", headers={"X-Forwarded-For": address})
    assert re.search(r'value="https://blooms.example/api/forecasts\?', page.text)
