import re

import pytest
from playwright.sync_api import expect

from models.explain.rules import split_at
from models.forecast.edits import Address, Edit, Overlay, source_address
from tests.lakes import TARGET
from tests.pointing import (
    click_arc,
    click_plot,
    forecast,
    hover_arc,
    in_plot,
    open_explain,
    point_at,
    press,
    settle,
)
from tests.workflows.training.test_review import add_a_telling_group
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import forecast_on
from workflows.places.moves import set_lake
from workflows.training.train import train_site

pytestmark = pytest.mark.without_worker
EXPLAIN = "/sites/lake/explain"


def arc_that_matters(home):
    """A root that splits on a measured variable, and whose pruning moves today's forecast."""
    site = open_site(home, "lake")
    meta_ensemble, before = (
        site.model.meta_ensembles[7],
        forecast_on(site.model_and_data, None, Overlay(), {}),
    )
    for e, ensemble in enumerate(meta_ensemble.ensembles):
        for t in range(len(ensemble.trees)):
            address = Address(7, e, t, 0)
            variable = split_at(meta_ensemble, address).input.variable
            after = before.under(Overlay().after([Edit(0.0, address)]))
            if (
                variable in meta_ensemble.variables[2:]
                and after.outlooks[7].log_value != before.outlooks[7].log_value
            ):
                return address, site.variables[variable], after.outlooks[7].forecast
    raise AssertionError("no arc matters")


def style_of(page, address, name):
    arc = page.locator(f'[data-arc="{address}"] path')
    return arc.evaluate("(arc, name) => getComputedStyle(arc)[name]", name)


def test_select_read_suppose_prune_and_restore(page, home):
    add_a_telling_group(home)  # so that a measured variable has roots of its own
    train_site(home, "lake", TARGET, lambda *_: None)
    address, variable, pruned = arc_that_matters(home)
    page.goto("/")
    page.get_by_title("Explain this forecast").click()
    open_explain(page, page.url)
    assert page.locator(".wheel-panel").bounding_box()["height"] > 500
    source = source_address(open_site(home, "lake").model.meta_ensembles[7], address.ensemble)
    hover_arc(page, source)
    expect(page.locator("#wheel .hovertext")).to_contain_text("R² on later days")
    click_arc(page, source)
    press(page, "Open its")
    original, arcs = forecast(page), page.locator(f'#wheel:has([data-arc="{address}"]) g.slice')
    expect(arcs.first).to_be_attached()
    arcs = arcs.count()
    hover_arc(page, address)
    expect(page.locator("#wheel .hovertext")).to_contain_text(f"whether {variable.label}")
    click_arc(page, address)
    expect(page.locator("#rule")).to_contain_text(f"Next it asks whether {variable.label}")
    expect(page.locator(".samples tbody tr").first).to_contain_text(re.compile(r"\d+ \w{3} 20\d\d"))
    expect(page.locator("#rule-plot .point").first).to_be_visible()
    expect(page.locator("#chosen h2")).to_contain_text(variable.label)
    assert page.locator("#wheel g.slice").count() == arcs, "a click must not zoom"

    supposed = set()
    for across in 0.05, 0.95:
        click_plot(page, "dependence-plot", across, 0.4)
        expect(page.locator("#card")).to_contain_text("What-if, not the forecast")
        supposed.add(forecast(page))
    assert len(supposed) == 2
    press(page, "Reset 1 change")
    assert forecast(page) == original

    press(page, "Prune arc")
    assert forecast(page) == pruned != original
    expect(page.locator("#unedited")).to_be_visible()
    assert style_of(page, address, "fill") == "rgb(176, 176, 176)"
    press(page, "Restore arc")
    assert forecast(page) == original
    assert style_of(page, address, "fill") != "rgb(176, 176, 176)"


def test_paths_stay_opaque_after_plotly_redraws(page):
    open_explain(page, EXPLAIN)
    on = page.locator('[data-state~="decides"]').first.get_attribute("data-arc")
    off = page.locator('[data-arc]:not([data-state~="on-path"])').first.get_attribute("data-arc")
    page.set_viewport_size({"width": 1300, "height": 820})
    page.wait_for_timeout(500)
    assert (style_of(page, on, "fillOpacity"), style_of(page, off, "fillOpacity")) == ("1", "0.24")

    click_arc(page, "7-0-0-1")
    page.locator("#wheel-bar").get_by_role("button", name="Tree").click()
    expect(page.locator('[data-arc="7-0-0-0"]')).to_contain_text("Tree 1")
    expect(page.locator('[data-arc="7-0-0-1"][data-state~="selected"] text')).not_to_be_empty()
    press(page, "All")
    expect(page.locator('[data-arc="7-s0"][data-state~="on-path"]')).to_be_visible()

    click_arc(page, "7-s0")
    press(page, "Prune source")
    expect(page.locator('[data-arc="7-s0"] text')).to_have_text(re.compile(r"\D0%$"))
    hover_arc(page, "7-s0")
    expect(page.locator("#wheel .hovertext")).to_contain_text("with 0% of the weight")


