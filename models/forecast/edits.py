"""A manager's edits, as an overlay on a model that itself never changes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated

from pydantic import Field

from models.errors import BloomwheelError
from models.forecast.model import MetaEnsemble, Model
from models.json_keys import json_keys

MOST_ADJUSTED = 1_000


@json_keys(is_source="source")
@dataclass(frozen=True)
class Address:
    """A source, an ensemble, one of its trees, or one of that tree's arcs. Each counts from 0."""

    horizon: int
    ensemble: int
    tree: int | None = None
    node: int | None = None
    is_source: bool = False  # it then stands for the whole source that `ensemble` is the first of

    def __str__(self) -> str:
        if self.is_source:
            return f"{self.horizon}-s{self.ensemble}"
        parts = (
            self.horizon,
            self.ensemble,
            self.tree,
            self.node,
        )
        return "-".join(str(part) for part in parts if part is not None)

    @classmethod
    def parse(cls, text: str) -> Address:
        if source := re.fullmatch(r"([0-9]{1,6})-s([0-9]{1,6})", text):
            return cls(int(source[1]), int(source[2]), is_source=True)
        if not re.fullmatch(r"[0-9]{1,6}(-[0-9]{1,6}){1,3}", text):
            raise BloomwheelError(f"This model has no arc {text:.40}. Choose one on the wheel.")
        return cls(*map(int, text.split("-")))  # type: ignore[arg-type]

    @property
    def of_ensemble(self) -> Address:
        return Address(self.horizon, self.ensemble)

    @property
    def of_tree(self) -> Address:
        return replace(self, node=None)


@dataclass(frozen=True)
class Adjustment:
    """A person's own factor on one horizon's forecast. It lasts from `day` for that horizon."""

    variable: str  # the target that it was made for
    horizon: int
    day: Annotated[int, Field(ge=-50_000, le=100_000)]
    factor: Annotated[float, Field(ge=1 / MOST_ADJUSTED, le=MOST_ADJUSTED)]

    @property
    def last_day(self) -> int:
        return self.day + self.horizon - 1


@dataclass(frozen=True)
class Edit:
    """Set the trust in one part of the wheel, a rule, every rule on a variable, or training days.

    For an adjustment, the trust is that in the model's own number: 0 makes it, and 1 ends it.
    """

    trust: Annotated[float, Field(ge=0, le=1)]
    address: Address | None = None
    variable: str | None = None
    days: tuple[int, ...] = ()
    arcs: tuple[Address, ...] = ()  # of a rule. The trust is in each one's step from its parent
    adjustment: Adjustment | None = None

    @property
    def addresses(self) -> tuple[Address, ...]:
        """An edit that has any belongs to one version of the model."""
        return (self.address,) if self.address else self.arcs


