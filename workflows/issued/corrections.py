"""Corrected values, and the issued forecasts that they would have changed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

import numpy as np

from models.daily_values import as_tuples, replacements
from models.forecast.inputs import MONTH
from models.forecast.outlook import Outlook
from models.non_detects import counted_value
from models.record import Record, Variable
from store import issued
from store.data import imports, records
from store.issued import Issued
from workflows.forecast.open_site import OpenSite
from workflows.forecast.predict import Forecast, forecast_on
from workflows.home import Home
from workflows.issued.issue import open_issued
from workflows.sites import read_site

_REACH_DAYS = 400  # no input looks further back than this


@dataclass(frozen=True)
class Correction:
    import_id: int
    imported_at: datetime
    variable: Variable
    sampled: int
    old: float
    new: float
    old_qualifier: str
    new_qualifier: str


@dataclass(frozen=True)
class Affected:
    issued: Issued
    would_have_been: dict[int, Outlook]  # by horizon


def corrections_of(home: Home, site_name: str, import_id: int | None = None) -> list[Correction]:
    """Each value that an import replaced, oldest import first."""
    with read_site(home, site_name) as (db, site):
        when = {each.id: each.imported_at for each in imports.imports_of(db, site)}
        stored = records.histories_of(db, site)
    found = [
        Correction(
            import_id=new.import_id,
            imported_at=when[new.import_id],
            variable=variable,
            sampled=new.sampled,
            old=old.value,
            new=new.value,
            old_qualifier=old.qualifier,
            new_qualifier=new.qualifier,
        )
        for variable, history in stored.items()
        for old, new in zip(*map(as_tuples, replacements(history.values)), strict=True)
        if import_id in (None, new.import_id)
    ]
    return sorted(found, key=lambda each: (each.import_id, each.variable.name))


def correcting_imports(home: Home, name: str) -> dict[int, list[Correction]]:
    """Corrections by import, newest first."""
    found: dict[int, list[Correction]] = {}
    for each in reversed(corrections_of(home, name)):
        found.setdefault(each.import_id, []).append(each)
    return found


def corrected_since(forecast: Issued, corrections: Iterable[Correction]) -> list[Correction]:
    """Later corrections of the values that a forecast showed, or of the past month's."""
    shown = (*forecast.briefing.inputs, *forecast.briefing.site_status.measured)
    latest = {each.variable.name: each.sampled for each in shown}
    return [
        each
        for each in corrections
        if each.imported_at >= forecast.issued_at
        and 0 <= latest.get(each.variable.name, each.sampled - 1) - each.sampled < MONTH
    ]


def affected_by(home: Home, name: str, corrections: Sequence[Correction]) -> list[Affected]:
    """Forecasts that read one of the old values, or showed it."""
    if not corrections:
        return []
    days = [each.sampled for each in corrections]
    with read_site(home, name) as (db, site):
        candidates = issued.issued_between(db, site, min(days), max(days) + _REACH_DAYS)
    affected = []
    for each in candidates:
        if each.issued_at > corrections[0].imported_at:
            continue
        frozen = open_issued(home, name, each.id)
        record = frozen.record
        corrected = _corrected(record, corrections)
        if corrected is None:
            continue
        before, after = (_again(frozen, values, each.day) for values in (record, corrected))
        shown = {(one.variable.name, one.sampled) for one in each.briefing.site_status.measured}
        was_shown = any((one.variable.name, one.sampled) in shown for one in corrections)
        if was_shown or not _same_inputs(before, after):
            affected.append(Affected(each, after.outlooks))
    return affected


def _same_inputs(before: Forecast, after: Forecast) -> bool:
    return all(
        np.array_equal(inputs.row, after.inputs_by_horizon[horizon].row, equal_nan=True)
        for horizon, inputs in before.inputs_by_horizon.items()
    )


def _corrected(record: Record, corrections: Sequence[Correction]) -> Record | None:
    """None if the record holds none of the old values."""
    changed = dict(record)
    for each in corrections:
        name = each.variable.name
        if series := changed.get(name):
            new = counted_value(each.new, each.new_qualifier)
            stale = (series.sampled == each.sampled) & (series.value != new)
            if stale.any():
                changed[name] = replace(series, value=np.where(stale, new, series.value))
    return None if changed == record else changed


def _again(frozen: OpenSite, record: Record, day: int) -> Forecast:
    return forecast_on(
        replace(frozen.model_and_data, record=record, frozen=None), day, frozen.saved, {}
    )
