"""Issue a forecast into the permanent record, note decisions against it, and open it again."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from sqlalchemy import Connection

from models.days import now, to_day, today
from models.errors import ConflictError, NotFoundError
from models.forecast.summary import summary_for
from models.site_log import Entry, Kind
from store import issued, site_log, sites
from store.forecast import edit_log, versions
from store.forecast.versions import Version
from store.issued import Issued
from store.schema import LAST_ID
from workflows.forecast.caveats import is_out_of_date
from workflows.forecast.open_site import ModelAndData, OpenSite, model_of, open_site
from workflows.home import Home
from workflows.issued.draft import Draft, draft_of, fingerprint
from workflows.sites import changing_sites, read_site, require_in_use, write_site
from workflows.typed_values import MAX_TEXT, parse_name, parse_text


def draft_briefing(home: Home, name: str, recommendation: str = "") -> Issued:
    """Return what issuing would freeze now. It has no id or author yet."""
    text = recommendation.replace("\r\n", "\n").strip()[:MAX_TEXT]
    return replace(draft_of(home, name).issued, recommendation=text)


def issue(
    home: Home, name: str, author: str, recommendation: str = "", seen: str | None = None
) -> int:
    """Issue a new briefing, and return its id. `seen` is the fingerprint that was read."""
    return issue_together(home, {name: seen}, author, recommendation)[0]


def issue_together(
    home: Home,
    seen: Mapping[str, str | None],
    author: str,
    recommendation: str,
    for_lake: bool = False,
) -> list[int]:
    """Issue the briefings of all the sites in `seen`, or none of them."""
    author = parse_name(author)
    recommendation = recommendation.strip() and parse_text(recommendation, "a recommendation")
    drafts = {name: draft_of(home, name) for name in seen}
    if any(seen[name] not in (None, each.issued.fingerprint) for name, each in drafts.items()):
        raise ConflictError(
            "The briefing changed while you were reading. This is the new one: check it, and "
            "issue again."
        )
    with changing_sites(home) as db:
        numbers = [_store(db, each, author, recommendation) for each in drafts.values()]
        if for_lake:
            issued.mark_issued_together(db, numbers)
        return numbers


def issue_if_changed(home: Home, name: str, author: str) -> int | None:
    """Issue a briefing when the numbers, status or cautions differ from the last one issued, by
    anyone.

    A site's first forecast waits for current data, so that importing old history issues nothing.
    """
    open_site(home, name)  # raises where the site has no model, or it cannot be opened
    draft = draft_of(home, name)
    if not draft.forecasts:
        return None
    main = draft.forecasts[0]
    with changing_sites(home) as db:
        last = issued.last_issued(db, main.site.site)
        if last is None and is_out_of_date(main.forecast, today()):
            return None
        # Worked out again, so that it compares with a forecast issued by any release.
        if last and fingerprint(last.briefing, last.revision) == draft.issued.fingerprint:
            return None
        return _store(db, draft, author, "")


def _store(db: Connection, draft: Draft, author: str, recommendation: str) -> int:
    site = require_in_use(draft.site)
    sites.mark_changed(db, site)
    signed = replace(draft.issued, author=author, recommendation=recommendation)
    return issued.add_issued(db, site, signed, draft.snapshot)


def find_issued(home: Home, name: str, number: int) -> tuple[Issued, list[Entry]]:
    with read_site(home, name) as (db, site):
        found = issued.find_issued(db, site, number) if 0 < number <= LAST_ID else None
        if found:
            return found, [e for e in site_log.decisions_of(db, site) if e.issued_id == number]
    raise NotFoundError(f"{name} has no issued forecast {number}.")


def note_decision(home: Home, name: str, number: int, author: str, text: str) -> None:
    find_issued(home, name, number)
    author, text = parse_name(author), parse_text(text, "the decision")
    with write_site(home, name) as (db, site):
        site_log.add(db, site.id, Entry(now(), Kind.DECIDED, author, text, issued_id=number))


def open_issued(home: Home, name: str, number: int, target: str = "") -> OpenSite:
    """Open an issued forecast exactly as it was: its model, inputs, edits and levels."""
    found, _ = find_issued(home, name, number)
    summary = summary_for(found.summaries, target)
    if summary is None:
        raise NotFoundError(f'Issued forecast {number} has no forecast of "{target:.80}".')
    with read_site(home, name) as (db, site):
        version = versions.numbered_version(db, site, summary.model_version)
        assert version is not None
        log = edit_log.entries_of(db, site, version.forecast)
    model_and_data = _frozen_model_and_data(home, version, number, to_day(summary.as_of))
    by_then = tuple(each for each in log if each.revision <= found.revision)
    return OpenSite(
        site, model_and_data, found.briefing.site_status.levels, by_then, is_current=False
    )


@lru_cache(4)
def _frozen_model_and_data(home: Home, version: Version, number: int, day: int) -> ModelAndData:
    with home.engine.connect() as db:
        snapshot, model = issued.load_snapshot(db, number), model_of(db, version)
    snapshot = snapshot.others.get(version.target, snapshot)
    inputs = {
        horizon: replace(each, scale=model.meta_ensembles[horizon].scale)
        for horizon, each in snapshot.inputs_by_horizon.items()
    }
    return ModelAndData(version, model, snapshot.record, frozen=(day, inputs))
