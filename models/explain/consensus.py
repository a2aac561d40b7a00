"""What every tree and ensemble says on one day, and how far they agree."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.forecast.evaluator import Evaluator, leaf_of
from models.forecast.model import MetaEnsemble


@dataclass(frozen=True, eq=False)
class Votes:
    """Log values, by [ensembles] or by [ensembles, trees]."""

    start: Floats
    log_value: Floats
    share: Floats  # of the forecast; 0 when dropped or sitting out
    sits_out: Flags
    deciding: Ints  # the tree at each ensemble's weighted median
    tree_log_value: Floats
    tree_share: Floats
    leaf: Ints  # the node where the day ends in each tree


def votes_of(meta_ensemble: MetaEnsemble, evaluator: Evaluator, row: Floats) -> Votes:
    forest = evaluator.on_day(row)
    reach = forest.reach(row)[0]
    start, share = evaluator.starts(row)[0], evaluator.shares(row)[0]
    answers = forest.answers(reach)
    total = forest.weight.sum(axis=1, keepdims=True)
    leaf = leaf_of(reach).astype(np.int64)
    for e, ensemble in enumerate(meta_ensemble.ensembles):
        for t, tree in enumerate(ensemble.trees):
            leaf[e, t] = tree.leaves[leaf[e, t]]
    return Votes(
        start=start,
        log_value=start + forest.departures(reach),
        share=share,
        sits_out=evaluator.sits_out(row)[0],
        deciding=forest.deciding(answers),
        tree_log_value=start[:, None] + answers,
        tree_share=share[:, None] * forest.weight / np.where(total > 0, total, 1),
        leaf=leaf,
    )
