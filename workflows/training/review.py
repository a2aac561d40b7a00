"""Start a training, review the model that it proposes, and go back to an earlier one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Connection

from models.errors import BloomwheelError, ConflictError, NoModelError
from models.explain import words
from models.forecast.edits import Address, Edit
from models.forecast.model import Member
from models.forecast.training.branches import decided, fitted_offers
from models.forecast.trees import BranchPlan, Recipe
from models.json_keys import JsonFormat
from models.library.donor_pool import borrowed
from models.library.uploaded import uploaded_recipe
from models.record import Variable
from models.variable_kinds import likeliest_targets
from store.data import records
from store.database import writing
from store.forecast import versions
from store.forecast.versions import Version
from store.jobs import Job, State
from store.sites import Site
from workflows import jobs
from workflows.forecast.open_site import model_of, open_site
from workflows.forecast.predict import Forecast
from workflows.home import Home
from workflows.library.donors import recipes_for
from workflows.library.profiles import site_library
from workflows.sites import read_site, write_site
from workflows.writes import require_unchanged

_TRAINING_JOBS = ("train", "borrow", "adopt")


@dataclass(frozen=True)
class SiteModels:
    variables: list[Variable]  # likeliest target first
    current: Version | None
    waiting: Version | None
    used: list[Version]
    job: Job | None  # the latest, unless its outcome has been overtaken
    rejected: list[str]  # groups

    @property
    def described(self) -> list[str]:
        return _described(self.current, self.waiting)


@dataclass(frozen=True)
class BranchEffect:
    """What one offered branch does to one horizon, with no other offered branch."""

    address: Address
    member: Member  # one of its ensembles
    weight: float  # of them all
    without: float
    with_branch: float


def models_of(home: Home, name: str) -> SiteModels:
    with read_site(home, name) as (db, site):
        variables = list(records.variables_of(db, site))
        current, waiting = versions.current_version(db, site), versions.waiting_version(db, site)
        used = versions.used_versions(db, site)
        model = model_of(db, current) if current else None

    rejected = [each for each in model.groups if each not in model.groups_in_play] if model else []
    variables = likeliest_targets(variables)
    variables.sort(key=lambda variable: not (current and variable.name == current.target))
    latest = filter(None, (jobs.latest_job(home, kind, name) for kind in _TRAINING_JOBS))
    job = max(latest, key=lambda each: each.id, default=None)
    if job and job.state == State.DONE:
        outcomes = [f"Model {current.number} is now in use"] if current and not waiting else []
        outcomes += [f"review. Model {waiting.number} is"] if waiting else []
        job = job if any(each in job.message for each in outcomes) else None
    return SiteModels(variables, current, waiting, used, job, rejected)


def learnt_from_excluded(home: Home, name: str) -> set[str]:
    """The variables whose excluded days are still in the current model."""
    try:
        site = open_site(home, name)
    except NoModelError:
        return set()
    return {each.variable for each in site.model_and_data.excluded_since_training}


def start_training(
    home: Home, name: str, target: str, author: str, again: Sequence[str] = ()
) -> Job:
    """`again` holds rejected groups to offer once more."""
    _require_variable(home, name, target)
    return jobs.submit(
        home, "train", name, site=name, target=target, author=author, again=list(again)
    )


def follow_latitude(home: Home, name: str, author: str) -> bool:
    """Train for review if a donor's seasons should no longer be as the model in use has them."""
    available = site_library(home, name)
    if not (available.wrongly_shifted and available.target):
        return False
    with suppress(ConflictError):  # a training is under way, and Library says that one is needed
        start_training(home, name, available.target.name, author)
    return True


def start_borrowing(
    home: Home, name: str, target: str, donors: Sequence[str], uploads: Sequence[str], author: str
) -> Job:
    """Train with just these donors and uploaded ensembles, and offer the new ones as branches."""
    _require_variable(home, name, target)
    with read_site(home, name) as (db, site):
        recipes_for(db, site, target, donors, uploads)
    chosen = {"donors": list(donors), "uploads": list(uploads)}
    return jobs.submit(home, "borrow", name, site=name, target=target, author=author, **chosen)


