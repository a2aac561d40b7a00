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
from store.data import imports
from store.database import writing
from store.sites import Site
from workflows.consent import person_acting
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
    """Give the transaction of `changing_sites`, and the site."""
    with changing_sites(home) as db:
        yield db, require_site(db, name)


@contextmanager
def changing_sites(home: Home) -> Iterator[Connection]:
    """Give one transaction that holds the write lock. Every change to a site is made in one.

    Before it commits, the alarms of each site that it has changed are worked out again. That can
    raise `WouldEndAlarms`, which undoes it all.
    """
    with writing(home.engine) as db:
        before, last_import = sites.stamps(db), imports.last_import_id(db)
        yield db
        if changed := [
            name for name, stamp in sites.stamps(db).items() if stamp != before.get(name)
        ]:
            # Alarms read everything else, so this is the one import that runs upward.
            from workflows.alerts.keep_alarms import keep_alarms

            # New results end alarms by themselves, and need nobody's consent.
            is_import = imports.last_import_id(db) != last_import
            keep_alarms(home, db, changed, None if is_import else person_acting())


def site_named(home: Home, name: str) -> Site:
    with read_site(home, name) as (_, site):
        return site
