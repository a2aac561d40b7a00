"""When each row was sampled, and when its results were reported."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from ingest.readings import Times
from ingest.tables.body import Body
from ingest.tables.roles import date_parts, is_other_date, is_sampling_date
from ingest.text import dates
from ingest.text.cells import distinct, matching
from models.arrays import Ints
from models.errors import BloomwheelError
from models.import_choices import ColumnRole, DateOrder, ImportQuestion, question
from models.measures.names import name_of

_OTHER_DAY = np.timedelta64(2, "D")  # which no time zone explains


def sample_times(body: Body) -> tuple[Times, DateOrder | None]:
    clocks, dated = body.places(ColumnRole.TIME), body.places(ColumnRole.DATE)
    clock = dates.parse_clock(body.cells[clocks[0]]) if clocks else None
    parts = date_parts(body.header.names)
    if not dated and not parts:
        raise BloomwheelError("It has no column of dates. Add one, with dates such as 2024-07-31.")
    number = {
        part: np.nan_to_num(body.numbers(body.cells[place]).value, nan=-1)
        .clip(-1, 9999)
        .astype(int)
        for part, place in parts.items()
        if not dated
    }
    if clock is None and "hour" in number:
        hour = number["hour"]
        hour, minute = np.divmod(hour, 100) if hour.max() > 99 else (hour, number.get("minute", 0))
        clock = 3600 * hour + 60 * np.maximum(minute, 0)
    if not dated:
        time, order = _dates_from_parts(number), None
    elif dated[0] not in body.header.dated:
        time, order = dates.parse_counted(body.cells[dated[0]]), None
    else:
        cells, header = body.cells[dated[0]], body.header
        hint = dates.order_stated_in(f"{header.names[dated[0]]} {header.units[dated[0]]}")
        time, order = _times(body, cells, clock, hint or _shown_by(body))
        # A spreadsheet shows a date as a number where a cell has lost its format.
        lost = np.isnat(time)
        time[lost] = dates.parse_counted(cells[lost])
        _ask_which_date(body, time, order)
        return time, order
    if clock is not None:
        time = time + np.maximum(clock, 0).astype("m8[s]")
    return time, order


def _ask_which_date(body: Body, time: Times, order: DateOrder | None) -> None:
    """Ask where another column has quite other dates, and no name says which is the sampling's."""
    names, (own, *_) = body.header.names, body.places(ColumnRole.DATE)
    is_plain = re.fullmatch(
        r"(date|datum|day|time|date_?time|timestamp)(_\w+)?", name_of(names[own])
    )
    if is_plain or is_sampling_date(names[own]) or body.is_chosen(own) or body.cells_above:
        return
    rivals = []
    for place in set(body.header.dated) & set(body.places(ColumnRole.IGNORED)):
        other = _times(body.part(body.cells), body.cells[place], None, order)[0]
        if not is_other_date(names[place]) and (np.abs(other - time) >= _OTHER_DAY).any():
            rivals.append(names[place])
    if rivals:
        answers = {f"{name}={ColumnRole.DATE}": name for name in [names[own], *sorted(rivals)]}
        text = "Which column gives the day on which each sample was taken?"
        body.questions.append(question(text, "role", answers, names[own], to_store=True))


def _times(
    body: Body, cells: pd.Series, clock: Ints | None, hint: DateOrder | None
) -> tuple[Times, DateOrder | None]:
    """Parse dates. Where their order has to be asked, go on with one that fits them."""
    try:
        return dates.parse_times(cells, body.choices.dates, clock, hint)
    except ImportQuestion as error:
        body.questions.extend(error.questions)
    for order in DateOrder:
        with suppress(ImportQuestion):
            return dates.parse_times(cells, order, clock)[0], None
    raise ImportQuestion(*body.questions)


def _dates_from_parts(number: dict[str, Ints]) -> Times:
    if "month" in number and "day" in number:
        return dates.from_parts(number["year"], number["month"], number["day"])
    first, doy = np.ones_like(number["year"]), number["doy"]
    month = np.where((doy >= 1) & (doy <= 366), first, 0)  # month 0 gives no date
    start = dates.from_parts(number["year"], month, first)
    return start + (doy - 1).astype("m8[D]")


def _shown_by(body: Body) -> DateOrder | None:
    """Return the order proven by the report dates, or by the dates in an instrument's preamble."""
    written = [
        cell for p in body.places(ColumnRole.REPORTED) for cell in distinct(body.cells[p])[1]
    ]
    if body.header.layout.mark:
        written += re.findall(r"\b\d\d?[./]\d\d?[./]\d{4}\b", body.header.preamble)
    try:
        return dates.parse_times(pd.Series(written, dtype=object), None)[1]
    except BloomwheelError:
        return None


def is_clocked(body: Body, time: Times) -> bool:
    """Return whether rows give a time of day. A run of midnights is a table of days."""
    seconds = time.view(np.int64)
    if (seconds % dates.DAY).any():
        return True
    dated = body.places(ColumnRole.DATE)
    is_written = bool(dated) and matching(body.cells[dated[0]][:1], r"\d:\d\d").any()
    return len(np.unique(seconds)) == 1 and bool(is_written or body.places(ColumnRole.TIME))


def report_times(body: Body, order: DateOrder | None) -> Times:
    reported = np.full(len(body.cells), np.datetime64("NaT", "s"))
    for place in body.places(ColumnRole.REPORTED):
        cells = body.cells[place]
        if place in body.header.dated:
            reported = np.fmax(reported, _times(body, cells, None, order)[0])
        elif "date" in name_of(body.header.names[place]):
            reported = np.fmax(reported, dates.parse_counted(cells))
    return reported
