"""A trained model: everything needed to forecast, explain and edit, as plain data."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from models.arrays import Floats, Ints, LeafMasks
from models.days import YEAR
from models.forecast.error_distribution import ErrorDistribution
from models.forecast.evaluator import Evaluator, evaluator_of, leaf_of
from models.forecast.inputs import (
    OF_SENSOR,
    Input,
    latest_log_value,
    refresh_calendar,
    rescaled_history,
)
from models.forecast.rule_paths import Paths, RuleRecord, paths_of, rules_of_arcs
from models.forecast.scale import TargetScale, from_log
from models.forecast.starting_points import (
    LINE_STEP,
    Naive,
    SeasonalLine,
    Start,
)
from models.forecast.trees import NONE, BranchPlan, Ensemble, Recipe, by_arc, means_of
from models.json_keys import json_keys
from models.record import Variable

TYPICAL_DAYS = 64
MIN_DAYS = 12  # to fit an ensemble on
ENOUGH_DAYS = 25  # to train a model on without borrowing


def trust_in_days(discounts: Mapping[int, float], days: Ints, sampled: Ints) -> Floats:
    """Return the trust left to each training day: its own, or that of the sample it starts from."""
    trust = np.ones(len(days))
    for level in sorted(set(discounts.values()), reverse=True):
        chosen = [day for day, own in discounts.items() if own == level]
        trust[np.isin(days, chosen) | np.isin(sampled, chosen)] = level
    return trust


@dataclass(frozen=True, eq=False)
class TrainingSamples:
    """The training table: one morning for each sample. A site that only borrows may have none."""

    days: Ints
    rows: Floats  # [days, inputs]
    outcome: Floats  # the peak log value that followed
    weight: Floats
    age: Ints | None = None  # of the latest sample. 0.2.0 and earlier kept none

    @cached_property
    def sampled(self) -> Ints:
        """The day of the sample that each row starts from."""
        return self.days if self.age is None else self.days - self.age

    @cached_property
    def steps(self) -> Floats:
        """From the latest log value to the peak."""
        return self.outcome - latest_log_value(self.rows)


@dataclass(frozen=True)
class HeldOut:
    """How a recipe did on days later than those it was fitted on."""

    days: int
    r2: float
    skill: float  # the share of the naive forecast's squared error that it removed
    skill_by_year: dict[int, float]


@dataclass(frozen=True)
class BranchTrial:
    """The whole model's skill on later days, without an offered branch and with it."""

    without: float
    with_branch: float


@dataclass(frozen=True, eq=False)
class Member:
    ensemble: Ensemble
    weight: float
    held_out: HeldOut | None
    trial: BranchTrial | None = None

    @property
    def is_untested(self) -> bool:
        """Whether it was fitted elsewhere, and has had too few later days here to be scored on."""
        return self.held_out is None and not self.ensemble.recipe.is_local


@dataclass(frozen=True, eq=False)
class Source:
    """One named voice in the forecast: an ensemble, or a family that is scored together."""

    recipe: Recipe
    places: tuple[int, ...]  # among the meta-ensemble's members
    members: tuple[Member, ...]

    @property
    def weight(self) -> float:
        """As trained, on a sample's own day."""
        return sum(member.weight for member in self.members)

    @property
    def held_out(self) -> HeldOut | None:
        return self.members[0].held_out


@json_keys(prior_rmse="guessed_miss")
@dataclass(frozen=True, eq=False)
class PastForecasts:
    """What the walk forward predicted on each past morning, before it knew what followed.

    A day's log values have the offset of the refit that predicted it.
    """

    days: Ints
    rows: Floats  # the target's history and the season
    widening: Floats
    fitted_before: (
        Ints  # the first day of the refit that predicted; 0 where only the naive one could
    )
    forecast: Floats
    line: Floats  # the smoother alone
    prior_rmse: Floats  # see `ErrorDistribution.prior_rmse`
    offset: Floats | None = None  # the first release had 1
    novelty: Floats | None = None  # and 0
    age: Ints | None = None  # of the latest sample. 0.2.0 and earlier kept none

    @cached_property
    def sampled(self) -> Ints:
        """The day of the sample that each forecast starts from."""
        return self.days if self.age is None else self.days - self.age

    def values(self, log_values: Floats) -> Floats:
        """Return one of its columns, in the target's unit."""
        return from_log(log_values, 1.0 if self.offset is None else self.offset)

    def rows_with(self, offset: float) -> Floats:
        old = np.ones(len(self.days)) if self.offset is None else self.offset
        return rescaled_history(self.rows, old, offset)


