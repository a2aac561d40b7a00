"""Train a model, or backtest one, from a site's record."""

import operator
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import zip_longest

import numpy as np
from threadpoolctl import threadpool_limits

from models.days import to_date
from models.errors import BloomwheelError, ShortHistoryError
from models.forecast.model import ENOUGH_DAYS, Model, PastForecasts
from models.forecast.target import HORIZONS
from models.forecast.training.borrowing import DonorSource
from models.forecast.training.mornings import Mornings
from models.forecast.training.training_days import TrainingDays
from models.forecast.training.walk_forward import WalkForward
from models.forecast.trees import BranchPlan
from models.progress import Progress, ignore_progress
from models.record import Record

NO_REVIEWS = BranchPlan()
_DAYS_FOR_THREADS = 1_500  # with fewer, trees are so quick that threads only wait for each other
_SHORT_ADVICE = "Import more of its history, borrow from the library, or choose another target."


def train(
    record: Record,
    target: str,
    as_of: int,
    progress: Progress = ignore_progress,
    plan: BranchPlan = NO_REVIEWS,
    donor_source: DonorSource | None = None,
) -> Model:
    """Fit every horizon on what was known on `as_of`. No edit plays a part in it."""
    plan = plan.renewed()
    mornings = Mornings(record, target)
    tables = [TrainingDays(mornings, horizon) for horizon in HORIZONS]
    walks = [WalkForward(table, plan, donor_source, tries_rules=True) for table in tables]
    for walk in walks:
        if not (walk.borrows(as_of + 1) and walk.target.known.min() <= as_of):
            _require_history(walk, as_of + 1, _SHORT_ADVICE)
    if tables[0].offset(as_of + 1) is None:
        raise BloomwheelError(
            f"{record[target].variable.label} has never been above zero, so there is no scale to "
            "forecast it on. Train again once it has been."
        )
    run_walks(walks, as_of, progress)
    meta_ensembles = {walk.horizon: walk.finish(as_of + 1) for walk in walks}
    groups = tuple(sorted({each.variable.group for name, each in record.items() if name != target}))
    return Model(record[target].variable, as_of, {}, groups, plan, meta_ensembles)


def backtest(
    record: Record,
    target: str,
    horizon: int,
    first_year: int,
    progress: Progress = ignore_progress,
    donor_source: DonorSource | None = None,
) -> dict[int, PastForecasts]:
    """Return the tracks of `horizon` and of the shorter horizons, which it may never fall below."""
    horizons = [each for each in HORIZONS if each <= horizon]
    mornings = Mornings(record, target)
    walks = [
        WalkForward(TrainingDays(mornings, each), NO_REVIEWS, donor_source) for each in horizons
    ]
    last_day = int(record[target].sampled[-1])
    years = range(first_year, to_date(last_day).year + 1)
    if not years:
        raise BloomwheelError(
            f"{record[target].variable.label} was last measured on {to_date(last_day)}. "
            f"Start the backtest in {to_date(last_day).year} or earlier."
        )
    if not walks[-1].borrows(last_day + 1):
        _require_history(walks[-1], last_day + 1, "Import more of its history.")
    run_walks(walks, last_day, progress)
    return {walk.horizon: walk.track for walk in walks}


def run_walks(
    walks: Sequence[WalkForward], until: int, progress: Progress = ignore_progress
) -> None:
    """Run walks side by side, since scikit-learn lets other threads run while it fits a tree."""
    rounds = list(zip_longest(*(walk.steps(until) for walk in walks)))
    threads = len(walks) if len(walks[0].target.sampled) >= _DAYS_FOR_THREADS else 1
    # The matrices are small: more BLAS threads only fight with the web server's workers.
    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        for done, steps in enumerate(rounds, 1):
            list(pool.map(operator.call, filter(None, steps)))
            progress(done, len(rounds))


def _require_history(walk: WalkForward, cutoff: int, advice: str) -> None:
    label = walk.target.variable.label
    outcomes = walk.table.one_each(walk.table.peaks(cutoff))
    outcomes = outcomes[~np.isnan(outcomes)]
    if len(outcomes) < ENOUGH_DAYS:
        raise ShortHistoryError(
            f"Too little history: up to {to_date(cutoff - 1)}, {label} has {len(outcomes)} days "
            f"that were followed by a sample within {walk.horizon} days, and a model needs "
            f"{ENOUGH_DAYS}. {advice}"
        )
    if np.ptp(outcomes) == 0:
        raise BloomwheelError(
            f"{label} never changes up to {to_date(cutoff - 1)} (values below zero count as zero), "
            "so there is nothing to learn. Choose a target that varies, or check its column."
        )
