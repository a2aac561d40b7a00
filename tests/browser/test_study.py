from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.samples import csv_of, jar_test


def test_a_table_is_uploaded_studied_read_and_downloaded(page):
    page.goto("/")
    page.get_by_role("link", name="Analyst tools").click()
    file = {"name": "jars.csv", "mimeType": "text/csv", "buffer": csv_of(jar_test())}
    page.get_by_label("CSV file").set_input_files(file)
    page.get_by_role("button", name="Upload").click()

    page.locator("select[name=outcome]").select_option("removal")
    expect(page.get_by_label("That level")).to_be_hidden()
    page.get_by_role("checkbox", name="stirring").press("Space")
    page.get_by_role("button", name="Run the study").press("Enter")
    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.locator("#leaderboard")).to_contain_text("products does best", timeout=90_000)
    expect(page.locator("#leaderboard .plot .bars .point")).to_have_count(6)
    expect(page.locator("#surfaces .plot .contourlevel")).to_have_count(1)
    assert Axe().run(page).response["violations"] == []

    page.set_viewport_size({"width": 400, "height": 800})
    page.get_by_role("link", name="Which measurements matter?").click()
    expect(page.locator("#importance .plot .bars .point")).to_have_count(4)
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    with page.expect_download() as download:
        page.locator("#importance").get_by_role("link", name="Download CSV").click()
    rows = download.value.path().read_text("utf-8-sig").splitlines()
    assert {row.split(",")[0] for row in rows} == {"Measurement", "dose", "ph"}


def test_an_alert_level_is_offered_only_for_its_own_measurement(page):
    page.goto("/study")
    page.get_by_role("link", name="lake", exact=True).click()
    split = page.locator("select[name=split]")
    split.select_option(index=1)
    page.locator("select[name=outcome]").select_option("water_temp_c")
    expect(split).to_have_value("")
    expect(split.locator("[data-level-of]").first).to_be_disabled()
