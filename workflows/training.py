"""Train a site's model."""

from dataclasses import dataclass
from difflib import get_close_matches

from ingest.variables import name_of
from models.days import today
from models.errors import NotFoundError
from models.explain.words import count, listed
from models.forecast import training
from models.forecast.model import Model
from models.forecast.training import Progress
from models.record import Record, newest_day
from store import edit_log, records, versions
from store.database import writing
from workflows.home import Home, require_site
from workflows.sites import saved_overlay


@dataclass(frozen=True)
class Trained:
    version: int
    model: Model
    carried_over: tuple[str, ...]  # what the saved edits still do
    left_behind: int  # edits to arcs, trees and ensembles of the previous version


def train_site(home: Home, site_name: str, target: str, progress: Progress) -> Trained:
    """Train both horizons, and make the result the site's current model."""
    with home.engine.connect() as db:
        site = require_site(db, site_name)
        record = records.load_record(db, site)
        previous = versions.current_version(db, site)
        overlay = saved_overlay(edit_log.entries_of(db, site), previous.number if previous else 0)
    model = train_on(record, find_target(record, target), dict(overlay.days), progress)
    with writing(home.engine) as db:
        version = versions.add_version(db, site, model)
    carried = [
        f"{trust:.0%} trust in rules on {record[name].variable.label if name in record else name}"
        for name, trust in overlay.variables.items()
    ]
    if overlay.days:
        carried.append(f"discounts on {count(len(overlay.days), 'training day')}")
    return Trained(version.number, model, tuple(carried), len(overlay.addresses))


def train_job(home: Home, progress: Progress, site: str, target: str) -> str:
    return f"Model {train_site(home, site, target, progress).version} is ready."


def train_on(record: Record, target: str, discounts: dict[int, float], progress: Progress) -> Model:
    return training.train(record, target, min(newest_day(record), today()), discounts, progress)


def find_target(record: Record, column: str) -> str:
    """The variable that a column name or a label stands for."""
    wanted = name_of(column)
    labelled = [
        name for name, series in record.items() if wanted in map(name_of, series.columns)
    ] or [name for name, series in record.items() if name_of(series.variable.label) == wanted]
    if wanted in record or len(labelled) == 1:
        return wanted if wanted in record else labelled[0]
    nearest = get_close_matches(wanted, list(record), n=len(record) or 1, cutoff=0)
    raise NotFoundError(
        f'This site has no variable "{column}". Give --target one of {listed(nearest, 12)}.'
    )
