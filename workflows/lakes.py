"""Put a site in a lake, and find a lake's sites."""

from collections.abc import Sequence

from sqlalchemy import Connection

from models.errors import BloomwheelError, NotFoundError
from store import sites
from store.alerts import levels
from store.sites import Site
from workflows.home import Home
from workflows.site_log import logging_levels
from workflows.sites import add_site, changing_sites, require_site_name, write_site
from workflows.writes import require_unchanged

MAX_SITES = 30  # in one lake


def lake_names(home: Home) -> list[str]:
    with home.engine.connect() as db:
        return sorted({site.lake for site in sites.all_sites(db) if site.lake})


def chart_order(name: str, is_intake: bool) -> tuple[bool, str]:
    """Intakes first, then by name, so that a site has one colour on each of a lake's pages."""
    return not is_intake, name


def sites_of_lake(home: Home, lake: str) -> list[Site]:
    with home.engine.connect() as db:
        found = sites.sites_of_lake(db, lake)
    if not found:
        raise NotFoundError(f'There is no lake "{lake:.80}". A site joins one in its Settings.')
    return found


def described(site: Site) -> list[str]:
    if not site.lake:
        return []
    return [f"in {site.lake}", "an intake"] if site.is_intake else [f"in {site.lake}"]


def create_site_in(home: Home, name: str, lake: str) -> None:
    with changing_sites(home) as db:
        join_lake(db, add_site(db, name), lake, is_intake=False)


def set_lake(
    home: Home,
    name: str,
    lake: str,
    is_intake: bool,
    seen: Sequence[str] | None = None,
    author: str = "",
) -> None:
    with write_site(home, name) as (db, site):
        require_unchanged(seen, described(site))
        join_lake(db, site, lake, is_intake, author)


def join_lake(db: Connection, site: Site, typed: str, is_intake: bool, author: str = "") -> Site:
    """An empty name takes it out of its lake. A site that leaves keeps that lake's levels."""
    every = sites.all_sites(db)
    lake = " ".join(typed.split()) or None
    if lake:
        require_site_name(lake, "lake")
        spellings = {
            each.lake.casefold(): each.lake for each in every if each.lake and each.id != site.id
        }
        lake = spellings.get(lake.casefold(), lake)
        _require_room(
            site, lake, [each for each in every if each.lake == lake and each.id != site.id]
        )
    if (lake, is_intake) == (site.lake, site.is_intake):
        return site
    with logging_levels(db, [site], author):
        if site.lake and lake != site.lake:
            levels.replace_levels(db, site, levels.levels_of(db, site))
            if not sites.neighbours_of(db, site):
                levels.replace_levels_of_lake(db, site.lake, [])
        return sites.place_site(db, site, lake, is_intake and bool(lake))


def _require_room(site: Site, lake: str, others: Sequence[Site]) -> None:
    if any(each.simulated != site.simulated for each in others):
        raise BloomwheelError(
            f"{lake} cannot hold both simulated and real sites. Use another name."
        )
    if len(others) >= MAX_SITES:
        raise BloomwheelError(f"A lake has up to {MAX_SITES} sites.")
