"""Move a site into a lake or out of one, after showing what that changes at each site."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from sqlalchemy import Connection

from models import words
from models.errors import ConflictError
from models.forecast.target import HORIZONS
from models.site_log import Kind
from store import lakes, site_log, sites
from store.database import writing
from store.sites import Site
from workflows.alerts.keep_alarms import catch_up, keep_alarms
from workflows.forecast.every_forecast import Latest, latest_at
from workflows.forecast.targets import targets_at
from workflows.home import Home
from workflows.lakes import join_lake, require_lake
from workflows.sites import (
    changing_sites,
    require_in_use,
    require_site,
    require_site_name,
    write_site,
)
from workflows.writes import require_unchanged


def described(site: Site) -> list[str]:
    if not site.lake:
        return []
    return [f"in {site.lake}", "an intake"] if site.is_intake else [f"in {site.lake}"]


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
        move_site(home, db, site, lake, is_intake, author)


def preview_move(home: Home, name: str, lake: str) -> dict[str, list[str]]:
    """Return what each site's log would say of the move, by site. Nothing is stored."""
    catch_up(home)
    with writing(home.engine) as db:
        site, last = require_in_use(require_site(db, name)), site_log.last_id(db)
        affected = move_site(home, db, site, lake, site.is_intake, "")
        keep_alarms(home, db, [other.name for other in affected], None)
        said = {o.name: [entry.text for entry in site_log.after(db, o, last)] for o in affected}
        db.get_transaction().rollback()  # type: ignore[union-attr]
    return {name: texts for name, texts in said.items() if texts}


def move_site(
    home: Home, db: Connection, site: Site, lake: str, is_intake: bool, author: str
) -> list[Site]:
    """Move a site, and log how that moves each forecast. Return the sites that it can affect."""
    joined = lakes.find_lake(db, " ".join(lake.split()))
    others = [
        *sites.neighbours_of(db, site),
        *sites.sites_of_lake(db, joined.id if joined else None),
    ]
    affected = list({other.id: other for other in (site, *others)}.values())
    with _logging_forecasts(home, db, affected, author):
        join_lake(db, site, lake, is_intake, author)
    return affected


def rename_lake(home: Home, name: str, typed: str, author: str = "") -> str:
    """Give a lake a new name, and return that. Links to the old one go on working."""
    new = " ".join(typed.split())
    require_site_name(new, "lake")
    with changing_sites(home) as db:
        lake = require_lake(db, name)
        if any(
            o.id != lake.id and o.name.casefold() == new.casefold() for o in lakes.all_lakes(db)
        ):
            raise ConflictError(f'There is already a lake called "{new}". Its sites can join that.')
        if new != lake.name:
            lakes.rename_lake(db, lake, new)
            for site in sites.sites_of_lake(db, lake.id):
                site_log.note(db, site, Kind.SETTINGS, author, f"{lake.name} was renamed {new}.")
    return new


@contextmanager
def _logging_forecasts(
    home: Home, db: Connection, affected: Sequence[Site], author: str
) -> Iterator[None]:
    def peaks() -> dict[tuple[int, str], str]:
        current = filter(None, (sites.site_by_id(db, site.id) for site in affected))
        return {
            (site.id, target.label): words.amount(
                latest.forecast.outlooks[min(HORIZONS)].forecast, target
            )
            for site in current
            for target in targets_at(db, site)
            if isinstance(latest := latest_at(home, db, site, target.name), Latest)
        }

    before, by_id = peaks(), {site.id: site for site in affected}
    yield
    after = peaks()
    for (key, label), was in before.items():
        if (now := after.get((key, label), "none")) != was:
            sites.mark_changed(db, by_id[key])
            text = f"Its {min(HORIZONS)}-day forecast of {label} moves from {was} to {now}."
            site_log.note(db, by_id[key], Kind.SETTINGS, author, text)
