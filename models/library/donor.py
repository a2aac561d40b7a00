"""What a site lends: its seasonal line and one ensemble, fitted on scale-free inputs.

Scale-free inputs are ratios of the target to its own past, so the sensor's scale cancels. The
season enters only through the line, which can be turned by half a year as no split on a date can.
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
)
TREE_COLUMNS = np.array([COLUMN[kind] for kind in TREE_INPUTS])
LEAST_CHANGE = 1e-3


@dataclass(frozen=True, eq=False)
class DonorModel:
    """For one horizon, on the donor's own scale."""

    line: SeasonalLine
    trees: tuple[Tree, ...]  # their draws count the donor's `DonorSamples`, or are empty
    change: float  # see `typical_change`
    first_day: int
    last_day: int
    days: int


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
