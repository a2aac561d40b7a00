"""Past days that looked most like this one."""

import numpy as np

from models.arrays import Floats
from models.days import apart_in_year
from models.forecast.inputs import COLUMN, InputKind
from models.forecast.model import MetaEnsemble

# Days closer together than this are the same episode.
_APART_DAYS = 21
_SEASON_SCALE_DAYS = 45
_FIXED_SHARES = {InputKind.LOG_VALUE: 0.4, InputKind.DAY_OF_YEAR: 0.15}


def similar_days(meta_ensemble: MetaEnsemble, row: Floats, day: int, count: int) -> list[int]:
    """Return similar days' places in the training table, most alike first.

    Their outcomes were over by `day`. The log value and the season always count. Other inputs count
    by how much the rules use them.
    """
    samples = meta_ensemble.samples
    if not len(samples.days):
        return []
    apart = np.abs(samples.rows - row) / (meta_ensemble.seen_deviation + 1e-9)
    season = COLUMN[InputKind.DAY_OF_YEAR]
    apart[:, season] = apart_in_year(samples.rows[:, season], row[0, season]) / _SEASON_SCALE_DAYS
    # A value that a past day lacks counts as ordinarily different, never as a match.
    importance = np.where(np.isnan(row[0]), 0, _importance(meta_ensemble))
    distance = np.nan_to_num(np.minimum(apart, 3) ** 2, nan=2.0) @ importance

    chosen: list[int] = []
    open_ = samples.days <= day - max(_APART_DAYS, meta_ensemble.horizon)
    while open_.any() and len(chosen) < count:
        chosen.append(int(np.where(open_, distance, np.inf).argmin()))
        open_ &= np.abs(samples.days - samples.days[chosen[-1]]) >= _APART_DAYS
    return chosen


def _importance(meta_ensemble: MetaEnsemble) -> Floats:
    use = np.zeros(len(meta_ensemble.inputs))
    for member in meta_ensemble.members:
        for tree in member.ensemble.trees:
            gap = tree.mean[tree.left[tree.splits]] - tree.mean[tree.right[tree.splits]]
            np.add.at(use, tree.column[tree.splits], member.weight * gap**2)
    use *= (1 - sum(_FIXED_SHARES.values())) / (use.sum() + 1e-12)
    for kind, share in _FIXED_SHARES.items():
        use[COLUMN[kind]] += share
    return use
