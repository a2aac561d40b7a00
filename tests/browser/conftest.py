import pytest
from playwright.sync_api import sync_playwright

from tests.servers import chromium_path, launch, serving
from tests.services import require


@pytest.fixture(scope="session")
def browser():
    require(chromium_path(), "Chromium (on PATH, or its path in CHROMIUM)")
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture
def page(browser, home, request):
    """Fails the test on any script error, and on any request to another host."""
    has_worker = not request.node.get_closest_marker("without_worker")
    with serving(home.settings.home, run_worker=has_worker) as (url, _):
        context = browser.new_context(base_url=url, viewport={"width": 1440, "height": 900})
        context.set_default_timeout(15_000)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda note: note.type == "error" and faults.append(note.text))
        page.on(
            "request",
            lambda sent: sent.url.startswith((url, "data:", "blob:")) or faults.append(sent.url),
        )
        yield page
        context.close()
    assert faults == []
