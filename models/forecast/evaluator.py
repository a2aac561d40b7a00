"""The one evaluator behind forecasts, edits, drivers, dependence and backtests.

A tree is evaluated with a bit for each leaf. Every split clears the bits of the leaves that a row
cannot reach, in any order, until one is left. Splits on different variables can therefore be
answered by different rows and joined with `&`, which makes drivers and dependence cheap.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from models.arrays import Flags, Floats, Ints, LeafMasks
from models.forecast.inputs import AGE_COLUMN, COLUMN, InputKind, latest_log_value
from models.forecast.scale import TargetScale
from models.forecast.sensors import SensorLine
from models.forecast.starting_points import Naive, SeasonalLine, Start
from models.forecast.trees import Ensemble, Recipe
from models.record import STALE_AFTER_DAYS

# Wholly beyond a model's experience, rules can lower the forecast by a quarter at most. Some pull
# is left because a record high does tend to fall back. A push up never fades.
_NOVEL_PULL = 0.12
_DOUBLING_AGE = 21  # in days: at this age of the latest sample, the conditions' odds are doubled


@dataclass(frozen=True, eq=False)
class Forest:
    """Trees padded to one shape. Padding splits clear no bit, and padding trees weigh nothing."""

    column: Ints  # [splits, ensembles, trees]
    threshold: Floats
    if_left: LeafMasks
    if_right: LeafMasks
    answer: Floats  # [ensembles, trees, leaves]
    weight: Floats  # [ensembles, trees]

    def reach(self, rows: Floats, through: Flags | None = None) -> LeafMasks:
        """Return the leaves in reach after the splits on inputs `through`, as [rows, ensembles,
        trees].
        """
        masks = self.split_masks(rows)
        counted = True if through is None else through[self.column]
        return np.bitwise_and.reduce(masks, axis=1, where=counted)

    def split_masks(self, rows: Floats) -> LeafMasks:
        """Return the leaves each split leaves in reach, as [rows, splits, ensembles, trees]."""
        # scikit-learn rounds inputs to float32 before it compares them with float64 thresholds.
        left = rows.astype(np.float32).take(self.column, axis=1) <= self.threshold
        return np.where(left, self.if_left, self.if_right)

    def answers(self, reach: LeafMasks) -> Floats:
        """Return what each tree predicts at its one remaining leaf, as [..., ensembles, trees]."""
        return self.answer.take(self._first_leaf + leaf_of(reach))

    def deciding(self, answers: Floats) -> Ints:
        """Return each ensemble's tree at the weighted median. Ties go low, as in scikit-learn."""
        order = answers.argsort(axis=-1)
        below = self.weight.take(self._first_tree + order).cumsum(axis=-1)
        place = (below >= 0.5 * below[..., -1:]).argmax(axis=-1)
        return _pick(order, place)

    def median(self, answers: Floats) -> Floats:
        """Return the weighted median of each ensemble's trees, as [..., ensembles]."""
        return _pick(answers, self.deciding(answers))

    def departures(self, reach: LeafMasks) -> Floats:
        """Return each ensemble's step from its starting point, as [..., ensembles]."""
        return self.median(self.answers(reach))

    def only(self, ensembles: list[int]) -> Forest:
        return Forest(
            self.column[:, ensembles],
            self.threshold[:, ensembles],
            self.if_left[:, ensembles],
            self.if_right[:, ensembles],
            self.answer[ensembles],
            self.weight[ensembles],
        )

    @cached_property
    def _first_tree(self) -> Ints:
        return np.arange(0, self.weight.size, self.weight.shape[1])[:, None]

    @cached_property
    def _first_leaf(self) -> Ints:
        return np.arange(0, self.answer.size, self.answer.shape[2]).reshape(self.weight.shape)


