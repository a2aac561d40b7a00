"""The names of what is measured, in all the ways that files write them."""

import re

from models.measures.names import name_of
from models.measures.units import split_unit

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
    "microcystin_lr": "(mc|mcyst|microcystins?)_?lr",
    "microcystin_rr": "(mc|mcyst|microcystins?)_?rr",
    "microcystin_yr": "(mc|mcyst|microcystins?)_?yr",
    "microcystin_la": "(mc|mcyst|microcystins?)_?la",
}  # fmt: skip
# The usual spellings of each toxin. A new variable keeps the one that it came with, in full.
_TOXINS = {
    "microcystin": r"(microcystin(e|a)?s?|mcs?|mcyst|tmc|mc_?tot)(_(and_)?nod(ularins?)?)?"
                   r"(_(as_)?(mc_)?lr_eq\w*)?",
    "cylindrospermopsin": "cylindrospermopsine?s?|cyn|cyl|cylindro",
    "anatoxin_a": "(anatoxine?s?|atx|antx)(_?a)?",
    "saxitoxin": "saxitoxine?s?|stx|psts?",
    "nodularin": "nodularine?s?|nod",
}  # fmt: skip
_OF_THE_WHOLE = re.compile(
    r"^(total|sum_of)_|_(totale?s?|elisa|adda|by_elisa|conc|concentration)(?=_|$)"
)
_VAGUE = re.compile(
    r"((final|reported|measured|numeric|data|result)_)?(value|result|reading|measurement|amount|data"
    r"|conc|concentration|wert|messwert|valeur|valor|r[eé]sulta(t|do))s?(_\d)?|column_[a-z]{1,3}"
)
_OTHERS = re.compile(
    r"temp(erature)?|geosmin|(2_)?mib|phosphor\w+|chlorophyll\w*|alkalinity|e_coli"
)
_NEEDS_UNIT = re.compile(
    r"microcystin|cylindrospermopsin|nodularin|toxin|geosmin|(^|_)mib(_|$)|^cyanobacteria"
    r"|phosph|nitr(ate|ite|ogen)|ammoni|kjeldahl|^(total|soluble_reactive)_[np]$"
    r"|^(tot_?[np]|po4|nh4|no2)$"
)
_NO_AMOUNT = re.compile(
    r"ratio|index|score|class|categor|rank|presen|advisory|share|fraction|relative|dominan|log"
    r"|molar|dilut|(^|_)(cv|ct|cq|od|n_p|method|samples|per|[mu]?l|k?g|um)(_|$)"
)
# Filtering a sample does not change these.
_ANY_FRACTION = re.compile("ph$|conduct|oxygen|turbid|ammonia|nitrate|orthophosphate|water_temp")


def stem_of(words: str, unit: str) -> str:
    """Return a variable's name without its unit. "BGA-PC" and "TAL PC" have the same one."""
    name = name_of(words)
    statistic = re.search("_(max|min|mean)$", name)
    base, ending = (name[: statistic.start()], statistic[0]) if statistic else (name, "")
    known = _known(base)
    if (toxin := _toxin(base)) and toxin[:6] not in base:
        known = toxin
    whole = _known(re.sub("^(total|dissolved)_", "", base))
    stem = known or (whole if _ANY_FRACTION.match(whole) else base)
    if stem == "oxygen" and unit == "%":
        stem = "oxygen_saturation"
    # A sensor's raw signal is not yet a concentration of chlorophyll-a.
    return ("chlorophyll" if (stem, unit) == ("chlorophyll_a", "RFU") else stem) + ending


def _known(name: str) -> str:
    spelled = (own for own, others in _SYNONYMS.items() if re.fullmatch(f"{own}|{others}", name))
    return next(spelled, "")


def _toxin(name: str) -> str:
    whole = _OF_THE_WHOLE.sub("", name)
    return next((own for own, spelt in _TOXINS.items() if re.fullmatch(spelt, whole)), "")


def identity_of(words: str, unit: str) -> str:
    """Return a text that is the same for two names exactly when they measure the same thing."""
    stem = stem_of(words, unit)
    return _toxin(stem) or stem


def is_known_quantity(header: str) -> bool:
    name = name_of(split_unit(header)[0])
    return bool(_known(name) or _toxin(name) or _OTHERS.fullmatch(name))


def needs_unit(words: str) -> bool:
    """Return whether a name is that of a toxin, a count or a nutrient, and holds no unit."""
    stem = stem_of(words, "")
    return bool(_toxin(stem) or _NEEDS_UNIT.search(stem)) and not _NO_AMOUNT.search(stem)


def is_vague(header: str) -> bool:
    """Return whether a name, such as "Value", does not say what was measured."""
    return bool(_VAGUE.fullmatch(name_of(split_unit(header)[0])))


def quantity_in(line: str) -> str:
    """Return what a line such as "Parameter: Turbidity" or "Chlorophyll.Sonde@Intake" names, if
    any.
    """
    phrases = [phrase.strip() for phrase in re.split(r"[\t:=.@,;|#]| - | at ", line)]
    named = (phrase for phrase in phrases if is_known_quantity(phrase))
    return split_unit(next(named, ""))[0]
