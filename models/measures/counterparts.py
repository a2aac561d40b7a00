"""Which of a site's variables measure the same thing as some other variable."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from models.derived import is_derived
from models.measures.finished_water import is_finished, without_mark
from models.measures.names import name_of
from models.measures.quantities import identity_of
from models.measures.units import convert, converts, ending_of
from models.record import Variable
from models.variable_kinds import is_toxin


@lru_cache(10_000)
def quantity_of(variable: Variable) -> str:
    """Return what a variable measures, also where it was set apart, as "pH (field)" is."""
    variable = without_mark(variable)
    name = variable.name
    if variable.label.endswith(f"({variable.group})"):
        name = name.removesuffix(f"_{name_of(variable.group)}")
    return identity_of(name.removesuffix(f"_{ending_of(variable.unit)}"), variable.unit)


def measures_alike(one: Variable, other: Variable) -> bool:
    """Return whether two variables are of one quantity, in whatever unit and whichever water."""
    plain = (re.sub("^raw_(water_)?|_raw(_water)?$", "", quantity_of(v)) for v in (one, other))
    first, second = (identity_of(name, "") for name in plain)
    return first == second


def counterparts(
    wanted: Variable, held: Iterable[Variable], merged: Mapping[Variable, str]
) -> list[Variable]:
    """Return the held variables that stand for a wanted one, the closest first.

    `merged` gives, for each variable that has been merged, the name of the one that took it over.
    A sonde's chlorophyll does not stand for a lab's, where the site has both.
    """
    by_name = {variable.name: variable for variable in held}
    known = {variable: variable.name for variable in by_name.values()} | dict(merged)
    same = [
        variable
        for variable in known
        if converts(wanted.unit, variable.unit)
        and is_finished(variable) == is_finished(wanted)
        and (
            variable.name == wanted.name
            or (not is_derived(variable) and measures_alike(variable, wanted))
        )
    ]
    closest = [v for v in same if v.name == wanted.name or v.group == wanted.group or is_toxin(v)]
    ranked = sorted(closest or same, key=lambda variable: variable.name != wanted.name)
    return list(dict.fromkeys(by_name[known[v]] for v in ranked if known[v] in by_name))


def converted(value: float, source: str, target: str) -> float:
    """Return a number in another unit, without the rounding error in its last digits."""
    return float(f"{convert(np.array([value]), source, target)[0]:.12g}")
