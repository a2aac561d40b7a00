"""The smoother: a ridge regression that steadies the outcomes that trees learn from.

A peak is mostly noise, and trees that learn it raw learn the noise. The smoother plays no part in
a forecast.
"""

from dataclasses import dataclass

import numpy as np

from models.arrays import Floats
from models.days import YEAR, samples_a_week
from models.forecast.inputs import COLUMN, InputKind, day_of_year_in, latest_log_value
from models.forecast.model import TrainingSamples

# For each of `_terms`: the prior mean of its coefficient with weekly samples, and the prior spread.
# A lone sample is noisy, so part of its distance from earlier ones is expected to reverse.
_PRIOR_MEAN = np.array([-0.04, -0.08, -0.05, -0.1, -0.22, 0.03])
_PRIOR_SPREAD = np.array([0.1, 0.08, 0.12, 0.08, 0.05, 0.08])
_CYCLES = np.arange(1.0, 9.0)
_CYCLE_SPREAD = np.tile(0.45 * _CYCLES**-0.8 * np.exp(-((_CYCLES / 5) ** 2) / 2), 2)
_INTERCEPT_SPREAD = 3.0
_ANGLES = np.outer(np.arange(366), _CYCLES) * 2 * np.pi / YEAR
_HARMONICS = np.hstack([np.sin(_ANGLES), np.cos(_ANGLES)])
# Daily rows overlap and move together, so they carry far less evidence than their number.
_DENSITY_POWER = 1.5
_NOISE_POWER = 1.3
_NOISE_POINTS = 12
_LIGHT_PENALTY = 0.1


@dataclass(frozen=True, eq=False)
class Smoother:
    history: Floats  # one coefficient a term
    season: Floats  # one step for each day of the year, indexed from 1

    def steps(self, rows: Floats) -> Floats:
        """Return each row's step from the latest log value to the peak."""
        return _terms(rows) @ self.history + self.season[day_of_year_in(rows)]


def fit_smoother(samples: TrainingSamples, scale_free: bool = False) -> Smoother:
    """Fit the regression that steadies the outcomes.

    A `scale_free` one reads only ratios and the season, and not the log value itself.
    """
    prior, spread = _PRIOR_MEAN.copy(), _PRIOR_SPREAD.copy()
    if scale_free:
        prior[0] = spread[0] = 0
    return Smoother(*_fit(samples, _terms(samples.rows), prior, spread))


def steps_with_term(
    samples: TrainingSamples, term: Floats, prior_slope: float, prior_spread: float
) -> tuple[Floats, float]:
    """Return the smoother's steps on its training days with one more term, and its slope."""
    terms = np.column_stack([_terms(samples.rows), term])
    prior, spread = np.append(_PRIOR_MEAN, prior_slope), np.append(_PRIOR_SPREAD, prior_spread)
    slopes, season = _fit(samples, terms, prior, spread)
    return terms @ slopes + season[day_of_year_in(samples.rows)], float(slopes[-1])


def explained_by_history(samples: TrainingSamples, quantity: Floats) -> Floats:
    """Return the part of a quantity on each training day that history and season account for."""
    terms = _terms(samples.rows)
    design = np.hstack([terms, _HARMONICS[day_of_year_in(samples.rows)]])
    spread = np.append(np.ones(terms.shape[1]), _CYCLE_SPREAD)
    intercept, slopes = _ridge(design, quantity, samples.weight, spread, _LIGHT_PENALTY)
    return intercept + design @ slopes


def usual_for_date(samples: TrainingSamples, quantity: Floats) -> Floats:
    """Return what to expect of a quantity from the date alone, for each day of the year from 1."""
    mean = float(np.average(quantity, weights=samples.weight))
    intercept, cycles = _ridge(
        design=_HARMONICS[day_of_year_in(samples.rows)],
        outcome=quantity - mean,
        weight=samples.weight,
        spread=_CYCLE_SPREAD,
        penalty=samples_a_week(samples.sampled) ** _DENSITY_POWER,
    )
    return mean + intercept + _HARMONICS @ cycles


def _fit(
    samples: TrainingSamples, terms: Floats, prior: Floats, spread: Floats
) -> tuple[Floats, Floats]:
    """Return a coefficient for each term, and a step for each day of the year."""
    density = samples_a_week(samples.sampled)
    prior, spread = prior / density, spread / max(samples.steps.std(), 1e-3)
    intercept, slopes = _ridge(
        design=np.hstack([terms, _HARMONICS[day_of_year_in(samples.rows)]]),
        outcome=samples.steps - terms @ prior,
        weight=samples.weight / usual_step_size(samples) ** _NOISE_POWER,
        spread=np.concatenate([spread, _CYCLE_SPREAD]),
        penalty=density**_DENSITY_POWER,
    )
    history, cycles = np.split(slopes, [len(prior)])
    return prior + history, intercept + _HARMONICS @ cycles


def _terms(rows: Floats) -> Floats:
    last_move = rows[:, COLUMN[InputKind.SINCE_PREVIOUS]]
    return np.column_stack(
        [
            latest_log_value(rows),
            last_move,
            rows[:, COLUMN[InputKind.OVER_MONTH_LOW]],
            rows[:, COLUMN[InputKind.OVER_YEAR_MEAN]],
            # A sample below the recent peak may be a lull. One above it is simply the new peak.
            np.minimum(rows[:, COLUMN[InputKind.OVER_RECENT_PEAK]], 0),
            np.abs(last_move),
        ]
    )


def usual_step_size(samples: TrainingSamples) -> Floats:
    """Return, for each day, the usual size of a step from about its log value."""
    start, size = latest_log_value(samples.rows), np.abs(samples.steps) + 1e-6
    points = np.linspace(start.min(), start.max(), _NOISE_POINTS)
    near = np.exp(-(((points[:, None] - start) / (0.5 * start.std() + 1e-6)) ** 2) / 2)
    # Five days of the overall mean steady it where few days are near.
    return np.interp(start, points, (near @ size + 5 * size.mean()) / (near.sum(axis=1) + 5))


def _ridge(
    design: Floats, outcome: Floats, weight: Floats, spread: Floats, penalty: float
) -> tuple[float, Floats]:
    """Return intercept and slopes, with a prior of zero and the given `spread` on each slope."""
    centre = design.mean(axis=0)
    scaled = np.column_stack([(design - centre) * spread, np.full(len(design), _INTERCEPT_SPREAD)])
    weighted = scaled.T * (weight / weight.mean())
    system = weighted @ scaled + penalty * np.eye(scaled.shape[1])
    solved = np.linalg.solve(system, weighted @ outcome)
    slopes = solved[:-1] * spread
    return float(solved[-1] * _INTERCEPT_SPREAD - centre @ slopes), slopes
