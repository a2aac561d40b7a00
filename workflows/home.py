"""A home: the folder that holds all stored state, opened."""

from dataclasses import dataclass
from importlib.metadata import version

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import SQLAlchemyError

from models.errors import BloomwheelError, NotFoundError
from models.explain.words import listed
from store import sites
from store.cache import Cache
from store.database import connect, sqlite_url
from store.sites import Site
from workflows.settings import Settings, from_environment

RELEASE = version("bloomwheel")


@dataclass(frozen=True, eq=False)
class Home:
    settings: Settings
    engine: Engine
    cache: Cache


def open_home(settings: Settings | None = None) -> Home:
    settings = settings or from_environment()
    folder = settings.home.expanduser().absolute()
    url, redis_url = settings.database_url.get_secret_value(), settings.redis_url.get_secret_value()
    try:
        if not (url and redis_url):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        engine = connect(url or sqlite_url(folder / "bloomwheel.db"))
    except (OSError, SQLAlchemyError) as error:
        where, setting = ("database", "DATABASE_URL") if url else (f"home {folder}", "HOME")
        cause = " ".join(str(getattr(error, "orig", error)).split())
        raise BloomwheelError(
            f"Cannot open the {where}: {cause}. Check BLOOMWHEEL_{setting}."
        ) from None
    return Home(
        settings.model_copy(update={"home": folder}), engine, Cache(folder / "cache", redis_url)
    )


def site_names(home: Home) -> list[str]:
    with home.engine.connect() as db:
        return [site.name for site in sites.all_sites(db)]


def require_site(db: Connection, name: str) -> Site:
    if site := sites.find_site(db, name):
        return site
    names = [site.name for site in sites.all_sites(db)]
    known = f"The sites are {listed(names, 20)}." if names else "There are no sites yet."
    raise NotFoundError(f'There is no site "{name}". {known} Check the name, or add it.')
