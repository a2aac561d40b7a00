"""Which variables have told most about a site's blooms over all years, and in which direction."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from models.forecast.inputs import SEASON
from models.forecast.model import MetaEnsemble
from models.forecast.rule_paths import ANY_DAY, without_each_rule

_CLEAR_LINK = 0.3  # of rank, between a variable and its effect


@dataclass(frozen=True)
class DriverSize:
    variable: str
    size: float  # its mean absolute effect on the forecast, as a step in log value
    direction: int  # 1 where more of it has raised the forecast, -1 lowered, and 0 for neither


def importances(meta_ensemble: MetaEnsemble) -> list[DriverSize]:
    """Rank the season and the other variables by their effect on the typical days.

    An effect is what pruning a variable's rules would undo, with a sensor's part of the estimate.
    """
    rows, evaluator = meta_ensemble.typical, meta_ensemble.evaluator
    pruned = without_each_rule(evaluator, meta_ensemble.paths, meta_ensemble.means, rows)
    asks = pruned.rules > ANY_DAY
    effects = np.zeros((len(meta_ensemble.variables), len(rows)))
    owners = meta_ensemble.owner[pruned.rules[asks] - 1]
    np.add.at(effects, owners, evaluator.predict(rows) - pruned.blended[asks])
    ranked_by = rows[:, np.unique(meta_ensemble.owner, return_index=True)[1]].T.copy()
    for sensors, places in evaluator.sensors.items():
        share = evaluator.shares(rows)[:, places] @ evaluator.start_trust[places]
        terms, owners = sensors.terms(rows), meta_ensemble.owner[sensors.columns[0]]
        effects[owners] += share * (terms * sensors.slopes).sum(axis=1).T
        ranked_by[owners] = terms[:, 0].T  # a sensor counts by its move, and not by its level
    # The correlation of ranks between each variable and its effect.
    values, moves = (
        pd.DataFrame(each.T).rank().to_numpy() - (len(rows) + 1) / 2
        for each in (ranked_by, effects)
    )
    link = (values * moves).sum(axis=0) / np.sqrt(
        (values**2).sum(axis=0) * (moves**2).sum(axis=0) + 1e-9
    )
    directions = np.where(np.abs(link) >= _CLEAR_LINK, np.sign(link), 0).astype(int).tolist()
    ranked = [
        DriverSize(name, float(np.abs(effect).mean()), 0 if name == SEASON.name else direction)
        for name, effect, direction in zip(
            meta_ensemble.variables, effects, directions, strict=True
        )
    ]
    return sorted(ranked[1:], key=lambda each: -each.size)
