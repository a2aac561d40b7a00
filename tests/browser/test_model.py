from playwright.sync_api import expect

from tests.pointing import open_explain
from tests.workflows.training.test_review import add_a_telling_group
from workflows.forecast.open_site import open_site


def test_train_review_branches_and_roll_back(page, home):
    expect.set_options(timeout=60_000)
    add_a_telling_group(home)
    page.goto("/sites/lake/model")
    page.get_by_role("button", name="Train").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()
    expect(page.get_by_text("Model 2 waits for your review")).to_be_visible()

    open_explain(page, page.get_by_role("link", name="See its rules").first.get_attribute("href"))
    ensembles = open_site(home, "lake", 2).model.meta_ensembles[7].ensembles
    new = {each.recipe for each in ensembles if "qPCR" in each.recipe.groups}
    assert len({recipe.branch for recipe in new}) == 2
    expect(page.locator('[data-state~="new"][data-state~="ensemble"]')).to_have_count(len(new))
    expect(page.locator("#toolbar")).to_contain_text("Not the model in use")
    page.get_by_role("link", name="Accept or reject it").click()
    page.get_by_label("Accept").first.check()
    page.get_by_label("Reject").last.check()
    page.get_by_role("button", name="Use the new model").click()
    expect(page.get_by_text("Model 3 is now in use.")).to_be_visible()
    page.get_by_role("button", name="Use model 1 again").click()
    expect(page.get_by_role("row", name="Model 1").last).to_contain_text("In use")
