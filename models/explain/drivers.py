"""Shapley values of the edited forecast, one for each measured variable.

A variable is left out by giving all its inputs their values on a typical past day. The forecast is
a weighted sum of starting points and ensembles, so each is a small game of its own, and every
coalition of its few variables can be tried. An uploaded ensemble may read too many for that, and
then orders of its variables are sampled.
"""

from dataclasses import dataclass
from functools import cache
from math import comb

import numpy as np

from models.arrays import Floats, Ints, LeafMasks
from models.forecast.evaluator import Evaluator, Forest
from models.forecast.model import MetaEnsemble

EXACT_PLAYERS, _FEW_PLAYERS = 8, 4
_ORDERS_A_ROUND = 4  # for each typical day; each is also walked backwards
_FEWEST_ROUNDS, _MOST_ROUNDS = 2, 40
_TOLERANCE = 0.009  # the standard error to reach, as a share of the ensemble's largest effect


@dataclass(frozen=True)
class Drivers:
    """In log values: `typical` plus all of `effects` is the weighted average of the ensembles."""

    typical: float
    effects: dict[str, float]


def drivers_of(meta_ensemble: MetaEnsemble, evaluator: Evaluator, row: Floats) -> Drivers:
    shares = evaluator.shares(row)[0]
    rows = np.vstack([row, meta_ensemble.typical])
    effects = np.zeros(len(meta_ensemble.variables))

    typical = _add_starts(meta_ensemble, evaluator, shares, row, effects)

    of_day = evaluator.on_day(row)
    masks = of_day.split_masks(rows)
    owners = meta_ensemble.owner[evaluator.forest.column]
    by_players: dict[tuple[int, ...], list[int]] = {}
    for e in np.flatnonzero(shares).tolist():
        by_players.setdefault(tuple(np.unique(owners[:, e]).tolist()), []).append(e)
    for players, alike in by_players.items():
        is_exact = len(players) <= EXACT_PLAYERS
        # Ensembles that read the same few variables are played together, which is quicker.
        for some in [alike] if len(players) <= _FEW_PLAYERS else [[e] for e in alike]:
            splits, owner = masks[:, :, some], owners[:, some]
            own = np.array([np.bitwise_and.reduce(splits, 1, where=owner == p) for p in players])
            if is_exact:
                usual, values = _every_coalition(of_day.only(some), own, shares[some])
            else:
                usual, values = _sampled_orders(of_day.only(some), own[:, :, 0])
                usual, values = shares[some[0]] * usual, shares[some[0]] * values
            typical += usual
            effects[list(players)] += values
    return Drivers(
        float(typical), dict(zip(meta_ensemble.variables, effects.tolist(), strict=True))
    )


def _add_starts(
    meta_ensemble: MetaEnsemble, evaluator: Evaluator, shares: Floats, row: Floats, effects: Floats
) -> float:
    """Add the starting points' Shapley values to `effects`, and return their typical worth.

    Their players are the target's history and the season. Each sensor adds a step of its own.
    """
    typical, worth = meta_ensemble.typical, []
    for coalition in [], [0], [1], [0, 1]:
        rows = np.where(np.isin(meta_ensemble.owner, coalition), row, typical)
        naive = (1 - shares.sum()) * evaluator.naive.predict(rows)
        worth.append(float(np.mean(evaluator.starts(rows) @ shares + naive)))
    effects[:2] += _shapley_matrix(2) @ worth
    for sensors, places in evaluator.sensors.items():
        terms = sensors.terms(row)[0] - sensors.terms(typical).mean(axis=0)
        share = shares[places] @ evaluator.start_trust[places]
        owners: Ints = meta_ensemble.owner[sensors.columns[0]]
        moves: Floats = (terms * sensors.slopes).sum(0)
        effects[owners] += share * moves
    return worth[0]


def _every_coalition(forest: Forest, masks: LeafMasks, shares: Floats) -> tuple[float, Floats]:
    """Return the ensembles' share of the typical departure, and their players' Shapley values.

    `masks` is [players, today and then each typical day, ensembles, trees]: the leaves that the
    player's splits leave in reach. Bit p of a coalition's number is set when player p has today's
    value.
    """
    reach = ~np.zeros((1, *masks[0, 1:].shape), masks.dtype)
    for own in masks:
        reach = np.concatenate([reach & own[1:], reach & own[0]])
    worth = forest.departures(reach).mean(axis=1) @ shares
    return worth[0], _shapley_matrix(len(masks)) @ worth


def _sampled_orders(forest: Forest, masks: LeafMasks) -> tuple[float, Floats]:
    """Return the same for one ensemble, estimated by turning typical days into today a player at a
    time.

    Every such walk ends at today's answer, so the values add up exactly however few are taken.
    """
    players, days = len(masks), masks.shape[1] - 1
    rng = np.random.default_rng(0)
    shape = (_ORDERS_A_ROUND, days, players)
    walks = np.empty((0, days, players))
    for done in range(1, _MOST_ROUNDS + 1):
        orders = rng.permuted(np.broadcast_to(np.arange(players), shape), axis=-1)
        forward, backward = (_steps(forest, masks, each) for each in (orders, orders[..., ::-1]))
        walks = np.concatenate([walks, (forward + backward) / 2])
        values = walks.mean(axis=(0, 1))
        error = np.sqrt(walks.var(axis=0, ddof=1).mean(axis=0) / (len(walks) * days))
        if done >= _FEWEST_ROUNDS and error.max() <= _TOLERANCE * np.abs(values).max():
            break
    usual = forest.departures(np.bitwise_and.reduce(masks[:, 1:])[:, None]).mean()
    return float(usual), values


def _steps(forest: Forest, masks: LeafMasks, orders: Ints) -> Floats:
    """Return what each player adds when its turn comes, as [orders, typical days, players]."""
    today, typical = masks[orders, 0], masks[orders, np.arange(1, masks.shape[1])[:, None]]
    reach = ~np.zeros((*orders.shape[:2], len(masks) + 1, masks.shape[-1]), masks.dtype)
    reach[:, :, 1:] &= np.bitwise_and.accumulate(today, axis=2)
    reach[:, :, :-1] &= np.bitwise_and.accumulate(typical[:, :, ::-1], axis=2)[:, :, ::-1]
    worth = forest.departures(reach[..., None, :])[..., 0]
    return np.take_along_axis(np.diff(worth), orders.argsort(axis=-1), axis=-1)


@cache
def _shapley_matrix(players: int) -> Floats:
    """Return the matrix [players, coalitions] that turns coalitions' worth into Shapley values."""
    coalitions = np.arange(2**players)
    member = (coalitions >> np.arange(players)[:, None]) & 1
    others = member.sum(axis=0) - member
    weight = np.array([1 / (players * comb(players - 1, size)) for size in range(players)])
    return (2 * member - 1) * weight[others]
