"""Text to dates and times. The order of day and month is never guessed."""

import calendar
import re
from collections import defaultdict
from datetime import date
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ingest.text.cells import distinct, text_of
from models.arrays import Flags, Ints
from models.days import FIRST_YEAR
from models.errors import BloomwheelError
from models.import_choices import DateOrder, ImportQuestion, question

DAY = 86_400
_Times = NDArray[np.datetime64]
_NO_TIME = np.datetime64("NaT", "s")
_LONGEST = 48
_PROBED = 1_000
_STRAY_SHARE = 0.1  # of dates in the other order, up to which they are taken for slips
_MONTHS = {
    **{name.lower(): number for number, name in enumerate(calendar.month_abbr) if name},
    "mär": 3, "mrz": 3, "mai": 5, "okt": 10, "dez": 12, "ene": 1, "abr": 4, "ago": 8, "dic": 12,
}  # fmt: skip
_CLOCK = (
    r"(?P<hour>\d\d?)[:h](?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,]\d+)?)? ?"
    r"(?:(?P<half>[AP])\.?M\.?)? ?(?:Z|[A-Z]{2,3}[TC])? ?(?:[+-]\d\d?:?(?:\d\d)?)?"
)
_WORD = r"[^\W\d_]{3,9}"
_DATE = re.compile(
    r"'?(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?(?:"
    rf"(?P<a>\d{{4}}|\d\d?|{_WORD})(?:st|nd|rd|th)?(?:[-/. 년年] ?|(?<=\d)(?=[a-z]{{3}}\d))"
    rf"(?P<b>\d\d?|{_WORD})(?:st|nd|rd|th)?(?:[-/., 월月] ?|(?<=[a-z]))"
    r"(?P<c>\d{4}|\d\d?)[.일日]?|(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d))"
    rf"(?:(?:[T ,_]+| at ){_CLOCK}|Z|(?(year)[T _]?(?P<hh>\d\d)(?P<mm>\d\d)?(?P<ss>\d\d)?Z?))?",
    re.IGNORECASE,
)
_TIME = re.compile(
    rf"(?:[-\d/]{{8,10}}[T ])?{_CLOCK}|(?P<packed>\d{{3,4}})|0[.,](?P<share>\d{{1,9}})\d*"
    r"|(?P<whole>\d\d?) ?(?P<whole_half>[AP])M",
    re.IGNORECASE,
)
_ORDERS = {
    DateOrder.DAY_FIRST: "Day first (31/12)",
    DateOrder.MONTH_FIRST: "Month first (12/31)",
    DateOrder.YEAR_FIRST: "Year first (24/12/31)",
}
_EXCEL_EPOCH = np.datetime64("1899-12-30", "s")


def looks_like_date(cell: str) -> bool:
    found = 6 <= len(cell) <= _LONGEST and _DATE.fullmatch(cell)
    # Ten digits are also Unix seconds, which reach 1900000000 in 2030.
    if not found or (len(cell) == 10 and cell.isdecimal() and cell < "195"):
        return False
    parts = found.group("year", "month", "day") if found["year"] else found.group("a", "b", "c")
    a, b, c = (int(p) if p.isdecimal() else _MONTHS.get(p[:3].lower(), 0) for p in parts)
    if len(parts[0]) == 4 and parts[0].isdecimal():
        return FIRST_YEAR <= a < 2200 and 0 < b <= 12 and 0 < c <= 31
    return len(parts[2]) > 1 and 0 < min(a, b) <= 12 and max(a, b) <= 31


@lru_cache(20_000)
def date_within(text: str) -> str:
    """Return the longest run of words in a text that is a date, or else ""."""
    parts = text.split()[:20]
    runs = (" ".join(parts[a:b]) for a in range(len(parts)) for b in range(a + 1, len(parts) + 1))
    return max(filter(looks_like_date, (run.strip("(),;") for run in runs)), key=len, default="")


