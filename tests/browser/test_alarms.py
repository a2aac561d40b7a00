"""Screens that are left open, in a real browser."""

import pytest
from playwright.sync_api import expect

from models.days import today
from tests.alarms import set_levels
from tests.servers import serving
from tests.workflows.alerts.test_decide_status import TOXIN, add
from workflows.admin.keys import make_key
from workflows.alerts.levels import TypedLevel


@pytest.fixture
def pond(empty_home):
    add(empty_home, "pond", "toxins.csv", TOXIN, today() - 3, "<0.1")
    set_levels(empty_home, "pond", [TypedLevel("Advisory", "1.6", TOXIN, "Start carbon")])
    return empty_home


def test_an_open_screen_follows_an_alarm_and_says_when_the_server_has_gone(browser, pond):
    key = make_key(pond, "Intranet", site_name="pond")
    with browser.new_context() as context:
        context.clock.install()
        with serving(pond.settings.home, run_worker="false") as (url, _):
            today_tab, embed, overview = pages = [context.new_page() for _ in range(3)]
            for page, path in zip(
                pages, ("/", f"/embed/card?key={key}", "/sites/pond"), strict=True
            ):
                page.goto(url + path)
            for page in today_tab, embed:
                page.get_by_role("link", name="pond").first.focus()
            overview.get_by_label("Details").fill("Half a thought")

            add(pond, "pond", "toxins.csv", TOXIN, today(), 9.5)
            context.clock.fast_forward(31_000)
            for page in pages:
                expect(page.locator(".actions.due, .task")).to_contain_text("Start carbon")
            expect(today_tab.get_by_role("link", name="pond").first).to_be_focused()
            expect(overview.get_by_label("Details")).to_have_value("Half a thought")

            overview.get_by_label("Your name").first.fill("Night shift")
            overview.get_by_role("button", name="Done").click()
            expect(overview.locator(".actions.done")).to_be_visible()
            context.clock.fast_forward(31_000)
            expect(today_tab.locator(".task")).to_contain_text("✓ Done")
            expect(embed.locator(".actions.done")).to_contain_text("✓ Done,")
            expect(today_tab.locator("#unreachable")).to_be_hidden()
        context.clock.fast_forward(31_000)
        for page in pages:
            expect(page.get_by_role("alert").first).to_contain_text("cannot be reached")
