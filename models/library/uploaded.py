"""A data scientist's own fitted AdaBoostRegressor, as an ensemble of one site."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from models import words
from models.arrays import Floats, Ints
from models.errors import BloomwheelError
from models.forecast.inputs import Input, InputKind
from models.forecast.scale import offset_of, to_log, with_offset
from models.forecast.starting_points import Start, constant_line
from models.forecast.target import peaks
from models.forecast.trees import NONE, Ensemble, Origin, OriginSamples, Recipe, Tree
from models.record import Series

# An outcome that is typically ten times off the site's own peaks is on some other scale.
_MAX_DISAGREEMENT = 1.0
OFFSET = 1.0  # of an upload as it is stored, and of the log that its author may predict


class Scale(StrEnum):
    """What an ensemble predicts."""

    VALUE = "value"  # the coming peak, in the target's unit
    LOG = "log"  # log10 of that plus 1


@dataclass(frozen=True, eq=False)
class Fitted:
    """An ensemble as its author fitted it. Its trees' columns count `features`."""

    name: str
    features: tuple[str, ...] | None  # None when it was fitted on a bare array
    feature_count: int
    trees: tuple[Tree, ...]


@dataclass(frozen=True, eq=False)
class TrainingTable:
    days: Ints
    values: Floats  # [days, features]
    outcome: Floats


@dataclass(frozen=True, eq=False)
class Uploaded:
    horizon: int
    known_before: int  # the first day whose outcome its author cannot have seen
    inputs: tuple[Input, ...]
    ensemble: Ensemble  # whose columns count `inputs`

    def for_site(self, inputs: Sequence[Input], offset: float) -> Ensemble:
        """Return the ensemble with a model's offset, and with its columns counting the site's
        `inputs`.
        """
        origin = self.ensemble.origin
        assert origin and origin.line and origin.table
        is_log = np.array([item.kind is InputKind.LOG_VALUE for item in self.inputs], bool)
        old_average = origin.line.season[1]
        average = float(with_offset(old_average, OFFSET, offset))

        def rescaled(tree: Tree) -> Tree:
            # A little higher than rounding to float32 can move it, so a value on it goes left.
            on_target = np.append(is_log, False)[tree.column] & (tree.threshold >= 0)
            raised = np.where(on_target, tree.threshold, 0) * (1 + 2e-7)
            moved = with_offset(raised, OFFSET, offset) * (1 + 2e-7)
            return replace(
                tree,
                threshold=np.where(on_target, moved, tree.threshold),
                mean=with_offset(old_average + tree.mean, OFFSET, offset) - average,
            )

        values = origin.table.values.copy()
        values[:, is_log] = with_offset(values[:, is_log], OFFSET, offset)
        table = replace(
            origin.table,
            values=values,
            start=np.full(len(values), average),
            outcome=with_offset(origin.table.outcome, OFFSET, offset),
        )
        origin = replace(origin, line=constant_line(average), table=table, offset=offset)
        ensemble = replace(
            self.ensemble, trees=tuple(map(rescaled, self.ensemble.trees)), origin=origin
        )
        read = [
            replace(item, kind=InputKind.DAY_NUMBER) if item.kind is InputKind.DAY_OF_YEAR else item
            for item in self.inputs
        ]
        return ensemble.renumbered(np.array([inputs.index(item) for item in read], int))


def uploaded_recipe(name: str) -> Recipe:
    return Recipe(Start.TABLE, (), name)


def adapt(
    fitted: Fitted,
    inputs: Mapping[int, Input],
    table: TrainingTable,
    scale: Scale,
    target: Series,
    horizon: int,
) -> Uploaded:
    """Turn someone's fitted ensemble into one that a site can use.

    `inputs` gives the site's input for each feature that a split reads. A weighted median commutes
    with a rising function. So with every leaf turned into a log value, the ensemble answers exactly
    the log value of what scikit-learn predicts.
    """

    def as_log(predicted: Floats) -> Floats:
        return to_log(predicted, OFFSET) if scale is Scale.VALUE else predicted

    outcome = as_log(table.outcome)
    _require_own_table(fitted, table)
    as_other = table.outcome if scale is Scale.VALUE else to_log(table.outcome, OFFSET)
    _require_same_scale(table.days, outcome, as_other, target, horizon)
    average = float(np.maximum(outcome, 0).mean())
    read = np.array(sorted(inputs), np.int64)
    is_log = np.array(
        [inputs[feature].kind is InputKind.LOG_VALUE for feature in read.tolist()], bool
    )

    def adapted(tree: Tree) -> Tree:
        column = np.where(tree.column == NONE, NONE, read.searchsorted(tree.column))
        # No log value is below zero, so every day must pass a threshold that is.
        # Rounded as inputs are, so that a value on the threshold still goes left.
        as_logs = np.where(
            tree.threshold < 0, -1, to_log(tree.threshold, OFFSET).astype(np.float32)
        )
        return replace(
            tree,
            column=column,
            threshold=np.where(np.append(is_log, False)[column], as_logs, tree.threshold),
            mean=as_log(tree.mean) - average,
            draws=np.ones(len(table.days), np.int64),
        )

    values = np.where(is_log, to_log(table.values[:, read], OFFSET), table.values[:, read])
    rows = OriginSamples(
        table.days, np.arange(len(read)), values, np.full(len(values), average), outcome
    )
    first, last = table.days[[0, -1]].tolist()
    ensemble = Ensemble(
        uploaded_recipe(fitted.name),
        tuple(map(adapted, fitted.trees)),
        first,
        last,
        len(table.days),
        Origin(constant_line(average), rows, target.variable.unit),
    )
    # Its last outcome may be the very last sample, whose window the site has not yet seen out.
    sampled = target.sampled[target.sampled <= last + horizon]
    seen_to = last + horizon if target.sampled[-1] > last + horizon else sampled.max(initial=last)
    known_before = max(int(seen_to), last) + 1
    return Uploaded(horizon, known_before, tuple(inputs[f] for f in read.tolist()), ensemble)


def _require_own_table(fitted: Fitted, table: TrainingTable) -> None:
    means = np.concatenate([tree.mean for tree in fitted.trees])
    low, high = table.outcome.min(), table.outcome.max()
    margin = 1e-3 * max(abs(low), abs(high))
    if means.min() < low - margin or means.max() > high + margin:
        raise BloomwheelError(
            f'"{fitted.name}" was not fitted on this outcome: it predicts '
            f"{words.number(means.min(), 3)} to {words.number(means.max(), 3)}, and the column "
            f"holds {words.number(low, 3)} to {words.number(high, 3)}. Give its own training table."
        )


def _require_same_scale(
    days: Ints, outcome: Floats, as_other: Floats, target: Series, horizon: int
) -> None:
    """Refuse an outcome that is far from the site's peaks, or fits them on the other scale."""
    measured = peaks(target, days, horizon, int(target.known.max()))
    both, offset = ~np.isnan(measured), offset_of(target.value) or OFFSET

    def apart(log_values: Floats) -> float:
        off = with_offset(log_values.clip(0, 30), OFFSET, offset) - to_log(measured, offset)
        return float(np.abs(off[both]).mean()) if both.any() else 0.0

    if apart(outcome) > min(_MAX_DISAGREEMENT, 2 * apart(as_other)) or outcome.max() > 30:
        raise BloomwheelError(
            f"The table's outcome is far from this site's own {horizon}-day peaks of "
            f"{target.variable.label}. Check its unit, and whether it is a value or a logarithm."
        )
