"""Known variables, readable labels and groups from column and file names."""

import re
from pathlib import PurePath

import numpy as np

from models.measures.names import name_of
from models.measures.units import convert, converts, ending_of
from models.record import Variable
from models.variable_kinds import ODOUR_COMPOUND, TOXIN_GENE

_LARGEST = 1e12
# A little beyond the highest ever measured: a pattern of the name, the ceiling and its unit.
# Counts, pigments and toxins have none, since a high one must never be refused.
_CEILINGS = (
    ("gust|fastest|wind.*max", 115, "m/s"),
    ("wind", 75, "m/s"),
    ("^(precipitation|rain(fall)?)(_mm|_cm|_in)", 2_000, "mm"),
    ("secchi", 80, "m"),
    ("^oxygen", 50, "mg/L"),
    ("conductivity", 300_000, "µS/cm"),
    ("turbid", 100_000, "NTU"),
    ("turbid", 100_000, "FNU"),
    ("^solar(?!.*sum)", 50, "MJ/m²"),
    ("^solar", 2_000, "W/m²"),
    ("^sunshine", 24, "hours"),
    ("^cloud", 10, "tenths"),
    ("^(barometric|air|surface)_pressure", 1_100, "hPa"),
)
_ABOUT_THE_INSTRUMENT = re.compile(
    r"|record|index|no|row|id|seconds|ms|qn(_\d+)?|elapsed.*|time|year|month|day|julian_day|doy|week"
    r"|(gps_)?(lat|latitude|lon|long|longitude|altitude)|elevation|marked|fault_code|vertical_position|ph_mv"
    r"|(\w+_)?(batt(ery|v)?|wiper|cable_?(pwr|power)|voltage)(_\w+|\d+)?|unnamed_\d+"
    r"|flag_\w+|\w+_(flag|qc|cd|id|attributes|date|time)"
)

_PHRASES = {
    "temp": "temperature", "p": "phosphorus", "n": "nitrogen", "organic c": "organic carbon",
    "inorganic c": "inorganic carbon", "total c": "total carbon",
    "tp": "total phosphorus", "tn": "total nitrogen", "srp": "soluble reactive phosphorus",
    "doc": "dissolved organic carbon", "toc": "total organic carbon", "do": "dissolved oxygen",
    "tss": "suspended solids", "chlorophyll a": "chlorophyll-a", "chl a": "chlorophyll-a",
    "chla": "chlorophyll-a", "nitrate nitrite": "nitrate + nitrite", "ph": "pH",
    "par": "light (PAR)", "cdom": "CDOM", "16s": "16S", "mcye": "mcyE gene", "sxta": "sxtA gene",
    "mcya": "mcyA gene", "cyra": "cyrA gene", "anac": "anaC gene", "mib": "MIB", "2 mib": "2-MIB",
    "secchi depth": "Secchi depth", "secchi": "Secchi depth", "solar radiation": "solar radiation",
    "solar": "solar radiation", "cloud cover": "cloud cover", "cloud": "cloud cover",
    "microcystin lr": "microcystin-LR", "microcystin rr": "microcystin-RR",
    "microcystin yr": "microcystin-YR", "microcystin la": "microcystin-LA",
    "anatoxin a": "anatoxin-a",
    "as n": "as N", "as p": "as P", "fdom": "fDOM", "orp": "ORP", "tds": "dissolved solids",
    "max": "(max)", "min": "(min)", "mean": "(mean)",
    "7d mean": "(7-day mean)", "7d sum": "(7-day sum)",
}  # fmt: skip
_PHRASE = re.compile(rf"\b({'|'.join(sorted(_PHRASES, key=len, reverse=True))})\b")

# A word in a file's name that names its group.
FILE_GROUPS = {
    "weather": "weather met meteo climate", "sonde": "sonde buoy exo ysi",
    "nutrients": "nutrients nutrient chemistry", "hydrology": "hydrology flow flows gage gauge",
    "algae": "algae phytoplankton phyto", "taxa": "taxa taxon genera species", "qPCR": "qpcr",
    "toxins": "toxins toxin", "satellite": "satellite", "field": "field", "amplicon": "amplicon",
}  # fmt: skip
# Where the file's name says nothing, the first of these that a column's name matches.
_COLUMN_GROUPS = {
    "qPCR": f"copies|{TOXIN_GENE}",
    "taste and odour": ODOUR_COMPOUND,
    "toxins": r"microcystin|cylindrospermopsin|anatoxin|saxitoxin|nodularin",
    "weather": r"air_temp|wind|precip|rain|humidity|solar|sunshine|cloud|snow",
    "algae": r"cells_m?l|biovolume|cyanobacteria",
    "nutrients": r"nitr|kjeldahl|ammoni|phosph|silica|total_[np]_|^t[np]_|^srp_",
    "hydrology": r"flow|discharge|water_level|storage",
    "sonde": r"temp|^ph\b|oxygen|^do_|turbid|conduct|phycocyanin|chl|secchi"
    r"|^wtr_|bga|^do(obs|sat)|cond_|salin",
}


def group_named_by(file_name: str) -> str | None:
    words = set(re.findall(r"[^\W\d_]+", PurePath(file_name).stem.casefold()))
    return next((group for group, own in FILE_GROUPS.items() if words & set(own.split())), None)


def about_the_instrument(words: str, unit: str) -> bool:
    """Return whether a column is a row counter, a battery or the like, and not about the water."""
    name = name_of(words)
    if name == "elevation":
        return not unit
    return (name, unit) == ("ph", "mV") or bool(_ABOUT_THE_INSTRUMENT.fullmatch(name))


def variable_of(stem: str, unit: str, group: str | None) -> Variable:
    name = "_".join(filter(None, [stem, ending_of(unit)]))
    label = _PHRASE.sub(lambda found: _PHRASES[found[1]], stem.replace("_", " "))
    label = re.sub(r"\b(\d+)(m|nm)\b", r"at \1 \2", label)
    if label[1:2].islower() and not re.match(r"\w+[A-Z]", label):
        label = label[0].upper() + label[1:]
    implied = (group for group, pattern in _COLUMN_GROUPS.items() if re.search(pattern, name))
    return Variable(name, label, unit, group or next(implied, "other"))


def possible_range(variable: Variable) -> tuple[float, float]:
    """Return what the quantity can physically be."""
    name, unit = variable.name, variable.unit
    if re.search(r"(^|_)ph(_|$)", name) and not re.search("mv|orp", name):
        return 0, 14
    if unit in ("°C", "°F"):
        low, high = (-5, 45) if "water" in name else (-90, 60)
        return (low, high) if unit == "°C" else (low * 1.8 + 32, high * 1.8 + 32)
    if unit == "%":
        return 0, 500 if re.search("sat|oxygen|^o?do_", name) else 100
    for pattern, ceiling, own in _CEILINGS:
        if re.search(pattern, name) and converts(own, unit):
            return 0, float(convert(np.array([ceiling], float), own, unit)[0])
    if not unit or unit == "mV" or re.search("level|elevation|stage|flow|discharge", name):
        return -_LARGEST, _LARGEST
    return 0, _LARGEST


def adds_up(variable: Variable) -> bool:
    """Return whether a day's value is the sum of its readings, as for rain, and not their mean."""
    falls = re.search(r"precip|(^|_)rain(fall)?(_|$)|snowfall", variable.name)
    is_total_or_rate = re.search(
        r"(^|_)(sum|cum\w*|accum\w*|rate|intensity|mm_(h|hr|day)|probability)(_|$)",
        variable.name,
    )
    return bool(falls) and not is_total_or_rate
