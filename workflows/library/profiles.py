"""A site's profile, and the library ranked against it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from models import words
from models.days import today
from models.errors import BloomwheelError
from models.forecast.model import Model
from models.forecast.training.branches import outside_recipes
from models.forecast.trees import Recipe
from models.library.donor_pool import borrowed
from models.library.matching import Match, match_of
from models.library.profile import (
    FACTS_JSON,
    NO_TRAITS,
    Facts,
    Profile,
    Waterbody,
    traits_of,
)
from models.record import Variable, newest_day
from models.variable_kinds import likeliest_targets
from store import library
from store.data import records
from store.forecast import versions
from store.library import CatalogueEntry
from store.sites import Site
from workflows.home import Home
from workflows.sites import read_site, write_site
from workflows.typed_values import parse_number
from workflows.writes import require_unchanged

_SUGGESTED = 4  # each is a branch that someone has to review
_WANTED = {
    "waterbody": f"The type is one of {words.listed(list(Waterbody), 9)}.",
    "depth_m": "The mean depth must be above 0 and at most 2,000 m.",
    "area_km2": "The area must be above 0 and at most 1,000,000 km².",
    "residence_days": "The residence time must be above 0 and at most 1,000,000 days.",
    "latitude": "The latitude must be from −90 to 90, with a minus sign south of the equator.",
}


@dataclass(frozen=True)
class Ranked:
    entry: CatalogueEntry
    match: Match


@dataclass(frozen=True)
class SiteLibrary:
    """The library as one site sees it."""

    variables: list[Variable]
    target: Variable | None  # None while the site has no data
    is_trained: bool
    profile: Profile
    donors: list[Ranked]  # best first
    uploads: dict[str, int]  # each one's horizon, by name
    weights_in_use: dict[Recipe, dict[int, float]]  # their weights in the current model, by horizon
    suggested: list[Recipe]  # only for a site that has no model yet
    wrongly_shifted: list[
        str
    ]  # donors whose seasons the model in use has otherwise than they match


def site_library(home: Home, name: str, target: str = "") -> SiteLibrary:
    """Return the library as one site sees it.

    A trained site is matched on a forecast's target; another on `target` or the likeliest.
    """
    with read_site(home, name) as (db, site):
        record, version = records.load_record(db, site), versions.current_version(db, site, target)
        version = version or versions.current_version(db, site)
        model = versions.load_model(db, version) if version else None
        variables = likeliest_targets(series.variable for series in record.values())
        wanted = version.target if version else target
        chosen = record[wanted].variable if wanted in record else next(iter(variables), None)
        facts, entries = library.facts_of(db, site), library.entries(db)
        uploads = library.upload_horizons(db, site, chosen.name) if chosen else {}
    traits = NO_TRAITS
    if chosen:
        traits = traits_of(record, chosen.name, min(newest_day(record), today()) + 1)
    profile = Profile(facts, traits)
    donors = ranked(site, profile, entries)
    weights = _outside_weights(model) if model else {}
    best = [donor.entry.name for donor in donors if lends_unasked(donor.entry.simulated, site)]
    suggested = [borrowed(name) for name in best[:_SUGGESTED]]
    return SiteLibrary(
        variables=variables,
        target=chosen,
        is_trained=bool(version),
        profile=profile,
        donors=donors,
        uploads=uploads,
        weights_in_use=weights,
        suggested=[] if version else suggested,
        wrongly_shifted=list(_wrongly_shifted(model, donors)) if model else [],
    )


def _wrongly_shifted(model: Model, donors: Iterable[Ranked]) -> Iterator[str]:
    ensembles = (ensemble for one in model.meta_ensembles.values() for ensemble in one.ensembles)
    shifts = {
        ensemble.recipe: ensemble.origin.shift_days for ensemble in ensembles if ensemble.origin
    }
    for donor in donors:
        if shifts.get(borrowed(donor.entry.name), donor.match.shift_days) != donor.match.shift_days:
            yield donor.entry.name


def described(facts: Facts) -> list[str]:
    plain = FACTS_JSON.to_plain(facts)
    return [
        f"{fact.replace('_', ' ')} {plain[fact]}" for fact in _WANTED if plain[fact] is not None
    ]


def _outside_weights(model: Model) -> dict[Recipe, dict[int, float]]:
    """Return the weight of each borrowed or uploaded ensemble, by horizon."""
    return {
        recipe: {
            horizon: member.weight
            for horizon, meta_ensemble in model.meta_ensembles.items()
            for member in meta_ensemble.members
            if member.ensemble.recipe == recipe
        }
        for recipe in outside_recipes(model)
    }


def ranked(site: Site, profile: Profile, entries: Iterable[CatalogueEntry]) -> list[Ranked]:
    """Return entries that can lend to `site`, best first, and simulated last for a real site."""
    matched = [
        Ranked(entry, match_of(profile, entry.profile))
        for entry in entries
        if entry.lends and entry.site != site.name
    ]
    return sorted(
        matched, key=lambda r: (not lends_unasked(r.entry.simulated, site), -r.match.score)
    )


def lends_unasked(is_simulated: bool, site: Site) -> bool:
    """Return whether a donor may lend without being picked.

    A simulated one may not, to a real site.
    """
    return site.simulated or not is_simulated


def set_facts(
    home: Home, name: str, typed: Mapping[str, str], seen: Sequence[str] | None = None
) -> None:
    """Change the facts that `typed` names. An empty text clears one."""
    changes: dict[str, object] = {}
    for fact in _WANTED.keys() & typed.keys():
        text = typed[fact].strip().replace("−", "-")
        if not text:
            changes[fact] = None
        elif fact == "waterbody":
            changes[fact] = text.lower()
        else:
            changes[fact] = parse_number(text)
    with write_site(home, name) as (db, site):
        require_unchanged(seen, described(library.facts_of(db, site)))
        try:
            facts = FACTS_JSON.from_plain(FACTS_JSON.to_plain(library.facts_of(db, site)) | changes)
        except ValidationError as error:
            raise BloomwheelError(_WANTED[str(error.errors()[0]["loc"][0])]) from error
        library.set_facts(db, site, facts)
