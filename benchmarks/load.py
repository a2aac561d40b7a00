"""A large utility: Today with 50 sites, then 25 signed-in clients on 100 sites while one trains."""

import json
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request

import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.homes import TARGET, VARIABLE, add_site, files_for
from benchmarks.results import memory_of_children, missed, report
from models.days import as_on, today
from models.forecast.edits import Edit
from models.import_choices import Choices
from models.json_keys import JsonFormat
from models.user_roles import Role
from store import sites
from store.database import writing
from store.forecast import versions
from tests.explain_client import PATH, ExplainClient
from tests.servers import GUNICORN, fetch, launch, serving
from tests.services import wait_for
from workflows import jobs
from workflows.admin import accounts, keys
from workflows.alerts.status_cache import site_statuses
from workflows.data.files.file_import import import_files
from workflows.forecast.open_site import open_site
from workflows.home import open_home
from workflows.settings import Settings
from workflows.training import review
from workflows.training.train import train_site

SECOND_TARGET = "cyanobacteria_cells_ml"
SITES, DAYS, CLIENTS, SECONDS = 100, 3650, 25, 60
_NEXT_PAINT = """new Promise(done =>
  requestAnimationFrame(() => setTimeout(() => done(performance.now()))))"""
PAUSE_SECONDS = 0.5  # the mean time that a client rests between requests


def main():
    with tempfile.TemporaryDirectory() as folder:
        home = open_home(Settings(home=Path(folder)))
        add_site(home, "site-0", DAYS)
        train_site(home, "site-0", SECOND_TARGET, lambda *_: None, add=True)
        _copy_site(home, range(1, 50))
        _time_today(home)
        _copy_site(home, range(50, SITES))
        site_statuses(home)
        with serving(folder, GUNICORN) as (url, server):
            _load(home, url, server.pid)
    return not missed


def _copy_site(home, numbers):
    """Each copy is stored and loaded separately. Only the time to train them all is saved."""
    models = [open_site(home, "site-0", target=each).model for each in (TARGET, SECOND_TARGET)]
    files = files_for(DAYS)
    for number in numbers:
        import_files(home, f"site-{number}", files, Choices())
        with writing(home.engine) as db:
            site = sites.find_site(db, f"site-{number}")
            for model in models:
                versions.put_to_use(db, site, versions.add_version(db, site, model, beside=True))


def _time_today(home):
    start = time.perf_counter()
    site_statuses(home)
    report("The worker prepares Today for 50 changed sites", time.perf_counter() - start, "s")
    with serving(home.settings.home) as (url, _), sync_playwright() as playwright:
        browser, times = launch(playwright), []
        for _ in range(5):
            page = browser.new_page(viewport={"width": 1440, "height": 900})
            page.goto(url)
            times.append(page.evaluate(_NEXT_PAINT))
            assert page.locator(".site .outlook").count() == 100
            page.close()
    report(
        "Today, 50 sites of two forecasts each, until painted",
        statistics.median(times),
        "ms",
        at_most=1000,
    )
    report(
        "  for the first visitor to a server that has just started", times[0], "ms", at_most=1000
    )
    with as_on(today() + 1):
        site_statuses(home)  # as the worker does before midnight
        start = time.perf_counter()
        site_statuses(open_home(home.settings))
    report(
        "  its statuses, for the first visitor after midnight",
        1e3 * (time.perf_counter() - start),
        "ms",
        at_most=300,
    )


def _load(home, url, pid):
    times, saved, memory, trainings = [], [], [], []
    end = time.perf_counter() + SECONDS

    def client(number):
        rng, name = np.random.default_rng(number), f"client-{number}"
        accounts.set_user(home, name, Role.EDITOR, None)
        token = keys.make_key(home, "Load", user_name=name)
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

        def ask(path, body=None):
            time.sleep(rng.exponential(PAUSE_SECONDS))
            start = time.perf_counter()
            sent = Request(url + path, body and json.dumps(body).encode(), headers)
            answer = fetch(sent, timeout=60).read()
            times.append(time.perf_counter() - start)
            return json.loads(answer) if path != "/" else None

        while time.perf_counter() < end:
            # Half of the visits go to three sites, so that editors collide.
            site = f"site-{rng.integers(3 if rng.random() < 0.5 else SITES)}"
            ask("/" if rng.random() < 0.3 else f"/api/sites/{site}/forecast")
            tab = ExplainClient(lambda body: ask(PATH, body), ask, site).do("open_link")
            for value in rng.uniform(3, 30, 6).tolist():
                assert tab.type(VARIABLE, repr(value)).view["what_if"] == {VARIABLE: value}
            tab.do("select_arc", arc=f"7-{rng.integers(8)}-{rng.integers(3)}-0").press(
                "proposal", "(?:Prune|Discount|Set|Restore)"
            )
            reason, draft = f"{name} {len(saved)} {rng.random()}", tab.view["draft"]
            while tab.view["draft"]:
                tab.do("save_draft", reason=reason)
            saved.extend([(site, name, reason, json.dumps(draft))] * bool(draft))

    with ThreadPoolExecutor(CLIENTS) as pool:
        running = [pool.submit(client, number) for number in range(CLIENTS)]
        while time.perf_counter() < end:
            if not trainings or not jobs.job_by_id(home, trainings[-1]).is_open:
                trainings.append(review.start_training(home, "site-99", TARGET, "").id)
            time.sleep(1)
            memory.append(max(memory_of_children(pid, "VmRSS", "gunicorn")))
        for each in running:
            each.result()
    wait_for(lambda: not jobs.job_by_id(home, trainings[-1]).is_open)
    assert {jobs.job_by_id(home, each).state for each in trainings} == {"done"}

    logged = [
        (site, entry.author, entry.reason, json.dumps([_as_sent(edit) for edit in entry.edits]))
        for site in {each[0] for each in saved}
        for entry in open_site(home, site).log
    ]
    assert sorted(logged) == sorted(saved), "an edit was lost or crossed"
    report(f"Requests, with no error ({len(saved)} saves, none lost)", len(times), "")
    report("  median", 1e3 * np.median(times), "ms")
    report("  95th percentile", 1e3 * np.quantile(times, 0.95), "ms", at_most=1000)
    report("Largest web worker at the end", memory[-1], "MB", at_most=600)
    growth = memory[-1] / memory[-len(memory) // 3] - 1
    report("  growth over the last third", 100 * growth, "%", at_most=10)


def _as_sent(edit):
    return JsonFormat(Edit).to_plain(edit)
