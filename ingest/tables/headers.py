"""Find the row of column names, and the units and headings that go with it."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, combinations, pairwise

from ingest.formats.sheets import Sheet
from ingest.tables.layouts import Layout, layout_of
from ingest.tables.roles import (
    COUNTED_DATE_NAME,
    DATE_NAME,
    REPORTED_NAME,
    date_parts,
    rank_of,
    role_called,
    roles_of,
)
from ingest.text.cells import letters_of
from ingest.text.dates import date_within, looks_like_date
from ingest.text.numbers import is_number
from ingest.text.places import PLACE_WORD
from models.errors import BloomwheelError
from models.import_choices import Choices, ColumnRole
from models.measures.names import bare_name_of, name_of
from models.measures.quantities import is_known_quantity
from models.measures.units import is_unit, without_serial

_MOST_ADDED = 2


@dataclass(frozen=True)
class Header:
    line: int
    first_data_line: int
    names: list[str]
    units: list[str]  # from a row of their own
    preamble: str  # a line for each row down to the header, with tabs between the cells
    dated: list[int]  # the columns that hold dates, or whose names are dates if `across`
    across: bool = False
    processing: str = ""  # the row that says how a logger worked out each column
    above: Mapping[int, list[str]] = field(default_factory=dict)  # the rows above, by line
    headings: tuple[str, ...] = ()  # what stands over each name, where a row of headings does
    added: int = 0  # of its columns, the last so many stand for what the sheet says elsewhere

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.preamble)

    @property
    def signature(self) -> str:
        return self._signature_of(self._lasting_names)

    def roles(self, sample: list[list[str]], choices: Choices) -> list[ColumnRole]:
        return roles_of(self.names, None if self.across else self.dated, sample, choices)

    def narrower_signatures(self) -> Iterator[str]:
        """Yield the signatures of the same table before it gained a column or two."""
        names = self._lasting_names
        most = min(_MOST_ADDED if len(names) <= 60 else 1, len(names) // 3)
        for count in range(1, most + 1):
            for added in combinations(sorted(names), count):
                yield self._signature_of(names - set(added))

    @property
    def _lasting_names(self) -> set[str]:
        """Leaves out what changes from one export to the next: serial numbers, dates, the zone."""
        kept = [
            n for place, n in enumerate(self.names) if not self.across or place not in self.dated
        ]
        return {re.sub(r"_gmt.*", "", bare_name_of(without_serial(name))) for name in kept} - {""}

    def _signature_of(self, names: Iterable[str]) -> str:
        return hashlib.sha256(repr((self.across, sorted(names))).encode()).hexdigest()


def find_header(sheet: Sheet, choices: Choices) -> Header:
    top = sheet.top
    if not top:
        raise BloomwheelError("It is empty. Export it again.")
    dates = {
        line: {p for p, c in enumerate(row) if looks_like_date(c)} for line, row in top.items()
    }
    if choices.header_line and choices.header_line not in top:
        raise BloomwheelError(f"Line {choices.header_line} holds no column names. Choose another.")
    certificate = _below_a_date(top, dates)
    dates = _in_columns(top, dates) if certificate else dates
    across = None if certificate else _dates_across(top, dates)
    line = choices.header_line or certificate or across
    line = line or _above_dates(top, dates) or _names_a_date(top)
    if not line:
        return _without_names(top, dates)
    upper, names = top.get(line - 1, []), top[line]
    if line != across and not dates.get(line + 1) and _continues(names, top.get(line + 1, [])):
        upper, line = names, line + 1
        names = top[line]
    if any(
        re.search(DATE_NAME, name_of(over)) and not name
        for over, name in zip(upper, names, strict=False)
    ):
        names = [lower or over for lower, over in zip(names, upper, strict=True)]
    preamble = "\n".join("\t".join(top[n]).strip("\t") for n in top if n <= line)
    units, above = [""] * len(top[line]), {n: top[n] for n in top if n < line}
    if line == across or (choices.header_line and len(dates[line]) > 1):
        return Header(
            line, line + 1, top[line], units, preamble, sorted(dates[line]), True, above=above
        )

    below = [n for n in top if n > line]
    filler = layout_of(preamble).filler
    last, processing = line, ""
    for n in below[:3]:
        filled = [cell for cell in top[n] if cell]
        if filler and all(re.fullmatch(filler, cell) for cell in filled):
            last, processing = n, " ".join(filled)
        elif dates[n] or any(map(is_number, filled)):
            break
        elif last == line and any(is_unit(c) or c[0] in "([-" or c == "TS" for c in filled):
            units, last = [cell.strip("()[]-– ") for cell in top[n]], n
    rows = [n for n in below if n > last]
    dated = [
        place
        for place in sorted(set().union(*(dates[n] for n in rows)))
        if 2 * sum(place in dates[n] for n in rows) >= sum(bool(top[n][place]) for n in rows)
        or re.search(DATE_NAME, name_of(names[place]))
    ]
    # A name that stands in the upper row, such as "Date", heads no other column.
    spanning = ["" if over == name else over for over, name in zip(upper, names, strict=False)]
    is_title = not any(upper[1:])
    headings = () if is_title else tuple(accumulate(spanning, _own_or_left))
    return Header(line, last + 1, names, units, preamble, dated, False, processing, above, headings)


def _own_or_left(left: str, own: str) -> str:
    return own or left


def unnamed_column(place: int) -> str:
    return f"Column {letters_of(place)}"


def _without_names(top: dict[int, list[str]], dates: dict[int, set[int]]) -> Header:
    """Name the columns by their letters, so that a person can say what each one holds."""
    first = next((line for line in top if dates[line]), None)
    if first is None:
        raise BloomwheelError("It has no column of dates. Add one, with dates such as 2024-07-31.")
    names = list(map(unnamed_column, range(len(top[first]))))
    return Header(first - 1, first, names, [""] * len(names), "", sorted(dates[first]))


def _continues(upper: list[str], lower: list[str]) -> bool:
    """Return whether a row of names goes on in the row below, under headings that span columns."""
    if not lower or lower[0] not in ("", upper[0]) or any(map(is_number, lower)):
        return False
    return any(is_known_quantity(cell) or PLACE_WORD.match(cell) for cell in lower)


def _below_a_date(top: dict[int, list[str]], dates: dict[int, set[int]]) -> int | None:
    """Find the names of a table of one sample, whose date stands above it as on a certificate."""
    in_columns = _in_columns(top, dates)
    has_date = False
    for line, below in pairwise(top):
        row = top[line]
        if in_columns[line]:
            return None
        names = has_date and not dates[line] and not any(map(is_number, row))
        if names and _names_results(row, top[below]):
            return line if _above_dates(top, in_columns) in (None, line) else None
        has_date = has_date or any(map(date_within, row))
    return None


def _in_columns(top: dict[int, list[str]], dates: dict[int, set[int]]) -> dict[int, set[int]]:
    """Return the places of each line's dates, without those that follow a label."""
    return {line: set() if _is_labelled(top[line], dates[line]) else dates[line] for line in top}


