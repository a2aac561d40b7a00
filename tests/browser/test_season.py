"""A manager's season, in the browser alone."""

import re

from playwright.sync_api import expect

from models.days import to_date
from tests.lakes import LAST_DAY, TARGET, files_of
from tests.pointing import click_arc, forecast, open_explain, press


def go(page, link):
    with page.expect_navigation():
        page.get_by_role("link", name=link, exact=True).first.click()


def submit(page, button):
    with page.expect_navigation():
        page.get_by_role("button", name=re.compile(f"^{button}")).first.click()


def drop(page, files):
    go(page, "Data")
    chosen = [{"name": name, "mimeType": "text/csv", "buffer": text} for name, text in files]
    with page.expect_navigation():
        page.set_input_files("#files", chosen)
    submit(page, "Import")


def test_from_files_to_what_did_you_know(page):
    expect.set_options(timeout=60_000)
    page.goto("/")
    go(page, "Add a site")
    page.get_by_label("Name").fill("Intake")
    submit(page, "Add site")
    drop(page, [(file.name, file.content) for file in files_of(LAST_DAY)])
    go(page, "Next: train a forecast")
    submit(page, "Train")
    expect(page.get_by_text("Model 1 is now in use.")).to_be_visible()
    go(page, "Setup")
    submit(page, "Add Korea")

    go(page, "Data")
    go(page, "Turbidity, NTU")
    page.locator("[name=first]").fill(str(to_date(LAST_DAY - 30)))
    page.locator("[name=last]").fill(str(to_date(LAST_DAY)))
    page.locator("[name=reason]").fill("Fouled probe")
    submit(page, "Exclude")

    go(page, "Today")
    card = page.locator(".site", has_text="Intake")
    expect(card.locator(".task")).to_contain_text("Caution")
    open_explain(page, card.get_by_title("Explain this forecast").get_attribute("href"))
    expect(page.locator(".variable", has_text="Turbidity")).to_contain_text("not used")
    click_arc(page, page.locator('[data-state~="decides"]').first.get_attribute("data-arc"))
    expect(page.locator(".samples tbody tr").first).to_be_visible()
    page.locator("#proposal").get_by_role("button", name="Ensemble").click()
    press(page, "Prune ensemble")
    press(page, "Save 1 edit")
    page.get_by_label("Reason for the edits").fill("A coincidence")
    page.get_by_label("Your name").fill("Operator")
    page.keyboard.press("Enter")
    expect(page.locator("#toolbar")).to_contain_text("1 saved edit")
    issued = forecast(page)

    go(page, "Reports")
    page.get_by_label("Your name").fill("Operator")
    submit(page, "Issue")
    expect(page.locator(".briefing")).to_contain_text("A coincidence")
    expect(page.locator(".briefing")).to_contain_text("Fouled probe")

    drop(page, [("algae.csv", f"date,{TARGET}\n{to_date(LAST_DAY - 1)},40\n".encode())])
    go(page, "Reports")
    go(page, "Issued")
    go(page, "Forecasts it would have affected")
    expect(page.get_by_role("row", name="15 Jun 2020")).to_be_visible()

    go(page, "Issued")
    expect(page.get_by_text("A value has since been corrected")).to_be_visible()
    page.get_by_label("Day", exact=True).fill(str(to_date(LAST_DAY)))
    submit(page, "Look back")
    expect(page.get_by_role("row", name="Cyanobacteria").last).to_contain_text("40 cells/mL")
    expect(page.get_by_role("row", name="Turbidity").last).to_contain_text("Fouled probe")
    go(page, "One that covers it")
    expect(page.get_by_text("Corrected after this was issued")).to_be_visible()
    go(page, "Issued")
    open_explain(page, page.get_by_role("link", name="Wheel", exact=True).get_attribute("href"))
    assert forecast(page) == issued
    open_explain(page, "/sites/Intake/explain")
    assert forecast(page) < issued / 3
