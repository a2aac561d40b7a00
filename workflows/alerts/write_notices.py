"""Turn new results and changes of status into a notice for each recipient."""

from collections import defaultdict
from collections.abc import Sequence

from sqlalchemy import Connection

from models.alerts.notices import Notice, NoticeKind, Recipient
from models.alerts.site_status import SiteStatus
from store import sites
from store.alerts import outbox, recipients
from store.sites import Site
from workflows.alerts.notice_text import result_notice, status_notice
from workflows.alerts.recipients import everyone_told_of
from workflows.alerts.status_cache import remembered_status
from workflows.home import Home
from workflows.sites import write_site


def write_result_notices(home: Home) -> None:
    """Quick where there is nothing to do."""
    with home.engine.connect() as db:
        waiting = outbox.results_waiting_since(db)
        every = sites.all_sites(db) if waiting else []
    for site in every:
        if site.id in waiting:
            remembered_status(home, site)  # worked out now, so that the lock is held briefly
            _write(home, site.name)


def write_notices(home: Home) -> None:
    """Of results, and of every site whose status is no longer what its recipients were told."""
    write_result_notices(home)
    with home.engine.connect() as db:
        every = [
            (site, everyone_told_of(home, db, site), recipients.told_of(db, site))
            for site in sites.all_sites(db)
        ]
    for site, everyone, told in every:
        if everyone:
            site_status = remembered_status(home, site)
            if any(_to_know(site_status, told.get(each)) != told.get(each) for each in everyone):
                _write(home, site.name)


def _write(home: Home, name: str) -> None:
    """Under the write lock, so that the status is the latest and no other worker writes it too."""
    with write_site(home, name) as (db, site):
        everyone, reached = everyone_told_of(home, db, site), outbox.take_results(db, site)
        site_status, told = remembered_status(home, site), recipients.told_of(db, site)
        if reached:
            _add(db, site, result_notice(home.settings, site_status, reached), everyone)
            said = frozenset([*site_status.concerns, *(each.concern for each in reached)])
            kept = frozenset(site_status.old_concerns)
            told = {each: said | (told.get(each, said) & kept) for each in everyone}
        by_knowledge: dict[frozenset[str] | None, list[Recipient]] = defaultdict(list)
        for each in everyone:
            by_knowledge[told.get(each)].append(each)
        for known, group in by_knowledge.items():
            if (concerns := _to_know(site_status, known)) is None:
                continue
            before = known or frozenset()
            if concerns != before:
                begun, ended = concerns - before, before - concerns
                _add(db, site, status_notice(home.settings, site_status, begun, ended), group)
            for each in group:
                recipients.set_told(db, site, each, concerns)


def _to_know(site_status: SiteStatus, known: frozenset[str] | None) -> frozenset[str] | None:
    """A concern that rests on old data is no news, but neither has it ended.

    None while the site holds only old history, and the recipient has never been told of it.
    """
    if known is None and all(each.is_old(site_status.on) for each in site_status.measured):
        return None
    return frozenset(site_status.concerns) | (known or frozenset()) & set(site_status.old_concerns)


def _add(db: Connection, site: Site, notice: Notice, to: Sequence[Recipient]) -> None:
    """An all-clear that is still being retried must never arrive after a newer warning."""
    earlier = [each for each in outbox.open_deliveries(db, site) if each.recipient in to]
    outdated = [each for each in earlier if each.notice.kind is NoticeKind.STATUS]
    outbox.stop(db, outdated, "A newer notice replaced it.")
    outbox.hurry(db, earlier)
    outbox.add_notice(db, site, notice, to)
