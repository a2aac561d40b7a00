"""Two app instances behind nginx with HTTPS, under a prefix, on PostgreSQL and Redis."""

import re

import pytest
from playwright.sync_api import expect

from models.user_roles import Role
from tests.pointing import click_arc, forecast, open_explain, press
from tests.servers import GUNICORN, fetch, free_port, serving
from tests.services import documented_proxy, nginx
from workflows.admin.accounts import set_user

PASSWORD = "a long enough password"


@pytest.mark.parametrize("backend", ["postgresql"], indirect=True)
def test_sign_in_edit_and_embed_in_another_sites_page(browser, home, backend, tmp_path):
    set_user(home, "admin", Role.ADMIN, PASSWORD)
    intranet_port, stranger_port = free_port(), free_port()
    intranet = f"https://localhost:{intranet_port}"
    shared = backend | {
        "url_prefix": "/blooms",
        "trusted_proxies": "127.0.0.1",
    }
    one_each = [*GUNICORN, "--workers", "1"]
    pages = "".join(
        f"server {{ listen 127.0.0.1:{port} ssl; root {tmp_path}; default_type text/html; "
        f"ssl_certificate {tmp_path}/bloomwheel.pem; "
        f"ssl_certificate_key {tmp_path}/bloomwheel.key; }}"
        for port in (intranet_port, stranger_port)
    )
    with (
        serving(tmp_path / "a", one_each, **shared) as (first, _),
        serving(tmp_path / "b", one_each, **shared) as (second, _),
        nginx(tmp_path, documented_proxy([first, second], tmp_path) + pages) as address,
        browser.new_context(
            viewport={"width": 1440, "height": 900}, ignore_https_errors=True
        ) as context,
    ):
        url = address.replace("http:", "https:")
        page = context.new_page()
        page.goto(f"{url}/blooms/sites/lake/explain")
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.wait_for_url("**/blooms/sites/lake/explain")
        assert [each["secure"] for each in context.cookies()] == [True]
        open_explain(page, page.url)
        click_arc(page, "7-s0")
        press(page, "Prune source")
        press(page, "Save 1 edit")
        page.get_by_label("Reason for the edits").fill("Why")
        page.keyboard.press("Enter")
        expect(page.locator(".entry").first).to_contain_text("admin")
        saved = forecast(page)

        page.get_by_role("link", name="Setup").click()
        page.get_by_role("link", name="Embed").click()
        page.get_by_label("Also the wheel").check()
        page.get_by_label("Name of the link").fill("Intranet")
        page.get_by_label("Address of the intranet page").fill(f"{intranet}/water?tab=1")
        page.keyboard.press("Enter")
        snippets = [page.input_value(f"#snippet-{number}") for number in (1, 2)]
        assert all('src="https://' in each for each in snippets)
        (tmp_path / "index.html").write_text(f'<body style="margin: 0">{"".join(snippets)}')

        page.set_viewport_size({"width": 320, "height": 1500})
        blocked = {"enableThirdPartyCookieRestriction": True}
        context.new_cdp_session(page).send("Network.setCookieControls", blocked)
        page.goto(intranet)
        card, explain = page.frames[1:]
        expect(card.locator(".outlook")).to_contain_text("Before edits")
        assert (
            explain.evaluate("(document.cookie = 'a=1; SameSite=None; Secure', document.cookie)")
            == ""
        )
        explain.wait_for_selector("#wheel [data-state]")
        assert forecast(explain) == saved
        for frame in card, explain:
            assert frame.evaluate("document.documentElement.scrollWidth") <= 320
        press(explain, "Outline")
        press(explain, re.compile("^Recent samples"))
        press(explain, "Prune source")
        assert forecast(explain) != saved
        press(explain, "1 trial edit")
        expect(explain.locator("#tab")).to_contain_text("cannot be saved from here")
        with context.expect_page() as opened:
            card.get_by_role("link", name="Open in Bloomwheel").click()
        opened.value.wait_for_url(f"{url}/blooms/sites/lake")

        page.goto(f"https://localhost:{stranger_port}")
        assert page.frames[1].locator(".outlook").count() == 0
        assert page.goto(f"{url}/blooms/healthz").json()["worker"] == "ok"
    log = (tmp_path / "bloomwheel.log").read_text()
    assert "/blooms/embed/card" in log
    assert re.search(r"key=([\w-]+)", snippets[0])[1] not in log
    assert not (tmp_path / "a").exists(), "nothing may depend on local disk"


def test_serve_refuses_to_be_put_behind_a_proxy_by_accident(home, tmp_path):
    with serving(home.settings.home) as (app, _):
        plain = f"server {{ listen 127.0.0.1:PORT; location / {{ proxy_pass {app}; }} }}"
        with nginx(tmp_path, plain) as url, pytest.raises(OSError, match="403"):
            fetch(url)
