"""Fetch a site's gauges and weather from public services."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ingest import services
from ingest.values.batches import Batch
from models.arrays import Ints
from models.daily_values import Contribution, current_values, same_value
from models.days import YEAR, local_day, now, to_date, today
from models.errors import BloomwheelError, ConflictError, DatabaseDownError
from models.import_choices import Choices
from models.measures.names import name_of
from models.progress import Progress, ignore_progress
from models.record import STALE_AFTER_DAYS, Variable
from store.data import records, sources
from store.data.records import ValueHistory
from store.data.sources import Feed
from workflows.data.files.file_import import prepare, read_file
from workflows.data.import_log import File, FileNotes, store_batches
from workflows.data.merging import in_unit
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


def add_feed(
    home: Home, site_name: str, service: str, place: str, since: str = "", replacing: bool = False
) -> None:
    """Add a feed, by default from the site's first sample, or ten years back if it has none.

    A site has one weather, and another place takes over only when `replacing`.
    """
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
            if service == other.service == OPEN_METEO and other.place != place:
                if not replacing:
                    raise ConflictError(
                        f"This site has the weather at {other.place}, and another place's would "
                        "replace its values. To do that, remove that feed first.",
                        by_command="Or use --replace.",
                    )
                sources.remove_feed(db, site, service, other.place)
        series = next((each.series for each in feeds if each.place == place), None)
        sources.put_feed(db, site, Feed(service, place, first, series=series))


def remove_feed(home: Home, site_name: str, service: str, place: str) -> None:
    """Remove a feed. What it has already brought in stays."""
    with write_site(home, site_name) as (db, site):
        sources.remove_feed(db, site, service, place)


def fetch_feeds(home: Home, site_name: str, progress: Progress = ignore_progress) -> list[Fetched]:
    """Fetch a site's feeds.

    Each feed is one import. A feed that fails is reported, and does not stop the others.
    """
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


def fetch_job(home: Home, progress: Progress, site: str) -> str:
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
        named = {**_sensors_named(home, site_name), **(feed.series or {})}
        content, named = services.usgs_daily(home.settings.usgs_url, feed.place, first, last, named)
        feed = replace(feed, series=named)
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
    understood = prepare(file, readings, Choices(), []).understood
    batches = [_from(source, batch) for batch in understood.batches]
    reached = max(int(batch.contribution.values["sampled"][-1]) for batch in batches)
    with write_site(home, site_name) as (db, site):
        merged = {old.name: into for old, into in records.merged_variables_of(db, site).items()}
        by_name = {each.name: each for each in records.variables_of(db, site)}
        batches = [_into(by_name.get(merged.get(each.variable.name, "")), each) for each in batches]
        stored = records.histories_of(db, site, *(batch.variable.name for batch in batches))
        batches = [_dated(batch, stored.get(batch.variable), feed) for batch in batches]
        notes = FileNotes(tuple(map(str, understood.left_out)), understood.doubts)
        done = store_batches(db, site, file, batches, None, "", notes)
    message = _NOTHING_NEW if done.repeated else f"{done}."
    return replace(feed, fetched_to=reached, failed=False, message=message)


def _sensors_named(home: Home, site_name: str) -> dict[str, str]:
    """Return the series that already have a variable of their own."""
    with read_site(home, site_name) as (db, site):
        names = " ".join(each.name for each in records.variables_of(db, site))
    return {series: f"sensor {series}" for series in re.findall("_sensor_([^_]+)", names)}


def _into(merged_into: Variable | None, batch: Batch) -> Batch:
    if not merged_into:
        return batch
    given = in_unit(batch.contribution, batch.variable.unit, merged_into.unit)
    return replace(batch, variable=merged_into, contribution=given)


def _from(source: str, batch: Batch) -> Batch:
    own = batch.variable
    name, label = f"{own.name}_{name_of(source)}", f"{own.label} ({source})"
    return replace(batch, variable=replace(own, name=name, label=label))


def _dated(batch: Batch, history: ValueHistory | None, feed: Feed) -> Batch:
    """Give a feed's values their report dates.

    New days were known as far behind as the service now runs, and revisions only today.
    """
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
        reported: Ints = known["reported"][there]
        reported[~unchanged] = today()
        values["reported"][here] = reported
    return replace(batch, contribution=Contribution(values, batch.contribution.flagged))