@dataclass(frozen=True, eq=False)
class Evaluator:
    forest: Forest
    needs: Flags  # [inputs, ensembles]
    weight: Floats  # [ensembles], as trained
    trust: Floats  # [ensembles]: the share of its weight that edits have left to each
    is_local: Flags  # [ensembles]
    average: Floats  # [ensembles]: the start of each of the conditions, and NaN for the others
    # The other ensembles that do not start from the latest sample, by what they start from.
    lines: dict[SeasonalLine, list[int]]
    sensors: dict[SensorLine, list[int]]
    # [ensembles]: the share of the step from the latest sample to its start that edits have left.
    start_trust: Floats
    naive: Naive = Naive.LATEST
    naive_share: float = 0.0  # the share of the forecast that is left to the naive one
    scale: TargetScale = field(default_factory=TargetScale)
    # The share of the weight that the conditions have on a sample's own day, if nothing is
    # borrowed. None in a model that 0.2.0 or earlier trained.
    conditions_share: float | None = None

    def predict(self, rows: Floats) -> Floats:
        """Return each row's weighted average. With no ensemble left, it is the naive forecast."""
        return self.blend(rows, self.forest.departures(self.forest.reach(rows)), self.shares(rows))

    def predict_ensembles(self, rows: Floats) -> Floats:
        """Return each ensemble's answer with no fading, as [rows, ensembles].

        NaN where one sits out.
        """
        log_values = self.starts(rows) + self.forest.departures(self.forest.reach(rows))
        return np.where(self.sits_out(rows), np.nan, log_values)

    def blend(self, rows: Floats, departures: Floats, shares: Floats) -> Floats:
        """Return the forecast from [..., ensembles] departures."""
        log_values = np.maximum(self.starts(rows) + departures, self.fade_floor(rows)[..., None])
        naive = self.naive.predict(rows)
        return naive + (shares * (log_values - naive[..., None])).sum(axis=-1)

    def novelty(self, rows: Floats) -> Floats:
        return self.scale.novelty(latest_log_value(rows), rows[..., COLUMN[InputKind.DAY_OF_YEAR]])

    def fade_floor(self, rows: Floats) -> Floats:
        """Return the log value below which no rule can pull the forecast: -inf within its
        experience.
        """
        with np.errstate(divide="ignore"):
            return latest_log_value(rows) - _NOVEL_PULL / self.novelty(rows)

    def on_day(self, row: Floats) -> Forest:
        """Return the forest with its answers faded as they are for this one row."""
        deepest = self.fade_floor(row)[0] - self.starts(row)[0]
        return replace(self.forest, answer=np.maximum(self.forest.answer, deepest[:, None, None]))

    def starts(self, rows: Floats) -> Floats:
        """Return [..., ensembles]: the log value that each one's trees step from."""
        starts = latest_log_value(rows)[..., None] + self.start_trust * self.start_steps(rows)
        for line, places in self.lines.items():
            starts[..., places] = line.predict(rows)[..., None]
        return starts

    def start_steps(self, rows: Floats) -> Floats:
        """Return [..., ensembles]: the step from the latest sample to the average or the estimate.

        It belongs to the roots of the ensemble's trees, so pruning them takes it away.
        """
        steps = np.where(self.is_condition, self.average - latest_log_value(rows)[..., None], 0)
        for sensors, places in self.sensors.items():
            steps[..., places] = sensors.steps(rows)[..., None]
        return steps

    def is_rough(self, rows: Floats) -> Flags:
        """Return [rows]: whether there is no recent sample, so that only the conditions speak."""
        if self.conditions_share is None:
            return np.zeros(len(rows), np.bool_)
        return rows[:, AGE_COLUMN] > STALE_AFTER_DAYS

    def sits_out(self, rows: Floats) -> Flags:
        """Return [rows, ensembles]: whether each lacks data that it needs."""
        out = np.isnan(rows) @ self.needs
        for sensors, places in self.sensors.items():
            out[:, places] |= ~sensors.has_news(rows).any(axis=1, keepdims=True)
        return out | (self.is_rough(rows)[:, None] & ~self.is_condition)

    def shares(self, rows: Floats) -> Floats:
        """Return [rows, ensembles]: each one's part in the forecast. The naive one has the rest.

        What one of the conditions leaves, by sitting out or losing trust, goes to the others. The
        same holds among the ensembles that read the latest sample, where a sensor keeps its odds.
        """
        trust = np.where(self.sits_out(rows), 0, self.trust)
        weight = trust * self.weight
        if self.conditions_share is not None:

            def share_out(side: Flags, total: Floats | float) -> None:
                most_trust = trust[:, side].max(axis=1, keepdims=True, initial=0)
                weight[:, side] = total * most_trust * _as_shares(weight[:, side])

            from_sample = ~self.is_condition
            for places in self.sensors.values():
                from_sample[places] = False
            share_out(from_sample, self.weight[from_sample].sum())
            # Trees from elsewhere make their own pull toward what is usual.
            elsewhere = _as_shares(weight[:, from_sample]) @ ~self.is_local[from_sample]
            on_sample_day = self.conditions_share * np.maximum(1 - elsewhere[:, None], 1e-9)
            share = share_at_age(on_sample_day, rows[:, AGE_COLUMN, None])
            share_out(self.is_condition, share)
            share_out(~self.is_condition, 1 - share)
        naive_share = np.where(self.is_rough(rows), 0, self.naive_share)
        return (1 - naive_share[:, None]) * _as_shares(weight)

    @cached_property
    def is_condition(self) -> Flags:
        return ~np.isnan(self.average)


