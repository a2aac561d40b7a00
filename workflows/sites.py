"""Create sites, and find one to read or write."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from models.errors import BloomwheelError, ConflictError, NotFoundError
from models.explain.words import listed
from store import sites
from store.database import writing
from store.sites import Site
from workflows.home import Home

# What a read raises while the database is down. A write raises `DatabaseDownError`.
ReadOutage = OperationalError


def site_names(home: Home) -> list[str]:
    with home.engine.connect() as db:
        return [site.name for site in sites.all_sites(db)]


def require_site(db: Connection, name: str) -> Site:
    if site := sites.find_site(db, name):
        return site
    names = [site.name for site in sites.all_sites(db)]
    known = f"The sites are {listed(names, 20)}." if names else "There are no sites yet."
    raise NotFoundError(f'There is no site "{name}". {known} Check the name, or add it.')


def create_site(home: Home, name: str) -> None:
    with writing(home.engine) as db:
        add_site(db, name)


def add_site(db: Connection, name: str) -> Site:
    require_site_name(name)
    if any(site.name.casefold() == name.casefold() for site in sites.all_sites(db)):
        raise ConflictError(f'There is already a site called "{name}". Choose another name.')
    return sites.add_site(db, name, simulated=False)


def require_site_name(name: str, what: str = "site") -> None:
    """A site's name is also part of its address, and the name of its watched folder."""
    plain = "".join("a" if unicodedata.category(each) in ("Mn", "Mc") else each for each in name)
    if not re.fullmatch(r"\w[\w .,'’()&+–-]{0,62}(?<![ .])", plain):
        raise BloomwheelError(
            f'"{name:.80}" cannot be a {what} name. Use up to 63 letters, digits, spaces and '
            "the marks . , ' ( ) & + -, starting with a letter or digit."
        )


def require_real(site: Site) -> Site:
    if site.simulated:
        raise BloomwheelError(
            f"{site.name} is a simulated demo site. Import real data under another name."
        )
    return site


@contextmanager
def read_site(home: Home, name: str) -> Iterator[tuple[Connection, Site]]:
    """A connection that reads from one moment, and the site."""
    with home.engine.connect() as db:
        yield db, require_site(db, name)


@contextmanager
def write_site(home: Home, name: str) -> Iterator[tuple[Connection, Site]]:
    """One transaction that holds the write lock, and the site."""
    with writing(home.engine) as db:
        yield db, require_site(db, name)


def site_named(home: Home, name: str) -> Site:
    with read_site(home, name) as (_, site):
        return site
