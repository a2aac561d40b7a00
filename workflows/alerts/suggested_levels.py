"""The levels that a site's paired samples suggest for its pigment sensors."""

from collections.abc import Collection

from models import words
from models.alerts.sensor_jumps import ACTION
from models.alerts.sensor_levels import SensorLevel, suggest_level
from models.days import today
from models.variable_kinds import is_pigment
from store.alerts import levels
from store.data import records
from workflows.alerts.levels import TypedLevel
from workflows.data.single_results import results_at
from workflows.home import Home
from workflows.sites import read_site


def suggested_levels(home: Home, site_name: str) -> list[SensorLevel]:
    """Return one for each lab level and sensor that go together, unless it has been added."""
    with read_site(home, site_name) as (db, site):
        every_level = levels.levels_of(db, site)
        pigments = [each.name for each in records.every_variable_of(db, site) if is_pigment(each)]
        names = {*pigments, *(level.variable for level in every_level)}
        results = results_at(db, site, names, today(), {})
        record = records.load_record(db, site, *names) if pigments and every_level else {}
    known = {name: series.known_by(today()) for name, series in record.items() if name in results}
    suggestions = (
        suggest_level(known[sensor], known[level.variable], level)
        for sensor in pigments
        if sensor in known and results[sensor].is_sensor
        for level in every_level
        if level.variable in known and not results[level.variable].is_sensor
    )
    taken = {(level.variable, level.threshold) for level in every_level}
    return [
        each for each in suggestions if each and (each.sensor.name, each.threshold) not in taken
    ]


def suggested_rows(home: Home, site_name: str, keys: Collection[str]) -> list[TypedLevel]:
    """Return the suggestions with those keys, as rows to add to the site's levels."""
    return [
        TypedLevel(
            f"{suggestion.lab_level.name[:30]} by sensor",
            words.number(suggestion.threshold),
            suggestion.sensor.name,
            ACTION,
        )
        for suggestion in (suggested_levels(home, site_name) if keys else [])
        if suggestion.key in keys
    ]
