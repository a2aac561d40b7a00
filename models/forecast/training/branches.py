"""Branches: ensembles on a new data group or from elsewhere, which a manager accepts or rejects."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from models.forecast.model import Model
from models.forecast.neighbours import NEIGHBOURS
from models.forecast.starting_points import Start
from models.forecast.trees import BranchPlan, Recipe


def offering(plan: BranchPlan, current: Model, new_groups: Sequence[str]) -> BranchPlan:
    """Offer each new group alone, and together with the group that now carries the most weight."""
    members = current.meta_ensembles[min(current.meta_ensembles)].members
    weighty = (group for member in members for group in member.ensemble.recipe.groups)
    partners = [group for group in weighty if group != NEIGHBOURS.group][:1]
    offered = []
    for group in new_groups:
        offered.append(Recipe(Start.LATEST, (group,)))
        if group != NEIGHBOURS.group:
            offered += [Recipe(Start.LATEST, tuple(sorted([group, each]))) for each in partners]
    reviewed = tuple(dict.fromkeys([*plan.reviewed, *new_groups]))
    return replace(plan, reviewed=reviewed, offered=tuple(dict.fromkeys([*plan.offered, *offered])))


def offering_again(plan: BranchPlan, recipes: Collection[Recipe]) -> BranchPlan:
    accepted = tuple(each for each in plan.accepted if each not in recipes)
    again = (each for each in plan.accepted if each in recipes)
    return replace(plan, accepted=accepted, offered=(*plan.offered, *again))


def outside_recipes(model: Model) -> list[Recipe]:
    """Return the borrowed and uploaded ensembles that it holds."""
    recipes = (
        ensemble.recipe for one in model.meta_ensembles.values() for ensemble in one.ensembles
    )
    return [recipe for recipe in dict.fromkeys(recipes) if not recipe.is_local]


def choosing(plan: BranchPlan, current: Collection[Recipe], chosen: Sequence[Recipe]) -> BranchPlan:
    """Plan for exactly the `chosen` ensembles from elsewhere.

    Any but the `current` wait for a decision.
    """
    local = (recipe for recipe in plan.accepted if recipe.is_local)
    return BranchPlan(
        plan.reviewed,
        (*local, *(recipe for recipe in chosen if recipe in current)),
        tuple(recipe for recipe in chosen if recipe not in current),
    )


def fitted_offers(model: Model) -> list[Recipe]:
    """Return the offered branches that had enough data to be fitted for some horizon."""
    fitted = {
        ensemble.recipe.branch
        for one in model.meta_ensembles.values()
        for ensemble in one.ensembles
    }
    return [recipe for recipe in model.plan.offered if recipe in fitted]


def unfitted_groups(model: Model) -> list[str]:
    alone = [recipe for recipe in model.plan.offered if len(recipe.groups) == 1]
    return [recipe.groups[0] for recipe in alone if recipe not in fitted_offers(model)]


def unfitted_sources(model: Model) -> list[str]:
    """Return donors and uploads that were offered, but have nothing from before the site's last
    day.
    """
    fitted = fitted_offers(model)
    return [
        recipe.source for recipe in model.plan.offered if recipe.source and recipe not in fitted
    ]


def decided(model: Model, accepted: Collection[Recipe]) -> BranchPlan:
    """Return the plan that follows a review.

    A group that had too little data to offer a branch will compete in the usual way.
    """
    plan, unfitted = model.plan, unfitted_groups(model)
    return BranchPlan(
        tuple(group for group in plan.reviewed if group not in unfitted),
        (*plan.accepted, *(recipe for recipe in plan.offered if recipe in accepted)),
        matching=plan.matching,
    )
