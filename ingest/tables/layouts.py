"""Known layouts. Each only adds what its files leave unsaid; the one reader does the reading."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from ingest.text.flags import CLIMATE_CODES, LAB_CODES, USGS_CODES, WQX_CODES, CodeList
from models.import_choices import UnitSystem
from models.measures.names import name_of
from models.measures.units import split_unit, symbol_of, without_serial


@dataclass(frozen=True)
class Layout:
    name: str
    mark: str = ""  # found in the text above the data, header included
    group: str | None = None
    # What a column means, by a pattern of its name. "" marks one that is about the instrument.
    meanings: Mapping[str, str] = field(default_factory=dict)
    legend: str = ""  # a line of the preamble that gives a column's `code` and `meaning`
    subject: str = ""  # where the preamble names the one thing measured: `meaning` and `unit`
    station: str = ""  # where the preamble names the station
    filler: str = ""  # the cells of a row under the header that is neither units nor data
    missing: tuple[float, ...] = ()
    floor: float | None = None  # what it writes for a result below detection
    # For files that state no units: by a pattern of the name, the unit in each system.
    unstated: Mapping[str, tuple[str, str, str]] = field(default_factory=dict)
    codes: CodeList = field(default_factory=lambda: LAB_CODES)


PLAIN = Layout("Plain table")
USGS_PARAMETERS = {
    "00060": "Discharge (ft³/s)", "00065": "Gage height (ft)", "00010": "Water temperature (°C)",
    "00011": "Water temperature (°F)", "00020": "Air temperature (°C)", "00400": "pH",
    "00045": "Precipitation (in)", "00095": "Specific conductance (µS/cm)",
    "00300": "Dissolved oxygen (mg/L)", "00301": "Oxygen saturation (%)",
    "63680": "Turbidity (FNU)", "00062": "Reservoir elevation (ft)",
    "62614": "Lake elevation NGVD29 (ft)", "62615": "Lake elevation NAVD88 (ft)",
    "00054": "Reservoir storage (acre-ft)", "99133": "Nitrate + nitrite as N (mg/L)",
    "32316": "Chlorophyll (µg/L)", "32315": "Chlorophyll (RFU)", "32319": "Phycocyanin (µg/L)",
    "32321": "Phycocyanin (RFU)",
}  # fmt: skip
USGS_STATISTICS = {
    "00001": "max",
    "00002": "min",
    "00003": "",
    "00006": "",
    "00011": "",
    "00008": "median",
    "32400": "at midnight",
}
_WATER = {"temp(erature)?(_sample)?(_deg)?(_[cf])?|[cf]": "Water temperature"}

LAYOUTS = (
    Layout(
        "YSI EXO",
        r"KorEXO|Kor .*EXPORT|Fract\. Sec|(TAL|BGA)[- ]P[CE]|Submodel",
        "sonde",
        {**_WATER, "fnu|ntu": "Turbidity", "mmhg": "Barometric pressure", "odo_pct_\\w*[lb]": ""},
        station=r"^Site:\t([^<\t\n]+)$",
    ),
    Layout(
        "In-Situ",
        r"Aqua TROLL|Level TROLL|Win-?Situ|VuSitu|HydroVu|Location Properties",
        "sonde",
        _WATER,
        station=r"^(?:Site\t|Location Name = )(?!Device Location)([^\t\n]+)$",
    ),
    Layout(
        "Onset HOBO",
        r"Plot Title|LGR S/N|Date-Time \(\w+\)",
        None,
        {r"ch_\d_temperature_[cf]": "Temperature"},
    ),
    Layout(
        "Campbell TOA5",
        r"^TOA5",
        None,
        {"p_?temp.*|.*_int\\d*": ""},
        filler=r"Smp|Avg|Tot|Min|Max|Std|WVc|TM[nx]|Med",
        missing=(7999,),
    ),
    Layout(
        "PME miniDOT",
        r"^OS REV:.*Sensor Cal",
        "sonde",
        {"t_deg_c": "Water temperature", "bv_volts|q": ""},
    ),
    Layout(
        "bbe FluoroProbe",
        r"Green Algae\tBluegreen",
        "sonde",
        {
            **_WATER,
            r"\d|led_.*|trans_700.*|temp_(leds|sensor)": "",
            "bluegreen": "Blue-green algae by fluorescence",
            "total_conc": "Total chlorophyll by fluorescence",
        },
    ),
    Layout(
        "USGS RDB",
        r"agency_cd\t",
        "hydrology",
        legend=r"^#\s+(?P<code>\d+\s+\d{5}(?:\s+\d{5})?)\s+(?P<meaning>\D.*)$",
        filler=r"\d+[sdn]",
        codes=USGS_CODES,
    ),
    Layout(
        "USGS Water Data", r"monitoring_location_id.*parameter_code", "hydrology", codes=USGS_CODES
    ),
    Layout("Water Quality Portal", r"ResultMeasureValue|Result_Characteristic", codes=WQX_CODES),
    Layout("WQX template", r"Characteristic Name\t.*Result Measure Qualifier", codes=WQX_CODES),
    Layout("Environment Canada", r"\tClimate ID\t", codes=CLIMATE_CODES),
    Layout(
        "NOAA daily summary (GSOD)",
        r"\tDEWP\t.*\tFRSHTT|\tFRSHTT.*\tWDSP",
        "weather",
        {
            "temp": "Air temperature mean (°F)", "max": "Air temperature max (°F)",
            "min": "Air temperature min (°F)", "dewp": "Dew point (°F)",
            "prcp": "Precipitation (in)", "wdsp": "Wind speed (knots)", "frshtt": "",
        },
        missing=(99.99, 999.9, 9999.9),
    ),
    Layout(
        "NOAA",
        r"(?-i:STATION\t.*DATE\t.*(PRCP|TMAX|TAVG|AWND|Hourly[DP]))",
        "weather",
        {
            "tmax": "Air temperature max", "tmin": "Air temperature min",
            "tavg": "Air temperature mean", "tobs": "Air temperature at observation",
            "prcp": "Precipitation", "snow": "Snowfall", "snwd": "Snow depth",
            "awnd": "Wind speed", "wsf2": "Fastest 2-minute wind", "wsf5": "Fastest 5-second wind",
            "hourlydrybulbtemperature": "Air temperature", "hourlywindspeed": "Wind speed",
            "hourlyprecipitation": "Precipitation",
            r"source|w[tv]\d\d|pgtm|fmtm|wdf\w": "",
        },
        unstated={
            "t(max|min|avg|obs)|hourly.*temperature": ("°F", "°C", "0.1 °C"),
            "prcp|hourlyprecipitation": ("in", "mm", "0.1 mm"),
            "snow|snwd": ("in", "mm", "mm"),
            r"awnd|wsf\w|hourlywindspeed": ("mph", "m/s", "0.1 m/s"),
        },
    ),
    Layout(
        "NOAA buoy",
        r"^#YY\tMM\tDD",
        "weather",
        {
            "atmp": "Air temperature", "wtmp": "Water temperature", "wspd": "Wind speed",
            "gst": "Wind gust", "wvht": "Wave height", "pres": "Air pressure", "dewp": "Dew point",
            "wdir|mwd": "",
        },
        missing=(99, 999, 9999),
    ),
    Layout(
        "Open-Meteo",
        r"utc_offset_seconds|temperature_2m",
        "weather",
        {"weather_?code.*|is_day.*": ""},
    ),
    Layout(
        "NASA POWER",
        r"-BEGIN HEADER-|NASA/POWER",
        "weather",
        {
            "t2m": "Air temperature", "t2m_max": "Air temperature max",
            "t2m_min": "Air temperature min", "rh2m": "Humidity", "ws10m": "Wind speed",
            "allsky_sfc_sw_dwn": "Solar radiation", "ps": "Surface pressure",
        },
        legend=r"^(?P<code>[A-Z][A-Z0-9_]+) (?:MERRA-2|CERES \S+)? ?(?P<meaning>.*\))$",
    ),
    Layout(
        "CyAN summary",
        r"(GNIS_?ID|COMID|OBJECTID).*\t(MEAN|AVERAGE)|\bCI_?cyano",
        "satellite",
        {
            "mean": "Satellite cyanobacteria mean (cells/mL)",
            "median": "Satellite cyanobacteria median (cells/mL)",
            "max": "Satellite cyanobacteria max (cells/mL)",
            "min": "Satellite cyanobacteria min (cells/mL)",
            "std|area.*|count|range|sum": "",
        },
        floor=6309.577,
    ),
    Layout(
        "German state gauge",
        r"Datum\t(Einzelwert|Mittelwert|Tagesmittelwert)",
        None,
        {
            "einzelwert|(tages)?mittelwert": "{}", "(tages)?maximum": "{} max",
            "(tages)?minimum": "{} min",
        },
        subject=r"\t(?P<meaning>[^\t\n:\[]+?) (?:in |\[)(?P<unit>[^\t\]\n]+)",
        station=r"(?:Stationsname: |Messstellen-Name:\t)([^\t\n]+)",
    ),
)  # fmt: skip


def layout_of(preamble: str) -> Layout:
    """Recognise a file's layout.

    `preamble` has a line for each row down to the header, with tabs between the cells.
    """
    found = (layout for layout in LAYOUTS if re.search(layout.mark, preamble, re.I | re.M))
    return next(found, PLAIN)


def missing_codes(layout: Layout, preamble: str, unit: str) -> tuple[float, ...]:
    """Return the numbers that mean missing in a column. None is an ordinary air pressure."""
    declared = re.findall(
        r"(?:missing|fehlwert|no ?data)[^\n\d]{0,120}[:=\t] ?(-\d+(?:\.\d+)?|9{3,}(?:\.9+)?)(?!\d)",
        preamble,
        re.I,
    )
    own = [code for code in layout.missing if symbol_of(unit) != "hPa" or not 800 < code < 1100]
    return (*own, *map(float, declared))


def unstated_units(layout: Layout, header: str) -> dict[UnitSystem, str]:
    for pattern, units in layout.unstated.items():
        if re.fullmatch(pattern, name_of(header)):
            return dict(zip(UnitSystem, units, strict=True))
    return {}


def meaning_of(layout: Layout, preamble: str, header: str) -> tuple[str, str]:
    """Return a column's words and unit. The words are empty if it is only about the instrument."""
    words, unit = split_unit(header)
    name = name_of(without_serial(header))
    if layout.group == "hydrology" and (coded := usgs_meaning(header)):
        return split_unit(coded)
    for line in re.finditer(layout.legend, preamble, re.M) if layout.legend else ():
        if name_of(line["code"]) == name:
            words, unit = split_unit(line["meaning"])
    subject = re.search(layout.subject, preamble) if layout.subject else None
    if subject:
        unit = subject["unit"]
    for pattern, meaning in layout.meanings.items():
        if re.fullmatch(pattern, name):
            known, stated = split_unit(meaning.format(subject["meaning"] if subject else words))
            return known, unit or stated
    return words or header, unit


def usgs_meaning(code: str) -> str:
    """Return what a USGS column measures, from a parameter code, alone or between a series number
    and a statistic.
    """
    found = re.fullmatch(r"(?:\d+_)?(\d{5})(?:_(000\d\d))?", code)
    if found and found[2] and found[1] not in USGS_PARAMETERS:
        found = re.fullmatch(r"\d+_(\d{5})()", code)
    if not found or found[1] not in USGS_PARAMETERS:
        return ""
    words, bracket, unit = USGS_PARAMETERS[found[1]].partition(" (")
    return f"{words} {USGS_STATISTICS.get(found[2], found[2] or '')}".strip() + bracket + unit
