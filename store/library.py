"""The library: sites' facts and traits, imported model files, and uploaded ensembles."""

import zlib
from dataclasses import dataclass

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    String,
    Table,
    delete,
    func,
    insert,
    select,
)

from models.json_keys import JsonFormat
from models.library.donor import Donor
from models.library.profile import FACTS_JSON, TRAITS_JSON, Facts, Profile, Traits
from models.library.uploaded import Uploaded
from store import shipped_library
from store.forecast.versions import Version
from store.packing import pack, unpack
from store.schema import metadata, model_versions, sites
from store.sites import Site

site_facts = Table(
    "site_facts",
    metadata,
    Column("site_id", ForeignKey("sites.id", ondelete="CASCADE"), primary_key=True),
    Column("facts", JSON, nullable=False),
)

# Kept apart from the model, so that matching opens no model and no record.
version_traits = Table(
    "version_traits",
    metadata,
    Column("version_id", ForeignKey("model_versions.id", ondelete="CASCADE"), primary_key=True),
    Column("target_title", String, nullable=False),
    Column("traits", JSON, nullable=False),
    Column("lends", Boolean, nullable=False),
    Column("last_day", Integer, nullable=False),
)

model_files = Table(
    "model_files",
    metadata,
    Column("name", String, primary_key=True),
    Column("simulated", Boolean, nullable=False),
    Column("target_title", String, nullable=False),
    Column("profile", JSON, nullable=False),
    Column("has_samples", Boolean, nullable=False),
    Column("last_day", Integer, nullable=False),
    Column("content", LargeBinary, nullable=False),
)

uploaded_ensembles = Table(
    "uploaded_ensembles",
    metadata,
    Column("site_id", ForeignKey("sites.id", ondelete="CASCADE"), primary_key=True),
    Column("name", String, primary_key=True),
    Column("target", String, nullable=False),
    Column("horizon", Integer, nullable=False),
    Column("zlib_json", LargeBinary, nullable=False),
)

_PROFILE = JsonFormat(Profile)
_UPLOADED = JsonFormat(Uploaded)
_FILES, _UPLOADS = model_files.c, uploaded_ensembles.c


@dataclass(frozen=True)
class CatalogueEntry:
    """One model in the library."""

    name: str
    site: str | None  # None for an imported file
    simulated: bool
    target_title: str
    profile: Profile
    has_samples: bool
    last_day: int
    lends: bool = True  # False for a site that has too little history of its own
    credit: str = ""  # of the public record behind a model that comes with Bloomwheel


def entry_for_file(name: str, donor: Donor, credit: str = "") -> CatalogueEntry:
    newest = donor.snapshots[-1]
    return CatalogueEntry(
        name=name,
        site=None,
        simulated=donor.simulated,
        target_title=donor.target.title,
        profile=Profile(donor.facts, newest.traits),
        has_samples=bool(donor.histories),
        last_day=max(model.last_day for model in newest.models.values()),
        credit=credit,
    )


def facts_of(db: Connection, site: Site) -> Facts:
    stored = db.scalar(select(site_facts.c.facts).where(site_facts.c.site_id == site.id))
    return FACTS_JSON.from_plain(stored or {})


def set_facts(db: Connection, site: Site, facts: Facts) -> None:
    db.execute(delete(site_facts).where(site_facts.c.site_id == site.id))
    db.execute(insert(site_facts).values(site_id=site.id, facts=FACTS_JSON.to_plain(facts)))


def add_traits(
    db: Connection, version: Version, target_title: str, traits: Traits, lends: bool, last_day: int
) -> None:
    db.execute(
        insert(version_traits).values(
            version_id=version.id,
            target_title=target_title,
            traits=TRAITS_JSON.to_plain(traits),
            lends=lends,
            last_day=last_day,
        )
    )


