"""Public services, as files that the reader understands. Nothing is called unless asked."""

import logging
import math
import re
from datetime import date

import httpx
import pandas as pd

from ingest.formats.html_and_json import MAX_DOCUMENT_BYTES
from ingest.tables.layouts import USGS_PARAMETERS
from models.errors import BloomwheelError

MAX_USGS_ROWS = 400_000
_MEAN, _SUM = "00003", "00006"
_USGS_COLUMNS = ["monitoring_location_id", "time", "parameter_code", "value", "unit_of_measure"]
_WEATHER = (
    "temperature_2m_max,temperature_2m_min,temperature_2m_mean,precipitation_sum,"
    "wind_speed_10m_max,shortwave_radiation_sum"
)
_PATIENCE_SECONDS = 60


def usgs_gauge(typed: str) -> str:
    found = re.fullmatch(r"(?:USGS[- ]?)?([0-9]{8,15})", typed.strip(), re.IGNORECASE)
    if not found:
        raise BloomwheelError(
            f'"{typed:.40}" is not a USGS site number. Give 8 to 15 digits with any leading zero.'
        )
    return f"USGS-{found[1]}"


def coordinates(typed: str) -> str:
    parts = re.findall(r"[-+]?[0-9]+(?:\.[0-9]+)?", typed.replace("−", "-"))
    numbers = [float(part) for part in parts] if not re.search("[A-Za-z]", typed) else []
    if len(numbers) != 2 or math.fabs(numbers[0]) > 90 or math.fabs(numbers[1]) > 180:
        raise BloomwheelError(
            f'"{typed:.40}" is not a place. Give latitude and longitude in degrees, with west and '
            "south negative, such as 44.72,-122.25."
        )
    return f"{numbers[0]:.4f},{numbers[1]:.4f}"


def usgs_daily(url: str, gauge: str, first: date, last: date) -> bytes:
    """Daily means and totals as CSV, or nothing. dataretrieval follows the pages and retries."""
    # On import it warns that geopandas is absent, which matters only for maps.
    logging.getLogger("dataretrieval").setLevel(logging.ERROR)
    import dataretrieval
    from dataretrieval import waterdata
    from dataretrieval.exceptions import DataRetrievalError, RateLimited
    from dataretrieval.interruptions import QuotaExhausted
    from dataretrieval.waterdata.configuration import WaterdataConfiguration

    try:
        with dataretrieval.configure(
            dataretrieval.Configuration(progress=False), WaterdataConfiguration(base_url=url)
        ):
            table, _ = waterdata.get_daily(
                monitoring_location_id=gauge,
                parameter_code=list(USGS_PARAMETERS),
                statistic_id=[_MEAN, _SUM],
                time=f"{first}/{last}",
                properties=[*_USGS_COLUMNS, "time_series_id"],
                skip_geometry=True,
                max_rows=MAX_USGS_ROWS + 1,
            )
        if len(table) > MAX_USGS_ROWS:
            raise BloomwheelError(f"USGS has over {MAX_USGS_ROWS:,} values. Fetch fewer years.")
        return _one_series_each(table.dropna(subset="value"))
    except (RateLimited, QuotaExhausted) as error:
        raise BloomwheelError(
            "USGS has had too many requests from here. Try again in an hour, or set API_USGS_PAT "
            "to a key of your own."
        ) from error
    except (DataRetrievalError, httpx.HTTPError, ValueError, KeyError) as error:
        cause = " ".join(str(error.__cause__ or error).split())
        raise BloomwheelError(f"USGS gave no usable answer ({cause:.200}).") from error


def _one_series_each(table: pd.DataFrame) -> bytes:
    """A gauge may measure one thing at two depths. Those are never averaged together."""
    if table.empty:
        return b""
    at_once = table.groupby(["parameter_code", "time"])["time_series_id"].transform("nunique") > 1
    doubled = table["parameter_code"].isin(table["parameter_code"][at_once])
    series = ("sensor " + table["time_series_id"].str[:6]).where(doubled, "")
    rows = table[_USGS_COLUMNS].assign(statistic_id=series)
    return rows.sort_values(["time", "parameter_code", "statistic_id"]).to_csv(index=False).encode()


def open_meteo_daily(url: str, place: str, first: date, last: date) -> bytes:
    """Daily weather on the place's own clock as JSON, or nothing. The service does not page."""
    latitude, longitude = place.split(",")
    query = {"latitude": latitude, "longitude": longitude, "daily": _WEATHER, "timezone": "auto"}
    query |= {"start_date": str(first), "end_date": str(last), "wind_speed_unit": "ms"}
    try:
        reply = httpx.get(httpx.URL(url).copy_merge_params(query), timeout=_PATIENCE_SECONDS)
        if reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
            raise BloomwheelError("Open-Meteo has had too many requests from here. Try tomorrow.")
        if len(reply.content) > MAX_DOCUMENT_BYTES or reply.is_server_error:
            raise BloomwheelError(f"Open-Meteo gave no usable answer (HTTP {reply.status_code}).")
        answer = reply.json()
        if not reply.is_success:
            raise BloomwheelError(f"Open-Meteo refused the request: {answer['reason']!s:.200}")
        series = [values for name, values in answer.get("daily", {}).items() if name != "time"]
        return reply.content if any(v is not None for each in series for v in each) else b""
    except (
        httpx.HTTPError,
        httpx.InvalidURL,
        ValueError,
        KeyError,
        AttributeError,
        TypeError,
    ) as error:
        raise BloomwheelError(f"Open-Meteo gave no usable answer ({error!s:.200}).") from error