def _fields(cells: pd.Series, pattern: re.Pattern[str]) -> tuple[Ints, dict[str, Ints]]:
    """Return each cell's place among the different cells, and each group of `pattern` in those.

    A group is a number, -1 where absent. "#" before its name gives its count of digits, 0 for a
    word. Cells that differ only in their digits share one match, so a million take a few matches.
    """
    codes, found = np.arange(len(cells)), cells.to_numpy()
    if len(set(found[:_PROBED])) < _PROBED:  # timestamps never repeat, so gathering gains nothing
        codes, found = pd.factorize(found, use_na_sentinel=False)
    if pd.api.types.infer_dtype(found, skipna=False) != "string":
        found = np.array([text_of(cell) for cell in found], object)
    width = min(max(map(len, found), default=0), _LONGEST) + 1
    ascii_only = "".join(found).isascii()
    fixed = found.astype(f"{'S' if ascii_only else 'U'}{width}")
    letters = fixed.view(np.uint8 if ascii_only else np.uint32).reshape(len(found), width).T.copy()
    shape = np.zeros(len(found), np.uint64)
    for column in letters:
        masked = np.where(column - 48 < 10, 48, column)
        if (masked != masked[:1]).any():
            shape = shape * np.uint64(1_000_003) + masked
    groups: dict[str, Ints] = defaultdict(lambda: np.full(len(found), -1, np.int32))
    kinds = pd.Series(shape).groupby(shape).indices.values() if shape.any() else [range(len(found))]
    for members in filter(len, kinds):
        written = found[members[0]]
        text = text_of(written)
        match = len(written) <= _LONGEST and pattern.fullmatch(text)
        if not match:
            continue
        at = slice(None) if len(members) == len(found) else members
        alike = letters[:, at]
        # Tidying moves digits but keeps their order.
        digit_at = [place for place, letter in enumerate(written) if "0" <= letter <= "9"]
        for name, part in match.groupdict().items():
            if part and part.isascii() and part.isdigit():
                before = len(re.findall("[0-9]", text[: match.start(name)]))
                number = np.zeros(len(members), np.int32)
                for place in digit_at[before : before + len(part)]:
                    number = number * 10 + (alike[place] - 48)
                groups[name][at], groups[f"#{name}"][at] = number, len(part)
            elif part:
                word = part[:3].lower()
                groups[name][members] = {**_MONTHS, "a": 0, "p": 12}.get(word, -1)
                groups[f"#{name}"][members] = 0
    return codes, groups


def _seconds(hour: Ints, minute: Ints, second: Ints, half: Ints) -> Ints:
    """Return seconds since midnight: -1 where there is no time, and -2 where it is impossible."""
    hours = np.where((half >= 0) & (hour <= 12), hour % 12 + half, hour)
    total = 3600 * hours + 60 * np.maximum(minute, 0) + np.maximum(second, 0)
    return np.where(hour < 0, -1, np.where((total > DAY) | (minute > 59), -2, total))


