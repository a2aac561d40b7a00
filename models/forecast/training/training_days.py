"""A record as the table that one horizon is trained and tested on."""

from collections.abc import Mapping

import numpy as np

from models.arrays import Flags, Floats
from models.days import YEAR
from models.forecast.inputs import (
    HISTORY,
    HISTORY_DAYS,
    Input,
    InputKind,
    all_inputs,
    derive_inputs,
    fill_missing_changes,
    history_inputs,
)
from models.forecast.model import TrainingSamples
from models.forecast.neighbours import NEIGHBOURS
from models.forecast.scale import TargetScale, offset_of, to_log
from models.forecast.target import lead_in_days, trusted_peaks
from models.record import Record, as_seen

_HALF_LIFE_YEARS = 6


class TrainingDays:
    """A `cutoff` is the first day that a refit knows nothing about.

    A refit learns from the record as it now stands, but forecasts from what was seen at the time.
    """

    def __init__(
        self,
        record: Record,
        target: str,
        horizon: int,
        discounts: Mapping[int, float] | None = None,
    ) -> None:
        """A site lends its trees with no overlay, so those are fitted with its `discounts`."""
        self.target, self.horizon = record[target], horizon
        self.inputs = all_inputs(record, target)
        self.groups = [record[name].variable.group for name in sorted(record) if name != target]
        ratio = Input(NEIGHBOURS.name, InputKind.LATEST)
        self.neighbours_column = self.inputs.index(ratio) if ratio in self.inputs else None
        seen = self.target.as_seen
        self.days = np.union1d(seen.sampled, lead_in_days(seen, horizon))
        self.age = seen.recent(self.days, 1)[0]
        self.trust = np.array([(discounts or {}).get(day, 1.0) for day in self.days.tolist()])
        self._seen = self._revised = self._parts(as_seen(record))
        if any(series.unrevised for series in record.values()):
            self._revised = self._parts(record)
        self.latest: Floats = self._seen[0][:, 0]  # in the target's unit; NaN if it is stale

    def offset(self, cutoff: int) -> float | None:
        return offset_of(self.target.known_by(cutoff - 1).value)

    def rows(self, offset: float) -> tuple[Floats, Floats]:
        """[days, inputs]: as they were seen, and as they now stand."""
        seen = self._rows(self._seen, offset)
        return seen, seen if self._revised is self._seen else self._rows(self._revised, offset)

    def peaks(self, cutoff: int) -> Floats:
        """[days]: those that a refit may learn from, in the target's unit."""
        peaks = trusted_peaks(self.target, self.days, self.horizon, cutoff - 1)
        no_start = np.isnan(self.latest + self._revised[0][:, 0])
        is_excluded = np.isin(self.days, self.target.excluded_days)
        return np.where(no_start | is_excluded | (self.trust == 0), np.nan, peaks)

    def trainable(self, cutoff: int) -> int:
        return int((~np.isnan(self.peaks(cutoff))).sum())

    def samples(self, rows: Floats, peaks: Floats, offset: float) -> TrainingSamples:
        """The days that have a peak. Older ones weigh less."""
        known: Flags = ~np.isnan(peaks)
        days = self.days[known]
        weight = self.trust[known] * 0.5 ** ((days[-1:] - days) / YEAR / _HALF_LIFE_YEARS)
        return TrainingSamples(days, rows[known], to_log(peaks[known], offset), weight)

    def usual_age(self, cutoff: int) -> int:
        """The oldest that the latest sample usually gets, in days."""
        known = self.target.known_by(cutoff - 1)
        waits = known.known[1:] - known.sampled[:-1]
        return int(np.median(waits) if len(waits) else self.horizon) - 1

    def _parts(self, record: Record) -> tuple[Floats, Floats]:
        """What no offset changes: the target's past values, and every other input."""
        others = self.inputs[len(HISTORY) :]
        derived = derive_inputs(record, others, self.days, self.horizon, TargetScale())
        window = record[self.target.variable.name].recent(self.days, HISTORY_DAYS)[1]
        return window, fill_missing_changes(derived, others)

    def _rows(self, parts: tuple[Floats, Floats], offset: float) -> Floats:
        window, others = parts
        history = history_inputs(window, self.horizon, TargetScale(offset, drops_spikes=True))
        table = np.column_stack([history[kind] for kind in HISTORY])
        return np.hstack([fill_missing_changes(table, self.inputs[: len(HISTORY)]), others])
