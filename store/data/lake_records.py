"""A site's record with what its lake adds: shared weather and flow, and its neighbours' samples."""

from dataclasses import replace

from sqlalchemy import Connection

from models.forecast.neighbours import NEIGHBOURS, neighbours_ratio
from models.record import Record, Variable
from store.data.exclusions import Exclusion
from store.data.records import exclusions_in_force, load_record, variables_of
from store.sites import Site, neighbours_of

SHARED_GROUPS = ("weather", "hydrology")


def shared_with(db: Connection, site: Site) -> dict[Variable, Site]:
    """Return what the site lacks and a neighbour has, each with the oldest such neighbour."""
    neighbours, shared = neighbours_of(db, site), {}
    taken = {variable.name for variable in variables_of(db, site)} if neighbours else set()
    for other in neighbours:
        for variable in variables_of(db, other):
            if variable.group in SHARED_GROUPS and variable.name not in taken:
                taken.add(variable.name)
                shared[variable] = other
    return shared


def with_lake(db: Connection, site: Site, own: Record, target: str) -> Record:
    """Return all that a forecast of `target` may read. `own` is the site's own record."""
    record, shared, of_target = dict(own), shared_with(db, site), []
    for other in neighbours_of(db, site):
        names = [variable.name for variable, source in shared.items() if source == other]
        theirs = load_record(db, other, target, *names)
        record |= {name: theirs[name] for name in names if name in theirs}
        of_target += [theirs[target]] if target in theirs else []
    if target in own and of_target and (ratio := neighbours_ratio(own[target], of_target)):
        record[NEIGHBOURS.name] = ratio
    return record


def exclusions_with_lake(db: Connection, site: Site, target: str) -> list[Exclusion]:
    """Return the site's exclusions, and its neighbours' in what a forecast of `target` reads."""
    found, shared = exclusions_in_force(db, site), shared_with(db, site)
    for other in neighbours_of(db, site):
        read_as = {each.name: each.name for each, source in shared.items() if source == other}
        read_as[target] = NEIGHBOURS.name
        found += [
            replace(each, variable=read_as[each.variable], reason=f"At {other.name}: {each.reason}")
            for each in exclusions_in_force(db, other)
            if each.variable in read_as
        ]
    return found
