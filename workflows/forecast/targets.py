"""What a site forecasts, and which variable a typed name stands for."""

from difflib import get_close_matches

from sqlalchemy import Connection

from models.errors import NotFoundError
from models.measures.names import name_of
from models.record import Record, Variable
from models.words import capital, listed
from store.data import records
from store.forecast import versions
from store.forecast.versions import Version
from store.sites import Site
from workflows.home import Home
from workflows.sites import read_site


def targets_of(home: Home, name: str) -> list[Variable]:
    """Return what a site forecasts, the main forecast's target first."""
    with read_site(home, name) as (db, site):
        return targets_at(db, site)


def targets_at(db: Connection, site: Site) -> list[Variable]:
    held = {each.name: each for each in records.every_variable_of(db, site)}
    names = [each.target for each in versions.current_versions(db, site)]
    return [held.get(name) or removed_variable(name) for name in names]


def removed_variable(name: str) -> Variable:
    """Return a stand-in for a variable that has gone.

    An import can be undone after training, and take with it a variable that a model reads.
    """
    return Variable(name, capital(name.replace("_", " ")), "", "removed")


def version_for(db: Connection, site: Site, target: str) -> Version | None:
    """Return the current model of the forecast that is named, or else of the main one, if there is
    any.
    """
    found = versions.current_version(db, site, target)
    if found or not target or not versions.current_version(db, site):
        return found
    record = records.load_record(db, site)
    variable = record[find_target(record, target)].variable
    if found := versions.current_version(db, site, variable.name):
        return found
    names = listed([each.label for each in targets_at(db, site)], 12)
    raise NotFoundError(
        f"{site.name} has no forecast of {variable.label}. It forecasts {names}. Add one in Setup.",
        by_command="Or use `train --add`.",
    )


def find_target(record: Record, column: str, option: str = "--target") -> str:
    """Return the variable that a column name or a label stands for."""
    if column in record and not record[column].columns:
        return column
    exact = [name for name, series in record.items() if column in series.columns]
    if len(exact) == 1:
        return exact[0]
    wanted = name_of(column)
    if wanted in record:
        return wanted
    labelled = [name for name, series in record.items() if wanted in map(name_of, series.columns)]
    if not labelled:
        labelled = [name for name, each in record.items() if name_of(each.variable.label) == wanted]
    if len(labelled) == 1:
        return labelled[0]
    nearest = get_close_matches(wanted, list(record), n=len(record) or 1, cutoff=0)
    raise NotFoundError(
        f'This site has no variable "{column}".',
        by_command=f"Give {option} one of {listed(nearest, 12)}.",
    )