def share_at_age(on_sample_day: float | Floats, age: Floats) -> Floats:
    """Return the conditions' share of the weight, which grows with the age of the latest sample."""
    odds = on_sample_day / (1 - on_sample_day) * (1 + age / _DOUBLING_AGE)
    return odds / (1 + odds)


def _as_shares(weight: Floats) -> Floats:
    total = weight.sum(axis=1, keepdims=True)
    return weight / np.where(total > 0, total, 1)


def leaf_of(reach: LeafMasks) -> LeafMasks:
    """Return the position of the one bit that is set."""
    return np.bitwise_count(reach - 1)


def evaluator_of(
    ensembles: Sequence[Ensemble], inputs: int, line: SeasonalLine | None = None
) -> Evaluator:
    """Return an evaluator that weighs the ensembles equally.

    `line` is the site's own, if it has one.
    """
    needs = np.zeros((inputs, len(ensembles)), np.bool_)
    lines: dict[SeasonalLine, list[int]] = {}
    by_recipe: dict[Recipe, SensorLine] = {}  # a family's copies are equal, so one serves for all
    sensors: dict[SensorLine, list[int]] = {}
    for place, ensemble in enumerate(ensembles):
        needs[ensemble.columns, place] = True
        if ensemble.origin and ensemble.origin.line:
            lines[ensemble.origin.line] = [place]
        elif line and ensemble.recipe.start is Start.LINE:
            lines.setdefault(line, []).append(place)
        elif ensemble.sensors:
            first = by_recipe.setdefault(ensemble.recipe, ensemble.sensors)
            sensors.setdefault(first, []).append(place)
    ones = np.ones(len(ensembles))
    return Evaluator(
        forest=forest_of(ensembles),
        needs=needs,
        weight=ones,
        trust=ones,
        is_local=np.array([ensemble.recipe.is_local for ensemble in ensembles]),
        average=np.array([ensemble.average for ensemble in ensembles], np.float64),
        lines=lines,
        sensors=sensors,
        start_trust=ones,
    )


def forest_of(ensembles: Sequence[Ensemble]) -> Forest:
    shape = (len(ensembles), max(len(ensemble.trees) for ensemble in ensembles))
    leaves = max(len(tree.leaves) for ensemble in ensembles for tree in ensemble.trees)
    bits = np.min_scalar_type(2**leaves - 1)
    # One split more than any tree has, so that every tree keeps a padding split on the log value.
    splits = (leaves, *shape)
    forest = Forest(
        column=np.zeros(splits, np.int64),
        threshold=np.zeros(splits),
        if_left=np.ones(splits, bits),
        if_right=np.ones(splits, bits),
        answer=np.zeros((*shape, leaves)),
        weight=np.zeros(shape),
    )
    for e, ensemble in enumerate(ensembles):
        for t, tree in enumerate(ensemble.trees):
            below = tree.holds @ (1 << np.arange(len(tree.leaves), dtype=bits))
            real = (slice(len(tree.splits)), e, t)
            forest.if_left[:, e, t] = forest.if_right[:, e, t] = below[0]
            forest.column[real] = tree.column[tree.splits]
            forest.threshold[real] = tree.threshold[tree.splits]
            forest.if_left[real] &= ~below[tree.right[tree.splits]]
            forest.if_right[real] &= ~below[tree.left[tree.splits]]
            forest.answer[e, t, : len(tree.leaves)] = tree.mean[tree.leaves]
            forest.weight[e, t] = tree.weight
    return forest


def _pick(table: np.ndarray, place: Ints) -> np.ndarray:
    """Return table[..., place], several times faster than take_along_axis on small arrays."""
    rows = np.arange(0, table.size, table.shape[-1]).reshape(place.shape)
    return table.take(rows + place)
