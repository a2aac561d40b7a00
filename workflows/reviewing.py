"""Start a training, review the model that it proposes, and go back to an earlier one."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from models.errors import BloomwheelError, ConflictError
from models.explain import words
from models.forecast.branches import decided, fitted_offers
from models.forecast.edits import Address, Edit
from models.forecast.model import Member
from models.forecast.trees import Recipe
from models.kinds import likeliest_targets
from models.record import Variable
from store import records, versions
from store.database import writing
from store.jobs import Job
from store.versions import Version
from workflows import jobs
from workflows.forecasting import Forecast
from workflows.home import Home, require_site
from workflows.sites import open_site


@dataclass(frozen=True)
class Models:
    variables: list[Variable]  # likeliest target first
    current: Version | None
    waiting: Version | None
    used: list[Version]
    job: Job | None


@dataclass(frozen=True)
class Effect:
    """What one offered branch does to one horizon, with no other offered branch."""

    address: Address
    member: Member
    without: float
    with_branch: float


def models_of(home: Home, name: str) -> Models:
    with home.engine.connect() as db:
        site = require_site(db, name)
        variables = list(records.variables_of(db, site))
        current, waiting = versions.current_version(db, site), versions.waiting_version(db, site)
        used = versions.used_versions(db, site)

    target = current.target if current else None
    variables = sorted(likeliest_targets(variables), key=lambda each: each.name != target)
    latest = filter(None, (jobs.latest_job(home, kind, name) for kind in ("train", "adopt")))
    job = max(latest, key=lambda each: each.id, default=None)
    return Models(variables, current, waiting, used, job)


def start_training(home: Home, name: str, target: str, author: str) -> Job:
    if target not in [variable.name for variable in models_of(home, name).variables]:
        raise BloomwheelError("Choose the measurement to forecast from the list.")
    return jobs.submit(home, "train", name, site=name, target=target, author=author)


def branch_effects(forecast: Forecast) -> dict[Recipe, dict[int, Effect]]:
    """For each offered branch, by horizon."""
    model = forecast.basis.model
    places = [
        (member, Address(horizon, e))
        for horizon, forecaster in model.forecasters.items()
        for e, member in enumerate(forecaster.members)
        if member.ensemble.recipe in model.plan.offered
    ]

    def keeping(recipe: Recipe | None) -> Forecast:
        dropped = [Edit(0, at) for member, at in places if member.ensemble.recipe != recipe]
        return forecast.under(forecast.overlay.after(dropped))

    bare, effects = keeping(None), {}
    for recipe in fitted_offers(model):
        alone = keeping(recipe)
        effects[recipe] = {
            at.horizon: Effect(
                at, member, *(f.outlooks[at.horizon].forecast for f in (bare, alone))
            )
            for member, at in places
            if member.ensemble.recipe == recipe
        }
    return effects


def adopt(home: Home, name: str, number: int, choices: Mapping[int, bool], author: str) -> None:
    """`choices` accepts or rejects each offered branch, by its place among them."""
    site = open_site(home, name, number)
    offers = fitted_offers(site.model)
    if undecided := [recipe for place, recipe in enumerate(offers) if place not in choices]:
        raise BloomwheelError(f"Accept or reject the branch {words.ensemble_name(undecided[0])}.")
    with writing(home.engine) as db:
        if versions.waiting_version(db, site.site) != site.basis.version:
            raise ConflictError(f"Model {number} is no longer waiting for review.")
        if not site.model.plan.offered:
            versions.put_to_use(db, site.site, site.basis.version)
            return
    plan = decided(site.model, [recipe for place, recipe in enumerate(offers) if choices[place]])
    target = site.model.target.name
    jobs.submit(home, "adopt", name, site=name, target=target, plan=asdict(plan), author=author)


def dismiss(home: Home, name: str) -> None:
    with writing(home.engine) as db:
        versions.stop_waiting(db, require_site(db, name))


def roll_back(home: Home, name: str, number: int) -> None:
    """The saved edits to that version's arcs come back with it."""
    with writing(home.engine) as db:
        site = require_site(db, name)
        used = {version.number: version for version in versions.used_versions(db, site)}
        if number not in used:
            raise BloomwheelError(f"Model {number} was never in use. Choose one from the list.")
        versions.put_to_use(db, site, used[number])
