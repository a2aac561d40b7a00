"""The rules that a day meets, each with what pruning all of its arcs would undo."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models import words
from models.arrays import Floats, Ints
from models.forecast.edits import Address, Edit
from models.forecast.model import MetaEnsemble
from models.forecast.pruning import Edited
from models.forecast.rule_paths import (
    RuleRecord,
    asked_by,
    without_each_rule,
)
from models.memoize import memoize


@dataclass(frozen=True, eq=False)
class DayRule:
    meta_ensemble: MetaEnsemble
    number: int  # see `rules_of_arcs`
    effect: float  # a step in log value
    places: Ints  # [arcs, 3]: the ensemble, tree and node of each arc of it that the day meets

    @cached_property
    def edit(self) -> Edit:
        """The one edit that prunes it, on this day and on every other."""
        return _edit_of(self.meta_ensemble, self.number)

    @property
    def arcs_met(self) -> tuple[Address, ...]:
        return _addresses(self.meta_ensemble, self.places)

    @property
    def record(self) -> RuleRecord | None:
        if self.meta_ensemble.conditions_share is None:  # its records are of narrower rules
            return None
        wanted = asked_by(self.number, self.meta_ensemble.inputs)
        found = (e for e in self.meta_ensemble.rule_records or () if (e.input, e.root) == wanted)
        return next(found, None)

    @property
    def later_years(self) -> str:
        if self.meta_ensemble.conditions_share is None:
            return "Train again to test it on later years"
        if not (record := self.record) or not record.helped:
            return "Not yet tested on a later year"
        years = words.count(len(record.helped), "later year")
        return f"Helped in {sum(record.helped.values())} of {years}"


@memoize(256)
def _edit_of(meta_ensemble: MetaEnsemble, number: int) -> Edit:
    return Edit(0.0, arcs=_addresses(meta_ensemble, np.argwhere(meta_ensemble.rules == number)))


def _addresses(meta_ensemble: MetaEnsemble, places: Ints) -> tuple[Address, ...]:
    return tuple(Address(meta_ensemble.horizon, *place) for place in places.tolist())


def rules_of(
    meta_ensemble: MetaEnsemble, edited: Edited, row: Floats, finish: Callable[[Floats], Floats]
) -> list[DayRule]:
    """Return the rules that move the forecast, largest effect first.

    `finish` applies its floors.
    """
    found = without_each_rule(edited.evaluator, meta_ensemble.paths, edited.departure, row)
    effects = finish(edited.evaluator.predict(row)) - finish(found.blended[:, 0])
    rules = []
    for place in np.argsort(-np.abs(effects), kind="stable").tolist():
        number, effect = int(found.rules[place]), float(effects[place])
        if abs(effect) > 1e-9:
            e, t, depth = np.nonzero(found.paths.rule[0] == number)
            places = np.column_stack([e, t, found.paths.node[0, e, t, depth]])
            rules.append(DayRule(meta_ensemble, number, effect, places))
    return rules
