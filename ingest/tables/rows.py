"""When and where each row was sampled, and which rows are not samples at all."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ingest.readings import Doubt, Rows, Times, lines_left_out
from ingest.tables.body import Body
from ingest.tables.conventions import days_covered, in_plain_terms
from ingest.tables.headers import date_parts, rank_of
from ingest.text import dates
from ingest.text.cells import code_of, distinct, matching, name_of, texts
from ingest.text.numbers import is_number
from ingest.text.units import convert, converts, split_unit, symbol_of
from models.arrays import Flags, Floats, Ints
from models.errors import BloomwheelError
from models.import_choices import ColumnRole, DateOrder, ImportQuestion

_CONTROL_TYPE = (
    r"quality control|blank|spike|calibration|standard(?! sample)|surrogate"
    r"|lab\w* ?(dup|rep|control)|^(qc|lcsd?|msd?|mb|fb|eb|tb|ccv|ccb|icv|crm)$"
)
_NOT_WATER = r"^(sediment|soil|(biological )?tissue)$"
_CONTROL_NAME = r"\b(blanks?|spikes?|spiked|lcsd?|ccv|msd)\b"
_CONTROL_RESULT = r"^surr(ogate)?\b|recovery"
_ABOUT_THE_SAMPLE = (
    ColumnRole.DATE,
    ColumnRole.TIME,
    ColumnRole.REPORTED,
    ColumnRole.STATION,
    ColumnRole.DEPTH,
    ColumnRole.SAMPLE,
    ColumnRole.SAMPLE_TYPE,
)
_SUMMARY = r"^(sub)?(total|sum|mean|average|avg|median|min|max|count|std)"
_SPAN = r"^([\d.,]+) ?(?:-|–|to) ?[\d.,]+( ?[a-z]*)$"
_MOST_UNDATED = 20
_DEEPEST = 900  # labs write 999 for a sample of no one depth


@dataclass(frozen=True, eq=False)
class LocatedRows:
    body: Body  # only the samples, in order of time
    rows: Rows
    stations: tuple[str, ...]
    order: DateOrder | None
    depth_unit_unknown: bool


def locate(body: Body) -> LocatedRows:
    body = _filled_down(body)
    time, order = _sample_times(body)
    time = days_covered(body, time)
    undated = np.isnat(time)
    odd = body.cells[undated]
    odd = odd[np.logical_or.reduce([texts(odd[place]) != "" for place in odd])]
    shown = odd[(body.places(ColumnRole.DATE) or [0])[0]]
    body.left_out.extend(lines_left_out(texts(shown), "not a date"))
    if undated.all():
        why = f": {body.left_out[-1]}" if len(shown) else ""
        raise BloomwheelError(f"It has no usable date{why}. Write dates like 2024-07-31.")

    _doubt_undated(body, time, odd)

    kept = np.flatnonzero(~undated & ~_controls(body, ~undated) & ~_repeats(body, time))
    kept = kept[np.argsort(time[kept], kind="stable")]
    if len(kept) < len(time) or (np.diff(kept) < 0).any():
        body, time = replace(body, cells=body.cells.iloc[kept]), time[kept]
    body = in_plain_terms(body, time)
    station, stations = _stations(body)
    depth, unknown = _depths(body)
    sample = part = np.zeros_like(station)
    if body.places(ColumnRole.SAMPLE):
        codes, names = distinct(body.text(ColumnRole.SAMPLE))
        sample = np.array(list(map(code_of, names)), np.int64)[codes]
    line, reported = body.cells.index.to_numpy(), _reported(body, order)
    rows = Rows(line, time, reported, station, depth, sample, part)
    return LocatedRows(body, rows, stations, order, unknown)


def _filled_down(body: Body) -> Body:
    """People write a sample's date on its first row only, and its other results below."""
    dated = body.places(ColumnRole.DATE)
    roles = (ColumnRole.VARIABLE, ColumnRole.TAXON, *_ABOUT_THE_SAMPLE[1:])
    labels = [place for role in roles for place in body.places(role)]
    if not dated or not labels or not (body.cells[dated[0]].to_numpy() == "").any():
        return body
    cells = body.cells.copy()
    continues = (texts(cells[dated[0]]) == "").to_numpy() & np.logical_or.reduce(
        [
            (texts(cells[place]) != "") & ~matching(cells[place], rf"{_SUMMARY}\w*:?$")
            for place in labels
        ]
    )
    # An empty line ends a sample, and so does an undated row that is no part of it.
    continues &= np.diff(cells.index, prepend=cells.index[0]) <= 1
    sample = np.cumsum(~continues)
    for place in (p for role in _ABOUT_THE_SAMPLE for p in body.places(role)):
        if body.roles[place] in (ColumnRole.DATE, ColumnRole.STATION) or body.is_long:
            written = cells[place].mask((texts(cells[place]) == "").to_numpy())
            cells[place] = written.groupby(sample).ffill().astype(object).fillna("")
    return replace(body, cells=cells)


