"""The demo sites: an empty home gets them, until someone removes them."""

import os
import subprocess
import sys
from pathlib import Path

from models.errors import BloomwheelError
from store import app_state, sites
from store.database import writing
from store.site_removal import remove_site
from workflows.admin.health import await_worker
from workflows.home import Home, open_home
from workflows.settings import Settings

_NO_DEMO = "demo sites removed"


def open_for_serving(settings: Settings | None = None) -> Home:
    home = open_home(settings)
    with home.engine.connect() as db:
        wants_demo = not sites.all_sites(db) and not app_state.find_state(db, _NO_DEMO)
    if wants_demo:
        print("The home is empty: simulating a demo lake and reservoir.", file=sys.stderr)
        # In a process of its own, so that the server never holds scikit-learn in memory.
        command = [sys.executable, "-m", __name__, str(home.settings.home.resolve())]
        url = {"BLOOMWHEEL_DATABASE_URL": home.settings.database_url.get_secret_value()}
        if subprocess.run(command, cwd=Path(__file__).parents[2], env=os.environ | url).returncode:
            raise BloomwheelError("The demo sites could not be made. Import a site, then serve.")
    await_worker(home)
    return home


def remove_demo_sites(home: Home) -> None:
    with writing(home.engine) as db:
        app_state.set_state(db, _NO_DEMO)
        for site in sites.all_sites(db):
            if site.simulated:
                remove_site(db, site)


if __name__ == "__main__":
    from workflows.admin.demo import add_demo_sites

    add_demo_sites(open_home(Settings(home=Path(sys.argv[1]))))
