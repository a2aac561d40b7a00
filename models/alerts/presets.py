"""The published frameworks that a site's alert levels can start from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from models.alerts.levels import AlertLevel
from models.derived import Derived
from models.errors import BloomwheelError
from models.measures.counterparts import converted, quantity_of
from models.measures.finished_water import is_finished
from models.measures.quantities import identity_of
from models.measures.units import converts
from models.record import Series, Variable

_CYANOBACTERIA = r"(cyanobacteria|cyanos?|cyanophy[a-z]+|blue_?greens?(_algae)?)"
_OF_ALL = r"(total|all|sum|cells?|counts?|density|abundance|biovolume|biomass|algae)"


@dataclass(frozen=True)
class Judged:
    """What a framework judges. Both patterns match a variable's quantity."""

    label: str
    exactly: str
    perhaps: str  # a part of it, or more than it, which only a person can take in its place


_COUNTS = Judged(
    "cyanobacteria",
    rf"({_OF_ALL}_)*{_CYANOBACTERIA}(_{_OF_ALL})*",
    rf"{_CYANOBACTERIA}|^({_OF_ALL}_?|phytoplankton_?)+$",
)
_CHLOROPHYLL = Judged("chlorophyll-a", "chlorophyll_a", "chlorophyll")
_MICROCYSTINS = Judged("total microcystins", "microcystin", "microcystin")
_LR = Judged("microcystin-LR", "microcystin_lr", "microcystin")
_CYLINDROSPERMOPSIN = Judged("cylindrospermopsin", "cylindrospermopsin", "cylindrospermopsin")
_GENES = Judged("microcystin genes", r"mcy_?[a-j]?(_genes?)?", "mcy|microcystin")
# As a threshold: any detection, which is a result at or above the lab's reporting limit.
DETECTED = 0


@dataclass(frozen=True)
class Preset:
    framework: str  # stored with each level, so it never changes
    measure: Judged
    unit: str
    levels: tuple[tuple[str, float], ...]
    checked_against: str | None  # None: known second-hand only
    note: str = ""
    samples_in_a_row: int = 1
    deadline_hours: int = 0
    is_for_tap: bool = False

    @property
    def source(self) -> str:
        if self.checked_against is None:
            return "Second-hand figures: check them against the original before use."
        return f"Checked against {self.checked_against}."

    def levels_on(self, variable: Variable, series: Series | None = None) -> list[AlertLevel]:
        """Return its levels in a variable's unit. `series` shows the lab's reporting limit."""
        return [
            AlertLevel(
                name=name,
                threshold=converted(threshold, self.unit, variable.unit)
                or _reporting_limit(series),
                unit=variable.unit,
                variable=variable.name,
                framework=self.framework,
                samples_in_a_row=self.samples_in_a_row,
                deadline_hours=self.deadline_hours,
            )
            for name, threshold in self.levels
        ]


@dataclass(frozen=True)
class Suited:
    """The variables that a framework can be applied to."""

    offered: list[Variable]  # those that measure exactly what it judges come first
    chosen: Variable | None  # None where that is in doubt


def suited_to(preset: Preset, quantities: Mapping[Variable, str]) -> Suited:
    """Match a framework to variables by what each measures, and in which water."""
    named = {
        variable: identity_of(re.sub("^raw_(water_)?|_raw(_water)?$", "", quantity), variable.unit)
        for variable, quantity in quantities.items()
        if converts(preset.unit, variable.unit) and (preset.is_for_tap or not is_finished(variable))
    }
    exact = [v for v, name in named.items() if re.fullmatch(preset.measure.exactly, name)]
    perhaps = [v for v, name in named.items() if re.search(preset.measure.perhaps, name)]
    # A tap-water framework may be held against raw water, but only where someone chooses that.
    in_its_water = [variable for variable in exact if is_finished(variable) == preset.is_for_tap]
    offered = list(dict.fromkeys([*in_its_water, *exact, *perhaps]))
    return Suited(offered, in_its_water[0] if len(in_its_water) == 1 else None)


def is_all_cyanobacteria(variable: Variable) -> bool:
    return bool(re.fullmatch(_COUNTS.exactly, quantity_of(variable)))


def quantity_of_total(total: Derived, variables: Mapping[str, Variable]) -> str:
    """Return what a total measures: the whole of a toxin where it adds both fractions of it."""
    parts = {quantity_of(variables[name]) for name in total.parts if name in variables}
    fraction = re.compile("(^|_)(particulate|intracellular|dissolved|extracellular)(_|$)")
    wholes = {identity_of(fraction.sub("", part), total.variable.unit) for part in parts}
    if len(parts) > 1 and len(wholes) == 1:
        return wholes.pop()
    kind = "cyanobacteria" if total.absent_is_zero else "_".join(sorted(parts))
    return f"part_of_{kind}"


