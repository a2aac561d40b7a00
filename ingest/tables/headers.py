"""Find the row of column names, and what each column is for."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, combinations, pairwise

from ingest.formats.sheets import Sheet
from ingest.tables.layouts import Layout, layout_of
from ingest.text.cells import bare_name_of, letters_of, name_of
from ingest.text.dates import date_within, looks_like_date
from ingest.text.numbers import is_number
from ingest.text.places import PLACE_WORD
from ingest.text.quantities import is_known_quantity
from ingest.text.units import is_unit, split_unit, without_serial
from models.errors import BloomwheelError
from models.import_choices import Choices, ColumnRole

DATE_NAME = (
    r"date|time|datum|zeit|fecha|^day$|^tag$|^jour$|날짜|일시|일자|日|sampled|collected|_dt$"
)
DATE_PARTS = {
    "year": "year|yr|yy|yyyy|jahr", "month": "month|mo|mm|mon|monat", "day": "day|dy|dd|tag",
    "doy": "doy|day_of_year|julian_day", "hour": "hour|hr|hh", "minute": "minute|mn",
}  # fmt: skip
_REPORTED = r"report|known|received|analy[sz]|released|result_?date"
_COUNTED_DATE = r"date|datum|unix|epoch|stamp|^time_sec"
_SAMPLED = (
    r"sampl.*date|dat[ea].*(sampl|prelev|collect|coleta)|collect(ed|ion_?date|ion_start)"
    r"|^sampled(_on)?$"
)
_NOT_SAMPLED = r"end|prep|modif|change|updat|creat|sunrise|sunset|import|export|calibr"
REPLICATE_NAME = r"(lab|field)?rep(licate)?(id|no|num|number)?"
_LAB_NUMBER = r"(lab|laboratory|lims)(id|no|number|ref|reference)"
# Matched against a name without its underscores. Of several columns, the earlier pattern wins.
_ROLES = {
    ColumnRole.TIME: (
        r"(activity|sample|sampling|collection|collect|local)?(start)?"
        r"(time|tm|uhrzeit|zeit|heure(prelevement)?|hora)"
        r"(time|collected|sampled|ofday|h+m+s*(tt)?|(utc|gmt)\d*|local|[ecmp][sd]t|24h)?",
    ),
    ColumnRole.STATION: (
        r"(monitoring|sampl(e|ing))?(station|site|location)(location)?"
        r"(id|identifier|code|no|number)?|stn|지점|messstelle|codestation|stationsid|(sys)?loc(id|code)",
        r"(monitoring)?(station|site|location)name|gnis(id)?name|sampl(e|ing)point",
        r"(lake|reservoir|waterbody)(name|id)?|comid",
    ),
    ColumnRole.DEPTH: (
        r"resultdepth(height)?(measure)*(value)?",
        r"(sampl(e|ing)|collection)?(depth|dep|tiefe|profondeur)(m|ft|feet|meters|metres|cm)?",
        r"activitydepth(height)?(measure)?(measurevalue)?",
        r"(activity|sample)?(upper|top|start)depth(height)?(measure)*(value)?(m|ft)?",
    ),
    ColumnRole.DEPTH_UNIT: (
        r"(sample|activity|result)?(upper|top|start)?depth(height)?(measure)*units?(code)?",
    ),
    ColumnRole.VARIABLE: (
        r"(result)?characteristic(name)?|(analyte|parameter|variable|constituent)"
        r"(name)?|determinand|param|test(name)?|analysis|measure(ment)?|datatype",
        r"parametercode|parmcd|name|chemical(name)?|sensortype|tag(name)?",
    ),
    ColumnRole.VALUE: (
        r"resultmeasure(value)?|(final|reported)?result(value)?s?|value|messwert|wert|r[eé]sulta(t|do)|valeur|valor",
        r"(measured?|numeric|data)value|conc(entration)?|reading|amount|resultva",
    ),
    ColumnRole.UNIT: (r"(result)?(measure)*units?(code|ofmeasure)?|uom|einheit",),
    ColumnRole.FRACTION: (r"(result)?(sample)?fraction(text)?",),
    ColumnRole.BASIS: (r"(result)?methodspeci(fic)?ation(name)?",),
    ColumnRole.STATISTIC: (r"statisticid|(result)?statisticalbase(code)?",),
    ColumnRole.QUALIFIER: (
        r"(result)*detectioncondition(text)?|(result|lab|data|qa|qc)?(measure)?"
        r"(qualifiers?|qual|flags?|remarks?|sign|censored|quality|statusidentifier)(code|cd)?\d?",
    ),
    ColumnRole.LIMIT: (
        r"(method)?detect(ion)?limit(measure[ab])?|mdl|lod|dl|"
        r"detectionquantitationlimitmeasuremeasurevalue",
        r"(upper|lower)?(report(ing)?|quanti[a-z]+)limit|m?rl|[lu]?loq|pql|limitequantification",
    ),
    ColumnRole.LIMIT_UNIT: (
        r"detectionlimitmeasureunit[ab]|(\w*limit\w*|mdl|lod|dl|m?rl|loq|pql)units?(code)?",
    ),
    ColumnRole.SAMPLE: (
        r"(lab|field|client|sys)?sample(id|no|number|name|code)|bottle(id)?|" + REPLICATE_NAME,
    ),
    ColumnRole.SAMPLE_TYPE: (r"(activity|sample|qc|qaqc)type(code)?|qc|qaqc|type",),
    ColumnRole.TAXON: (
        r"(subject)?taxon(omic)?(name)?|taxa|scientificname|resultbiologicaltaxon|"
        r"organism|genusspecies|genus|species(name)?",
    ),
    ColumnRole.DIVISION: (r"division|phylum|(algal|algae|taxon(omic)?)group", r"class|group"),
    ColumnRole.FACTOR: (r"(conversion|count(ing)?|multiplication)?factor|multiplier",),
}
_SEVERAL = (
    ColumnRole.QUALIFIER,
    ColumnRole.SAMPLE_TYPE,
    ColumnRole.SAMPLE,
    ColumnRole.LIMIT,
    ColumnRole.LIMIT_UNIT,
    ColumnRole.DEPTH_UNIT,
    ColumnRole.FRACTION,
)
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

    @cached_property
    def layout(self) -> Layout:
        return layout_of(self.preamble)

    @property
    def signature(self) -> str:
        return self._signature_of(self._lasting_names)

    def narrower_signatures(self) -> Iterator[str]:
        """Those of the same table before it gained a column or two."""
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
    if upper and not dates[line - 1] and sum(map(bool, upper)) > 1:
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
    return all(re.search(f"{DATE_NAME}|{_REPORTED}|:$", label.lower()) for label in labels)


def _names_results(row: list[str], below: list[str]) -> bool:
    roles = set(map(role_called, row))
    if ColumnRole.TAXON in roles or {ColumnRole.VARIABLE, ColumnRole.VALUE} <= roles:
        return True
    return any(
        is_known_quantity(name) and is_number(cell) for name, cell in zip(row, below, strict=True)
    )


def _dates_across(top: dict[int, list[str]], dates: dict[int, set[int]]) -> int | None:
    """The row of dates in a table that has a column for each sample."""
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
        re.fullmatch(_ROLES[role][0], name_of(cell).replace("_", ""))
        for cell in top[line]
        for role in (ColumnRole.TAXON, ColumnRole.VARIABLE)
    )
    return line if not lone and len(labelled) > sum(map(bool, dated_rows)) else None


def _above_dates(top: dict[int, list[str]], dates: dict[int, set[int]]) -> int | None:
    """Of the rows of words above dated numbers: one that names the dates, and then the fullest."""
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
    """For dates that are split over columns, or written as plain numbers."""
    for line, row in top.items():
        named = any(re.search(_COUNTED_DATE, name_of(cell)) for cell in row)
        plain = sum(map(bool, row)) > 1 and not any(is_number(c) or looks_like_date(c) for c in row)
        if date_parts(row) or (named and plain):
            return line
    return None


def date_parts(names: list[str]) -> dict[str, int]:
    """The columns that together give the date, if there are enough of them."""
    parts = {
        part: place
        for part, pattern in DATE_PARTS.items()
        for place, name in reversed(list(enumerate(names)))
        if re.fullmatch(pattern, name_of(name))
    }
    if "hour" in parts and names[parts["hour"] + 1 :][:1] == ["mm"]:
        parts["minute"] = parts["hour"] + 1
    return parts if {"year", "month", "day"} <= set(parts) or {"year", "doy"} <= set(parts) else {}


def roles_of(header: Header, sample: list[list[str]], choices: Choices) -> list[ColumnRole]:
    """As far as the names tell. `sample` holds the first rows of data."""
    names = [name_of(name) for name in header.names]
    chosen = {name_of(name): role for name, role in choices.roles.items()}
    roles = {place: chosen[name] for place, name in enumerate(names) if name in chosen}
    if not header.across:
        _assign_dates(header, names, roles)
    for role, patterns in _ROLES.items():
        found = [
            place
            for pattern in patterns
            for place, name in enumerate(header.names)
            if place not in roles and _is_called(name, pattern, role)
        ]
        # An empty column gives way to one of the same role that holds something.
        found.sort(key=lambda place: not any(row[place] for row in sample))
        is_vacant = role not in roles.values()
        if role in _SEVERAL or (is_vacant and role in (ColumnRole.TAXON, ColumnRole.DEPTH)):
            roles |= dict.fromkeys(found, role)
        elif is_vacant:
            roles |= dict.fromkeys(found[:1], role)
        if role is ColumnRole.STATION:
            roles |= {place: ColumnRole.IGNORED for place in found if place not in roles}
    # The lab's own number names the sample only where nothing else does.
    if not any(roles[p] is ColumnRole.SAMPLE and not is_replicate_name(names[p]) for p in roles):
        numbered = (p for p, n in enumerate(names) if _is_called(n, _LAB_NUMBER, ColumnRole.SAMPLE))
        roles = dict.fromkeys(numbered, ColumnRole.SAMPLE) | roles
    return [roles.get(place, ColumnRole.MEASUREMENT) for place in range(len(names))]


def role_called(name: str) -> ColumnRole | None:
    """Return the role that a name alone gives a column or a label."""
    if re.search(_REPORTED, name_of(name)) and re.search(f"{DATE_NAME}|ed$", name_of(name)):
        return ColumnRole.REPORTED
    if is_sampling_date(name):
        return ColumnRole.DATE
    if _is_called(name, _LAB_NUMBER, ColumnRole.SAMPLE):
        return ColumnRole.SAMPLE
    return next((role for role in _ROLES if rank_of(name, role) >= 0), None)


def is_sampling_date(name: str) -> bool:
    return bool(re.search(_SAMPLED, name_of(name)))


def is_other_date(name: str) -> bool:
    """Return whether a name says that its dates are not those of sampling."""
    return bool(re.search(_NOT_SAMPLED, name_of(name)))


def is_replicate_name(name: str) -> bool:
    return _is_called(name, REPLICATE_NAME, ColumnRole.SAMPLE)


def rank_of(name: str, role: ColumnRole) -> int:
    """Of several columns in one role, the lowest is the one to go by."""
    called = (_is_called(name, pattern, role) for pattern in _ROLES[role])
    return next((rank for rank, fits in enumerate(called) if fits), -1)


def _is_called(name: str, pattern: str, role: ColumnRole) -> bool:
    forms = [without_serial(name)]
    if role in (ColumnRole.VALUE, ColumnRole.TIME, ColumnRole.LIMIT):
        forms.append(split_unit(name)[0])
    return any(re.fullmatch(pattern, name_of(form).replace("_", "")) for form in forms)


def _assign_dates(header: Header, names: list[str], roles: dict[int, ColumnRole]) -> None:
    dated = [place for place in header.dated if place not in roles]
    reported = [
        place
        for place, name in enumerate(names)
        if re.search(_REPORTED, name) and (place in dated or "date" in name) and place not in roles
    ]
    candidates = [place for place in dated if place not in reported]
    if not candidates and not date_parts(header.names):
        counted = [p for p, n in enumerate(names) if re.search(_COUNTED_DATE, n)]
        candidates = [p for p in counted if p not in reported and p not in roles]
    if candidates and ColumnRole.DATE not in roles.values():
        sampled = min(
            candidates,
            key=lambda place: (
                is_other_date(names[place]),
                not is_sampling_date(names[place]),
                names[place] == "time",
                not re.search(DATE_NAME, names[place]),
            ),
        )
        roles[sampled] = ColumnRole.DATE
    roles |= {place: ColumnRole.REPORTED for place in reported if place not in roles}
    roles |= {p: ColumnRole.IGNORED for p in dated if p not in roles and names[p] != "time"}