def test_the_keyboard_alone_prunes_undoes_and_saves_and_a_draft_survives_a_reload(page, home):
    def enter(selector):
        page.locator(selector).first.focus()
        page.keyboard.press("Enter")
        settle(page)

    open_explain(page, EXPLAIN)
    original = forecast(page)
    page.get_by_role("radio", name="Wheel").focus()
    page.keyboard.press("ArrowRight")
    enter("#outline button")
    for wanted in "Ensemble 1", "Tree 1", "Every day":
        page.keyboard.press("Tab")
        expect(page.locator(":focus")).to_contain_text("Prune this")
        page.keyboard.press("Tab")
        expect(page.locator(":focus")).to_contain_text(wanted)
        page.keyboard.press("Enter")
        settle(page)
    expect(page.locator("#rule")).to_contain_text("Before any rule")
    enter("#outline button")
    enter("#make-edit")
    pruned = forecast(page)
    page.keyboard.press("Control+z")
    assert forecast(page) == original != pruned
    page.keyboard.press("Control+Shift+z")
    assert forecast(page) == pruned
    open_explain(page, EXPLAIN)
    assert forecast(page) == pruned

    enter("text=Save 1 edit")
    page.get_by_label("Reason for the edits").fill("<b>Fouled</b>")
    page.get_by_label("Your name").fill("Operator")
    page.keyboard.press("Enter")
    expect(page.locator(".entry").first).to_contain_text("<b>Fouled</b>")
    assert open_site(home, "lake").log[0].after[7] == pruned


def test_days_are_discounted_by_lasso_and_by_ticking(page):
    open_explain(page, EXPLAIN)
    original = forecast(page)
    click_arc(page, "7-0-0-1")
    page.locator(".samples input").first.check()
    expect(page.locator("#proposal")).to_contain_text("The training day")
    page.mouse.move(*in_plot(page, "rule-plot", 0.02, 0.02))
    page.mouse.down()
    for corner in (0.98, 0.02), (0.98, 0.45), (0.02, 0.45):
        page.mouse.move(*in_plot(page, "rule-plot", *corner), steps=6)
    page.mouse.up()
    expect(page.locator("#proposal")).to_contain_text(re.compile(r"\d+ training days from"))
    expect(page.locator('[data-state~="changed"]').first).to_be_attached()
    press(page, "Discount days")
    assert forecast(page) != original


def test_panels_light_select_and_set_one_another(page):
    open_explain(page, EXPLAIN)
    page.locator(".drivers").get_by_role("button", name="Time of year").click()
    lit = page.locator('[data-state~="lit"]')
    expect(lit.first).to_be_attached()
    for label in filter(None, lit.all_text_contents()):
        assert re.search(r"time\s*of\s*year|\d\s*[A-Z][a-z]{2}", label)

    press(page, "Consensus")
    box = (
        page.locator("#tab-plot .scatterlayer .trace").nth(1).locator(".point").first.bounding_box()
    )
    centre = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    point_at(page, *centre)
    page.mouse.click(*centre)
    expect(page.locator("#proposal .about")).to_contain_text("The source “Since the sample”")

    press(page, "Two variables")
    page.wait_for_selector("#tab-plot .hm")
    click_plot(page, "tab-plot", 0.3, 0.3)
    expect(page.locator(".variable.is-changed")).to_have_count(2)


def test_variables_are_searched_typed_and_slid(page):
    open_explain(page, EXPLAIN)
    page.get_by_label("Find a variable").fill("water temp")
    expect(page.locator(".variable:visible")).to_have_count(1)
    box = page.get_by_label("Water temperature, °C", exact=True)
    measured = box.input_value()
    box.fill("warm")
    box.press("Enter")
    expect(page.locator(".variable:visible")).to_contain_text("is not a number")
    page.get_by_label("Water temperature, °C, slider").press("Home")
    expect(page.locator(".variable:visible")).to_contain_text("Changed")
    assert float(box.input_value()) < 10
    press(page, "Changed: reset")
    expect(box).to_have_value(measured)
    assert TARGET not in page.url


def test_a_leading_rule_lights_its_arcs_and_a_double_click_prunes_it_once(page, home):
    open_explain(page, EXPLAIN)
    original, row = forecast(page), page.locator(".leading li").nth(1)
    row.hover()
    arcs = ",".join(f'[data-arc="{arc}"]' for arc in row.get_attribute("data-arcs").split())
    on_show = page.locator(arcs).count()
    assert on_show
    expect(page.locator("[data-pointed]")).to_have_count(on_show)
    row.get_by_role("button", name="Prune").dblclick(delay=200)
    assert forecast(page) != original
    expect(page.locator("#toolbar")).to_contain_text("Save 1 edit")


