"""Signing in at a local identity provider."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from joserfc.jwk import RSAKey
from playwright.sync_api import expect

from components.application import create_server
from models.errors import ConflictError
from models.user_roles import Role
from tests.identity_provider import CLIENT_ID, CLIENT_SECRET, identity_provider
from tests.inboxes import with_settings
from tests.servers import free_port, serving_in_thread
from workflows.admin import accounts

OBJECT_ID = "7f3c1a52-0d4e-4b7a-9c11-5e2f8a6b9d03"
CLIENT = {"oidc_client_id": CLIENT_ID, "oidc_client_secret": CLIENT_SECRET}
PEOPLE = {
    "pairwise": {"oid": OBJECT_ID, "preferred_username": "renamed"},
    "stranger": dict.fromkeys(["preferred_username", "name", "email"], "ana"),
}


@pytest.fixture
def provider():
    with identity_provider(PEOPLE) as running:
        yield running


@pytest.fixture
def visit(browser, home, provider):
    """Yield a function that opens the account page, and goes as far as the provider's form."""
    accounts.set_user(home, "ana", Role.ADMIN, None, sign_in_id=OBJECT_ID)
    servers = []

    def visit(**settings):
        settings |= CLIENT | {"oidc_issuer": provider.url, "url_prefix": "/blooms"}
        servers.append(create_server(with_settings(home, **settings).settings))
        page.goto("/blooms/account")
        page.get_by_role("link", name="Use your work account").click()
        page.wait_for_url("**/authorize?*")
        return page

    with (
        serving_in_thread(lambda *call: servers[-1](*call)) as url,
        browser.new_context(base_url=url) as context,
    ):
        context.set_default_timeout(15_000)
        page = context.new_page()
        yield visit


def authorize(page, subject):
    page.get_by_role("button", name=subject).click()


def test_a_listed_user_is_known_by_their_id_until_it_is_changed(visit, home):
    page = visit()
    authorize(page, "pairwise")
    expect(page.locator(".who")).to_contain_text("ana (admin)")
    assert page.url.endswith("/blooms/account")

    with pytest.raises(ConflictError, match="already has that sign-in ID"):
        accounts.set_user(home, "twin", Role.VIEWER, None, sign_in_id=OBJECT_ID)
    page.get_by_role("link", name="Users").click()
    page.get_by_label("Sign-in ID of ana").fill("another")
    page.get_by_label("Save ana").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_stranger_who_takes_an_admins_name_is_refused(visit):
    page = visit()
    authorize(page, "stranger")
    expect(page.locator("main")).to_contain_text("your sign-in ID: stranger")
    assert page.request.get("/blooms/api/sites").status == 401


def test_a_stranger_gets_the_usual_role_and_can_sign_out(visit):
    page = visit(sso_role="viewer")
    authorize(page, "stranger")
    expect(page.locator(".who")).to_contain_text("ana (stranger) (viewer)")
    assert page.request.get("/blooms/users").status == 403
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/sign-in")
    assert page.request.get("/blooms/api/sites").status == 401


@pytest.mark.parametrize("name", ["state", "nonce", "code_challenge"])
def test_an_answer_to_another_sign_in_is_refused(visit, name):
    page = visit()
    page.goto(page.url.replace(dict(parse_qsl(urlsplit(page.url).query))[name], "another"))
    authorize(page, "pairwise")
    expect(page.locator("main")).to_contain_text("refused or has expired")
    assert page.request.get("/blooms/api/sites").status == 401


@pytest.mark.parametrize("claims", [{"aud": "another"}, {"iss": "another"}, {"exp": 1}, {}])
def test_a_token_for_another_app_or_expired_or_forged_is_refused(visit, provider, claims):
    provider.overrides = claims
    if not claims:
        provider.signing_key = RSAKey.generate_key(2048, {"kid": "1"})
    page = visit()
    authorize(page, "pairwise")
    expect(page.locator("main")).to_contain_text("refused or has expired")
    assert page.request.get("/blooms/api/sites").status == 401


def test_a_provider_that_is_down_is_reported(home):
    home = with_settings(home, oidc_issuer=f"http://127.0.0.1:{free_port()}", **CLIENT)
    answer = create_server(home.settings).test_client().get("/sign-in/oidc")
    assert (answer.status_code, home.settings.has_single_sign_on) == (502, True)
    assert "cannot be reached" in answer.text
