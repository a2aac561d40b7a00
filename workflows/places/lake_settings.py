"""A lake's levels and totals, and how each of its sites follows them."""

from dataclasses import dataclass

from models import words
from models.alerts.levels import AlertLevel
from models.record import Variable
from store import lakes
from store.alerts import levels
from store.data import derived, records
from workflows.home import Home
from workflows.lakes import sites_of_lake


@dataclass(frozen=True)
class LakeLevel:
    level: AlertLevel
    variable: Variable
    at_sites: list[tuple[str, bool]]  # how each site follows it, and whether it is judged there


@dataclass(frozen=True)
class LakeSettings:
    sites: list[str]
    levels: list[LakeLevel]
    totals: dict[Variable, list[str]]  # each with the labels of its parts


def settings_of_lake(home: Home, name: str) -> LakeSettings:
    own = sites_of_lake(home, name)
    with home.engine.connect() as db:
        variables = lakes.variables_of_lake(db, own[0].lake_id)
        rows = [
            LakeLevel(e, variables[e.variable], [])
            for e in levels.levels_of_lake(db, own[0].lake_id)
        ]
        for site in own:
            followed, in_force = levels.from_lake(db, site), levels.levels_of(db, site)
            labels = {
                variable.name: variable.label for variable in records.every_variable_of(db, site)
            }
            for row in rows:
                here = followed[row.level]
                if not here:
                    row.at_sites.append(("Not measured, so not judged", False))
                elif here[0] not in in_force:
                    row.at_sites.append(("Has its own levels", False))
                elif here[0] == row.level:
                    row.at_sites.append(("Follows it", True))
                else:
                    threshold = words.result(here[0].threshold, "", here[0].unit, digits=6)
                    row.at_sites.append((f"As {labels[here[0].variable]} at {threshold}", True))
        totals = {
            total.variable: [
                variables[part].label if part in variables else part for part in total.parts
            ]
            for total in derived.totals_of_lake(db, own[0].lake_id)
        }
    return LakeSettings([site.name for site in own], rows, totals)
