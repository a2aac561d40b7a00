"""Rename a site, remove it, or archive one whose permanent record must stay readable."""

from dataclasses import dataclass

from sqlalchemy import Connection

from models import words
from models.days import now
from models.errors import BloomwheelError
from models.site_log import Kind
from store import issued, jobs, site_log, sites
from store.admin.accounts import keys_following
from store.alerts import alarms, recipients
from store.data import imports, records
from store.data.lake_records import shared_with
from store.forecast import versions
from store.site_removal import remove_site
from store.sites import Site
from workflows.alerts.answer_alarms import end_every_alarm
from workflows.consent import acting
from workflows.home import Home
from workflows.places.moves import move_site
from workflows.sites import (
    changing_sites,
    former_names_of,
    read_site,
    require_free_name,
    require_site,
    write_site,
)


@dataclass(frozen=True)
class Removal:
    """What removing a site would do."""

    site: Site
    former_names: list[str]
    is_archived: bool  # it has a permanent record, so it is kept to be read
    holds: list[str]  # such as "3 imports"
    open_alarms: list[str]
    readers: list[str]  # the sites that would lose its weather or flow


def rename_site(home: Home, name: str, typed: str, author: str = "") -> str:
    """Give a site a new name, and return that. Its links, embeds and files follow it."""
    new = " ".join(typed.split())
    with changing_sites(home) as db:
        site = require_site(db, name)
        if new != site.name:
            require_free_name(db, new, site)
            sites.forget_name(db, site, new)
            sites.keep_former_name(db, site)
            with keys_following(db, site.name, new):
                sites.change_site(db, site, name=new)
            site_log.note(db, site, Kind.SETTINGS, author, f"{site.name} was renamed {new}.")
    return new


def free_former_name(home: Home, name: str, former: str) -> None:
    """Stop a former name from leading to the site, so that another can take it."""
    with changing_sites(home) as db:
        sites.forget_name(db, require_site(db, name), former)


def removal_of(home: Home, name: str) -> Removal:
    with read_site(home, name) as (db, site):
        return _removal(db, site)


def remove_or_archive(home: Home, name: str, typed: str, author: str = "") -> Removal:
    """Remove a site, or archive it if it has a permanent record. `typed` is its name again."""
    with acting(None), write_site(home, name) as (db, site):
        if " ".join(typed.split()).casefold() not in (site.name.casefold(), name.casefold()):
            raise BloomwheelError(f'To remove the site, type its name: "{site.name}".')
        removal = _removal(db, site)
        for job in jobs.open_jobs(db):
            if job.site_id == site.id:
                jobs.change_job(
                    db, job, state=jobs.State.CANCELLED, message="The site was removed."
                )
        move_site(home, db, site, "", False, author)
        site = require_site(db, site.name)
        if removal.is_archived:
            end_every_alarm(db, site, author or "A command", "The site has been archived.")
            site_log.note(db, site, Kind.SETTINGS, author, f"{site.name} was archived.")
            sites.change_site(db, site, archived_at=now())
        else:
            remove_site(db, site)
    return removal


def restore_site(home: Home, name: str, author: str = "") -> None:
    """Put an archived site back in use. It stands alone until it joins a lake again."""
    with acting(None), changing_sites(home) as db:
        site = require_site(db, name)
        if site.archived_at:
            sites.change_site(db, site, archived_at=None)
            site_log.note(db, site, Kind.SETTINGS, author, f"{site.name} was put back in use.")


def _removal(db: Connection, site: Site) -> Removal:
    kept = {"issued briefing": issued.count_at(db, site), "alarm": alarms.count_at(db, site)}
    counts = {
        "import": len(imports.imports_of(db, site)),
        "variable": len(records.variables_of(db, site)),
        "forecast": len(versions.current_versions(db, site)),
        "recipient": sum(
            len(recipients.recipients_of(db, site, second)) for second in (False, True)
        ),
    }
    return Removal(
        site=site,
        former_names=former_names_of(db, site),
        is_archived=any(kept.values()),
        holds=[words.count(count, noun) for noun, count in (counts | kept).items() if count],
        open_alarms=[alarm.headline for alarm in alarms.live(db, site) if not alarm.ended],
        readers=[
            o.name for o in sites.neighbours_of(db, site) if site in shared_with(db, o).values()
        ],
    )
