"""Issue a forecast into the permanent record, note decisions against it, and open it again."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import orjson
from sqlalchemy import Connection

from models.alerts.measured import latest_values
from models.briefing import Briefing, Excluded, Overruled, SimilarDay
from models.days import today
from models.errors import BloomwheelError, ConflictError, NotFoundError
from models.explain.similar import similar_days
from models.explain.verdict import verdict
from models.forecast.edits import Edit
from models.forecast.inputs import latest_log_value
from models.forecast.scale import TargetScale, from_log
from models.record import Series
from store import issued, sites
from store.database import now, writing
from store.forecast import edit_log, versions
from store.issued import Decision, Issued, IssuedInputs
from store.sites import Site
from workflows.alerts.decide_status import status_from_forecast
from workflows.alerts.status_cache import with_owed_warnings
from workflows.forecast.caveats import is_out_of_date
from workflows.forecast.edits import describe
from workflows.forecast.open_site import ModelAndData, OpenSite, model_of, open_site
from workflows.forecast.predict import Forecast, latest_forecast
from workflows.forecast.track_record import track_record_of
from workflows.home import Home
from workflows.sites import read_site

MAX_TEXT, _MAX_AUTHOR = 2_000, 100
_SIMILAR_DAYS = 4
_KEPT_DAYS = 90  # of each variable but the target, which is kept whole


def draft_briefing(home: Home, name: str, recommendation: str = "") -> Issued:
    """What issuing would freeze now. It has no id or author yet."""
    site = open_site(home, name)
    draft = _draft(home, site, latest_forecast(site))
    return replace(draft, recommendation=recommendation.strip()[:MAX_TEXT])


def issue(
    home: Home, name: str, author: str, recommendation: str = "", seen: str | None = None
) -> int:
    """Always makes a new entry, and gives its id. `seen` is the fingerprint that was read."""
    site = open_site(home, name)
    forecast = latest_forecast(site)
    draft = replace(
        _draft(home, site, forecast),
        author=_text(author, "your name", _MAX_AUTHOR),
        recommendation=recommendation.strip() and _text(recommendation, "a recommendation"),
    )
    if seen not in (None, draft.fingerprint):
        raise ConflictError(
            "The briefing changed while you were reading. This is the new one: check it, and "
            "issue again."
        )
    with writing(home.engine) as db:
        return _store(db, site, draft, forecast)


def issue_if_changed(home: Home, name: str, author: str) -> int | None:
    """When the numbers, status or cautions differ from the last one issued, by anyone.

    A site's first forecast waits for current data, so that importing old history issues nothing.
    """
    site = open_site(home, name)
    forecast = latest_forecast(site)
    draft = replace(_draft(home, site, forecast), author=author)
    with writing(home.engine) as db:
        last = issued.last_issued(db, site.site)
        if last is None and is_out_of_date(forecast, today()):
            return None
        # Worked out again, so that it compares with a forecast issued by any release.
        if last and _fingerprint(last.briefing, last.revision) == draft.fingerprint:
            return None
        return _store(db, site, draft, forecast)


def _store(db: Connection, site: OpenSite, draft: Issued, forecast: Forecast) -> int:
    sites.mark_changed(db, site.site)
    return issued.add_issued(db, site.site, draft, _snapshot(forecast))


def find_issued(home: Home, name: str, number: int) -> tuple[Issued, list[Decision]]:
    with read_site(home, name) as (db, site):
        found = issued.find_issued(db, site, number) if 0 < number < 2**31 else None
        if found:
            return found, issued.decisions_at(db, site).get(number, [])
    raise NotFoundError(f"{name} has no issued forecast {number}.")


def note_decision(home: Home, name: str, number: int, author: str, text: str) -> None:
    find_issued(home, name, number)
    author, text = _text(author, "your name", _MAX_AUTHOR), _text(text, "the decision")
    with writing(home.engine) as db:
        issued.add_decision(db, number, author, text)


def open_issued(home: Home, name: str, number: int) -> OpenSite:
    """The site exactly as it was: its model, inputs, edits and levels."""
    found, _ = find_issued(home, name, number)
    with read_site(home, name) as (db, site):
        log = edit_log.entries_of(db, site)[: found.revision]
    model_and_data = _frozen_model_and_data(
        home, site, number, found.briefing.summary.model_version, found.day
    )
    return OpenSite(site, model_and_data, found.briefing.site_status.levels, log, is_current=False)


@lru_cache(4)
def _frozen_model_and_data(
    home: Home, site: Site, number: int, version: int, day: int
) -> ModelAndData:
    with home.engine.connect() as db:
        used = versions.numbered_version(db, site, version)
        assert used is not None
        snapshot = issued.load_snapshot(db, number)
        model = model_of(db, used)
    inputs = {
        horizon: replace(each, scale=model.meta_ensembles[horizon].scale)
        for horizon, each in snapshot.inputs_by_horizon.items()
    }
    return ModelAndData(used, model, snapshot.record, frozen=(day, inputs))


def _draft(home: Home, site: OpenSite, forecast: Forecast) -> Issued:
    site_status = with_owed_warnings(home, status_from_forecast(home, site, forecast, today()))
    assert site_status.summary is not None
    meta_ensemble = site.model.meta_ensembles[7]
    samples = meta_ensemble.samples
    rows = similar_days(
        meta_ensemble, forecast.inputs_by_horizon[7].row, forecast.day, _SIMILAR_DAYS
    )
    values = from_log(latest_log_value(samples.rows[rows]), meta_ensemble.offset).tolist()
    peaks = from_log(samples.outcome[rows], meta_ensemble.offset).tolist()
    briefing = Briefing(
        site_status=site_status,
        summary=site_status.summary,
        inputs=latest_values(site.record, site.model.variables, forecast.day, ()),
        similar=tuple(map(SimilarDay, samples.days[rows].tolist(), values, peaks)),
        overruled=tuple(
            each for edit in forecast.overlay.as_edits() for each in _who_set(site, edit)
        ),
        excluded=tuple(_excluded(site.model_and_data)),
        verdict=verdict(track_record_of(site, 7)),
    )
    revision = len(site.log)
    return Issued(
        id=0,
        day=forecast.day,
        issued_at=now(),
        author="",
        recommendation="",
        revision=revision,
        fingerprint=_fingerprint(briefing, revision),
        briefing=briefing,
    )


def _fingerprint(briefing: Briefing, revision: int) -> str:
    """Of what a reader would act on. The calendar day alone does not make a new forecast."""
    stored = issued.BRIEFING_JSON.to_plain(briefing)
    summary, status = stored["summary"], stored["standing"]
    peaks = [
        [peak[key] for key in ("forecast", "low80", "high80", "unedited")]
        for peak in summary["horizons"].values()
    ]
    content = [
        summary["as_of"],
        summary["model_version"],
        revision,
        peaks,
        stored["inputs"],
        status["measured"],
        status["levels"],
        status["status"],
        status["headline"],
        status["cautions"],
        [caveat.kind for caveat in briefing.summary.horizons[7].caveats],
        stored["excluded"],
    ]
    return hashlib.sha256(orjson.dumps(content)).hexdigest()


def _excluded(model_and_data: ModelAndData) -> Iterator[Excluded]:
    """Newest days first."""
    for each in sorted(model_and_data.exclusions, key=lambda each: -each.last_day):
        variable = model_and_data.variables.get(each.variable)
        label = variable.label if variable else each.variable
        yield Excluded(label, each.first_day, each.last_day, each.author, each.reason)


def _who_set(site: OpenSite, in_force: Edit) -> list[Overruled]:
    """An edit in force, split among the log entries that last set each part of it."""
    found, days_left = [], set(in_force.days)
    for entry in reversed(site.log):
        for edit in reversed(entry.edits):
            if edit.addresses and entry.version != site.version.number:
                continue
            days = tuple(sorted(days_left.intersection(edit.days)))
            days_left.difference_update(days)
            is_same = replace(edit, arcs=in_force.arcs) == in_force and {*in_force.arcs} <= {
                *edit.arcs
            }
            if days or (is_same and not edit.days):
                part = replace(in_force, days=days)
                found.append(
                    Overruled(part, describe(site.model_and_data, part), entry.author, entry.reason)
                )
                if not days_left:
                    return found
    return found


def _snapshot(forecast: Forecast) -> IssuedInputs:
    def kept(series: Series) -> Series:
        known = series.known_by(forecast.day)
        whole = series.variable.name == forecast.model.target.name
        return known.only(whole | (known.sampled > known.sampled.max(initial=0) - _KEPT_DAYS))

    record = {name: kept(series) for name, series in forecast.model_and_data.record.items()}
    # The scale is large, and the model version already holds it.
    inputs = {
        horizon: replace(each, scale=TargetScale())
        for horizon, each in forecast.inputs_by_horizon.items()
    }
    return IssuedInputs({n: s for n, s in record.items() if len(s.value)}, inputs)


def _text(text: str, what: str, most: int = MAX_TEXT) -> str:
    if not 0 < len(text.strip()) <= most:
        raise BloomwheelError(f"Give {what}, in up to {most:,} characters.")
    return text.strip()
