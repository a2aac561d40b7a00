"""Alert levels, and the published frameworks that a site can start from."""

from collections.abc import Iterable
from dataclasses import dataclass

from models.forecast.outlook import Outlook
from models.json_keys import json_keys

# A forecast warns of a level from this chance on. The point forecast alone misses most crossings.
WARNING_CHANCE = 0.2


@json_keys("name threshold unit variable action framework")
@dataclass(frozen=True)
class AlertLevel:
    name: str
    threshold: float
    unit: str
    variable: str
    action: str = ""
    framework: str = ""  # the preset that it came from, if any


@dataclass(frozen=True)
class Preset:
    framework: str
    measures: str  # a word from the label of a variable that it applies to
    unit: str
    levels: tuple[tuple[str, float], ...]
    checked_against: str | None  # None: known second-hand only

    @property
    def source(self) -> str:
        if self.checked_against is None:
            return "Second-hand figures: check them against the original before use."
        return f"Checked against {self.checked_against}."


_EPA = "US EPA's summary of it"
_OKLAHOMA = "Oklahoma DEQ's summary of it"
PRESETS = (
    Preset(
        "Korea, supply waters",
        "cyanobacteria",
        "cells/mL",
        (("Caution", 1_000), ("Warning", 10_000), ("Bloom", 1_000_000)),
        "Korea's National Institute of Environmental Research",
    ),
    Preset(
        "WHO 1999, drinking-water sources",
        "cyanobacteria",
        "cells/mL",
        (("Vigilance", 200), ("Alert 1", 2_000), ("Alert 2", 100_000)),
        None,
    ),
    Preset(
        "WHO 2021, drinking-water sources",
        "biovolume",
        "mm³/L",
        (("Alert 1", 0.3), ("Alert 2", 4)),
        None,
    ),
    Preset(
        "WHO 2003, recreation (cell counts)",
        "cyanobacteria",
        "cells/mL",
        (("Moderate risk", 20_000), ("High risk", 100_000)),
        _EPA,
    ),
    Preset(
        "WHO 2003, recreation (chlorophyll-a)",
        "chlorophyll",
        "µg/L",
        (("Moderate risk", 10), ("High risk", 50)),
        _EPA,
    ),
    Preset(
        "US EPA, tap water (microcystins)",
        "microcystin",
        "µg/L",
        (("Young children", 0.3), ("Everyone", 1.6)),
        _OKLAHOMA,
    ),
    Preset(
        "US EPA, tap water (cylindrospermopsin)",
        "cylindrospermopsin",
        "µg/L",
        (("Young children", 0.7), ("Everyone", 3.0)),
        _OKLAHOMA,
    ),
)


def lowered_levels(
    levels: Iterable[AlertLevel], before: Iterable[Outlook], after: Iterable[Outlook]
) -> tuple[str, ...]:
    """The levels that `before` warned of or forecast at some horizon, and `after` does not."""
    pairs = list(zip(before, after, strict=True))
    return tuple(
        level.name
        for level in levels
        if any(
            old.chance(level.threshold) >= WARNING_CHANCE > new.chance(level.threshold)
            or old.forecast >= level.threshold > new.forecast
            for old, new in pairs
        )
    )
