"""What some makers' cells mean, rewritten as any other table would say it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from ingest.readings import Times, lines_left_out
from ingest.tables.body import Body
from ingest.text.cells import matching, texts
from ingest.text.dates import DAY


def days_covered(body: Body, time: Times) -> Times:
    """Return the day that each row is about.

    A Campbell logger stamps a day's summary with the midnight that ends it.
    """
    header = body.header
    if not re.search(r"\b(Avg|Tot|Min|Max)\b", header.processing):
        return time
    known = time[~np.isnat(time)].view(np.int64)
    named_daily = re.search(r"(day|daily|24)\w*$", header.preamble.partition("\n")[0], re.I)
    is_daily = not (known % DAY).any() and (len(known) > 1 or named_daily)
    return time - np.timedelta64(1, "D") if is_daily else time


def in_plain_terms(body: Body, time: Times) -> Body:
    """Undo an instrument's own conventions. `body` is in order of `time`."""
    if body.header.layout.name != "NOAA":
        return body
    cells, names = body.cells.copy(), body.header.names
    for place, name in enumerate(names):
        if f"{name}_ATTRIBUTES" in names:
            # The second of GHCN's flags names the quality check that the value failed.
            flags = cells[names.index(f"{name}_ATTRIBUTES")]
            _leave_out(body, cells, place, matching(flags, r"^[^,]*,[A-Z]"))
        elif name.startswith(("Hourly", "Daily")) and cells[place].dtype.kind == "O":
            _leave_out(body, cells, place, matching(cells[place], r"^[-\d.T]+s$"))
            cells[place] = cells[place].mask(matching(cells[place], "^T$"), "0")  # a trace
    if "HourlyPrecipitation" in names:
        place = names.index("HourlyPrecipitation")
        cells[place] = (
            cells[place].astype(object).where(_ends_an_hour(body, cells, place, time), "")
        )
    return replace(body, cells=cells)


def _leave_out(body: Body, cells: pd.DataFrame, place: int, which: np.ndarray) -> None:
    reason = f'NOAA marks its "{body.header.names[place]}" as suspect'
    body.left_out.extend(lines_left_out(cells[place][which], reason))
    cells[place] = cells[place].astype(object).mask(which, "")


def _ends_an_hour(body: Body, cells: pd.DataFrame, place: int, time: Times) -> np.ndarray:
    """Return which rows end an hour.

    Rain reports are running totals, which start again after each hour's routine report.
    """
    usable = (texts(cells[place]) != "").to_numpy()
    if "REPORT_TYPE" in body.header.names:
        routine = matching(cells[body.header.names.index("REPORT_TYPE")], "FM-?15")
        usable = usable & routine if routine.any() else usable
    hours = pd.DataFrame({"hour": (time.view(np.int64) - 1) // 3600, "usable": usable})
    hours["station"] = texts(cells[0]).to_numpy()
    return usable & ~hours.duplicated(keep="last").to_numpy()