@json_keys(
    naive_share="lean",
    error_distribution="spread",
    rule_records="rules",
    rough_errors="rough_spread",
)
@dataclass(frozen=True, eq=False)
class MetaEnsemble:
    """The meta-ensemble for one horizon."""

    horizon: int
    inputs: tuple[Input, ...]
    samples: TrainingSamples
    line: SeasonalLine | None  # only in a model that the first release trained
    members: tuple[Member, ...]
    naive: Naive
    naive_share: float
    error_distribution: ErrorDistribution
    usual_age: int  # the oldest that the latest sample usually gets, in days
    track: PastForecasts
    scale: TargetScale = field(default_factory=TargetScale)
    rule_records: tuple[RuleRecord, ...] | None = None  # the first release kept none
    conditions_share: float | None = None  # see `Evaluator.conditions_share`
    age_power: float = 0.0  # see `outlook.widening`
    rough_errors: ErrorDistribution | None = None  # of the conditions alone

    def __post_init__(self) -> None:
        # JSON cannot say how wide a table with no rows is.
        if not len(self.samples.days):
            empty = replace(self.samples, rows=np.empty((0, len(self.inputs))))
            object.__setattr__(self, "samples", empty)

    @property
    def offset(self) -> float:
        return self.scale.offset

    @cached_property
    def ensembles(self) -> tuple[Ensemble, ...]:
        return tuple(member.ensemble for member in self.members)

    @cached_property
    def sources(self) -> tuple[Source, ...]:
        """Its ensembles gathered by recipe, in the order of their first."""
        places: dict[Recipe, list[int]] = {}
        for place, ensemble in enumerate(self.ensembles):
            places.setdefault(ensemble.recipe, []).append(place)
        return tuple(
            Source(recipe, tuple(own), tuple(self.members[place] for place in own))
            for recipe, own in places.items()
        )

    def source_of(self, ensemble: int) -> Source:
        return next(source for source in self.sources if ensemble in source.places)

    def variables_of(self, source: Source) -> list[str]:
        """Return the names of the variables that a source's rules or starting point read."""
        columns = np.concatenate([member.ensemble.columns_read for member in source.members])
        return list(dict.fromkeys(self.inputs[column].variable for column in np.sort(columns)))

    @cached_property
    def evaluator(self) -> Evaluator:
        equal = evaluator_of(self.ensembles, len(self.inputs), self.line)
        weight = np.array([member.weight for member in self.members])
        return replace(
            equal,
            weight=weight,
            naive=self.naive,
            naive_share=self.naive_share,
            scale=self.scale,
            conditions_share=self.conditions_share,
        )

    @cached_property
    def variables(self) -> tuple[str, ...]:
        """The target, the season, then every variable that a rule reads."""
        return tuple(dict.fromkeys(item.variable for item in self.inputs))

    @cached_property
    def owner(self) -> Ints:
        """[inputs]: the place in `variables` of the variable that each input derives from."""
        return np.array([self.variables.index(item.variable) for item in self.inputs])

    @cached_property
    def columns(self) -> Ints:
        """[ensembles, trees, nodes]: the input that each arc splits on."""
        return by_arc(self.ensembles, lambda tree: tree.column, NONE)

    @cached_property
    def means(self) -> Floats:
        """[ensembles, trees, nodes]"""
        return means_of(self.ensembles)

    @cached_property
    def paths(self) -> Paths:
        return paths_of(self.ensembles, self.inputs)

    @cached_property
    def rules(self) -> Ints:
        """[ensembles, trees, nodes]: the number of each arc's rule."""
        return rules_of_arcs(self.ensembles, self.inputs)

    def y_train(self, ensemble: int) -> Floats:
        """Return the step that one of the site's own ensembles learnt on each training day."""
        fitted = self.ensembles[ensemble]
        if fitted.y_train is not None:
            return fitted.y_train
        share = LINE_STEP if fitted.recipe.start is Start.LINE else 1.0
        return share * (self.samples.outcome - self.sample_starts[:, ensemble])

    @cached_property
    def sample_starts(self) -> Floats:
        """[training days, ensembles]"""
        return self.evaluator.starts(self.samples.rows)

    @cached_property
    def sample_leaves(self) -> LeafMasks:
        """[training days, ensembles, trees]: which leaf each training day falls in."""
        return leaf_of(self.evaluator.forest.reach(self.samples.rows))

    @cached_property
    def training_leaves(self) -> tuple[LeafMasks, ...]:
        """For each ensemble, [its own training days, trees]: the leaf that each falls in."""
        leaves = list(self.sample_leaves.swapaxes(0, 1))
        for e, ensemble in enumerate(self.ensembles):
            if ensemble.origin:
                table, width = ensemble.origin.table, len(self.inputs)
                rows = table.rows(width) if table else np.empty((0, width))
                leaves[e] = leaf_of(self.evaluator.forest.only([e]).reach(rows))[:, 0]
        return tuple(leaves)

    @cached_property
    def typical(self) -> Floats:
        """Training days spread evenly over the outcomes, with gaps filled by the median."""
        seen = self._seen_rows
        by = self.samples.outcome if len(self.samples.days) else latest_log_value(seen)
        order = np.argsort(by, kind="stable")
        count = min(TYPICAL_DAYS, len(order))
        rows = seen[order[((np.arange(count) + 0.5) * len(order) / count).astype(int)]]
        # A sensor that had nothing to add on that day still has nothing.
        is_gap = np.isnan(rows) & [item.kind not in OF_SENSOR for item in self.inputs]
        return np.where(is_gap, np.nanmedian(seen, axis=0), rows)

    @cached_property
    def seen_range(self) -> tuple[Floats, Floats]:
        """The lowest and highest value of each input in training."""
        return np.nanmin(self._seen_rows, axis=0), np.nanmax(self._seen_rows, axis=0)

    @cached_property
    def seen_deviation(self) -> Floats:
        """The standard deviation of each input in training."""
        return np.nanstd(self._seen_rows, axis=0)

    @property
    def borrowed_weight(self) -> float:
        return sum(m.weight for m in self.members if m.ensemble.recipe.start is Start.BORROWED)

    @property
    def is_unvalidated(self) -> bool:
        """Whether it borrows, and its forecasts have not been checked here over a whole year."""
        checked = np.intersect1d(self.samples.days, self.track.days[self.track.fitted_before > 0])
        short = len(checked) < ENOUGH_DAYS or checked[-1] - checked[0] < YEAR
        return bool(self.borrowed_weight and short)

    @property
    def arcs(self) -> int:
        return sum(ensemble.arcs for ensemble in self.ensembles)

    def draws_behind(self, ensemble: int, tree: int, node: int) -> Ints:
        """Return how often each of the ensemble's training days was drawn into this node."""
        fitted = self.ensembles[ensemble].trees[tree]
        reaches_node = fitted.holds[node][self.training_leaves[ensemble][:, tree]]
        return np.where(reaches_node, fitted.draws, 0)

    def has_seen(self, day: int) -> bool:
        """Return whether training saw any of what followed `day`."""
        return bool((day < self.samples.days[-1:] + self.horizon).any())

    @cached_property
    def _seen_rows(self) -> Floats:
        """The training rows, or failing those the days sampled so far. Every input has a value."""
        rows = self.samples.rows.copy()
        if not len(rows):
            sampled = self.track.rows_with(self.offset)[
                ~np.isnan(latest_log_value(self.track.rows))
            ]
            rows = np.full((len(sampled), len(self.inputs)), np.nan)
            rows[:, : sampled.shape[1]] = sampled
            rows = refresh_calendar(rows, self.scale)
        for table in (e.origin.table for e in self.ensembles if e.origin and e.origin.table):
            unseen = np.isnan(rows[:, table.columns]).all(axis=0)
            rows[:, table.columns[unseen]] = np.median(table.values[:, unseen], axis=0)
        rows[:, np.isnan(rows).all(axis=0)] = 0  # a sensor can be newer than every training day
        return rows


