"""A meta-ensemble's inputs on one day, and how they follow a what-if."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.days import to_date
from models.errors import BloomwheelError
from models.forecast.inputs import (
    ABSOLUTE,
    FIXED,
    SEASON,
    Input,
    InputKind,
    derive_inputs,
    fill_missing_changes,
    refresh_calendar,
    without_sample,
)
from models.forecast.model import MetaEnsemble
from models.forecast.scale import TargetScale, from_log, to_log
from models.record import STALE_AFTER_DAYS, Record


@dataclass(frozen=True, eq=False)
class DayInputs:
    inputs: tuple[Input, ...]
    derived: Floats  # [inputs], before `fill_missing_changes`
    age: float  # of the target's latest sample, in days
    scale: TargetScale = field(default_factory=TargetScale)

    @cached_property
    def row(self) -> Floats:
        """[1, inputs]"""
        return fill_missing_changes(self.derived[None], self.inputs)

    @property
    def has_no_sample(self) -> bool:
        """Whether the latest sample is too old to forecast from."""
        return self.age > STALE_AFTER_DAYS

    def columns_of(self, variable: str) -> Flags:
        return np.array([item.variable == variable for item in self.inputs])

    def with_what_if(self, values: Mapping[str, float]) -> DayInputs:
        """Return these inputs with other values. With no recent sample, the target's is today's."""
        derived = self.derived.copy()
        for variable, value in values.items():
            if (own := self.columns_of(variable)).any():
                derived[own] = self._moved(own, np.array([value]))[0]
        age = 0.0 if self.has_no_sample and self.inputs[0].variable in values else self.age
        return replace(self, derived=refresh_calendar(derived, self.scale), age=age)

    def sweep(self, variable: str, values: Floats) -> Floats:
        """Return today's row with one variable set to each of `values`, as [values, inputs]."""
        derived = np.tile(self.derived, (len(values), 1))
        if (own := self.columns_of(variable)).any():
            derived[:, own] = self._moved(own, values)
        return fill_missing_changes(refresh_calendar(derived, self.scale), self.inputs)

    def crossings(self, variable: str, columns: Ints, thresholds: Floats) -> Floats:
        """Return the values of a variable at which its inputs reach thresholds.

        NaN where none does.
        """
        lead = int(self.columns_of(variable).argmax())
        if variable == SEASON.name:  # its other inputs do not keep step with the date
            return np.where(columns == lead, thresholds, np.nan)
        apart = self.derived - self.derived[lead]
        apart[np.isnan(apart) & [item.kind in ABSOLUTE for item in self.inputs]] = 0
        apart[[item.kind in FIXED for item in self.inputs]] = np.nan
        crossings = thresholds - apart[columns]
        is_target = self.inputs[lead].kind is InputKind.LOG_VALUE
        return from_log(crossings, self.scale.offset) if is_target else crossings

    def _moved(self, own: Flags, values: Floats) -> Floats:
        kinds = [item.kind for item, mine in zip(self.inputs, own, strict=True) if mine]
        if kinds[0] is InputKind.LOG_VALUE:
            values = to_log(values, self.scale.offset)
        new, now = values[:, None], self.derived[own]
        if np.isnan(now[0]):
            return np.where([kind in ABSOLUTE for kind in kinds], new, np.nan)
        fixed = np.where([kind is InputKind.AGE and self.has_no_sample for kind in kinds], 0, now)
        return np.where([kind in FIXED for kind in kinds], fixed, new + (now - now[0]))


def inputs_on(record: Record, meta_ensemble: MetaEnsemble, day: int) -> DayInputs:
    """Derive one day's inputs. Raises BloomwheelError if the model can say nothing of that day."""
    inputs, scale = meta_ensemble.inputs, meta_ensemble.scale
    target = record[inputs[0].variable]
    age = float(target.recent(np.array([day]), 1)[0][0])
    label, when = target.variable.label, to_date(day)
    if np.isnan(age):
        raise BloomwheelError(
            f"No forecast for {when}: the first result for {label} is from "
            f"{to_date(target.known.min())}. Choose that day or a later one."
        )
    if age > STALE_AFTER_DAYS and meta_ensemble.rough_errors is None:
        raise BloomwheelError(
            f"No forecast for {when}: the latest result for {label} was then {age:.0f} days old "
            f"(sampled {to_date(day - int(age))}). Choose a day within {STALE_AFTER_DAYS} days "
            "after a sample, or import newer data."
        )
    derived = derive_inputs(record, inputs, np.array([day]), meta_ensemble.horizon, scale)
    if age > STALE_AFTER_DAYS:
        derived = refresh_calendar(without_sample(derived, scale), scale)
    return DayInputs(inputs, derived[0], age, scale)
