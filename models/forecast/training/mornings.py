"""Every morning of a record that had a forecast to make, with the inputs that it had."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.forecast.inputs import (
    HISTORY,
    HISTORY_DAYS,
    Input,
    all_inputs,
    derive_all_but_history,
    fill_missing_changes,
    history_inputs,
)
from models.forecast.scale import TargetScale
from models.record import Record, as_seen


@dataclass(frozen=True, eq=False)
class MorningInputs:
    """The inputs of every morning, kept in the parts that no offset or horizon changes."""

    inputs: Sequence[Input]
    others: Floats  # [days, inputs], with NaN for the target's history
    windows: Floats  # [windows, HISTORY_DAYS]: the target's past values, the latest first
    window: Ints  # [days]: which of them each morning had

    @property
    def latest(self) -> Floats:
        """[days]: the latest sample, in the target's unit. NaN where it is stale."""
        return self.windows[self.window, 0]

    def own_rows(self, offset: float, horizon: int, columns: int) -> Floats:
        """Return the first `columns` inputs of every morning."""
        return self._rows(self.others[:, :columns].copy(), self.window, offset, horizon)

    def rows(self, offset: float, horizon: int, mornings: Flags | Ints) -> Floats:
        """Return every input of some `mornings`."""
        return self._rows(self.others[mornings], self.window[mornings], offset, horizon)

    def _rows(self, rows: Floats, window: Ints, offset: float, horizon: int) -> Floats:
        needed, place = np.unique(window, return_inverse=True)
        scale = TargetScale(offset, drops_spikes=True)
        history = history_inputs(self.windows[needed], horizon, scale)
        rows[:, : len(HISTORY)] = fill_missing_changes(history, self.inputs[: len(HISTORY)])[place]
        return rows


class Mornings:
    """The days that had a recent sample, and the days sampled, up to the last of those."""

    def __init__(self, record: Record, target: str) -> None:
        self.record, self.target = record, record[target]
        self.inputs = all_inputs(record, target)
        seen = self.target.as_seen
        every_day = np.arange(seen.sampled[0], seen.sampled[-1] + 1)
        age = seen.recent(every_day, 1)[0]
        kept = seen.is_fresh(every_day, age) | np.isin(every_day, seen.sampled)
        self.days, self.age = every_day[kept], np.nan_to_num(age[kept]).astype(np.int64)
        # As they were seen at the time, and as they now stand after exclusions and corrections.
        self.seen = self.revised = self._inputs_from(as_seen(record))
        if any(series.unrevised for series in record.values()):
            self.revised = self._inputs_from(record)

    @property
    def sampled(self) -> Ints:
        """The day of the sample that each morning starts from."""
        return self.days - self.age

    def _inputs_from(self, record: Record) -> MorningInputs:
        target = record[self.inputs[0].variable]
        changes, window = np.unique(target.last_change(self.days), return_inverse=True)
        others = derive_all_but_history(record, self.inputs, self.days)
        return MorningInputs(
            self.inputs,
            fill_missing_changes(others, self.inputs),
            target.recent(changes, HISTORY_DAYS)[1],
            window,
        )
