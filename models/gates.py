"""Gates, and what depth profiles say of the water at each. Nothing here is a forecast."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.measures.counterparts import quantity_of
from models.record import Variable
from models.variable_kinds import is_pigment

# By day, a profile's value at each depth in metres.
Profiles = Mapping[int, Mapping[float, float]]

_NEAR_METRES = 1.0  # a reading so near a gate stands for it
_WIDEST_STEP_METRES = 5.0  # between two readings, for a gate that lies between them
# Below these, iron, manganese and odours come out of the sediment.
_LOW_OXYGEN = {"mg/L": 4.0, "%": 40.0}
_CONDITIONS = ("water_temp", "temp", "temperature", "oxygen", "oxygen_saturation", "turbidity")
_PREFIX = "gate "


@dataclass(frozen=True)
class Gate:
    name: str
    depth_m: float  # below the surface
    in_use: bool = False


@dataclass(frozen=True)
class GateReading:
    variable: Variable
    sampled: int
    value: float

    @property
    def is_short_of_oxygen(self) -> bool:
        is_oxygen = quantity_of(self.variable).startswith("oxygen")
        return is_oxygen and self.value < _LOW_OXYGEN.get(self.variable.unit, 0)


@dataclass(frozen=True)
class GateWater:
    """The latest reading of each variable at one gate, the main pigment's first."""

    gate: Gate
    readings: tuple[GateReading, ...]

    def reading_of(self, variable: Variable) -> GateReading | None:
        return next((own for own in self.readings if own.variable == variable), None)

    @property
    def low_oxygen(self) -> GateReading | None:
        return next((own for own in self.readings if own.is_short_of_oxygen), None)

    @property
    def has_oxygen(self) -> bool:
        return any(quantity_of(own.variable).startswith("oxygen") for own in self.readings)


def shown_at_gates(variables: Sequence[Variable]) -> list[Variable]:
    """Return pigments, with phycocyanin first, and then temperature, oxygen and turbidity."""
    pigments = sorted(filter(is_pigment, variables), key=lambda v: "phycocyanin" not in v.name)
    return pigments + [v for kind in _CONDITIONS for v in variables if quantity_of(v) == kind]


def at_depth(profile: Mapping[float, float], depth: float) -> float | None:
    """Return a profile's value at a depth, or None where it has no reading near enough."""
    depths = np.array(sorted(profile))
    above, below = depths[depths <= depth][-1:], depths[depths >= depth][:1]
    is_between = len(above) and len(below) and below[0] - above[0] <= _WIDEST_STEP_METRES
    if is_between:
        return float(np.interp(depth, depths, [profile[own] for own in depths.tolist()]))
    nearest = float(depths[np.abs(depths - depth).argmin()])
    return profile[nearest] if abs(nearest - depth) <= _NEAR_METRES else None


def values_at(gate: Gate, profiles: Profiles) -> dict[int, float]:
    """Return the value at a gate on each day that has one, oldest first."""
    values = {day: at_depth(profiles[day], gate.depth_m) for day in sorted(profiles)}
    return {day: value for day, value in values.items() if value is not None}


def water_at(gate: Gate, profiles: Mapping[Variable, Profiles]) -> GateWater:
    latest = ((variable, values_at(gate, own)) for variable, own in profiles.items())
    return GateWater(gate, tuple(GateReading(v, *max(own.items())) for v, own in latest if own))


def lowest_in_pigment(waters: Sequence[GateWater]) -> tuple[GateWater, GateReading] | None:
    """Return the gate with the least pigment in the newest profile that reached two gates."""
    pigments = shown_at_gates([own.variable for water in waters for own in water.readings])
    for pigment in filter(is_pigment, pigments):
        read = [(water, own) for water in waters if (own := water.reading_of(pigment))]
        newest = max(own.sampled for _, own in read)
        if len(compared := [pair for pair in read if pair[1].sampled == newest]) > 1:
            # Of equals, the one in use, and failing that one with oxygen.
            return min(
                compared, key=lambda p: (p[1].value, not p[0].gate.in_use, bool(p[0].low_oxygen))
            )
    return None


def at_gate_in_use(variable: Variable) -> Variable:
    """Return the variable as levels judge it at the gate in use, apart from the surface."""
    label = f"{variable.label} at the gate in use"
    return replace(variable, name=_PREFIX + variable.name, label=label)


def is_at_gate(name: str) -> bool:
    return name.startswith(_PREFIX)
