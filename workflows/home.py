"""A home: the folder that holds all stored state, opened."""

from dataclasses import dataclass

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DatabaseError

from models.errors import BloomwheelError, NotFoundError
from models.explain.words import listed
from store import sites
from store.database import connect
from store.sites import Site
from workflows.settings import Settings


@dataclass(frozen=True, eq=False)
class Home:
    settings: Settings
    engine: Engine


def open_home(settings: Settings | None = None) -> Home:
    settings = settings or Settings()
    folder = settings.home.expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        return Home(settings.model_copy(update={"home": folder}), connect(folder / "bloomwheel.db"))
    except (OSError, DatabaseError) as error:
        raise BloomwheelError(
            f"Cannot open the home {folder}: {getattr(error, 'orig', error)}. "
            "Set BLOOMWHEEL_HOME to a folder that you can write to."
        ) from error


def site_names(home: Home) -> list[str]:
    with home.engine.connect() as db:
        return [site.name for site in sites.all_sites(db)]


def require_site(db: Connection, name: str) -> Site:
    if site := sites.find_site(db, name):
        return site
    names = [site.name for site in sites.all_sites(db)]
    known = f"The sites are {listed(names, 20)}." if names else "There are no sites yet."
    raise NotFoundError(
        f'There is no site "{name}". {known} Add one with: bloomwheel import SITE FILE...'
    )
