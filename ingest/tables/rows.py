"""When and where each row was sampled, and which rows are not samples at all."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ingest.readings import Doubt, Rows, Times, lines_left_out
from ingest.tables.above import ask_about_title
from ingest.tables.body import Body
from ingest.tables.conventions import days_covered, in_plain_terms
from ingest.tables.roles import rank_of
from ingest.tables.taxa import is_taxon
from ingest.tables.times import is_clocked, report_times, sample_times
from ingest.text.cells import code_of, distinct, letters_of, matching, texts
from ingest.text.numbers import is_number
from ingest.text.places import FINISHED_WATER, REPLICATE_WORD
from models.arrays import Flags, Floats, Ints
from models.errors import BloomwheelError
from models.import_choices import ColumnRole, DateOrder
from models.measures.quantities import is_known_quantity
from models.measures.units import convert, converts, symbol_of

_CONTROL_TYPE = (
    r"quality control|blank|spike|calibration|^(\w+ )?standard( reference.*)?$|surrogate"
    r"|lab\w* ?(dup|rep|control)|^(qc|lcsd?|msd?|mb|fb|eb|tb|lfb|lrb|ccv|ccb|icv|crm)$"
)
_NOT_WATER = r"^(sediment|soil|(biological )?tissue)$"
_CONTROL_NAME = r"\b(blanks?|spikes?|spiked|lcsd?|ccv|msd|lfb|lrb)\b"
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
_SUMMARY = (
    r"^((sub|grand |season(al)? |monthly |annual )?(totals?|sum|mean|average|avg|median)"
    r"|min(imum)?|max(imum)?|count|n|std?\.? ?(dev\w*)?|standard deviation"
    r"|(action|alert|advisory|health advisory) level|guideline|mcl)\.?( values?)?:?$"
)
_SPAN = r"^([\d.,]+) ?(?:-|–|to) ?[\d.,]+( ?[a-z]*)$"
_MOST_UNDATED, _MOST_EXAMINED = 20, 2_000
_DEEPEST = 900  # labs write 999 for a sample of no one depth


@dataclass(frozen=True, eq=False)
class LocatedRows:
    body: Body  # only the samples, in order of time
    rows: Rows
    stations: tuple[str, ...]
    order: DateOrder | None
    depth_unit_unknown: bool
    is_clocked: bool  # whether the rows give a time of day


def locate(body: Body) -> LocatedRows:
    """Return the rows that are samples at the chosen station, in order of time."""
    body = _filled_down(body)
    time, order = sample_times(body)
    time = days_covered(body, time)
    here, other_stations = _at_chosen_station(body, ~np.isnat(time))
    if not here.all():
        body, time = replace(body, cells=body.cells[here]), time[here]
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
    for place in body.places(ColumnRole.SAMPLE_TYPE):  # a duplicate is a sample of its own
        codes, kinds = distinct(body.cells[place])
        marks = [code_of(kind) if REPLICATE_WORD.search(kind) else 0 for kind in kinds]
        sample = sample + np.array(marks, np.int64)[codes]
    line, reported = body.cells.index.to_numpy(), report_times(body, order)
    rows = Rows(line, time, reported, station, depth, sample, part)
    return LocatedRows(
        body, rows, stations + other_stations, order, unknown, is_clocked(body, time)
    )


def _at_chosen_station(body: Body, dated: Flags) -> tuple[Flags, tuple[str, ...]]:
    """Return which rows may be of the chosen station or finished water, and the others' names."""
    chosen = (body.choices.station or "").casefold()
    if not chosen or not body.places(ColumnRole.STATION):
        return np.ones(len(dated), bool), ()
    station, names = _stations(body)
    named = {names[code] for code in np.unique(station[dated]).tolist()} - {""}
    own = {chosen, (body.choices.finished or chosen).casefold()}
    others = {n for n in named if n.casefold() not in own and not FINISHED_WATER.search(n)}
    if not others or chosen not in map(str.casefold, named):
        return np.ones(len(dated), bool), ()
    is_wanted = np.array([name in named - others for name in names])[station]
    here = is_wanted | (~dated & np.array([name not in others for name in names])[station])
    elsewhere = body.text(ColumnRole.STATION)[~here]
    body.left_out.extend(lines_left_out(elsewhere, "from another station"))
    return here, tuple(name for name in others if not re.search(_CONTROL_NAME, name, re.I))


