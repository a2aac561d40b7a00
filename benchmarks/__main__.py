"""Run every benchmark, or those named. Exits non-zero when a target is missed."""

import sys
import tempfile
from pathlib import Path

from benchmarks import evaluating, explaining, homes, load, operating, results
from workflows.home import open_home
from workflows.settings import Settings

BENCHMARKS = {
    "evaluating": evaluating.run,
    "explaining": explaining.run,
    "operating": operating.run,
    "load": load.run,
}

wanted = sys.argv[1:] or list(BENCHMARKS)
with tempfile.TemporaryDirectory() as folder:
    home = open_home(Settings(home=Path(folder)))
    for name, days in ("usual", 2000), ("small", 500), ("many-rows", 5000), ("many-arcs", 500):
        homes.add_site(home, name, days)
    homes.multiply_arcs(home, "many-arcs", 10)
    for name in wanted:
        print(f"\n{name.capitalize()}")
        BENCHMARKS[name](home)
sys.exit(f"Missed {len(results.missed)} targets." if results.missed else 0)