def parse_clock(cells: pd.Series) -> Ints:
    """Return seconds since midnight; negative where a cell is no time of day."""
    codes, part = _fields(cells, _TIME)
    packed = part["packed"] >= 0
    hour = np.where(packed, part["packed"] // 100, np.maximum(part["hour"], part["whole"]))
    minute = np.where(packed, part["packed"] % 100, part["minute"])
    seconds = _seconds(hour, minute, part["second"], np.maximum(part["half"], part["whole_half"]))
    share = np.rint(part["share"] / 10.0 ** part["#share"] * DAY).astype(np.int64)
    return np.where(part["share"] >= 0, share, seconds)[codes]


def from_parts(year: Ints, month: Ints, day: Ints) -> _Times:
    real = (year >= FIRST_YEAR) & (year < 2200) & (month >= 1) & (month <= 12) & (day >= 1)
    starts = np.arange(f"{FIRST_YEAR}-01", "2200-02", dtype="M8[M]").astype("M8[D]")
    place = np.where(real, (year - FIRST_YEAR) * 12 + month - 1, 0)
    days = starts[place] + np.where(real, day - 1, 0).astype("m8[D]")
    return np.where(real & (days < starts[place + 1]), days.astype("M8[s]"), _NO_TIME)


def parse_counted(cells: pd.Series) -> _Times:
    """Read dates written as Excel's days since 1900, or as Unix seconds."""
    codes, found = distinct(cells)
    plain = [t.replace(",", ".") if re.fullmatch(r"[0-9]+([.,][0-9]+)?", t) else "0" for t in found]
    count = np.array(plain, np.float64)
    is_excel, is_unix = (count > 20_000) & (count < 80_000), (count > 6e8) & (count < 5e9)
    seconds = np.select([is_excel, is_unix], [np.rint(count * DAY), count]).astype("m8[s]")
    epoch = np.select([is_excel, is_unix], [_EXCEL_EPOCH, np.datetime64(0, "s")], _NO_TIME)
    return (epoch + seconds)[codes]


def order_stated_in(text: str) -> DateOrder | None:
    """Return the order of dates from a header such as "Date (MM/DD/YYYY)"."""
    patterns = (r"dd?\W+mm?\W+yy|tt\.mm", r"mm?\W+dd?\W+yy", r"yy\W+mm?\W+dd?")
    stated = [o for o, p in zip(_ORDERS, patterns, strict=True) if re.search(p, text, re.I)]
    return stated[0] if stated else None


def parse_times(
    cells: pd.Series,
    order: DateOrder | None,
    clock: Ints | None = None,
    hint: DateOrder | None = None,
) -> tuple[_Times, DateOrder | None]:
    """Return the times, NaT where a cell is no real date, and the order of day and month if it
    mattered.

    `order` is the user's word, and `hint` what the rest of the file says.
    """
    codes, part = _fields(cells, _DATE)
    a, b, c, packed = part["a"], part["b"], part["c"], part["year"] >= 0
    year_leads = part["#a"] == 4
    unclear = (part["#a"] > 0) & ~year_leads & (part["#b"] > 0)
    hour, minute, second = part["hour"], part["minute"], part["second"]
    if (part["hh"] >= 0).any():
        hour, minute, second = np.maximum(
            [hour, minute, second], [part["hh"], part["mm"], part["ss"]]
        )
    own = _seconds(hour, minute, second, part["half"])
    seconds = own[codes] if clock is None else np.where(clock >= 0, clock, own[codes])

    def read(way: DateOrder | None) -> _Times:
        by_year = year_leads | (unclear & (part["#c"] <= 2) & (way is DateOrder.YEAR_FIRST))
        by_month = (part["#a"] == 0) | (unclear & (way is DateOrder.MONTH_FIRST))
        year, digits = np.where(by_year, a, c), np.where(by_year, part["#a"], part["#c"])
        latest = date.today().year + 1
        year = np.where(digits == 2, latest - (latest - year) % 100, year)
        days = from_parts(
            np.where(packed, part["year"], year),
            np.where(packed, part["month"], np.where(by_month, a, b)),
            np.where(packed, part["day"], np.where(by_year, c, np.where(by_month, b, a))),
        )
        return np.where(own == -2, _NO_TIME, days)[codes] + np.maximum(seconds, 0).astype("m8[s]")

    if not unclear.any():
        return read(None), None
    ways = [DateOrder.DAY_FIRST, DateOrder.MONTH_FIRST]
    short = unclear & (part["#c"] <= 2) & (part["#a"] == 2)
    # Of 24/07/03 and 24/07/10, it is the last part that behaves like a day.
    if DateOrder.YEAR_FIRST in (order, hint) or (
        short.any() and len(pd.unique(c[short])) > len(pd.unique(a[short])) and c[short].max() <= 31
    ):
        ways.append(DateOrder.YEAR_FIRST)
    times = {way: read(way) for way in ways}
    way = _order(cells, times, order, hint, seconds >= 0)
    return times[way or ways[0]], way


def _order(
    cells: pd.Series,
    times: dict[DateOrder, _Times],
    order: DateOrder | None,
    hint: DateOrder | None,
    timed: Flags,
) -> DateOrder | None:
    real = {way: ~np.isnat(each) for way, each in times.items()}
    readable = np.logical_or.reduce(list(real.values()))
    fitting = [way for way in times if (real[way] == readable).all()]

    def example(which: Flags) -> str:
        return f"{text_of(cells.iloc[which.argmax()])} on line {cells.index[which][0]}"

    def ask(text: str) -> ImportQuestion:
        return ImportQuestion(question(text, "dates", {way: _ORDERS[way] for way in times}))

    if not fitting:
        day, month = real[DateOrder.DAY_FIRST], real[DateOrder.MONTH_FIRST]
        disagree = (
            f"Its dates disagree: {example(day & ~month)} has the day first and "
            f"{example(month & ~day)} the month."
        )
        unclear = day & month & (times[DateOrder.DAY_FIRST] != times[DateOrder.MONTH_FIRST])
        fewer, more = sorted([(day & ~month).sum(), (month & ~day).sum()])
        if unclear.any() and fewer > _STRAY_SHARE * more:
            raise BloomwheelError(
                f"{disagree} So {example(unclear)} could be either. Write them alike."
            )
        if not order:
            raise ask(f"{disagree} Dates written the other way will be left out.")
    if order and fitting and order not in fitting:
        raise ask(f"The date {example(readable & ~real[order])} cannot be {order}.")
    if order or len(fitting) == 1:
        return order or fitting[0]
    if hint in fitting:
        return hint
    differing = readable & np.logical_or.reduce([times[w] != times[fitting[0]] for w in fitting])
    if not differing.any():
        return None
    # A logger that runs through midnight does not skip a month there.
    gaps = {way: np.diff(np.sort(times[way][readable])).astype(np.int64) for way in fitting}
    unbroken = [way for way in fitting if gaps[way].max(initial=0) < DAY // 2]
    if len(unbroken) == 1 and timed[readable].all():
        return unbroken[0]
    raise ask(f"The date {example(differing)} could have the day or the month first.")
