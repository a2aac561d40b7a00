"""The arcs of the wheel, in the order that its drawing and its paint share."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Flags, Ints
from models.forecast.edits import Address
from models.forecast.model import MetaEnsemble
from models.forecast.trees import NONE
from models.memoize import memoize


@dataclass(frozen=True, eq=False)
class Arcs:
    """The arcs on show, parents first. An ensemble's own arc has NONE for its tree and node."""

    ensemble: Ints
    tree: Ints
    node: Ints
    parent: Ints  # the node that asks about it; NONE for a root
    holds: Flags  # [arcs, nodes]: whether that node of the arc's tree is a leaf under the arc


@memoize(8)
def arcs_shown(meta_ensemble: MetaEnsemble, focus: Address | None) -> Arcs:
    places, holds = [], []
    nodes = meta_ensemble.means.shape[2]
    for e, ensemble in enumerate(meta_ensemble.ensembles):
        if focus and focus.ensemble != e:
            continue
        if not focus or focus.tree is None:
            places.append((e, NONE, NONE, NONE))
            holds.append(np.zeros((1, nodes), np.bool_))
        for t, tree in enumerate(ensemble.trees):
            if not focus or focus.tree in (None, t):
                places += [(e, t, node, parent) for node, parent in enumerate(tree.parent.tolist())]
                holds.append(np.zeros((len(tree.column), nodes), np.bool_))
                holds[-1][:, tree.leaves] = tree.holds
    e_of, t_of, n_of, parent_of = np.array(places).T
    return Arcs(e_of, t_of, n_of, parent_of, np.concatenate(holds))
