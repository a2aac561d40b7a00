"""Name a site's gates, say which is in use, and read the water at each from its profiles."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from models import words
from models.alerts.levels import AlertLevel, levels_for
from models.alerts.results import Result, Results
from models.days import now, today
from models.errors import BloomwheelError, NotFoundError
from models.gates import (
    Gate,
    GateWater,
    Profiles,
    at_gate_in_use,
    shown_at_gates,
    values_at,
    water_at,
)
from models.record import Variable
from models.site_log import CHANGE_OF_INTAKE, Entry, Kind
from store import gates, site_log
from store.data import imports, records
from store.sites import Site
from workflows.data.single_results import RECENT
from workflows.home import Home
from workflows.sites import read_site, write_site
from workflows.typed_values import parse_number, parse_text

MAX_GATES, _DEEPEST, _LONGEST_NAME = 12, 500, 40


def add_gate(
    home: Home, site_name: str, name: str, depth_m: str, in_use: bool, author: str = ""
) -> None:
    """Add a gate, or give the one of that name a new depth."""
    name = parse_text(" ".join(name.split()), "the gate a name", _LONGEST_NAME)
    depth = parse_number(depth_m.strip().removesuffix("m"))
    if not 0 <= depth <= _DEEPEST:
        raise BloomwheelError(f"Give the depth in metres below the surface, from 0 to {_DEEPEST}.")
    with write_site(home, site_name) as (db, site):
        before = gates.gates_of(db, site)
        old = next((gate for gate in before if gate.name.casefold() == name.casefold()), None)
        if not old and len(before) >= MAX_GATES:
            raise BloomwheelError(f"A site has up to {MAX_GATES} gates.")
        new = Gate(name, depth, bool(old and old.in_use))
        if new != old:
            gates.replace_gates(db, site, [*(gate for gate in before if gate != old), new])
            text = (
                f"Changed the gate {_title(old)} to {_title(new)}."
                if old
                else f"Added the gate {_title(new)}."
            )
            site_log.note(db, site, Kind.SETTINGS, author, text)
        if in_use:
            _use(db, site, new, author)


def use_gate(home: Home, site_name: str, name: str, author: str = "") -> None:
    with write_site(home, site_name) as (db, site):
        _use(db, site, _named(db, site, name), author)


def remove_gate(home: Home, site_name: str, name: str, author: str = "") -> None:
    with write_site(home, site_name) as (db, site):
        gone = _named(db, site, name)
        gates.replace_gates(db, site, [gate for gate in gates.gates_of(db, site) if gate != gone])
        site_log.note(db, site, Kind.SETTINGS, author, f"Removed the gate {_title(gone)}.")


def gates_of(home: Home, site_name: str) -> tuple[GateWater, ...]:
    with read_site(home, site_name) as (db, site):
        return water_at_gates(db, site, today())


def water_at_gates(db: Connection, site: Site, until: int) -> tuple[GateWater, ...]:
    if not (own := gates.gates_of(db, site)):
        return ()
    profiles = profiles_at(db, site, shown_at_gates(list(records.variables_of(db, site))), until)
    return tuple(water_at(gate, profiles) for gate in own)


def pigment_profiles(home: Home, site_name: str) -> tuple[Variable, Profiles] | None:
    """Return the profiles of the site's main pigment, or failing that of whatever comes next."""
    with read_site(home, site_name) as (db, site):
        shown = shown_at_gates(list(records.variables_of(db, site)))
        return next(iter(profiles_at(db, site, shown, today()).items()), None)


def profiles_at(
    db: Connection, site: Site, variables: Sequence[Variable], until: int
) -> dict[Variable, Profiles]:
    """Return the profiles of those variables that have any, without their excluded days."""
    keys, exclusions = records.variables_of(db, site), records.exclusions_in_force(db, site)
    profiled = imports.profiled_variables(db, [keys[variable] for variable in variables])

    def read(variable: Variable) -> Profiles:
        own = [exclusion for exclusion in exclusions if exclusion.variable == variable.name]
        every = imports.profiles_of(db, keys[variable]).items()
        return {
            day: at for day, at in every if day <= until and not any(e.covers(day) for e in own)
        }

    profiles = {variable: read(variable) for variable in variables if keys[variable] in profiled}
    return {variable: own for variable, own in profiles.items() if own}


def at_the_gate_in_use(
    db: Connection,
    site: Site,
    every_level: Iterable[AlertLevel],
    at_surface: Mapping[str, Results],
    until: int,
) -> tuple[list[AlertLevel], dict[str, Results]]:
    """Return the levels and results that judge the gate in use, apart from the surface."""
    gate = next((gate for gate in gates.gates_of(db, site) if gate.in_use), None)
    if gate is None:
        return [], {}
    judged = [v for v in records.variables_of(db, site) if levels_for(v.name, every_level)]
    levels, results = [], {}
    for variable, profiles in profiles_at(db, site, judged, until).items():
        at_gate, surface = at_gate_in_use(variable), at_surface.get(variable.name)
        levels += [
            replace(e, variable=at_gate.name) for e in levels_for(variable.name, every_level)
        ]
        recent = list(values_at(gate, profiles).items())[-RECENT:]
        if by_day := {day: [Result(day, value)] for day, value in recent}:
            # A profile that is lowered by hand counts as a sample, and a daily one as a sensor's.
            is_daily = any(day - 1 in by_day for day in by_day)
            is_sensor = bool(surface and surface.is_sensor and is_daily)
            results[at_gate.name] = Results(at_gate, by_day, is_sensor)
    return levels, results


def _use(db: Connection, site: Site, chosen: Gate, author: str) -> None:
    every = gates.gates_of(db, site)
    was = next((gate for gate in every if gate.in_use), None)
    if was and was.name == chosen.name:
        return
    gates.replace_gates(db, site, [replace(g, in_use=g.name == chosen.name) for g in every])
    if was:
        text = f"From {_title(was)} to {_title(chosen)}"
        site_log.add(db, site.id, Entry(now(), Kind.EVENT, author, text, CHANGE_OF_INTAKE, today()))
    else:
        site_log.note(db, site, Kind.SETTINGS, author, f"The gate {_title(chosen)} is in use.")


def _named(db: Connection, site: Site, name: str) -> Gate:
    for gate in gates.gates_of(db, site):
        if gate.name.casefold() == name.casefold():
            return gate
    raise NotFoundError(f'{site.name} has no gate "{name:.40}".')


def _title(gate: Gate) -> str:
    return f"“{gate.name}” ({words.number(gate.depth_m, 4)} m)"
