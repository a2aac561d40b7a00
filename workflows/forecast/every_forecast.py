"""The latest forecast of each thing that a site forecasts. One's failure hides no other."""

import logging
from dataclasses import dataclass

from sqlalchemy.exc import SQLAlchemyError

from models.errors import BloomwheelError
from models.record import Variable
from workflows.forecast.open_site import OpenSite, open_site
from workflows.forecast.predict import Forecast, latest_forecast
from workflows.forecast.targets import targets_of
from workflows.home import Home

FAULT = "Bloomwheel failed on this site. The server's log has the details."


@dataclass(frozen=True, eq=False)
class Latest:
    site: OpenSite
    forecast: Forecast


@dataclass(frozen=True)
class Failed:
    why: str


def latest_or_failure(home: Home, name: str, target: str = "") -> Latest | Failed:
    try:
        site = open_site(home, name, target=target)
        return Latest(site, latest_forecast(site))
    except SQLAlchemyError:
        raise
    except BloomwheelError as error:
        return Failed(str(error))
    except Exception:
        logging.getLogger(__name__).exception("No forecast for %s", name)
        return Failed(FAULT)


def other_forecasts(home: Home, name: str) -> dict[Variable, Latest | Failed]:
    """Those beside the main one."""
    return {each: latest_or_failure(home, name, each.name) for each in targets_of(home, name)[1:]}
