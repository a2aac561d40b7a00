"""Fetch a site's gauges and weather from public services."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ingest import services
from ingest.text.cells import name_of
from ingest.values.batches import Batch
from models.daily_values import current_values, same_value
from models.days import YEAR, local_day, to_date, today
from models.errors import BloomwheelError, DatabaseDownError
from models.import_choices import Choices
from models.record import STALE_AFTER_DAYS
from store.data import records, sources
from store.data.records import ValueHistory
from store.data.sources import Feed
from store.database import now
from workflows.data.file_import import prepare, read_file
from workflows.data.import_log import File, store_batches
from workflows.home import Home
from workflows.sites import read_site, require_real, write_site
from workflows.typed_values import parse_past_day

USGS, OPEN_METEO = "USGS", "Open-Meteo"
MAX_FEEDS = 10
_NOTHING_NEW = "Nothing new."
_DEFAULT_YEARS = 10
_FIRST_WEATHER = "1940-01-01"
# Both services revise recent days, so those are asked for again.
_REVISED_DAYS = 30


@dataclass(frozen=True)
class Fetched:
    feed: str
    failed: bool
    message: str

    @property
    def brought_data(self) -> bool:
        return not self.failed and self.message != _NOTHING_NEW

    def __str__(self) -> str:
        return f"{self.feed}: {self.message}"


def feeds_of(home: Home, site_name: str) -> list[Feed]:
    with read_site(home, site_name) as (db, site):
        return sources.feeds_of(db, site)


def place_of(service: str, typed: str) -> str:
    if service not in (USGS, OPEN_METEO):
        raise BloomwheelError(f"A feed is from {USGS} or {OPEN_METEO}.")
    return services.usgs_gauge(typed) if service == USGS else services.coordinates(typed)


def add_feed(home: Home, site_name: str, service: str, place: str, since: str = "") -> None:
    """By default from the site's first sample, or ten years back if it has none."""
    place = place_of(service, place)
    with write_site(home, site_name) as (db, site):
        require_real(site)
        feeds = sources.feeds_of(db, site)
        if not since and any((each.service, each.place) == (service, place) for each in feeds):
            return
        if sum(each.place != place for each in feeds) >= MAX_FEEDS:
            raise BloomwheelError(f"A site can have {MAX_FEEDS} feeds. Remove one first.")
        starts = [int(each.sampled[0]) for each in records.load_record(db, site).values()]
        first = min(starts, default=today() - round(_DEFAULT_YEARS * YEAR)) - _REVISED_DAYS
        first = parse_past_day(since, "The first day") if since else first
        for other in feeds:
            if service == other.service == OPEN_METEO:
                sources.remove_feed(db, site, service, other.place)  # a site has one weather
        sources.put_feed(db, site, Feed(service, place, first))


def remove_feed(home: Home, site_name: str, service: str, place: str) -> None:
    """What it has already brought in stays."""
    with write_site(home, site_name) as (db, site):
        sources.remove_feed(db, site, service, place)


def fetch_feeds(
    home: Home, site_name: str, progress: Callable[[int, int], None] = lambda done, total: None
) -> list[Fetched]:
    """Each feed is one import. A feed that fails is reported, and does not stop the others."""
    feeds, outcomes = feeds_of(home, site_name), []
    for done, feed in enumerate(feeds):
        progress(done, len(feeds))
        try:
            feed = _fetch(home, site_name, feed)
        except DatabaseDownError:
            raise
        except BloomwheelError as error:
            feed = replace(feed, failed=True, message=str(error))
        with write_site(home, site_name) as (db, site):
            if any(each.place == feed.place for each in sources.feeds_of(db, site)):
                sources.put_feed(db, site, replace(feed, tried_at=now()))
        outcomes.append(Fetched(title_of(feed), feed.failed, feed.message))
    return outcomes


def fetch_job(home: Home, progress: Callable[[int, int], None], site: str) -> str:
    outcomes = fetch_feeds(home, site, progress)
    if failed := [each.feed for each in outcomes if each.failed]:
        raise BloomwheelError(f"Nothing came from {' or '.join(failed)}. The reason is below.")
    return "The feeds are up to date."


def title_of(feed: Feed) -> str:
    return feed.place if feed.service == USGS else f"{feed.service} at {feed.place}"


def _fetch(home: Home, site_name: str, feed: Feed) -> Feed:
    # Today is not over, so its totals would be forecasts.
    last = to_date(today() - 1)
    first = to_date(max(feed.since, (feed.fetched_to or feed.since) - _REVISED_DAYS))
    first = min(first, last)
    if feed.service == USGS:
        content = services.usgs_daily(home.settings.usgs_url, feed.place, first, last)
    else:
        first = max(first, first.fromisoformat(_FIRST_WEATHER))
        content = services.open_meteo_daily(home.settings.open_meteo_url, feed.place, first, last)
    if not content:
        if feed.fetched_to is None:
            raise BloomwheelError(
                f"It has no daily values from {first} to {last}. Check the place."
            )
        return replace(feed, failed=False, message=f"No values from {first} to {last}.")
    file = File(f"{title_of(feed)}.{'csv' if feed.service == USGS else 'json'}", content)
    readings = read_file(file, Choices())
    # A gauge is a place of its own, and modelled weather is no correction of a weather station.
    source = feed.place.replace("-", " ") if feed.service == USGS else feed.service
    plain = prepare(file, readings, Choices(), []).understood.batches
    batches = [_from(source, batch) for batch in plain]
    reached = max(int(batch.contribution.values["sampled"][-1]) for batch in batches)
    with write_site(home, site_name) as (db, site):
        stored = records.histories_of(db, site, *(batch.variable.name for batch in batches))
        batches = [_dated(batch, stored.get(batch.variable), feed) for batch in batches]
        done = store_batches(db, site, file, batches, None, "")
    message = _NOTHING_NEW if done.repeated else f"{done}."
    return replace(feed, fetched_to=reached, failed=False, message=message)


def _from(source: str, batch: Batch) -> Batch:
    own = batch.variable
    name, label = f"{own.name}_{name_of(source)}", f"{own.label} ({source})"
    return replace(batch, variable=replace(own, name=name, label=label))


def _dated(batch: Batch, history: ValueHistory | None, feed: Feed) -> Batch:
    """New days were known as far behind as the service now runs, and revisions only today."""
    values = batch.contribution.values.copy()
    behind = today() - values["sampled"][-1]
    # A series that stopped long ago says nothing of its delay. A day's value needs the day to end.
    values["reported"] = values["sampled"] + (behind if behind <= STALE_AFTER_DAYS else 1)
    if history:
        if feed.tried_at:  # they were not there then
            values["reported"] = values["reported"].clip(local_day(feed.tried_at) + 1, today())
        known = current_values(history.values)
        _, here, there = np.intersect1d(values["sampled"], known["sampled"], return_indices=True)
        unchanged = same_value(known[there], values[here])
        values["reported"][here] = np.where(unchanged, known["reported"][there], today())
    return replace(batch, contribution=replace(batch.contribution, values=values))
