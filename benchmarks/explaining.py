"""The Explain screen against explainerdashboard's What-if screen, in Chromium and under load."""

import json
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.request import Request

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.homes import TARGET
from benchmarks.results import median_seconds, memory_of_children, report
from cli.serve import THREADS, WORKERS
from models.forecast.edits import Overlay
from tests.explain_client import PATH, ExplainClient
from tests.pointing import click_arc, open_explain, press
from tests.servers import ROOT, fetch, launch, serving
from workflows.forecast.open_site import open_site
from workflows.forecast.predict import forecast_on

REPEATS, FIRST_VISITS = 15, 7
CLIENTS, LOAD_SECONDS = 10, 8
_WHEEL_IS_USABLE = "#wheel [data-state]"
_PEER_IS_USABLE = ".js-plotly-plot .main-svg .trace"  # the first of its plots is drawn
_WHEN_PAINTED = """selector => new Promise(done => {
  const look = () => requestAnimationFrame(
    document.querySelector(selector) ? () => setTimeout(() => done(performance.now())) : look);
  look();
})"""
_values = np.random.default_rng()


def run(home):
    with sync_playwright() as playwright:
        browser = launch(playwright)
        peer = {kind: _time_peer(browser, home, kind) for kind in ("forest", "adaboost")}
        with serving(home.settings.home) as (url, server):
            _compare(browser, home, url, peer)
            report(
                "Largest worker after that load",
                max(memory_of_children(server.pid, "VmHWM", "serve")),
                "MB",
                at_most=250,
            )
            _scale(browser, url)


def _first_visit(browser, address, is_usable):
    """The median in ms, each time in a browser that has nothing cached, until the next frame."""
    times = []
    for _ in range(FIRST_VISITS):
        with _page(browser) as page:
            page.goto(address, wait_until="commit")
            times.append(page.evaluate(_WHEN_PAINTED, is_usable))
    return statistics.median(times)


def _compare(browser, home, url, peer):
    ours = _first_visit(browser, f"{url}/sites/usual/explain", _WHEEL_IS_USABLE)
    report("First visit, until the wheel can be used", ours, "ms")
    report("  times faster than the peer's first page", peer["forest"][2] / ours, "x", at_least=1.5)
    ours = _first_visit(browser, f"{url}/sites/usual/explain", "#forecast")
    report("First visit, until the card and Why can be read", ours, "ms")
    report("  times faster than the peer's first page", peer["forest"][2] / ours, "x", at_least=3)
    with _page(browser) as page:
        sent = []
        page.on("requestfinished", sent.append)
        open_explain(page, f"{url}/sites/usual/explain")
        weight = sum(request.sizes()["responseBodySize"] for request in sent)
        report("First load, on the wire", weight / 1e6, "MB", at_most=2.5)
        for name, ours in ("What-if", _time_what_ifs(page)), ("Prune", _time_prunes(page)):
            report(f"{name} until painted", ours, "ms")
            report(
                "  times faster than the peer's forest", peer["forest"][0] / ours, "x", at_least=4
            )
            report("  times faster than its AdaBoost", peer["adaboost"][0] / ours, "x", at_least=6)

    answers = []

    def client():
        tab = _tab(url, "usual")

        def what_if():
            value = _values.uniform(3, 30)
            answers.append((value, tab.type(TARGET, repr(value)).forecast))

        return what_if

    rate = _rate([client() for _ in range(CLIENTS)])
    model_and_data = open_site(home, "usual").model_and_data
    for value, answered in answers:
        own = forecast_on(model_and_data, None, Overlay(), {TARGET: value}).outlooks[7].forecast
        assert abs(answered - own) < 1e-9, "a client got an answer that was not its own"
    assert len({answered for _, answered in answers}) > 1
    report("Whole what-ifs a second, ten clients", rate, "/s")
    report("  times the peer's forest", rate / peer["forest"][1], "x", at_least=8)


