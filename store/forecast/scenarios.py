"""Saved what-ifs."""

from dataclasses import asdict, dataclass

from sqlalchemy import Connection, delete, insert, select

from store.schema import scenarios
from store.sites import Site


@dataclass(frozen=True)
class Scenario:
    name: str
    day: int
    what_if: dict[str, float]


def scenarios_of(db: Connection, site: Site) -> list[Scenario]:
    rows = db.execute(select(scenarios).where(scenarios.c.site_id == site.id).order_by("name"))
    return [Scenario(row.name, row.day, row.what_if) for row in rows]


def add_scenario(db: Connection, site: Site, scenario: Scenario) -> None:
    db.execute(insert(scenarios).values(site_id=site.id, **asdict(scenario)))


def remove_scenario(db: Connection, site: Site, name: str) -> None:
    db.execute(delete(scenarios).where(scenarios.c.site_id == site.id, scenarios.c.name == name))
