"""Exact Shapley values of the edited forecast, one for each measured variable.

A variable is left out by giving all its inputs their values on a typical past day. The forecast is
a weighted sum of starting points and ensembles, so each is a small game of its own, and every
coalition of its few variables can be tried.
"""

from dataclasses import dataclass
from functools import cache
from math import comb

import numpy as np

from models.arrays import Floats, Ints, LeafMasks
from models.forecast.evaluator import Evaluator, Forest
from models.forecast.model import Forecaster


@dataclass(frozen=True)
class Drivers:
    """In levels: `typical` plus all of `pushes` is the weighted average of the ensembles."""

    typical: float
    pushes: dict[str, float]


def drivers_of(forecaster: Forecaster, evaluator: Evaluator, row: Floats) -> Drivers:
    shares = evaluator.shares(row)[0]
    rows = np.vstack([row, forecaster.typical])
    pushes = np.zeros(len(forecaster.variables))

    # The starting points have two players: the target's history, and the season.
    either = (forecaster.typical, row)
    worth = np.array(
        [evaluator.starting_share(shares, past, time).mean() for time in either for past in either]
    )
    typical = worth[0]
    pushes[:2] = _shapley_matrix(2) @ worth

    masks = evaluator.forest.split_masks(rows)
    owners = forecaster.owner[evaluator.forest.column]
    for e in np.flatnonzero(shares).tolist():
        players = np.unique(owners[:, e])
        worth = _tree_game(evaluator.forest.only(e), masks[:, :, e], owners[:, e], players)
        typical += shares[e] * worth[0]
        pushes[players] += shares[e] * (_shapley_matrix(len(players)) @ worth)
    return Drivers(float(typical), dict(zip(forecaster.variables, pushes.tolist(), strict=True)))


def _tree_game(forest: Forest, masks: LeafMasks, owners: Ints, players: Ints) -> Floats:
    """[coalitions]: bit p of a coalition's number is set when player p has today's value."""
    reach = ~np.zeros((1, len(masks) - 1, masks.shape[-1]), masks.dtype)
    for player in players:
        own = np.bitwise_and.reduce(masks, axis=1, where=owners == player)
        reach = np.concatenate([reach & own[1:], reach & own[0]])
    return forest.departures(reach[:, :, None]).mean(axis=(1, 2))


@cache
def _shapley_matrix(players: int) -> Floats:
    """[players, coalitions]: times the coalitions' worth, it gives the Shapley values."""
    coalitions = np.arange(2**players)
    member = (coalitions >> np.arange(players)[:, None]) & 1
    others = member.sum(axis=0) - member
    weight = np.array([1 / (players * comb(players - 1, size)) for size in range(players)])
    return (2 * member - 1) * weight[others]
