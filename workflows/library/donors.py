"""Gather what a training or a backtest borrows."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Connection

from models.errors import BloomwheelError, NotFoundError
from models.forecast.trees import BranchPlan, Recipe
from models.library.donor_pool import BEST_MATCHES, DonorPool, borrowed
from models.library.profile import Profile, inferred_target, traits_of
from models.library.uploaded import uploaded_recipe
from models.record import Record
from store import library, sites
from store.data import records
from store.forecast import versions
from store.sites import Site
from workflows.library.catalogue import donor_for, site_donor
from workflows.library.profiles import lends_unasked, ranked

MAX_CHOSEN = 16
# Opening a donor takes a fraction of a second, so a training opens only the likeliest.
SHORTLIST = 30


def donor_pool_for(
    db: Connection, site: Site, record: Record, target: str, plan: BranchPlan, as_of: int
) -> DonorPool | None:
    """Gather what a plan borrows. None when it takes nothing from elsewhere, or none is left."""
    if not plan.matching and all(recipe.is_local for recipe in plan.branches):
        return None
    facts = library.facts_of(db, site)
    profile = Profile(facts, traits_of(record, target, as_of + 1))
    entries = [each.entry for each in ranked(site, profile, library.entries(db))]
    # A plan knows a site by the name that it had when it was chosen.
    chosen_as = {
        lender.name: name
        for name, key in sites.names_had(db).items()
        if borrowed(name) in plan.branches and (lender := sites.site_by_id(db, key))
    }
    entries = [
        replace(entry, name=chosen_as.get(entry.site or "", entry.name)) for entry in entries
    ]
    if plan.matching:
        entries = [entry for entry in entries if lends_unasked(entry.simulated, site)][:SHORTLIST]
    else:
        entries = [entry for entry in entries if borrowed(entry.name) in plan.branches]
    donors = [donor for entry in entries if (donor := donor_for(db, entry, as_of + 1))]
    uploads = [
        library.load_upload(db, site, name)
        for name in library.upload_horizons(db, site, target)
        if uploaded_recipe(name) in plan.branches
    ]
    best = BEST_MATCHES if plan.matching else None
    return DonorPool(record, target, facts, donors, uploads, best) if donors or uploads else None


def donor_pool_for_backtest(db: Connection, site: Site, record: Record, target: str) -> DonorPool:
    """Gather every imported file and every other site, trained or not.

    Nothing here depends on what came later: no shortlist, and no discounts made in hindsight.
    """
    until = int(record[target].sampled[-1]) + 1
    files = [e for e in library.entries(db) if not e.site and lends_unasked(e.simulated, site)]
    donors = [donor for entry in files if (donor := donor_for(db, entry, until))]
    for other in sites.all_sites(db):
        if other.id != site.id and lends_unasked(other.simulated, site):
            version = versions.current_version(db, other)
            variables = records.variables_of(db, other)
            forecast = version.target if version else inferred_target(variables, target)
            if forecast and (donor := site_donor(db, other, forecast, until, {})):
                donors.append(donor)
    if not any(donor.snapshots for donor in donors):
        raise BloomwheelError(
            "There is nothing to borrow: no other site or model file here has enough history of "
            "a bloom measure. Import one first.",
            by_command="Or leave out --borrow.",
        )
    return DonorPool(record, target, library.facts_of(db, site), donors, best=BEST_MATCHES)


def recipes_for(
    db: Connection, site: Site, target: str, donors: Sequence[str], uploads: Sequence[str]
) -> list[Recipe]:
    if len({*donors}) + len({*uploads}) > MAX_CHOSEN:
        raise BloomwheelError(f"Choose at most {MAX_CHOSEN} donors and uploaded ensembles.")
    lending = {each.name for each in library.entries(db) if each.lends and each.site != site.name}
    own = library.upload_horizons(db, site, target)
    if unknown := sorted((set(donors) - lending) | (set(uploads) - set(own))):
        raise NotFoundError(f'The library has nothing called "{unknown[0]:.100}" for {site.name}.')
    return list(dict.fromkeys([*map(borrowed, donors), *map(uploaded_recipe, uploads)]))