def test_a_date_is_typed_slowly_and_a_change_made_offline_is_taken_back(browser, page):
    open_explain(page, EXPLAIN)
    page.get_by_label("Day of the forecast").focus()
    page.keyboard.type("07152019", delay=200)
    expect(page.locator("#card h2")).to_contain_text("15 Jul 2019")

    with browser.new_context() as context:  # its failed request is no fault
        cut_off = context.new_page()
        open_explain(cut_off, page.url)
        box = cut_off.locator(f"[data-variable={TARGET}]")
        measured = box.input_value()
        context.set_offline(True)
        box.fill("123")
        box.press("Enter")
        expect(cut_off.locator("#message")).to_contain_text("was not applied")
        expect(box).to_have_value(measured)
        context.set_offline(False)
        box.fill("123")
        box.press("Enter")
        expect(cut_off.locator("#card")).to_contain_text("What-if")


def test_the_keyboard_reaches_distrust_soon_and_the_outline_keeps_its_marks(page):
    open_explain(page, f"{EXPLAIN}?arc=7-0-0-0&show=outline")
    page.locator(".samples input").first.focus()
    for key in "ArrowDown", "Space":
        page.keyboard.press(key)
    expect(page.locator(".samples input").nth(1)).to_be_checked()
    settle(page)
    for _ in range(8):
        page.keyboard.press("Tab")
        if "Distrust" in page.locator(":focus").inner_text():
            break
    page.keyboard.press("Enter")
    expect(page.locator("#make-edit")).to_be_focused()
    press(page, re.compile("^Recent samples"))
    expect(page.locator("#outline")).to_contain_text("asks about")


def test_nothing_is_cut_off_and_a_tap_brings_its_answer_into_view(page):
    clipped = """() => [...document
        .querySelectorAll("#card, #tab, #rule-tab, .limits, #leading-rules")]
        .filter((each) => each.checkVisibility({visibilityProperty: true}))
        .filter((each) => each.scrollWidth > each.clientWidth + 1
            || (!each.id.endsWith("tab") && each.scrollHeight > each.clientHeight + 1))
        .map((each) => each.id || each.className)"""
    for width in 1280, 400:
        page.set_viewport_size({"width": width, "height": 800})
        open_explain(page, f"{EXPLAIN}?set.air_temp_c=44")
        assert page.evaluate(clipped) == []
        page.locator(".leading .sentence").nth(1).click()
        expect(page.locator("#rule")).to_be_in_viewport()
        assert page.evaluate(clipped) == []


def test_every_screen_fits_a_phone(page, home):
    set_lake(home, "lake", "Long", is_intake=True)
    page.set_viewport_size({"width": 400, "height": 900})
    for path, landmark in (
        ("/", ".site"),
        ("/sites/lake", ".time-chart"),
        (EXPLAIN, "#wheel [data-state]"),
        ("/sites/lake/record?days=14&detail=1", "#reliability .point"),
        ("/sites/lake/settings", ".levels"),
        ("/lakes/Long", ".time-chart"),
        ("/lakes/Long/season", ".years"),
    ):
        page.goto(path)
        page.wait_for_selector(landmark)
        assert page.evaluate("document.documentElement.scrollWidth") <= 400, path


def test_the_rule_pane_starts_at_its_top_with_room_for_samples_and_save_keeps_the_focus(page):
    page.set_viewport_size({"width": 1280, "height": 800})
    open_explain(page, EXPLAIN)
    rules, pane = page.locator("#leading-rules button.sentence"), page.locator("#rule-tab")
    rules.first.click()
    settle(page)
    pane.evaluate("pane => pane.scrollTop = 50")
    assert pane.evaluate("pane => pane.scrollTop") == 50
    rules.nth(1).click()
    settle(page)
    assert pane.evaluate("pane => pane.scrollTop") == 0
    in_sight = """pane => {
      const end = Math.min(innerHeight, pane.getBoundingClientRect().bottom);
      const rows = [...pane.querySelectorAll("tbody tr")];
      return rows.filter(row => row.getBoundingClientRect().bottom <= end).length;
    }"""
    assert pane.evaluate(in_sight) >= 6

    page.get_by_role("button", name="Prune the rule").first.click()
    page.locator("#tabs").get_by_role("button", name="Edits").click()
    settle(page)
    page.locator("#tab [name=author]").fill("Operator")
    page.locator("#tab [name=reason]").fill("A test")
    page.locator("#tab").get_by_role("button", name="Save").click()
    settle(page)
    expect(page.locator("#tabs [aria-pressed=true]")).to_be_focused()
