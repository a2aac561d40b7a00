"""Make a home ready to be served."""

import os
import subprocess
import sys
from pathlib import Path

from models.errors import BloomwheelError
from workflows.home import Home, open_home, site_names
from workflows.settings import Settings


def open_for_serving(settings: Settings | None = None) -> Home:
    home = open_home(settings)
    if not site_names(home):
        print("The home is empty: simulating three demo reservoirs.", file=sys.stderr)
        # In a process of its own, so that the server never holds scikit-learn in memory.
        command = [sys.executable, "-m", "workflows.demo", str(home.settings.home.resolve())]
        url = {"BLOOMWHEEL_DATABASE_URL": home.settings.database_url.get_secret_value()}
        if subprocess.run(command, cwd=Path(__file__).parents[1], env=os.environ | url).returncode:
            raise BloomwheelError("The demo sites could not be made. Import a site, then serve.")
    return home
