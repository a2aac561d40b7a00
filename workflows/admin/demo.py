"""A simulated lake with three stations, and one other reservoir, for an empty home."""

from collections.abc import Mapping

import pandas as pd
from sqlalchemy import Connection

from models.alerts.levels import AlertLevel
from models.alerts.presets import PRESETS
from models.days import today
from models.forecast.trees import BranchPlan
from models.growth.simulation import Reservoir, simulate, simulate_station
from models.import_choices import Choices
from store import sites
from store.alerts import levels
from store.data import records
from store.data.lake_records import with_lake
from store.forecast import versions
from store.sites import Site
from workflows.data.files.file_import import File, read_file, store_readings
from workflows.home import Home
from workflows.lakes import join_lake
from workflows.library.catalogue import add_model
from workflows.sites import changing_sites
from workflows.training.train import train_on

_LAKE, _INTAKE = "Heron Lake (demo)", "demo-heron"
_COUNTS, _TOXIN, _PIGMENT = "cyanobacteria_cells_ml", "microcystin_ug_l", "phycocyanin_rfu"
_LAB_DAYS = 3
_FROM_THE_LAB = ("algae", "toxins", "nutrients")
# As at a real utility: weekly counts come late, a sonde is daily, and weather matters a little.
_HERON = Reservoir(
    24,
    45,
    phosphorus_in=60,
    residence_days=90,
    years=6,
    scum=0.4,
    lab_days=_LAB_DAYS,
    count_error=0.7,
)
_MILL = Reservoir(2, -75, phosphorus_in=60, residence_days=140, years=4, lab_days=_LAB_DAYS)
_STATIONS = {"demo-heron-north": 2.5, "demo-heron-dam": 0.5}  # their blooms, against the intake's
_EXAMPLE_ACTIONS = (
    "Sample twice a week and check the intake for scum.",
    "Test raw water for toxins and ready the carbon feed.",
    "Switch source if possible and notify the health authority.",
)


def add_demo_sites(home: Home) -> None:
    """Add the demo sites in one transaction, so an interrupted start leaves the home empty and no
    two starts collide.
    """
    with changing_sites(home) as db:
        if sites.all_sites(db):
            return
        tables = simulate(_HERON, today())
        counts, pigment = tables["algae"][_COUNTS], tables["sonde"][_PIGMENT]
        intake = _add_site(db, _INTAKE, _LAKE, tables | simulate_station(counts, pigment, 0, 1))
        stations = [
            _add_site(db, name, _LAKE, simulate_station(counts[-150:], pigment, seed, times))
            for seed, (name, times) in enumerate(_STATIONS.items(), 1)
        ]
        mill = _add_site(db, "demo-mill", "", simulate(_MILL, today()))
        assert intake.lake_id
        variables = {variable.name: variable for variable in records.variables_of(db, intake)}
        levels.replace_levels_of_lake(db, intake.lake_id, _example_levels(), variables)
        forecasts = [(intake, _COUNTS), (intake, _TOXIN), (mill, _PIGMENT)]
        for site, target in [*forecasts, *((each, _COUNTS) for each in stations)]:
            record = with_lake(db, site, records.load_record(db, site), target)
            model = train_on(record, target, lambda *_: None, BranchPlan())
            versions.put_to_use(db, site, add_model(db, site, model, record, beside=True))


def _add_site(db: Connection, name: str, lake: str, tables: Mapping[str, pd.DataFrame]) -> Site:
    site = join_lake(db, sites.add_site(db, name, simulated=True), lake, name == _INTAKE)
    for group, table in tables.items():
        file = File(f"simulated-{group}.csv", table.to_csv().encode())
        store_readings(db, site, file, read_file(file, Choices()), Choices())
    records.set_delays(db, site, {group: _LAB_DAYS for group in tables if group in _FROM_THE_LAB})
    return site


def _example_levels() -> list[AlertLevel]:
    preset = PRESETS[0]
    toxin = AlertLevel(
        "Toxin watch", 1.0, "µg/L", _TOXIN, "Test treated water daily. (An example.)"
    )
    return [toxin] + [
        AlertLevel(
            name,
            threshold,
            preset.unit,
            _COUNTS,
            f"{action} (An example.)",
            preset.framework,
            samples_in_a_row=preset.samples_in_a_row,
        )
        for (name, threshold), action in zip(preset.levels, _EXAMPLE_ACTIONS, strict=True)
    ]
