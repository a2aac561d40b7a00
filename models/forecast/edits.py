"""A manager's edits, as an overlay on a model that itself never changes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, TypeVar

import numpy as np
from pydantic import Field

from models.arrays import Floats
from models.errors import BloomwheelError
from models.forecast.evaluator import Evaluator
from models.forecast.model import Forecaster, Model
from models.forecast.trees import Tree
from models.json_keys import json_keys

Key = TypeVar("Key")


@json_keys("horizon ensemble tree node")
@dataclass(frozen=True)
class Address:
    """An ensemble, one of its trees, or one of that tree's arcs. Each counts from 0."""

    horizon: int
    ensemble: int
    tree: int | None = None
    node: int | None = None

    def __str__(self) -> str:
        parts = (self.horizon, self.ensemble, self.tree, self.node)
        return "-".join(str(part) for part in parts if part is not None)

    @classmethod
    def parse(cls, text: str) -> "Address":
        if not re.fullmatch(r"[0-9]{1,6}(-[0-9]{1,6}){1,3}", text):
            raise BloomwheelError(f"This model has no arc {text}. Choose one on the wheel.")
        return cls(*map(int, text.split("-")))

    @property
    def of_ensemble(self) -> "Address":
        return Address(self.horizon, self.ensemble)

    @property
    def of_tree(self) -> "Address":
        return replace(self, node=None)


@json_keys("trust address variable days")
@dataclass(frozen=True)
class Edit:
    """Set the trust in one part of the wheel, in every rule on a variable, or in training days."""

    trust: Annotated[float, Field(ge=0, le=1)]
    address: Address | None = None
    variable: str | None = None
    days: tuple[int, ...] = ()


@dataclass(frozen=True)
class Overlay:
    """Everything whose trust is below 1."""

    addresses: Mapping[Address, float] = field(default_factory=dict)
    variables: Mapping[str, float] = field(default_factory=dict)
    days: Mapping[int, float] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.addresses or self.variables or self.days)

    def __hash__(self) -> int:
        parts = (self.addresses, self.variables, self.days)
        return hash(tuple(frozenset(part.items()) for part in parts))

    def trust_in(self, edit: Edit) -> float:
        """The trust now given to what an edit is about. For several days, their mean."""
        if edit.address:
            return self.addresses.get(edit.address, 1.0)
        if edit.variable:
            return self.variables.get(edit.variable, 1.0)
        return float(np.mean([self.days.get(day, 1.0) for day in edit.days] or 1.0))

    def as_edits(self) -> list[Edit]:
        """The fewest edits that give this overlay."""
        return [
            *(Edit(trust, address=address) for address, trust in self.addresses.items()),
            *(Edit(trust, variable=variable) for variable, trust in self.variables.items()),
            *(
                Edit(trust, days=tuple(sorted(d for d, own in self.days.items() if own == trust)))
                for trust in sorted(set(self.days.values()))
            ),
        ]

    def after(self, edits: Iterable[Edit]) -> "Overlay":
        addresses, variables, days = dict(self.addresses), dict(self.variables), dict(self.days)
        for edit in edits:
            if edit.address:
                addresses[edit.address] = edit.trust
            if edit.variable:
                variables[edit.variable] = edit.trust
            days.update(dict.fromkeys(edit.days, edit.trust))
        return Overlay(_doubted(addresses), _doubted(variables), _doubted(days))


@dataclass(frozen=True, eq=False)
class Edited:
    """A forecaster under an overlay. Arrays by arc are [ensembles, trees, nodes], padded."""

    evaluator: Evaluator
    departure: Floats  # what each arc says
    own_trust: Floats  # given to the arc itself, or to the variable that it splits on
    trust: Floats  # the share of its step from its parent that each arc still takes


def check_address(model: Model, address: Address) -> None:
    forecaster = model.forecasters.get(address.horizon)
    ensembles = forecaster.ensembles if forecaster else ()
    trees = ensembles[address.ensemble].trees if 0 <= address.ensemble < len(ensembles) else ()
    tree, node = address.tree or 0, address.node or 0
    orphan = address.tree is None and address.node is not None
    if orphan or not (0 <= tree < len(trees) and 0 <= node < len(trees[tree].column)):
        raise BloomwheelError(f"This model has no arc {address}. Choose one on the wheel.")


