"""What a site lends: one ensemble for each horizon, fitted on scale-free inputs.

Those are the date, and ratios of the target to its own past, in which the sensor's scale cancels.
"""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.forecast.inputs import COLUMN, InputKind
from models.forecast.starting_points import SeasonalLine
from models.forecast.trees import Tree
from models.library.profile import Facts, Traits
from models.record import Variable

TREE_INPUTS = (
    InputKind.SINCE_PREVIOUS,
    InputKind.SINCE_WEEK,
    InputKind.OVER_MONTH_MEAN,
    InputKind.OVER_RECENT_PEAK,
    InputKind.OVER_YEAR_MEAN,
    InputKind.DAY_OF_YEAR,
)
TREE_COLUMNS = np.array([COLUMN[kind] for kind in TREE_INPUTS])
LEAST_CHANGE = 1e-3


@dataclass(frozen=True, eq=False)
class DonorModel:
    """For one horizon, on the donor's own scale."""

    trees: tuple[Tree, ...]  # their draws count the donor's `DonorSamples`, or are empty
    change: float  # see `typical_change`
    first_day: int
    last_day: int
    days: int
    line: SeasonalLine | None = None  # what the trees step from, in a version 1 model file


@dataclass(frozen=True, eq=False)
class DonorSnapshot:
    """The donor as it stood before the day `cutoff`."""

    cutoff: int
    traits: Traits
    models: dict[int, DonorModel]  # by horizon


@dataclass(frozen=True, eq=False)
class DonorSamples:
    """The training samples of every snapshot, for one horizon."""

    days: Ints
    rows: Floats  # [days, the target's history and the season]
    outcome: Floats
    offset: float


@dataclass(frozen=True, eq=False)
class Donor:
    """One snapshot a year, so that a borrower's past can be scored without the donor's future."""

    name: str
    simulated: bool
    target: Variable
    facts: Facts
    snapshots: tuple[DonorSnapshot, ...]  # oldest first
    histories: dict[int, DonorSamples]  # by horizon; empty when withheld

    def snapshot_for(self, horizon: int, cutoff: int) -> DonorSnapshot | None:
        usable = (e for e in reversed(self.snapshots) if e.cutoff <= cutoff and horizon in e.models)
        return next(usable, None)