def tap_levels_on(variable: Variable) -> list[AlertLevel]:
    """Return the levels that a new variable of finished water starts with.

    One variant or fraction at a level puts the whole toxin there too, so it gets the same levels.
    """
    fitting = (p for p in _FOR_NEW if suited_to(p, {variable: quantity_of(variable)}).offered)
    return [level for preset in fitting for level in preset.levels_on(variable)]


def _reporting_limit(series: Series | None) -> float:
    results = zip(*series.results, strict=True) if series else ()
    limits = [value for value, sign in results if sign == "<" and value > 0]
    if not limits:
        raise BloomwheelError(
            "No result shows your lab's reporting limit yet. Type it as a level of your own."
        )
    return float(min(limits[-5:]))


_WHO_BY_EPA = "US EPA's summary of it"
_EPA = "US EPA's own health advisories"
_EPA_NOTE = "For treated water, over 10 days. The lower level is for children under six."
_OREGON = "OAR 333-061-0540, as of June 2024"
_OHIO = "OAC 3745-90-01 and -03"
_FOR_NEW = (
    Preset(
        "US EPA, tap water (microcystins)",
        _MICROCYSTINS,
        "µg/L",
        (("Young children", 0.3), ("Everyone", 1.6)),
        _EPA,
        _EPA_NOTE,
        is_for_tap=True,
    ),
    Preset(
        "US EPA, tap water (cylindrospermopsin)",
        _CYLINDROSPERMOPSIN,
        "µg/L",
        (("Young children", 0.7), ("Everyone", 3.0)),
        _EPA,
        _EPA_NOTE,
        is_for_tap=True,
    ),
)
PRESETS = (
    Preset(
        "Korea, supply waters",
        _COUNTS,
        "cells/mL",
        (("Caution", 1_000), ("Warning", 10_000), ("Bloom", 1_000_000)),
        "Korea's National Institute of Environmental Research",
        "Counts only Microcystis, Dolichospermum (Anabaena), Aphanizomenon and Oscillatoria, in "
        "two samples in a row. That rule is known second-hand.",
        samples_in_a_row=2,
    ),
    Preset(
        "WHO 1999, drinking-water sources",
        _COUNTS,
        "cells/mL",
        (("Vigilance", 200), ("Alert 1", 2_000), ("Alert 2", 100_000)),
        None,
    ),
    Preset(
        "WHO 2021, drinking-water sources",
        _COUNTS,
        "mm³/L",
        (("Alert 1", 0.3), ("Alert 2", 4)),
        None,
        "For the biovolume of cyanobacteria alone.",
    ),
    Preset(
        "WHO 2003, recreation (cell counts)",
        _COUNTS,
        "cells/mL",
        (("Relatively low risk", 20_000), ("Moderate risk", 100_000)),
        _WHO_BY_EPA,
        "WHO keeps “high risk” for scum.",
    ),
    Preset(
        "WHO 2003, recreation (chlorophyll-a)",
        _CHLOROPHYLL,
        "µg/L",
        (("Relatively low risk", 10), ("Moderate risk", 50)),
        _WHO_BY_EPA,
        "Only while cyanobacteria dominate. WHO keeps “high risk” for scum.",
    ),
    Preset(
        "Ohio, raw water (microcystins)",
        _MICROCYSTINS,
        "µg/L",
        (("Detected", DETECTED),),
        _OHIO,
        "From June to November, a detection starts weekly tests of raw and finished water.",
        deadline_hours=24,
    ),
    Preset(
        "Ohio, raw water (microcystin genes)",
        _GENES,
        "copies/µL",
        (("Genes found", 5),),
        _OHIO,
        "Above this, finished water is tested, unless that week's microcystins are at hand.",
        deadline_hours=24,
    ),
    Preset(
        "Oregon, raw water (microcystins)",
        _MICROCYSTINS,
        "µg/L",
        (("More sampling", 0.2),),
        _OREGON,
    ),
    Preset(
        "Oregon, raw water (cylindrospermopsin)",
        _CYLINDROSPERMOPSIN,
        "µg/L",
        (("More sampling", 0.3),),
        _OREGON,
    ),
    *_FOR_NEW,
    Preset(
        "Health Canada, drinking water",
        _MICROCYSTINS,
        "µg/L",
        (("Guideline", 1.5),),
        "Health Canada's own summary",
        is_for_tap=True,
    ),
    Preset(
        "WHO 1998, drinking water (microcystin-LR)",
        _LR,
        "µg/L",
        (("Guideline", 1.0),),
        None,
        "A provisional value.",
        is_for_tap=True,
    ),
    Preset(
        "EU, drinking water (microcystin-LR)",
        _LR,
        "µg/L",
        (("Parametric value", 1.0),),
        None,
        "As proposed for the Drinking Water Directive, which became 2020/2184.",
        is_for_tap=True,
    ),
)
