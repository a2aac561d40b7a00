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
from models.forecast.inputs import COLUMN, InputKind, latest_log_value
from models.forecast.scale import TargetScale
from models.forecast.starting_points import Naive, SeasonalLine, Start
from models.forecast.trees import Ensemble

# Wholly beyond a model's experience, rules can lower the forecast by a quarter at most. Some pull
# is left because a record high does tend to fall back. A push up never fades.
_NOVEL_PULL = 0.12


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
        """[rows, ensembles, trees]: leaves still in reach after the splits on inputs `through`."""
        masks = self.split_masks(rows)
        counted = True if through is None else through[self.column]
        return np.bitwise_and.reduce(masks, axis=1, where=counted)

    def split_masks(self, rows: Floats) -> LeafMasks:
        """[rows, splits, ensembles, trees]: the leaves that each split leaves in reach."""
        # scikit-learn rounds inputs to float32 before it compares them with float64 thresholds.
        left = rows.astype(np.float32).take(self.column, axis=1) <= self.threshold
        return np.where(left, self.if_left, self.if_right)

    def answers(self, reach: LeafMasks) -> Floats:
        """[..., ensembles, trees]: what each tree predicts at its one remaining leaf."""
        return self.answer.take(self._first_leaf + leaf_of(reach))

    def deciding(self, answers: Floats) -> Ints:
        """[..., ensembles]: the tree at the weighted median. Ties go low, as in scikit-learn."""
        order = answers.argsort(axis=-1)
        below = self.weight.take(self._first_tree + order).cumsum(axis=-1)
        place = (below >= 0.5 * below[..., -1:]).argmax(axis=-1)
        return _pick(order, place)

    def median(self, answers: Floats) -> Floats:
        """[..., ensembles]"""
        return _pick(answers, self.deciding(answers))

    def departures(self, reach: LeafMasks) -> Floats:
        """[..., ensembles]"""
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
    weight: Floats  # [ensembles]
    # The ensembles that do not start from the latest sample, for each line that they start from.
    lines: dict[SeasonalLine, list[int]]
    naive: Naive = Naive.LATEST
    naive_share: float = 0.0  # the share of the forecast that is left to the naive one
    scale: TargetScale = field(default_factory=TargetScale)

    def predict(self, rows: Floats) -> Floats:
        """[rows]: the weighted average. With no ensemble left, it is the naive forecast."""
        return self.blend(rows, self.forest.departures(self.forest.reach(rows)), self.shares(rows))

    def predict_ensembles(self, rows: Floats) -> Floats:
        """[rows, ensembles] as they were trained, with no fading. NaN where one sits out."""
        log_values = self.starts(rows) + self.forest.departures(self.forest.reach(rows))
        return np.where(self.sits_out(rows), np.nan, log_values)

    def blend(self, rows: Floats, departures: Floats, shares: Floats) -> Floats:
        """The forecast from [..., ensembles] departures. Of `rows` it reads the `OWN` inputs."""
        log_values = np.maximum(self.starts(rows) + departures, self.fade_floor(rows)[..., None])
        naive = self.naive.predict(rows)
        return naive + (shares * (log_values - naive[..., None])).sum(axis=-1)

    def novelty(self, rows: Floats) -> Floats:
        return self.scale.novelty(latest_log_value(rows), rows[..., COLUMN[InputKind.DAY_OF_YEAR]])

    def fade_floor(self, rows: Floats) -> Floats:
        """The log value below which no rule can pull the forecast: -inf within its experience."""
        with np.errstate(divide="ignore"):
            return latest_log_value(rows) - _NOVEL_PULL / self.novelty(rows)

    def on_day(self, row: Floats) -> Forest:
        """The forest with its answers faded as they are for this one row."""
        deepest = self.fade_floor(row)[0] - self.starts(row)[0]
        return replace(self.forest, answer=np.maximum(self.forest.answer, deepest[:, None, None]))

    def starts(self, rows: Floats, season_from: Floats | None = None) -> Floats:
        """[..., ensembles]. The time of year can be taken from other rows."""
        shape = np.broadcast_shapes(
            rows.shape, np.shape(rows if season_from is None else season_from)
        )
        starts = np.empty((*shape[:-1], len(self.weight)))
        starts[:] = latest_log_value(rows)[..., None]
        for line, places in self.lines.items():
            starts[..., places] = line.predict(rows, season_from)[..., None]
        return starts

    def sits_out(self, rows: Floats) -> Flags:
        return np.isnan(rows) @ self.needs

    def shares(self, rows: Floats) -> Floats:
        """[rows, ensembles]: each one's part in the forecast. The naive forecast has the rest."""
        weight = np.where(self.sits_out(rows), 0, self.weight)
        total = weight.sum(axis=1, keepdims=True)
        return (1 - self.naive_share) * weight / np.where(total > 0, total, 1)


def leaf_of(reach: LeafMasks) -> LeafMasks:
    """The position of the one bit that is set."""
    return np.bitwise_count(reach - 1)


def evaluator_of(
    ensembles: Sequence[Ensemble], inputs: int, line: SeasonalLine | None = None
) -> Evaluator:
    """An evaluator that weighs the ensembles equally. `line` is the site's own, if it has one."""
    needs = np.zeros((inputs, len(ensembles)), np.bool_)
    lines: dict[SeasonalLine, list[int]] = {}
    for place, ensemble in enumerate(ensembles):
        needs[ensemble.columns, place] = True
        if ensemble.origin and ensemble.origin.line:
            lines[ensemble.origin.line] = [place]
        elif line and ensemble.recipe.start is Start.LINE:
            lines.setdefault(line, []).append(place)
    return Evaluator(forest_of(ensembles), needs, np.ones(len(ensembles)), lines)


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
    """table[..., place], several times faster than take_along_axis on small arrays."""
    rows = np.arange(0, table.size, table.shape[-1]).reshape(place.shape)
    return table.take(rows + place)
