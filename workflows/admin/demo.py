"""Three simulated reservoirs for an empty home."""

from dataclasses import dataclass

from models.alerts.levels import AlertLevel
from models.alerts.presets import PRESETS
from models.days import today
from models.forecast.trees import BranchPlan
from models.growth.simulation import Reservoir, simulate
from models.import_choices import Choices
from store import sites
from store.alerts import levels
from store.data import records
from store.database import writing
from store.forecast import versions
from workflows.data.file_import import File, read_file, store_readings
from workflows.home import Home
from workflows.library.catalogue import add_model
from workflows.training.train import train_on

_COUNTS = "cyanobacteria_cells_ml"
_EXAMPLE_ACTIONS = (
    "Sample twice a week and check the intake for scum.",
    "Test raw water for toxins and ready the carbon feed.",
    "Switch source if possible and notify the health authority.",
)


@dataclass(frozen=True)
class _Demo:
    name: str
    target: str
    reservoir: Reservoir


_DEMOS = (
    # At this one the weather matters enough for the model to prove it.
    _Demo(
        "demo-heron",
        _COUNTS,
        Reservoir(24, 45, phosphorus_in=60, residence_days=90, years=8, scum=2.2),
    ),
    _Demo("demo-mill", "phycocyanin_rfu", Reservoir(2, -75, phosphorus_in=60, residence_days=140)),
    _Demo("demo-pine", _COUNTS, Reservoir(3, 95, phosphorus_in=35, residence_days=200)),
)


def add_demo_sites(home: Home) -> None:
    """One transaction, so an interrupted start leaves the home empty and no two starts collide."""
    with writing(home.engine) as db:
        if sites.all_sites(db):
            return
        for demo in _DEMOS:
            site = sites.add_site(db, demo.name, simulated=True)
            for group, table in simulate(demo.reservoir, today()).items():
                file = File(f"simulated-{group}.csv", table.to_csv().encode())
                store_readings(db, site, file, read_file(file, Choices()), Choices())
            record = records.load_record(db, site)
            model = train_on(record, demo.target, lambda *_: None, BranchPlan())
            versions.put_to_use(db, site, add_model(db, site, model, record))
            if demo.target == _COUNTS:
                levels.replace_levels(db, site, _example_levels())


def _example_levels() -> list[AlertLevel]:
    preset = PRESETS[0]
    return [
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
