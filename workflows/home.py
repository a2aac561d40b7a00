"""A home: the folder that holds all stored state, opened."""

from dataclasses import dataclass
from importlib.metadata import version

from sqlalchemy import Engine
from sqlalchemy.exc import SQLAlchemyError

from models.days import use_time_zone
from models.errors import BloomwheelError
from store.cache import SharedCache
from store.database import connect, sqlite_url
from store.upgrades import upgrade
from workflows.settings import Settings, from_environment

RELEASE = version("bloomwheel")


@dataclass(frozen=True, eq=False)
class Home:
    settings: Settings
    engine: Engine
    cache: SharedCache


def open_home(settings: Settings | None = None, must_exist: bool = False) -> Home:
    settings = settings or from_environment()
    use_time_zone(settings.time_zone)
    folder = settings.home.expanduser().absolute()
    url, redis_url = settings.database_url.get_secret_value(), settings.redis_url.get_secret_value()
    if must_exist and not (url or (folder / "bloomwheel.db").exists()):
        raise BloomwheelError(f"There is no Bloomwheel home at {folder}. Check BLOOMWHEEL_HOME.")
    try:
        if not (url and redis_url):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        engine = connect(url or sqlite_url(folder / "bloomwheel.db"))
        upgrade(engine, folder)
    except (OSError, SQLAlchemyError) as error:
        where, setting = ("database", "DATABASE_URL") if url else (f"home {folder}", "HOME")
        cause = " ".join(str(getattr(error, "orig", error)).split())
        raise BloomwheelError(
            f"Cannot open the {where}: {cause}. Check BLOOMWHEEL_{setting}."
        ) from None
    return Home(
        settings.model_copy(update={"home": folder}),
        engine,
        SharedCache(folder / "cache", redis_url),
    )
