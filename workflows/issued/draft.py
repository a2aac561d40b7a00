"""Draft a briefing: all that issuing would freeze now."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from models.alerts.measured import Measured, latest_values
from models.briefing import Briefing, Excluded, Overruled, SimilarDay
from models.days import now, today
from models.explain.similar import similar_days
from models.explain.verdict import verdict
from models.forecast.edits import Edit
from models.forecast.inputs import latest_log_value
from models.forecast.scale import TargetScale, from_log
from models.json_keys import JsonFormat
from models.record import Series, Variable
from store.data import records
from store.issued import Issued, IssuedInputs
from store.sites import Site
from workflows.alerts.decide_status import status_from_forecasts
from workflows.alerts.status_cache import current_status
from workflows.forecast.edits import describe
from workflows.forecast.every_forecast import Latest, latest_or_failure, other_forecasts
from workflows.forecast.open_site import OpenSite
from workflows.forecast.predict import Forecast
from workflows.forecast.track_record import track_record_of, why_out_of_date
from workflows.home import Home
from workflows.sites import site_named

_CONTENT = JsonFormat(list[Any])
_SIMILAR_DAYS = 4


_KEPT_DAYS = 90  # of each variable but the target, which is kept whole


@dataclass(frozen=True, eq=False)
class Draft:
    issued: Issued  # with no id or author yet
    site: Site
    forecasts: list[Latest]  # the main one first, if it has one

    @property
    def snapshot(self) -> IssuedInputs:
        by_target = {
            each.site.model.target.name: _snapshot(each.forecast) for each in self.forecasts
        }
        main = by_target.pop(self.issued.summary.target) if self.issued.summary else None
        return replace(main or IssuedInputs({}, {}), others=by_target)


def draft_of(home: Home, name: str) -> Draft:
    """Draft a site's briefing. With no forecast, it holds the site's alarms and results."""
    site = site_named(home, name)
    latest, others = latest_or_failure(home, name), other_forecasts(home, name)
    main = latest if isinstance(latest, Latest) else None
    forecasts = [each for each in (latest, *others.values()) if isinstance(each, Latest)]
    site_status = current_status(
        home, name, lambda: status_from_forecasts(home, name, latest, others, today())
    )
    inputs: dict[Variable, Measured] = {}
    for each in forecasts:
        for value in latest_values(
            each.site.record, each.site.model.variables, each.forecast.day, ()
        ):
            inputs.setdefault(value.variable, value)
    verdicts = {
        each.site.model.target.name: " ".join(
            [verdict(track_record_of(each.site, 7)), why_out_of_date(home, each.site)]
        ).strip()
        for each in forecasts
    }
    briefing = Briefing(
        site_status=site_status,
        summary=site_status.summary,
        inputs=tuple(inputs.values()),
        similar=_similar(main.forecast) if main else (),
        overruled=tuple(one for each in forecasts for one in _overruled(each, len(forecasts) > 1)),
        excluded=tuple(_excluded(home, site, main)),
        verdict=verdicts.pop(main.site.model.target.name) if main else "",
        other_verdicts=verdicts,
    )
    revision = max((entry.revision for each in forecasts for entry in each.site.log), default=0)
    issued = Issued(
        id=0,
        day=main.forecast.day if main else today(),
        issued_at=now(),
        author="",
        recommendation="",
        revision=revision,
        fingerprint=fingerprint(briefing, revision),
        briefing=briefing,
    )
    return Draft(issued, site, forecasts)


def fingerprint(briefing: Briefing, revision: int) -> str:
    """Return a digest of what a reader would act on.

    The calendar day alone does not make a new forecast.
    """
    status = briefing.site_status
    forecasts = [
        [
            summary.as_of,
            summary.model_version,
            peak.forecast,
            peak.low80,
            peak.high80,
            peak.unedited,
            [caveat.kind for caveat in peak.caveats],
        ]
        for summary in status.summaries
        for peak in summary.horizons.values()
    ]
    shown = [status.measured, status.levels, status.status, status.headline, status.cautions]
    content = [revision, forecasts, shown, briefing.inputs, briefing.excluded]
    return hashlib.sha256(_CONTENT.to_json(content)).hexdigest()


def _similar(forecast: Forecast) -> tuple[SimilarDay, ...]:
    meta_ensemble, row = forecast.model.meta_ensembles[7], forecast.inputs_by_horizon[7].row
    samples, rows = (
        meta_ensemble.samples,
        similar_days(meta_ensemble, row, forecast.day, _SIMILAR_DAYS),
    )
    values = from_log(latest_log_value(samples.rows[rows]), meta_ensemble.offset).tolist()
    peaks = from_log(samples.outcome[rows], meta_ensemble.offset).tolist()
    return tuple(map(SimilarDay, samples.days[rows].tolist(), values, peaks, strict=False))


def _overruled(latest: Latest, is_named: bool) -> Iterator[Overruled]:
    prefix = f"{latest.site.model.target.label}: " if is_named else ""
    for edit in latest.forecast.overlay.as_edits():
        for each in _who_set(latest.site, edit):
            yield replace(each, description=prefix + each.description)


def _excluded(home: Home, site: Site, main: Latest | None) -> Iterator[Excluded]:
    """Yield the exclusions in force, newest days first."""
    if main:
        exclusions, variables = list(main.site.model_and_data.exclusions), main.site.variables
    else:
        with home.engine.connect() as db:
            exclusions = records.exclusions_in_force(db, site)
            variables = {each.name: each for each in records.every_variable_of(db, site)}
    for each in sorted(exclusions, key=lambda each: -each.last_day):
        variable = variables.get(each.variable)
        label = variable.label if variable else each.variable
        yield Excluded(label, each.first_day, each.last_day, each.author, each.reason)


def _who_set(site: OpenSite, in_force: Edit) -> list[Overruled]:
    """Return an edit in force, split among the log entries that last set each part of it."""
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