def with_uploads(home: Home, name: str, new: Sequence[str]) -> tuple[str, list[str], list[str]]:
    """The target, donors and uploads that keep the current model's and add the `new` uploads."""
    available = site_library(home, name)
    donors = [
        each.entry.name
        for each in available.donors
        if borrowed(each.entry.name) in available.weights_in_use
    ]
    uploads = [
        each
        for each in available.uploads
        if uploaded_recipe(each) in available.weights_in_use or each in new
    ]
    return open_site(home, name).model.target.name, donors, uploads


def _require_variable(home: Home, name: str, target: str) -> None:
    if target not in [variable.name for variable in models_of(home, name).variables]:
        raise BloomwheelError("Choose the measurement to forecast from the list.")


def branch_effects(forecast: Forecast) -> dict[Recipe, dict[int, BranchEffect]]:
    """For each offered branch, by horizon."""
    model = forecast.model
    places = [
        (member, Address(horizon, e))
        for horizon, meta_ensemble in model.meta_ensembles.items()
        for e, member in enumerate(meta_ensemble.members)
        if member.ensemble.recipe in model.plan.offered
    ]

    def keeping(recipe: Recipe | None) -> Forecast:
        dropped = [Edit(0, at) for member, at in places if member.ensemble.recipe != recipe]
        return forecast.under(forecast.overlay.after(dropped))

    bare, effects = keeping(None), {}
    for recipe in fitted_offers(model):
        alone = keeping(recipe)
        family = [(member, at) for member, at in places if member.ensemble.recipe == recipe]
        effects[recipe] = {
            at.horizon: BranchEffect(
                address=at,
                member=member,
                weight=sum(each.weight for each, other in family if other.horizon == at.horizon),
                without=bare.outlooks[at.horizon].forecast,
                with_branch=alone.outlooks[at.horizon].forecast,
            )
            for member, at in family
        }
    return effects


def adopt(
    home: Home,
    name: str,
    number: int,
    choices: Mapping[int, bool],
    author: str,
    seen: Sequence[str] | None = None,
) -> None:
    """`choices` accepts or rejects each offered branch, by its place among them."""
    site = open_site(home, name, number)
    offers = fitted_offers(site.model)
    if undecided := [recipe for place, recipe in enumerate(offers) if place not in choices]:
        raise BloomwheelError(f"Accept or reject the branch {words.ensemble_name(undecided[0])}.")
    with writing(home.engine) as db:
        require_unchanged(seen, _state(db, site.site))
        current = versions.current_version(db, site.site)
        if versions.waiting_version(db, site.site) != site.version:
            raise ConflictError(f"Model {number} is no longer waiting for review.")
        if not site.model.plan.offered:
            versions.put_to_use(db, site.site, site.version)
            return
    plan = decided(site.model, [recipe for place, recipe in enumerate(offers) if choices[place]])
    target = site.model.target.name
    jobs.submit(
        home,
        "adopt",
        name,
        site=name,
        target=target,
        plan=JsonFormat(BranchPlan).to_plain(plan),
        author=author,
        reviewed=number,
        replaces=current.number if current else 0,
    )


def dismiss(home: Home, name: str, seen: Sequence[str] | None = None) -> None:
    with write_site(home, name) as (db, site):
        require_unchanged(seen, _state(db, site))
        versions.stop_waiting(db, site)


def roll_back(home: Home, name: str, number: int, seen: Sequence[str] | None = None) -> None:
    """The saved edits to that version's arcs come back with it."""
    with write_site(home, name) as (db, site):
        require_unchanged(seen, _state(db, site))
        used = {version.number: version for version in versions.used_versions(db, site)}
        if number not in used:
            raise BloomwheelError(f"Model {number} was never in use. Choose one from the list.")
        versions.put_to_use(db, site, used[number])


def _state(db: Connection, site: Site) -> list[str]:
    return _described(versions.current_version(db, site), versions.waiting_version(db, site))


def _described(current: Version | None, waiting: Version | None) -> list[str]:
    in_use = [f"model {current.number} in use"] if current else []
    return in_use + ([f"model {waiting.number} waiting for review"] if waiting else [])
