"""A file at the size limit, dropped in the browser: the time it takes, and the memory it needs."""

import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks.importing import write_sonde_file
from benchmarks.results import memory_of_children, missed, report
from tests.servers import launch, serving
from workflows.home import open_home
from workflows.settings import Settings
from workflows.sites import create_site

ROWS = 1_740_000  # just under 250 MB


def main():
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "sonde.csv")
        write_sonde_file(file, ROWS)
        create_site(open_home(Settings(home=Path(folder, "home"))), "lake")
        with serving(Path(folder, "home")) as (url, server), sync_playwright() as playwright:
            page = launch(playwright).new_page(base_url=url)
            page.set_default_timeout(120_000)
            page.goto("/sites/lake/data")
            start = time.perf_counter()
            page.set_input_files("#files", file)
            page.get_by_role("button", name="Import 1 file").click()
            size = file.stat().st_size / 1e6
            report(f"Preview of {size:.0f} MB", time.perf_counter() - start, "s", at_most=60)
            start = time.perf_counter()
            page.get_by_text("new values and 0 corrections").wait_for()
            report("Its import", time.perf_counter() - start, "s", at_most=60)
            for name, command in ("web worker", "serve"), ("worker", "schedule.worker"):
                peak = max(memory_of_children(server.pid, "VmHWM", command))
                report(f"Largest {name}, at its peak", peak, "MB", at_most=600)
    return not missed
