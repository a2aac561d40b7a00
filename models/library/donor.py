"""What a site lends: its seasonal line and one ensemble, fitted on scale-free inputs.

Scale-free inputs are ratios of the target to its own past, so the sensor's scale cancels. The
season enters only through the line, which can be turned by half a year as no split on a date can.
"""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats, Ints
from models.forecast.inputs import COLUMN, Kind
from models.forecast.starting_points import Line
from models.forecast.trees import Tree
from models.library.profile import Facts, Traits
from models.record import Variable

TREE_INPUTS = (
    Kind.SINCE_PREVIOUS,
    Kind.SINCE_WEEK,
    Kind.OVER_MONTH_MEAN,
    Kind.OVER_RECENT_PEAK,
    Kind.OVER_YEAR_MEAN,
)
TREE_COLUMNS = np.array([COLUMN[kind] for kind in TREE_INPUTS])
LEAST_MOVE = 1e-3


@dataclass(frozen=True, eq=False)
class Lendable:
    """For one horizon, on the donor's own scale."""

    line: Line
    trees: tuple[Tree, ...]  # their draws count the donor's `History`, or are empty
    move: float  # see `usual_move`
    first_day: int
    last_day: int
    days: int


@dataclass(frozen=True, eq=False)
class Edition:
    """The donor as it stood before the day `cut`."""

    cut: int
    traits: Traits
    lendables: dict[int, Lendable]  # by horizon


@dataclass(frozen=True, eq=False)
class History:
    """The training samples of every edition, for one horizon."""

    days: Ints
    rows: Floats  # [days, the target's history and the season]
    outcome: Floats


@dataclass(frozen=True, eq=False)
class Donor:
    """One edition a year, so that a borrower's past can be scored without the donor's future."""

    name: str
    simulated: bool
    target: Variable
    facts: Facts
    editions: tuple[Edition, ...]  # oldest first
    histories: dict[int, History]  # by horizon; empty when withheld

    def edition_for(self, horizon: int, cut: int) -> Edition | None:
        usable = (e for e in reversed(self.editions) if e.cut <= cut and horizon in e.lendables)
        return next(usable, None)
