"""Train a site's model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection

from models.days import today
from models.errors import BloomwheelError, NotFoundError, ShortHistoryError
from models.explain.model_words import source_name
from models.forecast.edits import Overlay
from models.forecast.model import Model
from models.forecast.starting_points import Start
from models.forecast.training import train
from models.forecast.training.borrowing import DonorSource
from models.forecast.training.branches import choosing, offering, offering_again, outside_recipes
from models.forecast.training.differences import differences, is_same_fit
from models.forecast.trees import BranchPlan
from models.json_keys import JsonFormat
from models.library.profile import Measure, measure_of
from models.progress import Progress
from models.record import Record, newest_day
from models.words import count, listed
from store import library, sites
from store.data import records
from store.data.lake_records import with_lake
from store.forecast import edit_log, versions
from store.forecast.versions import Version
from store.sites import Site
from workflows.forecast.open_site import saved_overlay
from workflows.forecast.targets import find_target
from workflows.home import Home
from workflows.library.catalogue import add_model
from workflows.library.donors import donor_pool_for, recipes_for
from workflows.sites import changing_sites, read_site

MAX_FORECASTS = 8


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

    @property
    def about_borrowing(self) -> list[str]:
        outside = outside_recipes(self.model)
        notes = []
        if donors := [recipe.source for recipe in outside if recipe.start is Start.BORROWED]:
            is_unvalidated = any(
                meta_ensemble.is_unvalidated for meta_ensemble in self.model.meta_ensembles.values()
            )
            caution = ", and is not yet validated here" if is_unvalidated else ""
            notes.append(f"It borrows from {listed(donors, 12)}{caution}.")
        lost = [r for r in self.model.plan.accepted if not r.is_local and r not in outside]
        return notes + [f"Left out, as it is no longer available: {source_name(r)}." for r in lost]


def train_site(
    home: Home,
    site_name: str,
    target: str,
    progress: Progress,
    author: str = "",
    borrow: bool = False,
    add: bool = False,
) -> Trained:
    """Train both horizons, and put the result to use.

    A target with no forecast takes the main forecast's place, unless told to `add` one beside it.
    Earlier decisions on branches stand, and new groups are taken in unasked.
    It borrows from the best matches if told to `borrow`, or if it is too young to do without.
    """
    start = _training_at(home, site_name, target, add)
    if borrow:
        model = start.train(progress, _matching(start.plan))
        if not any(
            meta_ensemble.borrowed_weight for meta_ensemble in model.meta_ensembles.values()
        ):
            raise BloomwheelError(
                "There is nothing to borrow: the library holds no real site's model from before "
                "this site's latest data. Train another site, or import a model file."
            )
    else:
        model = start.train_or_borrow(progress, start.plan)
    return start.put_to_use(model, author)


def train_for_review(
    home: Home,
    progress: Progress,
    site: str,
    target: str,
    author: str = "",
    again: Sequence[str] = (),
    add: bool = False,
) -> str:
    """Train a forecast, as a job. Its first model goes straight into use, and a later one waits.

    The rejected groups in `again` are offered once more.
    """
    start = _training_at(home, site, target, add)
    if start.current is None or start.current.target.name not in start.record:
        return _outcome(start.put_to_use(start.train_or_borrow(progress, start.plan), author))
    plan = start.offering_what_is_new(start.plan, start.predecessor, again)
    return start.leave_waiting(start.train_or_borrow(progress, plan), author)


def borrow_for_review(
    home: Home,
    progress: Progress,
    site: str,
    target: str,
    donors: Sequence[str],
    uploads: Sequence[str],
    author: str = "",
) -> str:
    """Train with just these donors and uploads, as a job. The new ones are branches."""
    start = _training_at(home, site, target)
    with home.engine.connect() as db:
        chosen = recipes_for(db, start.site, start.target, donors, uploads)
    outside = outside_recipes(start.predecessor) if start.predecessor else []
    plan = start.offering_what_is_new(choosing(start.plan, outside, chosen), start.predecessor)
    return start.leave_waiting(start.train(progress, plan), author)


def train_as_reviewed(
    home: Home,
    progress: Progress,
    site: str,
    target: str,
    plan: object,
    author: str,
    reviewed: int = 0,
    replaces: int = 0,
) -> str:
    """Train with what a review accepted, as a job, so that range and track record fit that.

    The result waits in its turn if it holds anything that the `reviewed` version did not, or if the
    model in use is no longer the one that it `replaces`.
    """
    start = _training_at(home, site, target)
    with home.engine.connect() as db:
        version = versions.numbered_version(db, start.site, reviewed)
        seen = versions.load_model(db, version) if version else start.predecessor
    decided = start.offering_what_is_new(JsonFormat(BranchPlan).from_plain(plan), seen)
    model = start.train(progress, decided)
    news = differences(seen, model)
    with home.engine.connect() as db:
        current = _replaced_by(db, start.site, start.target)
    is_overtaken = version and (current.number if current else 0) != replaces
    if model.plan.offered or news.comes or is_overtaken:
        return f"Something changed after your review. {start.leave_waiting(model, author)}"
    outcome = _outcome(start.put_to_use(model, author))
    return f"{outcome} It is model {reviewed} with your decisions." if reviewed else outcome


def train_on(
    record: Record,
    target: str,
    progress: Progress,
    plan: BranchPlan,
    donor_source: DonorSource | None = None,
) -> Model:
    return train.train(record, target, _as_of(record), progress, plan, donor_source)


def _as_of(record: Record) -> int:
    return min(newest_day(record), today())


def _matching(plan: BranchPlan) -> BranchPlan:
    kept = tuple(recipe for recipe in plan.accepted if recipe.start is not Start.BORROWED)
    return replace(plan, accepted=kept, matching=True)


@dataclass(frozen=True)
class _Training:
    home: Home
    site: Site
    record: Record
    target: str
    current: Model | None  # the one that it is to replace
    overlay: Overlay
    add: bool

    @property
    def predecessor(self) -> Model | None:
        """The current model, if it forecasts the same target."""
        return self.current if self.current and self.current.target.name == self.target else None

    @property
    def plan(self) -> BranchPlan:
        return self.predecessor.plan if self.predecessor else BranchPlan()

    def offering_what_is_new(
        self, plan: BranchPlan, known: Model | None, again: Sequence[str] = ()
    ) -> BranchPlan:
        """Offer as branches: groups that the `known` model never saw, and uploads that have
        changed.
        """
        if known is None:
            return plan
        groups = {each.variable.group for name, each in self.record.items() if name != self.target}
        rejected = set(again) - set(known.groups_in_play)
        plan = offering(plan, known, sorted(groups - (set(known.groups) - rejected)))
        held = [e for one in known.meta_ensembles.values() for e in one.ensembles]
        with self.home.engine.connect() as db:
            stored = library.upload_horizons(db, self.site, self.target)
            swapped = [
                each.recipe
                for each in held
                if each.recipe.start is Start.TABLE and each.recipe.source in stored
                if not is_same_fit(
                    each, library.load_upload(db, self.site, each.recipe.source).ensemble
                )
            ]
        return offering_again(plan, swapped)

    def train(self, progress: Progress, plan: BranchPlan) -> Model:
        record, target = self.record, self.target
        with self.home.engine.connect() as db:
            donor_pool = donor_pool_for(db, self.site, record, target, plan, _as_of(record))
        return train_on(record, target, progress, plan, donor_pool)

    def train_or_borrow(self, progress: Progress, plan: BranchPlan) -> Model:
        try:
            return self.train(progress, plan)
        except ShortHistoryError:
            # Donors know how blooms move, and nothing of any other target.
            if measure_of(self.target) is Measure.OTHER:
                raise
            return self.train(progress, _matching(plan))

    def put_to_use(self, model: Model, author: str) -> Trained:
        record, overlay = self.record, self.overlay
        with changing_sites(self.home) as db:
            self._require_its_place(db)
            version = add_model(db, self.site, model, record, author, self.add)
            versions.put_to_use(db, self.site, version)
        labels = {name: series.variable.label for name, series in record.items()}
        carried = [
            f"{trust:.0%} trust in rules on {labels.get(name, name)}"
            for name, trust in overlay.variables.items()
        ]
        if overlay.days:
            carried.append(f"discounts on {count(len(overlay.days), 'training day')}")
        return Trained(version.number, model, tuple(carried), overlay.edits_to_arcs)

    def leave_waiting(self, model: Model, author: str) -> str:
        with changing_sites(self.home) as db:
            self._require_its_place(db)
            version = add_model(db, self.site, model, self.record, author)
        return f"Model {version.number} is trained, and waits for review."

    def _require_its_place(self, db: Connection) -> None:
        site = sites.site_by_id(db, self.site.id)
        if site is None or site.archived_at:
            raise NotFoundError(f"{self.site.name} has been removed, so the model was not kept.")
        # Or it would take the main forecast's place.
        if self.predecessor and not versions.current_version(db, site, self.target):
            raise NotFoundError("That forecast has been removed, so its new model was not kept.")


def _training_at(home: Home, site_name: str, column: str, add: bool = False) -> _Training:
    with read_site(home, site_name) as (db, site):
        own = records.load_record(db, site)
        target = find_target(own, column)
        record = with_lake(db, site, own, target)
        version = (
            versions.current_version(db, site, target) if add else _replaced_by(db, site, target)
        )
        if add and not version and len(versions.current_versions(db, site)) >= MAX_FORECASTS:
            raise BloomwheelError(f"A site has up to {MAX_FORECASTS} forecasts. Remove one first.")
        current, overlay = None, Overlay()
        if version:
            current = versions.load_model(db, version)
            overlay = saved_overlay(edit_log.entries_of(db, site, version.forecast), version.number)
    return _Training(home, site, record, target, current, overlay, add)


def _replaced_by(db: Connection, site: Site, target: str) -> Version | None:
    return versions.current_version(db, site, target) or versions.current_version(db, site)


def _outcome(trained: Trained) -> str:
    notes = [*trained.about_borrowing, *trained.about_edits]
    return " ".join([f"Model {trained.version} is now in use.", *notes])
