"""Known variables, readable labels and groups from column and file names."""

import re
from pathlib import PurePath

from ingest.text.cells import name_of as name_of
from ingest.text.units import ending_of
from models.record import Variable
from models.variable_kinds import ODOUR_COMPOUND, TOXIN_GENE

_LARGEST = 1e12
# A known variable's name, and a pattern of the other ways in which files write it.
_SYNONYMS = {
    "phycocyanin": "(bga|tal)_?pc|pc|(bga_pc_|blue_green_algae_)(fluorescence|concentration)"
                   "|phycocyanin_(fluorescence|concentration|relative_fluorescence)|phyco|bga",
    "phycoerythrin": "(bga|tal)_?pe",
    "chlorophyll_a": "(chl|chlor|chlorophyll)(_?a)?(_fluorescence|_concentration)?",
    "water_temp": "water_?temp(erature)?|temp(erature)?_(of_)?water|wtemp|wtr_temp"
                  "|was+ertemperatur",
    "air_temp": "air_?temp(erature)?|temp(erature)?_air|temperature_2m|lufttemperatur",
    "oxygen": "[or]?do|d_o|([or]?do|dissolved_oxygen)_(conc|concentration|do)|dissolved_oxygen"
              "|oxygen_dissolved|sauerstoff(gehalt)?",
    "oxygen_saturation": "([or]?do|dissolved_oxygen|oxygen)_(pct_)?sat(uration)?",
    "conductivity": "sp_?cond|spc|(sp|spec|specific)_conduct(ance|ivity)|leitfähigkeit",
    "turbidity": "turb|trübung",
    "salinity": "sal",
    "ph": "ph_(value|wert|field|units)",
    "secchi": "secchi_(depth|disk|disc)(_depth)?|depth_secchi_disk_depth",
    "total_p": "tp|t_phos|total_phos|(total_)?phosphorus(_total)?(_as_p)?",
    "total_n": "tn|total_nitrogen(_mixed_forms.*)?(_as_n)?|nitrogen_total",
    "kjeldahl_n": "tkn|(total_)?(kjeldahl_nitrogen|nitrogen_kjeldahl)(_total)?(_as_n)?",
    "ammonia": "nh3",
    "ammonia_n": "nh[34]_n|ammonia(_and_ammonium)?_(as_n|nitrogen)|nitrogen_ammonia",
    "nitrate": "no3",
    "nitrate_n": "no3_n|nitrate_(as_n|nitrogen)",
    "nitrate_nitrite": "no3_no2|no2_no3|nox|nitrite_nitrate",
    "nitrate_nitrite_n": "(inorganic_nitrogen_)?nitrate_(and_)?nitrite_(as_n|nitrogen)"
                         "|nitrogen_nitrate_nitrite",
    "orthophosphate": "o_phos|ortho_p|orthophosphate_as_p|po4_p",
    "soluble_reactive_p": "srp|soluble_reactive_phosphorus",
    "cyanobacteria": "total_cyanobacteria|cyanobacteria_total|cyanos?|(total_)?cyanophyta"
                     "|(total_)?blue_?green_algae|algae_blue_green_phylum_cyanophyta_density",
    "discharge": "stream_?flow(_instantaneous)?|abfluss|durchfluss",
    "precipitation": "precip|prcp|rainfall|niederschlag|precipitation_(sum|corrected)",
    "wind_speed": "wind_?speed(_10m)?",
    "humidity": "relative_humidity(_2m)?|rh",
    "solar": "solar_radiation|shortwave_radiation(_sum)?",
}  # fmt: skip
# Filtering a sample does not change these.
_ANY_FRACTION = re.compile("ph$|conduct|oxygen|turbid|ammonia|nitrate|orthophosphate|water_temp")
_ABOUT_THE_INSTRUMENT = re.compile(
    r"|record|index|no|row|id|seconds|elapsed.*|time|year|month|day|julian_day|doy|week"
    r"|(gps_)?(lat|latitude|lon|long|longitude|altitude)|elevation|marked|fault_code|vertical_position|ph_mv"
    r"|(\w+_)?(batt(ery|v)?|wiper|cable_?(pwr|power)|voltage)(_\w+|\d+)?|unnamed_\d+"
    r"|flag_\w+|\w+_(flag|qc|cd|id|attributes|date|time)"
)

_PHRASES = {
    "temp": "temperature", "p": "phosphorus", "n": "nitrogen", "c": "carbon",
    "tp": "total phosphorus", "tn": "total nitrogen", "srp": "soluble reactive phosphorus",
    "doc": "dissolved organic carbon", "toc": "total organic carbon", "do": "dissolved oxygen",
    "tss": "suspended solids", "chlorophyll a": "chlorophyll-a", "chl a": "chlorophyll-a",
    "chla": "chlorophyll-a", "nitrate nitrite": "nitrate + nitrite", "ph": "pH",
    "par": "light (PAR)", "cdom": "CDOM", "16s": "16S", "mcye": "mcyE gene", "sxta": "sxtA gene",
    "mcya": "mcyA gene", "cyra": "cyrA gene", "anac": "anaC gene", "mib": "MIB", "2 mib": "2-MIB",
    "secchi depth": "Secchi depth", "secchi": "Secchi depth", "solar radiation": "solar radiation",
    "solar": "solar radiation", "cloud cover": "cloud cover", "cloud": "cloud cover",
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
    "toxins": r"microcystin|cylindrospermopsin|anatoxin|saxitoxin",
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
    """Row counters, batteries and the like, which say nothing about the water."""
    name = name_of(words)
    if name == "elevation":
        return not unit
    return (name, unit) == ("ph", "mV") or bool(_ABOUT_THE_INSTRUMENT.fullmatch(name))


def stem_of(words: str, unit: str) -> str:
    """A variable's name without its unit. "BGA-PC" and "TAL PC" have the same one."""
    name = name_of(words)
    statistic = re.search("_(max|min|mean)$", name)
    base, ending = (name[: statistic.start()], statistic[0]) if statistic else (name, "")
    known = _known(base)
    whole = _known(re.sub("^(total|dissolved)_", "", base))
    stem = known or (whole if _ANY_FRACTION.match(whole) else base)
    if stem == "oxygen" and unit == "%":
        stem = "oxygen_saturation"
    # A sensor's raw signal is not yet a concentration of chlorophyll-a.
    return ("chlorophyll" if (stem, unit) == ("chlorophyll_a", "RFU") else stem) + ending


def _known(name: str) -> str:
    spelled = (own for own, others in _SYNONYMS.items() if re.fullmatch(f"{own}|{others}", name))
    return next(spelled, "")


def variable_of(stem: str, unit: str, group: str | None) -> Variable:
    name = "_".join(filter(None, [stem, ending_of(unit)]))
    label = _PHRASE.sub(lambda found: _PHRASES[found[1]], stem.replace("_", " "))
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
    falls = re.search(r"precip|(^|_)rain(fall)?(_|$)|snowfall", variable.name)
    is_total_or_rate = re.search(
        r"(^|_)(sum|cum\w*|accum\w*|rate|intensity|mm_(h|hr|day)|probability)(_|$)",
        variable.name,
    )
    return bool(falls) and not is_total_or_rate