@dataclass(frozen=True)
class Overlay:
    """Everything whose trust is below 1."""

    addresses: Mapping[Address, float] = field(default_factory=dict)
    variables: Mapping[str, float] = field(default_factory=dict)
    days: Mapping[int, float] = field(default_factory=dict)
    adjustments: Mapping[int, Adjustment] = field(default_factory=dict)  # by horizon
    steps: Mapping[Address, float] = field(default_factory=dict)  # of the arcs of rules
    # For each of those, the edit that last set it.
    rules: Mapping[Address, Edit] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.changes_trees or bool(self.adjustments)

    def __hash__(self) -> int:
        parts = (self.addresses, self.variables, self.days, self.adjustments, self.steps)
        return hash(tuple(frozenset(part.items()) for part in parts))

    @property
    def changes_trees(self) -> bool:
        return bool(self.addresses or self.variables or self.days or self.steps)

    @property
    def edits_to_arcs(self) -> int:
        """How many will end with this version of the model."""
        return sum(bool(edit.addresses) for edit in self.as_edits())

    def on(self, day: int, target: str) -> Overlay:
        """Return the overlay without the adjustments that have ended, have not begun, or were for
        another target.
        """
        adjustments = {
            horizon: each
            for horizon, each in self.adjustments.items()
            if each.day <= day <= each.last_day and each.variable == target
        }
        return replace(self, adjustments=adjustments)

    def factor(self, horizon: int) -> float:
        return self.adjustments[horizon].factor if horizon in self.adjustments else 1.0

    def replaced_by(self, edit: Edit) -> Adjustment | None:
        """Return the adjustment in force that a new one would end. A horizon has one at a time."""
        if not (made := edit.adjustment) or edit.trust == 1:
            return None
        old = self.on(made.day, made.variable).adjustments.get(made.horizon)
        return None if old == made else old

    def trust_in(self, edit: Edit) -> float:
        """Return the trust now given to what an edit is about.

        For several arcs or days, their mean.
        """
        if edit.adjustment:
            return 0.0 if edit.adjustment in self.adjustments.values() else 1.0
        if edit.variable:
            return self.variables.get(edit.variable, 1.0)
        if edit.address:
            return self.addresses.get(edit.address, 1.0)
        each = [self.steps.get(arc, 1.0) for arc in edit.arcs]
        each += [self.days.get(day, 1.0) for day in edit.days]
        return sum(each) / len(each) if each else 1.0

    def as_edits(self) -> list[Edit]:
        """Return the fewest edits that give this overlay."""
        by_rule: dict[Edit, list[Address]] = {}
        for arc, rule in self.rules.items():
            by_rule.setdefault(rule, []).append(arc)
        return [
            *(Edit(0.0, adjustment=each) for each in self.adjustments.values()),
            *(replace(rule, arcs=tuple(arcs)) for rule, arcs in by_rule.items()),
            *(Edit(trust, address=address) for address, trust in self.addresses.items()),
            *(Edit(trust, variable=variable) for variable, trust in self.variables.items()),
            *(
                Edit(trust, days=tuple(sorted(d for d, own in self.days.items() if own == trust)))
                for trust in sorted(set(self.days.values()))
            ),
        ]

    def after(self, edits: Iterable[Edit]) -> Overlay:
        addresses, variables, days = dict(self.addresses), dict(self.variables), dict(self.days)
        adjustments, rules = dict(self.adjustments), dict(self.rules)
        for edit in edits:
            if edit.address:
                addresses[edit.address] = edit.trust
            rules.update(dict.fromkeys(edit.arcs, edit))
            if edit.variable:
                variables[edit.variable] = edit.trust
            days.update(dict.fromkeys(edit.days, edit.trust))
            if (made := edit.adjustment) and edit.trust < 1:
                adjustments[made.horizon] = made
            elif made and adjustments.get(made.horizon) == made:
                del adjustments[made.horizon]
        return Overlay(
            addresses=_below_full_trust(addresses),
            variables=_below_full_trust(variables),
            days=_below_full_trust(days),
            adjustments=adjustments,
            steps={arc: rule.trust for arc, rule in rules.items() if rule.trust < 1},
            rules={arc: rule for arc, rule in rules.items() if rule.trust < 1},
        )


def check_address(model: Model, address: Address) -> None:
    meta_ensemble = model.meta_ensembles.get(address.horizon)
    ensembles = meta_ensemble.ensembles if meta_ensemble else ()
    trees = ensembles[address.ensemble].trees if 0 <= address.ensemble < len(ensembles) else ()
    tree, node = address.tree or 0, address.node or 0
    orphan = address.tree is None and address.node is not None
    if orphan or not (0 <= tree < len(trees) and 0 <= node < len(trees[tree].column)):
        raise BloomwheelError(f"This model has no arc {address}. Choose one on the wheel.")
    if (
        meta_ensemble
        and address.is_source
        and address != source_address(meta_ensemble, address.ensemble)
    ):
        raise BloomwheelError(f"This model has no source {address}. Choose one on the wheel.")


def source_address(meta_ensemble: MetaEnsemble, ensemble: int) -> Address:
    """Return the address of the source that an ensemble belongs to."""
    return Address(
        meta_ensemble.horizon, meta_ensemble.source_of(ensemble).places[0], is_source=True
    )


def _below_full_trust[Key](trust: dict[Key, float]) -> dict[Key, float]:
    return {key: value for key, value in trust.items() if value < 1}
