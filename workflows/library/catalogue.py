"""What the library holds, and model files in and out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from sqlalchemy import Connection

from models import words
from models.days import today
from models.errors import BloomwheelError, ConflictError, NoModelError, NotFoundError
from models.forecast.model import ENOUGH_DAYS, Model
from models.library.checks import checked_name
from models.library.donor import Donor
from models.library.model_file import read_donor, write_donor
from models.library.profile import traits_of
from models.record import Record
from store import library, shipped_library, sites
from store.data import records
from store.database import writing
from store.forecast import edit_log, versions
from store.forecast.versions import Version
from store.library import CatalogueEntry
from store.sites import Site
from workflows.forecast.open_site import saved_overlay
from workflows.forecast.targets import version_for
from workflows.home import Home
from workflows.sites import read_site, require_site
from workflows.writes import require_unchanged

MAX_FILES = 2_000


def catalogue(home: Home) -> list[CatalogueEntry]:
    with home.engine.connect() as db:
        return library.entries(db)


def add_model(
    db: Connection, site: Site, model: Model, record: Record, author: str = "", beside: bool = False
) -> Version:
    """Store a new version with the traits by which it will be matched once it is in use."""
    version = versions.add_version(db, site, model, author, beside)
    traits = traits_of(record, model.target.name, model.as_of + 1)
    lends = any(
        len(meta_ensemble.samples.days) >= ENOUGH_DAYS
        for meta_ensemble in model.meta_ensembles.values()
    )
    last_day = int(record[model.target.name].known_by(model.as_of).sampled[-1])
    library.add_traits(db, version, model.target.title, traits, lends, last_day)
    return version


def export_model(home: Home, name: str, with_samples: bool, target: str = "") -> bytes:
    """Return the model file of one forecast. It holds no other variable's samples."""
    with read_site(home, name) as (db, site):
        donor = trained_donor(db, site, today() + 1, target)
    if not donor or not donor.snapshots:
        raise BloomwheelError(
            f"{name} has too little history of its own to lend: it needs {ENOUGH_DAYS} samples "
            "that vary. Export it when it has them."
        )
    return write_donor(donor, with_samples)


def import_model(home: Home, content: bytes, name: str = "") -> CatalogueEntry:
    """Add a model file to the library, under the name in the file, unless given another."""
    donor = read_donor(content)
    name = checked_name(name.strip() or donor.name)
    with writing(home.engine) as db:
        name = f"{name} (file)" if sites.find_site(db, name) else name
        taken = library.file_names(db)
        if name in taken or name in shipped_library.shipped_donors():
            raise ConflictError(f'The library already holds "{name}". Give this one another name.')
        if len(taken) >= MAX_FILES:
            raise BloomwheelError(f"The library is full at {MAX_FILES:,} files. Remove some.")
        entry = library.entry_for_file(name, donor)
        library.add_file(db, entry, content)
    return entry


def described(entries: Iterable[CatalogueEntry]) -> list[str]:
    """Describe the imported files among some entries."""
    files = (entry for entry in entries if not (entry.site or entry.credit))
    return [
        f"{file.name} ({file.target_title}, to {words.day_name(file.last_day)})" for file in files
    ]


def remove_model(home: Home, name: str, seen: Sequence[str] | None = None) -> None:
    """Remove an imported file.

    Models that borrow from it keep working. Their next training goes without it.
    """
    with writing(home.engine) as db:
        require_unchanged(seen, described(library.entries(db)))
        if not library.remove_file(db, name):
            raise NotFoundError(f'The library holds no imported file "{name:.100}".')


def donor_for(db: Connection, entry: CatalogueEntry, until: int) -> Donor | None:
    if entry.credit:
        return shipped_library.shipped_donors()[entry.name][0]
    if entry.site is None:
        from models.library.snapshots import as_trees_alone  # which needs scikit-learn

        from_file = as_trees_alone(read_donor(library.file_content(db, entry.name)))
        return replace(from_file, name=entry.name)
    donor = trained_donor(db, require_site(db, entry.site), until)
    return donor and replace(donor, name=entry.name)


def trained_donor(db: Connection, site: Site, until: int, target: str = "") -> Donor | None:
    """Return the site as its owner trains it: on its model's target, less the days discounted."""
    version = version_for(db, site, target)
    if version is None:
        raise NoModelError(f"{site.name} has no forecast yet. Train one first.")
    log = edit_log.entries_of(db, site, version.forecast)
    discounts = saved_overlay(log, version.number).days
    return site_donor(db, site, version.target, until, discounts)


def site_donor(
    db: Connection, site: Site, target: str, until: int, discounts: Mapping[int, float]
) -> Donor | None:
    """Make a site a donor from its record, knowing nothing of the day `until` or later.

    None if it has no `target`.
    """
    # Fitting needs scikit-learn, which the web app does not load until it must.
    from models.library.snapshots import snapshots_of

    record, facts = records.load_record(db, site), library.facts_of(db, site)
    if target not in record:
        return None
    snapshots, histories = snapshots_of(record, target, until, discounts)
    return Donor(site.name, site.simulated, record[target].variable, facts, snapshots, histories)