def _doubt_undated(body: Body, time: Times, odd: pd.DataFrame) -> None:
    """Rows with results whose date is mistyped or missing. Each counts as of the row above it."""
    if odd.empty:
        return
    nearby = pd.Series(time, body.cells.index).ffill().bfill()[np.isnat(time)]
    days = dict(zip(nearby.index, nearby.to_numpy("M8[D]").astype(np.int64).tolist(), strict=True))
    place = (body.places(ColumnRole.DATE) or [0])[0]
    results = body.places(ColumnRole.VALUE) or body.places(ColumnRole.MEASUREMENT)
    for line, row in odd.tail(_MOST_UNDATED).iterrows():
        written = texts(row).tolist()
        is_summary = any(re.match(rf"{_SUMMARY}\w*:?$", cell, re.I) for cell in written)
        is_dated = not written[place] or re.search(r"\d", written[place])
        if (
            is_dated
            and not is_summary
            and any(is_number(written[p]) for p in results if p != place)
        ):
            fault = f'"{written[place]:.40}" is not a date' if written[place] else "it has no date"
            body.doubts.append(Doubt(days[line], "", f"Line {line} is not stored: {fault}."))


def _repeats(body: Body, time: Times) -> Flags:
    """Rows that were pasted twice."""
    found = np.zeros(len(time), bool)
    if (np.diff(time.view(np.int64)) > 0).all():
        return found
    shared = pd.Series(time).duplicated(keep=False).to_numpy() & ~np.isnat(time)
    found[shared] = body.cells[shared].duplicated().to_numpy()
    days = pd.Series(time[found].astype("M8[D]").astype(str), body.cells.index[found])
    body.left_out.extend(lines_left_out(days, "the same as an earlier row, so counted once"))
    return found


def _sample_times(body: Body) -> tuple[Times, DateOrder | None]:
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
        time, order = dates.parse_times(cells, body.choices.dates, clock, hint or _shown_by(body))
        # A spreadsheet shows a date as a number where a cell has lost its format.
        lost = np.isnat(time)
        time[lost] = dates.parse_counted(cells[lost])
        return time, order
    if clock is not None:
        time = time + np.maximum(clock, 0).astype("m8[s]")
    return time, order


def _dates_from_parts(number: dict[str, Ints]) -> Times:
    if "month" in number and "day" in number:
        return dates.from_parts(number["year"], number["month"], number["day"])
    first, doy = np.ones_like(number["year"]), number["doy"]
    month = np.where((doy >= 1) & (doy <= 366), first, 0)  # month 0 gives no date
    start = dates.from_parts(number["year"], month, first)
    return start + (doy - 1).astype("m8[D]")


def _shown_by(body: Body) -> DateOrder | None:
    """The order proven by the report dates, or by the dates in an instrument's preamble."""
    written = [
        cell for p in body.places(ColumnRole.REPORTED) for cell in distinct(body.cells[p])[1]
    ]
    if body.header.layout.mark:
        written += re.findall(r"\b\d\d?[./]\d\d?[./]\d{4}\b", body.header.preamble)
    try:
        return dates.parse_times(pd.Series(written, dtype=object), None)[1]
    except ImportQuestion:
        return None


