"""How ensembles that were fitted elsewhere enter a walk."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from models.arrays import Ints
from models.forecast.inputs import Input
from models.forecast.model import Samples
from models.forecast.starting_points import latest, samples_a_week
from models.forecast.trees import Ensemble

_DONORS_WEEKS = 4  # of local samples that the donors' own errors count as, for the range
_CAUTION = 1.2


@dataclass(frozen=True, eq=False)
class Loan:
    """An ensemble that reads this site's inputs and answers on its scale.

    An uploaded ensemble was made for this site. It has no odds and no donor, and is weighed like
    a local one.
    """

    ensemble: Ensemble
    odds: float = np.nan  # its weight against all local ensembles, before skill is counted
    donor_move: float = np.nan


class Lender(Protocol):
    """Whatever it lends at a `cut` was fitted on what was known before that day."""

    def has_donor(self, horizon: int, cut: int) -> bool: ...

    def loans(
        self, horizon: int, cut: int, inputs: Sequence[Input], samples: Samples
    ) -> list[Loan]: ...


def weeks_of(days: Ints) -> float:
    """Daily samples move together, so a week of them counts once."""
    return len(days) / samples_a_week(days)


def usual_move(samples: Samples, prior: float = 0.0, prior_weeks: float = 0.0) -> float:
    """The root mean square step in level from the latest sample to the peak that followed.

    It is the yardstick that makes sites comparable. `prior` counts as `prior_weeks` of samples.
    """
    squares = ((samples.outcome - latest(samples.rows)) ** 2).sum() / samples_a_week(samples.days)
    weeks = weeks_of(samples.days) + prior_weeks
    return float(np.sqrt((squares + prior_weeks * prior**2) / weeks))


def guessed_miss(loans: Sequence[Loan], samples: Samples) -> float:
    """The error to expect if borrowing brought no skill at all, and a margin. 0 without donors."""
    borrowed = [loan for loan in loans if not np.isnan(loan.odds)]
    if not borrowed:
        return 0.0
    moves, odds = np.array([(loan.donor_move, loan.odds) for loan in borrowed]).T
    return _CAUTION * usual_move(samples, float(np.average(moves, weights=odds)), _DONORS_WEEKS)
