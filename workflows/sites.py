"""Create sites, and find one to read or write."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection
from sqlalchemy.exc import OperationalError

from models.errors import BloomwheelError, ConflictError, NotFoundError
from models.words import listed
from store import sites
from store.data import imports
from store.database import writing
from store.sites import Site
from workflows.consent import person_acting
from workflows.home import Home

# What a read raises while the database is down. A write raises `DatabaseDownError`.
ReadOutage = OperationalError


def site_names(home: Home, archived: bool = False) -> list[str]:
    with home.engine.connect() as db:
        return [site.name for site in sites.all_sites(db, archived)]


def former_names_of(db: Connection, site: Site) -> list[str]:
    return [name for name, key in sites.names_had(db).items() if key == site.id]


def find_site(home: Home, name: str) -> Site | None:
    """Return the site that has this name, or that had it."""
    with home.engine.connect() as db:
        return sites.find_site(db, name)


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
    require_free_name(db, name)
    return sites.add_site(db, name, simulated=False)


def require_free_name(db: Connection, name: str, for_site: Site | None = None) -> None:
    """Refuse a name that another site has or had, since its files and links still lead there."""
    require_site_name(name)
    every = {site.id: site for site in (*sites.all_sites(db), *sites.all_sites(db, archived=True))}
    owners = {site.name: key for key, site in every.items()} | sites.names_had(db)
    for taken, other in ((taken, every[key]) for taken, key in owners.items()):
        if taken.casefold() != name.casefold() or (for_site and other.id == for_site.id):
            continue
        if taken != other.name:
            raise ConflictError(
                f'"{taken}" is a former name of {other.name}. Choose another, or free it in that '
                "site's settings."
            )
        kind = "an archived site" if other.archived_at else "a site"
        raise ConflictError(f'There is already {kind} called "{taken}". Choose another name.')


def require_site_name(name: str, what: str = "site") -> None:
    """Refuse a name that a site cannot have.

    It is also part of an address, and names a watched folder.
    """
    plain = "".join("a" if unicodedata.category(each) in ("Mn", "Mc") else each for each in name)
    if not re.fullmatch(r"\w[\w .,'’()&+–-]{0,62}(?<![ .])", plain):
        raise BloomwheelError(
            f'"{name:.80}" cannot be a {what} name. Use up to 63 letters, digits, spaces and '
            "the marks . , ' ( ) & + -, starting with a letter or digit."
        )


def require_in_use(site: Site) -> Site:
    if site.archived_at:
        raise ConflictError(f"{site.name} is archived, and can only be read. Restore it first.")
    return site


def require_real(site: Site) -> Site:
    require_in_use(site)
    if site.simulated:
        raise BloomwheelError(
            f"{site.name} is a simulated demo site. Import real data under another name."
        )
    return site


@contextmanager
def read_site(home: Home, name: str) -> Iterator[tuple[Connection, Site]]:
    """Yield a connection that reads from one moment, and the site."""
    with home.engine.connect() as db:
        yield db, require_site(db, name)


@contextmanager
def write_site(home: Home, name: str) -> Iterator[tuple[Connection, Site]]:
    """Give the transaction of `changing_sites`, and the site."""
    with changing_sites(home) as db:
        yield db, require_in_use(require_site(db, name))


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
