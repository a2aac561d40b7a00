"""A manager's edits, as an overlay on a model that itself never changes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated, TypeVar

import numpy as np
from pydantic import Field

from models.errors import BloomwheelError
from models.forecast.model import Model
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
        return Overlay(
            _below_full_trust(addresses), _below_full_trust(variables), _below_full_trust(days)
        )


def check_address(model: Model, address: Address) -> None:
    meta_ensemble = model.meta_ensembles.get(address.horizon)
    ensembles = meta_ensemble.ensembles if meta_ensemble else ()
    trees = ensembles[address.ensemble].trees if 0 <= address.ensemble < len(ensembles) else ()
    tree, node = address.tree or 0, address.node or 0
    orphan = address.tree is None and address.node is not None
    if orphan or not (0 <= tree < len(trees) and 0 <= node < len(trees[tree].column)):
        raise BloomwheelError(f"This model has no arc {address}. Choose one on the wheel.")


def _below_full_trust(trust: dict[Key, float]) -> dict[Key, float]:
    return {key: value for key, value in trust.items() if value < 1}