def entries(db: Connection) -> list[CatalogueEntry]:
    """Return each site's main model and every file. An imported file hides a shipped one."""
    shipped = shipped_library.shipped_donors().items()
    files = {name: entry_for_file(name, donor, credit) for name, (donor, credit) in shipped}
    files |= {
        row.name: CatalogueEntry(
            name=row.name,
            site=None,
            simulated=row.simulated,
            target_title=row.target_title,
            profile=_PROFILE.from_plain(row.profile),
            has_samples=row.has_samples,
            last_day=row.last_day,
        )
        for row in db.execute(select(*(column for column in _FILES if column.name != "content")))
    }
    versions = model_versions.c
    turns = select(versions.site_id, func.max(versions.turn).label("turn")).join(
        sites, (sites.c.id == versions.site_id) & (sites.c.main_forecast == versions.forecast)
    )
    current = turns.group_by(versions.site_id).subquery()
    trained = select(
        sites.c.name, sites.c.simulated, site_facts.c.facts, version_traits
    ).select_from(
        current.join(
            model_versions,
            (versions.site_id == current.c.site_id) & (versions.turn == current.c.turn),
        )
        .join(version_traits, version_traits.c.version_id == versions.id)
        .join(sites, sites.c.id == versions.site_id)
        .outerjoin(site_facts, site_facts.c.site_id == sites.c.id)
    )
    own = [
        CatalogueEntry(
            name=f"{row.name} (site)" if row.name in files else row.name,
            site=row.name,
            simulated=row.simulated,
            target_title=row.target_title,
            profile=Profile(
                FACTS_JSON.from_plain(row.facts or {}), TRAITS_JSON.from_plain(row.traits)
            ),
            has_samples=True,
            last_day=row.last_day,
            lends=row.lends,
        )
        for row in db.execute(trained)
    ]
    return sorted([*own, *files.values()], key=lambda entry: entry.name.casefold())


def file_names(db: Connection) -> set[str]:
    return set(db.scalars(select(_FILES.name)))


def add_file(db: Connection, entry: CatalogueEntry, content: bytes) -> None:
    new = insert(model_files).values(
        name=entry.name,
        simulated=entry.simulated,
        target_title=entry.target_title,
        profile=_PROFILE.to_plain(entry.profile),
        has_samples=entry.has_samples,
        last_day=entry.last_day,
        content=content,
    )
    db.execute(new)


def file_content(db: Connection, name: str) -> bytes:
    return db.execute(select(_FILES.content).where(_FILES.name == name)).scalar_one()


def remove_file(db: Connection, name: str) -> bool:
    return bool(db.execute(delete(model_files).where(_FILES.name == name)).rowcount)


def upload_horizons(db: Connection, site: Site, target: str | None = None) -> dict[str, int]:
    """Return each upload's horizon by its name: of those that forecast `target`, or of all."""
    found = select(_UPLOADS.name, _UPLOADS.horizon).where(_UPLOADS.site_id == site.id)
    found = found if target is None else found.where(_UPLOADS.target == target)
    return {row.name: row.horizon for row in db.execute(found.order_by(_UPLOADS.name))}


def add_upload(db: Connection, site: Site, target: str, upload: Uploaded) -> None:
    new = insert(uploaded_ensembles).values(
        site_id=site.id,
        name=upload.ensemble.recipe.source,
        target=target,
        horizon=upload.horizon,
        zlib_json=pack(_UPLOADED.to_json(upload)),
    )
    db.execute(new)


def load_upload(db: Connection, site: Site, name: str) -> Uploaded:
    stored = select(_UPLOADS.zlib_json).where(_UPLOADS.site_id == site.id, _UPLOADS.name == name)
    return _UPLOADED.from_json(unpack(db.execute(stored).scalar_one()))


def remove_upload(db: Connection, site: Site, name: str) -> bool:
    gone = delete(uploaded_ensembles).where(_UPLOADS.site_id == site.id, _UPLOADS.name == name)
    return bool(db.execute(gone).rowcount)


def upload_digests(db: Connection, site: Site) -> dict[str, str]:
    """Return a short digest of each upload, enough to tell it from an earlier one of its name."""
    rows = db.execute(select(uploaded_ensembles).filter_by(site_id=site.id).order_by("name"))
    return {row.name: f"{zlib.crc32(row.zlib_json):08x}" for row in rows}
