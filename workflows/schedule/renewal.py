"""After an upgrade, train a new model for review wherever an earlier release's is still in use."""

from contextlib import suppress

from models.errors import ConflictError
from store import app_state, sites
from store.database import writing
from store.forecast import versions
from workflows import jobs
from workflows.home import Home

AUTHOR = "The upgrade"


def submit_renewals(home: Home) -> None:
    """Start one training for each forecast. Who then keeps the old model is not asked again."""
    with home.engine.connect() as db:
        unseen = [
            (site, version)
            for site in sites.all_sites(db)
            for version in versions.current_versions(db, site)
            if not app_state.find_state(db, _looked_at(site, version))
        ]
    for site, version in unseen:
        with home.engine.connect() as db:
            is_due = versions.load_model(db, version).is_from_earlier_release
        # While another training is under way there, it is looked at again in the next round.
        with suppress(ConflictError), writing(home.engine) as db:
            if is_due and not app_state.find_state(db, _looked_at(site, version)):
                arguments = {"site": site.name, "target": version.target, "author": AUTHOR}
                jobs.add(db, "train", site.id, arguments)
            app_state.set_state(db, _looked_at(site, version))


def _looked_at(site: sites.Site, version: versions.Version) -> str:
    return f"renewal to format {versions.FORMAT} of forecast {version.forecast} at site {site.id}"
