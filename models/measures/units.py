"""Units: how files spell them, and which convert into which."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from models.arrays import Floats
from models.measures.names import name_of


@dataclass(frozen=True)
class _Unit:
    symbol: str
    spellings: str  # as `name_of` gives them; the first ends a variable's name
    kind: str = ""  # units convert within a kind, and never between kinds
    pint: str = ""
    stored_as: str = ""


_UNITS = (
    _Unit("°C", "c degc deg_c oc cel celsius degree_c degrees_c degrees_celsius", "heat", "degC"),
    _Unit("°F", "f degf deg_f fahrenheit degrees_f degrees_fahrenheit", "heat", "degF", "°C"),
    _Unit("0.1 °C", "0_1_c", "heat", "tenth_degC", "°C"),
    _Unit("%", "pct percent pct_sat pct_saturation percent_saturation"),
    _Unit("cells/mL", "cells_ml cell_ml cells_per_ml count_ml cells_ml_1", "cells", "1/mL"),
    _Unit("cells/L", "cells_l cell_l cells_per_l cells_per_liter", "cells", "1/L", "cells/mL"),
    _Unit("cells/µL", "cells_ul", "cells", "1/uL", "cells/mL"),
    _Unit("cells/100 mL", "cells_100ml cells_100_ml", "cells", "1/dL", "cells/mL"),
    _Unit("cells/mL equivalent", "cells_ml_equiv cells_ml_equivalent"),
    _Unit("units/mL", "units_ml nu_ml natural_units_ml", "colonies", "1/mL"),
    _Unit("units/L", "units_l nu_l natural_units_l", "colonies", "1/L", "units/mL"),
    _Unit("copies/mL", "copies_ml gc_ml", "copies", "1/mL"),
    _Unit("copies/L", "copies_l gc_l", "copies", "1/L", "copies/mL"),
    _Unit("copies/µL", "copies_ul gc_ul", "copies", "1/uL", "copies/mL"),
    _Unit("µm³/mL", "um3_ml um_3_ml", "biovolume", "um**3/mL"),
    _Unit("µm³/L", "um3_l um_3_l", "biovolume", "um**3/L", "µm³/mL"),
    _Unit("mm³/L", "mm3_l mm_3_l", "biovolume", "mm**3/L"),
    _Unit("mg/L", "mg_l mgl mgl_1 mg_l_1 milligrams_per_liter", "mass", "mg/L"),
    _Unit("µg/L", "ug_l ugl ugl_1 ug_l_1 mcg_l micrograms_per_liter", "mass", "ug/L"),
    _Unit("ng/mL", "ng_ml", "mass", "ng/mL", "µg/L"),
    _Unit("ppb", "ppb", "mass", "ug/L", "µg/L"),  # a litre of fresh water weighs a kilogram
    _Unit("ppm", "ppm", "mass", "mg/L"),
    _Unit("ng/L", "ng_l ngl ngl_1 ng_l_1", "mass", "ng/L"),
    _Unit("mg/m³", "mg_m3 mg_m_3", "mass", "mg/m**3", "µg/L"),
    _Unit("g/m³", "g_m3 g_m_3", "mass", "g/m**3", "mg/L"),
    _Unit("µmol/L", "umol_l"), _Unit("mmol/m³", "mmol_m3"),
    _Unit("µS/cm", "us_cm uscm umho_cm umhos_cm us_cm_25c", "conductance", "uS/cm"),
    _Unit("mS/cm", "ms_cm", "conductance", "mS/cm", "µS/cm"),
    _Unit("m³/s", "m3_s cms m3_sec m_3_s cubic_meters_per_second", "flow", "m**3/s"),
    _Unit("ft³/s", "cfs ft3_s ft3_sec ft_3_s cubic_feet_per_second", "flow", "ft**3/s", "m³/s"),
    _Unit("MGD", "mgd", "flow", "megagallon/day", "m³/s"),
    _Unit("m", "m meters metres", "length", "m"),
    _Unit("cm", "cm", "length", "cm"),
    _Unit("mm", "mm", "length", "mm"),
    _Unit("0.1 mm", "0_1_mm", "length", "tenth_mm", "mm"),
    _Unit("ft", "ft feet", "length", "ft"),
    _Unit("in", "in inch inches", "length", "inch", "mm"),
    _Unit("m/s", "m_s m_sec", "speed", "m/s"),
    _Unit("0.1 m/s", "0_1_m_s", "speed", "dm/s", "m/s"),
    _Unit("km/h", "km_h kmh kph", "speed", "km/hour", "m/s"),
    _Unit("mph", "mph mp_h miles_per_hour", "speed", "mph", "m/s"),
    _Unit("knots", "knots kn", "speed", "knot"),
    _Unit("hPa", "hpa mbar", "pressure", "hPa"),
    _Unit("kPa", "kpa", "pressure", "kPa"),
    _Unit("mmHg", "mmhg mm_hg", "pressure", "mmHg"),
    _Unit("psi", "psi psi_a psia", "pressure", "psi"),
    _Unit("MJ/m²", "mj_m2 mj_m_2 mj_m_2_day", "energy", "MJ/m**2"),
    _Unit("kWh/m²", "kwh_m2 kw_hr_m_2_day", "energy", "kWh/m**2", "MJ/m²"),
    _Unit("J/m²", "j_m2"), _Unit("W/m²", "w_m2 w_m_2"), _Unit("µmol/m²/s", "umol_m2_s ppfd"),
    _Unit("RFU", "rfu"), _Unit("QSU", "qsu"), _Unit("NTU", "ntu"), _Unit("FNU", "fnu"),
    _Unit("mV", "mv"), _Unit("V", "volts volt v"), _Unit("PSU", "psu"), _Unit("ppt", "ppt"),
    _Unit("kg/day", "kg_d kg_day"),
    _Unit("million m³", "million_m3"), _Unit("m³", "m3"), _Unit("per m", "per_m"),
    _Unit("hours", "h hours"), _Unit("tenths", "tenths"),
    _Unit("", "s_u su std_units standard_units ph ph_units none unitless na n_a"),
)  # fmt: skip
# Counts are often given in thousands or millions, as "10^3 cells/mL".
_POWERS = range(1, 10)
_MULTIPLES = tuple(
    _Unit(
        f"10^{power} {unit.symbol}",
        " ".join(f"10_{power}_{spelling}" for spelling in unit.spellings.split()),
        unit.kind,
        f"ten_to_{power} * {unit.pint}",
        unit.stored_as or unit.symbol,
    )
    for unit in _UNITS
    if unit.kind in ("cells", "colonies", "biovolume")
    for power in _POWERS
)
_MULTIPLIER = (
    r"(?:[x×*] ?)?(?:10(?:\^|\*\*|e)(\d)|10([²³⁴⁵⁶⁷⁸⁹])|1((?:,?0){2,9})|(thousand|million|k))s?"
)
_COUNT = r"(?:cells?|units|[µμum]m\^?[3³]) ?(?:/|per) ?[mµμu]?l\b"
_MULTIPLIED = (
    re.compile(rf"(?<![a-z\d]){_MULTIPLIER}(?: of)? ?(?P<unit>{_COUNT})", re.IGNORECASE),
    re.compile(
        rf"(?=(?P<unit>{_COUNT})){_COUNT},? ?(?:in )?{_MULTIPLIER}(?![a-z\d])", re.IGNORECASE
    ),
)
_BY_SPELLING = {
    spelling: unit for unit in (*_UNITS, *_MULTIPLES) for spelling in unit.spellings.split()
}
_BY_SYMBOL = {unit.symbol: unit for unit in (*_UNITS, *_MULTIPLES)}
SYMBOLS = tuple(unit.symbol for unit in _UNITS if unit.symbol and unit.symbol[0] != "0")
_HEAT = r"temp|°|º|dew|bulb|chill|heat.?index"
# At the end of a name these are units only beside the right words: "organic_c", "flow_in".
_NEEDS = {
    "c": _HEAT,
    "f": _HEAT,
    "in": "precip|rain|snow",
    "oc": "temp",
    "cel": "temp",
    "ppt": "sal|tds|geosmin|mib|borneol|toxin|microcystin",
}
_ENDINGS = sorted(
    (each for each, unit in _BY_SPELLING.items() if unit.symbol and each[0] != "0"),
    key=len,
    reverse=True,
)
_CONCENTRATIONS = [
    spelling
    for spelling in _ENDINGS
    if _BY_SPELLING[spelling].kind in ("mass", "cells", "colonies", "copies", "biovolume")
]
# After a unit, these words do not change what was measured.
_WHO_AND_HOW = re.compile(r"([a-z]+_)?lab(oratory)?_|(method|epa|sm)_[\d_]+[a-z]?_?")
_SERIAL = re.compile(r" *\((?:\d{5,}|[^()]*S/N[^()]*)\)|-\d\d[A-Z]\d{6}$")
_BRACKETED = re.compile(r"(.*?) *[(\[]([^()\[\]]+)[)\]]")


def is_unit(text: str) -> bool:
    return _spelling(text) in _BY_SPELLING


@lru_cache(2_000)
def symbol_of(written: str) -> str:
    """Return the usual way to write a unit. One that is not known stays as it is."""
    unit = _BY_SPELLING.get(_spelling(written))
    return unit.symbol if unit else written


@lru_cache(20_000)
def _spelling(written: str) -> str:
    """Return a unit as the list spells it. "#/mL" is a count, and "mg(P)/L" is mg/L."""
    written = _with_power_of_ten(written)
    written = re.sub(r"(?<=g) ?\(?[NP]\)? ?/", "/", written)
    return name_of(re.sub(r"^(#|no\.?) ?/", "cells/", written, flags=re.I))


def _with_power_of_ten(text: str) -> str:
    """Write "x1000 cells/mL" and "cells/mL in thousands" as "10^3 cells/mL"."""

    def rewritten(found: re.Match[str]) -> str:
        (written,) = (part for part in found.groups() if part and part != found["unit"])
        named = {"k": 3, "thousand": 3, "million": 6}.get(written.lower())
        power = named or written.count("0") or unicodedata.digit(written)
        return f"10^{power} {found['unit']}"

    for pattern in _MULTIPLIED:
        text = pattern.sub(rewritten, text)
    return text


def ending_of(symbol: str) -> str:
    unit = _BY_SYMBOL.get(symbol)
    return unit.spellings.split()[0] if unit and symbol else name_of(symbol)


def without_serial(header: str) -> str:
    return _SERIAL.sub("", header)


@lru_cache(20_000)
def split_unit(header: str) -> tuple[str, str]:
    """Return a header's words and its unit: from "Temp (°C)", "Temp, °C", "Temp °C" or "temp_c"."""
    text = _with_power_of_ten(without_serial(header))
    bracketed = _BRACKETED.fullmatch(text)
    if bracketed and is_unit(bracketed[2]):
        return bracketed[1], bracketed[2]
    name = name_of(text)
    for ending in _ENDINGS:
        if f"_{name}".endswith(f"_{ending}") and re.search(_NEEDS.get(ending, ""), text, re.I):
            words = name.removesuffix(ending).replace("_", " ").strip()
            if words or len(ending) > 1 or "°" in text:
                return words, _BY_SPELLING[ending].symbol
    if within := _unit_within(text):
        return within
    if bracketed and bracketed[1]:
        return bracketed[1], bracketed[2]
    return text, ""


