"""Start a training, review the model that it proposes, and go back to an earlier one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from sqlalchemy import Connection

from models.errors import BloomwheelError, ConflictError, NoModelError
from models.explain import model_words
from models.forecast.edits import Address, Edit
from models.forecast.model import Member
from models.forecast.training.branches import decided, fitted_offers, outside_recipes
from models.forecast.trees import BranchPlan, Recipe
from models.json_keys import JsonFormat
from models.library.donor_pool import borrowed
from models.library.uploaded import uploaded_recipe
from models.measures.finished_water import is_finished
from models.record import Variable
from models.variable_kinds import is_early_sign, is_toxin, likeliest_targets
from store.data import records
from store.forecast import versions
from store.forecast.versions import Version
from store.jobs import Job, State, change_job, open_jobs
from store.sites import Site
from workflows import jobs
from workflows.forecast.open_site import model_of, open_site
from workflows.forecast.predict import Forecast
from workflows.forecast.targets import targets_at, targets_of, version_for
from workflows.home import Home
from workflows.library.donors import recipes_for
from workflows.library.profiles import site_library
from workflows.sites import changing_sites, read_site, write_site
from workflows.writes import require_unchanged

_TRAINING_JOBS = ("train", "borrow", "adopt")


@dataclass(frozen=True)
class ForecastListing:
    target: Variable
    current: Version
    waiting: Version | None


@dataclass(frozen=True)
class SiteModels:
    variables: list[Variable]  # likeliest target first
    forecasts: list[ForecastListing]  # the main one first
    # These three are of the forecast that was asked for.
    current: Version | None
    waiting: Version | None
    used: list[Version]
    job: Job | None  # the latest, unless its outcome has been overtaken
    rejected: list[str]  # groups

    @property
    def described(self) -> list[str]:
        return _described(self.current, self.waiting)

    @property
    def not_forecast(self) -> list[Variable]:
        """Toxins and odour compounds first."""
        targets = [each.target for each in self.forecasts]
        rest = [each for each in self.variables if each not in targets]
        return sorted(rest, key=lambda each: not (is_toxin(each) or is_early_sign(each)))


@dataclass(frozen=True)
class BranchEffect:
    """What one offered branch does to one horizon, with no other offered branch."""

    address: Address
    member: Member  # one of its ensembles
    weight: float  # of them all
    without: float
    with_branch: float


def models_of(home: Home, name: str, target: str = "") -> SiteModels:
    with read_site(home, name) as (db, site):
        variables = likeliest_targets(
            v for v in records.every_variable_of(db, site) if not is_finished(v)
        )
        in_use = zip(targets_at(db, site), versions.current_versions(db, site), strict=True)
        forecasts = [
            ForecastListing(variable, each, versions.waiting_version(db, site, each.forecast))
            for variable, each in in_use
        ]
        current = version_for(db, site, target)
        number = current.forecast if current else versions.forecast_number(db, site)
        waiting, used = (
            versions.waiting_version(db, site, number),
            versions.used_versions(db, site, number),
        )
        model = model_of(db, current) if current else None
    rejected = (
        [group for group in model.groups if group not in model.groups_in_play] if model else []
    )
    latest = filter(None, (jobs.latest_job(home, kind, name) for kind in _TRAINING_JOBS))
    job = max(latest, key=lambda each: each.id, default=None)
    if job and job.state == State.DONE:
        outcomes = [f"Model {e.current.number} is now in use" for e in forecasts if not e.waiting]
        outcomes += [f"review. Model {waiting.number} is"] if waiting else []
        job = job if any(each in job.message for each in outcomes) else None
    return SiteModels(variables, forecasts, current, waiting, used, job, rejected)


def learnt_from_excluded(home: Home, name: str, target: str = "") -> set[str]:
    """Return the variables whose excluded days are still in the current model."""
    try:
        site = open_site(home, name, target=target)
    except NoModelError:
        return set()
    return {each.variable for each in site.model_and_data.excluded_since_training}


def start_training(
    home: Home, name: str, target: str, author: str, again: Sequence[str] = (), add: bool = False
) -> Job:
    """Start a training in the worker.

    `again` holds rejected groups to offer once more. `add` keeps the main forecast too.
    """
    _require_variable(home, name, target)

    return jobs.submit(
        home, "train", name, site=name, target=target, author=author, again=list(again), add=add
    )


def remove_forecast(home: Home, name: str, target: str) -> None:
    """Stop forecasting a target.

    Its levels still judge what is measured, and what was issued stays as it was.
    """
    with write_site(home, name) as (db, site):
        if version := versions.current_version(db, site, target):
            if version == versions.current_version(db, site):
                raise ConflictError("That is the main forecast. Make another the main one first.")
            versions.end_forecast(db, site, version.forecast)
            for job in open_jobs(db):
                is_own = (job.site_id, job.arguments.get("target")) == (site.id, version.target)
                if is_own and job.kind in _TRAINING_JOBS:
                    change_job(db, job, state=State.CANCELLED, message="The forecast was removed.")


def make_main(home: Home, name: str, target: str) -> None:
    with write_site(home, name) as (db, site):
        if version := version_for(db, site, target):
            versions.make_main(db, site, version.forecast)


def follow_latitude(home: Home, name: str, author: str) -> bool:
    """Train for review if a donor's seasons should no longer be as a model in use has them."""
    for target in targets_of(home, name):
        if site_library(home, name, target.name).wrongly_shifted:
            # Where a training is under way, or another forecast needs one too, Library says so.
            with suppress(ConflictError):
                start_training(home, name, target.name, author)
            return True
    return False


