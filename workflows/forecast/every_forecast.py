"""The latest forecast of each thing that a site forecasts. One's failure hides no other."""

import logging
from dataclasses import dataclass

from sqlalchemy import Connection
from sqlalchemy.exc import SQLAlchemyError

from models.errors import BloomwheelError
from models.record import Variable
from store.sites import Site
from workflows.forecast.open_site import OpenSite, open_site_at
from workflows.forecast.predict import Forecast, latest_forecast
from workflows.forecast.targets import targets_of
from workflows.home import Home
from workflows.sites import read_site

FAULT = "Bloomwheel failed on this site. The server's log has the details."


@dataclass(frozen=True, eq=False)
class Latest:
    site: OpenSite
    forecast: Forecast


@dataclass(frozen=True)
class Failed:
    why: str


def latest_or_failure(home: Home, name: str, target: str = "") -> Latest | Failed:
    with read_site(home, name) as (db, site):
        return latest_at(home, db, site, target)


def latest_at(home: Home, db: Connection, site: Site, target: str) -> Latest | Failed:
    try:
        opened = open_site_at(home, db, site, target=target)
        return Latest(opened, latest_forecast(opened))
    except SQLAlchemyError:
        raise
    except BloomwheelError as error:
        return Failed(str(error))
    except Exception:
        logging.getLogger(__name__).exception("No forecast for %s", site.name)
        return Failed(FAULT)


def other_forecasts(home: Home, name: str) -> dict[Variable, Latest | Failed]:
    """Return the forecasts beside the main one."""
    return {
        target: latest_or_failure(home, name, target.name) for target in targets_of(home, name)[1:]
    }