def _unit_within(text: str) -> tuple[str, str] | None:
    """Find a concentration in the middle of a name, as in "Geosmin (ng/L) city lab"."""
    name = f"_{name_of(text)}_"
    for spelling in _CONCENTRATIONS:
        if f"_{spelling}_" in name:
            before, _, after = name.partition(f"_{spelling}_")
            after = "" if before and _WHO_AND_HOW.fullmatch(after) else after
            return f"{before} {after}".replace("_", " ").strip(), _BY_SPELLING[spelling].symbol
    return None


def stored_unit(symbol: str) -> str:
    """Return the unit that a new variable gets."""
    return (symbol in _BY_SYMBOL and _BY_SYMBOL[symbol].stored_as) or symbol


def converts(source: str, target: str) -> bool:
    source, target = symbol_of(source), symbol_of(target)
    kinds = [_BY_SYMBOL[each].kind if each in _BY_SYMBOL else "" for each in (source, target)]
    return source == target or (kinds[0] == kinds[1] != "")


def convert(values: Floats, source: str, target: str) -> Floats:
    source, target = symbol_of(source), symbol_of(target)
    if source == target:
        return values
    quantity = _registry().Quantity(values, _BY_SYMBOL[source].pint)
    converted = np.asarray(quantity.to(_BY_SYMBOL[target].pint).magnitude)
    # 0.3 ng/mL must not fall a rounding error short of a level of 0.3 µg/L.
    return values if np.allclose(converted, values, 1e-12, 0, equal_nan=True) else converted


@cache
def _registry() -> Any:
    import pint  # a quarter of a second, which most imports never need

    registry: Any = pint.UnitRegistry()
    registry.define("tenth_degC = 0.1 * kelvin; offset: 273.15")
    registry.define("tenth_mm = 0.1 * mm")
    for power in _POWERS:
        registry.define(f"ten_to_{power} = {10**power}")
    return registry