def start_borrowing(
    home: Home, name: str, target: str, donors: Sequence[str], uploads: Sequence[str], author: str
) -> Job:
    """Train with just these donors and uploaded ensembles, and offer the new ones as branches."""
    _require_variable(home, name, target)
    with read_site(home, name) as (db, site):
        recipes_for(db, site, target, donors, uploads)
    chosen = {"donors": list(donors), "uploads": list(uploads)}
    return jobs.submit(home, "borrow", name, site=name, target=target, author=author, **chosen)


def with_uploads(
    home: Home, name: str, new: Sequence[str], target: str = ""
) -> tuple[str, list[str], list[str]]:
    """Return the target, donors and uploads that add the `new` uploads to a forecast.

    They keep what the model in use has, and what one that waits for review has.
    """
    site = open_site(home, name, target=target)
    target = site.model.target.name
    available, waiting = site_library(home, name, target), models_of(home, name, target).waiting
    kept = set(available.weights_in_use)
    if waiting:
        kept |= set(outside_recipes(open_site(home, name, waiting.number).model))
    donors = [d.entry.name for d in available.donors if borrowed(d.entry.name) in kept]
    uploads = [own for own in available.uploads if uploaded_recipe(own) in kept or own in new]
    return target, donors, uploads


def _require_variable(home: Home, name: str, target: str) -> None:
    if target not in [variable.name for variable in models_of(home, name).variables]:
        raise BloomwheelError("Choose the measurement to forecast from the list.")


def branch_effects(forecast: Forecast) -> dict[Recipe, dict[int, BranchEffect]]:
    """Return the effect for each offered branch, by horizon."""
    model = forecast.model
    places = [
        (member, Address(horizon, e))
        for horizon, meta_ensemble in model.meta_ensembles.items()
        for e, member in enumerate(meta_ensemble.members)
        if member.ensemble.recipe.branch in model.plan.offered
    ]

    def keeping(recipe: Recipe | None) -> Forecast:
        dropped = [Edit(0, at) for member, at in places if member.ensemble.recipe.branch != recipe]
        return forecast.under(forecast.overlay.after(dropped))

    bare, effects = keeping(None), {}
    for recipe in fitted_offers(model):
        alone = keeping(recipe)
        family = [(member, at) for member, at in places if member.ensemble.recipe.branch == recipe]
        by_horizon = {
            at.horizon: BranchEffect(
                address=at,
                member=member,
                weight=sum(each.weight for each, other in family if other.horizon == at.horizon),
                without=bare.outlooks[at.horizon].forecast,
                with_branch=alone.outlooks[at.horizon].forecast,
            )
            for member, at in reversed(family)  # so that its heaviest source stands for it
        }
        effects[recipe] = dict(sorted(by_horizon.items()))
    return effects


def adopt(
    home: Home,
    name: str,
    number: int,
    choices: Mapping[int, bool],
    author: str,
    seen: Sequence[str] | None = None,
) -> None:
    """Put a reviewed model to use.

    `choices` accepts or rejects each offered branch, by its place among them.
    """
    site = open_site(home, name, number)
    offers = fitted_offers(site.model)
    if undecided := [recipe for place, recipe in enumerate(offers) if place not in choices]:
        raise BloomwheelError(
            f"Accept or reject the branch {model_words.branch_name(undecided[0])}."
        )
    with changing_sites(home) as db:
        current, waiting = _state(db, site.site, site.version.forecast)
        require_unchanged(seen, _described(current, waiting))
        if waiting != site.version:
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


def dismiss(home: Home, name: str, seen: Sequence[str] | None = None, target: str = "") -> None:
    with write_site(home, name) as (db, site):
        forecast = versions.forecast_number(db, site, target)
        require_unchanged(seen, _described(*_state(db, site, forecast)))
        versions.stop_waiting(db, site, forecast)


def roll_back(home: Home, name: str, number: int, seen: Sequence[str] | None = None) -> None:
    """Put an earlier model to use again.

    The saved edits to that version's arcs come back with it.
    """
    with write_site(home, name) as (db, site):
        version = versions.numbered_version(db, site, number)
        if version is None or version not in versions.used_versions(db, site, version.forecast):
            raise BloomwheelError(f"Model {number} was never in use. Choose one from the list.")
        require_unchanged(seen, _described(*_state(db, site, version.forecast)))
        versions.put_to_use(db, site, version)


def _state(db: Connection, site: Site, forecast: int) -> tuple[Version | None, Version | None]:
    """Return the forecast's current model, and the one that waits."""
    own = (each for each in versions.current_versions(db, site) if each.forecast == forecast)
    return next(own, None), versions.waiting_version(db, site, forecast)


def _described(current: Version | None, waiting: Version | None) -> list[str]:
    in_use = [f"model {current.number} in use"] if current else []
    return in_use + ([f"model {waiting.number} waiting for review"] if waiting else [])
