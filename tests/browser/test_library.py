from playwright.sync_api import expect

from tests.library import add_young_site
from tests.pointing import open_explain


def test_export_import_borrow_and_forecast_a_young_site(page, home, tmp_path):
    expect.set_options(timeout=60_000)
    add_young_site(home, 6)
    page.goto("/sites/lake/library")
    with page.expect_download(timeout=60_000) as download:
        page.get_by_role("button", name="Download the model file").click()
    download.value.save_as(file := tmp_path / download.value.suggested_filename)

    page.goto("/sites/young/library")
    page.get_by_label("Latitude").fill("45")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Import a model file").click()
    page.get_by_label("Model file").set_input_files(file)
    page.get_by_label("Name").fill("Far Water")
    page.get_by_role("button", name="Import").click()
    page.get_by_role("link", name="Back to the donors for young").click()
    expect(page.get_by_role("row", name="Far Water")).to_contain_text("Alike: sampled every")
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400
    page.set_viewport_size({"width": 1440, "height": 900})
    for donor in page.locator("[name=donor]").all():
        donor.set_checked(donor.get_attribute("value") in ("lake", "Far Water"))
    page.get_by_role("button", name="Train with those ticked").click()

    branch = page.get_by_role("group", name="Borrowed: Far Water")
    expect(branch).to_be_visible()
    open_explain(page, branch.get_by_role("link").get_attribute("href") + "-0-0")
    expect(page.locator('[data-state~="new"][data-state~="ensemble"]')).to_have_count(2)
    expect(page.locator("#rule-tab")).to_contain_text("The training samples were withheld")
    page.goto("/sites/young/model")
    branch.get_by_label("Accept").check()
    page.get_by_role("group", name="Borrowed: lake").get_by_label("Reject").check()
    page.get_by_role("button", name="Use the new model").click()
    expect(page.get_by_text("It borrows from Far Water, and is not yet")).to_be_visible()
    open_explain(page, "/sites/young/explain")
    expect(page.locator("#card")).to_contain_text("not yet validated here")
    page.goto("/sites/young/record")
    expect(page.locator(".time-chart .point")).to_have_count(6)
