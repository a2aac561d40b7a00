"""What each column is for, as far as its name tells."""

import re
from functools import lru_cache

from models.import_choices import Choices, ColumnRole
from models.measures.names import name_of
from models.measures.units import split_unit, without_serial

DATE_NAME = (
    r"date|time|datum|zeit|fecha|^day$|^tag$|^jour$|날짜|일시|일자|日|sampled|collected|_dt$"
)
DATE_PARTS = {
    "year": "year|yr|yy|yyyy|jahr", "month": "month|mo|mm|mon|monat", "day": "day|dy|dd|tag",
    "doy": "doy|day_of_year|julian_day", "hour": "hour|hr|hh", "minute": "minute|mn",
}  # fmt: skip
REPORTED_NAME = r"report|known|received|analy[sz]|released|issued|result_?date"
COUNTED_DATE_NAME = r"date|datum|unix|epoch|stamp|^time_sec"
_SAMPLED = (
    r"sampl.*date|dat[ea].*(sampl|prelev|collect|coleta)|collect(ed|ion_?date|ion_start)"
    r"|^sampled(_on)?$"
)
_NOT_SAMPLED = r"end|prep|modif|change|updat|creat|sunrise|sunset|import|export|calibr"
_LAB_WORK = r"extract|assay|counted|entered|tested|digest|filtered|prep|(^|_)run(_|$)"
REPLICATE_NAME = r"(lab|field)?rep(licate)?(id|no|num|number)?"
_LAB_NUMBER = (
    r"(lab|laboratory|lims)(id|no|number|ref|reference)|sample|(accession|coc)(id|no|number)?"
)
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


def date_parts(names: list[str]) -> dict[str, int]:
    """Return the columns that together give the date, if there are enough of them."""
    parts = {
        part: place
        for part, pattern in DATE_PARTS.items()
        for place, name in reversed(list(enumerate(names)))
        if re.fullmatch(pattern, name_of(name))
    }
    if "hour" in parts and names[parts["hour"] + 1 :][:1] == ["mm"]:
        parts["minute"] = parts["hour"] + 1
    return parts if {"year", "month", "day"} <= set(parts) or {"year", "doy"} <= set(parts) else {}


def roles_of(
    headers: list[str], dated: list[int] | None, sample: list[list[str]], choices: Choices
) -> list[ColumnRole]:
    """Return each column's role. `sample` holds the first rows of data.

    `dated` are the columns that hold dates, or None where the dates run across the table.
    """
    names = [name_of(name) for name in headers]
    chosen = {name_of(name): role for name, role in choices.roles.items()}
    roles = {place: chosen[name] for place, name in enumerate(names) if name in chosen}
    if dated is not None:
        _assign_dates(headers, dated, names, roles)
    for role, patterns in _ROLES.items():
        found = [
            place
            for pattern in patterns
            for place, name in enumerate(headers)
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


@lru_cache(20_000)
def role_called(name: str) -> ColumnRole | None:
    """Return the role that a name alone gives a column or a label."""
    if re.search(REPORTED_NAME, name_of(name)) and re.search(f"{DATE_NAME}|ed$", name_of(name)):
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
    return bool(re.search(_NOT_SAMPLED, name_of(name))) or is_date_of_lab_work(name)


def is_date_of_lab_work(name: str) -> bool:
    return bool(re.search(_LAB_WORK, name_of(name))) and not is_sampling_date(name)


def is_replicate_name(name: str) -> bool:
    return _is_called(name, REPLICATE_NAME, ColumnRole.SAMPLE)


def rank_of(name: str, role: ColumnRole) -> int:
    """Rank a column's name for a role.

    Of several columns in one role, the lowest is the one to go by.
    """
    called = (_is_called(name, pattern, role) for pattern in _ROLES[role])
    return next((rank for rank, fits in enumerate(called) if fits), -1)


def _is_called(name: str, pattern: str, role: ColumnRole) -> bool:
    forms = [without_serial(name)]
    if role in (ColumnRole.VALUE, ColumnRole.TIME, ColumnRole.LIMIT):
        forms.append(split_unit(name)[0])
    return any(re.fullmatch(pattern, name_of(form).replace("_", "")) for form in forms)


def _assign_dates(
    headers: list[str], dated: list[int], names: list[str], roles: dict[int, ColumnRole]
) -> None:
    dated = [place for place in dated if place not in roles]
    reported = [
        place
        for place, name in enumerate(names)
        if re.search(REPORTED_NAME, name)
        and (place in dated or "date" in name)
        and place not in roles
    ]
    candidates = [place for place in dated if place not in reported]
    if not candidates and not date_parts(headers):
        counted = [p for p, n in enumerate(names) if re.search(COUNTED_DATE_NAME, n)]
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