def _controls(body: Body, dated: Flags) -> Flags:
    """The lab's checks on itself, which are not water from the lake."""
    found = np.zeros(len(dated), bool)
    for role, pattern in (
        (ColumnRole.SAMPLE_TYPE, f"{_CONTROL_TYPE}|{_NOT_WATER}"),
        (ColumnRole.SAMPLE, _CONTROL_NAME),
        (ColumnRole.STATION, _CONTROL_NAME),
        (ColumnRole.VARIABLE, _CONTROL_RESULT),
        (ColumnRole.UNIT, _CONTROL_RESULT),
    ):
        for place in body.places(role):
            cells = body.cells[place]
            control = matching(cells, pattern) & dated & ~found
            reason = "a blank, a spike or another sample that is not the lake's water"
            body.left_out.extend(lines_left_out(cells[control], reason))
            found |= control
    return found


def _stations(body: Body) -> tuple[Ints, tuple[str, ...]]:
    if places := body.places(ColumnRole.STATION):
        whole = body.cells[places[0]] if len(places) == 1 else body.text(ColumnRole.STATION)
        codes, names = distinct(whole)
        # "North" and "NORTH" are one station.
        merged, _ = pd.factorize(np.array([name.casefold() for name in names], object))
        first = np.unique(merged, return_index=True)[1]
        return merged[codes], tuple(names[place] for place in first)
    pattern = body.header.layout.station
    named = pattern and re.search(pattern, body.header.preamble, re.M)
    return np.zeros(len(body.cells), np.int64), (named[1] if named else "",)


def _depths(body: Body) -> tuple[Floats, bool]:
    """In metres, and whether that unit had to be assumed."""
    depth, unknown = np.full(len(body.cells), np.nan), False
    names = body.header.names
    # A result's own depth comes before that of the visit.
    for place in sorted(
        body.places(ColumnRole.DEPTH), key=lambda p: rank_of(names[p], ColumnRole.DEPTH)
    ):
        own, assumed = _depths_in(body, place)
        unknown |= assumed and bool((np.isnan(depth) & ~np.isnan(own)).any())
        depth = np.where(np.isnan(depth), own, depth)
    return depth, unknown


def _depths_in(body: Body, place: int) -> tuple[Floats, bool]:
    cells, header = body.cells[place], body.header
    if cells.dtype.kind == "O" and (spanned := matching(cells, _SPAN)).any():
        # A sample that is mixed from a range of depths counts as from the top of it.
        cells = cells.mask(spanned, texts(cells).str.replace(_SPAN, r"\1\2", regex=True))
    numbers = body.numbers(cells)
    depth = np.where(numbers.value < _DEEPEST, numbers.value, np.nan)
    stated = header.units[place] or split_unit(header.names[place])[1]
    codes, units = np.zeros(len(depth), np.int64), [""]
    if beside := body.places(ColumnRole.DEPTH_UNIT):
        codes, units = distinct(body.cells[min(beside, key=lambda p: (p < place, abs(p - place)))])
    elif numbers.units is not None:
        codes, units = distinct(pd.Series(numbers.units))
    unknown = False
    for code, written in enumerate(units):
        unit, these = symbol_of(written or stated), codes == code
        if not converts(unit, "m"):
            unknown |= not body.choices.depth_unit and bool((np.abs(depth[these]) > 0).any())
            unit = body.choices.depth_unit or "m"
        depth[these] = convert(depth[these], unit, "m")
    if numbers.unreadable.any():
        depth[matching(cells, "^(surf|top|epi|s$)")] = 0
        # A deep sample of no stated depth must not pass for one from the surface.
        depth[matching(cells, "^(near.)?bot|^(deep|hypo|mid|meta|b$)")] = _DEEPEST
        lost = cells[numbers.unreadable & np.isnan(depth)]
        body.left_out.extend(lines_left_out(lost, "its depth only, which is not a number"))
    return depth, unknown


def _reported(body: Body, order: DateOrder | None) -> Times:
    reported = np.full(len(body.cells), np.datetime64("NaT", "s"))
    for place in body.places(ColumnRole.REPORTED):
        cells = body.cells[place]
        if place in body.header.dated:
            reported = np.fmax(
                reported, dates.parse_times(cells, body.choices.dates, None, order)[0]
            )
        elif "date" in name_of(body.header.names[place]):
            reported = np.fmax(reported, dates.parse_counted(cells))
    return reported
