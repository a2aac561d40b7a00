"""Run every benchmark, or those named. Exits non-zero when a target is missed."""

import sys
import tempfile
from pathlib import Path

from benchmarks import (
    alarms,
    evaluating,
    evidence,
    explaining,
    features,
    homes,
    importing,
    large_upload,
    library,
    load,
    results,
    skill,
    study,
)
from workflows.home import open_home
from workflows.settings import Settings

ON_ONE_HOME = {
    "evaluating": evaluating.run,
    "explaining": explaining.run,
}
# Each of these returns False when it misses a target.
STANDING_ALONE = {
    "features": features.main,
    "importing": importing.main,
    "large_upload": large_upload.main,
    "skill": lambda: skill.main(study.DATA / "lakes"),
    "alarms": lambda: alarms.main(study.DATA / "lakes"),
    "evidence": lambda: evidence.main(study.DATA / "lakes"),
    "library": lambda: library.main(study.DATA / "lakes"),
    "study": study.main,
    "load": load.main,
}

failed = False
with tempfile.TemporaryDirectory() as folder:
    home = None
    for name in sys.argv[1:] or [*ON_ONE_HOME, *STANDING_ALONE]:
        print(f"\n{name.capitalize()}", flush=True)
        if name in STANDING_ALONE:
            failed |= not STANDING_ALONE[name]()
        else:
            home = home or homes.of_every_size(open_home(Settings(home=Path(folder))))
            ON_ONE_HOME[name](home)
sys.exit("A target was missed." if failed or results.missed else 0)
