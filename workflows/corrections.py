"""Which issued forecasts a correction would have changed. The record itself never changes."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.forecast.inputs import MONTH
from models.forecast.outlook import Outlook
from models.record import Record
from store import issued
from store.issued import Issued
from workflows.forecasting import Forecast, forecast_on
from workflows.home import Home, require_site
from workflows.issuing import open_issued
from workflows.sites import OpenSite
from workflows.storing import Correction, corrections_of

_REACH_DAYS = 400  # no input looks further back than this


@dataclass(frozen=True)
class Affected:
    issued: Issued
    would_have_been: dict[int, Outlook]  # by horizon


def correcting_imports(home: Home, name: str) -> dict[int, list[Correction]]:
    """Corrections by import, newest first."""
    found: dict[int, list[Correction]] = {}
    for each in reversed(corrections_of(home, name)):
        found.setdefault(each.import_id, []).append(each)
    return found


def corrected_since(forecast: Issued, corrections: Iterable[Correction]) -> list[Correction]:
    """Later corrections of the values that a forecast showed, or of the past month's."""
    shown = (*forecast.briefing.inputs, *forecast.briefing.standing.measured)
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
    with home.engine.connect() as db:
        site = require_site(db, name)
        candidates = issued.issued_between(db, site, min(days), max(days) + _REACH_DAYS)
    affected = []
    for each in candidates:
        if each.issued_at > corrections[0].imported_at:
            continue
        frozen = open_issued(home, name, each.id)
        record = frozen.basis.record
        if (corrected := _corrected(record, corrections)) is None:
            continue
        before, after = (_again(frozen, values, each.day) for values in (record, corrected))
        shown = {(one.variable.name, one.sampled) for one in each.briefing.standing.measured}
        if any((one.variable.name, one.sampled) in shown for one in corrections) or any(
            not np.array_equal(before.situations[h].row, after.situations[h].row, equal_nan=True)
            for h in before.situations
        ):
            affected.append(Affected(each, after.outlooks))
    return affected


def _corrected(record: Record, corrections: Sequence[Correction]) -> Record | None:
    """None if the record holds none of the old values."""
    changed = dict(record)
    for each in corrections:
        if series := changed.get(name := each.variable.name):
            new = each.new / 2 if each.new_qualifier == "<" else each.new
            if (stale := (series.sampled == each.sampled) & (series.value != new)).any():
                changed[name] = replace(series, value=np.where(stale, new, series.value))
    return None if changed == record else changed


def _again(frozen: OpenSite, record: Record, day: int) -> Forecast:
    return forecast_on(replace(frozen.basis, record=record, frozen=None), day, frozen.saved, {})
