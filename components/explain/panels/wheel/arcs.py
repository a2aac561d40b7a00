"""The arcs of the wheel, in the order that its drawing and its paint share."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import Flags, Floats, Ints
from models.forecast.edits import Address, source_address
from models.forecast.model import MetaEnsemble, Source
from models.forecast.trees import NONE, Tree
from models.memoize import memoize

# The first view shows the first questions of a few trees for each source, so that labels fit.
_FIRST_DEPTH = 2
_TREE_ANGLE = 0.1  # as a share of the circle, like every angle here
_LEAST_ANGLE = 0.075  # for a source's name to be read


@dataclass(frozen=True)
class Arc:
    address: Address
    parent: Address | None  # on the wheel
    angle: float
    ring: int  # 0 at the centre
    is_outermost: bool


@dataclass(frozen=True, eq=False)
class Arcs:
    """The arcs on show, parents first. A source or an ensemble has NONE for its tree and node."""

    meta_ensemble: MetaEnsemble
    listed: tuple[Arc, ...]
    least_angle: float  # in the first view: that of a source or a data group with no weight

    @cached_property
    def places(self) -> Ints:
        """[3, arcs]: the ensemble, tree and node of each."""
        parts = ((a.address.ensemble, a.address.tree, a.address.node) for a in self.listed)
        return np.array([[NONE if part is None else part for part in own] for own in parts]).T

    @cached_property
    def asking(self) -> Ints:
        """The node that asks about each arc. NONE for a root, a source or an ensemble."""
        return np.array(
            [NONE if n == NONE else self._tree(e, t).parent[n] for e, t, n in self.places.T]
        )

    @cached_property
    def holds(self) -> Flags:
        """[arcs, nodes]: whether that node of the arc's tree is a leaf under the arc."""
        holds = np.zeros((len(self.listed), self.meta_ensemble.means.shape[2]), np.bool_)
        for place, (e, t, n) in enumerate(self.places.T.tolist()):
            if n != NONE:
                holds[place, self._tree(e, t).leaves] = self._tree(e, t).holds[n]
        return holds

    @cached_property
    def is_outermost(self) -> Flags:
        return np.array([arc.is_outermost for arc in self.listed])

    def _tree(self, ensemble: int, tree: int) -> Tree:
        return self.meta_ensemble.ensembles[ensemble].trees[tree]


@memoize(8)
def arcs_shown(meta_ensemble: MetaEnsemble, focus: Address | None, unheard: int) -> Arcs:
    """Lay out the first view, or all the trees in `focus`. Room is left for `unheard` groups."""
    if focus:
        return Arcs(meta_ensemble, tuple(_opened(meta_ensemble, focus, None, 1.0, 0)), 0.0)
    weights = np.array([source.weight for source in meta_ensemble.sources] + [0.0] * unheard)
    least = min(_LEAST_ANGLE, 0.85 / len(weights))
    angles = zip(meta_ensemble.sources, angles_of(weights, least).tolist(), strict=False)
    listed = (arc for source, angle in angles for arc in _wedge(meta_ensemble, source, angle))
    return Arcs(meta_ensemble, tuple(listed), least)


def angles_of(weights: Floats, least: float) -> Floats:
    """Share the circle by weight, but give the lightest the `least` angle."""
    is_light = np.zeros(len(weights), np.bool_)
    while True:
        rest = (1 - least * is_light.sum()) * weights / weights[~is_light].sum()
        angles = np.where(is_light, least, rest)
        if (angles >= least).all():
            return angles
        is_light |= angles < least


def _wedge(meta_ensemble: MetaEnsemble, source: Source, angle: float) -> Iterator[Arc]:
    """Yield a source's arc, and outward from it the first questions of its first trees."""
    own = source_address(meta_ensemble, source.places[0])
    trees = [
        (Address(meta_ensemble.horizon, e, t, 0), tree)
        for e, member in zip(source.places, source.members, strict=True)
        for t, tree in enumerate(member.ensemble.trees)
        if len(tree.splits)
    ][: max(1, round(angle / _TREE_ANGLE))]
    yield Arc(own, None, angle, 1, not trees)
    for root, tree in trees:
        yield from _below(tree, root, own, angle / len(trees), 2, _FIRST_DEPTH)


def _opened(
    meta_ensemble: MetaEnsemble, address: Address, parent: Address | None, angle: float, ring: int
) -> Iterator[Arc]:
    """Yield a source, an ensemble or a tree, with every arc in it."""
    horizon, e = address.horizon, address.ensemble
    trees, places = meta_ensemble.ensembles[e].trees, meta_ensemble.source_of(e).places
    if address.tree is not None:
        tree, root = trees[address.tree], Address(horizon, e, address.tree, 0)
        yield Arc(root, parent, angle, ring, not len(tree.splits))
        yield from _below(tree, root, root, angle, ring + 1, len(tree.column))
        return
    yield Arc(address, parent, angle, ring, False)
    if address.is_source and places[1:]:
        for place in places:
            yield from _opened(
                meta_ensemble, Address(horizon, place), address, angle / len(places), ring + 1
            )
        return
    total = sum(tree.weight for tree in trees)
    for t, tree in enumerate(trees):
        yield from _opened(
            meta_ensemble, Address(horizon, e, t), address, angle * tree.weight / total, ring + 1
        )


def _below(
    tree: Tree, at: Address, parent: Address, angle: float, ring: int, depth: int
) -> Iterator[Arc]:
    """Yield the arcs under a node, to `depth` questions on."""
    if not depth or tree.column[at.node] == NONE:
        return
    for child in int(tree.left[at.node]), int(tree.right[at.node]):
        address = Address(at.horizon, at.ensemble, at.tree, child)
        yield Arc(address, parent, angle / 2, ring, depth == 1 or tree.column[child] == NONE)
        yield from _below(tree, address, address, angle / 2, ring + 1, depth - 1)
