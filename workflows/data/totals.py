"""Totals that a user defines, such as particulate plus dissolved microcystin."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from ingest.tables.taxa import is_count_of_genus
from models.alerts.levels import levels_for
from models.derived import Derived, derived_name
from models.errors import BloomwheelError, ConflictError, NotFoundError
from models.measures.finished_water import in_finished_water, is_finished
from models.measures.names import name_of
from models.measures.units import convert, converts
from models.record import Variable
from models.variable_kinds import is_toxin
from store import sites
from store.alerts import levels
from store.data import derived, records
from store.forecast import versions
from store.sites import Site
from workflows.home import Home
from workflows.lakes import share_total
from workflows.sites import read_site, write_site

MAX_TOTALS, _LONGEST_LABEL = 40, 60


def derived_of(home: Home, site_name: str) -> list[Derived]:
    with read_site(home, site_name) as (db, site):
        return derived.derived_of(db, site)


def add_total(
    home: Home, site_name: str, label: str, parts: Sequence[str], whole_lake: bool = False
) -> Variable:
    """Define a total, in the unit of its first part."""
    label = " ".join(label.split())
    if not (name_of(label) and len(label) <= _LONGEST_LABEL):
        raise BloomwheelError(f"Give the total a name, in up to {_LONGEST_LABEL} characters.")
    with write_site(home, site_name) as (db, site):
        held = {variable.name: variable for variable in records.variables_of(db, site)}
        if unknown := [name for name in parts if name not in held]:
            raise NotFoundError(f'This site has no variable "{unknown[0]:.80}".')
        total = _total_of(label, [held[name] for name in dict.fromkeys(parts)])
        is_for_lake = whole_lake and site.lake_id and not is_finished(total.variable)
        for other in [site, *(sites.neighbours_of(db, site) if is_for_lake else [])]:
            _require_room(db, other, total)
        derived.put_derived(db, site, total)
        if is_for_lake:
            share_total(db, site, total)
    return total.variable


def remove_derived(home: Home, site_name: str, name: str) -> None:
    """Remove a site's own total, or else its lake's, which goes from all of the lake's sites."""
    with write_site(home, site_name) as (db, site):
        is_own = any(total.variable.name == name for total in derived.own_derived_of(db, site))
        for other in [site, *([] if is_own else sites.neighbours_of(db, site))]:
            where = "" if other is site else f" at {other.name}"
            if versions.current_version(db, other, name):
                raise BloomwheelError(f"It has a forecast{where}. Remove that first.")
            if levels_for(name, levels.levels_of(db, other)):
                raise BloomwheelError(f"It has alert levels{where}. Remove those first.")
        if is_own:
            derived.remove_derived(db, site, name)
        elif site.lake_id:
            derived.remove_lake_total(db, site.lake_id, name)


def _total_of(label: str, parts: Sequence[Variable]) -> Derived:
    if len(parts) < 2:
        raise BloomwheelError("Tick at least two variables to add up.")
    if len(set(map(is_finished, parts))) > 1:
        raise BloomwheelError("Raw and finished water are never added up.")
    unit, factors = parts[0].unit, {}
    for part in parts:
        if not converts(part.unit, unit) or convert(np.zeros(1), part.unit, unit)[0]:
            raise BloomwheelError(f"{part.title} cannot be added to {parts[0].title}.")
        factors[part.name] = float(convert(np.ones(1), part.unit, unit)[0])
    are_taxa = all(part.group == "taxa" or is_count_of_genus(part) for part in parts)
    group = "toxins" if any(map(is_toxin, parts)) else "algae" if are_taxa else parts[0].group
    variable = Variable(derived_name(name_of(f"{label} {unit}")), label, unit, group)
    if is_finished(parts[0]):
        marked = in_finished_water(replace(variable, name=name_of(f"{label} {unit}")))
        variable = replace(marked, name=derived_name(marked.name))
    return Derived(variable, factors, absent_is_zero=are_taxa)


def _require_room(db: Connection, site: Site, total: Derived) -> None:
    others = [each for each in derived.derived_of(db, site) if each != total]
    taken = [*records.variables_of(db, site), *(each.variable for each in others)]
    if any(name_of(each.title) == name_of(total.variable.title) for each in taken):
        raise ConflictError(f"{site.name} already has {total.variable.title}. Choose another name.")
    if len(others) >= MAX_TOTALS:
        raise BloomwheelError(f"A site has up to {MAX_TOTALS} totals. Remove one first.")