def apply_overlay(model: Model, horizon: int, overlay: Overlay) -> Edited:
    forecaster = model.forecasters[horizon]
    original = forecaster.evaluator
    mean = forecaster.means
    if not overlay:
        return Edited(original, mean, np.ones(mean.shape), np.ones(mean.shape))

    weight, tree_weight = original.weight.copy(), original.forest.weight.copy()
    by_input = [overlay.variables.get(item.variable, 1.0) for item in forecaster.inputs]
    own_trust = np.array([*by_input, 1.0])[forecaster.columns]  # a leaf's column is -1
    for address, trust in overlay.addresses.items():
        if address.horizon != horizon:
            continue
        if address.tree is None:
            weight[address.ensemble] *= trust
        elif address.node is None:
            tree_weight[address.ensemble, address.tree] *= trust
        else:
            own_trust[address.ensemble, address.tree, address.node] *= trust

    kept = _kept_days(model, forecaster, overlay)
    discounting = bool((kept < 1).any())
    departure, step_trust = mean.copy(), np.ones(mean.shape)
    answer = original.forest.answer.copy()
    for e, t in zip(*np.nonzero((own_trust < 1).any(axis=2) | discounting), strict=True):
        if t >= len(trees := forecaster.ensembles[e].trees):
            continue
        tree = trees[t]
        nodes = slice(len(tree.column))
        # An ensemble from elsewhere was not fitted on this site's days.
        refit = discounting and forecaster.ensembles[e].recipe.is_local
        means = _means_after_discount(forecaster, e, t, kept) if refit else tree.mean
        if np.isnan(means[0]):
            tree_weight[e, t] = 0
        departure[e, t, nodes], step_trust[e, t, nodes] = _descend(tree, means, own_trust[e, t])
        answer[e, t, : len(tree.leaves)] = departure[e, t, tree.leaves]

    weight *= tree_weight.any(axis=1)
    forest = replace(original.forest, answer=answer, weight=tree_weight)
    evaluator = replace(original, forest=forest, weight=weight)
    return Edited(evaluator, departure, own_trust, step_trust)


def _doubted(trust: dict[Key, float]) -> dict[Key, float]:
    return {key: value for key, value in trust.items() if value < 1}


def _kept_days(model: Model, forecaster: Forecaster, overlay: Overlay) -> Floats:
    """[training days]: the discount still to apply, beyond any that training already made."""
    kept = np.ones(len(forecaster.samples.days))
    for row in np.flatnonzero(np.isin(forecaster.samples.days, list(overlay.days))):
        day = int(forecaster.samples.days[row])
        kept[row] = min(1.0, overlay.days[day] / model.discounts.get(day, 1.0))
    return kept


def _means_after_discount(forecaster: Forecaster, e: int, t: int, kept: Floats) -> Floats:
    """NaN for a node with nothing left."""
    ensemble = forecaster.ensembles[e]
    tree, leaf = ensemble.trees[t], forecaster.sample_leaves[:, e, t]
    weight = tree.draws * kept
    weighted = weight * forecaster.sample_departures[ensemble.recipe.start]
    total, count, lost = (
        tree.holds @ np.bincount(leaf, part, len(tree.leaves))
        for part in (weighted, weight, tree.draws - weight)
    )
    # Untouched nodes keep their stored mean, to the last bit.
    return np.where(lost > 0, total / np.where(count > 0, count, np.nan), tree.mean)


def _descend(tree: Tree, mean: Floats, own_trust: Floats) -> tuple[Floats, Floats]:
    departure, trust = np.nan_to_num(mean), np.ones(len(mean))
    for node in range(1, len(mean)):
        parent = tree.parent[node]
        trust[node] = trust[parent] * own_trust[parent]
        if node in tree.leaves:
            trust[node] *= own_trust[node]
        if np.isnan(mean[node]):
            trust[node], departure[node] = 0.0, departure[parent]
        elif trust[node] < 1:
            departure[node] = departure[parent] + trust[node] * (mean[node] - mean[parent])
    return departure, trust
