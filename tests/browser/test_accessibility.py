from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from components.explain.view import Tab
from models.user_roles import Role
from tests.pointing import click_arc, open_explain, press
from tests.servers import GUNICORN, serving
from workflows.admin.accounts import set_user
from workflows.admin.keys import make_key
from workflows.issued.issue import issue
from workflows.places.moves import set_lake

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], "resultTypes": ["violations"]}


def faults_on(page, name):
    """Plots are left out. They are slow to check, and the outline and tables stand in for them."""
    return [
        (name, fault["id"], node["html"][:150])
        for fault in Axe()
        .run(page, context={"exclude": [".js-plotly-plot"]}, options=WCAG)
        .response["violations"]
        if fault["impact"] in ("serious", "critical")
        for node in fault["nodes"][:3]
    ]


def test_no_screen_has_a_serious_violation(browser, home):
    set_user(home, "admin", Role.ADMIN, "a long enough password")
    set_lake(home, "lake", "Long", is_intake=True)
    number = issue(home, "lake", "Operator")
    key = make_key(home, "Intranet", site_name="lake")
    with (
        serving(home.settings.home, GUNICORN, run_worker="false") as (url, _),
        browser.new_context(base_url=url) as context,
    ):
        page = context.new_page()
        page.goto("/")
        faults = faults_on(page, "sign-in")
        page.get_by_label("Name").fill("admin")
        page.get_by_label("Password").fill("a long enough password")
        page.keyboard.press("Enter")
        page.wait_for_selector(".site")

        screens = set()
        for path in "/sites/lake/settings", "/sites/lake/briefing":
            page.goto(path)
            links = page.locator(".top nav > a, .tabs-of-site a, .under a, .who a")
            screens.update(links.evaluate_all("all => all.map(a => a.href)"))
        assert len(screens) >= 18
        for address in (
            *sorted(screens),
            "/sites/lake/record?detail=1",
            f"/sites/lake/briefing?issued={number}",
            "/sites/lake/issued/known?day=2020-06-15",
            f"/embed/card?key={key}",
            "/lakes/Long",
            "/lakes/Long/briefing",
            "/excel",
            "/none",
        ):
            if address.endswith("/explain"):  # its card is dimmed until it has loaded
                open_explain(page, address)
            else:
                page.goto(address, wait_until="networkidle")
            faults += faults_on(page, address)

        open_explain(page, "/sites/lake/explain?set.ph=9")
        click_arc(page, "7-0-0-1")
        for button in "Prune arc", "Outline", *Tab:
            press(page, button)
            faults += faults_on(page, button)
        press(page, "Guide")
        expect(page.get_by_role("dialog")).to_contain_text("The inner ring")
        faults += faults_on(page, "guide")
    assert faults == []


def test_a_briefing_is_issued_and_prints_on_one_page(page):
    page.goto("/sites/lake/briefing")
    page.get_by_label("Your recommendation").fill("Test for toxins")
    page.get_by_label("Your name").fill("Operator")
    page.get_by_role("button", name="Issue").click()
    expect(page.locator(".briefing")).to_contain_text("by Operator")
    for paper in "Letter", "A4":
        assert b"/Count 1\n" in page.pdf(format=paper)
    page.get_by_role("link", name="The wheel as it was").click()
    open_explain(page, page.url)
    expect(page.locator("#toolbar")).to_contain_text("As issued for 15 Jun 2020")
