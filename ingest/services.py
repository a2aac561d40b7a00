"""Public services, as files that the reader understands. Nothing is called unless asked."""

import logging
import math
import re
import ssl
from collections.abc import Mapping
from datetime import date

import httpx
import pandas as pd
import truststore

from ingest.formats.html_and_json import MAX_DOCUMENT_BYTES
from ingest.tables.layouts import USGS_PARAMETERS, USGS_STATISTICS
from ingest.text.flags import USGS_CODES, verdict_of
from models.errors import BloomwheelError

MAX_USGS_ROWS = 400_000
# The mean and the total, the median (usual for pH), and the reading at midnight (for lake levels).
_STATISTICS = ["00003", "00006", "00008", "32400"]
_CELSIUS, _FAHRENHEIT = "00010", "00011"
_USGS_COLUMNS = ["monitoring_location_id", "time", "parameter_code", "value", "unit_of_measure"]
_USGS_DETAILS = ["time_series_id", "statistic_id", "qualifier"]
_WAITS = {"minutely": "in a minute", "hourly": "in an hour", "daily": "tomorrow"}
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
    parts = re.findall(
        r"[-+]?[0-9]+(?:\.[0-9]+)?", re.sub(r"[-\u2010-\u2015\u2212\uff0d]\s*", "-", typed)
    )
    numbers = [float(part) for part in parts] if not re.search("[A-Za-z]", typed) else []
    if len(numbers) != 2 or math.fabs(numbers[0]) > 90 or math.fabs(numbers[1]) > 180:
        raise BloomwheelError(
            f'"{typed:.40}" is not a place. Give latitude and longitude in degrees, with west and '
            "south negative, such as 44.72,-122.25."
        )
    return f"{numbers[0]:.4f},{numbers[1]:.4f}"


def usgs_daily(
    url: str, gauge: str, first: date, last: date, named: Mapping[str, str]
) -> tuple[bytes, dict[str, str]]:
    """Fetch a gauge's daily values as CSV, or nothing. dataretrieval follows the pages and retries.

    `named` holds what sets each series' name apart, by the start of its id. It is given back with
    the new series added.
    """
    # On import it warns that geopandas is absent, which matters only for maps.
    logging.getLogger("dataretrieval").setLevel(logging.ERROR)
    import dataretrieval
    from dataretrieval import waterdata
    from dataretrieval.exceptions import DataRetrievalError, RateLimited
    from dataretrieval.interruptions import QuotaExhausted
    from dataretrieval.transport import http
    from dataretrieval.waterdata.configuration import WaterdataConfiguration

    # `get_daily` takes no certificates, so they go in the defaults of its clients.
    for defaults in http.HTTPX_DEFAULTS, http.HTTPX_ASYNC_DEFAULTS:
        defaults["verify"] = _system_certificates()
    try:
        with dataretrieval.configure(
            dataretrieval.Configuration(progress=False), WaterdataConfiguration(base_url=url)
        ):
            table, _ = waterdata.get_daily(
                monitoring_location_id=gauge,
                parameter_code=list(USGS_PARAMETERS),
                statistic_id=_STATISTICS,
                time=f"{first}/{last}",
                properties=[*_USGS_COLUMNS, *_USGS_DETAILS],
                skip_geometry=True,
                max_rows=MAX_USGS_ROWS + 1,
            )
        if len(table) > MAX_USGS_ROWS:
            raise BloomwheelError(f"USGS has over {MAX_USGS_ROWS:,} values. Fetch fewer years.")
        return _one_series_each(table.reindex(columns=_USGS_COLUMNS + _USGS_DETAILS), named)
    except (RateLimited, QuotaExhausted) as error:
        raise BloomwheelError(
            "USGS has had too many requests from here. Try again in an hour, or set API_USGS_PAT "
            "to a key of your own."
        ) from error
    except (DataRetrievalError, httpx.HTTPError, ValueError, KeyError) as error:
        raise BloomwheelError(f"USGS gave no usable answer ({_cause(error)}).") from error