def _filled_down(body: Body) -> Body:
    """Give each row its sample's date.

    People write a sample's date on its first row only, and its other results below.
    """
    dated = body.places(ColumnRole.DATE)
    roles = (ColumnRole.VARIABLE, ColumnRole.TAXON, *_ABOUT_THE_SAMPLE[1:])
    labels = [place for role in roles for place in body.places(role)]
    if not dated or not labels or not (body.cells[dated[0]].to_numpy() == "").any():
        return body
    cells = body.cells.copy()
    continues = (texts(cells[dated[0]]) == "").to_numpy() & np.logical_or.reduce(
        [(texts(cells[place]) != "") & ~matching(cells[place], _SUMMARY) for place in labels]
    )
    # After an empty line a sample goes on only with something that is plainly measured.
    after_gap = np.flatnonzero(continues & (np.diff(cells.index, prepend=cells.index[0]) > 1))
    named = body.text(ColumnRole.VARIABLE) + body.text(ColumnRole.TAXON)
    continues[after_gap] = [is_known_quantity(n) or is_taxon(n) for n in named.iloc[after_gap]]
    sample = np.cumsum(~continues)
    for place in (p for role in _ABOUT_THE_SAMPLE for p in body.places(role)):
        if body.roles[place] in (ColumnRole.DATE, ColumnRole.STATION) or body.is_long:
            written = cells[place].mask((texts(cells[place]) == "").to_numpy())
            cells[place] = written.groupby(sample).ffill().astype(object).fillna("")
    return replace(body, cells=cells)


def _doubt_undated(body: Body, time: Times, odd: pd.DataFrame) -> None:
    """Raise each row without a date that holds a result, and ask about a telling footnote.

    A row counts as of the day of the row above it.
    """
    if odd.empty:
        return
    nearby = pd.Series(time, body.cells.index).ffill().bfill()[np.isnat(time)]
    days = dict(zip(nearby.index, nearby.to_numpy("M8[D]").astype(np.int64).tolist(), strict=True))
    place = (body.places(ColumnRole.DATE) or [0])[0]
    results = body.places(ColumnRole.VALUE) or body.places(ColumnRole.MEASUREMENT)
    found = []
    for line, row in odd.tail(_MOST_EXAMINED).iterrows():
        written = texts(row).tolist()
        if any(re.match(_SUMMARY, cell, re.I) for cell in written) or written == body.header.names:
            continue
        # A label such as "Analyst:" begins a line of the report's foot.
        is_labelled = written[place].endswith(":")
        if not is_labelled and any(is_number(written[p]) for p in results if p != place):
            fault = f'"{written[place]:.40}" is not a date' if written[place] else "it has no date"
            found.append(Doubt(days[line], "", f"Line {line} is not stored: {fault}."))
        else:
            for at, note in enumerate(written[: len(written) - body.header.added]):
                ask_about_title(body, f"{letters_of(at)}{line}", note)
    body.doubts.extend(found[-_MOST_UNDATED:])


def _repeats(body: Body, time: Times) -> Flags:
    """Return rows that were pasted twice."""
    found = np.zeros(len(time), bool)
    if (np.diff(time.view(np.int64)) > 0).all():
        return found
    shared = pd.Series(time).duplicated(keep=False).to_numpy() & ~np.isnat(time)
    found[shared] = body.cells[shared].duplicated().to_numpy()
    days = pd.Series(time[found].astype("M8[D]").astype(str), body.cells.index[found])
    body.left_out.extend(lines_left_out(days, "the same as an earlier row, so counted once"))
    return found


def _controls(body: Body, dated: Flags) -> Flags:
    """Return which rows are the lab's checks on itself, and not water from the lake."""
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
            control = matching(cells, pattern)
            if role is ColumnRole.SAMPLE_TYPE and body.is_chosen(place):
                control |= matching(cells, FINISHED_WATER.pattern)
            control &= dated & ~found
            reason = "a blank, a spike or another sample that is not the lake's water"
            body.left_out.extend(lines_left_out(cells[control], reason))
            found |= control
    return found


def _stations(body: Body) -> tuple[Ints, tuple[str, ...]]:
    if places := body.places(ColumnRole.STATION):
        whole = body.cells[places[0]] if len(places) == 1 else body.text(ColumnRole.STATION)
        codes, names = distinct(whole)
        if any(map(FINISHED_WATER.search, names)):  # the rows that say nothing are other water
            names = [name or "Not named" for name in names]
        # "North" and "NORTH" are one station.
        merged, _ = pd.factorize(np.array([name.casefold() for name in names], object))
        first = np.unique(merged, return_index=True)[1]
        return merged[codes], tuple(names[place] for place in first)
    pattern = body.header.layout.station
    named = pattern and re.search(pattern, body.header.preamble, re.M)
    return np.zeros(len(body.cells), np.int64), (named[1] if named else "",)


def _depths(body: Body) -> tuple[Floats, bool]:
    """Return each row's depth in metres, and whether that unit had to be assumed."""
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
    cells = body.cells[place]
    if cells.dtype.kind == "O" and (spanned := matching(cells, _SPAN)).any():
        # A sample that is mixed from a range of depths counts as from the top of it.
        cells = cells.mask(spanned, texts(cells).str.replace(_SPAN, r"\1\2", regex=True))
    numbers = body.numbers(cells)
    depth = np.where(numbers.value < _DEEPEST, numbers.value, np.nan)
    stated = body.unit_at(place)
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