@json_keys(meta_ensembles="forecasters")
@dataclass(frozen=True, eq=False)
class Model:
    target: Variable
    as_of: int  # trained on what was known on this day
    discounts: dict[int, float]  # the trust that the first release's training gave to some days
    groups: tuple[str, ...]  # that the site had
    plan: BranchPlan
    meta_ensembles: dict[int, MetaEnsemble]  # by horizon, shortest first

    @property
    def offset(self) -> float:
        """The same for every horizon."""
        return self.meta_ensembles[min(self.meta_ensembles)].offset

    @property
    def is_from_first_release(self) -> bool:
        """Then a seasonal line that is not on the wheel makes most of its forecast."""
        return any(meta_ensemble.line for meta_ensemble in self.meta_ensembles.values())

    @property
    def is_from_earlier_release(self) -> bool:
        """Whether 0.2.0 or earlier trained it, so that sensors and conditions have no say."""
        return any(
            meta_ensemble.conditions_share is None for meta_ensemble in self.meta_ensembles.values()
        )

    @property
    def groups_in_play(self) -> list[str]:
        """Those that its ensembles may read: all but the ones whose branches were rejected."""
        in_branches = {group for recipe in self.plan.branches for group in recipe.groups}
        return [
            group
            for group in self.groups
            if group not in self.plan.reviewed or group in in_branches
        ]

    @property
    def variables(self) -> list[str]:
        """The names of those that any horizon reads."""
        read = (
            name
            for meta_ensemble in self.meta_ensembles.values()
            for name in meta_ensemble.variables
        )
        return list(dict.fromkeys(read))
