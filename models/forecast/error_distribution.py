"""The distribution of the coming peak, from errors made on days the model had not seen."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Floats, Ints
from models.days import YEAR, apart_in_year, samples_a_week
from models.forecast.inputs import COLUMN, InputKind, latest_log_value
from models.forecast.target import one_morning_each
from models.json_keys import json_keys

PROBABILITIES = np.arange(1, 200) / 200
LOW80, HIGH80 = 19, 179

_HALF_LIFE_YEARS = 3
_VALUE_WIDTH = 0.5  # of the standard deviation of past log values
_SEASON_WIDTH_DAYS = 35
_PRIOR_WEEKS = 10
_VOLATILITY_POWER = 0.3
_SHORT_RECORD, _SHORTNESS = 0.3, 0.16
_TAILS = 1.3
_LEAN_DAYS = 15  # independent errors, after which half of their lean is believed
_MOST_ERRORS = 800
_NOVEL_RMSE = 0.45  # the further error to allow for, wholly beyond a model's experience
_PRIOR_RMSE_WEEKS = 40
# Quantiles of a Laplace distribution with a standard deviation of 1.
_PRIOR_SHAPE = (
    np.sign(0.5 - PROBABILITIES) * np.log(1 - 2 * np.abs(PROBABILITIES - 0.5)) / np.sqrt(2)
)


@json_keys(prior_rmse="guessed_miss")
@dataclass(frozen=True, eq=False)
class ErrorDistribution:
    """Past errors (outcome less forecast) and the conditions they were made in.

    Errors are scaled by the measured log value, the season and recent swings, and never by the
    forecast itself. So an edit only shifts the distribution, and lowering the forecast cannot
    raise a chance.
    """

    days: Ints
    conditions: Floats  # [errors, 3]: log value, day of year, volatility
    errors: Floats
    # The root mean square error that donors lead one to expect; 0 without donors. It gives the
    # range before there are errors here, and counts for nothing after _PRIOR_RMSE_WEEKS of them.
    prior_rmse: float = 0.0
    # From 0 to 1 as errors get fewer. A short record's lean to one side is mostly the luck of a
    # season or two, so its shape is averaged with its mirror image, and widened.
    shortness: float = 0.0
    # How far the quantiles outside the 80% range are stretched. The worst misses of the years to
    # come are worse than those on record. 0.2.0 and earlier did not stretch them.
    tails: float = 1.0

    def quantiles(self, rows: Floats, novelty: Floats) -> Floats:
        """Return the quantiles of the error to expect for each row, as [rows, probabilities]."""
        errors = self._within_experience(rows) + _NOVEL_RMSE * novelty[:, None] * _PRIOR_SHAPE
        inside = np.clip(errors, errors[:, [LOW80]], errors[:, [HIGH80]])
        return errors + (self.tails - 1) * (errors - inside)

    def _within_experience(self, rows: Floats) -> Floats:
        prior = self.prior_rmse * _PRIOR_SHAPE
        if not len(self.errors):
            return np.tile(prior, (len(rows), 1))
        measured = self._scale(_conditions(rows))[:, None] * self._shape
        trust = len(self.errors) / self._density / _PRIOR_RMSE_WEEKS
        if self.prior_rmse and trust < 1:
            return trust * measured + (1 - trust) * prior
        return measured

    @cached_property
    def _weight(self) -> Floats:
        weight = 0.5 ** ((self.days[-1] - self.days) / YEAR / _HALF_LIFE_YEARS)
        return weight / weight.mean()

    @cached_property
    def _density(self) -> float:
        return samples_a_week(self.days)

    def _scale(self, conditions: Floats) -> Floats:
        log_value, season, volatility = conditions.T[:, :, None]
        past_log_value, past_season, past_volatility = self.conditions.T
        distance = (apart_in_year(season, past_season) / _SEASON_WIDTH_DAYS) ** 2
        distance += (
            (log_value - past_log_value) / (_VALUE_WIDTH * past_log_value.std() + 1e-6)
        ) ** 2
        likeness = np.exp(-distance / 2) * self._weight
        size = np.abs(self.errors)
        prior = _PRIOR_WEEKS * self._density
        usual = np.average(size, weights=self._weight) + 1e-6
        scale = (likeness @ size + prior * usual) / (likeness.sum(axis=1) + prior)
        swings = 1 + volatility[:, 0] / (past_volatility.mean() + 1e-6)
        return scale * swings**_VOLATILITY_POWER

    @cached_property
    def _shape(self) -> Floats:
        standard = self.errors / self._scale(self.conditions)
        order = np.argsort(standard)
        weight = self._weight[order]
        seen = (weight.cumsum() - weight / 2) / weight.sum()
        shape = np.interp(PROBABILITIES, seen, standard[order])
        # A short record has not seen the worst, so its tails go on exponentially.
        edge = 1 / (len(standard) + 1)
        shape += np.maximum(np.log(edge / (1 - PROBABILITIES)), 0)
        shape -= np.maximum(np.log(edge / PROBABILITIES), 0)
        shape = (1 - self.shortness / 2) * shape - self.shortness / 2 * shape[::-1]
        wider = _SHORT_RECORD / np.sqrt(_independent(self.days)) + _SHORTNESS * self.shortness
        return shape * (1 + wider)


def error_distribution_of(
    days: Ints, sampled: Ints, rows: Floats, errors: Floats, prior_rmse: float = 0.0
) -> ErrorDistribution:
    """Gather the errors that are not NaN, with one morning's for each day in `sampled`."""
    scored = np.flatnonzero(one_morning_each(days, sampled, ~np.isnan(errors)))
    # Scaling compares every error with every other. In a long daily record neighbours repeat
    # each other, so little is lost by thinning it.
    scored = scored[:: len(scored) // _MOST_ERRORS + 1]
    shortness = _LEAN_DAYS / (_LEAN_DAYS + _independent(sampled[scored]))
    conditions = _conditions(rows[scored])
    return ErrorDistribution(
        sampled[scored], conditions, errors[scored], prior_rmse, shortness, _TAILS
    )


def chance_of_reaching(quantiles: Floats, log_value: float) -> float:
    """Return the chance of reaching a value.

    It is never quite 0 or 1: the outermost quantiles stand at 0.5% and 99.5%.
    """
    return 1 - float(np.interp(log_value, quantiles, PROBABILITIES))


def _conditions(rows: Floats) -> Floats:
    swings = rows[:, [COLUMN[InputKind.SINCE_PREVIOUS], COLUMN[InputKind.SINCE_WEEK]]]
    return np.column_stack(
        [latest_log_value(rows), rows[:, COLUMN[InputKind.DAY_OF_YEAR]], np.abs(swings).sum(axis=1)]
    )


def _independent(days: Ints) -> float:
    """Count the independent days among some.

    Daily errors move together, so they count for far fewer.
    """
    return len(days) / samples_a_week(days) ** 1.75
