"""What is new at each site since a person last looked.

A look at Today takes effect after half an hour, so that its marks last while they are followed up.
A look at a site's own overview takes effect at once.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from pydantic import TypeAdapter
from sqlalchemy import Connection

from models.alerts.site_status import SiteStatus
from models.days import now
from store import app_state
from store.database import writing
from workflows.home import Home

_VISIT = timedelta(minutes=30)


@dataclass(frozen=True)
class _Seen:
    status: str
    alarms: tuple[str, ...]
    results: tuple[str, ...]


@dataclass(frozen=True)
class _Looks:
    earlier: dict[str, _Seen] = field(default_factory=dict)  # by site
    latest: dict[str, _Seen] = field(default_factory=dict)
    latest_at: datetime | None = None

    @property
    def seen(self) -> dict[str, _Seen]:
        return self.latest if self.latest_at and now() - self.latest_at > _VISIT else self.earlier


_LOOKS = TypeAdapter(_Looks)


def news_for(home: Home, person: str, statuses: Iterable[SiteStatus]) -> dict[str, str]:
    """Return a word or two for each site that has changed. A first look has no news."""
    with home.engine.connect() as db:
        seen = _looks_of(db, person).seen
    return {s.site: said for s in statuses if s.site in seen and (said := _news(seen[s.site], s))}


def note_look(home: Home, person: str, statuses: Iterable[SiteStatus], in_full: bool) -> None:
    """Remember what a person has been shown: on Today, or `in_full` on an overview."""
    shown = {status.site: _seen_in(status) for status in statuses}

    def after(looks: _Looks) -> _Looks:
        if in_full:
            return replace(looks, earlier=looks.earlier | shown, latest=looks.latest | shown)
        if shown == looks.latest and (looks.latest_at or not shown):
            return looks
        return _Looks(
            {site: looks.seen.get(site, own) for site, own in shown.items()}, shown, now()
        )

    with home.engine.connect() as db:
        looks = _looks_of(db, person)
    if after(looks) != looks:
        with writing(home.engine) as db:
            text = _LOOKS.dump_json(after(_looks_of(db, person))).decode()
            app_state.set_state(db, f"looks of {person}", text)


def _looks_of(db: Connection, person: str) -> _Looks:
    stored = app_state.find_state(db, f"looks of {person}")
    return _LOOKS.validate_json(stored.value) if stored else _Looks()


def _seen_in(status: SiteStatus) -> _Seen:
    """Sum up a status. A sensor has a new value every hour, which is no news."""
    alarms = (f"{alarm.id} {alarm.version}" for alarm in (*status.active, *status.ended))
    of_lab = (latest for latest in status.measured if not latest.is_sensor)
    results = (f"{m.variable.name} {m.sampled} {m.qualifier}{m.value}" for m in of_lab)
    return _Seen(status.status.value, tuple(alarms), tuple(results))


def _news(before: _Seen, status: SiteStatus) -> str:
    after = _seen_in(status)
    if set(after.alarms) - set(before.alarms):
        return "new alarm"
    if set(after.results) - set(before.results):
        return "new result"
    return "new status" if after.status != before.status else ""
