"""Put a site in a lake, and find a lake and its sites."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from models import words
from models.derived import Derived
from models.errors import BloomwheelError, NotFoundError
from models.record import Variable
from models.site_log import Kind
from store import lakes, site_log, sites
from store.alerts import levels
from store.alerts.levels import LevelOrigin
from store.data import derived, records
from store.data.lake_records import shared_with
from store.forecast import versions
from store.lakes import Lake
from store.site_removal import remove_lake_if_empty
from store.sites import Site
from workflows.home import Home
from workflows.site_log import logging_levels
from workflows.sites import add_site, changing_sites, require_site_name

MAX_SITES = 30  # in one lake


def lake_names(home: Home) -> list[str]:
    with home.engine.connect() as db:
        return [lake.name for lake in lakes.all_lakes(db)]


def find_lake(home: Home, name: str) -> Lake | None:
    with home.engine.connect() as db:
        return lakes.find_lake(db, name)


def require_lake(db: Connection, name: str) -> Lake:
    if lake := lakes.find_lake(db, name):
        return lake
    raise NotFoundError(f'There is no lake "{name:.80}". A site joins one in its settings.')


def sites_of_lake(home: Home, name: str) -> list[Site]:
    """Return a lake's sites in the order of their colours: intakes first, then by name."""
    with home.engine.connect() as db:
        own = sites.sites_of_lake(db, require_lake(db, name).id)
    return sorted(own, key=lambda site: (not site.is_intake, site.name))


def common_variables(db: Connection, lake_id: int | None) -> list[Variable]:
    """Return those that a lake keeps in one name and unit: what it judges, adds up or forecasts."""
    common = lakes.variables_of_lake(db, lake_id)
    for site in sites.sites_of_lake(db, lake_id):
        targets = {version.target for version in versions.current_versions(db, site)}
        for variable in records.variables_of(db, site):
            if variable.name in targets:
                common.setdefault(variable.name, variable)
    return list(common.values())


def create_site_in(home: Home, name: str, lake: str, author: str = "") -> None:
    with changing_sites(home) as db:
        join_lake(db, add_site(db, name), lake, False, author)


def join_lake(db: Connection, site: Site, typed: str, is_intake: bool, author: str = "") -> Site:
    """Move a site to a lake, which is made if it is new. An empty name takes it out of its own."""
    name = " ".join(typed.split())
    lake = lakes.find_lake(db, name) if name else None
    if name and not lake:
        require_site_name(name, "lake")
        lake = lakes.add_lake(db, name)
    lake_id = lake.id if lake else None
    if lake_id == site.lake_id:
        is_intake = is_intake and bool(lake)
        return (
            site
            if is_intake == site.is_intake
            else sites.change_site(db, site, is_intake=is_intake)
        )

    joining = sites.sites_of_lake(db, lake_id)
    if lake:
        _require_room(site, lake, joining)
    affected, left = [site, *sites.neighbours_of(db, site), *joining], site.lake_id
    moves = [f"left {site.lake}"] * bool(left) + ([f"joined {lake.name}"] if lake else [])
    for other in affected:
        site_log.note(db, other, Kind.SETTINGS, author, f"{site.name} {' and '.join(moves)}.")
    with logging_levels(db, affected, author), _logging_what_is_shared(db, affected, author):
        _keep_what_it_followed(db, site)
        site = sites.change_site(db, site, lake_id=lake_id, is_intake=is_intake and bool(lake))
        if lake:
            _follow(db, site, lake, is_first=not joining)
        remove_lake_if_empty(db, left)
    return site


def _keep_what_it_followed(db: Connection, site: Site) -> None:
    """Give a site that leaves its lake copies of the levels and totals, to lose no alarm."""
    own = levels.own_levels_of(db, site)
    kept = {level: own.get(level, LevelOrigin.KEPT) for level in levels.levels_of(db, site)}
    in_force, held = derived.derived_of(db, site), records.every_variable_of(db, site)
    levels.replace_levels(db, site, kept)
    for total in (total for total in in_force if total.variable in held):
        derived.put_derived(db, site, total)


def _follow(db: Connection, site: Site, lake: Lake, is_first: bool) -> None:
    """Drop the copies that the lake now stands for. A new lake starts with those copies."""
    for total in derived.totals_from_lake(db, site):
        if total in derived.own_derived_of(db, site):
            derived.remove_derived(db, site, total.variable.name)
    own = levels.own_levels_of(db, site)
    variables = {variable.name: variable for variable in records.every_variable_of(db, site)}
    kept = [
        e for e, origin in own.items() if origin is LevelOrigin.KEPT and e.variable in variables
    ]
    if is_first and kept:
        levels.replace_levels_of_lake(db, lake.id, kept, variables)
        for total in derived.own_derived_of(db, site):
            if any(level.variable == total.variable.name for level in kept):
                share_total(db, site, total)
    drop_copies(db, site)


def share_total(db: Connection, site: Site, total: Derived) -> None:
    """Make one of a site's totals its lake's."""
    assert site.lake_id
    parts = [
        variable for variable in records.variables_of(db, site) if variable.name in total.parts
    ]
    lakes.put_variables(db, site.lake_id, [total.variable, *parts])
    derived.put_lake_total(db, site.lake_id, total)
    derived.remove_derived(db, site, total.variable.name)


def drop_copies(db: Connection, site: Site) -> None:
    """Remove the own levels that a site's lake stands for: those kept from a lake, or the same."""
    own, followed = levels.own_levels_of(db, site), levels.from_lake(db, site).values()
    of_lake = [level for at_site in followed for level in at_site]

    def is_copy(variable: str) -> bool:
        ours = {level: origin for level, origin in own.items() if level.variable == variable}
        theirs = {level for level in of_lake if level.variable == variable}
        return bool(theirs) and (set(ours) == theirs or set(ours.values()) == {LevelOrigin.KEPT})

    levels.replace_levels(db, site, {e: o for e, o in own.items() if not is_copy(e.variable)})


@contextmanager
def _logging_what_is_shared(
    db: Connection, affected: Sequence[Site], author: str
) -> Iterator[None]:
    """Log the weather, flow and totals that the block gives to each site, or takes from it."""

    def taken_by(site: Site) -> dict[str, str]:
        by_source: dict[str, list[str]] = {}
        for variable, source in shared_with(db, site).items():
            by_source.setdefault(source.name, []).append(variable.label)
        taken = {
            f"{words.listed(labels)} from {name}": "reads" for name, labels in by_source.items()
        }
        totals = (total.variable.label for total in derived.derived_of(db, site))
        return taken | {f"the total “{label}”": "has" for label in totals}

    before = {site.id: taken_by(site) for site in affected}
    yield
    for site in filter(None, (sites.site_by_id(db, key) for key in before)):
        was, has = before[site.id], taken_by(site)
        changes = [f"It no longer {verb} {what}." for what, verb in was.items() if what not in has]
        changes += [f"It now {verb} {what}." for what, verb in has.items() if what not in was]
        if changes:
            site_log.note(db, site, Kind.SETTINGS, author, " ".join(changes))


def _require_room(site: Site, lake: Lake, others: Sequence[Site]) -> None:
    if any(other.simulated != site.simulated for other in others):
        raise BloomwheelError(
            f"{lake.name} cannot hold both simulated and real sites. Use another name."
        )
    if len(others) >= MAX_SITES:
        raise BloomwheelError(f"A lake has up to {MAX_SITES} sites.")
