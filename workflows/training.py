"""Train a site's model."""

from dataclasses import dataclass
from difflib import get_close_matches

from pydantic import TypeAdapter

from ingest.variables import name_of
from models.days import today
from models.errors import NotFoundError
from models.explain.words import count, listed
from models.forecast import training
from models.forecast.branches import offering
from models.forecast.edits import Overlay
from models.forecast.model import Model
from models.forecast.training import Progress
from models.forecast.trees import Plan
from models.record import Record, newest_day
from store import edit_log, records, versions
from store.database import writing
from store.sites import Site
from workflows.home import Home, require_site
from workflows.sites import saved_overlay


@dataclass(frozen=True)
class Trained:
    version: int
    model: Model
    carried_over: tuple[str, ...]  # what the saved edits still do
    left_behind: int  # edits to arcs, trees and ensembles of the previous version

    @property
    def about_edits(self) -> list[str]:
        notes = [f"Carried over: {edit}." for edit in self.carried_over]
        if self.left_behind:
            notes.append(
                f"Not carried over: {count(self.left_behind, 'edit')} to the previous version's "
                "arcs, trees and ensembles."
            )
        return notes


def train_site(
    home: Home,
    site_name: str,
    target: str,
    progress: Progress,
    author: str = "",
    plan: Plan | None = None,
) -> Trained:
    """Train both horizons, and make the result the site's current model.

    Without a `plan`, earlier decisions on branches stand, and new groups are taken in unasked.
    """
    start = _starting_from(home, site_name, target)
    model = start.train(progress, plan or start.plan)
    with writing(home.engine) as db:
        version = versions.add_version(db, start.site, model, author)
        versions.put_to_use(db, start.site, version)
    record, overlay = start.record, start.overlay
    carried = [
        f"{trust:.0%} trust in rules on {record[name].variable.label if name in record else name}"
        for name, trust in overlay.variables.items()
    ]
    if overlay.days:
        carried.append(f"discounts on {count(len(overlay.days), 'training day')}")
    return Trained(version.number, model, tuple(carried), len(overlay.addresses))


def train_for_review(
    home: Home, progress: Progress, site: str, target: str, author: str = ""
) -> str:
    """A job. A site's first model goes straight into use. A later one waits for review."""
    start = _starting_from(home, site, target)
    if start.current is None:
        return _outcome(train_site(home, site, target, progress, author))
    plan = start.plan
    if start.current.target.name == start.target:
        groups = {
            each.variable.group for name, each in start.record.items() if name != start.target
        }
        plan = offering(start.current, sorted(groups - set(start.current.groups)))
    model = start.train(progress, plan)
    with writing(home.engine) as db:
        version = versions.add_version(db, start.site, model, author)
    return f"Model {version.number} is trained, and waits for review."


def train_as_reviewed(
    home: Home, progress: Progress, site: str, target: str, plan: object, author: str
) -> str:
    """A job. The walk is redone, so that range and track record belong to what was accepted."""
    decided = TypeAdapter(Plan).validate_python(plan)
    return _outcome(train_site(home, site, target, progress, author, decided))


def train_on(
    record: Record, target: str, discounts: dict[int, float], progress: Progress, plan: Plan
) -> Model:
    as_of = min(newest_day(record), today())
    return training.train(record, target, as_of, discounts, progress, plan)


@dataclass(frozen=True)
class _Start:
    site: Site
    record: Record
    target: str
    current: Model | None
    overlay: Overlay

    @property
    def plan(self) -> Plan:
        same = self.current and self.current.target.name == self.target
        return self.current.plan if self.current and same else Plan()

    def train(self, progress: Progress, plan: Plan) -> Model:
        return train_on(self.record, self.target, dict(self.overlay.days), progress, plan)


def _starting_from(home: Home, site_name: str, target: str) -> _Start:
    with home.engine.connect() as db:
        site = require_site(db, site_name)
        record, version = records.load_record(db, site), versions.current_version(db, site)
        overlay = saved_overlay(edit_log.entries_of(db, site), version.number if version else 0)
        current = versions.load_model(db, version) if version else None
    return _Start(site, record, find_target(record, target), current, overlay)


def _outcome(trained: Trained) -> str:
    return " ".join([f"Model {trained.version} is now in use.", *trained.about_edits])


def find_target(record: Record, column: str) -> str:
    """The variable that a column name or a label stands for."""
    wanted = name_of(column)
    labelled = [name for name, series in record.items() if name_of(series.variable.label) == wanted]
    if wanted in record or len(labelled) == 1:
        return wanted if wanted in record else labelled[0]
    nearest = get_close_matches(wanted, list(record), n=len(record) or 1, cutoff=0)
    raise NotFoundError(
        f'This site has no variable "{column}". Give --target one of {listed(nearest, 12)}.'
    )
