"""Import a million-row, 20-column sonde file, against pandas merely parsing it."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from models.import_choices import Choices
from workflows.data.files.file_import import file_at, import_files
from workflows.home import open_home
from workflows.settings import Settings

ROWS = 1_000_000
MAX_SECONDS, MAX_GIGABYTES, MAX_TIMES_PANDAS = 20, 1.5, 6
MAX_GROWTH = 5  # for four times the rows
_SENSORS = {
    "Temp °C": 15, "SpCond µS/cm": 400, "Cond µS/cm": 350, "pH": 8, "ODO mg/L": 9, "ODO % sat": 95,
    "Turbidity FNU": 5, "Chlorophyll RFU": 2, "Chlorophyll ug/L": 8, "TAL PC RFU": 1,
    "TAL PC ug/L": 1.5, "fDOM RFU": 6, "fDOM QSU": 19, "ORP mV": 200, "Sal psu": 0.3,
    "TDS mg/L": 260, "TSS mg/L": 7, "Pressure psi a": 2, "Depth m": 1,
}  # fmt: skip


def write_sonde_file(path: Path, rows: int) -> None:
    """A reading every five minutes, each with a timestamp of its own."""
    rng = np.random.default_rng(0)
    times = np.datetime64("2010-01-01T00:00:00") + np.arange(rows) * np.timedelta64(300, "s")
    table = {"Date Time": np.char.replace(times.astype(str), "T", " ")}
    for name, level in _SENSORS.items():
        table[name] = (level * rng.normal(1, 0.03, rows)).round(3)
    pd.DataFrame(table).to_csv(path, index=False)


def _run(task: str, path: Path) -> tuple[float, float]:
    """Seconds and peak gigabytes, in a fresh process."""
    command = [sys.executable, "-m", "benchmarks.importing", task, str(path)]
    done = subprocess.run(command, check=True, capture_output=True, cwd=Path(__file__).parents[1])
    return tuple(json.loads(done.stdout))


def _measure(task: str, path: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        home = open_home(Settings(home=Path(folder)))
        start = time.perf_counter()
        if task == "import":
            import_files(home, "lake", [file_at(path)], Choices())
        elif task == "parse":
            pd.read_csv(path)
        else:
            write_sonde_file(path, int(task))
        seconds = time.perf_counter() - start
        home.engine.dispose()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(json.dumps([seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024)]))


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        whole, quarter = Path(folder, "sonde.csv"), Path(folder, "sonde-quarter.csv")
        _run(str(ROWS), whole), _run(str(ROWS // 4), quarter)
        runs = [
            (_run("parse", whole), _run("import", whole), _run("import", quarter)) for _ in "ab"
        ]
        size = whole.stat().st_size / 1e6
    (parsing, _), (seconds, gigabytes), (short, _) = map(min, zip(*runs, strict=True))
    print(f"Importing {ROWS:,} rows by 20 columns ({size:.0f} MB), best of two")
    figures = (
        ("seconds", seconds, MAX_SECONDS),
        ("GB at peak", gigabytes, MAX_GIGABYTES),
        (f"times pandas.read_csv ({parsing:.2f} s)", seconds / parsing, MAX_TIMES_PANDAS),
        ("times a quarter of the rows", seconds / short, MAX_GROWTH),
    )
    for name, value, most in figures:
        print(f"  {value:5.2f} {name}; target {most}{'' if value <= most else ': MISSED'}")
    return all(value <= most for _, value, most in figures)


if __name__ == "__main__":
    if sys.argv[1:]:
        _measure(sys.argv[1], Path(sys.argv[2]))
    else:
        sys.exit(not main())