def _scale(browser, url):
    server = {}
    for site in "small", "many-rows", "many-arcs":
        tab = _tab(url, site)
        server[site] = median_seconds(
            lambda value, tab=tab: tab.type(TARGET, repr(value)),
            _values.uniform(3, 30, 30).tolist(),
        )
    report("Server time for a what-if, 500 rows", 1e3 * server["small"], "ms")
    for site, name in ("many-rows", "rows"), ("many-arcs", "arcs"):
        report(f"  growth at ten times the {name}", server[site] / server["small"], "x", at_most=10)
        with _page(browser) as page:
            open_explain(page, f"{url}/sites/{site}/explain")
            report("    what-if until painted", _time_what_ifs(page), "ms", at_most=1000)


def _time_what_ifs(page):
    box, times = page.locator(f"[data-variable={TARGET}]"), []
    for value in _values.uniform(3, 30, REPEATS):
        box.fill(f"{value:.4f}")
        box.press("Enter")
        times.append(page.evaluate("painted()"))
        assert abs(float(page.inner_text("#chosen-value").split()[0]) - value) < 0.006
    return statistics.median(times)


def _time_prunes(page):
    times = []
    for _ in range(REPEATS):  # the heaviest source is pruned and restored in turn
        click_arc(page, "7-s0")
        press(page, "Drivers")
        page.evaluate("painted()")
        before = page.inner_html("#leading-rules"), page.inner_html("#dependence-plot")
        page.click("#make-edit")
        times.append(page.evaluate("painted()"))
        assert page.inner_html("#leading-rules") != before[0]
        assert page.inner_html("#dependence-plot") != before[1]
    return statistics.median(times)


def _time_peer(browser, home, kind):
    command = [
        ROOT / ".venv-peer/bin/gunicorn",
        # An empty module as its configuration, so that it does not take Bloomwheel's.
        *["--config", "python:benchmarks", "--preload", "--no-control-socket"],
        *["--log-level", "error", "--workers", WORKERS, "--threads", THREADS],
        *["--bind", "127.0.0.1:{port}", f"benchmarks.peer:server('{kind}')"],
    ]
    with serving(home.settings.home, command, "/", 600) as (url, _), _page(browser) as page:
        first = _first_visit(browser, url, _PEER_IS_USABLE) if kind == "forest" else None
        page.goto(url)
        page.wait_for_selector("input[id^=feature-input-x0-]")
        for box in page.locator("input[id^=feature-input-x]").all():
            box.fill("0.5")
        page.evaluate("painted()")
        box, times, bodies = page.locator("input[id^=feature-input-x0-]"), [], []
        page.on("request", lambda sent: PATH in sent.url and bodies.append(sent.post_data))
        for value in _values.choice(np.arange(101, 200, 2), REPEATS, replace=False) / 100:
            bodies.clear()
            box.fill(str(value))
            times.append(page.evaluate("painted()"))
        typed = f'"value":{value}'
        assert len(bodies) >= 3
        assert all(typed in body for body in bodies)

        def what_if():
            new = f'"value":{_values.uniform(-2, 2)}'
            for body in bodies:
                _post(url, body.replace(typed, new))

        report(f"Peer, {kind}: what-if until painted", statistics.median(times), "ms")
        rate = _rate([what_if] * CLIENTS) if kind == "forest" else None
        if rate:
            report("Peer, forest: whole what-ifs a second, ten clients", rate, "/s")
            report("Peer, forest: first visit", first, "ms")
        return statistics.median(times), rate, first


@contextmanager
def _page(browser):
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        context.set_default_timeout(120_000)
        context.add_init_script(path=Path(__file__).with_name("painting.js"))
        yield context.new_page()


def _post(url, body):
    request = Request(url + PATH, body.encode(), {"Content-Type": "application/json"})
    with fetch(request, timeout=120) as answer:
        return json.load(answer)


def _tab(url, site):
    tab = ExplainClient(
        lambda body: _post(url, json.dumps(body)), lambda path: json.load(fetch(url + path)), site
    )
    return tab.do("open_link")


def _rate(clients):
    start = time.perf_counter()

    def repeat(what_if):
        done = 0
        while time.perf_counter() - start < LOAD_SECONDS:
            what_if()
            done += 1
        return done

    with ThreadPoolExecutor(len(clients)) as pool:
        return sum(pool.map(repeat, clients)) / (time.perf_counter() - start)