def _is_labelled(row: list[str], dated: set[int]) -> bool:
    """Return whether each date in a row follows a label, such as "Date sampled"."""
    labels = [next(filter(None, reversed(row[:place])), "") for place in dated]
    if all(labels) and not any(map(looks_like_date, labels)) and not any(map(is_number, row)):
        return True
    return all(re.search(f"{DATE_NAME}|{REPORTED_NAME}|:$", label.lower()) for label in labels)


def _names_results(row: list[str], below: list[str]) -> bool:
    roles = set(map(role_called, row))
    if ColumnRole.TAXON in roles or {ColumnRole.VARIABLE, ColumnRole.VALUE} <= roles:
        return True
    return any(
        is_known_quantity(name) and is_number(cell) for name, cell in zip(row, below, strict=True)
    )


def _dates_across(top: dict[int, list[str]], dates: dict[int, set[int]]) -> int | None:
    """Return the row of dates in a table that has a column for each sample."""
    line = max(dates, key=lambda n: len(dates[n]))
    places, below = dates[line], [n for n in top if n > line]
    if not places or not min(places) or not below:
        return None
    labelled = [
        n
        for n in below
        if any(cell and not is_number(cell) for cell in top[n][: min(places)])
        and any(is_number(top[n][place]) for place in places)
        and not dates[n]
    ]
    dated_rows = [
        dates[n] for n in below if ColumnRole.REPORTED not in map(role_called, top[n][:3])
    ]
    # One date beside a label is more often a note above an ordinary table.
    lone = len(places) == 1 and not any(
        rank_of(cell, role) == 0
        for cell in top[line]
        for role in (ColumnRole.TAXON, ColumnRole.VARIABLE)
    )
    return line if not lone and len(labelled) > sum(map(bool, dated_rows)) else None


def _above_dates(top: dict[int, list[str]], dates: dict[int, set[int]]) -> int | None:
    """Return header among the rows above dated numbers: one naming the dates, else the fullest."""
    best: tuple[tuple[bool, int], int] | None = None
    words = {
        line: {p for p, cell in enumerate(row) if cell and not is_number(cell)}
        for line, row in top.items()
        if not dates[line]
    }
    above: list[int] = []
    for line, row in top.items():
        if not dates[line]:
            above.append(line)
        elif above and any(is_number(c) for p, c in enumerate(row) if p != min(dates[line])):
            filled = {place for place, cell in enumerate(row) if cell}
            for n in above:
                named = any(re.search(DATE_NAME, name_of(top[n][p])) for p in dates[line])
                named &= len(words[n]) > 1
                fit = named, len(words[n] & filled)
                only_words = 2 * len(words[n]) >= sum(map(bool, top[n]))
                # A later header never displaces one that fits: it starts a further section.
                earlier = best and best[1] < above[0] and best[0][0] >= named and best[0][1] > 1
                if fit[1] and (named or only_words) and not earlier and (not best or fit > best[0]):
                    best = fit, n
            above = []
    return best[1] if best else None


def _names_a_date(top: dict[int, list[str]]) -> int | None:
    """Return header's row, for dates that are split over columns, or written as plain numbers."""
    for line, row in top.items():
        named = any(re.search(COUNTED_DATE_NAME, name_of(cell)) for cell in row)
        plain = sum(map(bool, row)) > 1 and not any(is_number(c) or looks_like_date(c) for c in row)
        if date_parts(row) or (named and plain):
            return line
    return None
