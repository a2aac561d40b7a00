"""The published frameworks that a site's alert levels can start from."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Preset:
    framework: str  # stored with each level, so it never changes
    measures: str  # a word from the label of a variable that it applies to
    unit: str
    levels: tuple[tuple[str, float], ...]
    checked_against: str | None  # None: known second-hand only
    note: str = ""
    samples_in_a_row: int = 1

    @property
    def source(self) -> str:
        if self.checked_against is None:
            return "Second-hand figures: check them against the original before use."
        return f"Checked against {self.checked_against}."


_WHO_BY_EPA = "US EPA's summary of it"
_EPA = "US EPA's own health advisories"
_EPA_NOTE = "For treated water, over 10 days. The lower level is for children under six."
_OREGON = "OAR 333-061-0540, as of June 2024"
PRESETS = (
    Preset(
        "Korea, supply waters",
        "cyanobacteria",
        "cells/mL",
        (("Caution", 1_000), ("Warning", 10_000), ("Bloom", 1_000_000)),
        "Korea's National Institute of Environmental Research",
        "Counts only Microcystis, Dolichospermum (Anabaena), Aphanizomenon and Oscillatoria, in "
        "two samples in a row. That rule is known second-hand.",
        samples_in_a_row=2,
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
        "For the biovolume of cyanobacteria alone.",
    ),
    Preset(
        "WHO 2003, recreation (cell counts)",
        "cyanobacteria",
        "cells/mL",
        (("Relatively low risk", 20_000), ("Moderate risk", 100_000)),
        _WHO_BY_EPA,
        "WHO keeps “high risk” for scum.",
    ),
    Preset(
        "WHO 2003, recreation (chlorophyll-a)",
        "chlorophyll",
        "µg/L",
        (("Relatively low risk", 10), ("Moderate risk", 50)),
        _WHO_BY_EPA,
        "Only while cyanobacteria dominate. WHO keeps “high risk” for scum.",
    ),
    Preset(
        "US EPA, tap water (microcystins)",
        "microcystin",
        "µg/L",
        (("Young children", 0.3), ("Everyone", 1.6)),
        _EPA,
        _EPA_NOTE,
    ),
    Preset(
        "US EPA, tap water (cylindrospermopsin)",
        "cylindrospermopsin",
        "µg/L",
        (("Young children", 0.7), ("Everyone", 3.0)),
        _EPA,
        _EPA_NOTE,
    ),
    Preset(
        "Oregon, raw water (microcystins)",
        "microcystin",
        "µg/L",
        (("More sampling", 0.2),),
        _OREGON,
    ),
    Preset(
        "Oregon, raw water (cylindrospermopsin)",
        "cylindrospermopsin",
        "µg/L",
        (("More sampling", 0.3),),
        _OREGON,
    ),
    Preset(
        "Health Canada, drinking water",
        "microcystin",
        "µg/L",
        (("Guideline", 1.5),),
        "Health Canada's own summary",
        "For total microcystins.",
    ),
)