def _system_certificates() -> ssl.SSLContext:
    """Return a context that trusts what the system does, such as a proxy that inspects TLS."""
    return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _one_series_each(table: pd.DataFrame, named: Mapping[str, str]) -> tuple[bytes, dict[str, str]]:
    """Give each of a gauge's series a name of its own.

    A gauge may measure one thing at two depths. Those are never averaged together.
    """
    table, names = table.dropna(subset="value"), dict(named)
    if table.empty:
        return b"", names
    in_celsius = table["time"].isin(table["time"][table["parameter_code"] == _CELSIUS])
    table = table[~((table["parameter_code"] == _FAHRENHEIT) & in_celsius)]
    table = table.assign(
        series=table["time_series_id"].str[:6],
        statistic=table["statistic_id"].map(lambda code: USGS_STATISTICS.get(code, "")),
        qualifier=table["qualifier"].map(_flag_of),
    )
    for _, own in table.groupby(["parameter_code", "statistic"]):
        is_doubled = own.duplicated("time").any() or any(map(names.get, own["series"].unique()))
        for series in own["series"].unique():
            names.setdefault(series, f"sensor {series}" if is_doubled else "")
    apart = (table["statistic"] + " " + table["series"].map(names)).str.strip()
    rows = table[[*_USGS_COLUMNS, "qualifier"]].assign(statistic_id=apart)
    rows = rows.sort_values(["time", "parameter_code", "statistic_id"])
    return rows.to_csv(index=False).encode(), names


def _flag_of(qualifiers: object) -> str:
    """Return a reading's codes as flags. Nobody can be asked, so an unknown one is suspect.

    A reading under ice is of no use until USGS has put an estimate in its place.
    """
    codes = re.findall("[A-Z]{3,}", str(qualifiers))
    if "ICE" in codes:
        return "estimated" if "ESTIMATED" in codes else "rejected"
    return ";".join(code if verdict_of(code, USGS_CODES) else "suspect" for code in codes)


def _cause(error: BaseException) -> str:
    """Return an error's cause. It is never empty, and has no address, which may hold a key."""
    chain = [each for each in (error.__cause__, error) if each]
    if any(isinstance(each, httpx.TimeoutException | TimeoutError) for each in chain):
        return "it took too long"
    if any(
        isinstance(each, ValueError | LookupError | AttributeError | TypeError) for each in chain
    ):
        return "it sent something other than data, as a proxy's sign-in page does"
    text = (
        next(filter(None, map(str, chain)), "")
        or f"the connection failed: {type(chain[0]).__name__}"
    )
    return " ".join(re.sub(r"\?\S+|apikey=\S+", "", text).split())[:200]


def open_meteo_daily(url: str, place: str, first: date, last: date) -> bytes:
    """Fetch the daily weather on the place's own clock as JSON, or nothing.

    The service does not page.
    """
    latitude, longitude = place.split(",")
    query = {"latitude": latitude, "longitude": longitude, "daily": _WEATHER, "timezone": "auto"}
    query |= {"start_date": str(first), "end_date": str(last), "wind_speed_unit": "ms"}
    try:
        # A paid key is sent on to the service's "customer-" host. httpx would log it.
        logging.getLogger("httpx").setLevel(logging.WARNING)
        address = httpx.URL(url).copy_merge_params(query)
        reply = httpx.get(
            address, timeout=_PATIENCE_SECONDS, follow_redirects=True, verify=_system_certificates()
        )
        if reply.status_code == httpx.codes.TOO_MANY_REQUESTS:
            when = next(
                (then for word, then in _WAITS.items() if word in reply.text.lower()), "later"
            )
            raise BloomwheelError(
                f"Open-Meteo has had too many requests from here. Try again {when}."
            )
        if len(reply.content) > MAX_DOCUMENT_BYTES or reply.is_server_error:
            raise BloomwheelError(f"Open-Meteo gave no usable answer (HTTP {reply.status_code}).")
        answer = reply.json()
        if not reply.is_success:
            reason, key = str(answer["reason"]), address.params.get("apikey")
            reason = reason.replace(key, "…") if key else reason
            raise BloomwheelError(f"Open-Meteo refused the request: {reason:.200}")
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
        raise BloomwheelError(f"Open-Meteo gave no usable answer ({_cause(error)}).") from None
