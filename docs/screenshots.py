"""Make the manual's screenshots from the simulated demo sites: `python -m docs.screenshots`."""

import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.pointing import click_arc, open_explain
from tests.servers import launch, serving

HERE = Path(__file__).parent

with tempfile.TemporaryDirectory() as home, serving(home) as (url, _), sync_playwright() as tool:
    page = launch(tool).new_page(base_url=url, viewport={"width": 1440, "height": 900})
    page.goto("/")
    page.screenshot(path=HERE / "today.png", clip={"x": 0, "y": 0, "width": 1440, "height": 400})
    page.goto("/sites/demo-heron")
    page.screenshot(path=HERE / "overview.png")

    open_explain(page, "/sites/demo-heron/explain")
    deciding = page.locator('[data-state~="decides"]').first.get_attribute("data-arc")
    click_arc(page, deciding)
    page.mouse.move(0, 0)
    page.wait_for_timeout(800)
    page.screenshot(path=HERE / "explain.png")

    page.goto("/sites/demo-heron/briefing")
    page.screenshot(path=HERE / "briefing.png")
