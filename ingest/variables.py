"""Readable labels, units and groups from column and file names."""

import re
import unicodedata
from pathlib import PurePath

from models.record import Variable

_LARGEST = 1e12
_UNITS = {
    "c": "°C", "degc": "°C", "f": "°F", "degf": "°F", "pct": "%", "percent": "%",
    "cells_ml": "cells/mL", "cells_l": "cells/L", "cells_ml_equiv": "cells/mL equivalent",
    "copies_ml": "copies/mL", "copies_l": "copies/L", "um3_ml": "µm³/mL", "mm3_l": "mm³/L",
    "mg_l": "mg/L", "ug_l": "µg/L", "ng_l": "ng/L", "mg_m3": "mg/m³", "kg_d": "kg/day",
    "rfu": "RFU", "ntu": "NTU", "fnu": "FNU", "us_cm": "µS/cm", "ms_cm": "mS/cm", "mv": "mV",
    "psu": "PSU", "m3_s": "m³/s", "cms": "m³/s", "cfs": "ft³/s", "million_m3": "million m³",
    "m3": "m³", "m": "m", "cm": "cm", "mm": "mm", "ft": "ft", "in": "in", "per_m": "per m",
    "m_s": "m/s", "km_h": "km/h", "mph": "mph", "knots": "knots", "hpa": "hPa", "kpa": "kPa",
    "mj_m2": "MJ/m²", "j_m2": "J/m²", "w_m2": "W/m²", "umol_m2_s": "µmol/m²/s",
    "h": "hours", "tenths": "tenths",
}  # fmt: skip

_PHRASES = {
    "temp": "temperature", "p": "phosphorus", "n": "nitrogen", "c": "carbon",
    "tp": "total phosphorus", "tn": "total nitrogen", "srp": "soluble reactive phosphorus",
    "doc": "dissolved organic carbon", "toc": "total organic carbon", "do": "dissolved oxygen",
    "tss": "suspended solids", "chlorophyll a": "chlorophyll-a", "chl a": "chlorophyll-a",
    "chla": "chlorophyll-a", "nitrate nitrite": "nitrate + nitrite", "ph": "pH",
    "par": "light (PAR)", "cdom": "CDOM", "16s": "16S", "mcye": "mcyE gene", "sxta": "sxtA gene",
    "secchi depth": "Secchi depth", "secchi": "Secchi depth", "solar radiation": "solar radiation",
    "solar": "solar radiation", "cloud cover": "cloud cover", "cloud": "cloud cover",
    "max": "(max)", "min": "(min)", "mean": "(mean)",
    "7d mean": "(7-day mean)", "7d sum": "(7-day sum)",
}  # fmt: skip
_PHRASE = re.compile(rf"\b({'|'.join(sorted(_PHRASES, key=len, reverse=True))})\b")

# A word in a file's name that names its group.
_FILE_GROUPS = {
    "weather": "weather met meteo climate", "sonde": "sonde buoy exo ysi",
    "nutrients": "nutrients nutrient chemistry", "hydrology": "hydrology flow flows gage gauge",
    "algae": "algae phytoplankton phyto", "taxa": "taxa taxon genera species", "qPCR": "qpcr",
    "toxins": "toxins toxin", "satellite": "satellite", "field": "field", "amplicon": "amplicon",
}  # fmt: skip
# Where the file's name says nothing, the first of these that a column's name matches.
_COLUMN_GROUPS = {
    "qPCR": r"copies",
    "toxins": r"microcystin|cylindrospermopsin|anatoxin|saxitoxin",
    "weather": r"air_temp|wind|precip|rain|humidity|solar|sunshine|cloud|snow",
    "algae": r"cells_m?l|biovolume|cyanobacteria",
    "nutrients": r"nitr|ammoni|phosph|silica|total_[np]_|^t[np]_|^srp_",
    "hydrology": r"flow|discharge|water_level|storage",
    "sonde": r"temp|^ph\b|oxygen|^do_|turbid|conduct|phycocyanin|chl|secchi",
}


def name_of(header: str) -> str:
    """The same name for "Water Temp (°C)" and "water_temp_c"."""
    text = unicodedata.normalize("NFKC", header).casefold().replace("μ", "u").replace("%", " pct ")
    return "_".join(re.findall(r"[^\W_]+", text))


def group_named_by(file_name: str) -> str | None:
    words = set(re.findall(r"[^\W\d_]+", PurePath(file_name).stem.casefold()))
    return next((group for group, own in _FILE_GROUPS.items() if words & set(own.split())), None)


def variable_of(header: str, group: str | None) -> Variable:
    name = name_of(header)
    suffix = max((unit for unit in _UNITS if name.endswith(f"_{unit}")), key=len, default="")
    if suffix == "c" and "temp" not in name and "°" not in header:
        suffix = ""  # carbon
    words, unit = name.removesuffix(f"_{suffix}").replace("_", " "), _UNITS.get(suffix, "")
    if not unit and (bracketed := re.fullmatch(r"(.*\w.*?) *[(\[]([^()\[\]]+)[)\]]", header)):
        words, unit = name_of(bracketed[1]).replace("_", " "), bracketed[2]
    label = _PHRASE.sub(lambda found: _PHRASES[found[1]], words)
    label = re.sub(r"\b(\d+)(m|nm)\b", r"at \1 \2", label)
    if label[1:2].islower() and not re.match(r"\w+[A-Z]", label):
        label = label[0].upper() + label[1:]
    implied = (group for group, pattern in _COLUMN_GROUPS.items() if re.search(pattern, name))
    return Variable(name, label, unit, group or next(implied, "other"))


def possible_range(variable: Variable) -> tuple[float, float]:
    """What the quantity can physically be."""
    name, unit = variable.name, variable.unit
    if re.search(r"(^|_)ph(_|$)", name):
        return 0, 14
    if unit in ("°C", "°F"):
        low, high = (-5, 45) if "water" in name else (-90, 60)
        return (low, high) if unit == "°C" else (low * 1.8 + 32, high * 1.8 + 32)
    if unit == "%":
        return 0, 500 if re.search("sat|oxygen|^o?do_", name) else 100
    if not unit or unit == "mV" or re.search("level|elevation|stage|flow|discharge", name):
        return -_LARGEST, _LARGEST
    return 0, _LARGEST


def adds_up(variable: Variable) -> bool:
    """Whether a day's value is the sum of its readings, as for rain, and not their mean."""
    return bool(re.search(r"precip|rain(fall)?(_|$)", variable.name)) and not re.search(
        r"(^|_)(sum|cum\w*|accum\w*|rate|intensity|mm_(h|hr|day))(_|$)", variable.name
    )
