"""How ensembles that were fitted elsewhere enter a walk."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from models.arrays import Ints
from models.days import samples_a_week
from models.forecast.inputs import Input
from models.forecast.model import TrainingSamples
from models.forecast.starting_points import Start
from models.forecast.trees import Ensemble

_DONORS_WEEKS = 4  # of local samples that the donors' own errors count as, for the range
_CAUTION = 1.2


@dataclass(frozen=True, eq=False)
class BorrowedEnsemble:
    """An ensemble that reads this site's inputs and answers on its scale.

    An uploaded ensemble was made for this site. It has no odds and no donor, and is weighed like
    a local one.
    """

    ensemble: Ensemble
    odds: float = np.nan  # its weight against all local ensembles, before skill is counted
    donor_change: float = np.nan

    @property
    def is_borrowed(self) -> bool:
        return self.ensemble.recipe.start is Start.BORROWED


class DonorSource(Protocol):
    """Whatever it lends at a `cutoff` was fitted on what was known before that day."""

    def has_donor(self, horizon: int, cutoff: int) -> bool: ...

    def borrow(
        self,
        horizon: int,
        cutoff: int,
        inputs: Sequence[Input],
        samples: TrainingSamples,
        offset: float,
    ) -> list[BorrowedEnsemble]: ...


def weeks_of(days: Ints) -> float:
    """Count the weeks of samples among some days.

    Daily samples move together, so a week of them counts once.
    """
    return len(days) / samples_a_week(days)


def typical_change(samples: TrainingSamples, prior: float = 0.0, prior_weeks: float = 0.0) -> float:
    """Return the root mean square step in log value from the latest sample to the peak that
    followed.

    It is the yardstick that makes sites comparable. `prior` counts as `prior_weeks` of samples.
    """
    squares = (samples.steps**2).sum() / samples_a_week(samples.sampled)
    weeks = weeks_of(samples.sampled) + prior_weeks
    return float(np.sqrt((squares + prior_weeks * prior**2) / weeks))


def prior_rmse(outside: Sequence[BorrowedEnsemble], samples: TrainingSamples) -> float:
    """Return the error to expect if borrowing brought no skill at all, and a margin.

    0 without donors.
    """
    borrowed = [each for each in outside if each.is_borrowed]
    if not borrowed:
        return 0.0
    moves, odds = np.array([(each.donor_change, each.odds) for each in borrowed]).T
    return _CAUTION * typical_change(samples, float(np.average(moves, weights=odds)), _DONORS_WEEKS)
