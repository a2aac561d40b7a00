"""Starting, the command line and the API, on a usual site and on one with ten times the rows."""

import subprocess
import tempfile
import time
from pathlib import Path

from benchmarks.homes import TARGET, files_for
from benchmarks.results import median_seconds, report
from models.days import to_date, today
from tests.servers import BLOOMWHEEL, ROOT, environment, fetch, serving


def run(home):
    with tempfile.TemporaryDirectory() as folder:
        for name, limit in ("First start, with the demo sites", 20), ("A later start", 3):
            start = time.perf_counter()
            with serving(folder):
                report(name, time.perf_counter() - start, "s", at_most=limit)
    report("bloomwheel --help", _seconds(home, 5, "--help"), "s", at_most=0.3)
    for site, days in ("small", 500), ("many-rows", 5000):
        print(f"{days:,} days of 20 variables")
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, file.name) for file in files_for(days)]
            for path, file in zip(paths, files_for(days), strict=True):
                path.write_bytes(file.content)
            report("  import", _seconds(home, 1, "import", f"new-{site}", *paths), "s")
            train = ("train", f"new-{site}", "--target", TARGET)
            report("  train", _seconds(home, 1, *train), "s", at_most=15)
            report("  forecast", _seconds(home, 3, "forecast", site, "--json"), "s", at_most=1.5)
            year = to_date(today()).year - (4 if days > 2500 else 0)
            backtest = ("backtest", site, "--target", TARGET, "--horizon", 14, "--from", year)
            report("  backtest", _seconds(home, 1, *backtest), "s", at_most=30)
        with serving(home.settings.home, run_worker="false") as (url, _):
            days_back = [f"forecast?as_of={to_date(today() - ago)}" for ago in range(40)]
            for name, paths, limit in (
                (
                    "API forecast, a new day each time",
                    [f"/api/sites/{site}/{p}" for p in days_back],
                    20,
                ),
                ("briefing page", [f"/sites/{site}/briefing"] * 9, None),
            ):
                seconds = median_seconds(lambda path: fetch(url + path).read(), paths)
                report(f"  {name}", 1e3 * seconds, "ms", at_most=limit)


def _seconds(home, times, *line):
    options = {"cwd": ROOT, "env": environment(home.settings.home), "capture_output": True}
    command = [*BLOOMWHEEL, *map(str, line)]
    return median_seconds(lambda _: subprocess.run(command, check=True, **options), range(times))
